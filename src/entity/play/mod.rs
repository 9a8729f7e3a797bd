//! Animations that a host plays on one entity, over its own. Each layer is a small controller, whose states
//! are the animations that have been played on it.

mod run;

use std::fmt;
use std::sync::Arc;

pub(super) use self::run::run_all;
use super::extra::Extra;
use super::frame::{Clip, ControllerUse, Frame};
use super::{Crowd, EffectKey};
use crate::model::Channels;
use crate::pack::problem::Quoted;
use crate::runtime::{Batch, SlotId, Word};
use crate::{Access, CompileError, Version, World};

/// The most layers of an entity, and animations that a layer remembers. The oldest makes way.
const MOST_LAYERS: usize = 16;
const MOST_STATES: usize = 16;

/// A layer keeps about this many effects to end in one update.
const MOST_ENDING: usize = 1024;

/// An animation to play on one entity, with the arguments of `/playanimation`.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Play {
    animation: Arc<str>,
    next_state: Arc<str>,
    blend_out: f32,
    stop: Arc<str>,
    version: Version,
    layer: Arc<str>,
}

impl Play {
    /// The layer that an animation plays on, unless it is given another.
    pub const DEFAULT_LAYER: &str = "__runtime_controller";

    /// Plays an animation once. It is one of the entity's short names, or any loaded identifier.
    pub fn new(animation: &str) -> Self {
        Self {
            animation: animation.into(),
            next_state: "default".into(),
            blend_out: 0.0,
            stop: "query.any_animation_finished".into(),
            version: Version::default(),
            layer: Self::DEFAULT_LAYER.into(),
        }
    }

    /// What follows it: an animation that was played on its layer before, or a state of the controller that
    /// it has taken over. Otherwise nothing does.
    pub fn next_state(self, name: &str) -> Self {
        Self { next_state: name.into(), ..self }
    }

    /// The seconds over which it fades out.
    pub fn blend_out(self, seconds: f32) -> Self {
        Self { blend_out: seconds, ..self }
    }

    /// Molang that runs in each frame, and ends the animation when it is not 0.
    pub fn stop_when(self, expression: &str) -> Self {
        Self { stop: expression.into(), ..self }
    }

    /// The version of that Molang, if it is not the latest.
    pub fn version(self, version: Version) -> Self {
        Self { version, ..self }
    }

    /// Its layer, which the game calls its controller. Each plays one animation at a time, and they add up.
    /// The identifier of one of the entity's controllers takes that over.
    pub fn layer(self, name: &str) -> Self {
        Self { layer: name.into(), ..self }
    }
}

/// Why an animation cannot be [played](Crowd::play).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PlayError {
    /// No short name or identifier is this one. The game ignores such a request.
    UnknownAnimation(Box<str>),
    /// The stop expression does not compile.
    StopExpression(CompileError),
    /// It passes a limit, which the text names.
    TooLarge(Box<str>),
}

impl fmt::Display for PlayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownAnimation(name) => write!(f, "there is no animation {} to play", Quoted(name)),
            Self::StopExpression(error) => write!(f, "in the stop expression: {error}"),
            Self::TooLarge(limit) => write!(f, "the played animation {limit}"),
        }
    }
}

impl std::error::Error for PlayError {}

/// One animation on a layer.
#[derive(Clone)]
struct State {
    play: Play,
    clip: Arc<Clip>,
    stop: Arc<Clip>,
    /// By the clip's slots.
    memory: Vec<Word>,
    finished: [Word; 2],
    /// Its place among those that its layer has been given.
    number: u64,
}

#[derive(Clone, Default)]
struct Layer {
    name: Arc<str>,
    states: Vec<State>,
    /// Places in `states`.
    current: Option<usize>,
    fading: Option<usize>,
    /// The seconds since the last change of state, unless no frame has followed it.
    time: Option<f32>,
    /// The place among the type's of the controller that it takes over.
    controller: Option<usize>,
    /// The effects of what it has left or interrupted, which the next update ends.
    ending: Vec<EffectKey>,
    /// How many animations it has been given.
    started: u64,
}

/// All that is played on one entity.
#[derive(Clone, Default)]
pub(super) struct Playing {
    layers: Vec<Layer>,
    /// The slots that have been given their defaults.
    defaulted: Vec<SlotId>,
    /// In order of their indices, the bones that they move: all their offsets, and whether they are detached.
    pub bones: Vec<(usize, (Channels, bool))>,
}

impl Playing {
    #[inline]
    pub fn motion(&self, bone: usize) -> Option<(Channels, bool)> {
        self.bones.binary_search_by_key(&bone, |moved| moved.0).ok().map(|at| self.bones[at].1)
    }

    /// Each layer that plays something, with the name of that.
    pub fn states(&self) -> impl Iterator<Item = (&str, &str)> {
        self.layers
            .iter()
            .filter_map(|layer| Some((&*layer.name, &*layer.states[layer.current?].play.animation)))
    }

    fn is_idle(&self) -> bool {
        self.bones.is_empty() && self.layers.iter().all(|layer| layer.current.or(layer.fading).is_none())
    }
}

impl Layer {
    fn enter(&mut self, next: Option<usize>) {
        self.ending.truncate(MOST_ENDING);
        self.ending.extend(self.current.iter().flat_map(|&at| &self.states[at].clip.effects));
        (self.fading, self.current, self.time) = (self.current.filter(|&old| Some(old) != next), next, None);
        if let Some(state) = next.map(|at| &mut self.states[at]) {
            state.memory.fill(Word::ZERO);
            state.finished = [Word::ZERO; 2];
        }
    }

    fn find(&self, animation: &str) -> Option<usize> {
        self.states.iter().position(|state| state.play.animation.eq_ignore_ascii_case(animation))
    }

    fn start(&mut self, mut state: State) {
        (state.number, self.started) = (self.started, self.started + 1);
        let oldest = || {
            (0..self.states.len())
                .filter(|&at| Some(at) != self.current)
                .min_by_key(|&at| self.states[at].number)
        };
        let at = self
            .find(&state.play.animation)
            .or_else(|| oldest().filter(|_| self.states.len() == MOST_STATES));
        match at {
            Some(at) => self.states[at] = state,
            None => self.states.push(state),
        }
        self.enter(Some(at.unwrap_or(self.states.len() - 1)));
    }

    fn taken<'f>(&self, frame: &'f Frame) -> Option<&'f ControllerUse> {
        self.controller.map(|at| &frame.posing.controllers[at])
    }

    /// Ends what it plays, and has its controller start again.
    fn release(&mut self, frame: &Frame, states: &mut Batch, index: usize) {
        let (table, lane) = states.lane_mut(index);
        if let Some(used) = self.taken(frame).filter(|used| used.state(table, lane).is_none()) {
            used.force(table, lane, Some(used.controller.start()));
        }
        if self.current.is_some() {
            self.enter(None);
        }
    }
}

impl<W: World, A: Access<W>> Crowd<W, A> {
    /// Plays an animation on one entity, over its own, from the next update of the poses on. The first use
    /// of an animation compiles it for the type, after which [`EntityType::reads`](super::EntityType::reads)
    /// includes what it reads.
    ///
    /// # Errors
    ///
    /// See [`PlayError`]. Nothing changes then.
    #[track_caller]
    pub fn play(&mut self, index: usize, play: &Play) -> Result<(), PlayError> {
        self.check_states();
        let frame = &self.entity_type.frame;
        let (clip, stop) = (frame.clip(&play.animation)?, frame.stop_expression(&play.stop, play.version)?);
        Extra::change(&mut self.states, index, |extra, states| {
            let ((table, lane), defaulted) = (states.lane_mut(index), &mut extra.playing.defaulted);
            let before = defaulted.len();
            for (slot, value) in clip.defaults.iter().chain(&stop.defaults) {
                if !defaulted.contains(slot) && [Word::UNSET, Word::ZERO].contains(&table.word(*slot, lane)) {
                    table.set_any(*slot, lane, value.clone());
                    defaulted.push(*slot);
                }
            }
            if defaulted.len() > before && (extra.skin.is_some() || extra.holder.is_some()) {
                frame.fit(states, index, extra);
            }
            let (memory, finished) = (vec![Word::ZERO; clip.memory.len()], [Word::ZERO; 2]);
            let state = State { play: play.clone(), clip, stop, memory, finished, number: 0 };
            let layers = &mut extra.playing.layers;
            let at = layers
                .iter()
                .position(|layer| layer.name.eq_ignore_ascii_case(&play.layer))
                .unwrap_or_else(|| {
                    if layers.len() == MOST_LAYERS {
                        let oldest = layers.iter().position(|layer| layer.current.is_none()).unwrap_or(0);
                        layers.remove(oldest).release(frame, states, index);
                    }
                    let is_named =
                        |used: &ControllerUse| used.controller.id.text.eq_ignore_ascii_case(&play.layer);
                    let controller = frame.posing.controllers.iter().position(is_named);
                    layers.push(Layer { name: play.layer.clone(), controller, ..Layer::default() });
                    layers.len() - 1
                });
            let (layer, (table, lane)) = (&mut layers[at], states.lane_mut(index));
            if let Some(used) = layer.taken(frame) {
                let interrupted = used.state(table, lane);
                layer
                    .ending
                    .extend(used.effects.iter().filter(|it| Some(it.0) == interrupted).map(|it| it.1));
                used.force(table, lane, None);
            }
            layer.start(state);
        });
        Ok(())
    }

    /// Ends what plays on one of an entity's layers, with its blend-out and no next state. A controller that
    /// was taken over starts again.
    #[track_caller]
    pub fn stop(&mut self, index: usize, layer: &str) {
        Extra::change(&mut self.states, index, |extra, states| {
            let found = extra.playing.layers.iter_mut().find(|known| known.name.eq_ignore_ascii_case(layer));
            found.into_iter().for_each(|layer| layer.release(&self.entity_type.frame, states, index));
        });
    }
}
