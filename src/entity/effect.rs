//! The effects that a frame hands to the host.

use std::sync::Arc;

use crate::pack::defs::entity::Entity;
use crate::pack::defs::{Molang, animation};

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

/// An effect that an animation or a controller's state starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// What it starts.
    pub kind: EffectKind,
    /// The entity's short name for it.
    pub name: Arc<str>,
    /// The identifier that the entity gives that name, if it does.
    pub id: Option<Arc<str>>,
    /// The locator to start it at.
    pub locator: Option<Arc<str>>,
    /// Molang for the host's particle system to run on the new emitter.
    pub pre_effect_script: Option<Arc<str>>,
    /// Whether it moves with the entity.
    pub bind_to_actor: bool,
}

impl Effect {
    pub(super) fn new(kind: EffectKind, effect: &animation::EffectCue, entity: Option<&Entity>) -> Self {
        let names = entity.and_then(|entity| match kind {
            EffectKind::Particle => Some(&entity.particle_effects),
            EffectKind::Sound => Some(&entity.sound_effects),
            EffectKind::Event => None,
        });
        Self {
            kind,
            name: effect.name.text.clone(),
            id: names.and_then(|names| names.get(&effect.name.text)).map(|id| id.text.clone()),
            locator: effect.locator.as_ref().map(|locator| locator.text.clone()),
            pre_effect_script: match &effect.pre_effect_script {
                Some(Molang::Source(script)) => Some(script.text.clone()),
                _ => None,
            },
            bind_to_actor: effect.bind_to_actor,
        }
    }
}
