//! Curves and gradients. Their nodes may be Molang, so each segment has code of its own.

use super::writer::Writer;
use crate::ir::Term;
use crate::pack::defs::particle::{ChainNode, Curve, Nodes};
use crate::scripts::curve::{catmull_rom, polynomial};

/// A curve that is read within this many others is 0, as is one that is read within itself.
pub(super) const MOST_NESTED: usize = 8;

/// How far `x` is from `from` to `to`, held within 0 and 1.
fn fraction(x: Term<'_>, from: f32, to: f32) -> Term<'_> {
    ((x - from) * (to - from).recip()).max(0.0).min(1.0)
}

/// Straight lines through `stops`, which are in order, and level beyond their ends.
pub(super) fn interpolate<'b, const N: usize>(x: Term<'b>, stops: &[(f32, [Term<'b>; N])]) -> [Term<'b>; N] {
    stops.array_windows().fold(stops[0].1, |sum, [(from, low), (to, high)]| {
        std::array::from_fn(|at| sum[at] + (high[at] - low[at]) * fraction(x, *from, *to))
    })
}

fn bezier<'b>([a, b, c, d]: [Term<'b>; 4], u: Term<'b>) -> Term<'b> {
    let v = 1.0 - u;
    v * v * (v * a + 3.0 * u * b) + u * u * (3.0 * v * c + u * d)
}

impl<'a, 'b> Writer<'_, 'a, 'b> {
    /// The value here of the curve that sets the variable `name`, if there is one.
    pub fn curve(&self, name: &str) -> Option<Term<'b>> {
        let curves = &self.effect?.curves;
        let at = curves.index_of(name)?;
        if self.open_curves.borrow().len() == MOST_NESTED
            || self.open_curves.borrow().contains(&at)
            || !self.scripts.meter.count(1)
        {
            return Some(self.b.number(0.0));
        }
        self.open_curves.borrow_mut().push(at);
        let value = self.evaluate(&curves[at].1);
        self.open_curves.borrow_mut().pop();
        Some(value.unwrap_or(self.b.number(0.0)))
    }

    /// Gives `None` if the meter is spent.
    fn evaluate(&self, Curve { input, range, nodes }: &'a Curve) -> Option<Term<'b>> {
        let input = self.number(input, 0.0);
        let along = || {
            let range = self.number(range, 1.0);
            range.eq(0.0).select(0.0, (input / range).max(0.0).min(1.0))
        };
        let values = |nodes| Vec::from_iter(self.scripts.metered(nodes).map(|node| self.number(node, 0.0)));
        match nodes {
            Nodes::Bezier(nodes) => {
                let u = along();
                Some(bezier(self.vector(nodes, 0.0), u))
            }
            Nodes::Linear(nodes) => {
                let x = along() * (nodes.len() - 1) as f32;
                let stops = Vec::from_iter(
                    values(nodes).into_iter().enumerate().map(|(at, value)| (at as f32, [value])),
                );
                stops.first().map(|_| interpolate(x, &stops)[0])
            }
            Nodes::CatmullRom(nodes) => {
                let x = along() * (nodes.len() - 3) as f32;
                let (segment, values) = (x.floor().min((nodes.len() - 4) as f32), values(nodes));
                let mut segments = values.array_windows().copied().map(catmull_rom).enumerate();
                let first = segments.next()?.1;
                let chosen = segments.fold(first, |so_far, (at, own)| {
                    std::array::from_fn(|power| segment.eq(at as f32).select(own[power], so_far[power]))
                });
                Some(polynomial(chosen, x - segment))
            }
            Nodes::Chain(nodes) => self.chain(nodes, input),
        }
    }

    fn chain(&self, nodes: &'a [ChainNode], x: Term<'b>) -> Option<Term<'b>> {
        let evaluate =
            |node: &'a ChainNode| (node.time, self.vector(&node.values, 0.0), self.vector(&node.slopes, 0.0));
        let nodes = Vec::from_iter(self.scripts.metered(nodes).map(evaluate));
        let (first, last) = (nodes.first()?, nodes.last()?);
        let within = nodes.array_windows().fold(
            first.1[0],
            |so_far, [(from, [_, a], [_, leaving]), (to, [d, _], [arriving, _])]| {
                x.ge(*from).select(
                    bezier([*a, *a + *leaving / 3.0, *d - *arriving / 3.0, *d], fraction(x, *from, *to)),
                    so_far,
                )
            },
        );
        Some(x.ge(last.0).select(last.1[1], within))
    }
}
