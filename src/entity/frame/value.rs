//! Results of a frame that are no bone channels, left where Rust can read them afterwards.

use std::cell::RefCell;

use hashbrown::HashMap;

use super::scripts::Scripts;
use crate::ir::{Operand, Term};
use crate::runtime::{SlotId, Table, Word};

/// Where to find one result.
#[derive(Clone, Copy, Debug)]
pub(in crate::entity) enum FrameValue {
    Constant(Word),
    Slot(SlotId),
}

impl FrameValue {
    #[inline(always)]
    pub fn word(self, table: &Table, lane: usize) -> Word {
        match self {
            FrameValue::Constant(word) => word,
            FrameValue::Slot(slot) => table.word(slot, lane),
        }
    }

    #[inline]
    pub fn number(self, table: &Table, lane: usize) -> f32 {
        self.word(table, lane).float()
    }
}

/// Turns the values of one stretch of code into [`FrameValue`]s. Equal values share a slot, so each
/// must be exported under the same conditions as those before it.
pub(super) struct Exports<'s, 'a> {
    scripts: &'s Scripts<'a>,
    slots: RefCell<HashMap<Operand, SlotId>>,
}

impl<'s, 'a> Exports<'s, 'a> {
    pub fn new(scripts: &'s Scripts<'a>) -> Self {
        Self { scripts, slots: RefCell::default() }
    }

    pub fn export(&self, value: Term<'_>) -> FrameValue {
        let store = || {
            let slot = self.scripts.slot();
            value.builder().store(slot, value);
            slot
        };
        match value.operand().as_constant() {
            _ if !self.scripts.optimises() => FrameValue::Slot(store()),
            Some(word) => FrameValue::Constant(word),
            None => FrameValue::Slot(*self.slots.borrow_mut().entry(value.operand()).or_insert_with(store)),
        }
    }
}
