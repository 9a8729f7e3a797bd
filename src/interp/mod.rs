//! The backends that need no machine code.
//!
//! `scalar` runs a function for one entity. `vector` runs a plan for a tile, a column at a time, with
//! the loops of `wide`. Those are compiled for every vector width of the architecture, and vector
//! machine code calls them too, for all that Cranelift's 128 bits would do more slowly.

mod scalar;
mod spare;
mod vector;
mod wide;

use std::sync::Arc;

pub(crate) use vector::VectorInterpreter;
#[cfg(feature = "jit")]
pub(crate) use vector::{Extent, Pass};
pub(crate) use wide::Width;

use crate::backend::Kernel;
use crate::ir::Function;

/// An interpreter of either shape, which is also what machine code is made from.
#[derive(Clone)]
pub(crate) enum Interpreter {
    Scalar(Arc<Function>),
    Vector(VectorInterpreter),
}

impl Interpreter {
    pub fn kernel(&self) -> &dyn Kernel {
        match self {
            Interpreter::Scalar(function) => &**function,
            Interpreter::Vector(interpreter) => interpreter,
        }
    }

    /// The time that making machine code of it takes: see [`Function::effort`].
    pub fn effort(&self) -> usize {
        match self {
            Interpreter::Scalar(function) => function.effort(),
            Interpreter::Vector(interpreter) => interpreter.plan.effort(),
        }
    }
}
