//! Runs the events that emitters and particles fire, and carries out what they ask for.

use std::fmt;
use std::sync::Arc;

use glam::Vec3;

use super::compile::{Action, Phase};
use super::emitter::Request;
use super::pool::{Pool, Runner};
use super::system::System;
use super::{EffectId, EmitterId, Placement};
use crate::Report;
use crate::pack::defs::Name;
use crate::pack::defs::particle::{Child, ChildKind};
use crate::runtime::Tile;
use crate::syntax::Excerpt;

/// A sound that an effect's event starts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sound {
    /// The name of the sound event.
    pub name: Arc<str>,
    /// Where in the world.
    pub position: Vec3,
}

/// Something that an effect has to tell its host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParticleReport {
    /// What one of its scripts reported.
    Script(Report),
    /// An event's `log`.
    Log(Arc<str>),
    /// No loaded pack has it.
    Unknown,
    /// It, or a pre-effect script for it, is too large to compile. The text says which limit it passes.
    LeftOut(Arc<str>),
    /// Some of its particles were not born: see [`Limits::particles`](crate::Limits::particles).
    TooManyParticles,
    /// It was not started: see [`Limits::emitters`](crate::Limits::emitters).
    TooManyEmitters,
    /// It was not started: see [`Limits::effect_depth`](crate::Limits::effect_depth).
    TooDeep,
    /// Some of its events did not run: see [`Limits::update_events`](crate::Limits::update_events).
    TooManyEvents,
}

impl fmt::Display for ParticleReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Script(report) => return report.fmt(f),
            Self::Log(text) => return write!(f, "log: {}", Excerpt(text)),
            Self::LeftOut(problem) => problem,
            Self::Unknown => "no loaded pack has this effect",
            Self::TooManyParticles => {
                "some particles were not born (limits `particles`, `emitter_particles` and `update_births`)"
            }
            Self::TooManyEmitters => "an emitter was not started (limits `emitters` and `child_emitters`)",
            Self::TooDeep => "effects start each other too deeply (limit `effect_depth`)",
            Self::TooManyEvents => "some events did not run (limit `update_events`)",
        })
    }
}

/// What fires an event, by its lane.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Emitter(u32),
    Particle(usize),
    /// A particle that has hit something at this velocity.
    Contact(usize, Vec3),
}

impl Pool {
    fn emitter_of(&self, source: Source) -> u32 {
        match source {
            Source::Emitter(index) => index,
            Source::Particle(at) | Source::Contact(at, _) => self.owners[at],
        }
    }
}

impl System {
    pub fn report(&mut self, effect: &Arc<str>, report: ParticleReport) {
        const MOST: usize = 128;
        if self.reports.len() < MOST
            && !self.reports.iter().any(|known| known.1 == report && known.0 == *effect)
        {
            self.reports.push((effect.clone(), report));
        }
    }

    pub fn report_of(&mut self, effect: EffectId, report: ParticleReport) {
        self.report(&self.name(effect).clone(), report);
    }

    pub fn request(&mut self, id: EmitterId, request: Request) {
        match self.emitter(id).map(|emitter| emitter.requests.len() < self.limits().emitter_particles) {
            Some(true) => self.pool(id.effect).request(id.index, request),
            Some(false) => self.report_of(id.effect, ParticleReport::TooManyParticles),
            None => {}
        }
    }

    /// It expires in the next update that finds it with nothing left to do, as do those that move with it.
    pub fn stop(&mut self, id: EmitterId) {
        self.with_bound(id, &mut |system, id| {
            let emitter = system.emitter_mut(id);
            if !emitter.has_expired && !std::mem::replace(&mut emitter.is_stopped, true) {
                system.pool(id.effect).stopped.push(id.index);
            }
        });
    }

    pub fn expire(&mut self, effect: EffectId, index: u32, runner: Runner<'_>) {
        let pool = self.pool(effect);
        if !std::mem::replace(&mut pool.emitters[index as usize].has_expired, true) {
            pool.set_phase(index, Phase::Expired);
            pool.idle.push(index);
            if !pool.program.definition.emitter.events.expiration.is_empty() {
                let definition = pool.program.definition.clone();
                self.fire_all(effect, &definition.emitter.events.expiration, Source::Emitter(index), runner);
            }
        }
    }

    pub fn fire_all(&mut self, effect: EffectId, names: &[Name], source: Source, runner: Runner<'_>) {
        for name in names {
            let event = self.pool(effect).program.definition.events.index_of(&name.text);
            if !self.fire(effect, event, source, runner) {
                break;
            }
        }
    }

    /// Counts work against the update's events, and gives whether there is room for it.
    fn afford(&mut self, effect: EffectId, cost: usize) -> bool {
        let left = self.scratch.events_left.checked_sub(cost);
        self.scratch.events_left = left.unwrap_or(0);
        if left.is_none() {
            self.report_of(effect, ParticleReport::TooManyEvents);
        }
        left.is_some()
    }

    /// Gives whether the update has room for more events. One that does not exist only counts.
    fn fire(&mut self, effect: EffectId, event: Option<usize>, source: Source, runner: Runner<'_>) -> bool {
        let program = self.pool(effect).program.clone();
        let has_room = self.afford(effect, program.weights[1]);
        let Some(event) = event.filter(|_| has_room) else { return has_room };
        let (mut actions, pool) = (std::mem::take(&mut self.scratch.actions), self.pool(effect));
        let index = pool.emitter_of(source);
        if let Source::Particle(at) | Source::Contact(at, _) = source {
            let own = smallvec::SmallVec::<_, 6>::from_iter(program.slots.of_particle());
            pool.emitter_states.copy_slots(index as usize, &own, &pool.particles, at);
        }
        pool.emitter_states.with_tile_of(index as usize, |Tile { table, peers, .. }, lane| {
            let tile = Tile { table, peers, signals: Some(&mut actions), out: &mut [] };
            program.events[event].run_lane(runner.host(), tile, lane, &mut []);
        });
        pool.mark_stale(index);
        let has_room =
            actions.drain().all(|signal| self.act(effect, &program.actions[signal.0 as usize], source));
        self.scratch.actions = actions;
        has_room
    }

    /// Carries out what an event asks for. Gives whether the update had room for it.
    pub fn act(&mut self, effect: EffectId, action: &Action, source: Source) -> bool {
        if !self.afford(effect, 1) {
            return false;
        }
        let pool = self.pool(effect);
        let index = pool.emitter_of(source);
        let (position, velocity) = match source {
            Source::Emitter(_) => (pool.emitters[index as usize].placement.position, Vec3::ZERO),
            Source::Particle(at) => pool.in_world(at),
            Source::Contact(at, velocity) => (pool.in_world(at).0, velocity),
        };
        let parent = EmitterId { effect, index, serial: pool.emitters[index as usize].serial };
        match action {
            Action::Sound(name) => self.sounds.push(Sound { name: name.clone(), position }),
            Action::Log(text) => self.report_of(effect, ParticleReport::Log(text.clone())),
            Action::Child(child) => _ = self.start_child(parent, child, position, velocity),
        }
        true
    }

    fn start_child(
        &mut self,
        parent: EmitterId,
        child: &Child,
        position: Vec3,
        velocity: Vec3,
    ) -> Option<()> {
        let effect = self.effect_or_report(&child.effect.text)?;
        let (script, free) = (child.pre_effect.as_ref(), Placement::at(position));
        let id = match child.kind {
            ChildKind::Emitter => self.start(effect, free, Some(parent), script)?,
            ChildKind::EmitterBound => {
                let placement = Placement { position, ..self.emitter_mut(parent).placement };
                let id = self.start(effect, placement, Some(parent), script)?;
                self.adopt(parent, id, |parent| &mut parent.bound_children);
                id
            }
            ChildKind::Particle | ChildKind::ParticleWithVelocity => {
                let is_manual = self.pool(effect).program.slots.requests.is_some();
                let is_open = |&id: &EmitterId| {
                    id.effect == effect && self.emitter(id).is_some_and(|it| !it.has_expired)
                };
                let known = self.emitter(parent)?.manual_children.iter().copied().find(is_open);
                let id = known.or_else(|| {
                    let id = self.start(effect, free, Some(parent), script)?;
                    is_manual.then(|| self.adopt(parent, id, |parent| &mut parent.manual_children));
                    Some(id)
                })?;
                self.emitter_mut(id).feeder = is_manual.then_some(parent);
                self.request(
                    id,
                    (Some(position), if child.kind == ChildKind::Particle { Vec3::ZERO } else { velocity }),
                );
                id
            }
        };
        self.emitter_mut(id).is_forgotten = true;
        Some(())
    }

    /// Adds a child to one of its parent's lists, and takes out those that are gone.
    fn adopt(
        &mut self,
        parent: EmitterId,
        child: EmitterId,
        list: fn(&mut super::emitter::Emitter) -> &mut Vec<EmitterId>,
    ) {
        let mut children = std::mem::take(list(self.emitter_mut(parent)));
        if children.len() == children.capacity() {
            children.retain(|&known| self.emitter(known).is_some());
        }
        children.push(child);
        *list(self.emitter_mut(parent)) = children;
    }

    pub fn effect_or_report(&mut self, id: &Arc<str>) -> Option<EffectId> {
        if self.packs.definitions.particles.get(id).is_none() {
            self.report(id, ParticleReport::Unknown);
        }
        self.effect(id)
    }
}
