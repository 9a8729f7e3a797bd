//! The arithmetic that the math kernels are written in, as emitted code.

use cranelift_codegen::ir::condcodes::FloatCC;

use super::*;
use crate::math::{Arithmetic, Lanes, SINE_CONSTANTS};

/// A vector of doubles takes two registers; a scalar leaves the second empty.
type Wide = (Value, Option<Value>);

impl Ops<'_> {
    fn pairwise(
        &mut self,
        a: Wide,
        b: Wide,
        op: impl Fn(&mut FunctionBuilder<'_>, Value, Value) -> Value,
    ) -> Wide {
        (op(&mut self.b, a.0, b.0), a.1.zip(b.1).map(|(a, b)| op(&mut self.b, a, b)))
    }

    /// Loads a constant from the copy that all sines share, which nearly halves their size.
    fn shared_constant(&mut self, ty: ir::Type, bits: u64) -> Option<Value> {
        let (table, position) =
            self.sine_constants.zip(SINE_CONSTANTS.iter().position(|&known| known == bits))?;
        Some(self.b.ins().load(ty, PRESENT, table, (position * size_of::<u64>()) as i32))
    }

    fn on_bits(&mut self, a: Value, op: impl FnOnce(&mut Self, Value) -> Value) -> Value {
        let bits = self.cast(self.bits_type(), a);
        let result = op(self, bits);
        self.cast(self.word_type(), result)
    }
}

impl Arithmetic for Ops<'_> {
    type Narrow = Value;

    fn constant(&mut self, value: f32) -> Value {
        self.shared_constant(types::F32, value.to_bits().into())
            .unwrap_or_else(|| self.word_constant(Word::number(value)))
    }

    fn add(&mut self, a: Value, b: Value) -> Value {
        self.b.ins().fadd(a, b)
    }

    fn mul(&mut self, a: Value, b: Value) -> Value {
        self.b.ins().fmul(a, b)
    }
}

impl Lanes for Ops<'_> {
    type Wide = Wide;
    type Condition = Value;

    fn abs(&mut self, a: Value) -> Value {
        self.flip_bits(a, true)
    }

    fn copy_sign(&mut self, magnitude: Value, sign: Value) -> Value {
        self.with_sign(magnitude, sign)
    }

    fn at_least(&mut self, a: Value, b: Value) -> Value {
        self.b.ins().fcmp(FloatCC::GreaterThanOrEqual, a, b)
    }

    fn either(&mut self, a: Value, b: Value) -> Value {
        self.b.ins().bor(a, b)
    }

    fn limit(&mut self, a: Value, furthest: f32) -> Value {
        let most = self.constant(furthest);
        let capped = self.binary(Op::Min, most, a);
        let least = self.constant(-furthest);
        self.binary(Op::Max, least, capped)
    }

    fn low_bits_as_exponent(&mut self, a: Wide) -> Wide {
        let (bits, float) =
            if self.is_vector() { (types::I64X2, types::F64X2) } else { (types::I64, types::F64) };
        let mut shift = |half| {
            let bits = self.cast(bits, half);
            let shifted = self.b.ins().ishl_imm_u(bits, 52);
            self.cast(float, shifted)
        };
        (shift(a.0), a.1.map(shift))
    }

    fn widen(&mut self, a: Value) -> Wide {
        if !self.is_vector() {
            return (self.b.ins().fpromote(types::F64, a), None);
        }
        let high = self.shuffle(a, a, [2, 3, 6, 7]);
        (self.b.ins().fvpromote_low(a), Some(self.b.ins().fvpromote_low(high)))
    }

    fn narrow(&mut self, (low, high): Wide) -> Value {
        let Some(high) = high else { return self.b.ins().fdemote(types::F32, low) };
        let (low, high) = (self.b.ins().fvdemote(low), self.b.ins().fvdemote(high));
        self.shuffle(low, high, [0, 1, 4, 5])
    }

    fn wide_constant(&mut self, value: f64) -> Wide {
        if !self.is_vector() {
            return (
                self.shared_constant(types::F64, value.to_bits())
                    .unwrap_or_else(|| self.b.ins().f64const(value)),
                None,
            );
        }
        let both = self.vector_constant(types::F64X2, &value.to_le_bytes());
        (both, Some(both))
    }

    fn wide_add(&mut self, a: Wide, b: Wide) -> Wide {
        self.pairwise(a, b, |builder, a, b| builder.ins().fadd(a, b))
    }

    fn wide_sub(&mut self, a: Wide, b: Wide) -> Wide {
        self.pairwise(a, b, |builder, a, b| builder.ins().fsub(a, b))
    }

    fn wide_mul(&mut self, a: Wide, b: Wide) -> Wide {
        self.pairwise(a, b, |builder, a, b| builder.ins().fmul(a, b))
    }

    fn wide_div(&mut self, a: Wide, b: Wide) -> Wide {
        self.pairwise(a, b, |builder, a, b| builder.ins().fdiv(a, b))
    }

    fn wide_trunc(&mut self, a: Wide) -> Wide {
        self.pairwise(a, a, |builder, a, _| builder.ins().trunc(a))
    }

    fn flip_if_odd(&mut self, a: Value, (low, high): Wide) -> Value {
        let low_bits = match high {
            Some(high) => self.shuffle(low, high, [0, 2, 4, 6]),
            None => {
                let bits = self.cast(types::I64, low);
                self.b.ins().ireduce(types::I32, bits)
            }
        };
        let sign = self.on_bits(low_bits, |this, bits| this.b.ins().ishl_imm_u(bits, 31));
        self.b.ins().bxor(a, sign)
    }

    fn bits_add(&mut self, a: Value, b: u32) -> Value {
        let b = self.bits_constant(b);
        self.on_bits(a, |this, bits| this.b.ins().iadd(bits, b))
    }

    fn bits_mul(&mut self, a: Value, b: u32) -> Value {
        let b = self.bits_constant(b);
        self.on_bits(a, |this, bits| this.b.ins().imul(bits, b))
    }

    fn bits_fold(&mut self, a: Value, shift: u8) -> Value {
        self.on_bits(a, |this, bits| {
            let shifted = this.b.ins().ushr_imm_u(bits, i64::from(shift));
            this.b.ins().bxor(bits, shifted)
        })
    }

    fn bits_to_number(&mut self, a: Value) -> Value {
        let ty = self.word_type();
        self.on_bits(a, |this, bits| {
            let top = this.b.ins().ushr_imm_u(bits, 8);
            this.b.ins().fcvt_from_sint(ty, top)
        })
    }
}
