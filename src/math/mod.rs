//! The arithmetic that is more than one processor instruction, written once for every backend.
//!
//! Nothing here fuses a multiply with an add or calls the platform's C library, so results are the
//! same bits on every processor. The `math.*` functions that are formulas over these pieces are in
//! `ir::formulas`.

mod kernels;
mod library;
mod scalar;

#[cfg(any(feature = "jit", feature = "pack"))]
pub(crate) use kernels::Arithmetic;
#[cfg(feature = "jit")]
pub(crate) use kernels::{Lanes, SINE_CONSTANTS};
pub(crate) use kernels::{
    angle_is_large, exponential, exponential_base, next_random, quotient_is_large, random_unit, reduce_angle,
    remainder, shifted_sine, sine, sine_of_quarters,
};
pub(crate) use library::{Library, small_power};
pub(crate) use scalar::Scalar;
