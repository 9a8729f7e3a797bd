//! Stands in for the compiler when the `jit` feature is off. No kernel can exist.

#[path = "shape.rs"]
mod shape;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

pub(crate) use shape::Shape;
pub use shape::{Reason, Target};

use crate::interp::Bailed;
use crate::ir::Function;
use crate::runtime::{Machine, Word};

pub(crate) enum Compiler {}

impl Compiler {
    pub fn new(_: Target, _: Arc<AtomicUsize>) -> Result<Self, Reason> {
        Err(Reason::NotBuilt)
    }

    pub fn compile(&self, _: &[Arc<Function>], _: Shape) -> Vec<Result<Kernel, Reason>> {
        match *self {}
    }
}

pub(crate) fn assembly(_: &Function, _: Shape, _: Target) -> Result<String, Reason> {
    Err(Reason::NotBuilt)
}

pub(crate) enum Kernel {}

impl Kernel {
    pub fn quick(&self) -> Option<Quick> {
        match *self {}
    }

    pub fn run(&self, _: &mut Machine<'_>, _: Range<usize>, _: &mut [f32]) -> Result<(), Bailed> {
        match *self {}
    }
}

#[derive(Clone)]
pub(crate) enum Quick {}

impl Quick {
    pub fn eval(&self, _: &mut [Word]) -> Option<f32> {
        match *self {}
    }

    pub fn eval_into(&self, _: &mut [Word], _: &mut [f32]) -> bool {
        match *self {}
    }
}
