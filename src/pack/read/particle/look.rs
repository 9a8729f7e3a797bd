//! Reads the components of a particle's appearance.

use super::{Reader, vector, word};
use crate::pack::{
    defs::{Molang, particle::*},
    json::{Json, JsonExt},
    read::reader::sort_distinct,
};

const FACINGS: [(&str, Facing); 11] = [
    ("rotate_xyz", Facing::RotateXyz),
    ("rotate_y", Facing::RotateY),
    ("lookat_xyz", Facing::LookAtXyz),
    ("lookat_y", Facing::LookAtY),
    ("lookat_direction", Facing::LookAtDirection),
    ("direction_x", Facing::DirectionX),
    ("direction_y", Facing::DirectionY),
    ("direction_z", Facing::DirectionZ),
    ("emitter_transform_xy", Facing::EmitterXy),
    ("emitter_transform_xz", Facing::EmitterXz),
    ("emitter_transform_yz", Facing::EmitterYz),
];

/// Gives whether `name` is one of them.
pub(super) fn component(r: &mut Reader<'_>, name: &str, json: &Json<'_>, look: &mut Look) -> bool {
    match name {
        "particle_appearance_lighting" => look.is_lit = true,
        "particle_appearance_billboard" => billboard(r, json, look),
        "particle_appearance_tinting" => match json.get("color") {
            Some(blended) if blended.get("gradient").is_some() => {
                look.gradient = r.optional(blended, "gradient", gradient).unwrap_or_default();
                look.interpolant = r.optional(blended, "interpolant", Reader::molang);
            }
            _ => look.gradient = Vec::from_iter(r.optional(json, "color", color).map(|color| (0.0, color))),
        },
        _ => return false,
    }
    true
}

fn billboard(r: &mut Reader<'_>, json: &Json<'_>, look: &mut Look) {
    look.size = r.optional(json, "size", vector);
    look.facing =
        r.optional(json, "facing_camera_mode", |r, mode| word(r, mode, &FACINGS)).unwrap_or_default();
    look.least_speed = 0.1;
    if let Some(direction) = json.get("direction").filter(|it| r.object(it).is_some()) {
        let modes = [("derive_from_velocity", false), ("custom", true), ("custom_direction", true)];
        let is_custom = r.optional(direction, "mode", |r, mode| word(r, mode, &modes)).unwrap_or(false);
        look.custom_direction = r.optional(direction, "custom_direction", vector).filter(|_| is_custom);
        look.least_speed = r.optional(direction, "min_speed_threshold", Reader::number).unwrap_or(0.0);
    }
    let Some(uv) = json.get("uv").filter(|it| r.object(it).is_some()) else { return };
    look.uv.texture_size = ["texture_width", "texture_height"].map(|key| r.optional(uv, key, Reader::number));
    let flipbook = uv.get("flipbook").filter(|it| r.object(it).is_some());
    r.no_misspelt_fields(uv, "texture_width texture_height flipbook uv uv_size");
    flipbook.inspect(|it| {
        r.no_misspelt_fields(
            it,
            "base_UV size_UV step_UV frames_per_second max_frame stretch_to_lifetime loop",
        )
    });
    let (source, keys) =
        flipbook.map_or((uv, ["uv", "uv_size"]), |flipbook| (flipbook, ["base_UV", "size_UV"]));
    [look.uv.corner, look.uv.size] = keys.map(|key| r.optional(source, key, vector));
    look.uv.flipbook = flipbook.map(|json| Flipbook {
        step: r.optional(json, "step_UV", vector),
        rate: r.optional(json, "frames_per_second", Reader::molang),
        frames: r.optional(json, "max_frame", Reader::molang),
        stretches: r.flag(json, "stretch_to_lifetime"),
        loops: r.flag(json, "loop"),
    });
}

fn gradient(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Vec<(f32, [Molang; 4])>> {
    if let Some(list) = json.as_array() {
        let last = (list.elements.len() as f32 - 1.0).max(1.0);
        return Some(
            r.list(json, color)
                .into_iter()
                .enumerate()
                .map(|(at, color)| (at as f32 / last, color))
                .collect(),
        );
    }
    let fields = r.object(json)?;
    let mut stops = r.vec(fields.len())?;
    stops.extend(fields.iter().filter_map(|field| Some((r.numeric_key(field)?, color(r, &field.value)?))));
    sort_distinct(&mut stops, |stop| stop.0);
    Some(stops)
}

fn color(r: &mut Reader<'_>, json: &Json<'_>) -> Option<[Molang; 4]> {
    let Some(text) = json.text() else {
        if json.one_or_many().len() != 3 {
            return vector(r, json);
        }
        return vector(r, json).map(|[red, green, blue]| [red, green, blue, Molang::Number(1.0)]);
    };
    let digits = text.trim().trim_start_matches('#');
    let value = match (digits.len(), u32::from_str_radix(digits, 16)) {
        (6, Ok(value)) => value | 0xff << 24,
        (8, Ok(value)) => value,
        _ => return r.expected("a colour such as #RRGGBB or #AARRGGBB", json),
    };
    Some(value.rotate_left(8).to_be_bytes().map(|part| Molang::Number(f32::from(part) / 255.0)))
}
