//! A list of expressions compiled as one function.

use std::fmt;
use std::sync::Arc;

use super::direct::Direct;
use super::program::common_methods;
use super::{Access, Callbacks, Owned, Unit};
use crate::runtime::{Batch, Destination, Machine, State, Value, Word, World};

/// A list of expressions compiled as one function, with an output for each.
///
/// The results and effects are exactly those of running them in order: each has its own temps and
/// budget, an unset read ends that expression alone, and later ones see earlier ones' writes. Work
/// that they have in common is done once.
///
/// Every way of evaluating it panics if the state or batch is of another layout.
pub struct Fused<W = (), A: Access<W> = Owned> {
    pub(super) unit: Arc<Unit>,
    pub(super) callbacks: Arc<Callbacks<W, A>>,
    pub(super) direct: Direct,
}

common_methods!(Fused);

impl<'w, W: World, A: Access<W>> Fused<W, A> {
    /// The number of expressions, and so of outputs for each entity.
    pub fn width(&self) -> usize {
        self.unit.width()
    }

    /// Evaluates for one entity, and writes the [numeric reading](Value::to_f32) of each result.
    ///
    /// # Panics
    ///
    /// If `out` has not exactly one place for each expression.
    #[inline]
    #[track_caller]
    pub fn eval(&self, state: &mut State, world: &A::World<'w>, out: &mut [f32]) {
        if !self.direct.eval_into(state.table(), out) {
            self.eval_by_unit(state, world, out);
        }
    }

    // Out of line, so that little is inlined in the host's loop.
    #[inline(never)]
    #[track_caller]
    fn eval_by_unit(&self, state: &mut State, world: &A::World<'w>, out: &mut [f32]) {
        assert!(out.len() == self.width(), "expected room for {} outputs, not {}", self.width(), out.len());
        self.unit.run_state(&self.direct, state, &self.callbacks.with(world), out);
    }

    /// Evaluates for one entity, and gives the results, of whatever kinds.
    #[track_caller]
    pub fn eval_values(&self, state: &mut State, world: &A::World<'w>) -> Vec<Value> {
        self.unit.check_layout(state.layout());
        let (host, table) = (self.callbacks.with(world), state.table());
        let mut words = vec![0.0; self.width()];
        self.unit.run_one(&mut Machine::new(table, &host, &self.unit.core.limits), 0, &mut words);
        let values = words.iter().map(|word| table.value(Word(word.to_bits())).into_owned()).collect();
        table.tidy();
        values
    }
}
