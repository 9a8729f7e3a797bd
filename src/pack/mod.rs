//! Resource packs.
//!
//! Loading turns files into plain definitions, and never looks inside an expression:
//!
//! - `source` finds the packs in folders and archives, and reads the files that matter.
//! - `file` and `json` turn bytes into text and trees that remember their positions.
//! - `read` turns one file's tree into the types of `defs`.
//! - `load` merges the files of a stack of packs.
//! - `references` finds the names that lead nowhere.

pub(crate) mod defs;
pub(crate) mod file;
mod game;
mod json;
pub(crate) mod load;
mod problem;
mod read;
pub(crate) mod references;
mod source;
mod suggest;
#[cfg(test)]
pub(crate) mod testing;

pub use problem::{Problem, ProblemCode};
pub use source::PackSource;
