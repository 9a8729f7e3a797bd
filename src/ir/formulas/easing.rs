//! The thirty easing curves.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use super::PAST_I32;
use crate::ir::Term;
use crate::math::Library;
use crate::syntax::{Curve, Easing};

/// How far along the curve is at `t`.
pub(super) fn ease(easing: Easing, curve: Curve, t: Term<'_>) -> Term<'_> {
    match (curve, easing) {
        (Curve::Sine, Easing::In) => 1.0 - table_sine(t * FRAC_PI_2, QUARTER_TURN),
        (Curve::Sine, Easing::Out) => table_sine(t * FRAC_PI_2, 0.0),
        (Curve::Sine, Easing::InOut) => (1.0 - table_sine(t * PI, QUARTER_TURN)) * 0.5,
        (Curve::Elastic, _) => t.eq(0.0).select(0.0, t.eq(1.0).select(1.0, elastic(easing, t))),
        _ => {
            let overshoot =
                t.builder().number(if easing == Easing::InOut { OVERSHOOT * 1.525 } else { OVERSHOOT });
            directed(easing, t, |t| ease_in(curve, t, overshoot))
        }
    }
}

/// The curve that eases in as `ease_in` does, or out, or both ways.
pub(super) fn directed<'b>(easing: Easing, t: Term<'b>, ease_in: impl Fn(Term<'b>) -> Term<'b>) -> Term<'b> {
    match easing {
        Easing::In => ease_in(t),
        Easing::Out => 1.0 - ease_in(1.0 - t),
        Easing::InOut => {
            let first_half = t.lt(0.5);
            let half = ease_in(first_half.select(2.0 * t, 2.0 - 2.0 * t)) * 0.5;
            first_half.select(half, 1.0 - half)
        }
    }
}

pub(super) const OVERSHOOT: f32 = 1.701_58;

pub(super) fn ease_in<'b>(curve: Curve, t: Term<'b>, overshoot: Term<'b>) -> Term<'b> {
    match curve {
        Curve::Quad => t * t,
        Curve::Cubic => t * t * t,
        Curve::Quart => t * t * t * t,
        Curve::Quint => t * t * t * t * t,
        Curve::Circ => 1.0 - (1.0 - t * t).sqrt(),
        Curve::Expo => power_of_two(10.0 * (t - 1.0)),
        Curve::Back => t * t * ((overshoot + 1.0) * t - overshoot),
        Curve::Bounce => 1.0 - bounce(1.0 - t),
        Curve::Sine | Curve::Elastic => unreachable!("these are not derived from an in-curve"),
    }
}

fn power_of_two(exponent: Term<'_>) -> Term<'_> {
    exponent.builder().number(2.0).library(Library::PowerOf, exponent)
}

fn bounce(x: Term<'_>) -> Term<'_> {
    let (mut middle, mut height) = (x.builder().number(2.625 / 2.75), x.builder().number(0.984_375));
    for (end, arc_middle, arc_height) in [(2.5, 2.25, 0.9375), (2.0, 1.5, 0.75), (1.0, 0.0, 0.0)] {
        let within = x.lt(end / 2.75f32);
        (middle, height) = (within.select(arc_middle / 2.75f32, middle), within.select(arc_height, height));
    }
    7.5625 * (x - middle) * (x - middle) + height
}

fn elastic<'b>(easing: Easing, t: Term<'b>) -> Term<'b> {
    let wave = |x: Term<'b>, decay| power_of_two(decay) * table_sine((x - 0.075) * TAU / 0.3, 0.0);
    match easing {
        Easing::In => -wave(t - 1.0, 10.0 * (t - 1.0)),
        Easing::Out => 1.0 + wave(t, -10.0 * t),
        Easing::InOut => {
            let w = 2.0 * t - 1.0;
            let half = wave(w, -10.0 * w.abs()) * 0.5;
            t.lt(0.5).select(-half, 1.0 + half)
        }
    }
}

const QUARTER_TURN: f32 = 16_384.0;

/// The game's sine table, which has 65,536 steps to a turn, at `radians` plus `offset` steps.
fn table_sine(radians: Term<'_>, offset: f32) -> Term<'_> {
    const STEPS_PER_RADIAN: f32 = 10_430.378;
    const STEPS: f32 = 4.0 * QUARTER_TURN;
    let position = radians * STEPS_PER_RADIAN + offset;
    let step = position.abs().lt(PAST_I32).select(position.trunc(), 0.0);
    ((step - (step * (1.0 / STEPS)).floor() * STEPS) / STEPS_PER_RADIAN).sin()
}
