//! The world-space matrices of a whole crowd.
//!
//! Entities with one body are placed eight at a time. One with a skin, a holder or a played animation is
//! placed alone.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use glam::Mat4;

use super::extra::Extra;
use super::frame::{Frame, FrameValue};
use super::{Crowd, Pose};
use crate::model::wide::{ColumnId, LANES, Lanes, Scratch, Source, Steps};
use crate::model::{CHANNELS_PER_BONE, Matrix3x4, NEUTRAL};
use crate::runtime::{Batch, TILE, Table};
use crate::{Access, World};

impl<W: World, A: Access<W>> Crowd<W, A> {
    /// How many matrices [`write_matrices`](Self::write_matrices) would write now.
    pub fn matrix_count(&self) -> usize {
        let frame = &self.entity_type.frame;
        let counts = self.states.tiles().iter().flat_map(|table| bone_counts(frame, table));
        counts.sum()
    }

    /// Writes a matrix for each bone of each entity's [body](Pose::body) to the start of `out`, and gives
    /// their number. Each is the entity's transform times the matrix that [`Pose::matrices`] gives.
    ///
    /// `transforms` takes each entity from model space to the world's. `ranges` gets each entity's part of
    /// `out`, which is empty for one that is not [seen](Self::set_seen).
    ///
    /// # Panics
    ///
    /// If there is not one transform and one range for each entity, or if `out` is shorter than
    /// [`matrix_count`](Self::matrix_count).
    #[track_caller]
    pub fn write_matrices(
        &self,
        transforms: &[Matrix3x4],
        out: &mut [Matrix3x4],
        ranges: &mut [Range<u32>],
    ) -> usize {
        let count = self.lay_out(transforms, out, ranges);
        self.jobs(transforms, out, ranges).for_each(|job| job.run());
        count
    }

    /// [`write_matrices`](Self::write_matrices) on rayon's threads, with the same results.
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_write_matrices(
        &self,
        transforms: &[Matrix3x4],
        out: &mut [Matrix3x4],
        ranges: &mut [Range<u32>],
    ) -> usize {
        use rayon::prelude::*;
        /// Handing out fewer matrices than this costs more than it saves.
        const SMALLEST_TASK: usize = 4000;

        let count = self.lay_out(transforms, out, ranges);
        let jobs = self.jobs(transforms, out, ranges);
        match count / SMALLEST_TASK {
            0 | 1 => jobs.for_each(Job::run),
            tasks => {
                let jobs = Vec::from_iter(jobs).into_par_iter();
                jobs.with_min_len(self.states.tiles().len().div_ceil(tasks)).for_each(Job::run);
            }
        }
        count
    }

    #[track_caller]
    fn lay_out(&self, transforms: &[Matrix3x4], out: &[Matrix3x4], ranges: &mut [Range<u32>]) -> usize {
        self.check_states();
        let (len, mut count) = (self.states.len(), 0);
        assert!(
            transforms.len() == len && ranges.len() == len,
            "expected a transform and a range for each of {len} entities, not {} and {}",
            transforms.len(),
            ranges.len()
        );
        for (table, ranges) in self.states.tiles().iter().zip(ranges.chunks_mut(TILE)) {
            for (range, bones) in ranges.iter_mut().zip(bone_counts(&self.entity_type.frame, table)) {
                *range = count as u32..(count + bones) as u32;
                count += bones;
            }
        }
        let room = out.len().min(u32::MAX as usize);
        assert!(count <= room, "expected room for {count} matrices, not {room}");
        count
    }

    fn jobs<'a>(
        &'a self,
        transforms: &'a [Matrix3x4],
        mut out: &'a mut [Matrix3x4],
        ranges: &'a [Range<u32>],
    ) -> impl Iterator<Item = Job<'a>> {
        let (frame, states) = (&*self.entity_type.frame, &self.states);
        transforms.chunks(TILE).zip(ranges.chunks(TILE)).enumerate().map(
            move |(tile, (transforms, ranges))| {
                let count = ranges[ranges.len() - 1].end - ranges[0].start;
                let out = out.split_off_mut(..count as usize).expect("there is room");
                Job { frame, states, tile, transforms, ranges, out }
            },
        )
    }
}

/// For each entity of a tile, how many matrices it has.
#[inline]
fn bone_counts<'a>(frame: &'a Frame, table: &'a Table) -> impl Iterator<Item = usize> {
    let (bodies, is_marked) = (Bodies::of(frame, table), table.unseen | table.with_extra != 0);
    (0..table.len()).map(move |lane| match is_marked {
        true if table.unseen >> lane & 1 == 1 => 0,
        true => {
            let skin = Extra::of(table, lane).and_then(|extra| extra.skin.as_ref());
            frame.model(skin, bodies.at(lane)).map_or(0, |body| body.bones().len())
        }
        false => frame.skeleton.models[bodies.at(lane)].bones().len(),
    })
}

/// The index of the body of each entity of a tile.
#[derive(Clone, Copy)]
struct Bodies<'a> {
    column: &'a [f32],
    otherwise: usize,
}

impl<'a> Bodies<'a> {
    #[inline]
    fn of(frame: &Frame, table: &'a Table) -> Self {
        match frame.posing.body {
            FrameValue::Constant(word) => Self { column: &[], otherwise: word.float() as usize },
            FrameValue::Slot(slot) => Self { column: table.column(slot), otherwise: 0 },
        }
    }

    #[inline]
    fn at(self, lane: usize) -> usize {
        self.column.get(lane).map_or(self.otherwise, |&index| index as u32 as usize)
    }
}

/// One tile, with its part of each slice.
struct Job<'a> {
    frame: &'a Frame,
    states: &'a Batch,
    tile: usize,
    transforms: &'a [Matrix3x4],
    ranges: &'a [Range<u32>],
    out: &'a mut [Matrix3x4],
}

thread_local! {
    static SCRATCH: Cell<(Scratch, Vec<Mat4>)> = Cell::default();
}

/// The lanes in a set of them, in order.
fn lanes_of(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = set.lowest_one()? as usize;
        set &= set - 1;
        Some(lane)
    })
}

/// The set of those of `numbers` for which `holds`.
#[inline]
fn set_of(numbers: &[f32], holds: impl Fn(f32) -> bool) -> u128 {
    let bits = |chunk: &[f32]| {
        chunk.iter().enumerate().fold(0u32, |bits, (at, &it)| bits | u32::from(holds(it)) << at)
    };
    numbers.chunks(32).rev().fold(0, |set, chunk| set << 32 | u128::from(bits(chunk)))
}

impl Job<'_> {
    fn run(mut self) {
        if self.out.is_empty() {
            return;
        }
        let (frame, table) = (self.frame, &self.states.tiles()[self.tile]);
        let (mut scratch, mut matrices) = SCRATCH.try_with(Cell::take).unwrap_or_default();
        let wanted = ((1 << table.len()) - 1) & !table.unseen;
        let has_slots = table.numbers().len() >= frame.posing.unit.function().slots as usize * table.stride();
        let mut plain = match frame.posing.posed {
            _ if !has_slots => 0,
            FrameValue::Slot(slot) => set_of(table.column(slot), |posed| posed != 0.0),
            FrameValue::Constant(_) => wanted,
        };
        for lane in lanes_of(table.with_extra & wanted) {
            plain &= !(u128::from(Extra::of(table, lane).is_some_and(|extra| !extra.is_plain())) << lane);
        }
        let (bodies, alone) = (Bodies::of(frame, table), wanted & !plain);
        plain &= wanted;
        while plain != 0 {
            let body = bodies.at(plain.trailing_zeros() as usize);
            let same = if bodies.column.is_empty() {
                plain
            } else {
                plain & set_of(bodies.column, |it| it == body as f32)
            };
            plain &= !same;
            let steps = frame.matrix_steps[body].get_or_init(|| steps(frame, body));
            dispatch!(frame.packs.analyser.core.width().level(), simd => self.together(simd, steps, same, &mut scratch));
        }
        for lane in lanes_of(alone) {
            let pose = Pose::new(frame, self.states, self.tile * TILE + lane);
            pose.place(
                pose.body(),
                self.transforms[lane].into(),
                #[inline(always)]
                |bone| pose.motion(bone),
                &mut matrices,
            );
            let start = self.start(lane);
            self.out[start..].iter_mut().zip(&matrices).for_each(|(to, &matrix)| *to = matrix.into());
        }
        let _ = SCRATCH.try_with(|place| place.set((scratch, matrices)));
    }

    #[inline(always)]
    fn start(&self, lane: usize) -> usize {
        (self.ranges[lane].start - self.ranges[0].start) as usize
    }

    #[inline(always)]
    fn together<S: Simd>(&mut self, simd: S, steps: &Steps, mut left: u128, scratch: &mut Scratch) {
        let table = &self.states.tiles()[self.tile];
        while left != 0 {
            let (first, mut places, mut starts) =
                (left.trailing_zeros() as usize, [0; LANES], [usize::MAX; LANES]);
            let run = (left >> first) as u8;
            // A run with a few gaps is quicker to load than the next eight are to gather.
            let is_run =
                first + LANES <= table.stride() && (run.count_ones() >= 6 || left >> first == run.into());
            if is_run {
                places = std::array::from_fn(|at| first + at);
                starts =
                    std::array::from_fn(
                        |at| if run >> at & 1 == 1 { self.start(first + at) } else { usize::MAX },
                    );
                left &= !(0xff << first);
            } else {
                for (at, lane) in lanes_of(left).take(LANES).enumerate() {
                    places[at..].fill(lane);
                    (starts[at], left) = (self.start(lane), left & (left - 1));
                }
            }
            let lanes = Lanes { columns: table.numbers(), stride: table.stride(), places, is_run, starts };
            steps.run(simd, &lanes, self.transforms, scratch, self.out);
        }
    }
}

fn steps(frame: &Frame, body: usize) -> Steps {
    let source = |value: FrameValue| match value {
        FrameValue::Constant(word) => Source::Constant(word.float()),
        FrameValue::Slot(slot) => Source::Column(ColumnId(slot.0)),
    };
    Steps::new(&frame.skeleton.models[body], frame.posing.scale.map(source), |bone| {
        let motion = frame.posing.motions.get(bone);
        std::array::from_fn(|channel| match (motion, channel) {
            (_, CHANNELS_PER_BONE) => motion.and_then(|it| it.detached).map_or(Source::Constant(0.0), source),
            (Some(motion), _) => source(motion.offset(channel)),
            (None, _) => Source::Constant(NEUTRAL[channel]),
        })
    })
}
