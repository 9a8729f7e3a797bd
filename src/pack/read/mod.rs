//! From one file's JSON to definitions, which are told apart by content and never by file name.
//!
//! A function here that returns `None` for a faulty value has reported it, once. Callers leave out
//! the smallest part that makes sense without the value.

mod animation;
mod channel;
mod controller;
mod entity;
mod geometry;
mod manifest;
mod molang;
mod other;
mod reader;
mod render;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(super) use manifest::manifest;
pub(super) use other::{molang_file, other_scripts};
pub(super) use reader::Reader;

use super::{
    defs::{Definition, Name},
    json::{FieldExt, Json, JsonExt},
};

/// Every definition in a file, in order.
pub(super) fn definitions(r: &mut Reader<'_>, root: &Json<'_>) -> Vec<Definition> {
    let mut found = Vec::new();
    for field in root.fields() {
        let json = &field.value;
        match field.key() {
            "minecraft:client_entity" => {
                found.extend(entity::entity(r, "entity", json).map(Arc::new).map(Definition::Entity))
            }
            "minecraft:attachable" => {
                found.extend(entity::entity(r, "attachable", json).map(Arc::new).map(Definition::Attachable))
            }
            "animations" => {
                found.extend(by_id(r, "animation", json, animation::animation).map(Definition::Animation))
            }
            "animation_controllers" => {
                found.extend(
                    by_id(r, "animation controller", json, controller::controller)
                        .map(Definition::Controller),
                );
            }
            "render_controllers" => {
                found.extend(
                    by_id(r, "render controller", json, render::controller).map(Definition::RenderController),
                );
            }
            "minecraft:geometry" => {
                let models = json.one_or_many().iter().filter_map(|model| geometry::modern(r, model));
                found.extend(models.map(Arc::new).map(Definition::Geometry));
            }
            key if key.starts_with("geometry.") => {
                found.extend(geometry::legacy(r, field).map(Arc::new).map(Definition::Geometry))
            }
            _ => {}
        }
    }
    found
}

/// Reads an object whose keys are identifiers.
fn by_id<T>(
    r: &mut Reader<'_>,
    kind: &str,
    json: &Json<'_>,
    read: fn(&mut Reader<'_>, Name, &Json<'_>) -> Option<T>,
) -> impl Iterator<Item = Arc<T>> + use<T> {
    r.named(kind, json, read).into_iter().map(Arc::new)
}
