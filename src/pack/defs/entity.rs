//! Client entities and attachables.

use super::{Molang, Name, Table, script::scripts_in};
use crate::Version;

/// A client entity or an attachable.
#[derive(Debug)]
pub(crate) struct Entity {
    pub(crate) id: Name,
    /// Chooses among files with one identifier. It has no bearing on the language version.
    pub(crate) min_engine_version: Option<Version>,
    /// Identifiers of animations and animation controllers, by short name.
    pub(crate) animations: Table<Name>,
    pub(crate) geometries: Table<Name>,
    pub(crate) materials: Table<Name>,
    pub(crate) textures: Table<Name>,
    pub(crate) particle_effects: Table<Name>,
    pub(crate) sound_effects: Table<Name>,
    pub(crate) scripts: EntityScripts,
    /// Identifiers of render controllers, each with its condition.
    pub(crate) render_controllers: Vec<Conditional>,
    /// The items that an attachable stands for, each with its condition.
    pub(crate) items: Vec<Conditional>,
    pub(crate) enable_attachables: bool,
    pub(crate) hide_armor: bool,
    pub(crate) held_item_ignores_lighting: bool,
    pub(crate) held_item_scale: Option<Molang>,
}
scripts_in!(Entity: scripts, render_controllers, items, held_item_scale);

impl Entity {
    /// The identifier of the animation or controller that an entry plays on this entity.
    pub(crate) fn animation_id<'a>(&'a self, play: &'a Play) -> Option<&'a Name> {
        play.id.as_ref().or_else(|| self.animations.get(&play.name.text))
    }
}

/// An entity's `scripts`.
#[derive(Debug, Default)]
pub(crate) struct EntityScripts {
    pub(crate) initialize: Option<Molang>,
    pub(crate) pre_animation: Option<Molang>,
    pub(crate) parent_setup: Option<Molang>,
    /// The `animate` list, or for want of one the `animation_controllers` of format 1.8.
    pub(crate) animate: Vec<Play>,
    pub(crate) scale: Option<Molang>,
    /// `scaleX`, `scaleY` and `scaleZ`.
    pub(crate) axis_scale: [Option<Molang>; 3],
    /// Variables that other entities may read, in lower case and without their namespace.
    pub(crate) public_variables: Vec<Name>,
    pub(crate) hide_held_items: Option<Molang>,
    pub(crate) should_update_bones_and_effects_offscreen: Option<Molang>,
    pub(crate) should_update_effects_offscreen: Option<Molang>,
}
scripts_in!(EntityScripts: initialize, pre_animation, parent_setup, animate, scale, axis_scale, hide_held_items,
    should_update_bones_and_effects_offscreen, should_update_effects_offscreen);

/// An entry of `animate`, or of a state's `animations`.
#[derive(Debug)]
pub(crate) struct Play {
    /// The short name.
    pub(crate) name: Name,
    /// The identifier, for a controller of format 1.8. Those have short names of their own, which
    /// often equal the short name of an animation that they play.
    pub(crate) id: Option<Name>,
    pub(crate) weight: Molang,
}
scripts_in!(Play: weight);

/// A name that applies while its condition is not zero. A bare name has the condition 1.
#[derive(Debug)]
pub(crate) struct Conditional {
    pub(crate) name: Name,
    pub(crate) condition: Molang,
}
scripts_in!(Conditional: condition);
