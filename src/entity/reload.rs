//! Moves a crowd to another type.

use super::{Crowd, EntityType};
use crate::runtime::{SlotId, SlotKind, Tile, Word};
use crate::{Access, Name, Struct, Value, World};

impl<'w, W: World, A: Access<W>> Crowd<W, A> {
    /// Changes to another type, such as the same entity of a stack that was loaded anew. Entities
    /// keep their indices and groups, and by name their inputs and variables. The new `initialize` runs for
    /// those that have had a frame, and adds only what they lack. Animations start again, and
    /// poses are at rest until the next update. Skins and played animations, which were made for the old
    /// type, are dropped.
    ///
    /// The new type has a layout of its own, so look its [`Slot`](crate::Slot)s up anew.
    pub fn reload(&mut self, entity_type: &EntityType<W, A>, world: &A::World<'w>) {
        let old = std::mem::replace(self, Crowd::new(entity_type));
        let (frame, layout) = (&entity_type.frame, entity_type.layout());
        let kept = old.states.layout().names().filter(|name| name.info().member.is_none());
        // An input that still has its default, such as a bone's pivot, takes the new type's.
        let default = |name: Name<'_>| {
            old.entity_type
                .frame
                .defaults
                .state
                .get(name.slot())
                .filter(|_| name.info().kind == SlotKind::Input)
        };
        // The new type answers for its model, as skins are dropped.
        let has_skins = (0..old.states.len()).any(|index| old.pose(index).skin().is_some());
        let moves: Vec<_> = kept
            .filter(|&name| !has_skins || !frame.is_of_model(name))
            .filter_map(|name| {
                Some((name.slot().id, layout.find(name.info().kind, name.key())?, default(name)))
            })
            .collect();
        for index in 0..old.states.len() {
            let (from, lane) = old.states.lane(index);
            self.spawn(from.entity(lane));
            self.states.set_active(index, old.states.is_active(index));
            self.states.set_group(index, old.states.group(index));
            self.set_seen(index, old.is_seen(index));
            old.held_at(index).into_iter().for_each(|(holder, slot)| self.attach(index, holder, slot));
            let copy = |crowd: &mut Self| {
                crowd.states.with_tile_of(index, |Tile { table: to, .. }, lane| {
                    for (old, new, default) in &moves {
                        if let Some(value) =
                            from.read(*old, lane).filter(|value| Some(value) != default.as_ref())
                        {
                            to.set_any(*new, lane, overlay(value, to.read(*new, lane)));
                        }
                    }
                    to.put(SlotId::RANDOM, lane, from.word(SlotId::RANDOM, lane));
                });
            };
            copy(self);
            let is_new = old
                .entity_type
                .frame
                .posing
                .initialized
                .is_some_and(|slot| from.word(slot, lane) == Word::ZERO);
            if let Some(initialized) = frame.posing.initialized.filter(|_| !is_new) {
                self.run_on(index, frame.initializer(), world);
                self.states.with_tile_of(index, |tile, lane| tile.table.put(initialized, lane, Word::ONE));
                copy(self);
            }
        }
    }
}

/// `top`, with the members that only `under` has, if both are structs.
fn overlay(top: Value, under: Option<Value>) -> Value {
    let (Value::Struct(members), Some(Value::Struct(under))) = (&top, under) else { return top };
    let merged = members
        .members()
        .iter()
        .map(|(name, value)| (name.clone(), overlay(value.clone(), under.get(name).cloned())));
    Struct::new(under.members().iter().cloned().chain(merged).collect()).into()
}
