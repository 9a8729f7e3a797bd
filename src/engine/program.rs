//! One compiled expression.

use std::fmt;
use std::sync::Arc;

use super::direct::Direct;
use super::{Access, Callbacks, Owned, Unit};
use crate::backend::Reason;
use crate::runtime::{Batch, Call, Destination, Machine, Report, State, Value, Word, World};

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
/// Every way of evaluating it but [`eval_directly`](Self::eval_directly) panics if the state or batch is of another layout.
// What most evaluations read comes first, to lie in one cache line where the program starts one.
#[repr(C)]
pub struct Program<W = (), A: Access<W> = Owned> {
    pub(super) direct: Direct,
    pub(super) unit: Arc<Unit>,
    pub(super) callbacks: Arc<Callbacks<W, A>>,
}

/// The methods that [`Program`] and [`Fused`](super::Fused) have in common.
macro_rules! common_methods {
    ($name:ident) => {
        // `'w` is the block's, so that `Program::eval` and the like coerce to function pointers.
        impl<'w, W: World, A: Access<W>> $name<W, A> {
            /// Evaluates for every [active](Batch::set_active) entity of `batch`, in vector code, with the
            /// results and effects of evaluating for each in turn. `out` gets each entity's numbers, one
            /// entity after another. Callbacks for different entities may interleave.
            ///
            /// # Panics
            ///
            /// If `out` has not exactly one place for each expression and entity.
            #[track_caller]
            pub fn eval_batch(&self, batch: &mut Batch, world: &A::World<'w>, out: &mut [f32]) {
                self.unit.check_batch(batch, out);
                self.unit.run_batch(batch, &self.callbacks.with(world), Destination::Rows(out));
            }

            /// [`eval_batch`](Self::eval_batch) on rayon's threads, with the same results. It runs on
            /// this thread alone if one entity may see what another writes: if it writes through `->`,
            /// reads through `->` a public variable that it assigns, or calls a callback that is not
            /// pure while the layout has public variables.
            #[cfg(feature = "rayon")]
            #[track_caller]
            pub fn par_eval_batch(&self, batch: &mut Batch, world: &A::World<'w>, out: &mut [f32])
            where
                A::World<'w>: Sync,
            {
                self.unit.check_batch(batch, out);
                self.unit.par_run_batch(batch, &self.callbacks.with(world), Destination::Rows(out));
            }

            /// The layout of the states that it runs on.
            pub fn layout(&self) -> &crate::Layout {
                &self.unit.layout
            }

            /// What the compiler had to say.
            pub fn warnings(&self) -> &[crate::Diagnostic] {
                self.unit.warnings()
            }

            /// The inputs, variables and context variables that it may read on its own entity.
            /// [`Name::query`](crate::Name::query) tells the inputs, which a host has to fill.
            pub fn reads(&self) -> Vec<crate::Name<'_>> {
                self.unit.names(self.unit.function().reads(&self.unit.layout))
            }

            /// The variables that it may assign on its own entity.
            pub fn writes(&self) -> Vec<crate::Name<'_>> {
                self.unit.names(self.unit.function().writes())
            }

            /// How it runs, and why. Asking makes all its machine code, and so leaves nothing to compile
            /// later. Under [`Compile::InBackground`](crate::Compile::InBackground) it does not wait for that.
            pub fn backend(&self) -> super::Backend {
                self.unit.prepare()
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
            /// engine, or of a callback that is not repeatable or is wrongly declared pure. Also if
            /// machine code should be there to compare, and cannot be made.
            #[track_caller]
            pub fn compare_backends<B: std::borrow::Borrow<A::World<'w>>>(
                &self,
                state: &State,
                world: impl FnMut() -> B,
            ) -> Result<super::Outcome, super::Mismatch> {
                self.unit.compare(&self.callbacks, state, world)
            }
        }

        impl<W, A: Access<W>> Clone for $name<W, A> {
            fn clone(&self) -> Self {
                Self {
                    unit: self.unit.clone(),
                    callbacks: self.callbacks.clone(),
                    direct: self.direct.clone(),
                }
            }
        }

        impl<W, A: Access<W>> fmt::Debug for $name<W, A> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut tuple = f.debug_tuple(stringify!($name));
                self.unit.expressions().fold(&mut tuple, |tuple, (source, _)| tuple.field(&source)).finish()
            }
        }
    };
}
pub(super) use common_methods;

common_methods!(Program);

impl<'w, W: World, A: Access<W>> Program<W, A> {
    /// Evaluates for one entity, and gives the [numeric reading](Value::to_f32) of the result.
    #[inline]
    #[track_caller]
    pub fn eval(&self, state: &mut State, world: &A::World<'w>) -> f32 {
        match self.direct.eval(state.table()) {
            Some(number) => number,
            None => {
                std::hint::cold_path();
                self.eval_by_unit(state, world)
            }
        }
    }

    /// [`eval`](Self::eval), if that needs neither a world nor the interpreter. It never panics, so a binding can try it
    /// before it sets up for that. It gives `None` otherwise, as at first use or for a state of another layout.
    #[inline]
    pub fn eval_directly(&self, state: &mut State) -> Option<f32> {
        self.direct.eval_compiled(state.table())
    }

    // Out of line, so that little is inlined in the host's loop.
    #[inline(never)]
    #[track_caller]
    fn eval_by_unit(&self, state: &mut State, world: &A::World<'w>) -> f32 {
        let mut out = [0.0];
        self.unit.run_state(&self.direct, state, &self.callbacks.with(world), &mut out);
        out[0]
    }

    /// Evaluates for one entity, and gives the result, of whatever kind.
    #[track_caller]
    pub fn eval_value(&self, state: &mut State, world: &A::World<'w>) -> Value {
        let host = self.callbacks.with(world);
        let value = self.value(&mut Machine::new(state.table(), &host, &self.unit.core.limits), 0);
        state.table().tidy();
        value
    }

    /// Evaluates from within a callback, on the entity whose evaluation made the call. That
    /// evaluation then sees the variables that this one wrote, and the two share its budget.
    #[track_caller]
    pub fn eval_nested(&self, call: &mut Call<'_>, world: &A::World<'w>) -> Value {
        let (outer, lane) = (call.machine.reborrow(), call.lane);
        let host = self.callbacks.with(world);
        let mut machine =
            Machine { host: &host, limits: &self.unit.core.limits, nesting: outer.nesting + 1, ..outer };
        if machine.nesting > DEEPEST_NESTING {
            machine.table.report(lane, Report::NestedTooDeep);
            return Value::default();
        }
        machine
            .spend(lane, self.unit.steps())
            .map_or_else(Value::default, |()| self.value(&mut machine, lane))
    }

    #[track_caller]
    fn value(&self, machine: &mut Machine<'_>, lane: usize) -> Value {
        self.unit.check_layout(machine.table.layout());
        let mut out = [0.0];
        self.unit.run_one(machine, lane, &mut out);
        machine.table.value(Word(out[0].to_bits())).into_owned()
    }
}
