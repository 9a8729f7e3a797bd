//! Particle effects. Expected values come from the rules in `docs/particles.md`.

use std::sync::Arc;

use molang_jit::pack::glam::{Mat4, Quat, Vec3, vec3};
use molang_jit::pack::{
    EmitterId, Instance, LoadOptions, PackSource, ParticleReport, Particles, Placement, Resources, Sweep,
    Terrain,
};
use molang_jit::{Compile, Engine, Entity};
use serde_json::{Value as Json, json};

use crate::choices::Seeded;
use crate::mob::{Mob, codes};
use crate::packs::{Floor, check_effects};
use crate::rig::{BUILDS, assert_near, crowd_of, play, set};

const STEP: f32 = 1.0 / 16.0;

/// One particle that lives for 4 s, unless `parts` has other components. `null` takes one out.
fn file(id: &str, parts: Json) -> Json {
    let mut effect = json!({"description": {"identifier": id}, "components": {
        "emitter_rate_instant": {"num_particles": 1},
        "emitter_lifetime_once": {"active_time": 1},
        "particle_lifetime_expression": {"max_lifetime": 4},
        "particle_appearance_billboard": {"size": [1, 1]},
    }});
    for (name, part) in parts.as_object().unwrap() {
        match &**name {
            "curves" | "events" => effect[name] = part.clone(),
            _ if part.is_null() => _ = effect["components"].as_object_mut().unwrap().remove(name),
            _ => effect["components"][name] = part.clone(),
        }
    }
    json!({"particle_effect": effect})
}

fn pack(parts: Json) -> Mob {
    Mob::new().file("particles/e.json", file("e", parts))
}

fn started(mob: &Mob, placement: Placement) -> (Particles, EmitterId) {
    start_in(&mob.load(Compile::Now), placement)
}

fn start_in(resources: &Resources, placement: Placement) -> (Particles, EmitterId) {
    let mut particles = Particles::new(resources);
    let effect = particles.effect("e").unwrap();
    let emitter = particles.start(effect, placement).unwrap();
    (particles, emitter)
}

/// The particles after more updates, by effect and then oldest first.
fn after(particles: &mut Particles, updates: usize) -> Vec<Instance> {
    (0..updates).for_each(|_| particles.update(STEP, &(), Some(&mut Floor)));
    let mut all = Vec::from_iter(
        particles
            .sprites()
            .flat_map(|it| it.birth_order().iter().zip(it.instances()).map(move |each| (it.effect(), each))),
    );
    all.sort_by_key(|&(effect, (born, _))| (effect, born));
    all.into_iter().map(|it| *it.1.1).collect()
}

/// The same for a new emitter, in every build.
#[track_caller]
fn run(parts: Json, updates: usize) -> Vec<Instance> {
    let [reference, interpreted, native] = BUILDS.map(|build| {
        let resources = pack(parts.clone()).built(build);
        assert_eq!(codes(resources.problems()), [""; 0]);
        after(&mut start_in(&resources, Placement::default()).0, updates)
    });
    assert!(reference == interpreted && reference == native, "{reference:?}\n{interpreted:?}\n{native:?}");
    native
}

fn widths(instances: &[Instance]) -> Vec<f32> {
    instances.iter().map(|it| it.size[0]).collect()
}

#[test]
fn drag_is_exact_at_any_strength() {
    for (drag, expected) in [
        (2.0, [1.7803, 1.3573, 0.0]),
        (0.0, [3.0, 2.59375, 0.0]),
        (1e-6, [3.0, 2.59375, 0.0]),
        (277.0, [0.0, -0.01805, 0.0]),
    ] {
        let dynamic = json!({"linear_acceleration": [0, -10, 0], "linear_drag_coefficient": drag});
        let parts = json!({"emitter_shape_point": {"direction": [3, 4, 0]}, "particle_initial_speed": 10, "particle_motion_dynamic": dynamic});
        assert_near(run(parts, 8)[0].position, expected);
    }
}

#[test]
fn a_particle_bounces() {
    let parts = json!({
        "emitter_shape_point": {"offset": [0, 1, 0]},
        "particle_initial_speed": [2, 0, 0],
        "particle_motion_dynamic": {"linear_acceleration": [0, -16, 0]},
        "particle_motion_collision": {"collision_radius": 0.125, "coefficient_of_restitution": 0.5, "collision_drag": 4},
    });
    assert_near(run(parts, 8)[0].position, [0.953125, 0.21875, 0.0]);
}

#[test]
fn curves_have_their_values_where_they_are_read() {
    let chain = json!({"0.5": {"value": 1, "slope": -1}, "0": {"value": 0, "slope": 3}});
    for (kind, nodes, expected) in [
        ("linear", json!([0, 2, -1, -1]), 1.4),
        ("bezier", json!([1, 2, 2, "1 + 1"]), 1.784),
        ("catmull_rom", json!([0, 1, 3, 2, 0]), 2.776),
        ("bezier_chain", chain, 1.12),
    ] {
        let curves = json!({"variable.c": {"type": kind, "nodes": nodes, "input": "v.u + v.c"}});
        assert_near(
            widths(&run(
                json!({"curves": curves, "particle_appearance_billboard": {"size": ["v.u = 0.4; return v.c;", 1]}}),
                1,
            )),
            [expected],
        );
    }
}

#[test]
fn flipbooks_and_gradients_follow_the_age() {
    let flipbook = json!({"base_UV": [56, 0], "size_UV": [8, 8], "step_UV": [-8, 0], "max_frame": 8, "stretch_to_lifetime": true});
    let [only] = run(
        json!({
            "particle_lifetime_expression": {"max_lifetime": 1.25},
            "particle_appearance_billboard": {"size": [-1, 1], "uv": {"texture_width": 64, "texture_height": 16, "flipbook": flipbook}},
            "particle_appearance_tinting": {"color": {"interpolant": "v.particle_age", "gradient": {"2": "#FF0080FF", "0": "#00FF0000"}}},
        }),
        8,
    )[..] else {
        panic!()
    };
    assert_near(
        [&only.uv[..], &only.color, &only.size].concat(),
        [0.5, 0.0, 0.625, 0.5, 0.75, 0.1255, 0.25, 0.25, 0.0, 0.0],
    );
}

#[test]
fn shapes_are_sampled_uniformly() {
    let sample = |name: &str, shape: Json| {
        Vec::from_iter(
            run(json!({"emitter_rate_instant": {"num_particles": 2000}, name: shape}), 1)
                .iter()
                .map(|it| Vec3::from(it.position)),
        )
    };
    let share = |points: &[Vec3], holds: fn(&Vec3) -> bool| {
        points.iter().filter(|it| holds(it)).count() as f32 / 2000.0
    };
    let ball = sample("emitter_shape_sphere", json!({"radius": 2}));
    assert!(
        (share(&ball, |it| it.length() < 1.0) - 0.125).abs() < 0.03
            && share(&ball, |it| it.length() <= 2.001) == 1.0
    );
    let rim = sample("emitter_shape_disc", json!({"plane_normal": [1, -2, 3], "surface_only": true}));
    assert_eq!(
        share(&rim, |it| it.dot(vec3(1.0, -2.0, 3.0)).abs() < 1e-3 && (it.length() - 1.0).abs() < 1e-3),
        1.0
    );
    let skin = sample("emitter_shape_box", json!({"half_dimensions": [1, 2, 3], "surface_only": true}));
    assert!((share(&skin, |it| it.y == -2.0) - 1.0 / 6.0).abs() < 0.03);
}

#[test]
fn a_steady_emitter_spends_whole_credits_and_is_outlived() {
    let steady = json!({"emitter_rate_instant": null, "emitter_rate_steady": {"spawn_rate": 4}, "emitter_lifetime_once": {"active_time": 4}, "particle_lifetime_expression": {"max_lifetime": 1.5}});
    let (mut particles, emitter) = started(&pack(steady), Placement::default());
    let counts = Vec::from_iter((0..87).map(|_| after(&mut particles, 1).len()));
    assert_eq!((counts[2], counts[3], counts.iter().max(), counts[85], counts[86]), (0, 1, Some(&6), 1, 0));
    assert!(!particles.is_alive(emitter));
}

#[test]
fn only_a_bound_emitter_loops_or_takes_its_particles_along() {
    let mob = pack(json!({
        "emitter_lifetime_once": null,
        "emitter_lifetime_looping": {"active_time": 0.25, "sleep_time": 0.25},
        "emitter_shape_point": {"offset": [1, 0, 0]},
        "emitter_local_space": {"position": true, "rotation": true},
    }));
    for (entity, count, position) in [(None, 1, [1.0, 0.0, 0.0]), (Some(Entity(1)), 3, [0.0, 6.0, 0.0])] {
        let (mut particles, emitter) = started(&mob, Placement { entity, ..Placement::default() });
        after(&mut particles, 2);
        particles.place(
            emitter,
            Placement { rotation: Quat::from_rotation_z(90f32.to_radians()), ..Placement::at(Vec3::Y * 5.0) },
        );
        let found = after(&mut particles, 15);
        assert_eq!(found.len(), count);
        assert_near(found[0].position, position);
    }
}

#[test]
fn a_manual_emitter_takes_requests() {
    let mob = pack(
        json!({"emitter_rate_instant": null, "emitter_rate_manual": {"max_particles": 3}, "particle_motion_dynamic": {}}),
    );
    let (mut particles, emitter) = started(&mob, Placement::at(Vec3::X));
    assert_eq!(after(&mut particles, 1)[0].position, [1.0, 0.0, 0.0]);
    (0..5).for_each(|_| particles.emit(emitter, Vec3::Z, Vec3::Y * 16.0));
    let found = after(&mut particles, 1);
    assert_eq!((found.len(), found[2].position), (3, [0.0, 1.0, 1.0]));
}

#[test]
fn a_stopped_emitter_serves_the_requests_that_it_has_had() {
    let (mut particles, emitter) = started(
        &pack(json!({"emitter_rate_instant": null, "emitter_rate_manual": {}})),
        Placement::default(),
    );
    after(&mut particles, 1);
    particles.emit(emitter, Vec3::X, Vec3::ZERO);
    particles.stop(emitter);
    particles.emit(emitter, Vec3::Y, Vec3::ZERO);
    assert_eq!(after(&mut particles, 2).len(), 2);
}

#[test]
fn rounding_adds_no_update_to_a_life() {
    let (mut particles, emitter) =
        started(&pack(json!({"particle_lifetime_expression": {"max_lifetime": 2}})), Placement::default());
    let lives = |_: &usize| {
        particles.update(0.05, &(), None);
        particles.is_alive(emitter)
    };
    assert_eq!((0..99).take_while(lives).count(), 39);
}

#[test]
fn particles_share_their_emitters_variables_oldest_first() {
    let with = |offset: &str, size: &str| {
        widths(&run(
            json!({
                "emitter_rate_instant": {"num_particles": 3},
                "emitter_initialization": {"creation_expression": "v.n = 0;"},
                "emitter_shape_point": {"offset": [offset, 0, 0]},
                "particle_appearance_billboard": {"size": [size, 1]},
            }),
            2,
        ))
    };
    assert_eq!(with("v.n = v.n + 1; return 0;", "v.n"), [3.0; 3]);
    assert_eq!(with("0", "v.n = v.n + 1; return v.n;"), [4.0, 5.0, 6.0]);
    let last = with("v.n = v.particle_random_1; return 0;", "v.n + 9 * (v.n == v.particle_random_1)");
    assert!(last[0] == last[1] && last[2] == last[0] + 9.0);
}

#[test]
fn planes_and_blocks_end_particles() {
    struct Pond;
    impl Terrain for Pond {
        fn sweep(&mut self, _: f32, _: &mut [Sweep]) {}
        fn is_in_blocks(&mut self, blocks: &[Arc<str>], positions: &[Vec3], answers: &mut [bool]) {
            answers
                .iter_mut()
                .zip(positions)
                .for_each(|(answer, at)| *answer = &*blocks[0] == "water" && at.y < 2.5);
        }
    }
    for (name, part, updates) in [
        ("particle_kill_plane", json!([0, 1, 0, -4.5]), 4),
        ("particle_expire_if_not_in_blocks", json!(["water"]), 2),
        ("particle_expire_if_in_blocks", json!(["water"]), 0),
    ] {
        let mob =
            pack(json!({"particle_initial_speed": [0, 16, 0], "particle_motion_dynamic": {}, name: part}));
        let mut particles = started(&mob, Placement::default()).0;
        let lives = |_: &usize| {
            particles.update(STEP, &(), Some(&mut Pond));
            particles.sprites().next().is_some()
        };
        assert_eq!((0..9).take_while(lives).count(), updates, "{name}");
    }
}

#[test]
fn events_start_sounds_and_children() {
    let child =
        json!({"effect": "child", "type": "particle_with_velocity", "pre_effect_expression": "v.width = 7;"});
    let events = json!({"pop": {"sequence": [{"sound_effect": {"event_name": "bang"}}, {"randomize": [{"weight": 0, "log": "never"}, {"particle_effect": child}]}]}});
    let mob = pack(json!({
        "events": events,
        "particle_initial_speed": [16, 0, 0],
        "particle_motion_dynamic": {},
        "particle_lifetime_expression": {"max_lifetime": 0.125},
        "particle_lifetime_events": {"expiration_event": ["pop", "unknown"]},
    }));
    let manual = json!({"emitter_rate_instant": null, "emitter_rate_manual": {}, "particle_motion_dynamic": {}, "particle_appearance_billboard": {"size": ["v.width", 1]}});
    let mut particles =
        started(&mob.file("particles/child.json", file("child", manual)), Placement::default()).0;
    assert_eq!(after(&mut particles, 2), []);
    assert!(
        matches!(particles.sounds(), [sound] if &*sound.name == "bang" && sound.position == Vec3::X * 2.0)
    );
    assert!(matches!(
        after(&mut particles, 1)[..],
        [Instance { position: [3.0, 0.0, 0.0], size: [7.0, _], .. }]
    ));
    assert_eq!(particles.take_reports().count(), 0);
}

#[test]
fn an_unset_read_is_reported_once_though_others_come_and_go() {
    let parts = json!({
        "emitter_rate_instant": {"num_particles": 300},
        "particle_lifetime_expression": {"max_lifetime": "math.random(0.1, 0.3)"},
        "emitter_initialization": {"creation_expression": "v.a = v.of_emitter;"},
        "particle_appearance_billboard": {"size": ["v.of_particle", 1]},
    });
    let mut particles = Particles::new(&pack(parts).load(Compile::Now));
    let effect = particles.effect("e").unwrap();
    let unset = |particles: &mut Particles| Vec::from_iter(particles.take_reports().map(|it| it.1));
    let expected = ["variable.of_emitter", "variable.of_particle"]
        .map(|name| ParticleReport::Script(molang_jit::Report::Unset(name.into())));
    // Emitters that have their values come before and after the one that has not.
    let slots = ["v.of_emitter", "v.of_particle"].map(|name| particles.layout(effect).slot(name).unwrap());
    let start_supplied = |particles: &mut Particles| {
        let emitter = particles.start(effect, Placement::default()).unwrap();
        slots.into_iter().for_each(|slot| particles.set(emitter, slot, 1.0));
        emitter
    };
    let supplied = start_supplied(&mut particles);
    after(&mut particles, 1);
    particles.stop(supplied);
    after(&mut particles, 1);
    let faulty = particles.start(effect, Placement::default());
    assert!(faulty.is_some() && unset(&mut particles).is_empty());
    after(&mut particles, 8);
    start_supplied(&mut particles);
    after(&mut particles, 8);
    let found = unset(&mut particles);
    assert!(found.len() == 2 && expected.iter().all(|report| found.contains(report)), "{found:?}");
    assert_eq!(unset(&mut particles), []);
}

#[test]
fn a_creation_event_runs_before_the_next_birth_and_short_loops_are_cheap() {
    let found = run(
        json!({
            "events": {"count": {"expression": "loop(2, { v.n = (v.n ?? 0) + 0.5; });"}},
            "emitter_rate_instant": {"num_particles": 3000},
            "emitter_shape_point": {"offset": ["v.n ?? 0", 0, 0]},
            "particle_lifetime_events": {"creation_event": "count"},
        }),
        1,
    );
    assert!(found.iter().map(|it| it.position[0]).eq((0..3000).map(|at| at as f32)));
}

#[test]
fn the_last_births_of_a_loop_belong_to_it() {
    let mob = pack(json!({
        "emitter_lifetime_once": null,
        "emitter_lifetime_looping": {"active_time": 0.125},
        "emitter_rate_instant": null,
        "emitter_rate_steady": {"spawn_rate": 16},
        "emitter_shape_point": {"offset": ["v.emitter_age * 16", 0, 0]},
    }));
    let mut particles = started(&mob, Placement { entity: Some(Entity(1)), ..Placement::default() }).0;
    assert!(after(&mut particles, 4).iter().map(|it| it.position[0]).eq([1.0, 2.0, 1.0, 2.0]));
}

#[test]
fn a_manual_child_lasts_as_long_as_its_parent_and_a_bound_one_stops_with_it() {
    let with_child = |kind: &str, child: Json| {
        let events = json!({"go": {"particle_effect": {"effect": "child", "type": kind}}});
        let timeline = json!({"timeline": {"0": "go", "0.25": "go"}});
        let mob = pack(
            json!({"events": events, "emitter_lifetime_events": timeline, "emitter_rate_instant": null}),
        );
        started(&mob.file("particles/child.json", file("child", child)), Placement::default())
    };
    let brief = json!({"max_lifetime": 0.1});
    let offset = json!({"offset": ["v.n = (v.n ?? 0) + 1; return v.n;", 0, 0]});
    let manual = json!({"emitter_lifetime_once": null, "emitter_rate_instant": null, "emitter_rate_manual": {}, "particle_lifetime_expression": brief, "emitter_shape_point": offset});
    assert_eq!(after(&mut with_child("particle", manual).0, 5)[0].position[0], 2.0);
    let endless = json!({"emitter_lifetime_once": null, "emitter_rate_steady": {"spawn_rate": 16}, "particle_lifetime_expression": brief});
    let (mut particles, parent) = with_child("emitter_bound", endless);
    assert!(!after(&mut particles, 3).is_empty());
    particles.stop(parent);
    assert!(after(&mut particles, 4).is_empty() && !particles.is_alive(parent));
}

#[test]
fn distances_fire_events() {
    let fired = json!({"travel_distance_events": {"1.5": "tick"}, "looping_travel_distance_events": [{"distance": 2, "effects": ["tick"]}]});
    let mob = pack(
        json!({"events": {"tick": {"sound_effect": {"event_name": "tick"}}}, "emitter_lifetime_events": fired}),
    );
    let (mut particles, emitter) = started(&mob, Placement::default());
    let sounds = [1.0, 0.0, 1.0, 5.0].map(|x| {
        particles.place(emitter, Placement::at(Vec3::X * x));
        after(&mut particles, 1);
        particles.sounds().len()
    });
    assert_eq!(sounds, [0, 2, 0, 2]);
}

#[test]
fn greed_gets_a_report_and_costs_little() {
    let again = json!({"again": {"particle_effect": {"effect": "e"}}});
    for (parts, report) in [
        (json!({"emitter_rate_instant": {"num_particles": 1e9}}), ParticleReport::TooManyParticles),
        (
            json!({"events": again, "emitter_lifetime_events": {"creation_event": "again"}}),
            ParticleReport::TooDeep,
        ),
        (
            json!({"events": again, "emitter_rate_instant": {"num_particles": 99}, "particle_lifetime_events": {"creation_event": "again"}}),
            ParticleReport::TooManyEmitters,
        ),
        (
            json!({"particle_initialization": {"per_update_expression": "loop(1024, {loop(1024, {v.x = 1;});});"}}),
            ParticleReport::Script(molang_jit::Report::BudgetSpent),
        ),
    ] {
        let mut particles = started(&pack(parts), Placement::default()).0;
        assert!(after(&mut particles, 20).len() <= 1 << 16);
        assert!(particles.take_reports().any(|found| found.1 == report), "{report}");
    }
}

#[test]
fn a_faulty_component_is_reported_and_the_rest_runs() {
    let resources =
        pack(json!({"emitter_shape_sphere": 3, "particle_sparkle": {}, "particle_motion_dynamic": {"linear_accel": 1}, "particle_initial_speed": "1 +"}))
            .load(Compile::Never);
    assert_eq!(codes(resources.problems()), ["invalid-field", "unknown-field", "unknown-field", "syntax"]);
    assert_eq!(after(&mut start_in(&resources, Placement::default()).0, 1).len(), 1);
}

#[test]
fn quads_face_as_their_mode_says() {
    let camera = Mat4::from_translation(Vec3::X * 9.0) * Mat4::from_rotation_y(90f32.to_radians());
    for (mode, right, up) in [
        ("rotate_xyz", Vec3::NEG_Z, Vec3::Y),
        ("lookat_y", Vec3::NEG_Z, Vec3::Y),
        ("lookat_direction", Vec3::Z, Vec3::NEG_Y),
        ("direction_x", Vec3::Z, Vec3::Y),
        ("direction_y", Vec3::NEG_X, Vec3::Z),
        ("direction_z", Vec3::X, Vec3::Y),
        ("emitter_transform_xz", Vec3::X, Vec3::NEG_Z),
    ] {
        let billboard = json!({"size": [2, 3], "facing_camera_mode": mode, "direction": {"mode": "custom", "custom_direction": [0, 0, 5]}});
        let mut particles =
            started(&pack(json!({"particle_appearance_billboard": billboard})), Placement::default()).0;
        after(&mut particles, 1);
        let facing = format!("{:?}", particles.sprites().next().unwrap().facing());
        assert_eq!(facing.to_lowercase(), mode.replace("_transform", "").replace('_', ""));
        assert_near(
            particles.sprites().next().unwrap().quads(camera).next().unwrap().corners[3].to_array(),
            (right * 2.0 + up * 3.0).to_array(),
        );
    }
}

#[test]
fn a_crowds_effects_follow_their_locators_and_end_with_their_state_or_entity() {
    let cue = json!({"effect": "smoke", "locator": "tip", "pre_effect_script": "v.width = q.health;"});
    let states =
        json!({"default": {"particle_effects": [cue], "transitions": [{"calm": "q.is_baby"}]}, "calm": {}});
    let smoke = json!({
        "emitter_rate_instant": null,
        "emitter_lifetime_once": null,
        "emitter_rate_steady": {"spawn_rate": 16},
        "particle_appearance_billboard": {"size": ["v.width", 1]},
    });
    let resources = Mob::controlled(states)
        .geometry("default", json!([{"name": "root", "locators": {"tip": [0, 32, 0]}}]))
        .with("particle_effects", json!({"smoke": "e"}))
        .file("particles/e.json", file("e", smoke))
        .load(Compile::Now);
    let (mut crowd, mut particles) =
        (crowd_of(&resources.entity("test:mob").unwrap(), 3), Particles::new(&resources));
    set(&mut crowd, 0, "q.health", 5.0);
    let mut frame = |crowd: &mut molang_jit::pack::Crowd, x: f32| {
        play(crowd, STEP);
        let transform = Mat4::from_translation(Vec3::X * x) * Mat4::from_scale(Vec3::splat(STEP));
        particles.follow(crowd, &vec![transform.into(); crowd.states().len()]);
        after(&mut particles, 1)
    };
    assert_eq!(widths(&frame(&mut crowd, 0.0)), [5.0, 0.0, 0.0]);
    assert_eq!(frame(&mut crowd, 7.0)[3].position, [7.0, 2.0, 0.0]);
    set(&mut crowd, 1, "q.is_baby", 1.0);
    crowd.despawn(2);
    assert_eq!(frame(&mut crowd, 7.0).len(), 7);
    drop(crowd);
    assert_eq!(after(&mut particles, 3).len(), 7);
}

fn sample(emitters: usize) -> Particles {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sample-pack/particles/snuffler_dust.json");
    let text = std::fs::read_to_string(path).unwrap().replace("\"active_time\": 0.5", "\"active_time\": 99");
    let engine = Engine::<()>::builder().policy(Compile::Now).build().unwrap();
    let mut particles = Particles::new(&Resources::load(
        &engine,
        &[PackSource::files("dust", [("dust.json", text)])],
        &LoadOptions::new(),
    ));
    let effect = particles.effect("sample:dust").unwrap();
    (0..emitters).for_each(|_| _ = particles.start(effect, Placement::default()).unwrap());
    particles
}

#[test]
fn a_steady_update_allocates_nothing() {
    let mut particles = sample(20);
    after(&mut particles, 200);
    assert_eq!(
        allocation_counter::measure(|| (0..20).for_each(|_| particles.update(STEP, &(), None))).count_total,
        0
    );
}

#[test]
#[cfg(feature = "rayon")]
fn threads_give_the_same_particles() {
    let [mut here, mut shared] = [(); 2].map(|()| sample(600));
    (0..12).for_each(|_| shared.par_update(STEP, &(), None));
    let expected = after(&mut here, 12);
    assert!(expected.len() > 10_000 && expected == after(&mut shared, 0));
}

#[test]
fn generated_effects_agree_with_particles_that_take_turns() {
    let scale: u64 = std::env::var("MOLANG_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let drawn: usize = (0..60 * scale).map(|seed| check_effects(&mut Seeded::new(seed))).sum();
    assert!(drawn > 5000, "{drawn}");
}

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn real_effects_run_alike_in_every_build() {
    for (pack, least) in [("vanilla", 189), ("ms-samples-particles", 5)] {
        let stacks = BUILDS.map(|build| {
            crate::real::load(
                build,
                &[&crate::real::root().join(pack)],
                &LoadOptions::new().unset_is_zero(true),
            )
        });
        assert!(stacks[0].effect_ids().count() >= least);
        for id in stacks[0].effect_ids() {
            let [reference, others @ ..] = stacks.each_ref().map(|resources| {
                let mut particles = Particles::new(resources);
                let effect = particles.effect(id).unwrap();
                particles
                    .start(effect, Placement { entity: Some(Entity(1)), ..Placement::at(Vec3::Y * 3.0) });
                Vec::from_iter((0..4).map(|_| after(&mut particles, 4)))
            });
            assert!(others.iter().all(|other| *other == reference), "{id}");
        }
    }
}
