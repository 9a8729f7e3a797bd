//! What a particle's place decides: collisions and blocks, which the host is asked about in bulk, and kill planes.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::pool::{Pool, find_set, get, put};
use crate::pack::defs::particle::Collision;

/// The step of one particle, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Sweep {
    /// Where it was.
    pub from: Vec3,
    /// Where it would be. On contact, the host corrects this.
    pub to: Vec3,
    /// On contact, the host sets this to the surface's normal, of length 1.
    pub normal: Vec3,
}

/// The host's blocks. Each method is called at most twice in an update for each effect.
pub trait Terrain {
    /// Moves a body of this radius along each step, and corrects those that touch something.
    fn sweep(&mut self, radius: f32, sweeps: &mut [Sweep]);

    /// Sets for each position whether its block is one of `blocks`, such as `minecraft:water`. Where it leaves
    /// an answer as it is, that particle lives on.
    fn is_in_blocks(&mut self, blocks: &[Arc<str>], positions: &[Vec3], answers: &mut [bool]) {
        let _ = (blocks, positions, answers);
    }
}

/// Room to work in.
#[derive(Default)]
pub(super) struct Scratch {
    lanes: Vec<u32>,
    sweeps: Vec<Sweep>,
    positions: Vec<Vec3>,
    answers: Vec<bool>,
}

impl Pool {
    fn kill(&mut self, at: usize) {
        put(&mut self.particles, at, [self.program.slots.is_dead], [1.0]);
    }

    /// A particle's last step.
    fn sweep(&self, at: usize) -> Sweep {
        let slots = &self.program.slots;
        let ends = [slots.previous.unwrap_or(slots.position), slots.position]
            .map(|slots| Vec3::from(get(&self.particles, at, slots)));
        let [from, to] = match self.has_spaces {
            true => ends.map(|end| self.emitters[self.owners[at] as usize].to_world.transform_point3(end)),
            false => ends,
        };
        Sweep { from, to, normal: Vec3::ZERO }
    }

    /// `fire` is given each contact: its particle, and the velocity that it came with.
    pub fn collide(
        &mut self,
        collision: &Collision,
        step: f32,
        terrain: &mut dyn Terrain,
        scratch: &mut Scratch,
        mut fire: impl FnMut(usize, Vec3),
    ) {
        let (Scratch { lanes, sweeps, .. }, program) = (scratch, self.program.clone());
        let Some(collides) = program.slots.collides else { return };
        find_set(&self.particles, collides, lanes);
        sweeps.clear();
        sweeps.extend(lanes.iter().map(|&at| self.sweep(at as usize)));
        terrain.sweep(collision.radius, sweeps);
        for (&at, &Sweep { to, normal, .. }) in
            lanes.iter().zip(&*sweeps).filter(|it| it.1.normal != Vec3::ZERO)
        {
            let (at, velocity) = (at as usize, self.in_world(at as usize).1);
            fire(at, velocity);
            if collision.expires {
                self.kill(at);
            }
            let inward = normal * velocity.dot(normal).min(0.0);
            let outward = normal * velocity.dot(normal).max(0.0) - inward * collision.restitution;
            let (along, speed) = velocity.reject_from_normalized(normal).normalize_and_length();
            let velocity = along * (speed - collision.drag * step).max(0.0) + outward;
            let from_world = self.emitters[self.owners[at] as usize].to_world.inverse();
            put(&mut self.particles, at, program.slots.position, from_world.transform_point3(to));
            put(&mut self.particles, at, program.slots.velocity, from_world.transform_vector3(velocity));
        }
    }

    pub fn cross(&mut self, plane: Vec4) {
        for at in 0..self.owners.len() {
            let (Sweep { from, to, .. }, origin) =
                (self.sweep(at), self.emitters[self.owners[at] as usize].placement.position);
            let [before, after] = [from, to].map(|end| plane.dot((end - origin).extend(1.0)));
            if before != 0.0 && before.signum() * after <= 0.0 {
                self.kill(at);
            }
        }
    }

    /// Kills the particles for which being in one of `blocks` is as `is_fatal` says.
    pub fn test_blocks(
        &mut self,
        blocks: &[Arc<str>],
        is_fatal: bool,
        terrain: &mut dyn Terrain,
        scratch: &mut Scratch,
    ) {
        let Scratch { positions, answers, .. } = scratch;
        positions.clear();
        positions.extend((0..self.owners.len()).map(|at| self.in_world(at).0));
        answers.clear();
        answers.resize(positions.len(), !is_fatal);
        terrain.is_in_blocks(blocks, positions, answers);
        (0..answers.len()).filter(|&at| answers[at] == is_fatal).for_each(|at| self.kill(at));
    }
}
