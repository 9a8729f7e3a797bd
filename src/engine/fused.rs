//! A list of expressions compiled as one function.

use std::fmt;
use std::sync::Arc;

use super::program::common_methods;
use super::shortcut::{Shortcut, Way};
use super::{Bound, Callbacks, Unit};
use crate::runtime::{Batch, Machine, State, Value, Word, World};

/// A list of expressions compiled as one function, with an output for each.
///
/// The results and effects are exactly those of running them in order: each has its own temps and
/// budget, an unset read ends that expression alone, and later ones see earlier ones' writes. Work
/// that they have in common is done once.
///
/// Every way of evaluating it panics if the state or batch is of another layout.
pub struct Fused<W = ()> {
    pub(super) unit: Arc<Unit>,
    pub(super) callbacks: Arc<Callbacks<W>>,
    pub(super) shortcut: Shortcut,
}

common_methods!(Fused);

impl<W: World> Fused<W> {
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
    pub fn eval(&self, state: &mut State, world: &W, out: &mut [f32]) {
        let done = matches!(self.shortcut.way(&state.table), Some(Way::Native(code)) if code.eval_into(&mut state.table.words, out));
        if !done {
            self.eval_in_full(state, world, out);
        }
    }

    #[inline(never)]
    #[track_caller]
    fn eval_in_full(&self, state: &mut State, world: &W, out: &mut [f32]) {
        assert!(out.len() == self.width(), "expected room for {} outputs, not {}", self.width(), out.len());
        let declined = out.len() > 1 && matches!(self.shortcut.way(&state.table), Some(Way::Native(_)));
        self.shortcut.eval(
            &self.unit,
            &mut state.table,
            &Bound { world, callbacks: &self.callbacks },
            out,
            declined,
        );
    }

    /// Evaluates for one entity, and gives the results, of whatever kinds.
    #[track_caller]
    pub fn eval_values(&self, state: &mut State, world: &W) -> Vec<Value> {
        self.unit.check_layout(&state.table.layout);
        let (host, mut words) = (Bound { world, callbacks: &self.callbacks }, vec![0.0; self.width()]);
        self.unit.run_one(&mut Machine::new(&mut state.table, &host, &self.unit.core.limits), 0, &mut words);
        let values = words.iter().map(|word| state.table.value(Word(word.to_bits())).into_owned()).collect();
        state.table.tidy();
        values
    }
}
