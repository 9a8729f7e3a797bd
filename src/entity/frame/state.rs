//! The states of a controller, and how numbers stand for them in a frame.
//!
//! A state's *code* is one more than its index, which leaves 0 for no state. The slot of the current
//! state holds its code less that of the initial state, so that a slot of 0 starts the controller.
//! While a played animation has taken the controller over, the slot holds [`TAKEN`], and to hand it back,
//! that plus the code of the state to enter.

use std::sync::Arc;

use super::FrameValue;
use crate::entity::EffectKey;
use crate::ir::{Builder, Term};
use crate::pack::defs::controller::{Controller, State};
use crate::runtime::{Table, Word};

/// Past the code of any state.
const TAKEN: f32 = (1 << 22) as f32;

/// A state, by its index in its controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StateId(pub usize);

impl StateId {
    /// The states of `controller`, in order.
    pub fn all(controller: &Controller) -> impl Iterator<Item = (StateId, &State)> {
        controller.states.values().enumerate().map(|(index, state)| (StateId(index), state))
    }

    fn code(self) -> f32 {
        (self.0 + 1) as f32
    }
}

/// A state or none, as a value of an open function.
#[derive(Clone, Copy)]
pub(super) struct OptionalState<'b>(pub Term<'b>);

impl<'b> OptionalState<'b> {
    pub fn constant(b: &'b Builder, state: Option<StateId>) -> Self {
        Self(b.number(state.map_or(0.0, StateId::code)))
    }

    pub fn is_some(self) -> Term<'b> {
        self.0.is_true()
    }

    pub fn is(self, state: StateId) -> Term<'b> {
        self.0.eq(state.code())
    }

    /// This state where `condition` holds, and elsewhere none.
    pub fn filter(self, condition: Term<'b>) -> Self {
        Self(condition.select(self.0, 0.0))
    }
}

/// The state that a controller is in, as its slot holds it.
#[derive(Clone, Copy)]
pub(super) struct CurrentState<'b> {
    pub stored: Term<'b>,
    pub initial: StateId,
}

impl<'b> CurrentState<'b> {
    /// `state` may not be none.
    pub fn new(state: OptionalState<'b>, initial: StateId) -> Self {
        Self { stored: state.0 - initial.code(), initial }
    }

    pub fn is(self, state: StateId) -> Term<'b> {
        self.stored.eq(state.code() - self.initial.code())
    }

    /// The state that it is being handed back to, which counts only where the flag holds.
    pub fn handed_back(self) -> (Term<'b>, OptionalState<'b>) {
        (self.stored.gt(TAKEN), OptionalState(self.stored - TAKEN))
    }
}

/// One use of a controller, for telling its state after a frame.
pub(in crate::entity) struct ControllerUse {
    pub controller: Arc<Controller>,
    pub(super) initial: StateId,
    /// What [`CurrentState`] has stored.
    pub current: FrameValue,
    /// The effects that may last while it is in a state, each with the index of that.
    pub effects: Vec<(usize, EffectKey)>,
}

impl ControllerUse {
    /// The index of an entity's state, unless the controller is taken over.
    pub fn state(&self, table: &Table, lane: usize) -> Option<usize> {
        let stored = self.current.number(table, lane);
        let index = if stored > TAKEN { stored - TAKEN - 1.0 } else { stored + self.initial.0 as f32 };
        Some(index as usize).filter(|&index| index < self.controller.states.len())
    }

    /// Stops it for one entity, or with `Some`, has it enter that state in the next frame. One that has no
    /// transition plays on.
    pub fn force(&self, table: &mut Table, lane: usize, state: Option<usize>) {
        if let FrameValue::Slot(slot) = self.current {
            table.put(slot, lane, Word::number(TAKEN + state.map_or(0.0, |index| StateId(index).code())));
        }
    }
}
