//! Running a unit over one entity or a batch, in machine code where there is some.

use std::cell::Cell;
use std::ops::Range;

use super::Unit;
use super::unit::{Role, Variant};
use crate::interp::{self, Bailed};
use crate::ir::Function;
use crate::jit::{Kernel, Shape};
use crate::runtime::{Batch, GROUP, Host, Layout, Machine, Peers, TILE, Table, Word};

/// Ends an evaluation: replaces raw words with their numeric readings, and then frees what it can.
#[inline]
pub(super) fn finish(table: &mut Table, out: &mut [f32]) {
    if out.iter().fold(false, |any, word| any | word.is_nan()) {
        out.iter_mut().for_each(|word| *word = table.reading(Word(word.to_bits())));
    }
    table.tidy();
}

/// Runs a function over `lanes` of a table, and writes raw words, entity by entity.
pub(super) fn execute(
    function: &Function,
    code: Option<(&Kernel, Shape)>,
    machine: &mut Machine<'_>,
    lanes: Range<usize>,
    out: &mut [f32],
) -> Result<(), Bailed> {
    thread_local! {
        static LAST_GROUP: Cell<Vec<f32>> = const { Cell::new(Vec::new()) };
    }
    let width = function.width as usize;
    let Some((kernel, Shape::Vector)) = code else {
        return lanes.zip(out.chunks_mut(width)).try_for_each(|(lane, out)| match code {
            Some((kernel, _)) => kernel.run(machine, lane..lane + 1, out),
            None => interp::run(function, machine, lane, out),
        });
    };
    // Vector code writes whole groups, so one that `out` has no room for goes through a buffer.
    let direct = lanes.len().next_multiple_of(GROUP).min(out.len() / width / GROUP * GROUP);
    let (out, rest) = out.split_at_mut(direct * width);
    if direct > 0 {
        kernel.run(machine, lanes.start..lanes.start + direct, out)?;
    }
    if direct >= lanes.len() {
        return Ok(());
    }
    let mut buffer = LAST_GROUP.try_with(Cell::take).unwrap_or_default();
    buffer.resize(GROUP * width, 0.0);
    let result = kernel.run(machine, lanes.start + direct..lanes.start + direct + GROUP, &mut buffer);
    rest.copy_from_slice(&buffer[..rest.len()]);
    let _ = LAST_GROUP.try_with(|kept| kept.set(buffer));
    result
}

impl Unit {
    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.primary.width as usize
    }

    #[track_caller]
    pub(super) fn check_layout(&self, layout: &Layout) {
        assert!(*layout == self.layout, "this program was compiled for another layout");
    }

    /// Runs one of its functions on one entity, and writes raw words.
    pub(super) fn attempt(
        &self,
        role: Role,
        machine: &mut Machine<'_>,
        lane: usize,
        out: &mut [f32],
    ) -> Result<(), Bailed> {
        let shape = if machine.table.stride() == 1 { Shape::Row } else { Shape::Lane };
        match self.kernel(Variant { shape, role }) {
            Ok(kernel) => kernel.run(machine, lane..lane + 1, out),
            Err(_) => interp::run(self.function(role), machine, lane, out),
        }
    }

    /// Runs one entity, and writes raw words.
    #[inline]
    pub(super) fn run_one(&self, machine: &mut Machine<'_>, lane: usize, out: &mut [f32]) {
        if self.attempt(Role::Primary, machine, lane, out).is_err() {
            let _ = self.attempt(Role::Backup, machine, lane, out);
        }
    }

    /// Runs one entity, and writes numbers.
    #[inline]
    pub(crate) fn run_numbers(&self, machine: &mut Machine<'_>, lane: usize, out: &mut [f32]) {
        self.run_one(machine, lane, out);
        finish(machine.table, out);
    }

    /// Runs a whole tile, and writes numbers. `out` may have room past the last entity.
    fn run_tile(&self, machine: &mut Machine<'_>, out: &mut [f32]) {
        let (width, entities, shape) = (self.width(), machine.table.lanes.len(), self.tile_shape);
        let (mut next, mut boxed) = (0, false);
        for role in [Role::Primary, Role::Backup] {
            let Some(kernel) = self.kernel(Variant { shape, role }).ok().filter(|_| shape == Shape::Vector)
            else {
                break;
            };
            let function = self.function(role);
            boxed |= function.boxed_outputs;
            let result = execute(
                function,
                Some((&**kernel, shape)),
                machine,
                next..entities,
                &mut out[next * width..],
            );
            next = result.err().map_or(entities, |bailed| bailed.lane);
            if next == entities {
                break;
            }
        }
        finish(machine.table, &mut out[..if boxed { next * width } else { 0 }]);
        for (lane, out) in (next..entities).zip(out[next * width..].chunks_mut(width)) {
            self.run_numbers(machine, lane, out);
        }
    }

    #[track_caller]
    pub(super) fn check_batch(&self, batch: &Batch, out: &[f32]) {
        self.check_layout(batch.layout());
        let (wanted, found) = (batch.len() * self.width(), out.len());
        assert!(wanted == found, "expected room for {wanted} outputs, not {found}");
    }

    /// Runs every entity, in order. `out` has room for them, and may have more.
    pub(crate) fn run_batch(&self, batch: &mut Batch, host: &dyn Host, out: &mut [f32]) {
        for (index, out) in (0..batch.tiles.len()).zip(out.chunks_mut(TILE * self.width().max(1))) {
            let (before, rest) = batch.tiles.split_at_mut(index);
            let Some((tile, after)) = rest.split_first_mut() else { return };
            let peers = Some(Peers { before, after, positions: &batch.positions });
            self.run_tile(&mut Machine { peers, ..Machine::new(tile, host, &self.core.limits) }, out);
        }
    }

    /// [`Unit::run_batch`] on rayon's threads, unless the entities can see each other's variables.
    #[cfg(feature = "rayon")]
    pub(crate) fn par_run_batch(&self, batch: &mut Batch, host: &(dyn Host + Sync), out: &mut [f32]) {
        use rayon::prelude::*;

        /// Handing out less work than this many instructions costs more than it saves.
        const SMALLEST_TASK: usize = 100_000;
        let tiles_per_task = SMALLEST_TASK.div_ceil(TILE * self.primary.insts.len());
        if self.primary.sees_peers() || batch.tiles.len() < 2 * tiles_per_task {
            return self.run_batch(batch, host, out);
        }
        let tiles = batch.tiles.par_iter_mut().zip(out.par_chunks_mut(TILE * self.width().max(1)));
        tiles.with_min_len(tiles_per_task).for_each(|(tile, out)| {
            self.run_tile(&mut Machine::new(tile, host, &self.core.limits), out);
        });
    }
}
