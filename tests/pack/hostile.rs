//! Packs that are small for the work they ask, and clocks that make no sense.
//!
//! Cost is held by the bytes allocated. Work that allocates nothing is made so large that a test
//! would never end if it were done.

use molang_jit::{Compile, Limits};
use serde_json::{Value as Json, json};

use crate::crowds::busy;
use crate::limits::nested;
use crate::mob::{Mob, clock, codes, object, shift};
use crate::rig::{BUILDS, Rig, crowd_of, play, set};

fn list(count: usize, element: impl Fn(usize) -> Json) -> Json {
    (0..count).map(element).collect()
}

fn bones(count: usize) -> Json {
    list(count, |bone| json!({"name": format!("b{bone}"), "pivot": [bone, 0, 0]}))
}

/// A ring of states, each with these fields.
fn ring(count: usize, fields: impl Fn(usize) -> Json) -> Mob {
    Mob::controlled(object(count, |state| {
        let mut fields = fields(state);
        fields["transitions"] = json!([{format!("s{}", (state + 1) % count): "q.all_animations_finished"}]);
        (format!("s{state}"), fields)
    }))
}

/// The bytes allocated in loading a pack, building its entity and playing two frames.
fn cost(mob: &Mob) -> u64 {
    let mut problems = Vec::new();
    let allocated = allocation_counter::measure(|| {
        let mut crowd = crowd_of(&mob.entity_type(Compile::Now), 5);
        (0..2).for_each(|_| play(&mut crowd, 0.1));
        problems = codes(crowd.entity_type().problems());
    });
    assert_eq!(problems, [""; 0]);
    allocated.bytes_total
}

/// Makes a test that ten times the size costs at most twice ten times as much.
macro_rules! in_proportion {
    ($($name:ident: $size:literal, $mob:expr;)*) => {$(
        #[test]
        fn $name() {
            let mob: fn(usize) -> Mob = $mob;
            let [small, large] = [$size / 10, $size].map(|size| cost(&mob(size)));
            assert!(large < 20 * small, "{small} bytes, then {large}");
        }
    )*};
}

in_proportion! {
    many_states: 1000, |count| ring(count, |_| json!({"animations": ["a"], "blend_transition": 1}))
        .animation("a", clock(json!({})));
    many_states_with_their_own_bones: 300, |count| {
        let fields = |state| json!({"animations": [format!("a{state}")], "blend_transition": 1, "blend_via_shortest_path": true});
        let turn = |bone| json!({"loop": true, "bones": {format!("b{bone}"): {"rotation": "q.health"}}});
        let mob = ring(count, fields).geometry("default", bones(count));
        (0..count).fold(mob, |mob, state| mob.animation(&format!("a{state}"), turn(state)))
    };
    many_transitions: 5000, |count| Mob::controlled(json!({"default":
        {"transitions": list(count, |at| json!({"default": format!("v.attack_time > {at}")}))}}));
    many_constant_keys: 20000, |count| Mob::playing(json!({"bones": {"root":
        {"position": object(count, |key| (key.to_string(), json!([key % 7, key % 5, 1])))}}}));
    many_expression_keys: 2000, |count| Mob::playing(json!({"bones": {"root":
        {"position": object(count, |key| (key.to_string(), json!(format!("q.health * {key}"))))}}}));
    many_bones: 3000, |count| Mob::playing(json!({"bones":
        object(count, |bone| (format!("b{bone}"), json!({"rotation": [format!("q.health * {bone}"), 0, 0]})))}))
        .geometry("default", bones(count));
    many_geometries: 2000, |count| (0..count)
        .fold(Mob::new(), |mob, at| mob.geometry(&format!("g{at}"), json!([{"name": "root", "pivot": [at, 0, 0]}])))
        .render("main", json!({"geometry": "q.is_baby ? Geometry.g0 : Geometry.g1"}));
    many_rules: 5000, |count| Mob::new().render("main",
        json!({"part_visibility": list(count, |at| json!({"*r*": format!("q.health > {at}")}))}));
    many_timeline_entries: 3000, |count| Mob::playing(json!({"loop": true,
        "timeline": object(count, |at| (at.to_string(), json!(format!("v.at = {at};"))))}));
    many_game_variables: 3000, |count| Mob::new().script("pre_animation",
        list(count, |at| json!(format!("v.x = v.historical_frame_{at}.pos_y;"))));
    many_entities_that_share_a_large_controller: 1000, |count| {
        let mob = Mob::controlled(json!({"default": {"animations": list(count, |at| json!(format!("gone{at}")))}}));
        (0..count).fold(mob, |mob, at| {
            let mut entity = mob.entity.clone();
            entity["identifier"] = format!("test:e{at}").into();
            mob.file(&format!("entity/{at}.json"), json!({"minecraft:client_entity": {"description": entity}}))
        })
    };
}

/// Entities with 500 different expressions each, and `count` in all.
fn herd(count: usize) -> Mob {
    (0..count / 500).fold(Mob::new().geometry("default", bones(50)), |mob, at| {
        let angle = |n: usize| format!("math.sin(q.life_time * {n} + {at}) * q.modified_move_speed");
        let bone = |bone: usize| {
            let axes = |from: usize| list(3, |axis| angle(bone * 10 + from + axis).into());
            (format!("b{bone}"), json!({"position": axes(0), "rotation": {"0": axes(3), "1": axes(6)}, "scale": angle(bone * 10 + 9)}))
        };
        let entity = json!({"identifier": format!("test:e{at}"), "geometry": {"default": "geometry.default"},
            "animations": {"a": format!("animation.e{at}")}, "scripts": {"animate": ["a"]}});
        let animation = json!({format!("animation.e{at}"): {"loop": true, "bones": object(50, bone)}});
        mob.file(&format!("entity/{at}.json"), json!({"minecraft:client_entity": {"description": entity}}))
            .file(&format!("animations/{at}.json"), json!({"animations": animation}))
    })
}

/// Prints the time of each stage, and holds its allocations in proportion.
#[test]
#[ignore = "slow without optimisation"]
fn fifty_thousand_expressions_cost_ten_times_five_thousand() {
    fn stage(name: &str, work: impl FnOnce()) -> u64 {
        let start = std::time::Instant::now();
        let bytes = allocation_counter::measure(work).bytes_total;
        println!("{name}: {:.1?}, {bytes} bytes", start.elapsed());
        bytes
    }
    let [small, large] = [5000, 50_000].map(|count| {
        println!("{count} expressions");
        let (mob, mut resources, mut crowds) = (herd(count), None, Vec::new());
        let load = stage("load", || resources = Some(mob.load(Compile::Now)));
        let resources = resources.unwrap();
        assert!(resources.problems().is_empty());
        let types = resources.entity_ids().map(|id| resources.entity(id).unwrap());
        let build = stage("build", || crowds.extend(types.map(|entity_type| crowd_of(&entity_type, 8))));
        let mut frames =
            |count| (0..count).for_each(|_| crowds.iter_mut().for_each(|crowd| play(crowd, 0.01)));
        [load, build, stage("first frame", || frames(1)), stage("100 frames", || frames(100))]
    });
    assert!(small.iter().zip(large).all(|(small, large)| large <= 12 * small));
}

#[track_caller]
fn assert_refused(mob: Mob) {
    // A tenth of the usual size keeps the test quick.
    let mob = mob.limit(|limits| limits.entity_size = Limits::default().entity_size / 10);
    let mut rig = Rig::lenient(&mob);
    let problems = rig.frame(0.1).entity_type().problems();
    assert!(
        problems.iter().any(|problem| problem.message().ends_with("is left out")),
        "{:?}",
        codes(problems)
    );
}

#[test]
fn controllers_that_double_at_each_level_are_refused() {
    assert_refused(nested(30, 2, shift(1)));
    assert_refused(nested(40, 2, shift(1)));
}

#[test]
fn what_an_expression_expands_to_counts() {
    let members = format!("v{} = q.life_time; v.a = 1;", ".a".repeat(30));
    let easings =
        format!("{}this + q.life_time{}", "math.ease_in_out_elastic(0, 1, ".repeat(20), ")".repeat(20));
    for source in [members, easings] {
        assert_refused(nested(11, 2, shift(source)));
    }
}

#[test]
fn the_names_that_an_expression_keeps_or_searches_count() {
    let long = "x".repeat(1000);
    assert_refused(nested(8, 2, shift(format!("t{} = 1;", ".a".repeat(30)).repeat(50))));
    assert_refused(nested(8, 2, shift(format!("q.position({})", ["1.5"; 2000].join(", ")))));
    let drawn = |arrays: Json| {
        let textures = list(50, |_| json!("Array.a[q.variant]"));
        Mob::new().render("main", json!({"arrays": {"textures": arrays}, "textures": textures}))
    };
    assert_refused(drawn(json!({"Array.a": list(500, |_| json!(format!("Texture.{long}")))})));
    let mut similar = object(200, |at| (format!("Array.{}{at}", &long[..60]), json!([])));
    similar["Array.a"] = json!([format!("Array.{}", &long[..62])]);
    assert_refused(drawn(similar));
}

#[test]
fn a_type_is_refused_once() {
    let resources = nested(30, 2, shift(1)).limit(|limits| limits.entity_size = 100_000).load(Compile::Now);
    let ask = || assert_eq!(codes(resources.entity("test:mob").unwrap().problems()), ["limit-exceeded"]);
    let [first, second] = [(); 2].map(|()| allocation_counter::measure(ask).bytes_total);
    assert!(first > 100_000 && second < 1000, "{first} bytes, then {second}");
}

/// Five times the largest entity that is known, whose 134 geometries have 11,561 bones.
#[test]
fn many_geometries_with_bones_of_their_own_fit() {
    let bone = |geometry: usize, bone: usize| match bone {
        0..20 => json!({"name": format!("b{bone}"), "pivot": [geometry, bone, geometry % 7]}),
        _ => json!({"name": format!("part_{geometry}_{bone}"), "parent": "b0", "pivot": [1, 2, 3]}),
    };
    let bodies = list(670, |at| json!(format!("Geometry.g{at}")));
    let render = json!({"arrays": {"geometries": {"Array.bodies": bodies}}, "geometry": "Array.bodies[q.variant]",
        "materials": [{"*": "Material.default"}], "part_visibility": [{"part_3_*": false}]});
    let mob = Mob::playing(json!({"loop": true, "bones": {"b0": {"position": [0.5, 0, 0]}}}))
        .render("main", render);
    let mob =
        (0..670).fold(mob, |mob, at| mob.geometry(&format!("g{at}"), list(87, |index| bone(at, index))));
    let mut crowd = crowd_of(&mob.entity_type(Compile::Never), 1);
    assert_eq!(codes(crowd.entity_type().problems()), [""; 0]);
    set(&mut crowd, 0, "q.variant", 600.0);
    play(&mut crowd, 0.1);
    let first = crowd.entity_type().bones().position(|bone| bone == "b0").unwrap();
    assert_eq!(crowd.pose(0).channels()[first][0], 600.5);
}

#[test]
fn every_part_of_a_definition_counts_at_each_use() {
    let many = |element: Json| list(30_000, |_| element.clone());
    let used = |mob: Mob| mob.animate(many(json!("main")));
    assert_refused(used(Mob::playing(json!({"bones": {"root": {"rotation": many(json!({"x": "1 +"}))}}}))));
    assert_refused(used(Mob::playing(shift(format!("v.{}", "x".repeat(1000))))));
    assert_refused(used(Mob::controlled(json!({"default": {"on_entry": many(json!("1 +;"))}}))));
    let variables = object(30_000, |at| (format!("a.b{at}"), json!({"input": 1})));
    assert_refused(used(Mob::controlled(json!({"default": {"variables": variables}}))));
    let drawn = |mob: Mob| mob.with("render_controllers", list(5000, |_| json!("controller.render.main")));
    assert_refused(drawn(Mob::new().render("main", json!({"textures": many(json!("1 +"))}))));
    let hidden = json!({"part_visibility": [{"b1": false}]});
    assert_refused(drawn(Mob::new().render("main", hidden).geometry("default", bones(10_000))));
    let unknown = list(30_000, |_| json!({"nowhere": 1}));
    assert_refused(used(Mob::controlled(json!({"default": {"transitions": unknown}}))));
    assert_refused(used(Mob::controlled(object(30_000, |at| (format!("s{at}"), json!({}))))));
    assert_refused(used(Mob::playing(json!({"bones": object(30_000, |at| (format!("b{at}"), json!({})))}))));
    let keys = object(30_000, |at| (at.to_string(), json!(1)));
    assert_refused(used(Mob::playing(json!({"bones": {"root": {"position": keys}}}))));
    assert_refused(used(Mob::playing(json!({"sound_effects": {"0": many(json!({"effect": "a"}))}}))));
}

#[test]
fn splicing_counts_even_if_it_fails_or_adds_nothing() {
    for (depth, innermost) in [(14, json!([])), (30, json!(["Texture.a"]))] {
        let mut arrays =
            object(depth, |at| (format!("Array.a{at}"), json!(vec![format!("Array.a{}", at + 1); 2])));
        arrays[format!("Array.a{depth}")] = innermost;
        let textures = list(30_000, |_| json!("Array.a0[q.variant]"));
        assert_refused(
            Mob::new().render("main", json!({"arrays": {"textures": arrays}, "textures": textures})),
        );
    }
}

#[test]
fn products_of_bones_are_refused() {
    let large = || Mob::new().geometry("default", bones(3000));
    assert_refused(
        large().with("geometry", object(3000, |at| (format!("g{at}"), json!("geometry.default")))),
    );
    assert_refused(large().render("main", json!({"part_visibility": list(3000, |_| json!({"*1*": true}))})));
}

#[test]
fn clocks_may_be_any_number() {
    let awkward =
        [0.5, 0.0, -0.0, -3.0, 1e-40, 1e30, -1e30, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let mut mob = busy();
    let mut entries = vec![json!("main")];
    for (at, mode) in [json!(true), json!(false), json!("hold_on_last_frame")].into_iter().enumerate() {
        for (update, keys) in [("q.health", 3), ("q.anim_time + q.delta_time", 40)] {
            let name = format!("a{at}_{keys}");
            entries.push(json!({&name: "q.max_health + 1"}));
            mob = mob.animation(
                &name,
                json!({"loop": mode, "anim_time_update": update, "start_delay": "q.max_health",
                "loop_delay": "q.health", "timeline": {"0.25": "v.passed = (v.passed ?? 0) + 1;"},
                "bones": {"root": {"position": object(keys, |key| (key.to_string(), json!(key * key)))}}}),
            );
        }
    }
    let types = BUILDS
        .map(|build| mob.clone().animate(entries.clone().into()).built(build).entity("test:mob").unwrap());
    for (first, name) in
        awkward.into_iter().flat_map(|value| ["q.health", "q.max_health"].map(|name| (value, name)))
    {
        let mut rig = Rig::of(types.clone());
        rig.set(name, first).frame(0.3).frame(first);
        for value in awkward {
            assert_eq!(rig.frame(value).set(name, value).frame(0.3).states().len(), 1);
        }
    }
}
