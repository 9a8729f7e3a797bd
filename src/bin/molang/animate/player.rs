//! Runs one entity through its frames, with the command line as its host.

use std::collections::HashSet;

use molang_jit::pack::glam::Vec3;
use molang_jit::pack::{Appearance, Crowd, Effect, EffectKind, EntityType, ItemSlot, Play, Pose};
use molang_jit::{Engine, Entity, Name, Report, Severity, Slot, State};

use crate::diagnostic;
use crate::inputs::{Assignments, Inputs};
use crate::settings::Settings;

/// A script can log a new value in every frame, so only this many are shown.
const MOST_LOGS: usize = 1000;

#[derive(Clone, Copy)]
pub struct Timing {
    pub frames: u32,
    pub fps: f64,
}

/// The entity after one frame.
pub struct Frame<'a> {
    pub number: u32,
    pub time: f32,
    pub pose: Pose<'a>,
    pub appearance: Appearance<'a>,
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
pub struct Cast {
    pub entity_type: EntityType,
    pub equipment: Vec<(EntityType, ItemSlot)>,
    pub plays: Vec<Play>,
}

impl Cast {
    /// The entity's crowd, and those of its attachables.
    fn spawn(&self) -> anyhow::Result<(Crowd, Vec<Crowd>)> {
        let mut crowd = Crowd::new(&self.entity_type);
        let index = crowd.spawn(Entity(0));
        self.plays.iter().try_for_each(|play| crowd.play(index, play))?;
        let attach = |((kind, slot), id): (&(EntityType, ItemSlot), u64)| {
            let mut held = Crowd::new(kind);
            let index = held.spawn(Entity(id));
            held.attach(index, Entity(0), *slot);
            held
        };
        Ok((crowd, self.equipment.iter().zip(1..).map(attach).collect()))
    }
}

pub struct Player {
    cast: Cast,
    timing: Timing,
    seed: u64,
    inputs: Inputs,
    /// What the values of the flags read of the entity, and what they set on it.
    reads: Vec<Slot>,
    writes: Vec<Slot>,
    reports: Reports,
}

impl Player {
    /// Compiles the values of the flags, and warns of those that nothing reads.
    pub fn new(
        engine: &Engine,
        cast: Cast,
        timing: Timing,
        settings: &Settings,
        assignments: &Assignments,
    ) -> anyhow::Result<Self> {
        // This compiles the played animations, whose reads then count.
        cast.spawn()?;
        let (entity_type, layout) = (&cast.entity_type, cast.entity_type.layout());
        let inputs = assignments.compile(engine, &settings.options().layout(layout))?;
        let of_equipment =
            cast.equipment.iter().flat_map(|(kind, _)| [kind.reads(), kind.reads_of_others()].concat());
        let read: Vec<_> = inputs.reads().chain(entity_type.reads()).chain(of_equipment).collect();
        for target in assignments.iter().map(|assignment| &assignment.target) {
            if !read.iter().any(|name| target.affects(name.as_str())) {
                let message = format!("`{}` takes no `{}` from its host", entity_type.id(), target.name);
                diagnostic::say(Severity::Warning, format_args!("{message}, so the value has no effect"));
            }
        }
        let reads = inputs.reads().map(Name::slot).collect();
        let writes = inputs.writes(layout).collect();
        Ok(Self { cast, timing, seed: settings.seed, inputs, reads, writes, reports: Reports::default() })
    }

    pub fn entity_type(&self) -> &EntityType {
        &self.cast.entity_type
    }

    pub fn timing(&self) -> Timing {
        self.timing
    }

    /// Plays every frame on a new entity. Each call gives the same frames.
    pub fn play(&mut self, mut each: impl FnMut(&Frame<'_>) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let layout = self.cast.entity_type.layout();
        let (life_time, delta_time) = (layout.slot("q.life_time")?, layout.slot("q.delta_time")?);
        let ((mut crowd, mut equipment), index) = (self.cast.spawn()?, 0);
        crowd.states_mut().seed(index, self.seed);
        // A new entity has only the defaults that its own scripts read, and the flags may read more.
        for (name, value) in [("q.is_alive", 1.0), ("q.is_on_ground", 1.0), ("q.model_scale", 1.0 / 16.0)] {
            crowd.states_mut().set(index, layout.slot(name)?, value);
        }
        // The flags have random numbers of their own, so that they do not disturb the entity's.
        let mut host = State::new(layout, Entity::NONE);
        host.seed(!self.seed);

        for number in 0..self.timing.frames {
            let time = (f64::from(number) / self.timing.fps) as f32;
            let states = crowd.states_mut();
            states.set(index, life_time, time);
            states.set(index, delta_time, if number == 0 { 0.0 } else { self.timing.fps.recip() as f32 });
            for &slot in &self.reads {
                match states.get(index, slot) {
                    Some(value) => host.set(slot, value),
                    None => host.unset(slot),
                }
            }
            self.inputs.apply(&mut host, &());
            for (slot, value) in self.writes.iter().filter_map(|&slot| Some((slot, host.get(slot)?))) {
                states.set(index, slot, value);
            }

            crowd.update_poses(&());
            for held in &mut equipment {
                held.follow(&mut crowd, &());
                held.update_poses(&());
                held.update_appearances(&());
                held.states_mut().take_reports().for_each(|(_, report)| self.reports.show(number, &report));
            }
            crowd.update_appearances(&());
            for report in host.take_reports().chain(crowd.states_mut().take_reports().map(|(_, it)| it)) {
                self.reports.show(number, &report);
            }
            let (pose, appearance) = (crowd.pose(index), crowd.appearance(index));
            each(&Frame { number, time, pose, appearance, crowd: &crowd, equipment: &equipment })?;
        }
        Ok(())
    }
}

/// The run-time reports that have been shown.
#[derive(Default)]
struct Reports {
    shown: HashSet<String>,
    logs: usize,
}

impl Reports {
    fn show(&mut self, frame: u32, report: &Report) {
        let is_log = matches!(report, Report::Log(_));
        if is_log && self.logs == MOST_LOGS || !self.shown.insert(report.to_string()) {
            return;
        }
        diagnostic::say(Severity::Warning, format_args!("frame {frame}: {report}"));
        self.logs += usize::from(is_log);
        if is_log && self.logs == MOST_LOGS {
            diagnostic::say(Severity::Warning, format_args!("only the first {MOST_LOGS} logs are shown"));
        }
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
