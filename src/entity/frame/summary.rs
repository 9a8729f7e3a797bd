//! What an animation or a controller does, found once however often it is played.

use super::channels::ChannelSet;
use super::clock::LONGEST_UNCOMPENSATED;
use super::state::StateId;
use crate::pack::analysis::{FrameQuery, QuerySet};
use crate::pack::defs::animation::{Animation, Channel, Looping};
use crate::pack::defs::controller::{Controller, Curve, State};
use crate::scripts::Scripts;

pub(super) struct AnimationSummary<'a> {
    pub animation: &'a Animation,
    pub queries: QuerySet,
    /// The channels that it can change, for each of its bones.
    pub moved: Vec<ChannelSet>,
    pub has_keyframes: bool,
    pub has_events: bool,
    pub has_loop_delay: bool,
    /// Its clock moves on from where it was, rather than being set outright.
    pub accumulates: bool,
    /// Its clock is a sum of steps, and can grow large enough to need a residual.
    pub needs_residual: bool,
    /// Its `anim_time_update` is a plain variable.
    pub follows_variable: bool,
}

impl<'a> AnimationSummary<'a> {
    pub fn new(scripts: &Scripts<'a>, animation: &'a Animation) -> Self {
        let (repeats, length) = (animation.looping == Looping::Repeat, animation.length);
        let by_default = animation.anim_time_update.is_none();
        let update = animation.anim_time_update.as_ref().and_then(|update| scripts.parsed(update, None));
        let update = update.as_deref();
        let mut channels =
            animation.bones.iter().flat_map(|bone| [&bone.position, &bone.rotation, &bone.scale]);
        AnimationSummary {
            animation,
            queries: scripts.queries(animation),
            moved: animation.bones.iter().map(ChannelSet::moved_by).collect(),
            has_keyframes: channels.any(|channel| matches!(channel, Some(Channel::Keyframes(_)))),
            has_events: !(animation.timeline.is_empty()
                && animation.particle_effects.is_empty()
                && animation.sound_effects.is_empty()),
            has_loop_delay: animation.loop_delay.is_some() && repeats && length > 0.0,
            accumulates: by_default || update.is_some_and(|update| update.queries.has(FrameQuery::AnimTime)),
            needs_residual: (repeats && length <= 0.0 || length > LONGEST_UNCOMPENSATED)
                && (by_default || update.is_some_and(|update| update.adds_to_anim_time())),
            follows_variable: update.is_some_and(|update| update.is_variable()),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct ControllerSummary {
    pub initial: StateId,
    /// Those of its own scripts, and of the animations that its states play.
    pub queries: QuerySet,
    pub has_transitions: bool,
    pub fades: bool,
    /// Its initial state has scripts that do not run if it is left at once.
    pub may_skip_initial: bool,
    pub fades_by_shortest_path: bool,
    /// Its `q.state_time` matters for long enough to need a residual.
    pub needs_residual: bool,
}

impl ControllerSummary {
    pub fn new(controller: &Controller, queries: QuerySet) -> Self {
        let fades = || controller.states.values().filter_map(|state| Some((state, fade_of(state)?)));
        let initial = &controller.states[controller.start()];
        ControllerSummary {
            may_skip_initial: !(controller.always_enters
                || initial.on_entry.is_empty() && initial.on_exit.is_empty()),
            initial: StateId(controller.start()),
            queries,
            has_transitions: controller.states.values().any(|state| !state.transitions.is_empty()),
            fades: fades().next().is_some(),
            fades_by_shortest_path: fades().any(|(state, _)| state.blend_via_shortest_path),
            needs_residual: queries.has(FrameQuery::StateTime)
                || fades().any(|(_, curve)| duration(curve) > LONGEST_UNCOMPENSATED),
        }
    }

    pub fn asks_if_finished(&self) -> bool {
        self.queries.has(FrameQuery::AllFinished) || self.queries.has(FrameQuery::AnyFinished)
    }
}

/// The curve by which a state fades out, if it has one and can be left.
pub(super) fn fade_of(state: &State) -> Option<&Curve> {
    state.blend_transition.as_ref().filter(|_| !state.transitions.is_empty())
}

/// The seconds that a fade takes.
pub(super) fn duration(fade: &Curve) -> f32 {
    fade.points[fade.points.len() - 1].0
}

/// Whether entering a state runs a script or starts an effect.
pub(super) fn has_entry_actions(state: &State) -> bool {
    !(state.on_entry.is_empty() && state.particle_effects.is_empty() && state.sound_effects.is_empty())
}
