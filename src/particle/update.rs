//! One update, effect by effect: emitters, births, steps, deaths, and then instances.
//!
//! What an event starts has its first update in the next one, wherever its effect stands in the order.

use glam::Vec3;

use super::compile::{Phase, Program};
use super::emitter::Request;
use super::events::Source;
use super::pool::{Runner, find_set, get, put};
use super::system::System;
use super::{EffectId, Instance, ParticleReport, Terrain, sharing, terrain};
use crate::runtime::{Batch, Destination, Signals, Word};

/// Room to work in, which is kept from one update to the next.
#[derive(Default)]
pub(super) struct Scratch {
    births_left: usize,
    pub events_left: usize,
    pub actions: Signals,
    /// The effects of a crowd that have ended.
    pub ended: hashbrown::HashSet<(crate::Entity, crate::pack::EffectKey)>,
    lanes: Vec<u32>,
    order: Vec<u32>,
    /// Actions that are yet to be carried out, each with the lane that asked for it.
    fired: Vec<(usize, usize)>,
    contacts: Vec<(usize, Vec3)>,
    /// By newborn.
    requests: Vec<Request>,
    sharing: sharing::Scratch,
    terrain: terrain::Scratch,
}

impl System {
    pub fn update(&mut self, step: f32, runner: Runner<'_>, mut terrain: Option<&mut dyn Terrain>) {
        let step = if step.is_finite() { step.max(0.0) } else { 0.0 };
        let mut left = [self.limits().update_births, self.limits().update_events];
        self.sounds.clear();
        self.drop_lost_links();
        let effects = (0..self.pools.len() as u32).map(EffectId);
        self.last_step = step;
        effects.clone().for_each(|effect| self.pool(effect).admit());
        for effect in effects {
            let pool = self.pool(effect);
            if pool.emitters.len() == pool.free.len() {
                continue;
            }
            let program = pool.program.clone();
            pool.emitter_states
                .update_columns([program.slots.delta_time], |[steps]| steps.fill(Word::number(step)));
            // No effect leaves nothing for the others.
            let shares = left.map(|left| left.div_ceil(2));
            [self.scratch.births_left, self.scratch.events_left] = shares;
            self.start_emitters(effect, &program, runner);
            self.update_emitters(effect, &program, runner);
            self.step_particles(
                effect,
                &program,
                step,
                runner,
                terrain.as_mut().map(|terrain| &mut **terrain as _),
            );
            self.draw(effect, &program, runner);
            self.remove_idle(effect, &program, runner);
            left = [
                left[0] - shares[0] + self.scratch.births_left,
                left[1] - shares[1] + self.scratch.events_left,
            ];
        }
    }

    /// Carries out what the events of the last function on a batch have asked for.
    fn run_fired(&mut self, effect: EffectId, of_particles: bool) {
        let (mut fired, pool) = (std::mem::take(&mut self.scratch.fired), self.pool(effect));
        let batch: &Batch = if of_particles { &pool.particles } else { &pool.emitter_states };
        fired.extend(batch.signals().map(|(lane, signal)| (lane, signal.0 as usize)));
        let mut order = std::mem::take(&mut self.scratch.order);
        order.clear();
        order.extend(0..fired.len() as u32);
        // Backends raise signals in different orders, but each lane's in one.
        let serials = &self.pool(effect).serials;
        let age = |lane: usize| if of_particles { serials[lane] } else { lane as u64 };
        order.sort_unstable_by_key(|&at| (age(fired[at as usize].0), at));
        let program = self.pool(effect).program.clone();
        for (lane, action) in order.iter().map(|&at| fired[at as usize]) {
            let source = if of_particles { Source::Particle(lane) } else { Source::Emitter(lane as u32) };
            if !self.act(effect, &program.actions[action], source) {
                break;
            }
        }
        fired.clear();
        (self.scratch.fired, self.scratch.order) = (fired, order);
    }

    fn start_emitters(&mut self, effect: EffectId, program: &Program, runner: Runner<'_>) {
        for is_second_run in [false, true] {
            let pool = self.pool(effect);
            let mut has_work = !is_second_run && !pool.starting.is_empty();
            for at in 0..if is_second_run { pool.starting.len() } else { 0 } {
                let index = pool.starting[at];
                if pool.is_in(index, Phase::AwaitingScript) {
                    if let Some(script) = pool.emitters[index as usize].pre_effect.take() {
                        pool.emitter_states.with_tile_of(index as usize, |tile, lane| {
                            script.interpret_one(runner.host(), tile, lane)
                        });
                    }
                    pool.set_phase(index, Phase::Created);
                    has_work = true;
                }
            }
            if has_work {
                runner.run(&program.start, &mut pool.emitter_states, Destination::Kept);
                self.run_fired(effect, false);
            }
        }
    }

    fn update_emitters(&mut self, effect: EffectId, program: &Program, runner: Runner<'_>) {
        // One that is stopped still has its first update, and serves the requests that it has had.
        let mut stopped = std::mem::take(&mut self.pool(effect).stopped);
        stopped.retain(|&index| {
            let emitter = &self.pool(effect).emitters[index as usize];
            let has_work = !emitter.has_expired && (emitter.is_new || !emitter.requests.is_empty());
            (!has_work).then(|| self.expire(effect, index, runner));
            has_work
        });
        self.pool(effect).stopped = stopped;

        runner.run(&program.update, &mut self.pool(effect).emitter_states, Destination::Kept);
        let (mut lanes, first) = (std::mem::take(&mut self.scratch.lanes), self.pool(effect).owners.len());
        find_set(&self.pool(effect).emitter_states, program.slots.births, &mut lanes);
        self.scratch.requests.clear();
        lanes.iter().for_each(|&index| self.emit(effect, program, index));
        let (Scratch { sharing, requests, .. }, pool) =
            (&mut self.scratch, &mut self.pools[effect.0 as usize].1);
        pool.run(&program.birth, runner, first, &mut [], sharing);
        (first..).zip(&*requests).for_each(|(at, &request)| pool.place_newborn(at, request));
        if !program.actions.is_empty() {
            (!requests.is_empty()).then(|| self.run_fired(effect, true));
            self.run_fired(effect, false);
        }
        self.travel(effect, program, runner);
        for &index in &lanes {
            if self.pool(effect).is_in(index, Phase::Expiring) {
                self.expire(effect, index, runner);
            }
        }
        self.scratch.lanes = lanes;
        let pool = self.pool(effect);
        for index in pool.starting.drain(..) {
            pool.emitters[index as usize].is_new = false;
            pool.idle.extend(pool.emitters[index as usize].is_forgotten.then_some(index));
        }
    }

    /// Adds the particles that an emitter's update has asked for, as far as the limits allow.
    fn emit(&mut self, effect: EffectId, program: &Program, index: u32) {
        let (at, weight, limits) = (index as usize, program.weights[0], &self.packs.analyser.core.limits);
        let pool = &mut self.pools[effect.0 as usize].1;
        let [own] = get(&pool.emitter_states, at, [program.slots.births]).map(|births| births as usize);
        let granted =
            program.slots.requests.map_or(0, |slot| get(&pool.emitter_states, at, [slot])[0] as usize);
        let family = &mut self.families[pool.emitters[at].family];
        let room = [
            limits.particles.saturating_sub(self.total.particles),
            limits.emitter_particles.saturating_sub(family.particles),
            self.scratch.births_left,
        ];
        let wanted = own.saturating_add(granted);
        let count = room.into_iter().fold(wanted, |count, room| count.min(room / weight));
        family.particles += count * weight;
        self.total.particles += count * weight;
        self.scratch.births_left -= count * weight;
        let emitter = &mut pool.emitters[at];
        let requests = emitter.requests.drain(..).take(granted).chain(std::iter::repeat((None, Vec3::ZERO)));
        self.scratch.requests.extend(requests.take(count));
        emitter.has_plain_request = false;
        pool.idle.extend((emitter.is_forgotten && count == 0).then_some(index));
        program.slots.requests.inspect(|&slot| put(&mut pool.emitter_states, at, [slot], [0.0]));
        pool.add_particles(index, count);
        if count < wanted {
            self.report_of(effect, ParticleReport::TooManyParticles);
        }
    }

    /// Fires the events of the distances that emitters have passed.
    fn travel(&mut self, effect: EffectId, program: &Program, runner: Runner<'_>) {
        let events = &program.definition.emitter;
        while let Some(index) = self.pool(effect).moved.pop() {
            let emitter = &mut self.pool(effect).emitters[index as usize];
            let [now, before] = emitter.travelled;
            emitter.travelled = [now; 2];
            if emitter.has_expired {
                continue;
            }
            let once = events
                .at_distances
                .iter()
                .map(|(at, names)| (usize::from(before <= *at && *at < now), names));
            let repeated = events
                .at_intervals
                .iter()
                .map(|(each, names)| (((now / each).floor() - (before / each).floor()) as usize, names));
            for (times, names) in once.chain(repeated).filter(|it| !it.1.is_empty()) {
                for _ in 0..times.min(self.scratch.events_left + 1) {
                    self.fire_all(effect, names, Source::Emitter(index), runner);
                }
            }
        }
    }

    fn step_particles(
        &mut self,
        effect: EffectId,
        program: &Program,
        step: f32,
        runner: Runner<'_>,
        terrain: Option<&mut dyn Terrain>,
    ) {
        let (particle, scratch, pool) =
            (&program.definition.particle, &mut self.scratch, &mut self.pools[effect.0 as usize].1);
        if pool.owners.is_empty() {
            return;
        }
        pool.particles.update_columns([program.slots.delta_time], |[steps]| steps.fill(Word::number(step)));
        pool.run(&program.step, runner, 0, &mut [], &mut scratch.sharing);
        let mut contacts = std::mem::take(&mut scratch.contacts);
        if let Some(terrain) = terrain {
            if let Some(collision) = &particle.collision {
                let note =
                    |at, velocity| contacts.extend((!collision.events.is_empty()).then_some((at, velocity)));
                pool.collide(collision, step, terrain, &mut scratch.terrain, note);
            }
            for (blocks, is_fatal) in particle.blocks.iter().zip([true, false]) {
                blocks
                    .iter()
                    .for_each(|blocks| pool.test_blocks(blocks, is_fatal, terrain, &mut scratch.terrain));
            }
        }
        particle.kill_plane.into_iter().for_each(|plane| pool.cross(plane.into()));

        contacts.sort_unstable_by_key(|contact| pool.serials[contact.0]);
        for (at, velocity) in contacts.drain(..) {
            let events = particle
                .collision
                .iter()
                .flat_map(|collision| &collision.events)
                .take(self.scratch.events_left + 1);
            for (_, names) in events.take_while(|event| velocity.length() >= event.0) {
                self.fire_all(effect, names, Source::Contact(at, velocity), runner);
            }
        }
        self.scratch.contacts = contacts;
        if !particle.events.timeline.is_empty() {
            self.run_fired(effect, true);
        }

        let (mut dead, pool) = (std::mem::take(&mut self.scratch.lanes), self.pool(effect));
        pool.particles.forget_signals();
        find_set(&pool.particles, program.slots.is_dead, &mut dead);
        if !particle.events.expiration.is_empty() {
            pool.sort_oldest_first(&mut dead);
            dead.iter().for_each(|&at| {
                self.fire_all(effect, &particle.events.expiration, Source::Particle(at as usize), runner)
            });
            dead.sort_unstable();
        }
        for &at in dead.iter().rev() {
            let family = self.pool(effect).remove_particle(at as usize);
            self.families[family].particles -= program.weights[0];
            self.total.particles -= program.weights[0];
        }
        self.scratch.lanes = dead;
    }

    fn draw(&mut self, effect: EffectId, program: &Program, runner: Runner<'_>) {
        let pool = &mut self.pools[effect.0 as usize].1;
        let mut instances = std::mem::take(&mut pool.instances);
        instances.resize(pool.owners.len(), Instance::default());
        pool.run(
            &program.draw,
            runner,
            0,
            bytemuck::cast_slice_mut(&mut instances),
            &mut self.scratch.sharing,
        );
        for (instance, &owner) in
            instances.iter_mut().zip(&pool.owners).take(if pool.has_spaces { usize::MAX } else { 0 })
        {
            let to_world = &pool.emitters[owner as usize].to_world;
            instance.position = to_world.transform_point3(instance.position.into()).into();
            if program.slots.direction.is_some() {
                instance.direction = to_world.transform_vector3(instance.direction.into()).into();
            }
        }
        pool.instances = instances;
    }

    fn remove_idle(&mut self, effect: EffectId, program: &Program, runner: Runner<'_>) {
        let mut waiting = std::mem::take(&mut self.scratch.lanes);
        waiting.clear();
        self.pool(effect).idle.sort_unstable();
        self.pool(effect).idle.dedup();
        while let Some(index) = self.pool(effect).idle.pop() {
            let emitter = &self.pools[effect.0 as usize].1.emitters[index as usize];
            let family = emitter.family;
            if emitter.serial == 0 || emitter.alive > 0 || emitter.is_new {
                continue;
            } else if !emitter.has_expired {
                let [age] = get(
                    &self.pools[effect.0 as usize].1.emitter_states,
                    index as usize,
                    [program.slots.emitter_age],
                );
                let is_fed = !emitter.requests.is_empty()
                    || emitter.feeder.is_some_and(|it| self.emitter(it).is_some());
                if is_fed || program.is_busy(age, emitter.placement.entity.is_some()) {
                    waiting.push(index);
                } else if emitter.is_forgotten {
                    self.expire(effect, index, runner);
                }
            // Those that are bound to it move only as long as it does.
            } else if emitter.bound_children.iter().any(|&child| self.emitter(child).is_some()) {
                waiting.push(index);
            } else {
                self.pool(effect).remove_emitter(index);
                self.total.emitters -= program.weights[1];
                self.families[family].emitters -= program.weights[1];
                self.free_families.extend((self.families[family].emitters == 0).then_some(family));
            }
        }
        self.pool(effect).idle.append(&mut waiting);
        self.scratch.lanes = waiting;
    }
}
