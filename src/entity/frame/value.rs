//! Results of a frame that are no bone channels, left where Rust can read them afterwards.

use std::cell::RefCell;

use glam::Vec4;
use hashbrown::HashMap;

use crate::ir::{Operand, Term};
use crate::runtime::{GROUP, SlotId, Table, Word};
use crate::scripts::Scripts;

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

    pub fn constant(self) -> Option<f32> {
        if let FrameValue::Constant(word) = self { Some(word.float()) } else { None }
    }

    #[inline(always)]
    pub fn groups(self, table: &Table) -> Groups<'_> {
        match self {
            FrameValue::Constant(word) => Groups { column: &[], otherwise: Vec4::splat(word.float()) },
            FrameValue::Slot(slot) => {
                Groups { column: table.column(slot).as_chunks().0, otherwise: Vec4::ZERO }
            }
        }
    }
}

/// One number for the entities of a tile, four at a time.
#[derive(Clone, Copy)]
pub(in crate::entity) struct Groups<'a> {
    column: &'a [[f32; GROUP]],
    otherwise: Vec4,
}

impl Groups<'_> {
    #[inline(always)]
    pub fn get(self, group: usize) -> Vec4 {
        self.column.get(group).map_or(self.otherwise, |&numbers| numbers.into())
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
