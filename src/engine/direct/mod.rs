//! The shortest way to evaluate for one entity, kept in the host's own handle.
//!
//! A renderer goes through thousands of programs in turn. Following a pointer from each to its unit
//! would miss the processor's cache, and cost more than the evaluation. A way that stands for the
//! unit's speculative function gives nothing where that would bail out. The unit then takes over.

mod formula;
mod linear;
mod sine;

use std::sync::{Arc, OnceLock};

pub(super) use formula::Formula;

use super::unit::Variant;
use super::{Compile, Unit};
use crate::backend::{Kernel, Shape};
use crate::ir::Function;
use crate::runtime::{Limits, Machine, Table};

#[derive(Clone)]
#[repr(u8)]
enum Way {
    Formula(Formula),
    Interpreted(Arc<Function>),
    #[cfg(feature = "jit")]
    Leaf(crate::jit::Leaf),
    /// The kernel of a unit that does not speculate, and its budget.
    General(Arc<dyn Kernel>, u32),
    #[cfg_attr(not(feature = "jit"), expect(dead_code, reason = "only machine code can lack a way"))]
    None,
}

impl Way {
    // Out of line, so that the host's loop tests for few ways, and needs no jump through a table.
    #[inline(never)]
    fn interpret(&self, table: &mut Table) -> Option<f32> {
        let (Way::Interpreted(function), mut out) = (self, [0.0]) else { return None };
        function.run(&mut Machine::new(table, &(), &Limits::DEFAULT), 0..1, &mut out).ok()?;
        Some(out[0]).filter(|number| !number.is_nan())
    }
}

/// The id of the program's layout, and the way. It is empty until an evaluation has settled that.
#[derive(Clone, Default)]
pub(super) struct Direct(OnceLock<(u64, Way)>);

impl Direct {
    #[inline(always)]
    fn way(&self, table: &Table) -> Option<&Way> {
        self.0.get().filter(|(layout, _)| *layout == table.layout().id()).map(|(_, way)| way)
    }

    /// The one output for a state, if that takes no more than this.
    #[inline(always)]
    pub fn eval(&self, table: &mut Table) -> Option<f32> {
        let way = self.way(table)?;
        if let Way::Formula(formula) = way {
            return formula.eval(table.words());
        }
        // Not that it is rare. This has the host's loop save its registers here alone.
        std::hint::cold_path();
        match way {
            #[cfg(feature = "jit")]
            Way::Leaf(code) => code.eval(table.words()),
            Way::General(..) | Way::None => None,
            way => way.interpret(table),
        }
    }

    /// [`eval`](Self::eval) without the interpreter, for a caller that has no loop to keep registers for.
    #[inline(always)]
    pub fn eval_compiled(&self, table: &mut Table) -> Option<f32> {
        let way = self.way(table)?;
        #[cfg(feature = "jit")]
        if let Way::Leaf(code) = way {
            return code.eval(table.words());
        }
        if let Way::Formula(formula) = way { formula.eval(table.words()) } else { None }
    }

    /// Writes several outputs for a state, and gives whether that took no more than this.
    #[inline(always)]
    pub fn eval_into(&self, table: &mut Table, out: &mut [f32]) -> bool {
        match (self.way(table), out) {
            #[cfg(feature = "jit")]
            (Some(Way::Leaf(code)), out) => code.eval_into(table.words(), out),
            _ => false,
        }
    }

    /// The kernel that does all of an evaluation, and its budget.
    #[inline(always)]
    pub fn general(&self, table: &Table) -> Option<(&dyn Kernel, u32)> {
        if let Way::General(kernel, budget) = self.way(table)? { Some((&**kernel, *budget)) } else { None }
    }

    /// Finds the way for later evaluations, unless it is known, or waits for machine code.
    #[inline(always)]
    pub fn settle(&self, unit: &Arc<Unit>) {
        if self.0.get().is_none() {
            self.find(unit);
        }
    }

    #[cold]
    fn find(&self, unit: &Arc<Unit>) {
        let native = unit.native(Variant { is_speculative: unit.speculates, shape: Shape::Scalar });
        let made = native.made.get();
        if made.is_none() && unit.core.policy() != Compile::Never {
            return;
        }
        let way = match (Formula::of(unit), made) {
            (Some(formula), _) => Way::Formula(formula),
            (_, Some(Ok(code))) if !unit.speculates => Way::General(code.clone(), unit.function().budget),
            #[cfg(feature = "jit")]
            (_, Some(Ok(code))) => code.clone().leaf().map_or(Way::None, Way::Leaf),
            _ if unit.speculates => Way::Interpreted(unit.keep(true).clone()),
            _ => Way::General(unit.keep(false).clone(), unit.function().budget),
        };
        let _ = self.0.set((unit.layout.id(), way));
    }
}
