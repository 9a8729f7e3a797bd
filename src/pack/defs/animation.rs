//! Animations: clocks, bone channels and timed events.

use std::sync::Arc;

use super::{Molang, Name, Script, VisitScripts, script::scripts_in};
use crate::ir::KeyEasing;

/// An animation. Its events are sorted by time, and keep the file's order within one time.
#[derive(Debug)]
pub(crate) struct Animation {
    pub(crate) id: Name,
    pub(crate) looping: Looping,
    /// Seconds: `animation_length`, or else the time of the last key or event. It is infinite for an
    /// animation of a Java mod that never ends.
    pub(crate) length: f32,
    /// `q.anim_time` is the entity's age, as in Cobblemon. Keys still follow the clock.
    pub(crate) anim_time_is_age: bool,
    pub(crate) anim_time_update: Option<Molang>,
    pub(crate) blend_weight: Option<Molang>,
    pub(crate) start_delay: Option<Molang>,
    pub(crate) loop_delay: Option<Molang>,
    pub(crate) override_previous_animation: bool,
    /// In the file's order. Names that differ only in case give one entry each.
    pub(crate) bones: Vec<BoneAnimation>,
    pub(crate) timeline: Vec<Timed<Molang>>,
    /// The last time in the timeline, with its commands, if `animation_length` is stated. Otherwise 0.
    pub(crate) timeline_end: f32,
    pub(crate) particle_effects: Vec<Timed<EffectCue>>,
    pub(crate) sound_effects: Vec<Timed<EffectCue>>,
    /// The texts of a Java mod's timeline, as names.
    pub(crate) texts: Vec<Timed<EffectCue>>,
}
scripts_in!(Animation: anim_time_update, blend_weight, start_delay, loop_delay, bones, timeline, particle_effects,
    sound_effects);

/// What happens when the clock passes the length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Looping {
    Once,
    Repeat,
    HoldOnLastFrame,
}

/// What an animation does to one bone.
#[derive(Debug)]
pub(crate) struct BoneAnimation {
    pub(crate) name: Name,
    pub(crate) position: Option<Channel>,
    pub(crate) rotation: Option<Channel>,
    pub(crate) scale: Option<Channel>,
    /// `relative_to: {"rotation": "entity"}`.
    pub(crate) rotation_relative_to_entity: bool,
}
scripts_in!(BoneAnimation: position, rotation, scale);

/// A bone's position, rotation or scale over time.
#[derive(Debug)]
pub(crate) enum Channel {
    Fixed(Vector),
    /// At least one key, at strictly rising times.
    Keyframes(Vec<Timed<Keyframe>>),
    /// Turns about single axes, in order. Only rotations take this form.
    Steps(Vec<AxisStep>),
}

impl VisitScripts for Channel {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        match self {
            Self::Fixed(vector) => vector.visit_scripts(visit),
            Self::Keyframes(keys) => keys.visit_scripts(visit),
            Self::Steps(steps) => steps.visit_scripts(visit),
        }
    }
}

/// A value for the three axes.
#[derive(Debug)]
pub(crate) enum Vector {
    Uniform(Molang),
    PerAxis([Molang; 3]),
}

impl Vector {
    pub(crate) fn axes(&self) -> [&Molang; 3] {
        match self {
            Self::Uniform(value) => [value; 3],
            Self::PerAxis(values) => values.each_ref(),
        }
    }
}

impl VisitScripts for Vector {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        match self {
            Self::Uniform(value) => value.visit_scripts(visit),
            Self::PerAxis(values) => values.visit_scripts(visit),
        }
    }
}

/// A channel's value at one time.
#[derive(Debug)]
pub(crate) struct Keyframe {
    /// The value on arriving, unless one value serves both sides.
    pub(crate) distinct_pre: Option<Box<Vector>>,
    /// The file gives none, so that is 0, or 1 for a scale.
    pub(crate) lacks_pre: bool,
    /// The value on leaving.
    pub(crate) post: Vector,
    /// Governs the segment that leaves this key.
    pub(crate) interpolation: Interpolation,
}
scripts_in!(Keyframe: distinct_pre, post, interpolation);

impl Keyframe {
    /// The value on arriving.
    pub(crate) fn pre(&self) -> &Vector {
        self.distinct_pre.as_deref().unwrap_or(&self.post)
    }
}

/// How values run between two keys.
#[derive(Debug)]
pub(crate) enum Interpolation {
    Linear,
    /// A spline through each key's `post`.
    CatmullRom,
    /// The spline of Java mods, which takes `pre` of the two later keys.
    CatmullRomToPre,
    /// With its argument, which stands apart as it is seldom given.
    Eased(KeyEasing, Option<Box<Molang>>),
}

impl VisitScripts for Interpolation {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        if let Self::Eased(_, argument) = self {
            argument.visit_scripts(visit);
        }
    }
}

/// An axis, whose discriminant is its index in a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    X,
    Y,
    Z,
}

/// One turn of an ordered rotation.
#[derive(Debug)]
pub(crate) struct AxisStep {
    pub(crate) axis: Axis,
    pub(crate) degrees: Molang,
}
scripts_in!(AxisStep: degrees);

/// Something placed on an animation's clock.
#[derive(Debug)]
pub(crate) struct Timed<T> {
    /// Seconds, and finite.
    pub(crate) time: f32,
    pub(crate) value: T,
}

impl<T: VisitScripts> VisitScripts for Timed<T> {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        self.value.visit_scripts(visit);
    }
}

/// A particle or sound effect to start.
#[derive(Debug)]
pub(crate) struct EffectCue {
    /// The entity's short name for it.
    pub(crate) name: Name,
    pub(crate) locator: Option<Name>,
    pub(crate) pre_effect_script: Option<Molang>,
    pub(crate) bind_to_actor: bool,
}
scripts_in!(EffectCue: pre_effect_script);
