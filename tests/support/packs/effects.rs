//! Generated particle effects. The reference is the build that is not optimised, in which the particles of an
//! emitter always take turns with its one table of variables.

use molang_jit::pack::glam::{Quat, Vec3};
use molang_jit::pack::{LoadOptions, PackSource, Particles, Placement, Resources, Sweep, Terrain};
use molang_jit::{Compile, Engine, Entity, Limits};
use serde_json::{Value as Json, json};

use super::super::choices::Choices;

pub struct Floor;

impl Terrain for Floor {
    fn sweep(&mut self, radius: f32, sweeps: &mut [Sweep]) {
        for sweep in sweeps.iter_mut().filter(|sweep| sweep.to.y < radius) {
            (sweep.to.y, sweep.normal) = (radius, Vec3::Y);
        }
    }
}

const LEAVES: [&str; 14] = [
    "1",
    "0.25",
    "3",
    "v.a",
    "v.b",
    "v.c",
    "v.s.x",
    "v.curve",
    "v.particle_age",
    "v.particle_random_1",
    "v.emitter_age",
    "v.emitter_random_2",
    "q.health",
    "math.random(0, 2)",
];

fn number(choices: &mut impl Choices, depth: u32) -> String {
    let Some(below) = depth.checked_sub(1) else { return choices.pick(&LEAVES).into() };
    let [a, b] = [(); 2].map(|()| number(choices, below));
    match choices.below(6) {
        0 | 1 => a,
        2 => format!("({a} + {b})"),
        3 => format!("math.mod({a} * {b}, 3)"),
        4 => format!("math.sin({a} * 90)"),
        _ => format!("({a} > 1 ? {b} : 0.5)"),
    }
}

fn statement(choices: &mut impl Choices) -> String {
    let assignment = format!("{} = {};", choices.pick(&["v.a", "v.b", "v.c", "v.s.x"]), number(choices, 1));
    match choices.below(6) {
        0..4 => assignment,
        4 => format!("{} > 0.5 ? {{ {assignment} }};", number(choices, 0)),
        _ => format!("loop(2, {{ {assignment} }});"),
    }
}

fn field(choices: &mut impl Choices) -> Json {
    match choices.below(8) {
        0 => 1.into(),
        7 => format!("{} return {};", statement(choices), number(choices, 1)).into(),
        _ => number(choices, 2).into(),
    }
}

/// Fills in `#` with a field, and `;` with a statement.
fn fill(template: &mut Json, choices: &mut impl Choices) {
    match template {
        Json::String(text) if text == "#" => *template = field(choices),
        Json::String(text) if text == ";" => *text = statement(choices),
        Json::Array(items) => items.iter_mut().for_each(|item| fill(item, choices)),
        Json::Object(fields) => fields.values_mut().for_each(|value| fill(value, choices)),
        _ => {}
    }
}

fn effect(choices: &mut impl Choices, id: &str) -> Json {
    let vector = json!(["#", "#", "#"]);
    let kinds = [
        vec![
            ("emitter_rate_instant", json!({"num_particles": 7})),
            ("emitter_rate_steady", json!({"spawn_rate": "8 + v.a", "max_particles": 40})),
            ("emitter_rate_manual", json!({})),
        ],
        vec![
            ("emitter_lifetime_once", json!({"active_time": 1})),
            ("emitter_lifetime_looping", json!({"active_time": "#", "sleep_time": 0.3})),
            ("emitter_lifetime_expression", json!({"activation_expression": "#"})),
        ],
        vec![
            ("emitter_shape_sphere", json!({"radius": "#"})),
            ("emitter_shape_box", json!({"half_dimensions": vector, "surface_only": true})),
            ("emitter_shape_disc", json!({"plane_normal": vector, "direction": vector})),
        ],
        vec![
            ("particle_lifetime_expression", json!({"max_lifetime": "0.3 + v.particle_random_2"})),
            (
                "particle_lifetime_expression",
                json!({"max_lifetime": "#", "expiration_expression": "v.a > 2.5"}),
            ),
        ],
        vec![
            (
                "particle_motion_dynamic",
                json!({"linear_acceleration": vector, "linear_drag_coefficient": "#", "rotation_acceleration": "#"}),
            ),
            ("particle_motion_parametric", json!({"relative_position": vector})),
        ],
        vec![(
            "particle_appearance_billboard",
            json!({"size": ["#", "#"], "facing_camera_mode": "direction_x", "uv": {"flipbook": {"base_UV": ["#", 0], "step_UV": [1, 0], "max_frame": 4, "frames_per_second": "#"}}}),
        )],
    ];
    let options = [
        ("emitter_initialization", json!({"creation_expression": ";", "per_update_expression": ";"})),
        ("particle_initialization", json!({"per_update_expression": ";"})),
        ("particle_initialization", json!({"per_render_expression": ";"})),
        ("particle_initial_speed", json!("#")),
        ("emitter_local_space", json!({"position": true})),
        ("particle_kill_plane", json!([1, 0, 0, -2])),
        (
            "particle_appearance_tinting",
            json!({"color": {"interpolant": "#", "gradient": [vector, "#80ff0000"]}}),
        ),
        (
            "particle_motion_collision",
            json!({"collision_radius": 0.1, "coefficient_of_restitution": 0.5, "events": {"event": "e"}}),
        ),
        ("particle_lifetime_events", json!({"expiration_event": "e", "timeline": {"0.2": "e"}})),
        (
            "emitter_lifetime_events",
            json!({"creation_event": "e", "looping_travel_distance_events": [{"distance": 2, "effects": ["e"]}]}),
        ),
    ];
    let mut components: serde_json::Map<_, _> =
        kinds.iter().map(|kind| choices.pick(kind)).map(|(name, it)| (name.into(), it)).collect();
    components.extend(options.into_iter().filter(|_| choices.one_in(3)).map(|(name, it)| (name.into(), it)));
    let child = json!({"effect": "b", "type": choices.pick(&["particle", "emitter", "emitter_bound", "particle_with_velocity"]), "pre_effect_expression": ";"});
    let mut effect = json!({"particle_effect": {
        "description": {"identifier": id},
        "curves": {"v.curve": {"type": choices.pick(&["linear", "bezier", "catmull_rom"]), "input": "v.particle_age + v.c", "nodes": [0, "v.b", 2, 1]}},
        "events": {"e": {"randomize": [{"weight": 3, "expression": ";"}, {"particle_effect": child}]}},
        "components": components,
    }});
    fill(&mut effect, choices);
    effect
}

/// Runs two generated effects in every build, holds them equal, and gives how many particles they drew.
pub fn check_effects(choices: &mut impl Choices) -> usize {
    let files = ["a", "b"].map(|id| (format!("{id}.json"), effect(choices, id).to_string()));
    let (source, mut limits) = ([PackSource::files("effects", files.clone())], Limits::default());
    // The builds differ in size, and so in what counts against the other limits.
    (limits.effect_depth, limits.particle_work) = (1, 15);
    let [reference, others @ ..] = [(Compile::Never, false), (Compile::Never, true), (Compile::Now, true)]
        .map(|(policy, optimise)| {
            let engine = Engine::<()>::builder().policy(policy).limits(limits.clone()).build().unwrap();
            let mut particles = Particles::new(&Resources::load(
                &engine,
                &source,
                &LoadOptions::new().optimise(optimise).unset_is_zero(true),
            ));
            let effect = particles.effect("a").unwrap();
            let placement = |at: u64, frame: u8| Placement {
                rotation: Quat::from_rotation_y(at as f32),
                entity: (at > 0).then_some(Entity(at)),
                ..Placement::at(Vec3::new(0.0, 1.0, f32::from(frame) * 0.4))
            };
            let emitters =
                Vec::from_iter((0..3).map(|at| particles.start(effect, placement(at, 0)).unwrap()));
            let health = particles.layout(effect).slot("q.health").unwrap();
            let frame = |frame: u8| {
                for (&emitter, at) in emitters.iter().zip(0..) {
                    particles.place(emitter, placement(at, frame));
                    particles.set(emitter, health, f32::from(frame / 4));
                    particles.emit(emitter, Vec3::Y, Vec3::X);
                }
                particles.update(0.125, &(), Some(&mut Floor));
                Vec::from_iter(particles.sprites().flat_map(|sprites| sprites.instances()).copied())
            };
            Vec::from_iter((0..12).map(frame))
        });
    for other in others {
        for (frame, (found, expected)) in other.iter().zip(&reference).enumerate() {
            assert_eq!(format!("{found:?}"), format!("{expected:?}"), "frame {frame} of {files:#?}");
        }
    }
    reference.iter().map(Vec::len).sum()
}
