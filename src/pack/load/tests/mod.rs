//! Tests of whole stacks.

mod geometry;
mod real;
mod stack;
mod survey;
