//! What one entity's render controllers have decided.

use std::fmt;

use super::frame::{Frame, FrameValue, RenderUse};
use crate::model::{Bone, Model};
use crate::pack::defs::render::ResourceKind;
use crate::runtime::Table;

/// What to draw for one entity, as of the last
/// [`Crowd::update_appearances`](super::Crowd::update_appearances).
#[derive(Clone, Copy)]
pub struct Appearance<'a> {
    pub(super) frame: &'a Frame,
    pub(super) table: &'a Table,
    pub(super) lane: usize,
}

impl<'a> Appearance<'a> {
    fn number(&self, value: FrameValue) -> f32 {
        self.table.reading(value.word(self.table, self.lane))
    }

    fn holds(&self, value: FrameValue) -> bool {
        self.number(value) != 0.0
    }

    /// One for each render controller whose condition holds, in the entity's order.
    pub fn draws(&self) -> impl Iterator<Item = Draw<'a>> + use<'a> {
        let entity = *self;
        self.frame
            .rendering
            .uses
            .iter()
            .filter(move |used| entity.holds(used.active))
            .map(move |used| Draw { entity, used })
    }

    /// `hide_held_items`.
    pub fn hides_held_items(&self) -> bool {
        self.holds(self.frame.rendering.hide_held_items)
    }

    /// `held_item_scale`, or 1.
    pub fn held_item_scale(&self) -> f32 {
        self.number(self.frame.rendering.held_item_scale)
    }

    /// `should_update_bones_and_effects_offscreen`.
    pub fn updates_bones_offscreen(&self) -> bool {
        self.holds(self.frame.rendering.bones_offscreen)
    }

    /// `should_update_effects_offscreen`, which the flag for bones implies.
    pub fn updates_effects_offscreen(&self) -> bool {
        self.updates_bones_offscreen() || self.holds(self.frame.rendering.effects_offscreen)
    }

    /// The items that an attachable stands for, of those whose condition holds.
    pub fn items(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (entity, items) = (*self, self.frame.definition.iter().flat_map(|entity| entity.items.values()));
        items
            .zip(&self.frame.rendering.items)
            .filter(move |(_, holds)| entity.holds(**holds))
            .map(|(item, _)| &*item.name.text)
    }

    /// The name of the holder's bone that an attachable's bone follows, if its `binding` gives one.
    pub fn binding(&self, bone: &Bone) -> Option<&'a str> {
        self.table
            .object(self.frame.rendering.bindings.get(&bone.index)?.word(self.table, self.lane))?
            .as_str()
    }
}

/// The colours that a render controller can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorKind {
    /// `color`.
    Base,
    /// `overlay_color`.
    Overlay,
    /// `is_hurt_color`.
    Hurt,
    /// `on_fire_color`.
    OnFire,
}

/// One model to draw, and how. Short names are resolved through the entity; one that it lacks gives
/// `None`.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    entity: Appearance<'a>,
    used: &'a RenderUse,
}

impl<'a> Draw<'a> {
    fn resolve(&self, kind: ResourceKind, value: FrameValue) -> Option<(usize, &'a str)> {
        let Appearance { frame, table, lane } = self.entity;
        frame
            .rendering
            .symbols
            .resolve(kind, value, table, lane)
            .map(|resource| (resource.index, &*resource.id))
    }

    /// The render controller's identifier.
    pub fn controller(&self) -> &'a str {
        &self.used.definition.id.text
    }

    /// The geometry.
    pub fn model(&self) -> Option<&'a Model> {
        self.entity.frame.skeleton.models.get(self.resolve(ResourceKind::Geometry, self.used.geometry?)?.0)
    }

    /// The path of each layer's texture.
    pub fn textures(&self) -> impl ExactSizeIterator<Item = Option<&'a str>> + use<'a> {
        let draw = *self;
        self.used.textures.iter().map(move |&value| Some(draw.resolve(ResourceKind::Texture, value)?.1))
    }

    /// The material of a bone of the model.
    pub fn material(&self, bone: &Bone) -> Option<&'a str> {
        let value = self.entity.frame.rendering.bone_rules.value(self.used.materials, bone)?;
        Some(self.resolve(ResourceKind::Material, value)?.1)
    }

    /// Whether to draw a bone of the model. It says nothing of the bone's children.
    pub fn is_visible(&self, bone: &Bone) -> bool {
        let value = self.entity.frame.rendering.bone_rules.value(self.used.visibility, bone);
        value.is_none_or(|value| self.entity.holds(value))
    }

    /// Red, green, blue and alpha, if the controller sets this colour.
    pub fn color(&self, kind: ColorKind) -> Option<[f32; 4]> {
        Some(self.used.colors[kind as usize]?.map(|value| self.entity.number(value)))
    }

    /// What to add to texture coordinates, after scaling them.
    pub fn uv_offset(&self) -> [f32; 2] {
        self.used.uv.map_or([0.0; 2], |uv| uv[0].map(|value| self.entity.number(value)))
    }

    /// What to multiply texture coordinates by.
    pub fn uv_scale(&self) -> [f32; 2] {
        self.used.uv.map_or([1.0; 2], |uv| uv[1].map(|value| self.entity.number(value)))
    }

    /// `light_color_multiplier`, or 1.
    pub fn light_color_multiplier(&self) -> f32 {
        self.entity.number(self.used.light_color_multiplier)
    }

    /// `ignore_lighting`.
    pub fn ignores_lighting(&self) -> bool {
        self.used.definition.ignore_lighting
    }

    /// `filter_lighting`.
    pub fn filters_lighting(&self) -> bool {
        self.used.definition.filter_lighting
    }
}

impl fmt::Debug for Appearance<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.draws()).finish()
    }
}

/// Shows every decision, so that two draws are the same exactly when they print the same.
impl fmt::Debug for Draw<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bones = self.model().map_or(&[][..], Model::bones).iter();
        let colors = [ColorKind::Base, ColorKind::Overlay, ColorKind::Hurt, ColorKind::OnFire];
        f.debug_struct("Draw")
            .field("controller", &self.controller())
            .field("model", &self.model().map(Model::id))
            .field("textures", &self.textures().collect::<Vec<_>>())
            .field(
                "bones",
                &bones.map(|bone| (self.material(bone), self.is_visible(bone))).collect::<Vec<_>>(),
            )
            .field("colors", &colors.map(|kind| self.color(kind)))
            .field("uv", &[self.uv_offset(), self.uv_scale()])
            .field("light_color_multiplier", &self.light_color_multiplier())
            .finish()
    }
}
