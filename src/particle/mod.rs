//! Particle effects: from a pack's definitions to IR (`compile`), and the emitters that run it.
//!
//! An effect has one layout, for two batches: its emitters, and the particles of all of them. A particle
//! starts as a copy of its emitter's lane, so both run the same scripts on the same slots. `pool` keeps the
//! two batches, `sharing` keeps the copies true to the emitter's one table of variables, and `system` joins
//! the effects.

mod compile;
mod emitter;
mod events;
mod follow;
mod pool;
mod sharing;
mod sprites;
mod system;
mod terrain;
mod update;

pub use emitter::{EmitterId, Placement};
pub use events::{ParticleReport, Sound};
pub use sprites::{Instance, Quad, Sprites};
pub use system::{EffectId, Particles};
pub use terrain::{Sweep, Terrain};
