//! Expressions so small that any call costs more than they do.
//!
//! About half of real animation channels are of the form `90 - this` or `v.x * 2 - this`. One formula
//! with no branch computes them all, to the same bits, inline in the host's own loop.

use crate::ir::{Function, Op, Operand};
use crate::runtime::{SlotId, Word};

/// A slot times a factor.
#[derive(Clone, Copy, Debug)]
struct Product {
    slot: SlotId,
    /// All ones, or 0 for a product that is not there. That one is -0, which no sum can tell.
    mask: u32,
    factor: f32,
}

const ABSENT: Product = Product { slot: SlotId::THIS, mask: 0, factor: -1.0 };

/// `(first + constant) + second`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Formula {
    first: Product,
    constant: f32,
    second: Product,
}

impl Formula {
    /// The formula for a speculative function of one output, if it has one.
    pub fn of(function: &Function) -> Option<Formula> {
        const LONGEST: usize = 8;
        let (last, earlier) = function.insts.split_last()?;
        let fits = last.op == Op::Output(0) && earlier.len() <= LONGEST;
        // A load that nothing uses is still a check, which the formula would not make.
        let is_used =
            |at: usize| function.insts.iter().flat_map(|inst| inst.args).any(|arg| arg.value.index() == at);
        (fits && (1..earlier.len()).all(is_used)).then(|| Matcher(function).sum(last.args[0]))?
    }

    /// The result on a state's words, unless it is NaN. Any word that is no number makes it so.
    #[inline(always)]
    pub fn eval(&self, words: &[Word]) -> Option<f32> {
        let product = |Product { slot, mask, factor }: Product| {
            Some(f32::from_bits(words.get(slot.index())?.0 & mask) * factor)
        };
        let result = (product(self.first)? + self.constant) + product(self.second)?;
        (!result.is_nan()).then_some(result)
    }
}

struct Matcher<'a>(&'a Function);

impl Matcher<'_> {
    fn inst(&self, operand: Operand) -> (Op, Operand, Operand) {
        let inst = &self.0.insts[operand.value.index()];
        (inst.op, inst.args[0], inst.args[1])
    }

    fn constant(&self, operand: Operand) -> Option<f32> {
        operand.as_constant().filter(|word| word.is_number()).map(Word::float)
    }

    /// `operand`, times a `sign` of 1 or -1.
    fn product(&self, operand: Operand, sign: f32) -> Option<Product> {
        let load = |operand, factor| match self.inst(operand).0 {
            Op::LoadNumber(slot) => Some(Product { slot, mask: !0, factor }),
            _ => None,
        };
        match self.inst(operand) {
            (Op::Neg, a, _) => self.product(a, -sign),
            (Op::Mul, a, b) => load(a, self.constant(b)? * sign),
            _ => load(operand, sign),
        }
    }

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
                .map(|constant| (ABSENT, constant))
                .or_else(|| Some((self.product(operand, 1.0)?, -0.0))),
        }
    }

    fn sum(&self, operand: Operand) -> Option<Formula> {
        let both = |a, b, sign| self.offset(a).zip(self.product(b, sign));
        let ((first, constant), second) =
            self.offset(operand).map(|offset| (offset, ABSENT)).or_else(|| match self.inst(operand) {
                (Op::Add, a, b) => both(a, b, 1.0).or_else(|| both(b, a, 1.0)),
                (Op::Sub, a, b) => both(a, b, -1.0),
                _ => None,
            })?;
        Some(Formula { first, constant, second })
    }
}
