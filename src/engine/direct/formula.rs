//! Expressions so small that an indirect call, which a processor often mispredicts, costs more than
//! they do. A formula with no branch computes a whole family of them, to the same bits.

use std::sync::Arc;

use super::linear::Linear;
use super::sine::Sine;
use crate::engine::Unit;
use crate::ir::{Function, Op, Operand};
use crate::runtime::{SlotId, Word};

/// No general function with more instructions than this has a formula.
const LONGEST: usize = 40;

#[derive(Clone, Debug)]
pub(in crate::engine) enum Formula {
    Linear(Linear),
    Sine(Arc<Sine>),
}

impl Formula {
    /// The formula for a unit's speculative function, if it has one output and fits one.
    pub fn of(unit: &Unit) -> Option<Formula> {
        let is_short = unit.speculates && unit.width() == 1 && unit.function().insts.len() <= LONGEST;
        let function = is_short.then(|| unit.derive(true))?;
        let last = function.insts.last().filter(|last| last.op == Op::Output(0))?;
        // A load that nothing uses is still a check, which a formula would not make.
        let is_used =
            |at| function.insts.iter().flat_map(|inst| inst.args).any(|arg| arg.value.index() == at);
        let matcher = (1..function.insts.len() - 1).all(is_used).then_some(Matcher(&function))?;
        let sine = || Some(Formula::Sine(Arc::new(matcher.sine(last.args[0])?)));
        matcher.linear(last.args[0]).map(Formula::Linear).or_else(sine)
    }

    /// The result on a state's words, unless it is NaN. Any word that is no number makes it so.
    #[inline(always)]
    pub fn eval(&self, words: &[Word]) -> Option<f32> {
        let result = match self {
            Formula::Linear(linear) => linear.eval(words),
            Formula::Sine(sine) => sine.eval(words),
        };
        result.filter(|result| !result.is_nan())
    }
}

/// A slot times a factor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Product {
    slot: SlotId,
    /// All ones, or 0 for a product that is not there.
    mask: u32,
    factor: f32,
}

impl Product {
    /// It is -0, which no sum can tell.
    pub const ABSENT: Product = Product { slot: SlotId::THIS, mask: 0, factor: -1.0 };

    #[inline(always)]
    pub fn eval(self, words: &[Word]) -> Option<f32> {
        Some(f32::from_bits(words.get(self.slot.index())?.0 & self.mask) * self.factor)
    }
}

/// Finds formulas in a speculative function.
pub(super) struct Matcher<'a>(&'a Function);

impl Matcher<'_> {
    pub fn inst(&self, operand: Operand) -> (Op, Operand, Operand) {
        let inst = &self.0.insts[operand.value.index()];
        (inst.op, inst.args[0], inst.args[1])
    }

    pub fn constant(&self, operand: Operand) -> Option<f32> {
        operand.as_constant().filter(|word| word.is_number()).map(Word::float)
    }

    pub fn slot(&self, operand: Operand) -> Option<SlotId> {
        if let Op::LoadNumber(slot) = self.inst(operand).0 { Some(slot) } else { None }
    }

    /// `operand`, times a `sign` of 1 or -1.
    pub fn product(&self, operand: Operand, sign: f32) -> Option<Product> {
        let load = |operand, factor| Some(Product { slot: self.slot(operand)?, mask: !0, factor });
        match self.inst(operand) {
            (Op::Neg, a, _) => self.product(a, -sign),
            (Op::Mul, a, b) => load(a, self.constant(b)? * sign),
            _ => load(operand, sign),
        }
    }
}
