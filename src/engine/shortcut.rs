//! The shortest way to evaluate for one entity, kept in the host's own handle.
//!
//! A renderer goes through thousands of programs in turn. Following a pointer from each to its unit
//! would miss the processor's cache, and cost more than the evaluation.

use std::sync::{Arc, OnceLock};

use super::Unit;
use super::run::finish;
use super::unit::{Role, Variant};
use crate::interp::Linear;
use crate::ir::{Function, Tier};
use crate::jit::{Kernel, Quick, Reason};
use crate::runtime::{Host, Machine, Table};

/// How to run the primary function.
#[derive(Clone)]
#[repr(u8)]
pub(super) enum Way {
    /// The first three are for a speculative function whose results are numbers.
    Linear(Linear),
    Native(Quick),
    Interpreted(Arc<Function>),
    General(Arc<Kernel>),
    None,
}

/// Empty until an evaluation has settled how the program runs.
#[derive(Clone, Default)]
pub(super) struct Shortcut(OnceLock<(u64, Way)>);

impl Shortcut {
    /// The way, if there is one yet and `table` is of the program's layout.
    #[inline(always)]
    pub fn way(&self, table: &Table) -> Option<&Way> {
        self.0.get().filter(|(layout, _)| *layout == table.layout.id()).map(|(_, way)| way)
    }

    /// Evaluates in full, and writes numbers. `declined` is whether a speculative way has just been
    /// tried, and has given nothing.
    #[inline(always)]
    #[track_caller]
    pub fn eval(&self, unit: &Unit, table: &mut Table, host: &dyn Host, out: &mut [f32], declined: bool) {
        let machine = &mut Machine::new(table, host, &unit.core.limits);
        let Some(Way::General(kernel)) = self.way(machine.table) else {
            return self.eval_by_unit(unit, machine, out, declined);
        };
        let _ = kernel.run(machine, 0..1, out);
        finish(machine.table, out);
    }

    #[inline(never)]
    #[track_caller]
    fn eval_by_unit(&self, unit: &Unit, machine: &mut Machine<'_>, out: &mut [f32], declined: bool) {
        unit.check_layout(&machine.table.layout);
        if self.0.get().is_none() {
            self.find(unit);
        }
        // A way also declines a state that lacks some slots yet, which is no failure of the guess.
        if declined && machine.table.words.len() >= unit.primary.slots as usize {
            let _ = unit.attempt(Role::Backup, machine, 0, out);
        } else {
            unit.run_one(machine, 0, out);
        }
        finish(machine.table, out);
    }

    #[cold]
    fn find(&self, unit: &Unit) {
        let function = &unit.primary;
        let way = match unit.kernel(Variant::FIRST) {
            Err(Reason::Compiling) => return,
            Ok(kernel) if function.tier != Tier::Speculative => Way::General(kernel.clone()),
            _ if function.tier != Tier::Speculative || function.boxed_outputs => Way::None,
            _ if let Some(linear) = Linear::of(function) => Way::Linear(linear),
            Ok(kernel) => kernel.quick().map_or(Way::None, Way::Native),
            Err(_) => Way::Interpreted(function.clone()),
        };
        let _ = self.0.set((unit.layout.id(), way));
    }
}
