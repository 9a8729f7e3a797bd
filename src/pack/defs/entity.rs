//! Client entities and attachables.

use std::{ops::Deref, sync::Arc};

use super::{Molang, Name, Script, Table, VisitScripts, script::scripts_in};
use crate::{Version, pack::file::SourceFile};

/// A client entity or an attachable.
#[derive(Clone, Debug)]
pub(crate) struct Entity {
    /// As its highest file has it.
    pub(crate) id: Name,
    /// The files of lower packs that it is merged with.
    pub(crate) lower_files: Vec<Arc<SourceFile>>,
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
    pub(crate) render_controllers: List<Conditional>,
    /// The items that an attachable stands for, each with its condition.
    pub(crate) items: Table<Conditional>,
    pub(crate) enable_attachables: Option<bool>,
    pub(crate) hide_armor: Option<bool>,
    pub(crate) held_item_ignores_lighting: Option<bool>,
    pub(crate) held_item_scale: Option<Molang>,
}
scripts_in!(Entity: scripts, render_controllers, items, held_item_scale);

impl Entity {
    /// The identifier of the animation or controller that an entry plays on this entity.
    pub(crate) fn animation_id<'a>(&'a self, play: &'a Play) -> Option<&'a Name> {
        play.id.as_ref().or_else(|| self.animations.get(&play.name.text))
    }

    /// The identifiers of all the animations and controllers that it names.
    pub(crate) fn animation_ids(&self) -> impl Iterator<Item = &Name> {
        self.animations.values().chain(self.scripts.animate.iter().filter_map(|play| play.id.as_ref()))
    }

    /// The identifiers of all the definitions whose scripts run on it, its own among them.
    pub(crate) fn used_ids(&self) -> impl Iterator<Item = &Name> {
        let drawn = self.render_controllers.iter().map(|listed| &listed.name);
        self.animation_ids().chain(drawn).chain(self.geometries.values()).chain([&self.id])
    }

    /// The scripts that run on the entity itself, and not on its holder.
    pub(crate) fn own_scripts(&self) -> Vec<&Script> {
        let mut found = Vec::new();
        self.visit_scripts(&mut |script| found.push(&**script));
        if let Some(Molang::Source(setup)) = &self.scripts.parent_setup {
            found.retain(|&script| !std::ptr::eq(script, &**setup));
        }
        found
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.lower_files.iter().chain([&self.id.location.file])
    }

    /// The size of its text, at most.
    pub(crate) fn bytes(&self) -> usize {
        self.files().map(|file| file.text.len()).sum()
    }

    /// Lays a higher pack's file over it: objects key by key, while a list or a value replaces its own.
    pub(crate) fn overlay(&mut self, higher: Entity) {
        fn replace<T>(lower: &mut Option<T>, higher: Option<T>) {
            *lower = higher.or(lower.take());
        }
        self.lower_files.push(std::mem::replace(&mut self.id, higher.id).location.file);
        let (own, mut scripts) = (&mut self.scripts, higher.scripts);
        if scripts.animate.0.is_some()
            && (!scripts.lacks_animate || own.lacks_animate || own.animate.0.is_none())
        {
            std::mem::swap(&mut own.animate, &mut scripts.animate);
            own.lacks_animate = scripts.lacks_animate;
        }
        // The list that counts may play the other's controllers of format 1.8 by their short names.
        for play in scripts.animate.iter() {
            if let (Some(id), None) = (&play.id, self.animations.get(&play.name.text)) {
                self.animations.insert(&play.name.text, id.clone());
            }
        }
        self.animations.overlay(higher.animations);
        self.geometries.overlay(higher.geometries);
        self.materials.overlay(higher.materials);
        self.textures.overlay(higher.textures);
        self.particle_effects.overlay(higher.particle_effects);
        self.sound_effects.overlay(higher.sound_effects);
        self.items.overlay(higher.items);
        own.is_public.overlay(scripts.is_public);
        replace(&mut self.render_controllers.0, higher.render_controllers.0);
        replace(&mut self.enable_attachables, higher.enable_attachables);
        replace(&mut self.hide_armor, higher.hide_armor);
        replace(&mut self.held_item_ignores_lighting, higher.held_item_ignores_lighting);
        replace(&mut self.held_item_scale, higher.held_item_scale);
        replace(&mut own.initialize, scripts.initialize);
        replace(&mut own.pre_animation, scripts.pre_animation);
        replace(&mut own.parent_setup, scripts.parent_setup);
        replace(&mut own.scale, scripts.scale);
        own.axis_scale.iter_mut().zip(scripts.axis_scale).for_each(|(lower, higher)| replace(lower, higher));
        replace(&mut own.hide_held_items, scripts.hide_held_items);
        replace(
            &mut own.should_update_bones_and_effects_offscreen,
            scripts.should_update_bones_and_effects_offscreen,
        );
        replace(&mut own.should_update_effects_offscreen, scripts.should_update_effects_offscreen);
    }
}

/// A list that a file may omit. An empty one differs, as it replaces that of a lower pack.
#[derive(Clone, Debug)]
pub(crate) struct List<T>(pub(crate) Option<Box<[T]>>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Some(items.into()))
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_deref().unwrap_or_default()
    }
}

/// An entity's `scripts`.
#[derive(Clone, Debug, Default)]
pub(crate) struct EntityScripts {
    pub(crate) initialize: Option<Molang>,
    pub(crate) pre_animation: Option<Molang>,
    pub(crate) parent_setup: Option<Molang>,
    /// The `animate` list, or for want of one the `animation_controllers` of format 1.8.
    pub(crate) animate: List<Play>,
    /// That list is the `animation_controllers`.
    pub(crate) lacks_animate: bool,
    pub(crate) scale: Option<Molang>,
    /// `scaleX`, `scaleY` and `scaleZ`.
    pub(crate) axis_scale: [Option<Molang>; 3],
    /// Whether other entities may read a variable, by its name without the namespace.
    pub(crate) is_public: Table<bool>,
    pub(crate) hide_held_items: Option<Molang>,
    pub(crate) should_update_bones_and_effects_offscreen: Option<Molang>,
    pub(crate) should_update_effects_offscreen: Option<Molang>,
}
scripts_in!(EntityScripts: initialize, pre_animation, parent_setup, animate, scale, axis_scale, hide_held_items,
    should_update_bones_and_effects_offscreen, should_update_effects_offscreen);

/// An entry of `animate`, or of a state's `animations`.
#[derive(Clone, Debug)]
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
#[derive(Clone, Debug)]
pub(crate) struct Conditional {
    pub(crate) name: Name,
    pub(crate) condition: Molang,
}
scripts_in!(Conditional: condition);
