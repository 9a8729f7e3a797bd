//! The slots in which the engine keeps emitters and particles. Each is memory that a birth copies, so
//! those that an effect has no use for are left out.

use crate::pack::defs::particle::{Facing, Form, ParticleEffect};
use crate::runtime::{SlotId, SlotKind};
use crate::scripts::Scripts;

/// Where an emitter is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::particle) enum Phase {
    New,
    /// New, and a pre-effect script is to follow its creation.
    NewWithScript,
    AwaitingScript,
    Created,
    Running,
    /// It has just expired.
    Expiring,
    Expired,
}

impl Phase {
    pub fn code(self) -> f32 {
        f32::from(self as u8)
    }
}

pub(in crate::particle) struct Slots {
    pub delta_time: SlotId,

    pub phase: SlotId,
    pub is_bound: SlotId,
    pub emitter_age: SlotId,
    pub emitter_lifetime: SlotId,
    pub emitter_random: [SlotId; 4],
    /// For one that loops: its sleep, whether its next update begins a loop, and the time that is left to it if it also plays `once`.
    pub sleep: Option<SlotId>,
    pub loop_is_due: Option<SlotId>,
    pub time_left: Option<SlotId>,
    pub burst_is_due: Option<SlotId>,
    /// For a steady one: the part of a particle that it has earned, and the most that may live.
    pub credit: Option<[SlotId; 2]>,
    /// The manual requests that wait, and after an update, how many of them are granted.
    pub requests: Option<SlotId>,
    pub alive: SlotId,
    /// After an update, its births but for the manual ones. It is −1 if there are none and it needs attention.
    pub births: SlotId,
    pub half_box: Option<[SlotId; 3]>,

    pub is_born: SlotId,
    pub is_dead: SlotId,
    pub age: SlotId,
    pub lifetime: SlotId,
    pub random: [Option<SlotId>; 4],
    pub position: [SlotId; 3],
    pub velocity: [SlotId; 3],
    /// Where it was asked for, which its parametric positions count from.
    pub origin: Option<[SlotId; 3]>,
    /// Its position before its last step.
    pub previous: Option<[SlotId; 3]>,
    pub collides: Option<SlotId>,
    pub direction: Option<[SlotId; 3]>,
    /// Its rotation, and the rate of that.
    pub spin: Option<[SlotId; 2]>,
}

impl Slots {
    pub(super) fn new(
        scripts: &Scripts<'_>,
        ParticleEffect { emitter, particle, look, .. }: &ParticleEffect,
    ) -> Self {
        fn several<const N: usize>(scripts: &Scripts<'_>, wanted: bool) -> Option<[SlotId; N]> {
            wanted.then(|| [(); N].map(|()| scripts.slot()))
        }
        let (slot, slot_if) = (|| scripts.slot(), |wanted: bool| wanted.then(|| scripts.slot()));
        let spins = [&particle.rotation, &particle.rotation_rate, &particle.parametric.rotation]
            .iter()
            .any(|it| it.is_some())
            || particle.dynamic.as_ref().is_some_and(|dynamic| dynamic.rotation_acceleration.is_some());
        let has_direction = matches!(
            look.facing,
            Facing::LookAtDirection | Facing::DirectionX | Facing::DirectionY | Facing::DirectionZ
        );
        Self {
            delta_time: scripts.named_slot(SlotKind::Input, "delta_time"),
            phase: slot(),
            is_bound: slot(),
            emitter_age: slot(),
            emitter_lifetime: slot(),
            emitter_random: [(); 4].map(|()| slot()),
            sleep: slot_if(emitter.looping.is_some()),
            loop_is_due: slot_if(emitter.looping.is_some()),
            time_left: slot_if(emitter.looping.is_some() && emitter.once.is_some()),
            burst_is_due: slot_if(emitter.instant.is_some()),
            credit: several(scripts, emitter.steady.is_some()),
            requests: slot_if(emitter.manual.is_some()),
            alive: slot(),
            births: slot(),
            half_box: several(scripts, matches!(emitter.shape.form, Form::EntityBox)),
            is_born: slot(),
            is_dead: slot(),
            age: slot(),
            lifetime: slot(),
            random: [1, 2, 3, 4]
                .map(|number| slot_if(scripts.names_variable(&format!("particle_random_{number}")))),
            position: [(); 3].map(|()| slot()),
            velocity: [(); 3].map(|()| slot()),
            origin: several(scripts, emitter.manual.is_some() && particle.parametric.position.is_some()),
            previous: several(scripts, particle.collision.is_some() || particle.kill_plane.is_some()),
            collides: slot_if(particle.collision.is_some()),
            direction: several(scripts, has_direction),
            spin: several(scripts, spins),
        }
    }

    /// The slot of a variable that the engine sets, and that scripts only read.
    pub(super) fn built_in(&self, name: &str) -> Option<SlotId> {
        let place = |prefix| Some(name.strip_prefix(prefix)?.parse::<usize>().ok()?.wrapping_sub(1));
        match name {
            "emitter_age" => Some(self.emitter_age),
            "emitter_lifetime" => Some(self.emitter_lifetime),
            "particle_age" => Some(self.age),
            "particle_lifetime" => Some(self.lifetime),
            _ => match place("emitter_random_") {
                Some(at) => self.emitter_random.get(at).copied(),
                None => *self.random.get(place("particle_random_")?)?,
            },
        }
    }

    /// Whether a slot is that of an emitter's built-in variable.
    pub(super) fn is_emitters(&self, slot: SlotId) -> bool {
        [self.emitter_age, self.emitter_lifetime].contains(&slot) || self.emitter_random.contains(&slot)
    }

    /// Those of a particle's built-in variables.
    pub fn of_particle(&self) -> impl Iterator<Item = SlotId> {
        [self.age, self.lifetime].into_iter().chain(self.random.into_iter().flatten())
    }
}
