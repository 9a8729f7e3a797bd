//! The kernels' arithmetic on plain numbers, for the interpreter and for constant folding.

use std::hint::select_unpredictable;

use super::kernels::{Arithmetic, Lanes};

pub(crate) struct Scalar;

macro_rules! methods {
    ($($name:ident($($arg:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(&mut self, $($arg: $ty),*) -> $result {
            $body
        }
    )*};
}

impl Arithmetic for Scalar {
    type Narrow = f32;

    methods! {
        constant(value: f32) -> f32 = value;
        add(a: f32, b: f32) -> f32 = a + b;
        mul(a: f32, b: f32) -> f32 = a * b;
    }
}

impl Lanes for Scalar {
    type Wide = f64;
    type Condition = bool;

    methods! {
        abs(a: f32) -> f32 = a.abs();
        copy_sign(magnitude: f32, sign: f32) -> f32 = magnitude.copysign(sign);
        at_least(a: f32, b: f32) -> bool = a >= b;
        either(a: bool, b: bool) -> bool = a | b;
        limit(a: f32, furthest: f32) -> f32 = select_unpredictable(a > furthest, furthest, select_unpredictable(a < -furthest, -furthest, a));
        low_bits_as_exponent(a: f64) -> f64 = f64::from_bits(a.to_bits() << 52);
        widen(a: f32) -> f64 = a.into();
        narrow(a: f64) -> f32 = a as f32;
        wide_constant(value: f64) -> f64 = value;
        wide_add(a: f64, b: f64) -> f64 = a + b;
        wide_sub(a: f64, b: f64) -> f64 = a - b;
        wide_mul(a: f64, b: f64) -> f64 = a * b;
        wide_div(a: f64, b: f64) -> f64 = a / b;
        wide_trunc(a: f64) -> f64 = a.trunc();
        flip_if_odd(a: f32, parity: f64) -> f32 = f32::from_bits(a.to_bits() ^ (parity.to_bits() as u32) << 31);
        bits_add(a: f32, b: u32) -> f32 = f32::from_bits(a.to_bits().wrapping_add(b));
        bits_mul(a: f32, b: u32) -> f32 = f32::from_bits(a.to_bits().wrapping_mul(b));
        bits_fold(a: f32, shift: u8) -> f32 = f32::from_bits(a.to_bits() ^ a.to_bits() >> shift);
        bits_to_number(a: f32) -> f32 = (a.to_bits() >> 8) as f32;
    }
}
