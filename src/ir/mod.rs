//! The SSA form that both backends run, and the lowering that holds every rule of the language.
//!
//! The [`Builder`] folds, numbers values and forwards stores as instructions arrive, and removes
//! dead code at the end. It can also be told not to, which gives the plain IR that tests take as
//! the truth. See [`Tier`] for the three kinds of function.

mod arrays;
mod builder;
mod cfg;
mod compact;
mod draft;
mod effort;
mod evaluate;
mod fold;
mod formulas;
mod function;
mod lower;
mod term;
mod text;
mod verify;

pub(crate) use arrays::Arrays;
pub(crate) use builder::{Builder, element};
#[cfg(feature = "jit")]
pub(crate) use cfg::Cfg;
pub(crate) use evaluate::evaluate;
pub(crate) use function::*;
pub(crate) use lower::{Environment, Expression, This, Want, hoist_pure_queries, lower};
pub(crate) use term::Term;

#[cfg(test)]
mod tests;
