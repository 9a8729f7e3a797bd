//! The `math.*` functions, as formulas over the IR's operations. Every backend gets them from here.

mod easing;
#[cfg(feature = "pack")]
pub(crate) mod key_easing;

use std::f32::consts::{self, PI};

use super::{Term, Type};
use crate::math::Library;
use crate::runtime::SlotId;
use crate::syntax::MathFunction;

const RADIANS_PER_DEGREE: f32 = 0.017_453_292;
const DEGREES_PER_RADIAN: f32 = 57.295_776;
/// The first number past the range of an `i32`.
pub(super) const PAST_I32: f32 = (1u32 << 31) as f32;

/// `function` of the first of `args`, of which `constant` tells which are constant in the source.
/// For the two die rolls, it is one roll: the caller sums them.
pub(super) fn apply<'b>(function: MathFunction, args: [Term<'b>; 3], constant: [bool; 3]) -> Term<'b> {
    use MathFunction::*;
    let [a, b, c] = args;
    let arc = |function| {
        let clamped = a.abs().le(1.0005).select(a.max(-1.0).min(1.0), f32::NAN);
        clamped.library(function, 0.0) * DEGREES_PER_RADIAN
    };
    // A lone constant acts as the second argument, which decides the result for a NaN.
    let (first, second) = if constant[0] && !constant[1] { (b, a) } else { (a, b) };
    match function {
        Pi => a.builder().number(PI),
        E => a.builder().number(consts::E),
        ToDegrees => a * DEGREES_PER_RADIAN,
        ToRadians => a * RADIANS_PER_DEGREE,
        Abs => a.abs(),
        Ceil => a.ceil(),
        Floor => a.floor(),
        Trunc => a.trunc(),
        // Adding the float just below a half rounds ties away from zero, and nothing else up.
        Round => (a + a.builder().number(0.499_999_97).copy_sign(a)).trunc(),
        Sqrt => a.sqrt(),
        Exp => a.exp(),
        Ln => a.library(Library::Ln, 0.0),
        Sign => a.lt(0.0).select(-1.0, 1.0),
        Sin => (a * RADIANS_PER_DEGREE).sin(),
        Cos => (a * RADIANS_PER_DEGREE).cos(),
        Asin => arc(Library::Asin),
        Acos => arc(Library::Acos),
        Atan => a.library(Library::Atan, 0.0) * DEGREES_PER_RADIAN,
        Atan2 => (a.eq(0.0) & b.eq(0.0)).select(0.0, a.library(Library::Atan2, b) * DEGREES_PER_RADIAN),
        MinAngle => a.min_angle(),
        HermiteBlend => 3.0 * (a * a) - 2.0 * (a * a * a),
        Pow if constant[0] => a.library(Library::PowerOf, b),
        Pow => a.library(Library::Pow, b),
        CopySign => a.copy_sign(b.is_nan().select(0.0, b)),
        Min => first.min(second),
        Max => first.max(second),
        Mod if constant[1] => a % b,
        Mod => b.eq(0.0).select(0.0, a % b.eq(0.0).select(1.0, b)),
        Random => random(a, b),
        RandomInteger => random_integer(a, b),
        Clamp => clamp(a, b, c),
        Lerp => a.lerp(b, c),
        LerpRotate => a + (b - a).min_angle() * c,
        InverseLerp => (c - a) / (b - a),
        DieRoll => random(b.floor(), c.floor()),
        DieRollInteger => random_integer(b.floor(), c.floor()),
        Ease(easing, curve) => a.lerp(b, easing::ease(easing, curve, c)),
    }
}

impl<'b> Term<'b> {
    pub fn lerp(self, to: Term<'b>, fraction: Term<'b>) -> Term<'b> {
        self + (to - self) * fraction
    }

    /// The same angle in [-180, 180).
    pub fn min_angle(self) -> Term<'b> {
        let turned = (self + 180.0) % 360.0;
        turned.lt(0.0).select(turned + 360.0, turned) - 180.0
    }
}

fn clamp<'b>(x: Term<'b>, low: Term<'b>, high: Term<'b>) -> Term<'b> {
    match (low.constant(), high.constant()) {
        // The same without a branch, which holds only for bounds that are in order.
        (Some(least), Some(most)) if least < most => high.min(x.max(low)),
        _ => x.gt(high).select(high, x.max(low)),
    }
}

/// The next random number in [0, 1), and the bounds in order. A NaN bound stays in one of them.
fn draw<'b>(a: Term<'b>, b: Term<'b>) -> [Term<'b>; 3] {
    [random_unit(a.builder()), a.min(b), b.max(a)]
}

/// The next random number in [0, 1).
pub(crate) fn random_unit(b: &super::Builder) -> Term<'_> {
    let state = b.load(SlotId::RANDOM, Type::Any).next_random();
    b.store(SlotId::RANDOM, state);
    state.random_unit()
}

fn random<'b>(a: Term<'b>, b: Term<'b>) -> Term<'b> {
    let [r, low, high] = draw(a, b);
    high * r + (1.0 - r) * low
}

fn random_integer<'b>(a: Term<'b>, b: Term<'b>) -> Term<'b> {
    let [r, low, high] = draw(a, b);
    clamp(((1.0 - r) * low + r * (high + 1.0 - high * f32::EPSILON)).floor(), low, high)
}
