//! Simplifications of one pure instruction. Each keeps every bit of the result, the sign of a zero
//! included; only the payload of a NaN may differ.

use super::draft::Draft;
use super::{Op, Operand, Type, evaluate};
use crate::math::{Library, small_power};
use crate::runtime::Word;

const ZERO: Operand = Operand::ZERO;
const ONE: Operand = Operand::ONE;
const MINUS_ZERO: Operand = Operand::word(Word((-0f32).to_bits()));
const MINUS_ONE: Operand = Operand::word(Word((-1f32).to_bits()));

impl Draft {
    /// The operand of `operand`, if that is the result of `op`.
    fn inside(&self, op: Op, operand: Operand) -> Option<Operand> {
        let inst = &self.insts[operand.value.index()];
        (inst.op == op).then_some(inst.args[0])
    }

    fn unary(&mut self, op: Op, a: Operand) -> Operand {
        self.pure(op, [a, ZERO, ZERO])
    }

    fn binary(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        self.pure(op, [a, b, ZERO])
    }

    /// A simpler way to get `op` of `args`. Otherwise, leaves `args` in their canonical order.
    pub(super) fn fold(&mut self, op: Op, args: &mut [Operand; 3]) -> Option<Operand> {
        if args.iter().all(|arg| arg.as_constant().is_some()) {
            return evaluate(op, |index| args[index].constant).map(Operand::word);
        }
        // Constants go right, where machine code can take them from memory.
        let commutes =
            matches!(op, Op::Add | Op::Mul | Op::Equal | Op::NotEqual | Op::SameBits | Op::And | Op::Or);
        if commutes && args[0].value < args[1].value {
            args.swap(0, 1);
        }
        let [a, b, c] = *args;
        match (op, b) {
            (Op::Mul | Op::Div, ONE) | (Op::Add, MINUS_ZERO) | (Op::Sub, ZERO) => Some(a),
            (Op::Mul, MINUS_ONE) => Some(self.unary(Op::Neg, a)),
            (Op::Mul, _) if b.as_constant().is_some() => {
                let (a, b) = (self.inside(Op::Neg, a)?, self.unary(Op::Neg, b));
                Some(self.binary(Op::Mul, a, b))
            }
            (Op::Add, _) => {
                let negated = |a, b| Some((a, self.inside(Op::Neg, b)?));
                let (a, b) = negated(a, b).or(negated(b, a))?;
                Some(self.binary(Op::Sub, a, b))
            }
            (Op::Sub, _) if b.as_constant().is_some() => {
                let (a, b) = (self.inside(Op::Neg, a)?, self.unary(Op::Neg, b));
                Some(self.binary(Op::Sub, b, a))
            }
            (Op::Sub, _) => self.inside(Op::Neg, b).map(|b| self.binary(Op::Add, a, b)),
            (Op::Neg | Op::Not, _) => self.inside(op, a),
            (Op::Library(Library::Pow), _) => {
                small_power(a, b.as_constant()?.float(), |a, b| self.binary(Op::Mul, a, b))
            }
            (Op::NotEqual, ZERO) => self.inside(Op::FromBool, a),
            (Op::Equal, ZERO) => self.inside(Op::FromBool, a).map(|holds| self.unary(Op::Not, holds)),
            (Op::Has(_), _) => (self.type_of(a) == Type::Number).then_some(ZERO),
            (Op::And, ONE) | (Op::Or, ZERO) => Some(a),
            (Op::And, ZERO) | (Op::Or, ONE) => Some(b),
            (Op::And | Op::Or, _) => (a == b).then_some(a),
            (Op::Select, _) => self.fold_select(a, b, c),
            _ => None,
        }
    }

    fn fold_select(&mut self, condition: Operand, yes: Operand, no: Operand) -> Option<Operand> {
        if condition == ONE || yes == no {
            return Some(yes);
        }
        if condition == ZERO {
            return Some(no);
        }
        if let Some(opposite) = self.inside(Op::Not, condition) {
            return Some(self.pure(Op::Select, [opposite, no, yes]));
        }
        let as_bool =
            |arm| if arm == ZERO || arm == ONE { Some(arm) } else { self.inside(Op::FromBool, arm) };
        let holds = match (as_bool(yes)?, as_bool(no)?) {
            (yes, ZERO) => self.binary(Op::And, condition, yes),
            (ONE, no) => self.binary(Op::Or, condition, no),
            (ZERO, no) => {
                let opposite = self.unary(Op::Not, condition);
                self.binary(Op::And, opposite, no)
            }
            _ => return None,
        };
        Some(self.unary(Op::FromBool, holds))
    }
}
