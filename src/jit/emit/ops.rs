//! The pure operations.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};

use super::*;
use crate::ir::Inst;
use crate::math::{self, Library};

impl Emitter<'_> {
    pub(super) fn pure(&mut self, inst: &Inst) -> Value {
        let [first, second, third] = inst.args;
        match inst.op.signature().0 {
            [Type::Bool, Type::Bool] => {
                let (a, b) = (self.condition(first), self.condition(second));
                if inst.op == Op::And { self.b.ins().band(a, b) } else { self.b.ins().bor(a, b) }
            }
            [Type::Bool] => {
                let condition = self.condition(first);
                if inst.op == Op::Not { self.not(condition) } else { self.number_of(condition) }
            }
            [Type::Bool, ..] => {
                let condition = self.condition(first);
                self.select_operands(condition, second, third)
            }
            [_] => {
                let a = self.word(first);
                self.unary(inst.op, a)
            }
            _ if inst.op == Op::Library(Library::PowerOf)
                && let Some(log2) =
                    first.as_constant().and_then(|base| math::exponential_base(base.float())) =>
            {
                let exponent = self.word(second);
                math::exponential(self, exponent, log2)
            }
            _ => {
                let (a, b) = (self.word(first), self.word(second));
                self.binary(inst.op, a, b, second.as_constant().map(Word::float))
            }
        }
    }

    fn unary(&mut self, op: Op, a: Value) -> Value {
        match op {
            Op::Neg => self.flip_bits(a, false),
            Op::Abs => self.flip_bits(a, true),
            Op::Sqrt => self.b.ins().sqrt(a),
            Op::Floor => self.b.ins().floor(a),
            Op::Ceil => self.b.ins().ceil(a),
            Op::Trunc => self.b.ins().trunc(a),
            Op::Exp => math::exponential(self, a, std::f64::consts::LOG2_E),
            Op::IsNan => self.b.ins().fcmp(FloatCC::Unordered, a, a),
            Op::Has(tag) => {
                let (mask, wanted) = tag.mask_and_bits();
                let mut bits = self.cast(self.bits_type(), a);
                if mask != !0 {
                    let mask = self.bits_constant(mask);
                    bits = self.b.ins().band(bits, mask);
                }
                let wanted = self.bits_constant(wanted);
                self.b.ins().icmp(IntCC::Equal, bits, wanted)
            }
            Op::AsNumber => a,
            Op::NextRandom => math::next_random(self, a),
            Op::RandomUnit => math::random_unit(self, a),
            _ => unreachable!("{op:?} is no pure operation on one word"),
        }
    }

    /// `known` is the value of `b` if it is constant.
    pub(super) fn binary(&mut self, op: Op, a: Value, b: Value, known: Option<f32>) -> Value {
        match op {
            Op::Add => self.b.ins().fadd(a, b),
            Op::Sub => self.b.ins().fsub(a, b),
            Op::Mul => self.b.ins().fmul(a, b),
            Op::Div => self.b.ins().fdiv(a, b),
            // Cranelift turns these two into single instructions.
            Op::Min | Op::Max => {
                let (low, high) = if op == Op::Min { (a, b) } else { (b, a) };
                let first_wins = self.b.ins().fcmp(FloatCC::LessThan, low, high);
                self.select(first_wins, a, b)
            }
            Op::Mod => math::remainder(self, a, b, known),
            Op::CopySign => self.with_sign(a, b),
            Op::Library(function) => self.library(function, [a, b]),
            Op::Less => self.b.ins().fcmp(FloatCC::LessThan, a, b),
            Op::LessOrEqual => self.b.ins().fcmp(FloatCC::LessThanOrEqual, a, b),
            Op::Equal => self.b.ins().fcmp(FloatCC::Equal, a, b),
            Op::NotEqual => self.b.ins().fcmp(FloatCC::NotEqual, a, b),
            Op::SameBits => {
                let (a, b) = (self.cast(self.bits_type(), a), self.cast(self.bits_type(), b));
                self.b.ins().icmp(IntCC::Equal, a, b)
            }
            _ => unreachable!("{op:?} is no pure operation on two words"),
        }
    }

    /// The absolute value if `clear`, else the negation. For vectors, Cranelift would build the
    /// sign mask anew with two more instructions.
    pub(super) fn flip_bits(&mut self, a: Value, clear: bool) -> Value {
        if !self.is_vector() {
            return if clear { self.b.ins().fabs(a) } else { self.b.ins().fneg(a) };
        }
        let mask = self.word_constant(Word(if clear { !SIGN } else { SIGN }));
        if clear { self.b.ins().band(a, mask) } else { self.b.ins().bxor(a, mask) }
    }

    pub(super) fn with_sign(&mut self, magnitude: Value, sign: Value) -> Value {
        if !self.is_vector() {
            return self.b.ins().fcopysign(magnitude, sign);
        }
        let mask = self.word_constant(Word(SIGN));
        self.b.ins().bitselect(mask, sign, magnitude)
    }

    pub(super) fn not(&mut self, condition: Value) -> Value {
        let all = self.truth_constant(true);
        self.b.ins().bxor(condition, all)
    }

    pub(super) fn number_of(&mut self, condition: Value) -> Value {
        let mask = if self.is_vector() { condition } else { self.b.ins().bmask(types::I32, condition) };
        let one = self.bits_constant(Word::ONE.0);
        let bits = self.b.ins().band(mask, one);
        self.cast(self.word_type(), bits)
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        if !self.is_vector() {
            return self.b.ins().select(condition, yes, no);
        }
        let mask = self.cast(types::F32X4, condition);
        self.b.ins().bitselect(mask, yes, no)
    }

    fn select_operands(&mut self, condition: Value, yes: Operand, no: Operand) -> Value {
        if self.is_vector() && (yes == Operand::ZERO || no == Operand::ZERO) {
            let (mask, kept) =
                (self.cast(types::F32X4, condition), self.word(if no == Operand::ZERO { yes } else { no }));
            return if no == Operand::ZERO {
                self.b.ins().band(kept, mask)
            } else {
                self.b.ins().band_not(kept, mask)
            };
        }
        let (yes, no) = (self.word(yes), self.word(no));
        self.select(condition, yes, no)
    }

    /// Picks four of the eight words of `a` and `b`. Only patterns that are one SSE2 instruction
    /// may be used: others would be library calls on the oldest processors.
    pub(super) fn shuffle(&mut self, a: Value, b: Value, words: [u8; 4]) -> Value {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word * 4..word * 4 + 4).collect();
        let pattern = self.b.func.dfg.immediates.push(bytes.into());
        let (a, b) = (self.cast(types::I8X16, a), self.cast(types::I8X16, b));
        let picked = self.b.ins().shuffle(a, b, pattern);
        self.cast(types::F32X4, picked)
    }
}

const SIGN: u32 = 1 << 31;
