//! The matrices of eight entities at a time, with one entity in each lane of a vector.
//!
//! Channels are read as columns. An axis or a scale that nothing moves costs nothing, nor does one that is
//! at rest in all eight lanes. Only the finished rows are transposed.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::Vec3;

use super::matrices::{Local, Matrix3x4, place};
use super::rotation::{self, Angles, LARGE, SIGNS};
use super::{CHANNELS_PER_BONE, Channels, Model, NEUTRAL, to_model_space};

pub(crate) const LANES: usize = 8;

/// A column of numbers, one for each entity of a tile, by its place among the tile's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ColumnId(pub u32);

/// Where one number of each entity is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    Constant(f32),
    Column(ColumnId),
}

/// One bone, with all that is constant worked out.
struct Step {
    /// The step of its parent, counted from 1, or 0 for a root.
    parent: usize,
    /// Whether it has children.
    is_kept: bool,
    /// It is its parent's matrix, wherever its columns are at rest.
    is_idle: bool,
    pivot: [f32; 3],
    /// With the constant offsets.
    origin: [f32; 3],
    degrees: [f32; 3],
    turns: [Option<(f32, f32)>; 3],
    scale: [f32; 3],
    /// The channels that are not constant, and then whether it is detached.
    columns: Vec<(u8, ColumnId)>,
    is_always_detached: bool,
}

const DETACHED: usize = CHANNELS_PER_BONE;

/// How the bones of one model are placed.
pub(crate) struct Steps {
    scale: [Source; 3],
    steps: Vec<Step>,
}

impl Steps {
    /// `offsets` gives those of a bone of the type, and then whether it is detached. `scale` is the whole model's.
    pub fn new(
        model: &Model,
        scale: [Source; 3],
        offsets: impl Fn(usize) -> [Source; CHANNELS_PER_BONE + 1],
    ) -> Self {
        let mut steps = Vec::<Step>::new();
        for bone in &model.bones {
            let (mut fixed, mut columns, mut is_always_detached): (Channels, _, _) =
                (NEUTRAL, Vec::new(), false);
            for (channel, source) in offsets(bone.index).into_iter().enumerate() {
                match source {
                    Source::Column(column) => columns.push((channel as u8, column)),
                    Source::Constant(value) if channel == DETACHED => is_always_detached = value != 0.0,
                    Source::Constant(value) => fixed[channel] = value,
                }
            }
            let degrees = Vec3::from_slice(&bone.rest[3..]) + Vec3::from_slice(&fixed[3..]);
            let turns = rotation::turns(degrees);
            bone.parent.inspect(|&parent| steps[parent].is_kept = true);
            steps.push(Step {
                parent: bone.parent.map_or(0, |parent| parent + 1),
                is_kept: false,
                is_idle: fixed[..3] == NEUTRAL[..3]
                    && fixed[6..] == NEUTRAL[6..]
                    && degrees == Vec3::ZERO
                    && !is_always_detached,
                pivot: bone.pivot.into(),
                origin: (bone.pivot + to_model_space(Vec3::from_slice(&fixed))).into(),
                degrees: degrees.into(),
                turns: [0, 1, 2].map(|axis| (degrees[axis] != 0.0).then_some(turns[axis])),
                scale: [fixed[6], fixed[7], fixed[8]],
                columns,
                is_always_detached,
            });
        }
        Self { scale, steps }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }
}

/// Up to eight entities of a tile.
pub(crate) struct Lanes<'a> {
    /// Every column of the tile, one after another.
    pub columns: &'a [f32],
    pub stride: usize,
    /// The entities' places in a column. They are in order, and may repeat at the end.
    pub places: [usize; LANES],
    /// By lane: where its first matrix goes, unless the lane is only there to fill the vector.
    pub starts: [Option<usize>; LANES],
}

impl Lanes<'_> {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, column: ColumnId) -> f32x8<S> {
        let (column, first) = (&self.columns[column.0 as usize * self.stride..], self.places[0]);
        match column[first..].first_chunk::<LANES>() {
            Some(&run) if self.places[LANES - 1] == first + LANES - 1 => run.simd_into(simd),
            _ => f32x8::from_fn(
                simd,
                #[inline(always)]
                |lane| column[self.places[lane]],
            ),
        }
    }
}

/// One column of a matrix: its three coordinates, for each lane.
#[derive(Clone, Copy)]
struct Column<S: Simd>([f32x8<S>; 3]);

impl<S: Simd> Add for Column<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<S: Simd> Sub for Column<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<S: Simd> Mul<f32x8<S>> for Column<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: f32x8<S>) -> Self {
        Self([self.0[0] * by, self.0[1] * by, self.0[2] * by])
    }
}

impl<S: Simd> Angles for f32x8<S> {
    #[inline(always)]
    fn like(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn bounded(self) -> Self {
        if self.abs().simd_gt(LARGE).any_true() {
            std::hint::cold_path();
            return <[f32; LANES]>::from(self).map(rotation::bounded).simd_into(self.simd);
        }
        self
    }
}

/// A step, with the columns in which some lane is not at rest.
struct Moved<'a, S: Simd> {
    simd: S,
    step: &'a Step,
    /// A bit for each of `values` that counts.
    moved: u32,
    values: &'a [f32x8<S>; CHANNELS_PER_BONE + 1],
}

impl<S: Simd> Moved<'_, S> {
    #[inline(always)]
    fn value(&self, channel: usize) -> Option<f32x8<S>> {
        if self.moved >> channel & 1 == 1 { Some(self.values[channel]) } else { None }
    }

    #[inline(always)]
    fn unless(&self, neutral: f32, value: f32) -> Option<f32x8<S>> {
        if value == neutral { None } else { Some(f32x8::splat(self.simd, value)) }
    }
}

impl<S: Simd> Local<f32x8<S>> for Moved<'_, S> {
    #[inline(always)]
    fn origin(&self, axis: usize) -> Option<f32x8<S>> {
        match self.value(axis) {
            Some(offset) => Some(offset * to_model_space(Vec3::ONE)[axis] + self.step.origin[axis]),
            None => self.unless(0.0, self.step.origin[axis]),
        }
    }

    #[inline(always)]
    fn turn(&self, axis: usize) -> Option<(f32x8<S>, f32x8<S>)> {
        match (self.value(3 + axis), self.step.turns[axis]) {
            (Some(offset), _) => Some(rotation::sin_cos((offset + self.step.degrees[axis]) * SIGNS[axis])),
            (None, Some((sin, cos))) => Some((f32x8::splat(self.simd, sin), f32x8::splat(self.simd, cos))),
            (None, None) => None,
        }
    }

    #[inline(always)]
    fn scale(&self, axis: usize) -> Option<f32x8<S>> {
        match self.value(6 + axis) {
            None => self.unless(1.0, self.step.scale[axis]),
            scale => scale,
        }
    }

    #[inline(always)]
    fn pivot(&self, axis: usize) -> Option<f32x8<S>> {
        self.unless(0.0, self.step.pivot[axis])
    }
}

/// A matrix for each lane, by its columns and their coordinates.
pub(crate) type WideMatrix = [[[f32; LANES]; 3]; 4];

#[inline(always)]
fn recall<S: Simd>(simd: S, kept: &WideMatrix) -> [Column<S>; 4] {
    macro_rules! column {
        ($at:literal) => {
            Column([kept[$at][0].simd_into(simd), kept[$at][1].simd_into(simd), kept[$at][2].simd_into(simd)])
        };
    }
    [column!(0), column!(1), column!(2), column!(3)]
}

#[inline(always)]
fn keep<S: Simd>(matrix: &[Column<S>; 4], kept: &mut WideMatrix) {
    for column in 0..4 {
        for coordinate in 0..3 {
            kept[column][coordinate] = matrix[column].0[coordinate].into();
        }
    }
}

/// Transposes the lower halves of four vectors, and apart from them the upper halves.
#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let [(a0, a1), (b0, b1), (c0, c1), (d0, d1)] = [a.split(), b.split(), c.split(), d.split()];
    let ([a0, b0, c0, d0], [a1, b1, c1, d1]) =
        (transpose_half([a0, b0, c0, d0]), transpose_half([a1, b1, c1, d1]));
    [a0.combine(a1), b0.combine(b1), c0.combine(c1), d0.combine(d1)]
}

#[inline(always)]
fn transpose_half<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((one, two), (three, four)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [one, two, three, four]
}

impl Steps {
    /// Writes the matrices of `lanes`. `transforms` has one for each place in a column, and `kept` has
    /// room for one more than the steps.
    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        lanes: &Lanes<'_>,
        transforms: &[Matrix3x4],
        kept: &mut [WideMatrix],
        out: &mut [Matrix3x4],
    ) {
        let zero = f32x8::splat(simd, 0.0);
        let mut root = [Column([zero; 3]); 4];
        for row in 0..3 {
            let mut rows = [zero; 4];
            for (lane, pair) in rows.iter_mut().enumerate() {
                let [low, high] = [lane, lane + 4].map(|lane| lanes.places[lane].min(transforms.len() - 1));
                *pair = f32x4::simd_from(simd, transforms[low].0[row])
                    .combine(f32x4::simd_from(simd, transforms[high].0[row]));
            }
            for (column, coordinates) in transpose(rows).into_iter().enumerate() {
                root[column].0[row] = coordinates;
            }
        }
        for (axis, scale) in self.scale.into_iter().enumerate() {
            match scale {
                Source::Constant(1.0) => {}
                Source::Constant(scale) => root[axis] = root[axis] * f32x8::splat(simd, scale),
                Source::Column(column) => root[axis] = root[axis] * lanes.load(simd, column),
            }
        }
        keep(&root, &mut kept[0]);

        let mut values = [zero; CHANNELS_PER_BONE + 1];
        for (at, step) in self.steps.iter().enumerate() {
            let mut moved = 0;
            for &(channel, column) in &step.columns {
                let (channel, value) = (usize::from(channel), lanes.load(simd, column));
                let at_rest = value.simd_eq(NEUTRAL.get(channel).copied().unwrap_or(0.0)).all_true();
                (values[channel], moved) = (value, moved | u32::from(!at_rest) << channel);
            }
            let mut matrix = recall(simd, &kept[step.parent]);
            if moved != 0 || !step.is_idle {
                let local = Moved { simd, step, moved, values: &values };
                let mut axes = [matrix[0], matrix[1], matrix[2]];
                if step.is_always_detached || local.value(DETACHED).is_some() {
                    let is_attached =
                        if step.is_always_detached { zero + 1.0 } else { values[DETACHED] }.simd_eq(0.0);
                    for (axis, whole) in axes.iter_mut().zip(recall(simd, &kept[0])) {
                        for coordinate in 0..3 {
                            axis.0[coordinate] = is_attached.select(axis.0[coordinate], whole.0[coordinate]);
                        }
                    }
                }
                matrix = place(&matrix, axes, &local);
            }
            if step.is_kept {
                keep(&matrix, &mut kept[at + 1]);
            }
            let mut rows = [[zero; 4]; 3];
            for (row, rows) in rows.iter_mut().enumerate() {
                *rows = transpose([matrix[0].0[row], matrix[1].0[row], matrix[2].0[row], matrix[3].0[row]]);
            }
            macro_rules! store {
                ($($lane:literal),*) => {$(
                    if let Some(start) = lanes.starts[$lane] {
                        let Matrix3x4(to) = &mut out[start + at];
                        for row in 0..3 {
                            let (low, high) = rows[row][$lane % 4].split();
                            to[row] = if $lane < 4 { low } else { high }.into();
                        }
                    }
                )*};
            }
            store!(0, 1, 2, 3, 4, 5, 6, 7);
        }
    }
}
