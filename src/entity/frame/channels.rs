//! Adds an animation's channels to the pose.
//!
//! Adding a neutral sample changes no bit of a channel, so the optimised build leaves it out. Two
//! rules make that so: a weight is finite, and no rest pose has a negative zero.

use std::ops::BitOrAssign;

use super::pose::PoseBuilder;
use super::summary::AnimationSummary;
use crate::ir::Term;
use crate::math::Library;
use crate::model::{CHANNELS_PER_BONE, rotation};
use crate::pack::defs::Molang;
use crate::pack::defs::animation::{AxisStep, BoneAnimation, Channel, Vector};
use crate::scripts::ScriptContext;
use crate::scripts::when;

/// The three kinds of channel, in their order within a bone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Property {
    Position,
    Rotation,
    Scale,
}

impl Property {
    pub fn of_channel(channel: usize) -> Property {
        [Property::Position, Property::Rotation, Property::Scale][channel % CHANNELS_PER_BONE / 3]
    }

    /// The sample that changes nothing. It also stands for an expression that does not compile.
    pub fn neutral(self) -> f32 {
        f32::from(self == Property::Scale)
    }
}

/// What an animation gives for each property of a bone.
fn properties(bone: &BoneAnimation) -> impl Iterator<Item = (Property, &Channel)> {
    let given = [&bone.position, &bone.rotation, &bone.scale];
    let all = [Property::Position, Property::Rotation, Property::Scale].into_iter().zip(given);
    all.filter_map(|(property, channel)| Some((property, channel.as_ref()?)))
}

/// Some of the nine channels of a bone.
#[derive(Clone, Copy, Default)]
pub(super) struct ChannelSet(u16);

impl ChannelSet {
    pub const ALL: ChannelSet = ChannelSet((1 << CHANNELS_PER_BONE) - 1);

    /// Those for which an animation gives anything but the neutral number.
    pub fn moved_by(bone: &BoneAnimation) -> ChannelSet {
        let of_property = |(property, channel): (Property, &Channel)| {
            let moves = |molang: &Molang| !matches!(molang, &Molang::Number(it) if it == property.neutral());
            let axes = |vector: &Vector| {
                vector.axes().into_iter().rev().fold(0, |bits, axis| bits << 1 | u16::from(moves(axis)))
            };
            let bits = match channel {
                Channel::Fixed(vector) => axes(vector),
                Channel::Keyframes(keys) => {
                    keys.iter().fold(0, |bits, key| bits | axes(key.value.pre()) | axes(&key.value.post))
                }
                Channel::Steps(_) => 0b111,
            };
            bits << (3 * property as usize)
        };
        ChannelSet(properties(bone).map(of_property).sum())
    }

    /// Whether it has this channel of a pose, whatever its bone.
    pub fn has(self, channel: usize) -> bool {
        self.0 >> (channel % CHANNELS_PER_BONE) & 1 != 0
    }

    /// Its channels of this bone, by their places in a pose.
    pub fn of_bone(self, bone: usize) -> impl Iterator<Item = usize> {
        (bone * CHANNELS_PER_BONE..(bone + 1) * CHANNELS_PER_BONE).filter(move |&channel| self.has(channel))
    }
}

impl BitOrAssign for ChannelSet {
    fn bitor_assign(&mut self, other: ChannelSet) {
        self.0 |= other.0;
    }
}

/// One property of one bone.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub property: Property,
    /// By axis, its place in the pose.
    channels: [usize; 3],
    /// By axis, whether to add samples to it.
    pub moves: [bool; 3],
}

impl<'a, 'b> PoseBuilder<'_, 'a, 'b> {
    /// The bones of an animation that the skeleton has, each with its index and what moves in it.
    pub fn bones_of(
        &self,
        summary: &AnimationSummary<'a>,
    ) -> impl Iterator<Item = (usize, &'a BoneAnimation, ChannelSet)> {
        let bones = self.scripts.metered_by_name(&summary.animation.bones, |bone| &bone.name);
        bones
            .zip(&summary.moved)
            .filter_map(|(bone, &moved)| Some((self.skeleton.find(&bone.name)?, bone, moved)))
    }

    pub fn channels(
        &self,
        summary: &AnimationSummary<'a>,
        time: Term<'b>,
        weight: Term<'b>,
        context: &ScriptContext<'_, 'b>,
    ) {
        let (b, weight) = (self.b, weight.min(f32::MAX));
        if summary.animation.override_previous_animation {
            for (index, ..) in self.bones_of(summary) {
                let reset = self.or_all(self.moved[index]).of_bone(index);
                reset.for_each(|channel| self.set_offset(channel, self.unmoved(channel)));
                self.detached.get(&index).inspect(|&&detached| b.set(detached, b.number(0.0)));
            }
        }
        for (index, bone, moved) in self.bones_of(summary) {
            if let Some(&detached) = self.detached.get(&index).filter(|_| bone.rotation_relative_to_entity) {
                b.set(detached, b.number(1.0));
            }
            for (property, channel) in properties(bone) {
                let channels = [0, 1, 2].map(|axis| index * CHANNELS_PER_BONE + 3 * property as usize + axis);
                let target =
                    Target { property, channels, moves: channels.map(|it| self.or_all(moved).has(it)) };
                match channel {
                    _ if target.moves == [false; 3] => {}
                    Channel::Fixed(vector) => {
                        self.apply(target, self.vector(vector, target, context), weight)
                    }
                    Channel::Keyframes(keys) => {
                        self.apply(target, self.keyframes(keys, time, target, context), weight)
                    }
                    Channel::Steps(steps) => self.steps(steps, target, weight, context),
                }
            }
        }
    }

    fn apply(&self, target: Target, samples: [Term<'b>; 3], weight: Term<'b>) {
        let is_neutral = |sample: Term<'b>| sample.constant() == Some(target.property.neutral());
        for (axis, sample) in samples.into_iter().enumerate() {
            if !target.moves[axis] || self.scripts.optimises() && is_neutral(sample) {
                continue;
            }
            let so_far = self.offset(target.channels[axis]);
            let value = match target.property {
                Property::Scale => so_far * (1.0 + (sample - 1.0) * weight),
                _ => so_far + sample * weight,
            };
            self.set_offset(target.channels[axis], value);
        }
    }

    /// One expression for all axes runs once, unless it reads `this`.
    pub fn vector(
        &self,
        vector: &'a Vector,
        target: Target,
        context: &ScriptContext<'_, 'b>,
    ) -> [Term<'b>; 3] {
        let reads_this = |molang| self.scripts.parsed(molang, None).is_some_and(|parsed| parsed.reads_this);
        let along = |axis: usize| {
            let (molang, neutral) = (vector.axes()[axis], target.property.neutral());
            if reads_this(molang) {
                self.scripts.number(molang, &context.with_this(self.channel(target.channels[axis])), neutral)
            } else {
                self.scripts.number(molang, context, neutral)
            }
        };
        match vector {
            Vector::Uniform(molang) if !reads_this(molang) => [along(0); 3],
            _ => [0, 1, 2].map(along),
        }
    }

    /// A rotation as turns about single axes, each within the one before. The first adds to its
    /// channel; so does each later one, as long as the axes come in the order Z, Y, X.
    fn steps(
        &self,
        steps: &'a [AxisStep],
        target: Target,
        weight: Term<'b>,
        context: &ScriptContext<'_, 'b>,
    ) {
        let mut innermost = 2;
        for step in self.scripts.metered(steps) {
            let (axis, angles) = (step.axis as usize, target.channels.map(|channel| self.channel(channel)));
            let turn = self.scripts.number(&step.degrees, &context.with_this(angles[axis]), 0.0) * weight;
            if axis <= innermost {
                self.set_offset(target.channels[axis], self.offset(target.channels[axis]) + turn);
                innermost = axis;
            } else {
                when(turn.is_true(), || {
                    for (channel, change) in target.channels.into_iter().zip(changes(angles, axis, turn)) {
                        self.set_offset(channel, self.offset(channel) + change);
                    }
                });
                innermost = 0;
            }
        }
    }
}

/// What a further `turn` about its own `axis` adds to the three `angles` of a rotation. Of the
/// equivalent sets, it is the smallest.
fn changes<'b>(angles: [Term<'b>; 3], axis: usize, turn: Term<'b>) -> [Term<'b>; 3] {
    let radians = rotation::SIGNS.map(f32::to_radians);
    let sin_cos =
        |angle: Term<'b>, axis: usize| ((angle * radians[axis]).sin(), (angle * radians[axis]).cos());
    let rows = [0, 1, 2].map(|row| {
        let identity = [0, 1, 2].map(|column| turn.builder().number(f32::from(row == column)));
        let so_far = rotation::turn_all(identity, [0, 1, 2].map(|axis| sin_cos(angles[axis], axis)));
        rotation::turn(so_far, axis, sin_cos(turn, axis))
    });

    let [x, y, z] = [0, 1, 2].map(|column| rows.map(|row| row[column]));
    let side = sin_cos(angles[1], 1).1.lt(0.0).select(-1.0, 1.0);
    let level = (x[0] * x[0] + x[1] * x[1]).sqrt();
    // Straight up or down, X and Z turn about the same line, and X takes it all.
    let locked = level.lt(1e-4);
    let atan2 = |sin: Term<'b>, cos: Term<'b>| sin.library(Library::Atan2, cos);
    let found = [
        atan2(locked.select(-z[1], y[2] * side), locked.select(y[1], z[2] * side)),
        atan2(-x[2], level * side),
        locked.select(0.0, atan2(x[1] * side, x[0] * side)),
    ];
    [0, 1, 2].map(|axis| (found[axis] / radians[axis] - angles[axis]).min_angle())
}
