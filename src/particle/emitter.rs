//! What is kept of an emitter besides its slots: where it is, and whom it belongs to.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::EffectId;
use crate::Entity;
use crate::engine::Unit;
use crate::pack::defs::particle::ParticleEffect;

/// One emitter of a [`Particles`](super::Particles). Once that is gone, methods ignore its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EmitterId {
    pub(super) effect: EffectId,
    pub(super) index: u32,
    /// Its number among all that were ever started, from 1.
    pub(super) serial: u64,
}

impl EmitterId {
    /// Its effect.
    pub fn effect(self) -> EffectId {
        self.effect
    }
}

/// Where an emitter is, in blocks. Positions are `f32`, so count them from a point near the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    /// Its position.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// In blocks a second, for effects that pass it on to their particles.
    pub velocity: Vec3,
    /// The entity that it is bound to, which its queries ask about. Only a bound emitter loops, or takes its
    /// particles along.
    pub entity: Option<Entity>,
    /// The size of that entity's box, which stands on the position.
    pub entity_size: Vec3,
}

impl Placement {
    /// A free emitter, which is not turned.
    pub fn at(position: Vec3) -> Self {
        Self { position, ..Self::default() }
    }
}

/// An emitter that the host has started, with all that it starts in turn. They share one allowance.
#[derive(Clone, Copy, Default)]
pub(super) struct Family {
    pub emitters: usize,
    pub particles: usize,
}

/// A request for one particle: its place in the world, or `None` for the emitter's, and a velocity to add.
pub(super) type Request = (Option<Vec3>, Vec3);

#[derive(Default)]
pub(super) struct Emitter {
    /// That of its id, or 0 while its lane is free.
    pub serial: u64,
    pub placement: Placement,
    /// From its own space to that of its particles, and from there to the world's.
    pub to_particles: Affine3A,
    pub to_world: Affine3A,
    pub alive: u32,
    /// It has had no update.
    pub is_new: bool,
    pub is_stopped: bool,
    pub has_expired: bool,
    /// Nobody will feed or stop it, so it ends when it has nothing more to do.
    pub is_forgotten: bool,
    /// The emitter whose events ask it for particles.
    pub feeder: Option<EmitterId>,
    pub family: usize,
    pub depth: usize,
    pub seed: u64,
    pub born: u64,
    pub pre_effect: Option<Arc<Unit>>,
    pub requests: Vec<Request>,
    /// Its one request is that of a plain start, which any other replaces.
    pub has_plain_request: bool,
    /// The length of its path, and that up to which its events have been fired.
    pub travelled: [f32; 2],
    /// Those that move with it, and those that take its events' requests.
    pub bound_children: Vec<EmitterId>,
    pub manual_children: Vec<EmitterId>,
}

impl Emitter {
    pub fn place(&mut self, placement: Placement, effect: &ParticleEffect) {
        let (local, is_bound) = (effect.emitter.local, placement.entity.is_some());
        let (turn, shift) =
            (Affine3A::from_quat(placement.rotation), Affine3A::from_translation(placement.position));
        let whole = Affine3A { matrix3: turn.matrix3, ..shift };
        (self.to_particles, self.to_world) = match is_bound && local.position {
            true if local.rotation => (Affine3A::IDENTITY, whole),
            true => (turn, shift),
            false if !is_bound && effect.particle.parametric.position.is_some() => {
                (Affine3A::IDENTITY, whole)
            }
            false => (whole, Affine3A::IDENTITY),
        };
        self.placement = placement;
    }
}
