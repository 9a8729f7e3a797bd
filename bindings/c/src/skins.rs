//! Models and textures of single entities.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use molang_jit::Layout;
use molang_jit::pack::{EntityType, Skin};

use crate::pointers::{give_new, given, optional_text, text};
use crate::status::{MolangStatus, Outcome, content, guard, require};
use crate::{MolangCrowd, MolangResources, MolangType, MolangWorld};

/// Models and a texture for some entities of one type, as a player's skin has.
pub struct MolangSkin {
    skin: Skin,
    layout: Layout,
}

impl MolangSkin {
    pub(crate) fn on(&self, entity_type: &EntityType<MolangWorld>) -> Outcome<&Skin> {
        require(self.layout == *entity_type.layout(), "this skin is for another type").map(|()| &self.skin)
    }
}

/// A type like `base` that takes skins, as `minecraft:player` does by itself.
#[unsafe(no_mangle)]
pub extern "C" fn molang_type_skinnable(
    resources: Option<&MolangResources>,
    base: Option<&MolangType>,
    out: Option<&mut MaybeUninit<*mut MolangType>>,
) -> MolangStatus {
    guard(|| {
        let (resources, MolangType { entity_type, world }) = (&given(resources)?.resources, given(base)?);
        give_new(out, MolangType { entity_type: resources.skinnable(entity_type), world: *world })
    })
}

/// Reads a skin as the game sends it: its geometry's JSON, and its resource patch. Either may be null. `texture` is
/// the host's own name for its image, which draws then give. So is `cape`, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_skin_new(
    entity_type: Option<&MolangType>,
    geometry: *const c_char,
    patch: *const c_char,
    texture: *const c_char,
    cape: *const c_char,
    out: Option<&mut MaybeUninit<*mut MolangSkin>>,
) -> MolangStatus {
    guard(|| {
        let kind = &given(entity_type)?.entity_type;
        // SAFETY: The caller gives valid texts.
        let (geometry, patch, texture, cape) = unsafe {
            (optional_text(geometry)?, optional_text(patch)?, text(texture)?, optional_text(cape)?)
        };
        let skin =
            content(Skin::new(kind, geometry.unwrap_or_default(), patch.unwrap_or_default(), texture))?;
        let skin = cape.into_iter().fold(skin, |skin, cape| skin.with_texture(kind, "cape", cape));
        give_new(out, MolangSkin { skin, layout: kind.layout().clone() })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_skin_free(skin: Option<Box<MolangSkin>>) {
    drop(skin);
}

/// Gives an entity a skin, or with null, its type's own models again.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_wear(
    crowd: Option<&mut MolangCrowd>,
    index: usize,
    skin: Option<&MolangSkin>,
) -> MolangStatus {
    guard(|| {
        let crowd = given(crowd)?;
        let skin = skin.map(|skin| skin.on(crowd.crowd.entity_type())).transpose()?;
        crowd.entity(index).map(|index| crowd.crowd.wear(index, skin))
    })
}
