//! One compiled expression.

use std::fmt;
use std::sync::Arc;

use super::shortcut::{Shortcut, Way};
use super::{Bound, Callbacks, Unit};
use crate::interp;
use crate::jit::Reason;
use crate::runtime::{Batch, Call, Machine, Report, SlotId, State, Value, Word, World};

/// Callbacks may nest evaluations this deep.
const DEEPEST_NESTING: u32 = 16;

/// How a program runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Backend {
    /// As machine code.
    Native,
    /// In the interpreter, which gives the same results.
    Interpreter(Reason),
}

/// One compiled expression. It is immutable, `Send + Sync` and cheap to clone.
///
/// Every way of evaluating it panics if the state or batch is of another layout.
pub struct Program<W = ()> {
    pub(super) unit: Arc<Unit>,
    pub(super) callbacks: Arc<Callbacks<W>>,
    pub(super) shortcut: Shortcut,
}

/// The methods that [`Program`] and [`Fused`](super::Fused) have in common.
macro_rules! common_methods {
    ($name:ident) => {
        impl<W: World> $name<W> {
            /// Evaluates for every entity of `batch`, four at a time where it can, with the results
            /// and effects of evaluating for each in turn. `out` gets each entity's numbers, one
            /// entity after another. Callbacks for different entities may interleave.
            ///
            /// # Panics
            ///
            /// If `out` has not exactly one place for each expression and entity.
            #[track_caller]
            pub fn eval_batch(&self, batch: &mut Batch, world: &W, out: &mut [f32]) {
                self.unit.check_batch(batch, out);
                self.unit.run_batch(batch, &Bound { world, callbacks: &self.callbacks }, out);
            }

            /// [`eval_batch`](Self::eval_batch) on rayon's threads, with the same results. A program
            /// that reads variables or inputs through `->` runs on this thread alone.
            #[cfg(feature = "rayon")]
            #[track_caller]
            pub fn par_eval_batch(&self, batch: &mut Batch, world: &W, out: &mut [f32])
            where
                W: Sync,
            {
                self.unit.check_batch(batch, out);
                self.unit.par_run_batch(batch, &Bound { world, callbacks: &self.callbacks }, out);
            }

            /// What the compiler had to say.
            pub fn warnings(&self) -> &[crate::Diagnostic] {
                &self.unit.warnings
            }

            /// The inputs, variables and context variables that it may read on its own entity.
            /// [`Name::query`](crate::Name::query) tells the inputs, which a host has to fill.
            pub fn reads(&self) -> Vec<crate::Name<'_>> {
                self.unit.names(self.unit.primary.reads())
            }

            /// The variables that it may assign on its own entity.
            pub fn writes(&self) -> Vec<crate::Name<'_>> {
                self.unit.names(self.unit.primary.writes())
            }

            /// How it runs, and why. Asking counts as a first use, and so makes the machine code.
            pub fn backend(&self) -> super::Backend {
                self.unit.backend(crate::jit::Shape::Row)
            }

            /// Shows how the source was understood and compiled.
            pub fn explain(&self) -> super::Explanation<'_> {
                super::Explanation { unit: &self.unit }
            }

            /// Evaluates on every backend, whatever the engine's policy, and checks that they agree
            /// bit for bit: in values, variables, callbacks and their order, writes through `->`,
            /// random draws and reports. The interpreter on unoptimised IR is the reference.
            ///
            /// Each run gets a copy of `state`, and the world or reference that `world` gives.
            ///
            /// # Errors
            ///
            /// With both outcomes, if a backend differs from the reference. That is a fault of the
            /// engine, or of a callback that is not repeatable or is wrongly declared pure.
            #[track_caller]
            pub fn compare_backends<B: std::borrow::Borrow<W>>(
                &self,
                state: &State,
                world: impl FnMut() -> B,
            ) -> Result<super::Outcome, super::Mismatch> {
                self.unit.compare(&self.callbacks, state, world)
            }
        }

        impl<W> Clone for $name<W> {
            fn clone(&self) -> Self {
                Self {
                    unit: self.unit.clone(),
                    callbacks: self.callbacks.clone(),
                    shortcut: self.shortcut.clone(),
                }
            }
        }

        impl<W> fmt::Debug for $name<W> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut tuple = f.debug_tuple(stringify!($name));
                self.unit.expressions().fold(&mut tuple, |tuple, (source, _)| tuple.field(&source)).finish()
            }
        }
    };
}
pub(super) use common_methods;

common_methods!(Program);

impl<W: World> Program<W> {
    /// Evaluates for one entity, and gives the [numeric reading](Value::to_f32) of the result.
    #[inline]
    #[track_caller]
    pub fn eval(&self, state: &mut State, world: &W) -> f32 {
        let quick = match self.shortcut.way(&state.table) {
            Some(Way::Linear(linear)) => linear.eval(&state.table.words),
            Some(Way::Native(code)) => code.eval(&mut state.table.words),
            _ => None,
        };
        match quick {
            Some(number) => number,
            None => self.eval_in_full(state, world),
        }
    }

    #[inline(never)]
    #[track_caller]
    fn eval_in_full(&self, state: &mut State, world: &W) -> f32 {
        let declined = match self.shortcut.way(&state.table) {
            Some(Way::Interpreted(function)) => match interp::speculate(function, &mut state.table) {
                Some(number) => return number,
                None => true,
            },
            way => matches!(way, Some(Way::Linear(_) | Way::Native(_))),
        };
        let (host, mut out) = (Bound { world, callbacks: &self.callbacks }, [0.0]);
        self.shortcut.eval(&self.unit, &mut state.table, &host, &mut out, declined);
        out[0]
    }

    /// Evaluates for one entity, and gives the result, of whatever kind.
    #[track_caller]
    pub fn eval_value(&self, state: &mut State, world: &W) -> Value {
        let host = Bound { world, callbacks: &self.callbacks };
        let value = self.value(&mut Machine::new(&mut state.table, &host, &self.unit.core.limits), 0);
        state.table.tidy();
        value
    }

    /// Evaluates from within a callback, on the entity whose evaluation made the call. That
    /// evaluation then sees the variables that this one wrote.
    #[track_caller]
    pub fn eval_nested(&self, call: &mut Call<'_>, world: &W) -> Value {
        let (outer, lane) = (call.machine.reborrow(), call.lane);
        let host = Bound { world, callbacks: &self.callbacks };
        let mut machine =
            Machine { host: &host, limits: &self.unit.core.limits, nesting: outer.nesting + 1, ..outer };
        if machine.nesting > DEEPEST_NESTING {
            machine.report(lane, Report::NestedTooDeep);
            return Value::default();
        }
        let budget = machine.table.word(SlotId::BUDGET, lane);
        let value = self.value(&mut machine, lane);
        machine.table.put(SlotId::BUDGET, lane, budget);
        value
    }

    #[track_caller]
    fn value(&self, machine: &mut Machine<'_>, lane: usize) -> Value {
        self.unit.check_layout(&machine.table.layout);
        let mut out = [0.0];
        self.unit.run_one(machine, lane, &mut out);
        machine.table.value(Word(out[0].to_bits())).into_owned()
    }
}
