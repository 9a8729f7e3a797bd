//! Piecewise curves, held as tables.

use crate::ir::{Term, Type};
use crate::runtime::Word;

/// Up to this many keys are counted one by one; more are searched.
const COUNTED_KEYS: usize = 24;

/// The element of `values` at `index`, a whole number in range.
pub(super) fn pick<'b>(index: Term<'b>, values: &[f32]) -> Term<'b> {
    let b = index.builder();
    let mut odd = values.iter().enumerate().filter(|(_, value)| value.to_bits() != values[0].to_bits());
    // A comparison or two costs less than loading from four places.
    if odd.clone().count() <= 2 {
        let first = b.number(values[0]);
        return odd.by_ref().fold(first, |rest, (at, &value)| index.eq(at as f32).select(value, rest));
    }
    let words: Vec<_> = values.iter().copied().map(Word::number).collect();
    b.lookup(b.table(&words), index, Type::Number)
}

/// Where a time lies among keys.
#[derive(Clone, Copy)]
pub(super) struct Position<'b> {
    /// How many keys it has reached: 0 before the first, and their number after the last.
    pub segment: Term<'b>,
    /// How far it is from the last key reached to the next, from 0 to 1.
    pub fraction: Term<'b>,
}

/// `times` rise strictly, and there is at least one.
pub(super) fn locate<'b>(time: Term<'b>, times: &[f32]) -> Position<'b> {
    let (b, count) = (time.builder(), times.len());
    let mut segment = b.number(0.0);
    if count <= COUNTED_KEYS {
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
    Position {
        segment,
        fraction: ((time - pick(segment, &starts)) / pick(segment, &spans)).max(0.0).min(1.0),
    }
}

/// The coefficients, from the constant one up, of the line from `a` to `b`, or of the Catmull-Rom
/// spline between them, given their outer neighbours.
pub(super) fn coefficients<'b>(a: Term<'b>, b: Term<'b>, neighbours: Option<[Term<'b>; 2]>) -> [Term<'b>; 4] {
    let zero = a.builder().number(0.0);
    match neighbours {
        None => [a, b - a, zero, zero],
        Some([before, after]) => [
            a,
            0.5 * (b - before),
            0.5 * (2.0 * before - 5.0 * a + 4.0 * b - after),
            0.5 * (3.0 * a - before - 3.0 * b + after),
        ],
    }
}

/// The polynomial at `x`. Leading coefficients that are the constant 0 cost nothing.
pub(super) fn polynomial<'b>(coefficients: [Term<'b>; 4], x: Term<'b>) -> Term<'b> {
    let is_zero = |term: &Term<'b>| term.operand().as_constant().is_some_and(|word| word.float() == 0.0);
    coefficients
        .into_iter()
        .rev()
        .skip_while(is_zero)
        .reduce(|sum, next| sum * x + next)
        .unwrap_or(coefficients[0])
}

/// A curve whose segments have constant coefficients.
pub(super) fn sample<'b>(position: Position<'b>, segments: &[[f32; 4]]) -> Term<'b> {
    let column = |power: usize| {
        pick(position.segment, &segments.iter().map(|segment| segment[power]).collect::<Vec<_>>())
    };
    polynomial([0, 1, 2, 3].map(column), position.fraction)
}

/// A piecewise-linear map of `input`, which is level beyond its ends.
pub(super) fn remap<'b>(input: Term<'b>, points: &[(f32, f32)]) -> Term<'b> {
    let inputs: Vec<_> = points.iter().map(|point| point.0).collect();
    let segment = |reached: usize| {
        let (from, to) = (points[reached.saturating_sub(1)].1, points[reached.min(points.len() - 1)].1);
        [from, to - from, 0.0, 0.0]
    };
    sample(locate(input, &inputs), &(0..=points.len()).map(segment).collect::<Vec<_>>())
}
