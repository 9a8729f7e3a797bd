//! Generated resource packs, and the comparison of every way of playing them.
//!
//! The reference is the type that is built without optimisation, interpreted one entity at a time,
//! with `->` going through the [`World`](molang_jit::World). Crowds must give the same bits.

mod effects;
mod files;
mod play;
mod scripts;

pub use effects::{Floor, check_effects};
pub use files::GeneratedPack;
pub use play::{CROWD_SIZES, Coverage, snapshot};
