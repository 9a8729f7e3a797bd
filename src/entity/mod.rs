//! Entities: from a pack's definitions to IR (`frame`), and the crowds that run it.

mod appearance;
mod attach;
mod catalog;
mod channels;
mod crowd;
mod effect;
mod entity_type;
mod extra;
mod frame;
mod matrices;
mod movement;
mod play;
mod pose;
mod reload;
mod resources;
mod sight;
mod skin;
mod trace;

pub use appearance::{Appearance, ColorKind, Draw};
pub use attach::ItemSlot;
pub use catalog::{MaterialId, TextureId};
pub use crowd::Crowd;
pub use effect::{Effect, EffectKey, EffectKind};
pub use entity_type::EntityType;
pub(crate) use frame::Recipe;
pub use movement::{Movement, Tick};
pub use play::{Play, PlayError};
pub use pose::Pose;
pub(crate) use resources::LoadedPacks;
pub use resources::Resources;
pub use skin::{Skin, SkinError};
