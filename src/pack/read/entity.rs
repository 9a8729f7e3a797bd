//! Reads client entities and attachables.

use super::{Reader, manifest::engine_version};
use crate::pack::{
    defs::{
        Molang, Name, Table,
        entity::{Conditional, Entity, EntityScripts, Play},
    },
    json::{Json, JsonExt},
};

const SCRIPT_FIELDS: &[&str] = &[
    "initialize",
    "pre_animation",
    "parent_setup",
    "animate",
    "variables",
    "scale",
    "scaleX",
    "scaleY",
    "scaleZ",
    "scalex",
    "scaley",
    "scalez",
    "hide_held_items",
    "should_update_bones_and_effects_offscreen",
    "should_update_effects_offscreen",
];

pub(super) fn entity(r: &mut Reader<'_>, kind: &str, json: &Json<'_>) -> Option<Entity> {
    let json = r.required(json, "description")?;
    let id = r.required(json, "identifier").and_then(|id| r.name(id))?;
    r.meter.keep(size_of::<Entity>()).then(|| r.within(kind, &id.text.clone(), |r| description(r, id, json)))
}

fn description(r: &mut Reader<'_>, id: Name, json: &Json<'_>) -> Entity {
    let mut entity = Entity {
        id,
        min_engine_version: r.optional(json, "min_engine_version", engine_version),
        animations: short_names(r, json, &["animations"]),
        geometries: short_names(r, json, &["geometry"]),
        materials: short_names(r, json, &["materials"]),
        textures: short_names(r, json, &["textures"]),
        particle_effects: short_names(r, json, &["particle_emitters", "particle_effects"]),
        sound_effects: short_names(r, json, &["sound_effects"]),
        scripts: r.optional(json, "scripts", scripts).unwrap_or_default(),
        render_controllers: r.collection(json, "render_controllers", Reader::conditionals),
        items: r.collection(json, "item", Reader::conditionals),
        enable_attachables: r.flag(json, "enable_attachables"),
        hide_armor: r.flag(json, "hide_armor"),
        held_item_ignores_lighting: r.flag(json, "held_item_ignores_lighting"),
        held_item_scale: r.optional(json, "held_item_scale", Reader::molang),
    };
    let has_animate = json.get("scripts").is_some_and(|scripts| scripts.get("animate").is_some());
    for entry in json.get("animation_controllers").map_or(&[][..], JsonExt::one_or_many) {
        for (name, id) in r.named("controller", entry, |r, name, id| Some((name, r.name(id)?))) {
            if !has_animate {
                entity.scripts.animate.push(Play { name, id: Some(id), weight: Molang::Number(1.0) });
            } else if entity.animations.get(&name.text).is_none() {
                entity.animations.insert(&name.text, id);
            }
        }
    }
    entity
}

fn short_names(r: &mut Reader<'_>, description: &Json<'_>, keys: &[&str]) -> Table<Name> {
    let mut table = Table::default();
    for json in keys.iter().filter_map(|key| description.get(key)) {
        // A sound may be written `{"effect": id}`.
        let read =
            |r: &mut Reader<'_>, name, id: &Json<'_>| Some((name, r.name(id.get("effect").unwrap_or(id))?));
        for (name, id) in r.named("short name", json, read) {
            r.define(&mut table, &name.text, &name, id);
        }
    }
    table
}

fn scripts(r: &mut Reader<'_>, json: &Json<'_>) -> Option<EntityScripts> {
    r.only_fields(json, SCRIPT_FIELDS)?;
    let script = |r: &mut Reader<'_>, key: &str| {
        r.optional(json, key, |r, value| r.within("script", key, |r| r.program(value)))
    };
    Some(EntityScripts {
        initialize: script(r, "initialize"),
        pre_animation: script(r, "pre_animation"),
        parent_setup: script(r, "parent_setup"),
        animate: r.collection(json, "animate", plays),
        scale: script(r, "scale"),
        axis_scale: [("scaleX", "scalex"), ("scaleY", "scaley"), ("scaleZ", "scalez")]
            .map(|(key, lower_case)| script(r, key).or_else(|| script(r, lower_case))),
        public_variables: r
            .collection(json, "variables", |r, json| r.named("variable", json, public_variable)),
        hide_held_items: script(r, "hide_held_items"),
        should_update_bones_and_effects_offscreen: script(r, "should_update_bones_and_effects_offscreen"),
        should_update_effects_offscreen: script(r, "should_update_effects_offscreen"),
    })
}

fn public_variable(r: &mut Reader<'_>, name: Name, json: &Json<'_>) -> Option<Name> {
    match json.text() {
        Some("public") => Some(name.into_variable()),
        Some("private") => None,
        _ => r.expected("\"public\"", json),
    }
}

/// Reads `animate`, or a state's `animations`.
pub(super) fn plays(r: &mut Reader<'_>, json: &Json<'_>) -> Vec<Play> {
    let play = |Conditional { name, condition }| Play { name, id: None, weight: condition };
    r.conditionals(json).into_iter().map(play).collect()
}
