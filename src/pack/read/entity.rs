//! Reads client entities and attachables.

use std::sync::Arc;

use super::{Reader, manifest::engine_version, molang::ScriptRules};
use crate::Version;
use crate::pack::{
    defs::{
        Molang, Name, Role, Table,
        entity::{Conditional, Entity, EntityScripts, Play},
    },
    json::{Json, JsonExt},
};

/// Files of an earlier format have the strings of `initialize` and `pre_animation` lower-cased.
const KEEPS_CASE_IN_SCRIPTS: Version = Version::new(1, 18, 20);

const DESCRIPTION_FIELDS: &str = "identifier min_engine_version animations animation_controllers geometry materials textures
    particle_emitters particle_effects sound_effects scripts render_controllers item enable_attachables hide_armor
    held_item_ignores_lighting held_item_scale spawn_egg properties";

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

pub(super) fn entity(r: &mut Reader<'_>, kind: &str, json: &Json<'_>) -> Option<Arc<Entity>> {
    let json = r.required(json, "description")?;
    let id = r.required(json, "identifier").and_then(|id| r.name(id))?;
    described(r, kind, id, json)
}

/// `json` is its `description`.
pub(super) fn described(r: &mut Reader<'_>, kind: &str, id: Name, json: &Json<'_>) -> Option<Arc<Entity>> {
    r.meter
        .keep(size_of::<Entity>())
        .then(|| r.within(kind, &id.text.clone(), |r| Arc::new(description(r, id, json))))
}

fn description(r: &mut Reader<'_>, id: Name, json: &Json<'_>) -> Entity {
    r.no_misspelt_fields(json, DESCRIPTION_FIELDS);
    let mut entity = Entity {
        id,
        lower_files: Vec::new(),
        min_engine_version: r.optional(json, "min_engine_version", engine_version),
        animations: short_names(r, json, &["animations"]),
        geometries: short_names(r, json, &["geometry"]),
        materials: short_names(r, json, &["materials"]),
        textures: short_names(r, json, &["textures"]),
        particle_effects: short_names(r, json, &["particle_emitters", "particle_effects"]),
        sound_effects: short_names(r, json, &["sound_effects"]),
        scripts: r.optional(json, "scripts", scripts).unwrap_or_default(),
        render_controllers: r.collection(json, "render_controllers", |r, json| r.conditionals(json).into()),
        items: r.collection(json, "item", items),
        enable_attachables: r.optional(json, "enable_attachables", Reader::boolean),
        hide_armor: r.optional(json, "hide_armor", Reader::boolean),
        held_item_ignores_lighting: r.optional(json, "held_item_ignores_lighting", Reader::boolean),
        held_item_scale: r.optional(json, "held_item_scale", Reader::molang),
    };
    let (has_animate, mut listed) = (entity.scripts.animate.0.is_some(), Vec::new());
    let Some(controllers) = json.get("animation_controllers") else { return entity };
    for entry in controllers.one_or_many() {
        for (name, id) in r.named("controller", entry, |r, name, id| Some((name, r.name(id)?))) {
            if !has_animate {
                listed.push(Play { name, id: Some(id), weight: Molang::Number(1.0) });
            } else if entity.animations.get(&name.text).is_none() {
                entity.animations.insert(&name.text, id);
            }
        }
    }
    entity.scripts.animate.0.get_or_insert(listed.into());
    entity.scripts.lacks_animate = !has_animate;
    entity
}

fn items(r: &mut Reader<'_>, json: &Json<'_>) -> Table<Conditional> {
    let mut items = Table::default();
    r.conditionals(json).into_iter().for_each(|item| drop(items.insert(&item.name.text.clone(), item)));
    items
}

fn short_names(r: &mut Reader<'_>, description: &Json<'_>, keys: &[&str]) -> Table<Name> {
    let maps = || keys.iter().filter_map(|key| description.get(key));
    let mut table = Table::with_capacity(maps().map(|map| map.fields().len()).sum());
    for json in maps() {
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
    let action = |r: &mut Reader<'_>, key: &str, lowers_case| {
        // An empty list does nothing, but still replaces the script of a lower pack.
        let empty = json.get(key).filter(|it| it.one_or_many().is_empty()).map(|_| Molang::Number(0.0));
        r.with_rules(ScriptRules { role: Role::Action, lowers_case }, |r| script(r, key)).or(empty)
    };
    let lowers_case = r.has_format_below(KEEPS_CASE_IN_SCRIPTS);
    Some(EntityScripts {
        lacks_animate: false,
        initialize: action(r, "initialize", lowers_case),
        pre_animation: action(r, "pre_animation", lowers_case),
        parent_setup: action(r, "parent_setup", false),
        animate: r.collection(json, "animate", |r, json| plays(r, json).into()),
        scale: script(r, "scale"),
        axis_scale: [("scaleX", "scalex"), ("scaleY", "scaley"), ("scaleZ", "scalez")]
            .map(|(key, lower_case)| script(r, key).or_else(|| script(r, lower_case))),
        is_public: r.collection(json, "variables", visibilities),
        hide_held_items: script(r, "hide_held_items"),
        should_update_bones_and_effects_offscreen: script(r, "should_update_bones_and_effects_offscreen"),
        should_update_effects_offscreen: script(r, "should_update_effects_offscreen"),
    })
}

fn visibilities(r: &mut Reader<'_>, json: &Json<'_>) -> Table<bool> {
    let mut is_public = Table::default();
    r.named("variable", json, |r, name, json| match json.text() {
        Some(word @ ("public" | "private")) => is_public.insert(&name.into_variable().text, word == "public"),
        _ => r.expected_word(json, ["public", "private"].into_iter()),
    });
    is_public
}

/// Reads `animate`, or a state's `animations`.
pub(super) fn plays(r: &mut Reader<'_>, json: &Json<'_>) -> Vec<Play> {
    let play = |Conditional { name, condition }| Play { name, id: None, weight: condition };
    r.conditionals(json).into_iter().map(play).collect()
}
