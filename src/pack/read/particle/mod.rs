//! Reads a `particle_effect`. A faulty field is reported, and has its default.

mod curve;
mod events;
mod look;

use super::Reader;
use crate::pack::{
    ProblemCode,
    defs::{Molang, Name, Role, particle::*},
    json::{FieldExt, Json, JsonExt},
    problem::Quoted,
};

const COMPONENTS: &str = "emitter_initialization emitter_lifetime_once emitter_lifetime_looping emitter_lifetime_expression
    emitter_lifetime_events emitter_rate_instant emitter_rate_steady emitter_rate_manual emitter_local_space emitter_shape_point
    emitter_shape_custom emitter_shape_sphere emitter_shape_box emitter_shape_disc emitter_shape_entity_aabb
    particle_initialization particle_initial_speed particle_initial_spin particle_lifetime_expression particle_lifetime_events
    particle_kill_plane particle_expire_if_in_blocks particle_expire_if_not_in_blocks particle_motion_dynamic
    particle_motion_parametric particle_motion_collision particle_appearance_lighting particle_appearance_billboard
    particle_appearance_tinting";

/// The ends of components' names, each with its fields, which have spaces between them.
const FIELDS: [(&str, &str); 20] = [
    ("emitter_initialization", "creation_expression per_update_expression"),
    ("lifetime_once", "active_time"),
    ("lifetime_looping", "active_time sleep_time"),
    ("emitter_lifetime_expression", "activation_expression expiration_expression"),
    ("rate_instant", "num_particles"),
    ("rate_steady", "spawn_rate max_particles"),
    ("rate_manual", "max_particles"),
    ("local_space", "position rotation velocity"),
    ("shape_sphere", "offset direction surface_only radius"),
    ("shape_box", "offset direction surface_only half_dimensions"),
    ("shape_disc", "offset direction surface_only radius plane_normal"),
    ("shape_point", "offset direction"),
    ("particle_initialization", "per_update_expression per_render_expression"),
    ("initial_spin", "rotation rotation_rate"),
    ("particle_lifetime_expression", "max_lifetime expiration_expression"),
    (
        "motion_dynamic",
        "linear_acceleration linear_drag_coefficient rotation_acceleration rotation_drag_coefficient",
    ),
    ("motion_parametric", "relative_position direction rotation"),
    (
        "motion_collision",
        "enabled collision_radius collision_drag coefficient_of_restitution expire_on_contact events",
    ),
    ("billboard", "size facing_camera_mode direction uv"),
    ("tinting", "color"),
];

pub(super) fn effect(r: &mut Reader<'_>, _: Name, json: &Json<'_>) -> Option<ParticleEffect> {
    r.collected = Some(Vec::new());
    let drawn = json.get("description").and_then(|it| it.get("basic_render_parameters"));
    r.no_misspelt_fields(json, "description components curves events");
    json.get("description").inspect(|it| r.no_misspelt_fields(it, "basic_render_parameters"));
    drawn.inspect(|it| r.no_misspelt_fields(it, "material texture"));
    let [material, texture] = ["material", "texture"].map(|key| r.optional(drawn?, key, Reader::name));
    let (curves, events) =
        (r.collection(json, "curves", curve::curves), r.collection(json, "events", events::named));
    let (emitter, particle, look, scripts) = Default::default();
    let mut effect = ParticleEffect { material, texture, curves, events, emitter, particle, look, scripts };
    for field in json.get("components").and_then(|all| r.object(all)).unwrap_or_default() {
        let name = field.key().trim_prefix("minecraft:");
        let is_known = r.within("component", name, |r| {
            if let Some((_, known)) =
                FIELDS.iter().find(|it| name.ends_with(it.0) && field.value.as_object().is_some())
            {
                r.only_fields(&field.value, &Vec::from_iter(known.split(' ')));
            }
            // Most components are objects, whose fields would all seem to be absent otherwise.
            let is_bare =
                matches!(name, "particle_initial_speed" | "particle_kill_plane") || name.ends_with("_blocks");
            !is_bare && r.object(&field.value).is_none()
                || emitter_component(r, name, &field.value, &mut effect.emitter)
                || particle_component(r, name, &field.value, &mut effect.particle)
                || look::component(r, name, &field.value, &mut effect.look)
        });
        if !is_known {
            let message = format_args!("the unknown component {} is ignored", Quoted(field.key()));
            r.warn(ProblemCode::UnknownField, field.key_span(), message);
            r.suggest(name, COMPONENTS.split_ascii_whitespace());
        }
    }
    effect.scripts = r.collected.take().unwrap_or_default();
    r.meter.keep(size_of::<ParticleEffect>()).then_some(effect)
}

fn vector<const N: usize>(r: &mut Reader<'_>, json: &Json<'_>) -> Option<[Molang; N]> {
    r.array(json, Reader::molang)
}

fn action(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Molang> {
    r.with_rules(Role::Action, |r| r.program(json))
}

fn or(r: &mut Reader<'_>, json: &Json<'_>, key: &str, default: f32) -> Molang {
    r.optional(json, key, Reader::molang).unwrap_or(Molang::Number(default))
}

/// Reads one of some words, in any letter case.
fn word<T: Copy>(r: &mut Reader<'_>, json: &Json<'_>, words: &[(&str, T)]) -> Option<T> {
    let found = words.iter().find(|word| json.text().is_some_and(|text| text.eq_ignore_ascii_case(word.0)));
    found.map(|word| word.1).or_else(|| r.expected_word(json, words.iter().map(|word| word.0)))
}

/// Gives whether `name` is an emitter's component.
fn emitter_component(r: &mut Reader<'_>, name: &str, json: &Json<'_>, emitter: &mut Emitter) -> bool {
    match name.strip_prefix("emitter_").unwrap_or_default() {
        "initialization" => {
            [emitter.creation, emitter.per_update] =
                ["creation_expression", "per_update_expression"].map(|key| r.optional(json, key, action));
        }
        "lifetime_once" => emitter.once = Some(or(r, json, "active_time", 0.0)),
        "lifetime_looping" => {
            emitter.looping = Some(["active_time", "sleep_time"].map(|key| or(r, json, key, 0.0)))
        }
        "lifetime_expression" => {
            [emitter.activation, emitter.expiration] = ["activation_expression", "expiration_expression"]
                .map(|key| r.optional(json, key, Reader::molang));
        }
        "lifetime_events" => {
            emitter.events = events::of_lifetime(r, json);
            emitter.at_distances = r.collection(json, "travel_distance_events", events::by_key);
            emitter.at_intervals = r.collection(json, "looping_travel_distance_events", events::by_interval);
        }
        "rate_instant" => emitter.instant = Some(or(r, json, "num_particles", 10.0)),
        "rate_steady" => {
            emitter.steady = Some([or(r, json, "spawn_rate", 1.0), or(r, json, "max_particles", 50.0)])
        }
        "rate_manual" => emitter.manual = Some(or(r, json, "max_particles", 50.0)),
        "local_space" => {
            let [position, rotation, velocity] =
                ["position", "rotation", "velocity"].map(|key| r.flag(json, key));
            emitter.local = LocalSpace { position, rotation, velocity };
        }
        other => {
            return other
                .strip_prefix("shape_")
                .and_then(|form| shape(r, form, json))
                .map(|it| emitter.shape = it)
                .is_some();
        }
    }
    true
}

fn shape(r: &mut Reader<'_>, name: &str, json: &Json<'_>) -> Option<Shape> {
    let axis = |at: usize| [0, 1, 2].map(|axis| Molang::Number((axis == at).into()));
    let normal = |r: &mut Reader<'_>, json: &Json<'_>| match json.text() {
        Some(_) => word(r, json, &[("x", 0), ("y", 1), ("z", 2)]).map(axis),
        None => vector(r, json),
    };
    let form = match name {
        "point" | "custom" => Form::Point,
        "sphere" => Form::Sphere(or(r, json, "radius", 1.0)),
        "box" => Form::Box(r.optional(json, "half_dimensions", vector)),
        "disc" => Form::Disc(
            or(r, json, "radius", 1.0),
            r.optional(json, "plane_normal", normal).unwrap_or(axis(1)),
        ),
        "entity_aabb" => Form::EntityBox,
        _ => return None,
    };
    let direction = r.optional(json, "direction", |r, json| match json.text() {
        Some(_) if word(r, json, &[("outwards", false), ("inwards", true)])? => Some(Heading::Inwards),
        Some(_) => Some(Heading::Outwards),
        None => Some(Heading::Along(Some(vector(r, json)?))),
    });
    let direction =
        direction.unwrap_or(if name == "custom" { Heading::Along(None) } else { Heading::Outwards });
    Some(Shape {
        form,
        offset: r.optional(json, "offset", vector),
        surface_only: r.flag(json, "surface_only"),
        direction,
    })
}

/// Gives whether `name` is one of a particle's components for its motion and life.
fn particle_component(r: &mut Reader<'_>, name: &str, json: &Json<'_>, particle: &mut Particle) -> bool {
    let molang = |r: &mut Reader<'_>, key| r.optional(json, key, Reader::molang);
    let number = |r: &mut Reader<'_>, key| r.optional(json, key, Reader::number).unwrap_or(0.0);
    let blocks = |r: &mut Reader<'_>| Some(r.list(json, |r, block| Some(r.name(block)?.text)));
    match name.strip_prefix("particle_").unwrap_or_default() {
        "initialization" => {
            [particle.per_update, particle.per_render] =
                ["per_update_expression", "per_render_expression"].map(|key| r.optional(json, key, action));
        }
        "initial_speed" if json.as_array().is_some() => particle.speed = vector(r, json).map(Speed::Velocity),
        "initial_speed" => particle.speed = r.molang(json).map(Speed::Scalar),
        "initial_spin" => {
            [particle.rotation, particle.rotation_rate] =
                ["rotation", "rotation_rate"].map(|key| molang(r, key))
        }
        "lifetime_expression" => {
            [particle.max_lifetime, particle.expiration] =
                ["max_lifetime", "expiration_expression"].map(|key| molang(r, key));
        }
        "lifetime_events" => particle.events = events::of_lifetime(r, json),
        "kill_plane" => particle.kill_plane = r.array(json, Reader::number),
        "expire_if_in_blocks" => particle.blocks[0] = blocks(r),
        "expire_if_not_in_blocks" => particle.blocks[1] = blocks(r).filter(|listed| !listed.is_empty()),
        "motion_dynamic" => {
            particle.dynamic = Some(Dynamic {
                acceleration: r.optional(json, "linear_acceleration", vector),
                drag: molang(r, "linear_drag_coefficient"),
                rotation_acceleration: molang(r, "rotation_acceleration"),
                rotation_drag: molang(r, "rotation_drag_coefficient"),
            });
        }
        "motion_parametric" => {
            let [position, direction] =
                ["relative_position", "direction"].map(|key| r.optional(json, key, vector));
            particle.parametric = Parametric { position, direction, rotation: molang(r, "rotation") };
        }
        "motion_collision" => {
            let radius = r.required(json, "collision_radius").and_then(|radius| r.number(radius));
            particle.collision = radius.map(|radius| Collision {
                enabled: molang(r, "enabled"),
                radius: radius.clamp(0.0, 0.5),
                drag: number(r, "collision_drag"),
                restitution: number(r, "coefficient_of_restitution"),
                expires: r.flag(json, "expire_on_contact"),
                events: r.collection(json, "events", events::by_speed),
            });
        }
        _ => return false,
    }
    true
}
