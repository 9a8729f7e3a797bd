//! Runs one entity through its frames, with the command line as its host.

use molang_jit::pack::glam::{Mat4, Vec3};
use molang_jit::pack::{
    Appearance, Crowd, Effect, EffectKind, EntityType, ItemSlot, Particles, Play, PlayError, Pose, Resources,
    TraceEvent,
};
use molang_jit::{Engine, Entity, Name, Slot, State};

use crate::inputs::{Assignment, Assignments, Inputs};
use crate::preview::{Shot, Show};
use crate::reports::Reports;
use crate::settings::Settings;
use crate::suggest::did_you_mean;
use crate::timing::Timing;

/// The entity after one frame.
pub struct Frame<'a> {
    pub number: u32,
    pub time: f32,
    pub pose: Pose<'a>,
    pub appearance: Appearance<'a>,
    /// For each of its crowds.
    pub traces: &'a [Vec<TraceEvent>],
    crowd: &'a Crowd,
    equipment: &'a [Crowd],
}

impl Frame<'_> {
    /// The places in the pose of the bones that the body and the drawn models have, in order. If the
    /// geometry is missing, they are all that the type has.
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        let body = self.pose.body();
        let mut is_used = vec![body.bones().is_empty(); self.pose.channels().len()];
        for model in self.appearance.draws().filter_map(|draw| draw.model()).chain([body]) {
            model.bones().iter().for_each(|bone| is_used[bone.index()] = true);
        }
        is_used.into_iter().enumerate().filter_map(|(bone, is_used)| is_used.then_some(bone))
    }

    /// Each with its place in model space.
    pub fn effects(&self) -> impl Iterator<Item = (&Effect, Vec3)> {
        let placed = self.crowds().flat_map(Crowd::placed_effects);
        placed.map(|(_, effect, place)| (effect, place.w_axis.truncate()))
    }

    /// The entity's crowd, and then that of each attachable. Each has one entity.
    pub fn crowds(&self) -> impl Iterator<Item = &Crowd> {
        [self.crowd].into_iter().chain(self.equipment)
    }
}

/// All that plays.
pub struct Cast<'a> {
    pub resources: &'a Resources,
    pub entity_type: EntityType,
    pub equipment: Vec<(EntityType, ItemSlot)>,
    pub plays: Vec<Play>,
}

impl Cast<'_> {
    /// The entity's crowd, and those of its attachables.
    fn spawn(&self) -> anyhow::Result<(Crowd, Vec<Crowd>)> {
        let mut crowd = Crowd::new(&self.entity_type);
        let index = crowd.spawn(Entity(0));
        self.plays.iter().try_for_each(|play| crowd.play(index, play)).map_err(|error| match &error {
            PlayError::UnknownAnimation(name) => {
                let known =
                    self.entity_type.animations().map(|it| it.0).chain(self.resources.animation_ids());
                anyhow::anyhow!("{error}{}", did_you_mean(name, known))
            }
            _ => error.into(),
        })?;
        let attach = |((kind, slot), id): (&(EntityType, ItemSlot), u64)| {
            let mut held = Crowd::new(kind);
            let index = held.spawn(Entity(id));
            held.attach(index, Entity(0), *slot);
            held
        };
        Ok((crowd, self.equipment.iter().zip(1..).map(attach).collect()))
    }
}

pub struct Player<'a> {
    cast: Cast<'a>,
    timing: Timing,
    seed: u64,
    inputs: Inputs,
    /// An attachable has variables of its own, such as `v.has_trim`. These are its position, and a flag's slots in
    /// the entity and in it.
    of_equipment: Vec<(usize, Slot, Slot)>,
    reports: Reports,
    particle_reports: Reports,
}

impl<'a> Player<'a> {
    /// Compiles the values of the flags, and warns of those that nothing reads.
    pub fn new(
        engine: &Engine,
        cast: Cast<'a>,
        timing: Timing,
        settings: &Settings,
        assignments: &Assignments,
    ) -> anyhow::Result<Self> {
        // This compiles the played animations, whose reads then count.
        cast.spawn()?;
        let (entity_type, layout) = (&cast.entity_type, cast.entity_type.layout());
        let inputs = assignments.compile(engine, &settings.options().layout(layout))?;
        let read_by_held =
            cast.equipment.iter().flat_map(|(kind, _)| [kind.reads(), kind.reads_of_others()].concat());
        // Its particles ask it too, in their own scripts and in those that it starts them with.
        let mut particles = Particles::new(cast.resources);
        let effects =
            Vec::from_iter(entity_type.effects().filter_map(|effect| particles.effect(effect.id.as_ref()?)));
        let of_particles =
            effects.iter().flat_map(|&effect| particles.reads(effect)).filter(|name| name.query().is_some());
        let scripts = entity_type
            .effects()
            .filter_map(|effect| engine.compile(effect.pre_effect_script.as_ref()?).ok());
        let scripts = Vec::from_iter(scripts);
        let of_particles = of_particles.chain(scripts.iter().flat_map(|script| script.reads()));
        let read: Vec<_> =
            inputs.reads().chain(entity_type.reads()).chain(read_by_held).chain(of_particles).collect();
        assignments.warn_unread(entity_type.id(), &read);
        let mut of_equipment = Vec::new();
        for Assignment { target, .. } in &assignments.variables {
            for (held, (kind, _)) in cast.equipment.iter().enumerate() {
                of_equipment.push((held, layout.slot(&target.name)?, kind.layout().slot(&target.name)?));
            }
        }
        Ok(Self {
            cast,
            timing,
            seed: settings.seed,
            inputs,
            of_equipment,
            reports: Reports::default(),
            particle_reports: Reports::default(),
        })
    }

    pub fn entity_type(&self) -> &EntityType {
        &self.cast.entity_type
    }

    /// Plays every frame on a new entity. Each call gives the same frames.
    pub fn play(&mut self, mut each: impl FnMut(&Frame<'_>) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let layout = self.cast.entity_type.layout();
        let (life_time, delta_time) = (layout.slot("q.life_time")?, layout.slot("q.delta_time")?);
        let ((mut crowd, mut equipment), index) = (self.cast.spawn()?, 0);
        crowd.states_mut().seed(index, self.seed);
        // A new entity has only the defaults that its own scripts read, and the flags may read more.
        for name in self.inputs.reads() {
            let default = self.cast.entity_type.default_of(name).filter(|_| name.query().is_some());
            default.into_iter().for_each(|value| crowd.states_mut().set(index, name.slot(), value));
        }
        // The flags have random numbers of their own, so that they do not disturb the entity's.
        let mut host = State::new(layout, Entity::NONE);
        host.seed(!self.seed);
        let inputs = self.inputs.resolve(layout);
        let (reads, writes) =
            (Vec::from_iter(self.inputs.reads().map(Name::slot)), Vec::from_iter(inputs.writes()));

        for number in 0..self.timing.frames {
            let time = self.timing.time(number);
            let states = crowd.states_mut();
            states.set(index, life_time, time);
            states.set(index, delta_time, self.timing.step(number));
            for &slot in &reads {
                match states.get(index, slot) {
                    Some(value) => host.set(slot, value),
                    None => host.unset(slot),
                }
            }
            inputs.apply(&mut host, &());
            for (slot, value) in writes.iter().filter_map(|&slot| Some((slot, host.get(slot)?))) {
                states.set(index, slot, value);
            }
            for &(held, from, to) in &self.of_equipment {
                host.get(from).into_iter().for_each(|value| equipment[held].states_mut().set(0, to, value));
            }

            crowd.update_poses(&());
            for held in &mut equipment {
                held.follow(&mut crowd, &());
                held.update_poses(&());
                held.update_appearances(&());
                held.states_mut()
                    .take_reports()
                    .for_each(|(_, report)| self.reports.of_entity(number, &report));
            }
            crowd.update_appearances(&());
            for report in host.take_reports().chain(crowd.states_mut().take_reports().map(|(_, it)| it)) {
                self.reports.of_entity(number, &report);
            }
            let crowds = [&mut crowd].into_iter().chain(&mut equipment);
            let traces = &Vec::from_iter(crowds.map(|crowd| crowd.take_trace(0)));
            let (pose, appearance) = (crowd.pose(index), crowd.appearance(index));
            each(&Frame { number, time, pose, appearance, traces, crowd: &crowd, equipment: &equipment })?;
        }
        Ok(())
    }
}

impl Show for Player<'_> {
    fn timing(&self) -> Timing {
        self.timing
    }

    fn shoot(&mut self, each: &mut dyn FnMut(&Shot<'_>) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let (timing, mut particles) = (self.timing, Particles::new(self.cast.resources));
        let mut reports = std::mem::take(&mut self.particle_reports);
        particles.seed(self.seed);
        self.play(|frame| {
            frame.crowds().for_each(|crowd| {
                particles.follow(crowd, &[Mat4::from_scale(Vec3::splat(1.0 / 16.0)).into()])
            });
            particles.update(timing.step(frame.number), &(), Some(&mut crate::particles::Floor));
            reports.of_particles(frame.number, &mut particles);
            each(&Shot { number: frame.number, crowds: frame.crowds().collect(), particles: &particles })
        })?;
        self.particle_reports = reports;
        Ok(())
    }
}

/// The word for a kind of effect, in tables and in JSON.
pub fn effect_label(kind: EffectKind) -> &'static str {
    match kind {
        EffectKind::Particle => "particle",
        EffectKind::Sound => "sound",
        _ => "event",
    }
}
