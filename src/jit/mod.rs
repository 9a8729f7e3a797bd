//! IR to machine code, through Cranelift. All of the crate's `unsafe` is here, in `memory` and
//! `kernel`.
//!
//! Machine code does arithmetic, loads, stores and control flow itself. For anything else, such as a
//! variable that turns out to hold a string, it calls the routine that the interpreter would call
//! and carries on, so no effect is ever repeated.

mod compiler;
mod emit;
#[allow(unsafe_code)]
mod kernel;
#[allow(unsafe_code)]
mod memory;
mod shape;

pub(crate) use compiler::{Compiler, assembly};
pub(crate) use kernel::{Kernel, Quick};
pub(crate) use shape::Shape;
pub use shape::{Reason, Target};
