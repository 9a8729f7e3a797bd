//! Tests of whole stacks.

mod budget;
mod geometry;
mod real;
mod stack;
mod survey;
