#![doc = include_str!("../../docs/packs.md")]

// Loading turns files into plain definitions, and never looks inside an expression:
//
// - `source` finds the packs in folders and archives, and reads the files that matter.
// - `file` and `json` turn bytes into text and trees that remember their positions.
// - `read` turns one file's tree into the types of `defs`.
// - `load` merges the files of a stack of packs, and `references` finds the names that lead nowhere.
//
// From those, `frame` compiles an entity type, and `check` reports all that it can find.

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
mod rotation;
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
