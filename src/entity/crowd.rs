//! All the entities of one type, posed together.

use std::fmt;
use std::ops::Range;

use super::{Appearance, Effect, EntityType, Pose, channels};
use crate::engine::Unit;
use crate::pack::defs::Molang;
use crate::runtime::{Destination, SlotId, SlotKind, Tile, Word};
use crate::{Access, Batch, Entity, Name, Owned, Struct, Value, World};

/// The entities of one type.
///
/// Each frame: [`advance`](Self::advance) the time, write inputs through
/// [`states_mut`](Self::states_mut), [`update_poses`](Self::update_poses), and then, to draw them,
/// [`update_appearances`](Self::update_appearances). A steady frame allocates nothing.
///
/// Entities have the indices of their states. Results are those of the last update, and follow their
/// entity when others are removed. Methods panic if an index is out of range.
pub struct Crowd<W = (), A: Access<W> = Owned> {
    entity_type: EntityType<W, A>,
    states: Batch,
}

impl<'w, W: World, A: Access<W>> Crowd<W, A> {
    /// A crowd with no entities yet.
    pub fn new(entity_type: &EntityType<W, A>) -> Self {
        Self { entity_type: entity_type.clone(), states: Batch::new(entity_type.layout()) }
    }

    /// The type of its entities.
    pub fn entity_type(&self) -> &EntityType<W, A> {
        &self.entity_type
    }

    /// The entities' states, for their number, variables and indices.
    pub fn states(&self) -> &Batch {
        &self.states
    }

    /// The entities' states, to write inputs, take reports, or remove an entity.
    pub fn states_mut(&mut self) -> &mut Batch {
        &mut self.states
    }

    /// Adds an entity, and gives its index. The variables that the game would supply have working
    /// defaults; it is alive and on the ground, and its other inputs are 0.
    pub fn spawn(&mut self, entity: Entity) -> usize {
        self.spawn_all([entity]).start
    }

    /// Adds entities as [`spawn`](Self::spawn) does, and gives their indices.
    #[track_caller]
    pub fn spawn_all(&mut self, entities: impl IntoIterator<Item = Entity>) -> Range<usize> {
        self.states.spawn(&self.entity_type.frame.initial_state, entities)
    }

    /// The host may have put another batch in the place of ours.
    #[track_caller]
    fn check_states(&self) {
        assert!(
            self.states.layout() == self.entity_type.layout(),
            "a crowd's states must be of its type's layout"
        );
    }

    /// Sets every entity's `q.delta_time`, and adds it to their `q.life_time`. A time that is not
    /// finite counts as 0.
    pub fn advance(&mut self, delta_time: f32) {
        let delta_time = if delta_time.is_finite() { delta_time } else { 0.0 };
        self.states.update_columns(self.entity_type.frame.clocks, |[deltas, ages, residuals]| {
            deltas.fill(Word::number(delta_time));
            for (age, residual) in ages.iter_mut().zip(residuals) {
                (*age, *residual) = add_to_clock(age.float(), residual.float(), delta_time);
            }
        });
    }

    /// Runs one frame of scripts, controllers and animations for every entity.
    #[track_caller]
    pub fn update_poses(&mut self, world: &A::World<'w>) {
        self.check_states();
        let EntityType { frame, callbacks } = &self.entity_type;
        frame.posing.unit.run_batch(&mut self.states, &callbacks.with(world), Destination::Kept);
    }

    /// [`update_poses`](Self::update_poses) on rayon's threads, with the same results. Small crowds
    /// are better shared out whole, as in `crowds.par_iter_mut()`.
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_update_poses(&mut self, world: &A::World<'w>)
    where
        A::World<'w>: Sync,
    {
        self.check_states();
        let EntityType { frame, callbacks } = &self.entity_type;
        frame.posing.unit.par_run_batch(&mut self.states, &callbacks.with(world), Destination::Kept);
    }

    /// Runs an attachable's `parent_setup` on the entity that holds it. Call it in each frame that
    /// the entity does, between the two updates.
    #[track_caller]
    pub fn equip(&mut self, index: usize, attachable: &EntityType<W, A>, world: &A::World<'w>) {
        if let Some(Molang::Source(script)) =
            attachable.frame.definition.as_ref().and_then(|held| held.scripts.parent_setup.as_ref())
        {
            self.run_on(index, &self.entity_type.frame.setup(script), world);
        }
    }

    #[track_caller]
    fn run_on(&mut self, index: usize, unit: &Unit, world: &A::World<'w>) {
        self.check_states();
        let host = self.entity_type.callbacks.with(world);
        self.states.with_tile_of(index, |tile, lane| unit.interpret_one(&host, tile, lane));
    }

    /// Runs the render controllers of every entity.
    #[track_caller]
    pub fn update_appearances(&mut self, world: &A::World<'w>) {
        self.check_states();
        let EntityType { frame, callbacks } = &self.entity_type;
        frame.rendering.unit.run_batch(&mut self.states, &callbacks.with(world), Destination::Rows(&mut []));
    }

    /// Every entity's [`Pose::channels`], one entity after another.
    pub fn channels(&self) -> &[f32] {
        self.check_states();
        channels::of_all(&self.entity_type.frame, &self.states)
    }

    /// One entity's pose.
    #[track_caller]
    pub fn pose(&self, index: usize) -> Pose<'_> {
        let (table, lane) = self.states.lane(index);
        Pose { frame: &self.entity_type.frame, table, lane, states: &self.states, index }
    }

    /// What to draw for one entity.
    #[track_caller]
    pub fn appearance(&self, index: usize) -> Appearance<'_> {
        let (table, lane) = self.states.lane(index);
        Appearance { frame: &self.entity_type.frame, table, lane }
    }

    /// The effects that the last update of the poses started, each with its entity's index. One
    /// entity's effects come in order.
    pub fn effects(&self) -> impl Iterator<Item = (usize, &Effect)> {
        let effects = &self.entity_type.frame.posing.effects;
        self.states.signals().map(|(index, signal)| (index, &effects[signal.0 as usize]))
    }

    /// Changes to another type, such as the same entity of a stack that was loaded anew. Entities
    /// keep their indices and groups, and by name their inputs and variables. The new `initialize` runs for
    /// those that have had a frame, and adds only what they lack. Animations start again, and
    /// poses are at rest until the next update.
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
                .initial_state
                .get(name.slot())
                .filter(|_| name.info().kind == SlotKind::Input)
        };
        let moves: Vec<_> = kept
            .filter_map(|name| {
                Some((name.slot().id, layout.find(name.info().kind, name.key())?, default(name)))
            })
            .collect();
        for index in 0..old.states.len() {
            let (from, lane) = old.states.lane(index);
            self.spawn(from.entity(lane));
            self.states.set_active(index, old.states.is_active(index));
            self.states.set_group(index, old.states.group(index));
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

/// A clock and its residual, which is what rounding has left out of it, after `step` more seconds.
#[inline]
fn add_to_clock(time: f32, residual: f32, step: f32) -> (Word, Word) {
    // A residual that shows in the sum belongs to a time that the host has replaced.
    let step = step + if time + residual * 0.5 == time { residual } else { 0.0 };
    let sum = time + step;
    let lost = step - (sum - time);
    (Word::number(sum), Word::number(if lost.is_finite() { lost } else { 0.0 }))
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

impl<W, A: Access<W>> fmt::Debug for Crowd<W, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd")
            .field("entity_type", &self.entity_type)
            .field("len", &self.states.len())
            .finish()
    }
}
