//! One entity's variables, inputs and random numbers.

use super::Table;
use crate::runtime::{Entity, Layout, Name, Report, Slot, Value};

/// All that one entity keeps between evaluations. The host owns it, and lends it to programs.
///
/// Variables start unset; inputs and `this` start at 0. Methods that take a [`Slot`] panic if it is
/// of another layout.
#[derive(Clone, Debug)]
pub struct State {
    pub(super) table: Table,
}

impl State {
    #[cfg(feature = "pack")]
    pub(crate) fn table_ref(&self) -> &Table {
        &self.table
    }

    /// A state for `entity`, whose id also seeds its random numbers.
    pub fn new(layout: &Layout, entity: Entity) -> Self {
        let mut table = Table::new(layout, 1);
        table.push(entity);
        table.rename(0, entity);
        Self { table }
    }

    /// Its one lane.
    #[inline]
    pub(crate) fn table(&mut self) -> &mut Table {
        &mut self.table
    }

    /// The layout of the programs that can run on this state.
    pub fn layout(&self) -> &Layout {
        &self.table.layout
    }

    /// The entity that callbacks are told about.
    pub fn entity(&self) -> Entity {
        self.table.lanes[0].entity
    }

    /// Restarts the random numbers. The same seed gives the same draws on every backend.
    pub fn seed(&mut self, seed: u64) {
        self.table.seed(0, seed);
    }

    /// Sets a variable, a context variable, an input or `this`.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, slot: Slot, value: impl Into<Value>) {
        self.table.set(slot, 0, value.into());
    }

    /// The value in a slot, or `None` if it is unset.
    #[track_caller]
    pub fn get(&self, slot: Slot) -> Option<Value> {
        self.table.read(self.layout().own(slot), 0)
    }

    /// Unsets a variable, or returns an input to 0.
    #[track_caller]
    pub fn unset(&mut self, slot: Slot) {
        self.table.unset(self.layout().own(slot), 0);
    }

    /// The variables that are set, with structs whole.
    pub fn variables(&self) -> impl Iterator<Item = (Name<'_>, Value)> {
        self.table.variables(0)
    }

    /// Answers [`World::get`](crate::World::get): the value of an input or of a
    /// [public](Layout::publish) variable. `name` may be of any layout.
    pub fn get_public(&self, name: Name<'_>) -> Option<Value> {
        self.table.shared(name, 0)
    }

    /// Answers [`World::set`](crate::World::set): assigns the variable if it is public.
    pub fn set_public(&mut self, name: Name<'_>, value: Value) {
        if let Some(slot) = self.layout().visible(name) {
            self.table.put_shared(slot, 0, value);
            self.table.tidy();
        }
    }

    /// Takes the reports made since the last call. A fault that repeats is listed once, and at most
    /// 128 reports wait, 64 of them logs.
    pub fn take_reports(&mut self) -> impl Iterator<Item = Report> {
        self.table.lanes[0].reports.drain()
    }
}
