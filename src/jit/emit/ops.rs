//! The pure operations.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};

use super::*;
use crate::math::{self, Library};

/// An operand of a pure operation.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Constant(Word),
    Value(Value),
}

impl Input {
    pub fn known(self) -> Option<f32> {
        if let Input::Constant(word) = self { Some(word.float()) } else { None }
    }
}

/// The byte offset of each lane's element in a table.
pub(super) type Offsets = smallvec::SmallVec<Value, GROUP>;

impl Ops<'_> {
    pub fn word(&mut self, input: Input) -> Value {
        match input {
            Input::Constant(word) => self.word_constant(word),
            Input::Value(value) => self.cast(self.word_type(), value),
        }
    }

    pub fn condition(&mut self, input: Input) -> Value {
        match input {
            Input::Constant(word) => self.truth_constant(word != Word::ZERO),
            Input::Value(value) if self.is_vector() => self.cast(types::I32X4, value),
            Input::Value(value) => value,
        }
    }

    /// A pure operation that needs no library and no table. A remainder is right only where the
    /// quotient is not [large](math::quotient_is_large).
    pub fn pure(&mut self, op: Op, [first, second, third]: [Input; 3]) -> Value {
        match (op, op.signature().0) {
            (_, [Type::Bool, Type::Bool]) => {
                let (a, b) = (self.condition(first), self.condition(second));
                match op {
                    Op::And => self.b.ins().band(a, b),
                    Op::Or => self.b.ins().bor(a, b),
                    _ => self.b.ins().band_not(a, b),
                }
            }
            (_, [Type::Bool]) => {
                let condition = self.condition(first);
                if op == Op::Not { self.not(condition) } else { self.number_of(condition) }
            }
            (Op::Select, _) => {
                let condition = self.condition(first);
                self.select_inputs(condition, second, third)
            }
            (Op::Debit(steps), _) => {
                let (budget, mask, steps) =
                    (self.word(first), self.condition(second), self.bits_constant(steps));
                let (budget, steps) = (self.cast(self.bits_type(), budget), self.b.ins().band(mask, steps));
                self.b.ins().isub(budget, steps)
            }
            (_, [_]) => {
                let a = self.word(first);
                self.unary(op, a)
            }
            _ => {
                let (a, b) = (self.word(first), self.word(second));
                self.binary(op, a, b)
            }
        }
    }

    /// A constant base to a power, if that can be inlined.
    pub fn inline_power(&mut self, function: Library, base: Input, exponent: Input) -> Option<Value> {
        let log2 = base.known().filter(|_| function == Library::PowerOf).and_then(math::exponential_base)?;
        let exponent = self.word(exponent);
        Some(math::exponential(self, exponent, log2))
    }

    /// The offsets of `index` in a table of `length` words. Whatever its bits are, they are inside it.
    pub fn offsets(&mut self, index: Input, length: usize) -> Offsets {
        let shifter = Word::number(crate::ir::INDEX_SHIFTER);
        let (index, addend) = (self.word(index), self.word_constant(shifter));
        let shifted = self.b.ins().fadd(index, addend);
        let (bits, excess) = (self.cast(self.bits_type(), shifted), self.bits_constant(shifter.0));
        let whole = self.b.ins().isub(bits, excess);
        let last = self.bits_constant((length - 1).min(1 << 23) as u32);
        let clamped = self.b.ins().umin(whole, last);
        let bytes = self.b.ins().ishl_imm_u(clamped, i64::from(WORD_BYTES.ilog2()));
        let lanes = if self.is_vector() { GROUP } else { 1 };
        let offset = |lane| {
            let offset = if lanes > 1 { self.b.ins().extractlane(bytes, lane as u8) } else { bytes };
            self.b.ins().uextend(POINTER, offset)
        };
        (0..lanes).map(offset).collect()
    }

    /// The words at `offsets`, which are those for a table of this length. The code must keep the
    /// table alive and in place.
    pub fn gather(&mut self, table: &[Word], offsets: &[Value]) -> Value {
        let base = self.b.ins().iconst(POINTER, table.as_ptr().expose_provenance() as i64);
        let mut gathered = None;
        for (lane, &offset) in offsets.iter().enumerate() {
            let address = self.b.ins().iadd(base, offset);
            let word = self.b.ins().load(types::F32, PRESENT, address, 0);
            gathered = Some(match gathered {
                Some(vector) => self.b.ins().insertlane(vector, word, lane as u8),
                None if offsets.len() > 1 => self.b.ins().scalar_to_vector(types::F32X4, word),
                None => word,
            });
        }
        gathered.expect("there is at least one lane")
    }

    /// The lanes of two vectors in turn: those of their lower halves, and of their upper ones.
    pub fn interleave(&mut self, a: Value, b: Value) -> [Value; 2] {
        [[0, 4, 1, 5], [2, 6, 3, 7]].map(|words| self.shuffle(a, b, words))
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
            Op::IsOverdrawn => {
                let bits = self.cast(self.bits_type(), a);
                self.b.ins().sshr_imm_u(bits, 31)
            }
            Op::Copy => a,
            Op::NextRandom => math::next_random(self, a),
            Op::RandomUnit => math::random_unit(self, a),
            _ => unreachable!("{op:?} is no pure operation on one word"),
        }
    }

    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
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
            Op::Mod => math::remainder(self, a, b),
            Op::CopySign => self.with_sign(a, b),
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
    pub fn flip_bits(&mut self, a: Value, clear: bool) -> Value {
        if !self.is_vector() {
            return if clear { self.b.ins().fabs(a) } else { self.b.ins().fneg(a) };
        }
        let mask = self.word_constant(Word(if clear { !SIGN } else { SIGN }));
        if clear { self.b.ins().band(a, mask) } else { self.b.ins().bxor(a, mask) }
    }

    pub fn with_sign(&mut self, magnitude: Value, sign: Value) -> Value {
        if !self.is_vector() {
            return self.b.ins().fcopysign(magnitude, sign);
        }
        let mask = self.word_constant(Word(SIGN));
        self.b.ins().bitselect(mask, sign, magnitude)
    }

    fn not(&mut self, condition: Value) -> Value {
        let all = self.truth_constant(true);
        self.b.ins().bxor(condition, all)
    }

    pub fn number_of(&mut self, condition: Value) -> Value {
        let mask = if self.is_vector() { condition } else { self.b.ins().bmask(types::I32, condition) };
        let one = self.bits_constant(Word::ONE.0);
        let bits = self.b.ins().band(mask, one);
        self.cast(self.word_type(), bits)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        if !self.is_vector() {
            return self.b.ins().select(condition, yes, no);
        }
        let mask = self.cast(types::F32X4, condition);
        self.b.ins().bitselect(mask, yes, no)
    }

    fn select_inputs(&mut self, condition: Value, yes: Input, no: Input) -> Value {
        let is_zero = |input| matches!(input, Input::Constant(Word::ZERO));
        if self.is_vector() && (is_zero(yes) || is_zero(no)) {
            let (mask, kept) =
                (self.cast(types::F32X4, condition), self.word(if is_zero(no) { yes } else { no }));
            return if is_zero(no) {
                self.b.ins().band(kept, mask)
            } else {
                self.b.ins().band_not(kept, mask)
            };
        }
        let (yes, no) = (self.word(yes), self.word(no));
        if self.is_vector() && self.blends {
            let [yes, no] = [yes, no].map(|word| self.cast(types::I32X4, word));
            return self.b.ins().blendv(condition, yes, no);
        }
        self.select(condition, yes, no)
    }

    /// Picks four of the eight words of `a` and `b`. Only patterns that are one SSE2 instruction
    /// may be used: others would be library calls on the oldest processors.
    pub fn shuffle(&mut self, a: Value, b: Value, words: [u8; 4]) -> Value {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word * 4..word * 4 + 4).collect();
        let pattern = self.b.func.dfg.immediates.push(bytes.into());
        let (a, b) = (self.cast(types::I8X16, a), self.cast(types::I8X16, b));
        let picked = self.b.ins().shuffle(a, b, pattern);
        self.cast(types::F32X4, picked)
    }
}

const SIGN: u32 = 1 << 31;
