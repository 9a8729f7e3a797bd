//! Piecewise curves, held as tables.

use std::ops::{Add, Mul, Sub};

use super::is_zero;
use crate::ir::{Term, Tier, Type};
use crate::runtime::Word;

/// Up to this many keys are counted one by one; more are searched.
const COUNTED_KEYS: usize = 24;

/// Choosing among constants takes up to this many comparisons, which cost less than loading from a
/// place for each lane. Past it, they come from a table.
pub(crate) const MOST_COMPARISONS: usize = 2;

fn is_plain(term: Term<'_>) -> bool {
    term.builder().tier() == Tier::Plain
}

/// The element of `values` at `index`, a whole number in range.
pub(crate) fn pick<'b>(index: Term<'b>, values: &[f32]) -> Term<'b> {
    let b = index.builder();
    let mut odd = values.iter().enumerate().filter(|(_, value)| value.to_bits() != values[0].to_bits());
    if !is_plain(index) && odd.clone().nth(MOST_COMPARISONS).is_none() {
        let first = b.number(values[0]);
        return odd.by_ref().fold(first, |rest, (at, &value)| index.eq(at as f32).select(value, rest));
    }
    let words: Vec<_> = values.iter().copied().map(Word::number).collect();
    b.lookup(b.table(&words), index, Type::Number)
}

/// Where a time lies among keys.
#[derive(Clone, Copy)]
pub(crate) struct KeyLocation<'b> {
    /// How many keys it has reached: 0 before the first, and their number after the last.
    pub segment: Term<'b>,
    /// How far it is from the last key reached to the next, from 0 to 1.
    pub fraction: Term<'b>,
}

/// `times` rise strictly, and there is at least one.
pub(crate) fn locate<'b>(time: Term<'b>, times: &[f32]) -> KeyLocation<'b> {
    let (b, count) = (time.builder(), times.len());
    let mut segment = b.number(0.0);
    if count <= COUNTED_KEYS || is_plain(time) {
        segment = times.iter().fold(segment, |reached, &key| reached + time.ge(key).to_number());
    } else {
        // No time reaches the NaNs that pad the table to a power of two.
        let padding = std::iter::repeat(f32::NAN);
        let padded: Vec<_> = times
            .iter()
            .copied()
            .chain(padding)
            .take((count + 1).next_power_of_two())
            .map(Word::number)
            .collect();
        let table = b.table(&padded);
        for step in (0..padded.len().ilog2()).rev().map(|bit| (1 << bit) as f32) {
            segment =
                segment + time.ge(b.lookup(table, segment + (step - 1.0), Type::Number)).select(step, 0.0);
        }
    }
    let starts: Vec<_> = (0..=count).map(|segment| times[segment.saturating_sub(1)]).collect();
    let span = |segment: usize| {
        if (1..count).contains(&segment) { times[segment] - times[segment - 1] } else { f32::INFINITY }
    };
    let spans: Vec<_> = (0..=count).map(span).collect();
    KeyLocation {
        segment,
        fraction: ((time - pick(segment, &starts)) / pick(segment, &spans)).max(0.0).min(1.0),
    }
}

/// A number, whether it is known now or only in a frame.
pub(crate) trait Coefficient:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}

impl Coefficient for f32 {}

impl Coefficient for Term<'_> {}

/// The coefficients, from the constant one up, of the Catmull-Rom spline from `a` to `b`.
pub(crate) fn catmull_rom<T: Coefficient>([before, a, b, after]: [T; 4]) -> [T; 4] {
    [
        a,
        (b - before) * 0.5,
        (before * 2.0 - a * 5.0 + b * 4.0 - after) * 0.5,
        (a * 3.0 - before - b * 3.0 + after) * 0.5,
    ]
}

/// The polynomial at a finite `x`. Leading coefficients that are the constant 0 cost nothing, and
/// leaving them out changes at most the sign of a zero.
pub(crate) fn polynomial<'b>(coefficients: [Term<'b>; 4], x: Term<'b>) -> Term<'b> {
    coefficients
        .into_iter()
        .rev()
        .skip_while(|term| !is_plain(x) && is_zero(*term))
        .reduce(|sum, next| sum * x + next)
        .unwrap_or(coefficients[0])
}

/// A curve whose segments have constant coefficients.
pub(crate) fn sample<'b>(location: KeyLocation<'b>, segments: &[[f32; 4]]) -> Term<'b> {
    let column = |power: usize| {
        pick(location.segment, &segments.iter().map(|segment| segment[power]).collect::<Vec<_>>())
    };
    polynomial([0, 1, 2, 3].map(column), location.fraction)
}

/// A piecewise-linear map of `input`, which is level beyond its ends.
pub(crate) fn remap<'b>(input: Term<'b>, points: &[(f32, f32)]) -> Term<'b> {
    let inputs: Vec<_> = points.iter().map(|point| point.0).collect();
    let segment = |reached: usize| {
        let (from, to) = (points[reached.saturating_sub(1)].1, points[reached.min(points.len() - 1)].1);
        // Adding 0 turns a negative zero into a positive one.
        [from + 0.0, to - from, 0.0, 0.0]
    };
    sample(locate(input, &inputs), &(0..=points.len()).map(segment).collect::<Vec<_>>())
}
