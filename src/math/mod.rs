//! The arithmetic that is more than one processor instruction, written once for every backend.
//!
//! Nothing here fuses a multiply with an add or calls the platform's C library, so results are the
//! same bits on every processor. The `math.*` functions that are formulas over these pieces are in
//! `ir::formulas`.

mod kernels;
mod library;
mod scalar;

#[cfg(feature = "jit")]
pub(crate) use kernels::Lanes;
pub(crate) use kernels::{next_random, random_unit, remainder, sine};
pub(crate) use library::{Library, small_power};
pub(crate) use scalar::Scalar;
