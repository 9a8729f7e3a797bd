//! Functions that every backend calls rather than inlines.

use super::kernels::fold_quarters;
use super::{Scalar, exponential, exponential_base, sine_of_quarters};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Library {
    Ln,
    /// Whole powers up to 8 are multiplied out, so that a constant one can be inlined.
    Pow,
    /// No power is, so that a constant base can be.
    PowerOf,
    Asin,
    Acos,
    Atan,
    Atan2,
    /// For angles too large to reduce inline.
    Sin,
    Cos,
    /// For quotients too large to take inline.
    Mod,
}

impl Library {
    /// In the order of their discriminants.
    #[cfg(feature = "jit")]
    pub const ALL: [Library; 10] = {
        use Library::*;
        [Ln, Pow, PowerOf, Asin, Acos, Atan, Atan2, Sin, Cos, Mod]
    };

    /// The function, which ignores its second argument if it needs only one. Angles are radians.
    pub fn function(self) -> extern "C" fn(f32, f32) -> f32 {
        macro_rules! function {
            (|$a:pat_param, $b:pat_param| $body:expr) => {{
                extern "C" fn function($a: f32, $b: f32) -> f32 {
                    $body
                }
                function
            }};
        }
        match self {
            Library::Ln => function!(|x, _| libm::logf(x)),
            Library::Pow => {
                function!(|x, y| small_power(x, y, |a, b| a * b).unwrap_or_else(|| power(x, y)))
            }
            Library::PowerOf => function!(|x, y| power(x, y)),
            Library::Asin => function!(|x, _| libm::asinf(x)),
            Library::Acos => function!(|x, _| libm::acosf(x)),
            Library::Atan => function!(|x, _| libm::atanf(x)),
            Library::Atan2 => function!(|y, x| libm::atan2f(y, x)),
            Library::Sin => function!(|x, _| large_sine(x, false)),
            Library::Cos => function!(|x, _| large_sine(x, true)),
            Library::Mod => function!(|x, y| libm::fmodf(x, y)),
        }
    }
}

/// The sine or cosine of an angle of at least 2²³ radians, which is a whole number `m·2ᵉ`. Only the
/// bits of 1/2π from the `e`th on decide the fraction of a turn, so 64 of them are multiplied by `m`.
fn large_sine(radians: f32, cosine: bool) -> f32 {
    const TURNS_PER_RADIAN: [u64; 3] = [0x28be_60db_9391_054a, 0x7f09_d5f4_7d4d_3770, 0x36d8_a566_4f10_e410];
    if !radians.is_finite() {
        return f32::NAN;
    }
    let bits = radians.abs().to_bits();
    let (whole, exponent) = (bits & 0x7f_ffff | 0x80_0000, (bits >> 23).saturating_sub(150) as usize);
    let [high, low] = [0, 1].map(|next| u128::from(TURNS_PER_RADIAN[exponent / 64 + next]));
    let factor = ((high << 64 | low) >> (64 - exponent % 64)) as u64;
    let quarters = u64::from(whole).wrapping_mul(factor) as i64 as f64 / (1u64 << 62) as f64;
    let reduced = fold_quarters(&mut Scalar, if radians < 0.0 { -quarters } else { quarters }, cosine);
    sine_of_quarters(&mut Scalar, reduced)
}

/// C's `pow`.
fn power(base: f32, exponent: f32) -> f32 {
    exponential_base(base)
        .map_or_else(|| libm::powf(base, exponent), |log2| exponential(&mut Scalar, exponent, log2))
}

/// `base` to a whole power from 1 to 8, by squaring. `pow` is defined this way for such powers, so
/// that inlining a constant one changes no bit.
pub(crate) fn small_power<T: Copy>(base: T, exponent: f32, mut mul: impl FnMut(T, T) -> T) -> Option<T> {
    let power = exponent as u32;
    if power as f32 != exponent || !(1..=8).contains(&power) {
        return None;
    }
    Some((0..power.ilog2()).rev().fold(base, |product, bit| {
        let squared = mul(product, product);
        if power >> bit & 1 == 1 { mul(squared, base) } else { squared }
    }))
}
