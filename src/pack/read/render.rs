//! Reads render controllers.

use super::Reader;
use crate::pack::{
    defs::{
        Molang, Name, Table,
        render::{BoneRule, Color, RenderController, ResourceArray, UvAnimation},
    },
    json::{Json, JsonExt},
};

const FIELDS: &[&str] = &[
    "geometry",
    "textures",
    "materials",
    "arrays",
    "part_visibility",
    "color",
    "overlay_color",
    "is_hurt_color",
    "on_fire_color",
    "uv_anim",
    "light_color_multiplier",
    "ignore_lighting",
    "filter_lighting",
    "rebuild_animation_matrices",
];

const ARRAY_KINDS: [&str; 3] = ["geometries", "materials", "textures"];

pub(super) fn controller(r: &mut Reader<'_>, id: Name, json: &Json<'_>) -> Option<RenderController> {
    r.only_fields(json, FIELDS)?;
    Some(RenderController {
        id,
        bytes: json.span().len(),
        arrays: r.optional(json, "arrays", arrays).unwrap_or_default(),
        geometry: r.optional(json, "geometry", Reader::molang),
        textures: r.collection(json, "textures", |r, json| r.list(json, Reader::molang)),
        materials: r.collection(json, "materials", bone_rules),
        part_visibility: r.collection(json, "part_visibility", bone_rules),
        color: r.optional(json, "color", color),
        overlay_color: r.optional(json, "overlay_color", color),
        is_hurt_color: r.optional(json, "is_hurt_color", color),
        on_fire_color: r.optional(json, "on_fire_color", color),
        uv_anim: r.optional(json, "uv_anim", uv_animation),
        light_color_multiplier: r.optional(json, "light_color_multiplier", Reader::molang),
        ignore_lighting: r.flag(json, "ignore_lighting"),
        filter_lighting: r.flag(json, "filter_lighting"),
    })
}

fn arrays(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Table<ResourceArray>> {
    r.only_fields(json, &ARRAY_KINDS)?;
    let mut arrays = Table::default();
    for key in ARRAY_KINDS {
        let Some(group) = json.get(key) else { continue };
        // Leaving out one element would shift the rest, so a fault costs the array.
        let read = |r: &mut Reader<'_>, name, json: &Json<'_>| {
            let elements = json.one_or_many().iter().map(|element| r.name(element)).collect::<Option<_>>()?;
            Some(ResourceArray { name, elements })
        };
        for array in r.named("array", group, read) {
            let name = array.name.clone();
            let key = name.text.to_ascii_lowercase();
            r.define(&mut arrays, key.trim_prefix("array."), &name, array);
        }
    }
    Some(arrays)
}

fn bone_rules(r: &mut Reader<'_>, json: &Json<'_>) -> Vec<BoneRule> {
    r.rules(json, |pattern, value| BoneRule { pattern, value })
}

fn color(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Color> {
    const COMPONENTS: [&str; 4] = ["r", "g", "b", "a"];
    r.only_fields(json, &COMPONENTS)?;
    Some(Color { rgba: COMPONENTS.map(|key| r.optional(json, key, Reader::molang)) })
}

fn uv_animation(r: &mut Reader<'_>, json: &Json<'_>) -> Option<UvAnimation> {
    r.only_fields(json, &["offset", "scale"])?;
    let mut pair = |key, identity| {
        r.optional(json, key, |r, json| r.array(json, Reader::molang))
            .unwrap_or([identity; 2].map(Molang::Number))
    };
    Some(UvAnimation { offset: pair("offset", 0.0), scale: pair("scale", 1.0) })
}
