//! Sine, powers, remainder and random numbers, over any number of lanes.

/// Arithmetic that either computes now, or emits code that will.
pub(crate) trait Arithmetic {
    /// An `f32` in each lane.
    type Narrow: Copy;

    fn constant(&mut self, value: f32) -> Self::Narrow;
    fn add(&mut self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn mul(&mut self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
}

/// The rest of what the kernels need. The `bits` methods take a `Narrow` as 32 bits.
pub(crate) trait Lanes: Arithmetic {
    /// An `f64` in each lane.
    type Wide: Copy;
    type Condition: Copy;

    fn abs(&mut self, a: Self::Narrow) -> Self::Narrow;
    fn copy_sign(&mut self, magnitude: Self::Narrow, sign: Self::Narrow) -> Self::Narrow;
    fn at_least(&mut self, a: Self::Narrow, b: Self::Narrow) -> Self::Condition;
    fn either(&mut self, a: Self::Condition, b: Self::Condition) -> Self::Condition;

    /// `a`, kept between `-furthest` and `furthest` unless it is NaN.
    fn limit(&mut self, a: Self::Narrow, furthest: f32) -> Self::Narrow;

    fn widen(&mut self, a: Self::Narrow) -> Self::Wide;
    fn narrow(&mut self, a: Self::Wide) -> Self::Narrow;
    fn wide_constant(&mut self, value: f64) -> Self::Wide;
    fn wide_add(&mut self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_sub(&mut self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_mul(&mut self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_div(&mut self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_trunc(&mut self, a: Self::Wide) -> Self::Wide;
    /// The power of 2 whose biased exponent is in the lowest bits of `a`.
    fn low_bits_as_exponent(&mut self, a: Self::Wide) -> Self::Wide;
    /// Negates `a` where the lowest bit of `parity` is set.
    fn flip_if_odd(&mut self, a: Self::Narrow, parity: Self::Wide) -> Self::Narrow;

    fn bits_add(&mut self, a: Self::Narrow, b: u32) -> Self::Narrow;
    fn bits_mul(&mut self, a: Self::Narrow, b: u32) -> Self::Narrow;
    /// `a ^ (a >> shift)`.
    fn bits_fold(&mut self, a: Self::Narrow, shift: u8) -> Self::Narrow;
    /// The top 24 bits as a whole number.
    fn bits_to_number(&mut self, a: Self::Narrow) -> Self::Narrow;
}

/// Below this many radians, reduction in `f64` errs by less than 1.2e-8. At 1,300 degrees a second,
/// an entity gets here in 34 days.
const LARGEST_INLINE_ANGLE: f32 = (1 << 26) as f32;

/// `sin(u·π/2) ≈ u + u·P(u²)` on [-1, 1], within 1e-7 when evaluated as below. The last digits are
/// chosen so that the result is exactly 1 at 1, and nowhere above it.
const SINE: [f32; 5] = [0.570_796_3, -0.645_963_5, 0.079_688_67, -0.004_672_216_3, 0.000_150_714_81];

/// Doubles this large are 2 apart, so adding it rounds quarter turns to whole half turns, and leaves
/// the parity of those in the lowest bit.
const HALF_TURN_ROUNDER: f64 = (3u64 << 52) as f64;

/// The bits of the constants that every sine uses, so that scalar machine code can share one copy.
#[cfg(feature = "jit")]
pub(crate) static SINE_CONSTANTS: [u64; 9] = {
    const fn narrow(value: f32) -> u64 {
        value.to_bits() as u64
    }
    let [a, b, c, d, e] = SINE;
    let wide = [std::f64::consts::FRAC_2_PI.to_bits(), 1f64.to_bits(), HALF_TURN_ROUNDER.to_bits()];
    [
        wide[0],
        wide[1],
        wide[2],
        narrow(a),
        narrow(b),
        narrow(c),
        narrow(d),
        narrow(e),
        narrow(LARGEST_INLINE_ANGLE),
    ]
};

/// The sine of `radians`, or its cosine, unless the [angle is large](angle_is_large).
#[inline(always)]
pub(crate) fn sine<L: Lanes>(l: &mut L, radians: L::Narrow, cosine: bool) -> L::Narrow {
    let quarters = reduce_angle(l, radians, cosine);
    sine_of_quarters(l, quarters)
}

/// [`sine`] with no branch: `quarters` is 1 for the cosine, and otherwise -0.
#[inline(always)]
pub(crate) fn shifted_sine<L: Lanes>(l: &mut L, radians: L::Narrow, quarters: L::Wide) -> L::Narrow {
    let own = to_quarters(l, radians);
    let sum = l.wide_add(own, quarters);
    let folded = fold_quarters(l, sum, false);
    sine_of_quarters(l, folded)
}

#[inline(always)]
fn to_quarters<L: Lanes>(l: &mut L, radians: L::Narrow) -> L::Wide {
    let (angle, scale) = (l.widen(radians), l.wide_constant(std::f64::consts::FRAC_2_PI));
    l.wide_mul(angle, scale)
}

/// The first step of [`sine`]: the angle from -1 to 1 quarter turns that has the wanted sine.
#[inline(always)]
pub(crate) fn reduce_angle<L: Lanes>(l: &mut L, radians: L::Narrow, cosine: bool) -> L::Narrow {
    let quarters = to_quarters(l, radians);
    fold_quarters(l, quarters, cosine)
}

/// [`reduce_angle`] for an angle in quarter turns.
#[inline(always)]
pub(super) fn fold_quarters<L: Lanes>(l: &mut L, mut quarters: L::Wide, cosine: bool) -> L::Narrow {
    if cosine {
        let one = l.wide_constant(1.0);
        quarters = l.wide_add(quarters, one);
    }
    let (rest, shifted) = split_off_whole(l, quarters, HALF_TURN_ROUNDER);
    let rest = l.narrow(rest);
    l.flip_if_odd(rest, shifted)
}

/// What is left of `x` when adding `rounder` has rounded it, and that sum.
#[inline(always)]
fn split_off_whole<L: Lanes>(l: &mut L, x: L::Wide, rounder: f64) -> (L::Wide, L::Wide) {
    let rounder = l.wide_constant(rounder);
    let shifted = l.wide_add(x, rounder);
    let whole = l.wide_sub(shifted, rounder);
    (l.wide_sub(x, whole), shifted)
}

/// The second step of [`sine`], given the result `u` of the first.
#[inline(always)]
pub(crate) fn sine_of_quarters<L: Arithmetic>(l: &mut L, u: L::Narrow) -> L::Narrow {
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
    let correction = l.mul(u, polynomial);
    l.add(u, correction)
}

/// Whether [`sine`] must give way to the library.
#[inline(always)]
pub(crate) fn angle_is_large<L: Lanes>(l: &mut L, radians: L::Narrow) -> L::Condition {
    let (size, limit) = (l.abs(radians), l.constant(LARGEST_INLINE_ANGLE));
    l.at_least(size, limit)
}

/// The logarithm that [`exponential`] takes for a base, if it can raise that base.
pub(crate) fn exponential_base(base: f32) -> Option<f64> {
    (base > 0.0 && base != 1.0 && base.is_finite()).then(|| libm::log2(base.into()))
}

/// A base to the power `x`. It is within 1e-11 before it is rounded to an `f32`, so powers that have
/// an exact one, such as those of 2 and 10, get it.
#[inline(always)]
pub(crate) fn exponential<L: Lanes>(l: &mut L, x: L::Narrow, log2_of_base: f64) -> L::Narrow {
    // Adding it rounds to a whole number, and leaves that in the low bits with a double's bias.
    const ROUNDER: f64 = ((3u64 << 51) + 1023) as f64;
    // Past 2 to this power, or its inverse, an `f32` is infinite or 0 anyway.
    const FURTHEST: f64 = 200.0;
    // The Taylor series of 2ˣ.
    const SERIES: [f64; 10] = {
        let (mut series, mut power) = ([1.0; 10], 1);
        while power < series.len() {
            series[power] = series[power - 1] * std::f64::consts::LN_2 / power as f64;
            power += 1;
        }
        series
    };

    let x = l.limit(x, (FURTHEST / log2_of_base.abs()) as f32);
    let (x, scale) = (l.widen(x), l.wide_constant(log2_of_base));
    let power = l.wide_mul(x, scale);
    let (rest, shifted) = split_off_whole(l, power, ROUNDER);
    // Two chains half as long, for the odd and the even powers.
    let square = l.wide_mul(rest, rest);
    let (mut even, mut odd) = (l.wide_constant(SERIES[8]), l.wide_constant(SERIES[9]));
    // A macro, as a loop or a closure here would keep the loops around it from being vectorised.
    macro_rules! horner {
        ($($power:literal)*) => {$(
            (even, odd) = (multiply_add(l, even, square, SERIES[$power]), multiply_add(l, odd, square, SERIES[$power + 1]));
        )*};
    }
    horner!(6 4 2 0);
    let odd = l.wide_mul(odd, rest);
    let (fraction, whole) = (l.wide_add(even, odd), l.low_bits_as_exponent(shifted));
    let result = l.wide_mul(fraction, whole);
    l.narrow(result)
}

/// Rounds twice, unlike a fused one.
#[inline(always)]
fn multiply_add<L: Lanes>(l: &mut L, a: L::Wide, b: L::Wide, term: f64) -> L::Wide {
    let (product, term) = (l.wide_mul(a, b), l.wide_constant(term));
    l.wide_add(product, term)
}

/// C's `fmod`, exactly, unless the [quotient is large](quotient_is_large). A NaN operand gives NaN.
#[inline(always)]
pub(crate) fn remainder<L: Lanes>(l: &mut L, a: L::Narrow, b: L::Narrow) -> L::Narrow {
    let (wide_a, wide_b) = (l.widen(a), l.widen(b));
    let quotient = l.wide_div(wide_a, wide_b);
    let quotient = l.wide_trunc(quotient);
    let multiple = l.wide_mul(quotient, wide_b);
    let rest = l.wide_sub(wide_a, multiple);
    let rest = l.narrow(rest);
    l.copy_sign(rest, a)
}

/// Whether [`remainder`] must give way to the library. Below a quotient of 2²⁸, its every step is exact
/// or truncates right. `divisor` is the value of `b` if it is known, which saves half of the check.
#[inline(always)]
pub(crate) fn quotient_is_large<L: Lanes>(
    l: &mut L,
    a: L::Narrow,
    b: L::Narrow,
    divisor: Option<f32>,
) -> L::Condition {
    const LARGEST_QUOTIENT: f32 = (1 << 28) as f32;

    let size = l.abs(a);
    if let Some(divisor) = divisor.filter(|divisor| divisor.is_finite()) {
        let limit = l.constant(divisor.abs() * LARGEST_QUOTIENT);
        l.at_least(size, limit)
    } else {
        let (unit, largest) = (l.abs(b), l.constant(LARGEST_QUOTIENT));
        let (limit, infinity) = (l.mul(unit, largest), l.constant(f32::INFINITY));
        let (too_many, unbounded) = (l.at_least(size, limit), l.at_least(unit, infinity));
        l.either(too_many, unbounded)
    }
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
