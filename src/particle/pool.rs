//! The emitters of one effect, and their particles.
//!
//! An emitter keeps its lane, so that particles can name it. A dead particle's lane goes to the last one.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use hashbrown::HashMap;

use super::compile::{Phase, Program};
use super::emitter::{Emitter, Request};
use super::{Instance, Placement};
use crate::engine::Unit;
use crate::runtime::{Batch, Destination, Entity, Host, Report, Slot, SlotId, TILE, Value, Word};

/// The host of an update, and whether threads may share it.
#[derive(Clone, Copy)]
pub(super) enum Runner<'a> {
    Here(&'a dyn Host),
    #[cfg(feature = "rayon")]
    Threads(&'a (dyn Host + Sync)),
}

impl Runner<'_> {
    pub fn host(&self) -> &dyn Host {
        match *self {
            Self::Here(host) => host,
            #[cfg(feature = "rayon")]
            Self::Threads(host) => host,
        }
    }

    pub fn run(self, unit: &Arc<Unit>, batch: &mut Batch, to: Destination<'_>) {
        match self {
            Self::Here(host) => unit.run_batch(batch, host, to),
            #[cfg(feature = "rayon")]
            Self::Threads(host) => unit.par_run_batch(batch, host, to),
        }
    }
}

pub(super) struct Pool {
    pub program: Arc<Program>,
    /// By lane.
    pub emitters: Vec<Emitter>,
    pub emitter_states: Batch,
    pub free: Vec<u32>,
    /// Those that wait for their first update, with their lanes inactive, and those that are having it.
    new: Vec<u32>,
    pub starting: Vec<u32>,
    /// Those that have moved since the last update, and those that have been stopped.
    pub moved: Vec<u32>,
    pub stopped: Vec<u32>,
    /// Those that may have nothing left to do.
    pub idle: Vec<u32>,
    /// By emitter: its particles' copies of its variables are out of date.
    pub is_stale: Vec<bool>,
    pub has_stale: bool,
    /// Some emitter's particles have had a space that is not the world's.
    pub has_spaces: bool,

    pub particles: Batch,
    /// By particle: its emitter, and its place in the order of births.
    pub owners: Vec<u32>,
    pub serials: Vec<u64>,
    pub born: u64,
    /// By particle, as of the last update.
    pub instances: Vec<Instance>,
    /// By the address of the script, which is kept so that it stays its own.
    pub pre_effects: HashMap<usize, (Arc<crate::pack::defs::Script>, Option<Arc<Unit>>)>,
    /// Those of emitters and particles that are gone.
    pub reports: Vec<Report>,
    /// How many of the layout's slots have been searched, and the inputs among them.
    inputs: (usize, Vec<SlotId>),
}

/// One lane's slots, as numbers.
pub(super) fn get<const N: usize>(batch: &Batch, index: usize, slots: [SlotId; N]) -> [f32; N] {
    let (table, lane) = batch.lane(index);
    slots.map(|slot| table.word(slot, lane).float())
}

pub(super) fn put<const N: usize>(
    batch: &mut Batch,
    index: usize,
    slots: [SlotId; N],
    values: impl Into<[f32; N]>,
) {
    let (table, lane) = batch.lane_mut(index);
    slots.into_iter().zip(values.into()).for_each(|(slot, value)| table.put(slot, lane, Word::number(value)));
}

/// Replaces `found` with the lanes in which a slot is not 0, in order.
pub(super) fn find_set(batch: &Batch, slot: SlotId, found: &mut Vec<u32>) {
    const RUN: usize = 16;
    found.clear();
    for (tile, table) in batch.tiles().iter().enumerate() {
        for (run, values) in table.column(slot).chunks(RUN).enumerate() {
            if values.iter().fold(0, |any, value| any | value.to_bits()) != 0 {
                let lanes = (tile * TILE + run * RUN..).zip(values).filter(|lane| *lane.1 != 0.0);
                found.extend(lanes.map(|lane| lane.0 as u32));
            }
        }
    }
}

/// Moves reports to `kept`, but for those that are there already.
fn keep_reports(reports: impl Iterator<Item = Report>, kept: &mut Vec<Report>) {
    const MOST: usize = 64;
    for report in reports {
        if kept.len() < MOST && !kept.contains(&report) {
            kept.push(report);
        }
    }
}

impl Pool {
    pub fn new(program: Program) -> Self {
        let (emitters, free, new, starting, moved, stopped, idle, is_stale, has_stale, has_spaces) =
            Default::default();
        let (owners, serials, born, instances, pre_effects, reports) = Default::default();
        let [emitter_states, particles] = [(); 2].map(|()| Batch::new(&program.layout));
        let program = program.into();
        Self {
            inputs: Default::default(),
            program,
            emitters,
            emitter_states,
            free,
            new,
            starting,
            moved,
            stopped,
            idle,
            is_stale,
            has_stale,
            has_spaces,
            particles,
            owners,
            serials,
            born,
            instances,
            pre_effects,
            reports,
        }
    }

    /// Adds an emitter, and gives its lane.
    pub fn add_emitter(&mut self, serial: u64, seed: u64, placement: Placement) -> u32 {
        let (template, entity) = (&self.program.template, placement.entity.unwrap_or(Entity::NONE));
        let index = self.free.pop().unwrap_or(self.emitters.len() as u32);
        let at = index as usize;
        self.emitter_states.put_anonymous(at, template.table_ref(), 0, entity, seed);
        if at == self.emitters.len() {
            self.emitters.push(Emitter::default());
            self.is_stale.push(false);
        }
        // The lists of the lane's last emitter are empty, and keep their room.
        let Emitter { requests, bound_children, manual_children, .. } =
            std::mem::take(&mut self.emitters[at]);
        self.emitters[at] = Emitter {
            serial,
            seed,
            placement,
            is_new: true,
            requests,
            bound_children,
            manual_children,
            ..Emitter::default()
        };
        self.place(index, placement);
        self.emitter_states.set_active(at, false);
        self.new.push(index);
        if self.program.slots.requests.is_some() {
            self.request(index, (None, Vec3::ZERO));
            self.emitters[at].has_plain_request = true;
        }
        index
    }

    /// Lets the emitters that have been added so far take part in an update.
    pub fn admit(&mut self) {
        self.new.iter().for_each(|&index| self.emitter_states.set_active(index as usize, true));
        self.starting.append(&mut self.new);
    }

    pub fn set(&mut self, index: u32, slot: Slot, value: Value) {
        self.emitter_states.set(index as usize, slot, value);
        if self.emitters[index as usize].alive > 0 {
            self.mark_stale(index);
        }
    }

    /// Gives an emitter those of its inputs that the entity at `at` of `states` has too.
    pub fn take_inputs(&mut self, index: u32, states: &Batch, at: usize) {
        let program = self.program.clone();
        let (layout, (known, mut inputs)) = (&program.layout, std::mem::take(&mut self.inputs));
        let slots = layout.len();
        let added = (known..slots).map(|index| SlotId(index as u32));
        inputs.extend(
            added.filter(|&slot| slot != program.slots.delta_time && layout.name(slot).query().is_some()),
        );
        for name in inputs.iter().map(|&slot| layout.name(slot)) {
            states.get_public(at, name).into_iter().for_each(|value| self.set(index, name.slot(), value));
        }
        self.inputs = (slots, inputs);
    }

    pub fn remove_emitter(&mut self, index: u32) {
        let (at, emitter) = (index as usize, &mut self.emitters[index as usize]);
        emitter.serial = 0;
        if emitter.is_stopped {
            self.stopped.retain(|&stopped| stopped != index);
        }
        emitter.requests.clear();
        emitter.bound_children.clear();
        emitter.manual_children.clear();
        keep_reports(self.emitter_states.take_reports_of(at), &mut self.reports);
        put(&mut self.emitter_states, at, [self.program.slots.births], [0.0]);
        self.emitter_states.set_active(at, false);
        self.free.push(index);
    }

    pub fn place(&mut self, index: u32, placement: Placement) {
        let (at, Program { definition, slots, .. }) = (index as usize, &*self.program);
        let emitter = &mut self.emitters[at];
        let (step, events) = (placement.position.distance(emitter.placement.position), &definition.emitter);
        if step > 0.0
            && step.is_finite()
            && !(events.at_distances.is_empty() && events.at_intervals.is_empty())
        {
            self.moved.extend((emitter.travelled[0] == emitter.travelled[1]).then_some(index));
            emitter.travelled[0] += step;
        }
        emitter.place(placement, definition);
        self.has_spaces |= emitter.to_world != Affine3A::IDENTITY;
        put(&mut self.emitter_states, at, [slots.is_bound], [placement.entity.is_some().into()]);
        slots.half_box.inspect(|&half| put(&mut self.emitter_states, at, half, placement.entity_size / 2.0));
    }

    pub fn request(&mut self, index: u32, request: Request) {
        let emitter = &mut self.emitters[index as usize];
        if let Some(slot) =
            self.program.slots.requests.filter(|_| !emitter.has_expired && !emitter.is_stopped)
        {
            if std::mem::take(&mut emitter.has_plain_request) {
                emitter.requests.clear();
            }
            emitter.requests.push(request);
            put(&mut self.emitter_states, index as usize, [slot], [emitter.requests.len() as f32]);
        }
    }

    pub fn is_in(&self, index: u32, phase: Phase) -> bool {
        get(&self.emitter_states, index as usize, [self.program.slots.phase]) == [phase.code()]
    }

    pub fn set_phase(&mut self, index: u32, phase: Phase) {
        put(&mut self.emitter_states, index as usize, [self.program.slots.phase], [phase.code()]);
    }

    pub fn mark_stale(&mut self, index: u32) {
        (self.is_stale[index as usize], self.has_stale) = (true, true);
    }

    /// Adds particles that are yet to be born, as copies of their emitter.
    pub fn add_particles(&mut self, index: u32, count: usize) {
        let (emitter, (table, lane)) =
            (&mut self.emitters[index as usize], self.emitter_states.lane(index as usize));
        for _ in 0..count {
            (emitter.born, self.born) = (emitter.born + 1, self.born + 1);
            let seed = emitter.seed.wrapping_add(emitter.born.wrapping_mul(0xd134_2543_de82_ef95));
            self.particles.put_anonymous(self.owners.len(), table, lane, table.entity(lane), seed);
            self.owners.push(index);
            self.serials.push(self.born);
        }
        emitter.alive += count as u32;
        put(&mut self.emitter_states, index as usize, [self.program.slots.alive], [emitter.alive as f32]);
    }

    /// Takes a newborn from its emitter's space to its own.
    pub fn place_newborn(&mut self, at: usize, (position, added): Request) {
        let (Program { definition, slots, .. }, emitter) =
            (&*self.program, &self.emitters[self.owners[at] as usize]);
        let Placement { velocity, entity, .. } = emitter.placement;
        let added =
            added + if entity.is_some() && definition.emitter.local.velocity { velocity } else { Vec3::ZERO };
        let shift = position.map_or(Vec3::ZERO, |position| position - emitter.placement.position);
        // The way back from the world is the transpose, as no space is scaled.
        let from_world = |vector: Vec3| emitter.to_world.matrix3.transpose() * vector;
        let mut change = |slots, to: &dyn Fn(Vec3) -> Vec3| {
            let old = get(&self.particles, at, slots);
            put(&mut self.particles, at, slots, to(old.into()));
        };
        change(slots.position, &|own| emitter.to_particles.transform_point3(own) + from_world(shift));
        slots.origin.inspect(|&slots| change(slots, &|_| from_world(shift)));
        if emitter.placement.rotation != glam::Quat::IDENTITY || added != Vec3::ZERO {
            change(slots.velocity, &|own| emitter.to_particles.transform_vector3(own) + from_world(added));
            slots
                .direction
                .inspect(|&slots| change(slots, &|own| emitter.to_particles.transform_vector3(own)));
        }
    }

    /// A particle's position and velocity in the world.
    pub fn in_world(&self, at: usize) -> (Vec3, Vec3) {
        let (slots, to_world) = (&self.program.slots, &self.emitters[self.owners[at] as usize].to_world);
        let [position, velocity] =
            [slots.position, slots.velocity].map(|slots| Vec3::from(get(&self.particles, at, slots)));
        (to_world.transform_point3(position), to_world.transform_vector3(velocity))
    }

    pub fn sort_oldest_first(&self, particles: &mut [u32]) {
        particles.sort_unstable_by_key(|&at| self.serials[at as usize]);
    }

    /// Removes a particle, and gives its emitter's family.
    pub fn remove_particle(&mut self, at: usize) -> usize {
        keep_reports(self.particles.take_reports_of(at), &mut self.reports);
        self.particles.swap_drop(at);
        self.serials.swap_remove(at);
        let index = self.owners.swap_remove(at);
        let emitter = &mut self.emitters[index as usize];
        emitter.alive -= 1;
        put(&mut self.emitter_states, index as usize, [self.program.slots.alive], [emitter.alive as f32]);
        self.idle
            .extend((emitter.alive == 0 && (emitter.has_expired || emitter.is_forgotten)).then_some(index));
        emitter.family
    }

    pub fn take_reports(&mut self) -> impl Iterator<Item = Report> {
        for batch in [&mut self.emitter_states, &mut self.particles] {
            keep_reports(batch.take_reports().map(|(_, report)| report), &mut self.reports);
        }
        self.reports.drain(..)
    }
}
