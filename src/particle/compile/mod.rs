//! Compiles an effect into functions: two for emitters, three passes for particles, and one for each event.
//!
//! None of them knows where an emitter is. Particles move in a space of their own, which `emitter` relates
//! to the world's.

mod curves;
mod emitter;
mod event;
mod look;
mod particle;
mod shape;
mod slots;
mod writer;

use std::cell::RefCell;
use std::sync::Arc;

use hashbrown::HashSet;

pub(super) use self::event::Action;
pub(super) use self::slots::{Phase, Slots};
use self::writer::{SHORT_LOOP, Uses, Writer};
use crate::engine::Unit;
use crate::entity::LoadedPacks;
use crate::model::Material;
use crate::pack::defs::particle::ParticleEffect;
use crate::pack::defs::{Molang, Name};
use crate::pack::problem::Quoted;
use crate::pack::{Problem, ProblemCode};
use crate::runtime::{Entity, Layout, Routine, SlotId, SlotKind, State};
use crate::scripts::Scripts;
use crate::stack;

/// A particle counts once more against the limits for each so many instructions, and steps of its loops.
const INSTRUCTIONS_PER_WEIGHT: usize = 1000;
const STEPS_PER_WEIGHT: usize = 16;

/// A signal counts as this many instructions.
const SIGNAL_SIZE: usize = 50;

/// The names that pre-effect scripts may add to an effect together, and the size of one. They do not count
/// towards its weights.
const PRE_EFFECT_NAMES: usize = 256;
const PRE_EFFECT_SIZE: usize = 20_000;

/// One function that runs for each particle.
pub(super) struct Pass {
    pub unit: Arc<Unit>,
    /// One particle reads what an older one has written, so they take turns.
    pub is_serial: bool,
    /// The slots that it reads, and that each update of an emitter may change.
    pub changing: Vec<SlotId>,
    /// The slots that it writes, and that something may read later.
    pub lasting: Vec<SlotId>,
}

/// An effect, compiled.
pub(super) struct Program {
    pub definition: Arc<ParticleEffect>,
    pub material: Material,
    pub layout: Layout,
    pub slots: Slots,
    pub template: State,
    /// For emitters.
    pub start: Arc<Unit>,
    pub update: Arc<Unit>,
    pub birth: Pass,
    pub step: Pass,
    pub draw: Pass,
    /// The slots of an emitter that its particles read after their birth.
    pub shared: Vec<SlotId>,
    /// By the event's place in the definition. Each runs on an emitter.
    pub events: Vec<Arc<Unit>>,
    /// By the signal of any function.
    pub actions: Vec<Action>,
    /// How many each particle, and each emitter, counts for against the limits.
    pub weights: [usize; 2],
    /// The limit on names for pre-effect scripts.
    pre_effect_names: usize,
}

impl Program {
    pub fn new(packs: &LoadedPacks, id: &Name, definition: &Arc<ParticleEffect>) -> Result<Self, Problem> {
        let limits = &packs.analyser.core.limits;
        stack::on_new_stack(limits.depth.saturating_mul(curves::MOST_NESTED + 2), || {
            let layout = Layout::new();
            let material = packs.material(definition.material_name());
            let scripts = Scripts::new(&packs.analyser, &packs.options, &layout, limits.entity_size);
            Self::build(&scripts, definition, material).filter(|_| !scripts.meter.is_spent()).ok_or_else(
                || {
                    let message = format!("{} {}, and is left out", Quoted(&id.text), scripts.limit_passed());
                    Problem::error(ProblemCode::LimitExceeded, id.location.clone(), message)
                },
            )
        })
    }

    fn build<'a>(
        scripts: &Scripts<'a>,
        definition: &'a Arc<ParticleEffect>,
        material: Material,
    ) -> Option<Self> {
        let (effect, layout) = (&**definition, scripts.layout);
        scripts.include(effect, None);
        scripts.keep_temps();
        let (slots, actions) = (Slots::new(scripts, effect), RefCell::default());
        let function = |body: &mut dyn FnMut(&Writer<'_, 'a, '_>)| {
            Writer::function(scripts, Some(effect), (&slots, &actions), body)
        };
        let (start, update) =
            (function(&mut |w| w.start_emitter(effect))?, function(&mut |w| w.update_emitter(effect))?);
        let birth = function(&mut |w| w.birth(effect))?;
        let (step, draw) = (function(&mut |w| w.step(effect))?, function(&mut |w| w.draw(effect))?);
        let events = effect.events.values().map(|event| function(&mut |w| w.event(event)));
        let events: Vec<_> = events.collect::<Option<_>>()?;

        // What a function may read of the emitter's table before it has written it.
        let exposed = |(unit, uses): &(Arc<Unit>, Uses)| -> HashSet<SlotId> {
            let of_host = unit.function().reads(layout).filter(|&slot| {
                let kind = layout.info(slot).kind;
                matches!(kind, SlotKind::Input | SlotKind::Context) && slot != slots.delta_time
                    || slots.is_emitters(slot)
            });
            of_host.chain(variable_slots(layout, &uses.exposed)).collect()
        };
        let all = [&update, &birth, &step, &draw].into_iter().chain(&events);
        let read_later: HashSet<_> =
            variable_slots(layout, &all.flat_map(|it| it.1.exposed.iter().cloned()).collect()).collect();
        let written =
            |unit: &Unit| -> HashSet<_> { unit.function().writes().map(|slot| layout.root(slot)).collect() };
        // The plain build takes turns with every variable.
        let every_variable =
            layout.names().filter(|name| name.info().kind == SlotKind::Variable).map(|name| name.slot().id);
        let every_variable = (!scripts.optimises()).then(|| Vec::from_iter(every_variable));
        let written_by_update = written(&update.0);
        let pass = |function @ (unit, uses): &(Arc<Unit>, Uses)| {
            let (reads, writes) = (exposed(function), written(unit));
            let lasting: Vec<_> =
                read_later.iter().copied().filter(|&slot| writes.contains(&layout.root(slot))).collect();
            let is_own = |slot: &SlotId| {
                !reads.contains(slot) && uses.definite.contains(layout.name(layout.root(*slot)).key())
            };
            let changing = reads
                .iter()
                .copied()
                .filter(|&slot| written_by_update.contains(&layout.root(slot)))
                .collect();
            let is_serial = every_variable.is_some() || !lasting.iter().all(is_own);
            Pass {
                unit: unit.clone(),
                is_serial,
                changing,
                lasting: every_variable.clone().unwrap_or(lasting),
            }
        };
        let weight = |functions: &mut dyn Iterator<Item = &(Arc<Unit>, Uses)>| {
            let steps =
                scripts.core.limits.particle_work as usize / STEPS_PER_WEIGHT * INSTRUCTIONS_PER_WEIGHT;
            let sizes = functions.map(|(unit, uses)| {
                let function = unit.function();
                let signals =
                    function.sites.iter().filter(|site| matches!(site.routine, Routine::Raise(_))).count();
                let own = function.insts.len() + signals * SIGNAL_SIZE;
                match function.has_loop {
                    true if uses.has_long_loop => own + steps,
                    true => own * SHORT_LOOP / 4,
                    false => own,
                }
            });
            1 + (sizes.sum::<usize>() + 8 * layout.len()) / INSTRUCTIONS_PER_WEIGHT
        };

        let weights = [
            weight(&mut [&birth, &step, &draw].into_iter()),
            weight(&mut [&start, &update].into_iter().chain(&events)),
        ];

        let mut template = State::new(layout, Entity::NONE);
        for (kind, name) in [(SlotKind::Variable, "entity_scale"), (SlotKind::Input, "is_alive")] {
            layout.find(kind, name).inspect(|&slot| template.set(layout.handle(slot), 1.0));
        }
        Some(Program {
            shared: exposed(&step).union(&exposed(&draw)).copied().collect(),
            weights,
            birth: pass(&birth),
            step: pass(&step),
            draw: pass(&draw),
            definition: definition.clone(),
            material,
            layout: layout.clone(),
            start: start.0,
            update: update.0,
            events: events.into_iter().map(|event| event.0).collect(),
            slots,
            template,
            actions: actions.into_inner(),
            pre_effect_names: layout.size() + PRE_EFFECT_NAMES,
        })
    }

    /// A script that runs on a new emitter before its first loop, unless it is too large.
    pub fn pre_effect(&self, packs: &LoadedPacks, script: &Molang) -> Option<Arc<Unit>> {
        let limits = &packs.analyser.core.limits;
        stack::with_room(limits.depth, || {
            let scripts = Scripts::new(&packs.analyser, &packs.options, &self.layout, PRE_EFFECT_SIZE)
                .with_most_names(self.pre_effect_names);
            let (unit, _) = Writer::function(&scripts, None, (&self.slots, &RefCell::default()), &mut |w| {
                w.run(Some(script))
            })?;
            scripts.into_problems().is_empty().then_some(unit)
        })
    }

    pub fn units(&self) -> impl Iterator<Item = &Arc<Unit>> {
        [&self.start, &self.update, &self.birth.unit, &self.step.unit, &self.draw.unit].into_iter()
    }

    pub fn reads(&self) -> Vec<crate::Name<'_>> {
        let slots = self.units().chain(&self.events).flat_map(|unit| unit.function().reads(&self.layout));
        self.start.names(slots.filter(|&slot| slot != self.slots.delta_time))
    }

    /// Whether an emitter of this age may yet do something by itself that can be seen, or is sure to expire.
    pub fn is_busy(&self, age: f32, is_bound: bool) -> bool {
        let (emitter, is_script) =
            (&self.definition.emitter, |field| matches!(field, &Some(Molang::Source(_))));
        let travels = !emitter.at_distances.is_empty() || !emitter.at_intervals.is_empty();
        self.is_timed()
            || emitter.steady.is_some()
            || emitter.events.timeline.last().is_some_and(|last| age <= last.0)
            || travels && is_bound
            || emitter.instant.is_some() && is_script(&emitter.activation)
            || !emitter.events.expiration.is_empty() && is_script(&emitter.expiration)
    }

    pub fn is_timed(&self) -> bool {
        self.definition.emitter.once.is_some() || self.definition.emitter.looping.is_some()
    }
}

/// The slots of some variables, with their members.
fn variable_slots(layout: &Layout, names: &HashSet<Box<str>>) -> impl Iterator<Item = SlotId> + use<> {
    let mut slots: Vec<_> = names.iter().filter_map(|name| layout.find(SlotKind::Variable, name)).collect();
    let mut done = 0;
    while let Some(&slot) = slots.get(done) {
        slots.extend(layout.members(slot));
        done += 1;
    }
    slots.into_iter()
}
