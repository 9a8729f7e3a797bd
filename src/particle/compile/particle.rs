//! A particle's birth, and each step of its life.

use super::writer::{Writer, has_reached, normalized};
use crate::ir::Term;
use crate::pack::defs::particle::{Dynamic, Parametric, ParticleEffect, Speed};
use crate::scripts::{is_zero, when};

/// The seconds for which the acceleration, less the drag, acts in a step: `(1 − e^(−drag·step)) / drag`.
fn effective_step<'b>(drag: Term<'b>, step: Term<'b>) -> Term<'b> {
    if is_zero(drag) {
        return step;
    }
    let x = drag * step;
    // The series stands in where the subtraction would cancel.
    let series = step * (1.0 - x * (0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0))));
    x.abs().lt(0.05).select(series, (1.0 - (-x).exp()) / drag)
}

/// A position and a velocity after a step.
fn advance<'b>(
    [position, velocity]: [Term<'b>; 2],
    acceleration: Term<'b>,
    drag: Term<'b>,
    step: Term<'b>,
) -> [Term<'b>; 2] {
    let net = if is_zero(drag) { acceleration } else { acceleration - drag * velocity };
    let velocity = if is_zero(net) { velocity } else { velocity + net * effective_step(drag, step) };
    [position + velocity * step, velocity]
}

impl<'a> Writer<'_, 'a, '_> {
    /// It passes over those that are born already, which share a tile with the new ones.
    pub fn birth(&self, ParticleEffect { emitter, particle, .. }: &'a ParticleEffect) {
        let slots = self.slots;
        when(self.load(slots.is_born).eq(0.0), || {
            self.set(slots.is_born, 1.0);
            [slots.age, slots.lifetime].into_iter().for_each(|slot| self.set(slot, 0.0));
            slots.random.into_iter().for_each(|slot| self.store(slot, self.random()));
            let unlimited = particle.max_lifetime.is_none();
            self.store(
                slots.lifetime,
                self.number(particle.max_lifetime.as_ref(), if unlimited { f32::INFINITY } else { 0.0 }),
            );
            let (position, direction) = self.sample(&emitter.shape);
            self.store_all(slots.position, position);
            self.store_all(slots.direction, direction);
            self.store_all(
                slots.velocity,
                match &particle.speed {
                    Some(Speed::Velocity(velocity)) => self.vector(velocity, 0.0),
                    Some(Speed::Scalar(speed)) => {
                        let speed = self.number(speed, 0.0);
                        direction.map(|part| part * speed)
                    }
                    None => self.vector(None, 0.0),
                },
            );
            self.store_all(
                slots.spin,
                [&particle.rotation, &particle.rotation_rate].map(|it| self.number(it.as_ref(), 0.0)),
            );
            self.fire(&particle.events.creation);
        });
    }

    pub fn step(&self, ParticleEffect { particle, .. }: &'a ParticleEffect) {
        let (slots, step) = (self.slots, self.load(self.slots.delta_time));
        let before = self.load(slots.age);
        self.store(slots.age, before + step);
        self.run(particle.per_update.as_ref());
        self.store_all(slots.previous, self.load_all(slots.position));
        if let Some(Dynamic { acceleration, drag, rotation_acceleration, rotation_drag }) = &particle.dynamic
        {
            let (acceleration, drag) =
                (self.vector(acceleration.as_ref(), 0.0), self.number(drag.as_ref(), 0.0));
            for (axis, acceleration) in acceleration.into_iter().enumerate() {
                let both = [slots.position[axis], slots.velocity[axis]];
                self.store_all(both, advance(self.load_all(both), acceleration, drag, step));
            }
            let [acceleration, drag] =
                [rotation_acceleration, rotation_drag].map(|it| self.number(it.as_ref(), 0.0));
            self.store_all(slots.spin, advance(self.load_all(slots.spin), acceleration, drag, step));
        }
        let Parametric { position, direction, rotation } = &particle.parametric;
        if let Some(position) = position {
            let (own, origin) = (self.vector(position, 0.0), self.load_all(slots.origin));
            self.store_all(slots.position, [0, 1, 2].map(|axis| origin[axis] + own[axis]));
        }
        direction.iter().for_each(|it| self.store_all(slots.direction, normalized(self.vector(it, 0.0))));
        rotation.iter().for_each(|it| self.store(slots.spin.map(|spin| spin[0]), self.number(it, 0.0)));
        particle
            .collision
            .iter()
            .for_each(|it| self.store(slots.collides, self.number(it.enabled.as_ref(), 1.0)));
        self.timeline(&particle.events.timeline, before, before + step);
        let is_dead = has_reached(before + step, self.load(slots.lifetime))
            | self.number(particle.expiration.as_ref(), 0.0).is_true();
        self.store(slots.is_dead, is_dead.to_number());
    }
}
