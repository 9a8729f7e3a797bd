//! A plot, whatever it is drawn on: axes with round ticks, and curves with gaps.

use crate::diagnostic::{head, printable};

/// The most characters in a label.
const LABEL: usize = 80;

pub struct Curve {
    pub label: String,
    pub values: Vec<f32>,
}

impl Curve {
    pub fn new(source: &str, values: Vec<f32>) -> Self {
        Self { label: printable(&head(source.trim(), LABEL)), values }
    }
}

/// A place in the plot, from 0 to 1 rightwards and from 0 to 1 downwards.
pub type Point = [f64; 2];

pub struct Chart {
    pub x_label: String,
    pub x: Axis,
    pub y: Axis,
    pub curves: Vec<Curve>,
    inputs: Vec<f32>,
}

impl Chart {
    pub const Y_LABEL: &str = "value";

    pub fn new(x_label: &str, inputs: Vec<f32>, curves: Vec<Curve>) -> Self {
        Self {
            x_label: printable(&head(x_label, LABEL)),
            x: Axis::around(&inputs),
            y: Axis::around(curves.iter().flat_map(|curve| &curve.values)).widened_to_ticks(),
            curves,
            inputs,
        }
    }

    /// The unbroken stretches of a curve. A value that is NaN or infinite leaves a gap.
    pub fn stretches(&self, curve: &Curve) -> Vec<Vec<Point>> {
        let samples: Vec<_> = self.inputs.iter().zip(&curve.values).collect();
        let point = |&(&x, &y): &(&f32, &f32)| [self.x.place(x.into()), 1.0 - self.y.place(y.into())];
        let stretches = samples.split(|(_, y)| !y.is_finite()).filter(|stretch| !stretch.is_empty());
        stretches.map(|stretch| stretch.iter().map(point).collect()).collect()
    }
}

/// A range that is never empty.
pub struct Axis {
    low: f64,
    high: f64,
    /// The distance between ticks: 1, 2 or 5 times a power of ten.
    step: f64,
}

pub struct Tick {
    /// From 0 at the low end to 1 at the high end.
    pub place: f64,
    pub label: String,
}

impl Axis {
    fn around<'a>(values: impl IntoIterator<Item = &'a f32>) -> Self {
        const MOST_STEPS: f64 = 8.0;
        let finite = values.into_iter().filter(|value| value.is_finite()).map(|&value| f64::from(value));
        let extremes = finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (mut low, mut high) = extremes.unwrap_or_default();
        if low == high {
            let margin = if low == 0.0 { 1.0 } else { low.abs() / 2.0 };
            (low, high) = (low - margin, high + margin);
        }
        let least = (high - low) / MOST_STEPS;
        let power = 10f64.powf(least.log10().floor());
        let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least).unwrap_or(10.0);
        Self { low, high, step: factor * power }
    }

    fn widened_to_ticks(self) -> Self {
        let (low, high) = ((self.low / self.step + SLACK).floor(), (self.high / self.step - SLACK).ceil());
        Self { low: low * self.step, high: high * self.step, ..self }
    }

    fn place(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let (first, last) = ((self.low / self.step - SLACK).ceil(), (self.high / self.step + SLACK).floor());
        let exponent = |value: f64| (value.log10() + SLACK).floor() as i32;
        let (finest, coarsest) = (exponent(self.step), exponent(self.low.abs().max(self.high.abs())));
        let tick = |index: i64| {
            let value = index as f64 * self.step;
            let label = match index {
                0 => "0".to_owned(),
                _ if (-4..7).contains(&coarsest) => format!("{value:.*}", (-finest).max(0) as usize),
                _ => format!("{value:.*e}", (coarsest - finest).max(0) as usize),
            };
            Tick { place: self.place(value), label }
        };
        (first as i64..=last as i64).map(tick).collect()
    }
}

/// The part of a step by which an f32 may miss a tick and still count as on it.
const SLACK: f64 = 1e-4;

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f32]) -> Vec<String> {
        Axis::around(values).widened_to_ticks().ticks().into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(&[-0.98, 1.0, f32::NAN]), ["-1.0", "-0.5", "0", "0.5", "1.0"]);
        assert_eq!(labels(&[0.0, 2e20]), ["0", "5.0e19", "1.0e20", "1.5e20", "2.0e20"]);
    }

    #[test]
    fn any_range_has_a_few_distinct_ticks() {
        let awkward =
            [0.0, -0.0, 1e-45, 0.3, 1.0, 1.0000001, 16_777_216.0, f32::MAX, f32::MIN, f32::INFINITY];
        for (a, b) in awkward.iter().flat_map(|&a| awkward.map(|b| (a, b))) {
            let labels = labels(&[a, b]);
            assert!((2..=11).contains(&labels.len()), "{a} {b}: {labels:?}");
            assert!(labels.windows(2).all(|pair| pair[0] != pair[1]), "{a} {b}: {labels:?}");
        }
    }
}
