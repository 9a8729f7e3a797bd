//! All the entities of one type, posed together.

use std::fmt;

use super::{Appearance, Effect, EntityType, Pose};
use crate::engine::{Bound, Unit};
use crate::pack::defs::Molang;
use crate::runtime::{GROUP, Machine, SlotId, SlotKind, TILE, Table, Word};
use crate::{Batch, Entity, Name, Struct, Value, World};

/// The entities of one type.
///
/// Each frame: [`advance`](Self::advance) the time, write inputs through
/// [`states_mut`](Self::states_mut), [`update_poses`](Self::update_poses), and then, to draw them,
/// [`update_appearances`](Self::update_appearances). A steady frame allocates nothing.
///
/// Entities have the indices of their states. Results are those of the last update, so after adding
/// or removing entities, update before reading them. Methods panic if an index is out of range.
pub struct Crowd<W = ()> {
    entity_type: EntityType<W>,
    states: Batch,
    /// A pose for each entity, and spare ones up to a whole vector. A channel that nothing moves
    /// keeps the rest value that it is given here.
    channels: Vec<f32>,
    /// Takes the one output of a function that leaves its results in slots.
    unused: Vec<f32>,
}

impl<W: World> Crowd<W> {
    /// A crowd with no entities yet.
    pub fn new(entity_type: &EntityType<W>) -> Self {
        Self {
            entity_type: entity_type.clone(),
            states: Batch::new(entity_type.layout()),
            channels: Vec::new(),
            unused: Vec::new(),
        }
    }

    /// The type of its entities.
    pub fn entity_type(&self) -> &EntityType<W> {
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
        let index = self.states.push(&self.entity_type.frame.initial_state.for_entity(entity));
        self.fit_buffers();
        index
    }

    #[track_caller]
    fn fit_buffers(&mut self) {
        let frame = &self.entity_type.frame;
        assert!(self.states.layout() == &frame.layout, "a crowd's states must be of its type's layout");
        let (poses, rest) = (self.states.len().next_multiple_of(GROUP), &frame.skeleton.models[0].rest);
        let wanted = poses * frame.posing.unit.width();
        let missing = wanted.saturating_sub(self.channels.len());
        self.channels.extend(rest.iter().cycle().take(missing));
        self.channels.resize(wanted, 0.0);
        self.unused.resize(poses, 0.0);
    }

    /// Sets every entity's `q.delta_time`, and adds it to their `q.life_time`.
    pub fn advance(&mut self, delta_time: f32) {
        let [delta, age, _] = self.entity_type.frame.clocks;
        for tile in &mut self.states.tiles {
            tile.column(delta).fill(Word::number(delta_time));
            tile.column(age).iter_mut().for_each(|age| *age = Word::number(age.float() + delta_time));
        }
    }

    #[track_caller]
    fn begin_frame(&mut self) {
        self.fit_buffers();
        self.states.tiles.iter_mut().for_each(|tile| tile.signals.clear());
    }

    /// Runs one frame of scripts, controllers and animations for every entity.
    #[track_caller]
    pub fn update_poses(&mut self, world: &W) {
        self.begin_frame();
        let EntityType { frame, callbacks } = &self.entity_type;
        frame.posing.unit.run_batch(&mut self.states, &Bound { world, callbacks }, &mut self.channels);
    }

    /// [`update_poses`](Self::update_poses) on rayon's threads, with the same results. Small crowds
    /// are better shared out whole, as in `crowds.par_iter_mut()`.
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_update_poses(&mut self, world: &W)
    where
        W: Sync,
    {
        self.begin_frame();
        let EntityType { frame, callbacks } = &self.entity_type;
        frame.posing.unit.par_run_batch(&mut self.states, &Bound { world, callbacks }, &mut self.channels);
    }

    /// Runs an attachable's `parent_setup` on the entity that holds it. Call it in each frame that
    /// the entity does, between the two updates.
    #[track_caller]
    pub fn equip(&mut self, index: usize, attachable: &EntityType<W>, world: &W) {
        if let Some(Molang::Source(script)) =
            attachable.frame.definition.as_ref().and_then(|held| held.scripts.parent_setup.as_ref())
        {
            self.run_on(index, &self.entity_type.frame.setup(script), world);
        }
    }

    #[track_caller]
    fn run_on(&mut self, index: usize, unit: &Unit, world: &W) {
        self.fit_buffers();
        let (tile, lane) = self.states.locate(index);
        let host = Bound { world, callbacks: &self.entity_type.callbacks };
        unit.run_numbers(
            &mut Machine::new(&mut self.states.tiles[tile], &host, &unit.core.limits),
            lane,
            &mut [0.0],
        );
    }

    /// Runs the render controllers of every entity.
    #[track_caller]
    pub fn update_appearances(&mut self, world: &W) {
        self.fit_buffers();
        let EntityType { frame, callbacks } = &self.entity_type;
        frame.rendering.unit.run_batch(&mut self.states, &Bound { world, callbacks }, &mut self.unused);
    }

    /// Every entity's [`Pose::channels`], one entity after another.
    pub fn channels(&self) -> &[f32] {
        let per_entity = self.entity_type.frame.skeleton.models[0].rest.len();
        &self.channels[..self.channels.len().min(self.states.len() * per_entity)]
    }

    #[track_caller]
    fn lane(&self, index: usize) -> (&Table, usize) {
        let (tile, lane) = self.states.locate(index);
        (&self.states.tiles[tile], lane)
    }

    /// One entity's pose.
    #[track_caller]
    pub fn pose(&self, index: usize) -> Pose<'_> {
        let (frame, (table, lane)) = (&*self.entity_type.frame, self.lane(index));
        let rest = &frame.skeleton.models[0].rest;
        Pose {
            frame,
            table,
            lane,
            channels: self.channels.get(index * rest.len()..(index + 1) * rest.len()).unwrap_or(rest),
        }
    }

    /// What to draw for one entity.
    #[track_caller]
    pub fn appearance(&self, index: usize) -> Appearance<'_> {
        let (table, lane) = self.lane(index);
        Appearance { frame: &self.entity_type.frame, table, lane }
    }

    /// The effects that the last update of the poses started, each with its entity's index. One
    /// entity's effects come in order.
    pub fn effects(&self) -> impl Iterator<Item = (usize, &Effect)> {
        let effects = &self.entity_type.frame.posing.effects;
        let tiles = self.states.tiles.iter().enumerate();
        tiles.flat_map(move |(index, tile)| {
            tile.signals.iter().map(move |(lane, signal)| (index * TILE + lane, &effects[signal.0 as usize]))
        })
    }

    /// Changes to another type, such as the same entity of a stack that was loaded anew. Entities
    /// keep their indices, and by name their inputs and variables. The new `initialize` runs for
    /// those that have had a frame, and adds only what they lack. Animations start again.
    ///
    /// The new type has a layout of its own, so look its [`Slot`](crate::Slot)s up anew.
    pub fn reload(&mut self, entity_type: &EntityType<W>, world: &W) {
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
            let (from, lane) = old.lane(index);
            self.spawn(from.lanes[lane].entity);
            let copy = |crowd: &mut Self| {
                let to = &mut crowd.states.tiles[index / TILE];
                for (old, new, default) in &moves {
                    if let Some(value) = from.read(*old, lane).filter(|value| Some(value) != default.as_ref())
                    {
                        to.set_any(*new, lane, overlay(value, to.read(*new, lane)));
                    }
                }
                to.put(SlotId::RANDOM, lane, from.word(SlotId::RANDOM, lane));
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
                self.states.tiles[index / TILE].put(initialized, lane, Word::ONE);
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

impl<W> fmt::Debug for Crowd<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd")
            .field("entity_type", &self.entity_type)
            .field("len", &self.states.len())
            .finish()
    }
}
