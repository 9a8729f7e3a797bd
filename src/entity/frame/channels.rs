//! Adds an animation's channels to the pose.

use super::curve::{self, Position};
use super::pose::Poser;
use super::scripts::{FrameQuery, Place};
use super::when;
use crate::ir::{LocalId, Term};
use crate::math::Library;
use crate::model::CHANNELS_PER_BONE;
use crate::model::rotation;
use crate::pack::defs::animation::{Animation, AxisStep, Channel, Keyframe, LerpMode, Timed, Vector};
use crate::syntax::Kind;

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
    fn neutral(self) -> f32 {
        f32::from(self == Property::Scale)
    }
}

/// One property of one bone.
#[derive(Clone, Copy)]
struct Target {
    property: Property,
    sums: [LocalId; 3],
}

/// The vectors that a segment runs between, and for a spline their neighbours. Before the first key
/// and after the last, it has no end.
type Segment<'a> = (&'a Vector, Option<&'a Vector>, Option<[&'a Vector; 2]>);

fn segment(keys: &[Timed<Keyframe>], reached: usize) -> Segment<'_> {
    let post = |index: usize| &keys[index.min(keys.len() - 1)].value.post;
    match reached.checked_sub(1) {
        None => (keys[0].value.pre(), None, None),
        Some(last) if reached == keys.len() => (post(last), None, None),
        Some(last) if keys[last].value.lerp_mode == LerpMode::CatmullRom => {
            (post(last), Some(post(reached)), Some([post(last.saturating_sub(1)), post(reached + 1)]))
        }
        Some(last) => (post(last), Some(keys[reached].value.pre()), None),
    }
}

impl<'a, 'b> Poser<'_, 'a, 'b> {
    pub fn channels(
        &self,
        animation: &'a Animation,
        time: Term<'b>,
        weight: Term<'b>,
        place: &Place<'_, 'b>,
    ) {
        let known = || {
            animation
                .bones
                .iter()
                .filter_map(|bone| Some((bone, self.skeleton.bones.get_index_of(&bone.name.text)?)))
        };
        for (_, index) in known().filter(|_| animation.override_previous_animation) {
            let channels = index * CHANNELS_PER_BONE..(index + 1) * CHANNELS_PER_BONE;
            channels.for_each(|channel| self.b.set(self.sums[channel], self.rest[channel]));
            self.b.set(self.detached[index], self.b.number(0.0));
        }
        for (bone, index) in known() {
            if bone.rotation_relative_to_entity {
                self.b.set(self.detached[index], self.b.number(1.0));
            }
            for (kind, channel) in [&bone.position, &bone.rotation, &bone.scale].into_iter().enumerate() {
                let first = index * CHANNELS_PER_BONE + 3 * kind;
                let target = Target {
                    property: Property::of_channel(first),
                    sums: [0, 1, 2].map(|axis| self.sums[first + axis]),
                };
                match channel {
                    None => {}
                    Some(Channel::Fixed(vector)) => {
                        self.apply(target, self.vector(vector, target, place), weight)
                    }
                    Some(Channel::Keyframes(keys)) => {
                        self.apply(target, self.keyframes(keys, time, target, place), weight)
                    }
                    Some(Channel::Steps(steps)) => self.steps(steps, target, weight, place),
                }
            }
        }
    }

    fn apply(&self, target: Target, samples: [Term<'b>; 3], weight: Term<'b>) {
        let is = |term: Term<'b>, value: f32| {
            term.operand().as_constant().is_some_and(|word| word.float() == value)
        };
        for (sum, sample) in
            target.sums.into_iter().zip(samples).filter(|&(_, sample)| !is(sample, target.property.neutral()))
        {
            let so_far = self.b.get(sum);
            self.b.set(
                sum,
                match target.property {
                    Property::Scale => so_far * (1.0 + (sample - 1.0) * weight),
                    _ => so_far + sample * weight,
                },
            );
        }
    }

    /// One expression for all axes runs once, unless it reads `this`.
    fn vector(&self, vector: &'a Vector, target: Target, place: &Place<'_, 'b>) -> [Term<'b>; 3] {
        let along = |axis: usize| {
            let place = place.with_this(self.b.get(target.sums[axis]));
            self.scripts.number(vector.axes()[axis], &place, target.property.neutral())
        };
        let reads_this = |molang| {
            self.scripts
                .tree(molang, None)
                .is_some_and(|tree| tree.nodes.iter().any(|node| node.kind == Kind::This))
        };
        match vector {
            Vector::Uniform(molang) if !reads_this(molang) => [along(0); 3],
            _ => [0, 1, 2].map(along),
        }
    }

    /// The coefficients of a segment along each axis, from the values that `vector` gives.
    fn coefficients(
        &self,
        (from, to, neighbours): Segment<'a>,
        mut vector: impl FnMut(&'a Vector) -> Option<[Term<'b>; 3]>,
    ) -> Option<[[Term<'b>; 4]; 3]> {
        let before = neighbours.map_or(Some(None), |[before, _]| vector(before).map(Some))?;
        let (from, zero) = (vector(from)?, self.b.number(0.0));
        let Some(to) = to else { return Some(from.map(|value| [value, zero, zero, zero])) };
        let to = vector(to)?;
        let after = neighbours.map_or(Some(None), |[_, after]| vector(after).map(Some))?;
        let along = |axis: usize| {
            curve::coefficients(from[axis], to[axis], before.zip(after).map(|(a, b)| [a[axis], b[axis]]))
        };
        Some([0, 1, 2].map(along))
    }

    /// Segments between constant keys come from tables. Each other one is a branch, so that only the
    /// keys around the clock are evaluated.
    fn keyframes(
        &self,
        keys: &'a [Timed<Keyframe>],
        time: Term<'b>,
        target: Target,
        place: &Place<'_, 'b>,
    ) -> [Term<'b>; 3] {
        let (b, neutral) = (self.b, target.property.neutral());
        let position @ Position { fraction, .. } =
            curve::locate(time, &keys.iter().map(|key| key.time).collect::<Vec<_>>());
        let constant = |vector: &'a Vector| {
            let [x, y, z] = vector
                .axes()
                .map(|axis| self.scripts.constant(axis, b, neutral).map(|value| b.number(value)));
            Some([x?, y?, z?])
        };
        let fixed: Vec<_> =
            (0..=keys.len()).map(|reached| self.coefficients(segment(keys, reached), constant)).collect();
        let number = |term: Term<'b>| term.operand().constant.float();
        let from_table = |axis: usize| {
            let row = |fixed: &Option<[[Term<'b>; 4]; 3]>| {
                fixed.map_or([neutral, 0.0, 0.0, 0.0], |axes| axes[axis].map(number))
            };
            b.local_number(curve::sample(position, &fixed.iter().map(row).collect::<Vec<_>>()))
        };
        let samples = [0, 1, 2].map(from_table);

        let place = place.with(FrameQuery::KeyFrameLerpTime, fraction);
        for reached in (0..=keys.len()).filter(|&reached| fixed[reached].is_none()) {
            when(position.segment.eq(reached as f32), || {
                let axes = self
                    .coefficients(segment(keys, reached), |vector| Some(self.vector(vector, target, &place)));
                for (sample, coefficients) in samples.into_iter().zip(axes.into_iter().flatten()) {
                    b.set(sample, curve::polynomial(coefficients, fraction));
                }
            });
        }
        samples.map(|sample| b.get(sample))
    }

    /// A rotation as turns about single axes, each within the one before. The first adds to its
    /// channel; so does each later one, as long as the axes come in the order Z, Y, X.
    fn steps(&self, steps: &'a [AxisStep], target: Target, weight: Term<'b>, place: &Place<'_, 'b>) {
        let mut innermost = 2;
        for (position, step) in steps.iter().enumerate() {
            let (axis, angles) = (step.axis as usize, target.sums.map(|sum| self.b.get(sum)));
            let turn = self.scripts.number(&step.degrees, &place.with_this(angles[axis]), 0.0) * weight;
            if position == 0 || axis <= innermost {
                self.b.set(target.sums[axis], angles[axis] + turn);
                innermost = axis;
            } else if self.scripts.charge(100) {
                when(turn.is_true(), || {
                    target
                        .sums
                        .into_iter()
                        .zip(turned(angles, axis, turn))
                        .for_each(|(sum, angle)| self.b.set(sum, angle))
                });
                innermost = 0;
            }
        }
    }
}

/// The three angles of the rotation `angles` with a further `turn` about its own `axis`. Of the
/// equivalent sets, it is the one nearest to `angles`.
fn turned<'b>(angles: [Term<'b>; 3], axis: usize, turn: Term<'b>) -> [Term<'b>; 3] {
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
    [0, 1, 2].map(|axis| angles[axis] + (found[axis] / radians[axis] - angles[axis]).min_angle())
}
