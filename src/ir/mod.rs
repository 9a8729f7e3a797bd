//! The SSA form that both backends run, and the lowering that holds every rule of the language.
//!
//! The [`Builder`] folds, numbers values and forwards stores as instructions arrive, and removes
//! dead code at the end. It can also be told not to, which gives the plain IR that tests take as
//! the truth. From a finished function, [`speculate`] derives a shorter one for the usual case, and
//! [`Plan`] a form without branches, for many entities at once.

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
pub(crate) mod plan;
mod schedule;
mod speculate;
mod term;
mod text;
mod verify;

pub(crate) use arrays::Arrays;
#[cfg(feature = "jit")]
pub(crate) use builder::INDEX_SHIFTER;
pub(crate) use builder::{Builder, element};
pub(crate) use evaluate::{evaluate, evaluate_with};
#[cfg(feature = "pack")]
pub(crate) use formulas::key_easing::KeyEasing;
pub(crate) use function::*;
pub(crate) use lower::{Environment, Expression, This, Want, hoist_pure_queries, lower, steps};
pub(crate) use plan::Plan;
#[cfg(feature = "jit")]
pub(crate) use schedule::schedule;
pub(crate) use speculate::{can_speculate, speculate};
pub(crate) use term::Term;
#[cfg(feature = "jit")]
pub(crate) use verify::Verified;

#[cfg(test)]
mod tests;
#[cfg(feature = "pack")]
pub(crate) use {formulas::random_unit, lower::Computed, lower::Observer};
