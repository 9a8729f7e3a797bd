//! The effects that a frame hands to the host.

use std::sync::Arc;

use crate::pack::defs::entity::Entity;
use crate::pack::defs::{Molang, animation::EffectCue, controller::State};
use crate::runtime::Signal;

/// What an [`Effect`] starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EffectKind {
    /// A particle emitter.
    Particle,
    /// A sound.
    Sound,
    /// Whatever the host makes of a text in a Java mod's timeline, which is the effect's name.
    Event,
}

/// Tells one of a type's effects from the others, to match its end with its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectKey(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edge {
    Start,
    End,
}

impl EffectKey {
    pub(super) fn signal(self, edge: Edge) -> Signal {
        Signal(self.0 << 1 | u32::from(edge == Edge::End))
    }
}

/// An effect that an animation or a controller's state starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// Its own among those of its type.
    pub key: EffectKey,
    /// What it starts.
    pub kind: EffectKind,
    /// The entity's short name for it.
    pub name: Arc<str>,
    /// The identifier that the entity gives that name, if it does.
    pub id: Option<Arc<str>>,
    /// The locator to start it at.
    pub locator: Option<Arc<str>>,
    /// Molang to run on the new emitter, as [`Particles::follow`](crate::pack::Particles::follow) does.
    pub pre_effect_script: Option<Arc<str>>,
    /// Whether it moves with the entity.
    pub bind_to_actor: bool,
    pub(crate) script: PreEffect,
}

/// An effect's `pre_effect_script`, with its version. Its text stands for it in comparisons.
#[derive(Clone)]
pub(crate) struct PreEffect(pub Option<Molang>);

impl std::fmt::Debug for PreEffect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

impl PartialEq for PreEffect {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for PreEffect {}

/// The effects that a state starts.
pub(super) fn cues(state: &State) -> impl Iterator<Item = (EffectKind, &EffectCue)> {
    let particles = state.particle_effects.iter().map(|cue| (EffectKind::Particle, cue));
    particles.chain(state.sound_effects.iter().map(|cue| (EffectKind::Sound, cue)))
}

/// The effects of a type, by key. Played animations add theirs.
#[derive(Default)]
pub(super) struct Effects(boxcar::Vec<Effect>);

impl Effects {
    pub fn add(&self, kind: EffectKind, cue: &EffectCue, entity: Option<&Entity>) -> EffectKey {
        EffectKey(self.0.push_with(|at| Effect::new(EffectKey(at as u32), kind, cue, entity)) as u32)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Effect> {
        self.0.iter().map(|(_, effect)| effect)
    }

    /// The effect of a signal, if that is of this edge.
    pub fn of(&self, signal: Signal, edge: Edge) -> Option<&Effect> {
        self.0.get(signal.0 as usize >> 1).filter(|effect| effect.key.signal(edge) == signal)
    }
}

impl Effect {
    fn new(key: EffectKey, kind: EffectKind, effect: &EffectCue, entity: Option<&Entity>) -> Self {
        let names = entity.and_then(|entity| match kind {
            EffectKind::Particle => Some(&entity.particle_effects),
            EffectKind::Sound => Some(&entity.sound_effects),
            EffectKind::Event => None,
        });
        Self {
            key,
            kind,
            name: effect.name.text.clone(),
            id: names.and_then(|names| names.get(&effect.name.text)).map(|id| id.text.clone()),
            locator: effect.locator.as_ref().map(|locator| locator.text.clone()),
            pre_effect_script: match &effect.pre_effect_script {
                Some(Molang::Source(script)) => Some(script.text.clone()),
                _ => None,
            },
            bind_to_actor: effect.bind_to_actor,
            script: PreEffect(effect.pre_effect_script.clone()),
        }
    }
}
