//! Runs a unit on one entity or on a batch. It chooses the backend, unless `direct` has a shorter way:
//!
//! - the speculative function first, if there is one, and the general one if that bails out;
//! - for a tile, by its plan if it has one, and otherwise an entity at a time;
//! - in machine code once there is some, and until then in the interpreter.

use std::sync::Arc;

use super::direct::Direct;
use super::unit::Variant;
use super::{Compile, Unit};
use crate::backend::{Bailed, Kernel, Shape};
use crate::ir::plan::Order;
use crate::runtime::{Batch, Destination, Host, Layout, Machine, State, Table, Tile, Word};

/// Replaces raw words with their numeric readings.
#[inline]
fn to_numbers(table: &Table, out: &mut [f32]) {
    if out.iter().fold(false, |any, word| any | word.is_nan()) {
        out.iter_mut().for_each(|word| *word = table.reading(Word(word.to_bits())));
    }
}

/// Runs a vector kernel on the machine's tile, and writes numbers.
#[inline(always)]
fn run_vector(kernel: &dyn Kernel, machine: &mut Machine<'_>, out: &mut [f32]) -> Result<(), Bailed> {
    kernel.run(machine, 0..machine.table.len(), out)?;
    if kernel.boxed_outputs() {
        to_numbers(machine.table, out);
    }
    machine.table.tidy();
    Ok(())
}

/// The kernels for all the tiles of one evaluation.
#[derive(Clone, Copy)]
enum Route<'a> {
    Vector(&'a dyn Kernel),
    OneByOne(&'a dyn Kernel),
}

impl Unit {
    /// The machine code for a variant if it is ready, having asked for it if the policy says so.
    #[inline]
    pub(super) fn machine_code(self: &Arc<Self>, variant: Variant) -> Option<&Arc<dyn Kernel>> {
        let made = &self.native(variant).made;
        if made.get().is_none() && self.core.policy() != Compile::Never {
            self.core.scheduler.request(self, variant);
        }
        made.get()?.as_ref().ok()
    }

    #[inline]
    fn scalar_kernel(self: &Arc<Self>, is_speculative: bool) -> &dyn Kernel {
        let variant = Variant { is_speculative, shape: Shape::Scalar };
        match self.machine_code(variant) {
            Some(code) => &**code,
            None => &**self.keep(is_speculative),
        }
    }

    #[inline]
    fn route(self: &Arc<Self>) -> Route<'_> {
        let variant = Variant { is_speculative: self.speculates, shape: Shape::Vector };
        if let (false, Some(Ok(code))) = (self.may_see_peers, self.native(variant).made.get()) {
            return Route::Vector(&**code);
        }
        let batching = self.batching(self.speculates);
        let function = self.function();
        match &batching.interpreter {
            Some(interpreter)
                if self.is_current(&batching.order)
                    || batching
                        .ask_later_order(function, &self.layout, |order| order.needs_no_turns(function)) =>
            {
                Route::Vector(self.machine_code(variant).map_or(interpreter, |code| &**code))
            }
            _ => Route::OneByOne(self.scalar_kernel(false)),
        }
    }

    #[inline]
    fn is_current(&self, order: &Order) -> bool {
        !self.may_see_peers || order.is_current(&self.layout)
    }

    #[inline]
    #[track_caller]
    pub(super) fn check_layout(&self, layout: &Layout) {
        assert!(*layout == self.layout, "this program was compiled for another layout");
    }

    /// Runs one entity, and writes raw words.
    #[inline]
    pub(super) fn run_one(self: &Arc<Self>, machine: &mut Machine<'_>, lane: usize, out: &mut [f32]) {
        // Speculative machine code is for states alone.
        let speculates = self.speculates && machine.table.stride() == 1;
        if !speculates || self.scalar_kernel(true).run(machine, lane..lane + 1, out).is_err() {
            self.run_general(self.scalar_kernel(false), machine, lane, out);
        }
    }

    /// Runs a state, and writes numbers.
    #[inline(always)]
    #[track_caller]
    pub(super) fn run_state(
        self: &Arc<Self>,
        direct: &Direct,
        state: &mut State,
        host: &dyn Host,
        out: &mut [f32],
    ) {
        let table = state.table();
        match direct.general(table) {
            Some((kernel, budget)) => {
                let machine = &mut Machine::new(table, host, &self.core.limits);
                machine.open_budget(0, budget);
                let _ = kernel.run(machine, 0..1, out);
            }
            None => {
                self.check_layout(table.layout());
                self.run_one(&mut Machine::new(table, host, &self.core.limits), 0, out);
                direct.settle(self);
            }
        }
        to_numbers(table, out);
        table.tidy();
    }

    #[inline]
    fn run_general(&self, kernel: &dyn Kernel, machine: &mut Machine<'_>, lane: usize, out: &mut [f32]) {
        machine.open_budget(lane, self.function().budget);
        let _ = kernel.run(machine, lane..lane + 1, out);
    }

    /// Runs the active entities of a tile, and writes numbers.
    #[inline(always)]
    fn run_tile(
        self: &Arc<Self>,
        route: Route<'_>,
        host: &dyn Host,
        Tile { table, peers, signals, out }: Tile<'_>,
    ) {
        if table.none_is_active() {
            return;
        }
        let machine =
            &mut Machine { peers: Some(peers), signals, ..Machine::new(table, host, &self.core.limits) };
        match route {
            Route::OneByOne(kernel) => self.run_one_by_one(kernel, machine, out),
            Route::Vector(kernel) => {
                if run_vector(kernel, machine, out).is_err() {
                    self.run_after_bailing(machine, out);
                }
            }
        }
    }

    #[cold]
    fn run_after_bailing(self: &Arc<Self>, machine: &mut Machine<'_>, out: &mut [f32]) {
        let general = self.batching(false).interpreter.as_ref();
        if general.is_none_or(|general| run_vector(general, machine, out).is_err()) {
            self.run_one_by_one(self.scalar_kernel(false), machine, out);
        }
    }

    fn run_one_by_one(&self, kernel: &dyn Kernel, machine: &mut Machine<'_>, out: &mut [f32]) {
        let (entities, width) = (machine.table.len(), out.len() / machine.table.len());
        for lane in 0..entities {
            if machine.table.is_active(lane) {
                let out = &mut out[lane * width..][..width];
                self.run_general(kernel, machine, lane, out);
                to_numbers(machine.table, out);
                machine.table.tidy();
            }
        }
    }

    /// Runs one entity of a tile for its effects. Such scripts are short, and no frame should wait for
    /// their machine code.
    #[cfg(feature = "pack")]
    pub(crate) fn interpret_one(&self, host: &dyn Host, Tile { table, peers, .. }: Tile<'_>, lane: usize) {
        let machine = &mut Machine { peers: Some(peers), ..Machine::new(table, host, &self.core.limits) };
        self.run_general(self.function(), machine, lane, &mut []);
        machine.table.tidy();
    }

    /// Runs one entity of a tile, and writes numbers.
    #[cfg(feature = "pack")]
    pub(crate) fn run_lane(
        self: &Arc<Self>,
        host: &dyn Host,
        Tile { table, peers, signals, .. }: Tile<'_>,
        lane: usize,
        out: &mut [f32],
    ) {
        let machine =
            &mut Machine { peers: Some(peers), signals, ..Machine::new(table, host, &self.core.limits) };
        self.run_general(self.scalar_kernel(false), machine, lane, out);
        to_numbers(machine.table, out);
        machine.table.tidy();
    }

    /// [`Unit::run_batch`] for the tiles from `first` on, which keeps their signals.
    #[cfg(feature = "pack")]
    pub(crate) fn run_batch_from(self: &Arc<Self>, first: usize, batch: &mut Batch, host: &dyn Host) {
        let route = self.route();
        batch.for_each_tile_from(first, |tile| self.run_tile(route, host, tile));
    }

    /// Runs one entity of a tile for its effects, within the budget that an earlier run has opened.
    #[cfg(feature = "pack")]
    pub(crate) fn continue_one(self: &Arc<Self>, host: &dyn Host, tile: &mut Tile<'_>, lane: usize) {
        let (peers, signals) = (Some(&mut *tile.peers as _), tile.signals.as_deref_mut());
        let machine = &mut Machine { peers, signals, ..Machine::new(tile.table, host, &self.core.limits) };
        let _ = self.scalar_kernel(false).run(machine, lane..lane + 1, &mut []);
        machine.table.tidy();
    }

    #[inline]
    #[track_caller]
    pub(super) fn check_batch(&self, batch: &Batch, out: &[f32]) {
        self.check_layout(batch.layout());
        let (wanted, found) = (batch.len() * self.width(), out.len());
        assert!(wanted == found, "expected room for {wanted} outputs, not {found}");
    }

    /// Runs every active entity, with the results of running them in order.
    pub(crate) fn run_batch(self: &Arc<Self>, batch: &mut Batch, host: &dyn Host, to: Destination<'_>) {
        if !batch.is_empty() {
            let route = self.route();
            batch.for_each_tile(to, |tile| self.run_tile(route, host, tile));
        }
    }

    /// [`Unit::run_batch`] on rayon's threads, unless one entity may see what another writes.
    #[cfg(feature = "rayon")]
    pub(crate) fn par_run_batch(
        self: &Arc<Self>,
        batch: &mut Batch,
        host: &(dyn Host + Sync),
        to: Destination<'_>,
    ) {
        /// Handing out less work than this many instructions costs more than it saves.
        const SMALLEST_TASK: usize = 100_000;

        let entities_per_task = SMALLEST_TASK.div_ceil(self.function().insts.len()).max(crate::runtime::TILE);
        let batching = self.batching(self.speculates);
        let is_free = || match self.is_current(&batching.order) {
            true => batching.order.is_free(),
            false => batching.ask_later_order(self.function(), &self.layout, Order::is_free),
        };
        if batch.len() <= entities_per_task || !is_free() {
            return self.run_batch(batch, host, to);
        }
        let route = self.route();
        batch.par_for_each_tile(to, entities_per_task, self.may_see_peers, |tile| {
            self.run_tile(route, host, tile)
        });
    }
}
