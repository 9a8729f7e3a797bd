//! All the entities of one type, posed together.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::Mat4;

use super::attach::{HolderValues, WithHolders};
use super::effect::Edge;
use super::frame::compensated_sum;
use super::movement::MovementSlots;
use super::{Appearance, Effect, EntityType, Pose, channels, play, sight};
use crate::engine::Unit;
use crate::pack::defs::Molang;
use crate::runtime::{Call, Destination, Host, Word};
use crate::syntax::CallbackId;
use crate::{Access, Batch, Entity, Owned, Value, World};

/// The entities of one type.
///
/// Each frame: [`advance`](Self::advance) the time, write inputs through
/// [`states_mut`](Self::states_mut), [`update_poses`](Self::update_poses), and then, to draw them,
/// [`update_appearances`](Self::update_appearances). A steady frame allocates nothing.
///
/// Entities have the indices of their states. Results are those of the last update, and follow their
/// entity when others are removed. Methods panic if an index is out of range.
pub struct Crowd<W = (), A: Access<W> = Owned> {
    pub(super) entity_type: EntityType<W, A>,
    pub(super) states: Batch,
    pub(super) holder_values: HolderValues,
    pub(super) movement_slots: MovementSlots,
    /// Whatever follows its entities knows it by this, and can tell when it is gone.
    token: Arc<()>,
}

impl<'w, W: World, A: Access<W>> Crowd<W, A> {
    /// A crowd with no entities yet.
    pub fn new(entity_type: &EntityType<W, A>) -> Self {
        let (states, (holder_values, movement_slots)) =
            (Batch::new(entity_type.layout()), Default::default());
        Self {
            entity_type: entity_type.clone(),
            states,
            holder_values,
            movement_slots,
            token: Arc::default(),
        }
    }

    pub(crate) fn token(&self) -> &Arc<()> {
        &self.token
    }

    /// The type of its entities.
    pub fn entity_type(&self) -> &EntityType<W, A> {
        &self.entity_type
    }

    /// The entities' states, for their number, variables and indices.
    pub fn states(&self) -> &Batch {
        &self.states
    }

    /// The entities' states, to write inputs and take reports.
    pub fn states_mut(&mut self) -> &mut Batch {
        &mut self.states
    }

    /// Adds an entity, and gives its index. The variables that the game would supply have working
    /// defaults; it is alive and on the ground, its properties and its model's queries are answered, and
    /// its other inputs are 0.
    pub fn spawn(&mut self, entity: Entity) -> usize {
        self.spawn_all([entity]).start
    }

    /// Adds entities as [`spawn`](Self::spawn) does, and gives their indices.
    #[track_caller]
    pub fn spawn_all(&mut self, entities: impl IntoIterator<Item = Entity>) -> Range<usize> {
        let defaults = &self.entity_type.frame.defaults;
        let spawned = self.states.spawn(&defaults.state, entities);
        if let Some(unit) = &defaults.properties {
            for index in spawned.clone() {
                self.states.with_tile_of(index, |tile, lane| unit.interpret_one(&Unanswered, tile, lane));
            }
        }
        spawned
    }

    /// Removes an entity, in constant time. The last one takes its index, as in `Vec::swap_remove`, and keeps
    /// its own pose.
    #[track_caller]
    pub fn despawn(&mut self, index: usize) {
        self.states.swap_drop(index);
    }

    /// The host may have put another batch in the place of ours.
    #[track_caller]
    pub(super) fn check_states(&self) {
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
        self.holder_values.is_used = true;
        let host = &WithHolders { host: callbacks.with(world), holders: &self.holder_values };
        frame.posing.unit.run_batch(&mut self.states, host, Destination::Kept);
        play::run_all(frame, &mut self.states, host);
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
        self.holder_values.is_used = true;
        let host = &WithHolders { host: callbacks.with(world), holders: &self.holder_values };
        frame.posing.unit.par_run_batch(&mut self.states, host, Destination::Kept);
        play::run_all(frame, &mut self.states, host);
    }

    /// Runs an attachable's `parent_setup` on the entity that holds it. Call it in each frame that
    /// the entity does, between the two updates. [`follow`](Self::follow) does that, and more.
    #[track_caller]
    pub fn equip(&mut self, index: usize, attachable: &EntityType<W, A>, world: &A::World<'w>) {
        if let Some(Molang::Source(script)) =
            attachable.frame.definition().and_then(|held| held.scripts.parent_setup.as_ref())
        {
            self.run_on(index, &self.entity_type.frame.setup(script), world);
        }
    }

    #[track_caller]
    pub(super) fn run_on(&mut self, index: usize, unit: &Unit, world: &A::World<'w>) {
        self.check_states();
        let host = self.entity_type.callbacks.with(world);
        self.states.with_tile_of(index, |tile, lane| unit.interpret_one(&host, tile, lane));
    }

    /// Runs the render controllers of every entity.
    #[track_caller]
    pub fn update_appearances(&mut self, world: &A::World<'w>) {
        self.check_states();
        let EntityType { frame, callbacks } = &self.entity_type;
        let host = &WithHolders { host: callbacks.with(world), holders: &self.holder_values };
        sight::with_flags(frame, &mut self.states, |states| {
            frame.rendering.unit.run_batch(states, host, Destination::Rows(&mut []));
        });
    }

    /// Every entity's [`Pose::channels`], one entity after another.
    pub fn channels(&self) -> &[f32] {
        self.check_states();
        channels::of_all(&self.entity_type.frame, &self.states)
    }

    /// One entity's pose.
    #[track_caller]
    pub fn pose(&self, index: usize) -> Pose<'_> {
        Pose::new(&self.entity_type.frame, &self.states, index)
    }

    /// What to draw for one entity.
    #[track_caller]
    pub fn appearance(&self, index: usize) -> Appearance<'_> {
        Appearance::new(&self.entity_type.frame, &self.states, index)
    }

    /// The effects that the last update of the poses started, each with its entity's index. One
    /// entity's effects come in order.
    pub fn effects(&self) -> impl Iterator<Item = (usize, &Effect)> {
        self.effects_at(Edge::Start)
    }

    /// The same [`effects`](Self::effects), each with the place and axes of its locator in model space. One
    /// with none is at the model's origin.
    pub fn placed_effects(&self) -> impl Iterator<Item = (usize, &Effect, Mat4)> {
        self.effects().map(|(index, effect)| {
            let pose = self.pose(index);
            let at_locator = effect.locator.as_ref().and_then(|name| pose.locator(name));
            (index, effect, at_locator.unwrap_or_else(|| Mat4::from_scale(pose.scale())))
        })
    }

    /// The effects of the states that the last update of the poses left. Stop those with the same entity and
    /// [`key`](Effect::key) before starting that update's own.
    pub fn ended_effects(&self) -> impl Iterator<Item = (usize, &Effect)> {
        self.effects_at(Edge::End)
    }

    fn effects_at(&self, edge: Edge) -> impl Iterator<Item = (usize, &Effect)> {
        let effects = &self.entity_type.frame.posing.effects;
        self.states.signals().filter_map(move |(index, signal)| Some((index, effects.of(signal, edge)?)))
    }
}

/// The host of a script that runs where there is no world. Its callbacks give 0.
struct Unanswered;

impl Host for Unanswered {
    fn world(&self) -> &dyn World {
        &()
    }

    fn call(&self, _: CallbackId, _: &mut Call<'_>) -> Value {
        Value::default()
    }
}

/// A clock and its residual, which is what rounding has left out of it, after `step` more seconds.
#[inline]
fn add_to_clock(time: f32, residual: f32, step: f32) -> (Word, Word) {
    // A residual that shows in the sum belongs to a time that the host has replaced.
    let step = step + if time + residual * 0.5 == time { residual } else { 0.0 };
    let (sum, lost) = compensated_sum(time, step);
    (Word::number(sum), Word::number(if lost.is_finite() { lost } else { 0.0 }))
}

impl<W, A: Access<W>> fmt::Debug for Crowd<W, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd")
            .field("entity_type", &self.entity_type)
            .field("len", &self.states.len())
            .finish()
    }
}
