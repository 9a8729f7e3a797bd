#![doc = include_str!("../../docs/packs.md")]
#![doc = include_str!("../../docs/drawing.md")]
#![doc = include_str!("../../docs/particles.md")]

// Loading turns files into plain definitions:
//
// - `source` finds the packs in folders and archives, and lists the files that matter.
// - `file` and `json` turn bytes into text and trees that remember their positions.
// - `read` turns one file's tree into the types of `defs`, and `analysis` parses and checks its scripts.
// - `load` merges the files of a stack of packs, and `references` finds the names that lead nowhere.
// - `budget` and `problem_list` bound what all of that may cost.

pub(crate) mod analysis;
mod budget;
pub(crate) mod defs;
pub(crate) mod file;
pub(crate) mod game;
mod json;
pub(crate) mod known;
pub(crate) mod load;
mod options;
pub(crate) mod problem;
pub(crate) mod problem_list;
mod read;
pub(crate) mod references;
pub(crate) mod source;
pub(crate) mod suggest;
#[cfg(test)]
pub(crate) mod testing;

pub use defs::particle::Facing;
pub use glam;
pub use options::LoadOptions;
pub use problem::{Problem, ProblemCode};
pub use source::{ImageFormat, PackSource, TextureFile};

// This module is also the public path of the layers that are built on it. Nothing in it uses them.
pub use crate::check::Checker;
pub use crate::entity::{
    Appearance, ColorKind, Crowd, Draw, Effect, EffectKey, EffectKind, EntityType, ItemSlot, MaterialId,
    Movement, Play, PlayError, Pose, Resources, Skin, SkinError, TextureId, Tick,
};
pub use crate::model::{
    Blend, Bone, CHANNELS_PER_BONE, Cutout, Image, Layering, Locator, Material, Matrix3x4, Mesh, Model,
    Shade, Vertex,
};
pub use crate::particle::{
    EffectId, EmitterId, Instance, ParticleReport, Particles, Placement, Quad, Sound, Sprites, Sweep, Terrain,
};
pub use crate::scripts::trace::{EntryStatus, TraceEvent, TraceKey, TraceKind};
