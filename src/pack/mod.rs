//! Resource packs.
//!
//! Loading turns files into plain definitions, and never looks inside an expression:
//!
//! - `source` finds the packs in folders and archives, and reads the files that matter.
//! - `file` and `json` turn bytes into text and trees that remember their positions.
//! - `read` turns one file's tree into the types of `defs`.
//! - `load` merges the files of a stack of packs.
//! - `references` finds the names that lead nowhere.
//!
//! `check` then parses every expression, and reports all that it and loading find.

mod appearance;
mod check;
mod crowd;
pub(crate) mod defs;
mod effect;
mod entity_type;
pub(crate) mod file;
mod frame;
mod game;
mod json;
pub(crate) mod load;
mod model;
mod pose;
mod problem;
mod read;
pub(crate) mod references;
mod resources;
mod source;
mod suggest;
#[cfg(test)]
pub(crate) mod testing;

pub use glam;

pub use appearance::{Appearance, ColorKind, Draw};
pub use check::Checker;
pub use crowd::Crowd;
pub use effect::{Effect, EffectKind};
pub use entity_type::EntityType;
pub use model::{Bone, CHANNELS_PER_BONE, Model};
pub use pose::Pose;
pub use problem::{Problem, ProblemCode};
pub use resources::{LoadOptions, Resources};
pub use source::PackSource;

#[cfg(doctest)]
#[doc = include_str!("../../docs/packs.md")]
struct Manual;
