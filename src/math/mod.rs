//! The arithmetic that is more than one processor instruction, written once for every backend.
//!
//! Nothing here fuses a multiply with an add or calls the platform's C library, so results are the
//! same bits on every processor. The `math.*` functions that are formulas over these pieces are in
//! `ir::formulas`.

mod kernels;
mod library;
mod scalar;

#[cfg(any(feature = "jit", feature = "pack"))]
pub(crate) use kernels::{Arithmetic, sine_of_quarters};
#[cfg(feature = "jit")]
pub(crate) use kernels::{LARGEST_INLINE_ANGLE, Lanes, SINE_CONSTANTS, reduce_angle, unless_angle_is_large};
pub(crate) use kernels::{exponential, exponential_base, next_random, random_unit, remainder, sine};
pub(crate) use library::{Library, small_power};
pub(crate) use scalar::Scalar;
