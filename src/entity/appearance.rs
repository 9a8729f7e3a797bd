//! What one entity's render controllers have decided.

use std::fmt;

use super::extra::Extra;
use super::frame::{Frame, FrameValue, RenderUse, Resource};
use super::{MaterialId, Skin, TextureId};
use crate::model::{Bone, Material, Model};
use crate::pack::defs::render::ResourceKind;
use crate::runtime::{Batch, Table, Value};

/// What to draw for one entity, as of the last
/// [`Crowd::update_appearances`](super::Crowd::update_appearances).
#[derive(Clone, Copy)]
pub struct Appearance<'a> {
    frame: &'a Frame,
    table: &'a Table,
    lane: usize,
    skin: Option<&'a Skin>,
}

impl<'a> Appearance<'a> {
    #[inline]
    #[track_caller]
    pub(super) fn new(frame: &'a Frame, states: &'a Batch, index: usize) -> Self {
        let (table, lane) = states.lane(index);
        Self { frame, table, lane, skin: Extra::of(table, lane).and_then(|extra| extra.skin.as_ref()) }
    }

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
        let (entity, items) =
            (*self, self.frame.definition().into_iter().flat_map(|entity| entity.items.values()));
        items
            .zip(&self.frame.rendering.items)
            .filter(move |(_, holds)| entity.holds(**holds))
            .map(|(item, _)| &*item.name.text)
    }

    /// The name of the holder's bone that an attachable's bone follows, if its `binding` gives one.
    pub fn binding(&self, bone: &Bone) -> Option<&'a str> {
        self.binding_of(bone.index)
    }

    pub(super) fn binding_of(&self, bone: usize) -> Option<&'a str> {
        self.table.object(self.frame.rendering.bindings.get(&bone)?.word(self.table, self.lane))?.as_str()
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
    fn resolve(&self, kind: ResourceKind, value: FrameValue) -> Option<&'a Resource> {
        let Appearance { frame, table, lane, .. } = self.entity;
        frame.rendering.symbols.resolve(kind, value, table, lane)
    }

    /// A texture's path or the host's name for it, and its number if it is a pack's.
    fn texture(&self, value: FrameValue) -> Option<(&'a str, Option<TextureId>)> {
        let Appearance { table, lane, skin, .. } = self.entity;
        let Some(named) = self.resolve(ResourceKind::Texture, value) else {
            let Value::String(path) = table.object(value.word(table, lane))? else { return None };
            return Some((path, None));
        };
        let of_skin = skin.and_then(|skin| skin.texture(named.index));
        Some(of_skin.map_or((&named.id, Some(TextureId(named.number))), |name| (name, None)))
    }

    fn material_of(&self, bone: &Bone) -> Option<&'a Resource> {
        self.resolve(
            ResourceKind::Material,
            self.entity.frame.rendering.bone_rules.value(self.used.materials, bone)?,
        )
    }

    /// The render controller's identifier.
    pub fn controller(&self) -> &'a str {
        &self.used.definition.id.text
    }

    /// The geometry.
    pub fn model(&self) -> Option<&'a Model> {
        self.entity
            .frame
            .model(self.entity.skin, self.resolve(ResourceKind::Geometry, self.used.geometry?)?.index)
    }

    /// The path of each layer's texture. One that the host has supplied, by a [`Skin`] or by a string such
    /// as `v.trim_path`, has the host's own name for it.
    pub fn textures(&self) -> impl ExactSizeIterator<Item = Option<&'a str>> + use<'a> {
        let draw = *self;
        self.used.textures.iter().map(move |&value| Some(draw.texture(value)?.0))
    }

    /// The number of each of the [`textures`](Self::textures), but for those that the host has supplied.
    pub fn texture_ids(&self) -> impl ExactSizeIterator<Item = Option<TextureId>> + use<'a> {
        let draw = *self;
        self.used.textures.iter().map(move |&value| draw.texture(value)?.1)
    }

    /// The name of the material of a bone of the model.
    pub fn material(&self, bone: &Bone) -> Option<&'a str> {
        Some(&self.material_of(bone)?.id)
    }

    /// The number of that material, and what it does.
    pub fn shading(&self, bone: &Bone) -> Option<(MaterialId, Material)> {
        let id = MaterialId(self.material_of(bone)?.number);
        Some((id, self.entity.frame.packs.catalog().material(id)))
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
