//! The formula for about half of real animation channels, such as `90 - this` or `v.x * 2 - this`.

use super::formula::{Matcher, Product};
use crate::ir::{Op, Operand};
use crate::runtime::Word;

/// `(first + constant) + second`.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Linear {
    first: Product,
    constant: f32,
    second: Product,
}

impl Linear {
    #[inline(always)]
    pub(super) fn eval(&self, words: &[Word]) -> Option<f32> {
        Some((self.first.eval(words)? + self.constant) + self.second.eval(words)?)
    }
}

impl Matcher<'_> {
    /// A product, a constant, or their sum.
    fn offset(&self, operand: Operand) -> Option<(Product, f32)> {
        match self.inst(operand) {
            (Op::Add, a, b) => self.product(a, 1.0).zip(self.constant(b)),
            (Op::Sub, a, b) => match self.constant(b) {
                Some(constant) => Some((self.product(a, 1.0)?, -constant)),
                None => self.product(b, -1.0).zip(self.constant(a)),
            },
            _ => self
                .constant(operand)
                .map(|constant| (Product::ABSENT, constant))
                .or_else(|| Some((self.product(operand, 1.0)?, -0.0))),
        }
    }

    pub(super) fn linear(&self, operand: Operand) -> Option<Linear> {
        let both = |a, b, sign| self.offset(a).zip(self.product(b, sign));
        let ((first, constant), second) = self
            .offset(operand)
            .map(|offset| (offset, Product::ABSENT))
            .or_else(|| match self.inst(operand) {
                (Op::Add, a, b) => both(a, b, 1.0).or_else(|| both(b, a, 1.0)),
                (Op::Sub, a, b) => both(a, b, -1.0),
                _ => None,
            })?;
        Some(Linear { first, constant, second })
    }
}
