//! From one file's JSON to definitions.
//!
//! A function here that returns `None` for a faulty value has reported it, once. Callers leave out
//! the smallest part that makes sense without the value.

mod animation;
mod channel;
mod controller;
mod declared;
mod deferred;
mod entity;
mod geometry;
mod manifest;
mod molang;
mod names;
mod other;
mod particle;
mod reader;
mod render;
mod shapes;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(super) use declared::materials;
pub(crate) use deferred::Deferred;
pub(super) use manifest::{ActivePack, Manifest, active_packs, manifest};
pub(super) use names::{behavior_entity, references, sounds};
pub(super) use other::{molang_file, other_scripts};
pub(super) use reader::Reader;

use super::{
    ProblemCode,
    defs::Definition,
    file::Side,
    json::{Field, FieldExt, Json, JsonExt},
    source::{Category, Placement},
};

const TOP_FIELDS: &str =
    "minecraft:client_entity minecraft:attachable minecraft:geometry minecraft:entity animations
    animation_controllers render_controllers particle_effect";

/// Every definition in a file, in order.
pub(super) fn definitions(r: &mut Reader<'_>, root: &Json<'_>) -> Vec<Definition> {
    r.format = root.get("format_version").and_then(manifest::version);
    let mut found = Vec::new();
    if r.placement != Placement::Stray && root.fields().iter().all(|field| category(r, root, field).is_none())
    {
        r.no_misspelt_fields(root, TOP_FIELDS);
    }
    for field in root.fields() {
        if field.key() == "minecraft:entity" && r.file.pack.side == Side::Behavior {
            found.extend(declared::properties(r, &field.value));
        }
        let Some(category) = category(r, root, field) else { continue };
        if !r.placement.admits(category) {
            let message = format!("this is not loaded, as the game looks for it in `{}/`", category.folder());
            r.warn(ProblemCode::Misplaced, field.key_span(), message);
            continue;
        }
        let json = &field.value;
        match category {
            Category::Entity => found.extend(entity::entity(r, "entity", json).map(Definition::Entity)),
            Category::Attachable => {
                found.extend(entity::entity(r, "attachable", json).map(Definition::Attachable))
            }
            Category::Animation => found.extend(r.named("animation", json, |r, id, json| {
                let id = r.identifier(id);
                Some(Definition::Animation(Arc::new(Deferred::new(r, id, json, animation::animation)?)))
            })),
            Category::Controller => found.extend(r.named("animation controller", json, |r, id, json| {
                Some(Definition::Controller(Arc::new(controller::controller(r, id, json)?)))
            })),
            Category::RenderController => found.extend(r.named("render controller", json, |r, id, json| {
                Some(Definition::RenderController(Arc::new(render::controller(r, id, json)?)))
            })),
            Category::Geometry if field.key() == "minecraft:geometry" => {
                let models = json.one_or_many().iter().filter_map(|model| geometry::modern(r, model));
                found.extend(models.map(Definition::Geometry));
            }
            Category::Geometry => found.extend(geometry::legacy(r, field).map(Definition::Geometry)),
            Category::Particle => {
                let description = r.required(json, "description");
                let Some(id) =
                    description.and_then(|it| r.required(it, "identifier")).and_then(|id| r.name(id))
                else {
                    continue;
                };
                let effect =
                    r.within("particle", &id.text.clone(), |r| Deferred::new(r, id, json, particle::effect));
                found.extend(effect.map(|effect| Definition::Particle(effect.into())));
            }
        }
    }
    found
}

/// What a field at the top of a file defines.
fn category(r: &Reader<'_>, root: &Json<'_>, field: &Field<'_>) -> Option<Category> {
    // Mods have files of their own with this key, such as Cobblemon's posers.
    let is_mods_own = || {
        root.get("poses").or(root.get("variations")).is_some()
            || !field.value.fields().iter().any(|animation| animation.value.as_object().is_some())
    };
    Some(match field.key() {
        "minecraft:client_entity" => Category::Entity,
        "minecraft:attachable" => Category::Attachable,
        "animations" if !(r.is_java() && is_mods_own()) => Category::Animation,
        "animation_controllers" => Category::Controller,
        "render_controllers" => Category::RenderController,
        "particle_effect" => Category::Particle,
        key if key == "minecraft:geometry" || key.starts_with("geometry.") => Category::Geometry,
        _ => return None,
    })
}
