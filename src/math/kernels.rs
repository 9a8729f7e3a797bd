//! Sine, remainder and random numbers, over any number of lanes.

use super::Library;

/// Arithmetic that either computes now, or emits code that will.
pub(crate) trait Lanes {
    /// An `f32` in each lane, which the integer methods take as 32 bits.
    type Narrow: Copy;
    /// An `f64` in each lane.
    type Wide: Copy;
    type Condition: Copy;

    fn constant(&mut self, value: f32) -> Self::Narrow;
    fn add(&mut self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn mul(&mut self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn abs(&mut self, a: Self::Narrow) -> Self::Narrow;
    fn copy_sign(&mut self, magnitude: Self::Narrow, sign: Self::Narrow) -> Self::Narrow;
    fn at_least(&mut self, a: Self::Narrow, b: Self::Narrow) -> Self::Condition;
    fn either(&mut self, a: Self::Condition, b: Self::Condition) -> Self::Condition;

    fn widen(&mut self, a: Self::Narrow) -> Self::Wide;
    fn narrow(&mut self, a: Self::Wide) -> Self::Narrow;
    fn wide_constant(&mut self, value: f64) -> Self::Wide;
    fn wide_add(&mut self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_sub(&mut self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_mul(&mut self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_div(&mut self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_trunc(&mut self, a: Self::Wide) -> Self::Wide;
    /// Negates `a` where the lowest bit of `parity` is set.
    fn flip_if_odd(&mut self, a: Self::Narrow, parity: Self::Wide) -> Self::Narrow;

    fn bits_add(&mut self, a: Self::Narrow, b: u32) -> Self::Narrow;
    fn bits_mul(&mut self, a: Self::Narrow, b: u32) -> Self::Narrow;
    /// `a ^ (a >> shift)`.
    fn bits_fold(&mut self, a: Self::Narrow, shift: u8) -> Self::Narrow;
    /// The top 24 bits as a whole number.
    fn bits_to_number(&mut self, a: Self::Narrow) -> Self::Narrow;

    /// `usual`, except where the `rare` condition holds: there, `function` of `args`.
    fn unless(
        &mut self,
        rare: Self::Condition,
        usual: Self::Narrow,
        function: Library,
        args: [Self::Narrow; 2],
    ) -> Self::Narrow;
}

/// Below this many radians, reduction in `f64` errs by less than 1.2e-8. At 1,300 degrees a second,
/// an entity gets here in 34 days.
const LARGEST_INLINE_ANGLE: f32 = (1 << 26) as f32;

/// `sin(u·π/2) ≈ u + u·P(u²)` on [-1, 1], within 1e-7 when evaluated as below. The last digits are
/// chosen so that the result is exactly 1 at 1, and nowhere above it.
const SINE: [f32; 5] = [0.570_796_3, -0.645_963_5, 0.079_688_67, -0.004_672_216_3, 0.000_150_714_81];

/// The sine of `radians`, or its cosine.
#[inline(always)]
pub(crate) fn sine<L: Lanes>(l: &mut L, radians: L::Narrow, cosine: bool) -> L::Narrow {
    // Doubles this large are 2 apart, so adding it rounds quarter turns to whole half turns, and
    // leaves the parity of those in the lowest bit.
    const ROUNDER: f64 = (3u64 << 52) as f64;

    let (angle, scale) = (l.widen(radians), l.wide_constant(std::f64::consts::FRAC_2_PI));
    let mut quarters = l.wide_mul(angle, scale);
    if cosine {
        let one = l.wide_constant(1.0);
        quarters = l.wide_add(quarters, one);
    }
    let rounder = l.wide_constant(ROUNDER);
    let shifted = l.wide_add(quarters, rounder);
    let whole = l.wide_sub(shifted, rounder);
    let rest = l.wide_sub(quarters, whole);
    let u = l.narrow(rest);

    let linear = |l: &mut L, x, slope: f32, offset: f32| {
        let slope = l.constant(slope);
        let product = l.mul(x, slope);
        let offset = l.constant(offset);
        l.add(product, offset)
    };
    let u2 = l.mul(u, u);
    let u4 = l.mul(u2, u2);
    let low = linear(l, u2, SINE[1], SINE[0]);
    let middle = linear(l, u2, SINE[3], SINE[2]);
    let last = l.constant(SINE[4]);
    let high = l.mul(u4, last);
    let upper = l.add(middle, high);
    let upper = l.mul(u4, upper);
    let polynomial = l.add(low, upper);
    let u = l.flip_if_odd(u, shifted);
    let correction = l.mul(u, polynomial);
    let usual = l.add(u, correction);

    let (size, limit) = (l.abs(radians), l.constant(LARGEST_INLINE_ANGLE));
    let rare = l.at_least(size, limit);
    l.unless(rare, usual, if cosine { Library::Cos } else { Library::Sin }, [radians; 2])
}

/// C's `fmod`, exactly. With a quotient below 2²⁸, every step in `f64` is exact or truncates right.
/// A NaN operand gives NaN on either path. `divisor` is the value of `b` if it is known, which saves half of the range check.
#[inline(always)]
pub(crate) fn remainder<L: Lanes>(l: &mut L, a: L::Narrow, b: L::Narrow, divisor: Option<f32>) -> L::Narrow {
    const LARGEST_QUOTIENT: f32 = (1 << 28) as f32;

    let (wide_a, wide_b) = (l.widen(a), l.widen(b));
    let quotient = l.wide_div(wide_a, wide_b);
    let quotient = l.wide_trunc(quotient);
    let multiple = l.wide_mul(quotient, wide_b);
    let rest = l.wide_sub(wide_a, multiple);
    let rest = l.narrow(rest);
    let usual = l.copy_sign(rest, a);

    let size = l.abs(a);
    let rare = if let Some(divisor) = divisor.filter(|divisor| divisor.is_finite()) {
        let limit = l.constant(divisor.abs() * LARGEST_QUOTIENT);
        l.at_least(size, limit)
    } else {
        let (unit, largest) = (l.abs(b), l.constant(LARGEST_QUOTIENT));
        let (limit, infinity) = (l.mul(unit, largest), l.constant(f32::INFINITY));
        let (too_many, unbounded) = (l.at_least(size, limit), l.at_least(unit, infinity));
        l.either(too_many, unbounded)
    };
    l.unless(rare, usual, Library::Mod, [a, b])
}

/// The random state after `state`: a counter, with an odd step that visits all 2³² values.
#[inline(always)]
pub(crate) fn next_random<L: Lanes>(l: &mut L, state: L::Narrow) -> L::Narrow {
    l.bits_add(state, 0x9e37_79b9)
}

/// Hashes a random state to a number in [0, 1), with the constants of MurmurHash3's finaliser.
#[inline(always)]
pub(crate) fn random_unit<L: Lanes>(l: &mut L, state: L::Narrow) -> L::Narrow {
    let mut bits = state;
    for (shift, factor) in [(16, 0x85eb_ca6b), (13, 0xc2b2_ae35)] {
        bits = l.bits_fold(bits, shift);
        bits = l.bits_mul(bits, factor);
    }
    bits = l.bits_fold(bits, 16);
    let (whole, scale) = (l.bits_to_number(bits), l.constant(1.0 / (1 << 24) as f32));
    l.mul(whole, scale)
}
