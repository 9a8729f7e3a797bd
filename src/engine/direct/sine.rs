//! The formula for a swinging limb, such as `math.cos(q.anim_time * 38 + 90) * 80 * v.speed - this`.

use super::formula::{Matcher, Product};
use crate::ir::{Op, Operand};
use crate::math::{self, Scalar};
use crate::runtime::{SlotId, Word};

/// `((sin((x * speed + phase) * c * d) * amplitude + offset) * y + constant) + product`, in that order.
/// A factor that is not there is 1, and a term is -0, neither of which changes a bit.
#[derive(Debug)]
pub(in crate::engine) struct Sine {
    x: SlotId,
    speed: f32,
    phase: f32,
    after: [f32; 2],
    /// The quarter turns that make it a cosine.
    quarters: f64,
    amplitude: f32,
    offset: f32,
    y: Option<SlotId>,
    constant: f32,
    product: Product,
}

impl Sine {
    /// Gives nothing for a large angle.
    #[inline]
    pub(super) fn eval(&self, words: &[Word]) -> Option<f32> {
        let read = |slot: SlotId| words.get(slot.index()).map(|word| word.float());
        let [c, d] = self.after;
        let angle = (read(self.x)? * self.speed + self.phase) * c * d;
        if math::angle_is_large(&mut Scalar, angle) {
            return None;
        }
        let y = read(self.y.unwrap_or(self.x))?.to_bits();
        let y = f32::from_bits(std::hint::select_unpredictable(self.y.is_some(), y, Word::ONE.0));
        let sine = math::shifted_sine(&mut Scalar, angle, self.quarters);
        Some(((sine * self.amplitude + self.offset) * y + self.constant) + self.product.eval(words)?)
    }
}

/// Each method takes the outermost operation off `rest` if it is of its kind.
impl Matcher<'_> {
    pub(super) fn sine(&self, mut operand: Operand) -> Option<Sine> {
        let rest = &mut operand;
        let (product, constant, y) = (self.take_product(rest), self.take_term(rest), self.take_slot(rest));
        let (offset, amplitude) = (self.take_term(rest), self.take_factor(rest));
        let (op @ (Op::Sin | Op::Cos), angle, _) = self.inst(*rest) else { return None };
        *rest = angle;
        let (d, c, phase) = (self.take_factor(rest), self.take_factor(rest), self.take_term(rest));
        let speed = self.take_factor(rest);
        let (x, quarters) = (self.slot(*rest)?, if op == Op::Cos { 1.0 } else { -0.0 });
        Some(Sine { x, speed, phase, after: [c, d], quarters, amplitude, offset, y, constant, product })
    }

    fn take<T>(
        &self,
        rest: &mut Operand,
        find: impl FnOnce((Op, Operand, Operand)) -> Option<(Operand, T)>,
    ) -> Option<T> {
        let (inner, found) = find(self.inst(*rest))?;
        *rest = inner;
        Some(found)
    }

    fn take_factor(&self, rest: &mut Operand) -> f32 {
        let factor = |inst| match inst {
            (Op::Mul, a, b) => Some((a, self.constant(b)?)),
            (Op::Neg, a, _) => Some((a, -1.0)),
            _ => None,
        };
        self.take(rest, factor).unwrap_or(1.0)
    }

    fn take_term(&self, rest: &mut Operand) -> f32 {
        let term = |inst| match inst {
            (Op::Add, a, b) => Some((a, self.constant(b)?)),
            (Op::Sub, a, b) => Some((a, -self.constant(b)?)),
            _ => None,
        };
        self.take(rest, term).unwrap_or(-0.0)
    }

    fn take_slot(&self, rest: &mut Operand) -> Option<SlotId> {
        self.take(rest, |inst| match inst {
            (Op::Mul, a, b) => Some(a).zip(self.slot(b)).or(Some(b).zip(self.slot(a))),
            _ => None,
        })
    }

    fn take_product(&self, rest: &mut Operand) -> Product {
        let product = |inst| match inst {
            (Op::Add, a, b) => Some(a).zip(self.product(b, 1.0)).or(Some(b).zip(self.product(a, 1.0))),
            (Op::Sub, a, b) => Some(a).zip(self.product(b, -1.0)),
            _ => None,
        };
        self.take(rest, product).unwrap_or(Product::ABSENT)
    }
}
