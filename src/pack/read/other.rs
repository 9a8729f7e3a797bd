//! Finds the Molang that is checked but never played: in behaviour packs, `sounds.json` and `.molang` files.
//!
//! The rest of those formats is not validated. A path here has `/` between keys, which are matched
//! without `minecraft:`. `*` is any key, `**` is any depth, and arrays are passed through.

use hashbrown::HashSet;

use super::{Reader, molang::is_versioned, names::has_sound_events};
use crate::pack::{
    defs::{Name, ScriptGroup, ScriptOwner, ScriptText},
    json::{Field, FieldExt, Json, JsonExt},
    source::Placement,
};

/// Fields of a behaviour pack's components, wherever those are listed.
const COMPONENT_PATHS: &[&str] = &[
    "experience_reward/on_death",
    "experience_reward/on_bred",
    "rideable/seats/rotate_rider_by",
    "ambient_sound_interval/event_names/condition",
    "anger_level/on_increase_sounds/condition",
    "heartbeat/interval",
    "behavior.eat_block/success_chance",
    "reflect_projectiles/azimuth_angle",
    "reflect_projectiles/elevation_angle",
    "reflect_projectiles/reflection_scale",
    "repairable/repair_items/repair_amount",
    "surface_material_adjustments/adjustments/height_range",
    "geometry/bone_visibility",
    "item_visual/geometry/bone_visibility",
    "embedded_visual/geometry/bone_visibility",
];
const COMPONENT_LISTS: &[&str] = &["components", "component_groups/*", "permutations/components"];

/// Fields that scatter a feature, at its top level or under `distribution`.
const SCATTER_PATHS: &[&str] = &["iterations", "scatter_chance", "x", "y", "z"];
const FEATURE_PATHS: &[&str] = &["conditional_features/condition", "width_modifier"];

/// Steps to try all of those paths on one definition.
const SEARCH_STEPS: usize = 512;

/// The scripts of a file that [`definitions`](super::definitions) does not give.
pub(in crate::pack) fn other_scripts(r: &mut Reader<'_>, root: &Json<'_>) -> Vec<ScriptGroup> {
    let (mut groups, is_sounds) = (Vec::new(), has_sound_events(r));
    for field in root.fields() {
        let kind = match field.key().strip_prefix("minecraft:") {
            _ if r.placement == Placement::Stray => continue,
            None if is_sounds && field.value.as_object().is_some() => "sounds",
            None | Some("client_entity" | "attachable" | "geometry") => continue,
            Some(kind @ ("entity" | "item" | "block" | "biome")) => kind,
            Some(kind) if kind.contains("feature") => "feature",
            _ => "definition",
        };
        if !r.meter.work(SEARCH_STEPS) {
            break;
        }
        let json = &field.value;
        let id = json
            .get("description")
            .and_then(|description| r.optional(description, "identifier", Reader::name));
        let id = id.unwrap_or_else(|| file_name(r));
        let (owner, values) = match kind {
            "sounds" => (ScriptOwner::Entity, expressions(&select(&[json], &["**/variants/key"]), &[])),
            "feature" | "biome" => (ScriptOwner::WorldGeneration, behavior_values(json, kind == "feature")),
            _ => (ScriptOwner::Behavior, behavior_values(json, false)),
        };
        // An array of tags is a list of names.
        let tags = select(&[json], &["**/tags"]).into_iter().filter(|tags| is_expression(tags)).collect();
        for (owner, mut values) in [(owner, values), (ScriptOwner::Descriptor, tags)] {
            crate::sort::by_key(&mut values, |value| value.span().start);
            values.dedup_by_key(|value| value.span().start);
            let read = |r: &mut Reader<'_>| {
                Vec::from_iter(values.into_iter().filter_map(|it| r.script(std::slice::from_ref(it))))
            };
            let scripts = r.within(kind, &id.text, read);
            if !scripts.is_empty() {
                groups.push(ScriptGroup { owner, id: id.clone(), scripts });
            }
        }
    }
    groups
}

/// A whole file as one script.
pub(in crate::pack) fn molang_file(r: &mut Reader<'_>) -> Option<ScriptGroup> {
    let id = file_name(r);
    let mut text = ScriptText::default();
    text.start_piece(0);
    text.push_verbatim(&r.file.text);
    let script = r.within("file", &id.text, |r| r.finish_script(text, None))?;
    Some(ScriptGroup { owner: ScriptOwner::File, id, scripts: vec![script] })
}

fn file_name(r: &Reader<'_>) -> Name {
    Name { text: r.file.name.clone(), location: r.locate(0..0) }
}

type Values<'j, 't> = Vec<&'j Json<'t>>;

fn behavior_values<'j, 't>(json: &'j Json<'t>, is_feature: bool) -> Values<'j, 't> {
    let mut found = select(&select(&[json], COMPONENT_LISTS), COMPONENT_PATHS);
    found.extend(select(&[json], &["permutations/condition", "description/scripts/animate/*"]));
    if is_feature {
        found.extend(select(&[json, json.get("distribution").unwrap_or(json)], SCATTER_PATHS));
        found.extend(select(&[json], FEATURE_PATHS));
    }
    // A property of an enum type takes its values bare, as well as expressions.
    let enums = select(&[json], &["description/properties/*/values"]);
    let enum_values: HashSet<&str> =
        enums.into_iter().flat_map(JsonExt::one_or_many).filter_map(JsonExt::text).collect();
    let properties = select(&[json], &["description/properties/*/default", "events/**/set_property/*"]);
    found.extend(
        properties.into_iter().filter(|value| !value.text().is_some_and(|text| enum_values.contains(text))),
    );
    expressions(&found, &["distribution"])
}

fn bare_key<'j>(field: &'j Field<'_>) -> &'j str {
    field.key().trim_prefix("minecraft:")
}

fn is_expression(json: &Json<'_>) -> bool {
    json.text().is_some() || is_versioned(json)
}

/// The values at any of `paths` from any of `roots`.
pub(super) fn select<'j, 't>(roots: &[&'j Json<'t>], paths: &[&str]) -> Values<'j, 't> {
    fn follow<'j, 't>(json: &'j Json<'t>, path: &str, found: &mut Values<'j, 't>) {
        if path.is_empty() {
            return found.push(json);
        }
        if let Json::Array(array) = json {
            return array.elements.iter().for_each(|element| follow(element, path, found));
        }
        let any_depth = path.strip_prefix("**/");
        let steps = any_depth.unwrap_or(path);
        let (step, rest) = steps.split_once('/').unwrap_or((steps, ""));
        for field in json.fields() {
            if step == "*" || step == bare_key(field) {
                follow(&field.value, rest, found);
            } else if any_depth.is_some() && field.key() == "components" {
                // The fields of a custom component mean what a script makes of them.
                let own = field.value.fields().iter().filter(|component| !bare_key(component).contains(':'));
                own.for_each(|component| follow(&component.value, path, found));
            } else if any_depth.is_some() {
                follow(&field.value, path, found);
            }
        }
    }
    let mut found = Vec::new();
    for root in roots {
        paths.iter().for_each(|path| follow(root, path, &mut found));
    }
    found
}

/// The expressions at any depth of `roots`, but for those under `plain_keys`.
fn expressions<'j, 't>(roots: &[&'j Json<'t>], plain_keys: &[&str]) -> Values<'j, 't> {
    let (mut pending, mut found) = (roots.to_vec(), Vec::new());
    while let Some(json) = pending.pop() {
        match json {
            _ if is_expression(json) => found.push(json),
            Json::Array(array) => pending.extend(&array.elements),
            _ => pending.extend(
                json.fields()
                    .iter()
                    .filter(|field| !plain_keys.contains(&field.key()))
                    .map(|field| &field.value),
            ),
        }
    }
    found
}
