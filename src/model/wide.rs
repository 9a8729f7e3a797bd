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
    /// The place of its parent's matrix among those that are kept. The first is the whole model's.
    parent: usize,
    /// The place of its own, if it has children.
    kept_at: Option<usize>,
    /// It is its parent's matrix, wherever its columns are at rest.
    is_idle: bool,
    pivot: [f32; 3],
    /// With the constant offsets.
    origin: [f32; 3],
    turns: [Option<(f32, f32)>; 3],
    scale: [f32; 3],
    /// For each channel that is not constant, and then for whether it is detached, its place among the inputs.
    inputs: [u32; CHANNELS_PER_BONE + 1],
    is_always_detached: bool,
}

const DETACHED: usize = CHANNELS_PER_BONE;

/// A channel of a step that is not constant.
struct Input {
    column: ColumnId,
    step: u32,
    /// Its bit in [`Moved::moved`].
    bit: u32,
    at_rest: f32,
    /// For a rotation, the degrees to add and the sign to count them with.
    angle: Option<(f32, f32)>,
}

/// One number for each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Numbers([f32; LANES]);

/// Room to work in, which is kept from one run to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    /// By input: its value, or for a rotation its sine and cosine.
    values: Vec<[Numbers; 2]>,
    /// By step.
    moved: Vec<u32>,
    kept: Vec<WideMatrix>,
}

/// How the bones of one model are placed.
pub(crate) struct Steps {
    scale: [Source; 3],
    steps: Vec<Step>,
    inputs: Vec<Input>,
    /// How many matrices are kept.
    kept: usize,
}

impl Steps {
    /// `offsets` gives those of a bone of the type, and then whether it is detached. `scale` is the whole model's.
    pub fn new(
        model: &Model,
        scale: [Source; 3],
        offsets: impl Fn(usize) -> [Source; CHANNELS_PER_BONE + 1],
    ) -> Self {
        let (mut steps, mut inputs, mut kept) = (Vec::<Step>::new(), Vec::new(), 1);
        for bone in &model.bones {
            let (mut fixed, mut columns, mut is_always_detached): (Channels, _, _) =
                (NEUTRAL, Vec::new(), false);
            for (channel, source) in offsets(bone.index).into_iter().enumerate() {
                match source {
                    Source::Column(column) => columns.push((channel, column)),
                    Source::Constant(value) if channel == DETACHED => is_always_detached = value != 0.0,
                    Source::Constant(value) => fixed[channel] = value,
                }
            }
            let degrees = Vec3::from_slice(&bone.rest[3..]) + Vec3::from_slice(&fixed[3..]);
            let turns = rotation::turns(degrees);
            let mut places = [0; CHANNELS_PER_BONE + 1];
            for (channel, column) in columns {
                places[channel] = inputs.len() as u32;
                let angle = (3..6).contains(&channel).then(|| (degrees[channel - 3], SIGNS[channel - 3]));
                let at_rest = NEUTRAL.get(channel).copied().unwrap_or(0.0);
                inputs.push(Input { column, step: steps.len() as u32, bit: 1 << channel, at_rest, angle });
            }
            let parent = bone.parent.map_or(0, |parent| *steps[parent].kept_at.get_or_insert(kept));
            kept = kept.max(parent + 1);
            steps.push(Step {
                parent,
                kept_at: None,
                is_idle: fixed[..3] == NEUTRAL[..3]
                    && fixed[6..] == NEUTRAL[6..]
                    && degrees == Vec3::ZERO
                    && !is_always_detached,
                pivot: bone.pivot.into(),
                origin: (bone.pivot + to_model_space(Vec3::from_slice(&fixed))).into(),
                turns: [0, 1, 2].map(|axis| (degrees[axis] != 0.0).then_some(turns[axis])),
                scale: [fixed[6], fixed[7], fixed[8]],
                inputs: places,
                is_always_detached,
            });
        }
        Self { scale, steps, inputs, kept }
    }
}

/// Up to eight entities of a tile.
pub(crate) struct Lanes<'a> {
    /// Every column of the tile, one after another.
    pub columns: &'a [f32],
    pub stride: usize,
    /// The entities' places in a column. They are in order, and may repeat at the end.
    pub places: [usize; LANES],
    /// They follow each other with no gap.
    pub is_run: bool,
    /// By lane: where its first matrix goes, or `usize::MAX` if the lane is only there to fill the vector.
    pub starts: [usize; LANES],
}

impl Lanes<'_> {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, column: ColumnId) -> f32x8<S> {
        let (column, first) = (&self.columns[column.0 as usize * self.stride..], self.places[0]);
        match column[first..].first_chunk::<LANES>() {
            Some(&run) if self.is_run => run.simd_into(simd),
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
    /// A bit for each of the step's inputs that counts.
    moved: u32,
    values: &'a [[Numbers; 2]],
}

impl<S: Simd> Moved<'_, S> {
    #[inline(always)]
    fn input(&self, channel: usize) -> Option<&[Numbers; 2]> {
        if self.moved >> channel & 1 == 1 {
            Some(&self.values[self.step.inputs[channel] as usize])
        } else {
            None
        }
    }

    #[inline(always)]
    fn value(&self, channel: usize) -> Option<f32x8<S>> {
        Some(self.input(channel)?[0].0.simd_into(self.simd))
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
        match (self.input(3 + axis), self.step.turns[axis]) {
            (Some([sin, cos]), _) => Some((sin.0.simd_into(self.simd), cos.0.simd_into(self.simd))),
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
type WideMatrix = [[Numbers; 3]; 4];

#[inline(always)]
fn recall<S: Simd>(simd: S, kept: &WideMatrix) -> [Column<S>; 4] {
    macro_rules! column {
        ($at:literal) => {
            Column([
                kept[$at][0].0.simd_into(simd),
                kept[$at][1].0.simd_into(simd),
                kept[$at][2].0.simd_into(simd),
            ])
        };
    }
    [column!(0), column!(1), column!(2), column!(3)]
}

#[inline(always)]
fn keep<S: Simd>(matrix: &[Column<S>; 4], kept: &mut WideMatrix) {
    // As in `recall`, a loop would take the columns out of their registers.
    macro_rules! columns {
        ($($at:literal),*) => {$(
            kept[$at][0].0 = matrix[$at].0[0].into();
            kept[$at][1].0 = matrix[$at].0[1].into();
            kept[$at][2].0 = matrix[$at].0[2].into();
        )*};
    }
    columns!(0, 1, 2, 3);
}

/// Transposes the lower halves of four vectors, and apart from them the upper halves.
#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ([ac_low, ac_high], [bd_low, bd_high]) = (interleave_halves(a, c), interleave_halves(b, d));
    let ([one, two], [three, four]) =
        (interleave_halves(ac_low, bd_low), interleave_halves(ac_high, bd_high));
    [one, two, three, four]
}

/// Interleaves the lower halves of two vectors, and apart from them the upper halves.
#[inline(always)]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    // The portable form takes twice the instructions there.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(_avx2: Avx2, a: __m256, b: __m256) -> [__m256; 2] {
                [_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b)]
            }
        );
        let [low, high] = unpack(
            avx2,
            bytemuck::cast::<[f32; LANES], _>(a.into()),
            bytemuck::cast::<[f32; LANES], _>(b.into()),
        );
        return [
            bytemuck::cast::<_, [f32; LANES]>(low).simd_into(a.simd),
            bytemuck::cast::<_, [f32; LANES]>(high).simd_into(a.simd),
        ];
    }
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    let (low, high) = (a_low.interleave(b_low), a_high.interleave(b_high));
    [low.0.combine(high.0), low.1.combine(high.1)]
}

impl Steps {
    /// Writes the matrices of `lanes`. `transforms` has one for each place in a column.
    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        lanes: &Lanes<'_>,
        transforms: &[Matrix3x4],
        scratch: &mut Scratch,
        out: &mut [Matrix3x4],
    ) {
        let Scratch { values, moved, kept } = scratch;
        values.resize(values.len().max(self.inputs.len()), Default::default());
        kept.resize(kept.len().max(self.kept), Default::default());
        moved.resize(moved.len().max(self.steps.len()), 0);
        // The sines come first, in a loop of their own, where the processor overlaps them.
        for (input, [first, second]) in self.inputs.iter().zip(values.iter_mut()) {
            let value = lanes.load(simd, input.column);
            if !value.simd_eq(input.at_rest).all_true() {
                moved[input.step as usize] |= input.bit;
                match input.angle {
                    Some((degrees, sign)) => {
                        let (sin, cos) = rotation::sin_cos((value + degrees) * sign);
                        (first.0, second.0) = (sin.into(), cos.into());
                    }
                    None => first.0 = value.into(),
                }
            }
        }
        keep(&self.root(simd, lanes, transforms), &mut kept[0]);
        for (at, (step, moved)) in self.steps.iter().zip(moved).enumerate() {
            let (mut matrix, moved) = (recall(simd, &kept[step.parent]), std::mem::take(moved));
            if moved != 0 || !step.is_idle {
                matrix = Moved { simd, step, moved, values }.place(&matrix, &kept[0]);
            }
            if let Some(place) = step.kept_at {
                keep(&matrix, &mut kept[place]);
            }
            store(&matrix, lanes, &mut out[at..]);
        }
    }

    /// The matrix of the whole model.
    #[inline(always)]
    fn root<S: Simd>(&self, simd: S, lanes: &Lanes<'_>, transforms: &[Matrix3x4]) -> [Column<S>; 4] {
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
        root
    }
}

impl<S: Simd> Moved<'_, S> {
    #[inline(always)]
    fn place(&self, parent: &[Column<S>; 4], root: &WideMatrix) -> [Column<S>; 4] {
        let mut axes = [parent[0], parent[1], parent[2]];
        if self.step.is_always_detached || self.value(DETACHED).is_some() {
            let is_attached = self.value(DETACHED).unwrap_or(f32x8::splat(self.simd, 1.0)).simd_eq(0.0);
            for (axis, whole) in axes.iter_mut().zip(recall(self.simd, root)) {
                for coordinate in 0..3 {
                    axis.0[coordinate] = is_attached.select(axis.0[coordinate], whole.0[coordinate]);
                }
            }
        }
        place(parent, axes, self)
    }
}

#[inline(always)]
fn store<S: Simd>(matrix: &[Column<S>; 4], lanes: &Lanes<'_>, out: &mut [Matrix3x4]) {
    macro_rules! row {
        ($row:literal) => {
            transpose([matrix[0].0[$row], matrix[1].0[$row], matrix[2].0[$row], matrix[3].0[$row]])
        };
    }
    let rows = [row!(0), row!(1), row!(2)];
    macro_rules! for_lanes {
        ($($lane:literal),*) => {$(
            if let Some(Matrix3x4(to)) = out.get_mut(lanes.starts[$lane]) {
                for row in 0..3 {
                    let (low, high) = rows[row][$lane % 4].split();
                    to[row] = if $lane < 4 { low } else { high }.into();
                }
            }
        )*};
    }
    for_lanes!(0, 1, 2, 3, 4, 5, 6, 7);
}
