//! Render controllers: what to draw, and how.

use super::{Molang, Name, Table, script::scripts_in};
use crate::ir::Arrays;

/// A render controller.
#[derive(Clone, Debug)]
pub(crate) struct RenderController {
    pub(crate) id: Name,
    /// The size of its text.
    pub(crate) bytes: usize,
    /// The arrays of all three kinds, by their names without `array.`.
    pub(crate) arrays: Table<ResourceArray>,
    pub(crate) geometry: Option<Molang>,
    /// One for each layer.
    pub(crate) textures: Vec<Molang>,
    pub(crate) materials: Vec<BoneRule>,
    pub(crate) part_visibility: Vec<BoneRule>,
    pub(crate) color: Option<Color>,
    pub(crate) overlay_color: Option<Color>,
    pub(crate) is_hurt_color: Option<Color>,
    pub(crate) on_fire_color: Option<Color>,
    pub(crate) uv_anim: Option<UvAnimation>,
    pub(crate) light_color_multiplier: Option<Molang>,
    pub(crate) ignore_lighting: bool,
    pub(crate) filter_lighting: bool,
}
scripts_in!(RenderController: geometry, textures, materials, part_visibility, color, overlay_color, is_hurt_color,
    on_fire_color, uv_anim, light_color_multiplier);

impl RenderController {
    /// The arrays, as its expressions see them.
    pub(crate) fn molang_arrays(&self) -> Arrays {
        let mut arrays = Arrays::default();
        for (name, array) in self.arrays.iter() {
            arrays.insert(name, array.elements.iter().map(|element| &*element.text));
        }
        arrays
    }
}

/// What a short name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResourceKind {
    Geometry,
    Material,
    Texture,
}

/// An array, before the arrays that it names are spliced in.
#[derive(Clone, Debug)]
pub(crate) struct ResourceArray {
    /// As written, such as `Array.skins`.
    pub(crate) name: Name,
    /// As written, such as `Texture.red` or `Array.others`.
    pub(crate) elements: Vec<Name>,
}

/// A value for the bones that match a pattern. The last rule that matches wins.
#[derive(Clone, Debug)]
pub(crate) struct BoneRule {
    /// As written. `*` matches any run of characters.
    pub(crate) pattern: Name,
    pub(crate) value: Molang,
}
scripts_in!(BoneRule: value);

/// A colour. A component that is absent keeps the engine's value.
#[derive(Clone, Debug)]
pub(crate) struct Color {
    pub(crate) rgba: [Option<Molang>; 4],
}
scripts_in!(Color: rgba);

/// A transform of texture coordinates. What the file omits is the identity.
#[derive(Clone, Debug)]
pub(crate) struct UvAnimation {
    pub(crate) offset: [Molang; 2],
    pub(crate) scale: [Molang; 2],
}
scripts_in!(UvAnimation: offset, scale);
