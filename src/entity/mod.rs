//! Entities: from a pack's definitions to IR (`frame`), and the crowds that run it.

mod appearance;
mod channels;
mod crowd;
mod effect;
mod entity_type;
mod frame;
mod pose;
mod resources;

pub use appearance::{Appearance, ColorKind, Draw};
pub use crowd::Crowd;
pub use effect::{Effect, EffectKind};
pub use entity_type::EntityType;
pub use pose::Pose;
pub(crate) use resources::LoadedPacks;
pub use resources::{LoadOptions, Resources};
