//! The host, as a running program sees it, and a running program, as a callback sees it.

use std::fmt;

use super::{Entity, Machine, Name, Value, Word};
use crate::syntax::CallbackId;

/// The host's data, which callbacks read and through which `->` reaches other entities.
///
/// A host that has no use for `->` writes `impl World for MyWorld {}`. The engine never asks about
/// the variables of the entity being evaluated, or of others in its batch, so states may sit in
/// `RefCell`s or locks.
pub trait World {
    /// Whether `entity` still exists. `->`, `for_each` and `??` pass over those that do not.
    fn is_alive(&self, entity: Entity) -> bool {
        let _ = entity;
        true
    }

    /// What `entity->name` reads, for a variable or an input; `None` reads as 0.
    /// [`State::get_public`](crate::State::get_public) gives the answer.
    fn get(&self, entity: Entity, name: Name<'_>) -> Option<Value> {
        let _ = (entity, name);
        None
    }

    /// Carries out `entity->name = value`, as [`State::set_public`](crate::State::set_public) does.
    fn set(&self, entity: Entity, name: Name<'_>, value: Value) {
        let _ = (entity, name, value);
    }
}

impl World for () {}

/// A world with its callbacks, their type erased.
pub(crate) trait Host {
    fn world(&self) -> &dyn World;
    fn call(&self, callback: CallbackId, call: &mut Call<'_>) -> Value;
}

impl Host for () {
    fn world(&self) -> &dyn World {
        self
    }

    fn call(&self, _: CallbackId, _: &mut Call<'_>) -> Value {
        unreachable!("no callback is bound")
    }
}

/// One call of a query: who it is about, and its arguments.
pub struct Call<'a> {
    pub(crate) machine: Machine<'a>,
    pub(crate) lane: usize,
    pub(crate) entity: Entity,
    pub(crate) args: &'a [Word],
}

impl Call<'_> {
    /// The entity that is asked about: the one left of `->`, or else the one being evaluated.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// How many arguments the source gave.
    pub fn arg_count(&self) -> usize {
        self.args.len()
    }

    /// The numeric reading of an argument, or 0 if there is none.
    #[inline]
    pub fn number(&self, index: usize) -> f32 {
        self.args.get(index).map_or(0.0, |&word| self.machine.table.reading(word))
    }

    /// An argument, if it is a string.
    pub fn string(&self, index: usize) -> Option<&str> {
        self.machine.table.object(*self.args.get(index)?)?.as_str()
    }

    /// An argument of any kind.
    pub fn value(&self, index: usize) -> Option<Value> {
        self.args.get(index).map(|&word| self.machine.table.value(word).into_owned())
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let args: Vec<_> = (0..self.args.len()).filter_map(|index| self.value(index)).collect();
        f.debug_struct("Call").field("entity", &self.entity).field("args", &args).finish()
    }
}
