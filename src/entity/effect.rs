//! The particle and sound effects that a frame hands to the host.

use std::sync::Arc;

use crate::pack::defs::entity::Entity;
use crate::pack::defs::{Molang, animation};

/// What an [`Effect`] starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EffectKind {
    /// A particle emitter.
    Particle,
    /// A sound.
    Sound,
}

/// A particle or sound effect that an animation or a controller's state starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// Which of the two it is.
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
        let names = entity.map(|entity| {
            if kind == EffectKind::Particle { &entity.particle_effects } else { &entity.sound_effects }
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
