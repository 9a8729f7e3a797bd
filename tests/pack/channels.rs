//! Channels, keyframes and the rest pose.

use molang_jit::pack::glam::{Mat3, Vec3};
use molang_jit::pack::{LoadOptions, PackSource, Resources};
use serde_json::{Value as Json, json};

use crate::mob::{Mob, codes, object};
use crate::rig::{BUILDS, Build, Rig, assert_near};

fn posed(bones: Json) -> Mob {
    Mob::playing(json!({"loop": true, "bones": bones}))
}

/// Holds a channel of `root` to its X at each time.
#[track_caller]
fn expect(property: &str, keys: Json, samples: &[(f32, f32)]) {
    let animation = json!({"loop": true, "animation_length": 0, "anim_time_update": "q.walk_distance",
        "bones": {"root": {property: keys}}});
    let (mut rig, at) = (Rig::new(&Mob::playing(animation)), if property == "scale" { 6 } else { 0 });
    let (times, values): (Vec<_>, Vec<_>) = samples.iter().copied().unzip();
    rig.set("q.health", 10.0);
    let sample = |time| rig.set("q.walk_distance", time).frame(0.1).bone("root")[at];
    assert_near(times.into_iter().map(sample).collect::<Vec<_>>(), values);
}

fn spline(value: impl Into<Json>) -> Json {
    json!({"post": value.into(), "lerp_mode": "catmullrom"})
}

#[test]
fn values_come_in_three_forms_and_bones_in_any_case() {
    let bones =
        json!({"ROOT": {"position": 2, "rotation": ["1 + 2"], "scale": [4, 5, true]}, "tail": {"scale": 9}});
    let mut rig = Rig::new(&posed(bones));
    assert_eq!(rig.frame(0.1).bone("root"), [2.0, 2.0, 2.0, 3.0, 3.0, 3.0, 4.0, 5.0, 1.0]);
    assert_eq!(rig.entity_type().bones().collect::<Vec<_>>(), ["root", "arm"]);
}

#[test]
fn positions_and_rotations_add_and_scales_multiply() {
    let mob = posed(json!({"root": {"position": 4, "rotation": 10, "scale": 3}}));
    let mut rig = Rig::new(&mob.animate(json!([{"main": "q.health"}, "main"])));
    rig.set("q.health", 0.5).frame(0.1).frame(0.1);
    assert_eq!(rig.bone("root"), [6.0, 6.0, 6.0, 15.0, 15.0, 15.0, 6.0, 6.0, 6.0]);
}

#[test]
fn this_is_the_axis_so_far_with_the_rest_pose() {
    let bones = json!([{"name": "root", "pivot": [0, 10, 2], "rotation": [5, 0, 0], "bind_pose_rotation": [90, 0, 0]},
        {"name": "arm", "parent": "root", "pivot": [1, 12, 2]}]);
    let set = json!({"loop": true, "bones": {"root": {"position": "7 - this", "rotation": ["this", 0, 0], "scale": "this + 1"}}});
    let mob =
        posed(json!({"root": {"rotation": [1, 0, 0]}})).geometry("default", bones).animation("set", set);
    let mut rig = Rig::new(&mob.animate(json!(["main", {"set": "q.is_angry"}])));
    assert_eq!(rig.frame(0.1).bone("root"), [0.0, -14.0, 2.0, 6.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    assert_eq!(rig.bone("arm")[..3], [1.0, 2.0, 0.0]);
    assert_eq!(
        rig.set("q.is_angry", 1.0).frame(0.1).bone("root"),
        [7.0, 7.0, 7.0, 12.0, 0.0, 0.0, 2.0, 2.0, 2.0]
    );
}

#[test]
fn channels_assign_in_order() {
    let mob = posed(
        json!({"arm": {"position": ["v.n = 3; return 0;", "v.n", 0]}, "root": {"position": "v.n * 2"}}),
    );
    assert_eq!(Rig::new(&mob).expect(0.1, &[6.0]).bone("arm")[1], 3.0);
}

#[test]
fn linear_keys_run_from_post_to_pre() {
    let keys = json!({"3": {"pre": 30, "post": 40}, "1": {"pre": -5, "post": 10}, "4": 0});
    expect("position", keys, &[(0.0, -5.0), (1.0, 10.0), (2.5, 25.0), (3.0, 40.0), (3.75, 10.0), (9.0, 0.0)]);
    expect("position", json!({"1": {"pre": 2, "post": 3}}), &[(-1.0, 2.0), (1.0, 3.0), (5.0, 3.0)]);
}

#[test]
fn a_missing_pre_is_neutral() {
    let keys = json!({"0": 5, "1": {"post": 9}});
    expect("position", keys.clone(), &[(0.5, 2.5), (1.0, 9.0)]);
    expect("scale", keys, &[(0.5, 3.0), (1.0, 9.0)]);
}

#[test]
fn expression_keys_are_evaluated_now() {
    let keys =
        json!({"0": "q.health", "2": "q.anim_time * 4", "4": 0, "5": 6, "7": "q.key_frame_lerp_time * 8"});
    expect("position", keys, &[(-1.0, 10.0), (1.0, 7.0), (3.0, 6.0), (4.5, 3.0), (5.5, 5.0)]);
}

#[test]
fn only_the_keys_around_the_clock_are_evaluated() {
    let count = |key: u32| json!([format!("v.k{key} = (v.k{key} ?? 0) + 1; return 0;"), 0, 0]);
    let mut rig =
        Rig::new(&posed(json!({"root": {"position": {"0": count(0), "1": count(1), "2": count(2)}}})));
    rig.frame(0.75).frame(0.5).frame(0.5);
    assert_eq!(["v.k0", "v.k1", "v.k2"].map(|name| rig.number(name)), [1.0, 3.0, 2.0]);
}

#[test]
fn splines_ignore_spacing_and_repeat_their_ends() {
    // At u = 0.5 the curve is (9b + 9c - a - d) / 16.
    let samples = [(0.5, 7.0), (3.0, 25.0), (5.25, 33.0), (6.0, 32.0)];
    for second in [json!(16), json!("q.health + 6")] {
        let keys = json!({"0": spline(0), "1": spline(second), "5": spline(32), "5.5": spline(32)});
        expect("position", keys, &samples);
    }
    let mixed = json!({"0": 0, "1": {"pre": 16, "post": 16, "lerp_mode": "catmullrom"}, "2": 32, "3": 0});
    expect("position", mixed, &[(0.5, 8.0), (1.5, 27.0), (2.5, 16.0)]);
}

#[test]
fn tables_of_any_size_find_their_keys() {
    for count in [2, 3, 24, 25, 31, 32, 33, 200] {
        let value = |key: usize| (key * key % 17) as f32;
        let keys = object(count, |key| (key.to_string(), value(key).into()));
        let between = (1..count).map(|key| (key as f32 - 0.25, 0.25 * value(key - 1) + 0.75 * value(key)));
        let on = (0..count).map(|key| (key as f32, value(key)));
        expect(
            "position",
            keys,
            &between.chain(on).chain([(-1.0, 0.0), (1e9, value(count - 1))]).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn axis_steps_turn_each_within_the_last() {
    let steps = json!([{"y": "q.health"}, {"x": 40}, {"y": "q.max_health"}]);
    let mut rig = Rig::new(&posed(json!({"root": {"rotation": steps}})));
    let about_x = |degrees: f32| Mat3::from_rotation_x(-degrees.to_radians());
    let about_y = |degrees: f32| Mat3::from_rotation_y(-degrees.to_radians());
    for (first, last) in [(30.0, 0.0), (30.0, 50.0), (150.0, -100.0), (90.0, 90.0), (0.0, 90.0)] {
        let [.., x, y, z, _, _, _] =
            rig.set("q.health", first).set("q.max_health", last).frame(0.1).bone("root");
        let found = Mat3::from_rotation_z(z.to_radians()) * about_y(y) * about_x(x);
        assert_near(found.to_cols_array(), (about_y(first) * about_x(40.0) * about_y(last)).to_cols_array());
    }
}

/// Where the pose takes a point of the model's last bone.
fn moved(rig: &Rig, point: [f32; 3]) -> [f32; 3] {
    let mut matrices = Vec::new();
    rig.pose().matrices(rig.pose().body(), &mut matrices);
    matrices.last().unwrap().transform_point3(Vec3::from(point)).into()
}

#[test]
fn a_rotation_relative_to_the_entity_keeps_only_the_pivot() {
    let skeleton = json!([{"name": "root"}, {"name": "arm", "parent": "root", "pivot": [0, 4, 0]}]);
    for (arm, tip) in
        [(json!({}), [0.0, 0.0, -10.0]), (json!({"relative_to": {"rotation": "entity"}}), [0.0, 1.0, -8.0])]
    {
        let mob = posed(json!({"root": {"rotation": [90, 0, 0], "scale": 2}, "arm": arm}));
        assert_near(
            moved(Rig::new(&mob.geometry("default", skeleton.clone())).frame(0.1), [0.0, 5.0, 0.0]),
            tip,
        );
    }
}

#[test]
fn a_baby_rests_as_its_own_geometry_does() {
    let mob = posed(json!({"arm": {"position": [0, "this", 0]}}))
        .geometry("baby", json!([{"name": "root", "pivot": [0, 6, 0]}, {"name": "arm", "parent": "root", "pivot": [0, 9, 0]}]))
        .render("mob", json!({"geometry": "q.is_baby ? Geometry.baby : Geometry.default"}));
    let mut rig = Rig::new(&mob);
    for (is_baby, id, heights) in
        [(1.0, "geometry.baby", [-18.0, 6.0]), (0.0, "geometry.default", [0.0, 0.0])]
    {
        rig.set("q.is_baby", is_baby).frame(0.1);
        assert_eq!((rig.pose().body().id(), [rig.bone("root")[1], rig.bone("arm")[1]]), (id, heights));
    }
}

#[test]
fn java_mod_files_play_alone() {
    let keys = json!({"0": {"vector": [0, 0, 0]},
        "2": {"pre": {"vector": ["v.unset + ysm.head_yaw + ctrl.run + 8", 0, 0]}, "post": {"vector": [1, 1, 1]}, "easing": "easeInSine"}});
    let file = json!({"animations": {"walk": {"loop": "loop", "bones": {"Root": {"position": keys, "scale": {"vector": [2, 3, 4]}}}}}});
    let load = |build: Build| {
        let engine =
            molang_jit::Engine::builder().policy(build.policy()).namespace("ctrl").input("ysm.head_yaw");
        let source = PackSource::files("mod", [("animations/walk.animation.json", file.to_string())]);
        let resources = Resources::load(
            &engine.build().unwrap(),
            &[source],
            &build.options(&LoadOptions::new().unset_is_zero(true)),
        );
        assert_eq!(codes(resources.problems()), ["unsupported-easing"]);
        resources.animation("walk", None).unwrap()
    };
    let mut rig = Rig::of(BUILDS.map(load));
    assert_eq!(rig.set("ysm.head_yaw", 4.0).expect(0.5, &[3.0, 6.0]).bone("root")[6..], [2.0, 3.0, 4.0]);
}
