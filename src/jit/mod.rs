//! IR to machine code, through Cranelift. All of the crate's `unsafe` is here, in `memory`, `scalar`
//! and `vector`.
//!
//! Machine code does arithmetic, loads, stores and control flow itself. For anything else, such as a
//! variable that turns out to hold a string, it has the interpreter's own routine called, and carries
//! on, so no effect is ever repeated.

mod compiler;
mod emit;
#[allow(unsafe_code)]
mod memory;
#[allow(unsafe_code)]
mod scalar;
#[allow(unsafe_code)]
mod vector;

pub(crate) use compiler::{Compiler, assembly};
pub(crate) use scalar::Leaf;
