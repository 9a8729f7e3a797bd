//! Animation controllers.

use molang_jit::Compile;
use serde_json::{Value as Json, json};

use crate::mob::{Mob, clock, codes, shift};
use crate::rig::{Rig, assert_near};

/// `default` plays `a`, and has these fields. `angry` plays `b`. Anger moves between them.
fn two_states(mut fields: Json, a: Json, b: Json) -> Mob {
    fields["animations"] = json!(["a"]);
    fields["transitions"] = json!([{"angry": "q.is_angry"}]);
    let angry = json!({"animations": ["b"], "transitions": [{"default": "!q.is_angry"}]});
    Mob::controlled(json!({"default": fields, "angry": angry})).animation("a", a).animation("b", b)
}

#[test]
fn it_starts_in_the_initial_state_or_else_default() {
    let mut mob = Mob::controlled(json!({"first": {}, "default": {}, "chosen": {}}));
    assert_eq!(Rig::new(&mob).frame(0.1).states(), ["default"]);
    mob.controllers["controller.animation.main"]["initial_state"] = "chosen".into();
    assert_eq!(Rig::new(&mob).frame(0.1).states(), ["chosen"]);
}

#[test]
fn the_first_transition_wins_and_one_is_taken_in_a_frame() {
    let mut rig = Rig::new(
        &Mob::controlled(json!({
        "default": {"transitions": [{"c": "q.is_baby", "a": "q.health"}, {"b": "v.tried = 1; return 1;"}]},
        "a": {"transitions": [{"b": 1}]}, "b": {"transitions": [{"c": 1}]}, "c": {}}))
        .script("initialize", "v.tried = 0;"),
    );
    rig.set("q.health", -0.5);
    assert_eq!([(); 4].map(|()| rig.frame(0.1).states().concat()), ["a", "b", "c", "c"]);
    assert_eq!(rig.number("v.tried"), 0.0);
}

#[test]
fn scripts_run_on_entry_and_exit_before_the_pose() {
    let note = |digit: u32| format!("v.log = v.log * 10 + {digit};");
    let mob = Mob::controlled(json!({
        "default": {"on_entry": [note(1)], "on_exit": [note(2), note(3)], "transitions": [{"next": 1}],
            "sound_effects": [{"effect": "hello"}]},
        "next": {"on_entry": [note(4)], "animations": ["show"], "particle_effects": [{"effect": "puff"}]}}));
    let mut rig = Rig::new(&mob.animation("show", shift("v.log")).script("initialize", "v.log = 0;"));
    assert_eq!(rig.expect(0.1, &[1234.0]).effect_names(), ["hello", "puff"]);
    assert_eq!(rig.expect(0.1, &[1234.0]).effect_names(), [""; 0]);
}

#[test]
fn entering_a_state_restarts_its_clocks_and_delays() {
    let mob = two_states(json!({}), clock(json!({"loop": true, "start_delay": 1.5})), shift(-1));
    let mut rig = Rig::new(&mob);
    rig.expect(1.0, &[0.0, 0.5, 1.5]).set("q.is_angry", 1.0).expect(1.0, &[-1.0]);
    rig.set("q.is_angry", 0.0).expect(1.0, &[0.0, 0.5]);
}

#[test]
fn nested_controllers_restart_with_their_state() {
    let mut mob =
        two_states(json!({}), shift(0), shift(-1)).animation("one", shift(1)).animation("two", shift(2));
    mob = mob.controller("a", json!({
        "default": {"animations": ["one"], "transitions": [{"late": "q.state_time >= 2"}]}, "late": {"animations": ["two"]}}));
    let mut rig = Rig::new(&mob);
    assert_eq!(rig.expect(1.0, &[1.0, 1.0, 2.0]).states(), ["default", "late"]);
    rig.set("q.is_angry", 1.0).expect(1.0, &[-1.0]).set("q.is_angry", 0.0).expect(1.0, &[1.0, 1.0, 2.0]);
}

#[test]
fn a_controller_at_weight_zero_stands_still() {
    let mob = two_states(json!({}), shift(1), shift(2)).animate(json!([{"main": "q.health"}]));
    let mut rig = Rig::new(&mob);
    assert_eq!(rig.set("q.is_angry", 1.0).expect(0.1, &[0.0]).states(), ["default"]);
    rig.set("q.health", 0.5).expect(0.1, &[1.0]);
}

#[test]
fn a_blend_belongs_to_the_state_that_is_left() {
    let mut rig = Rig::new(&two_states(json!({"blend_transition": 1}), shift(100), shift(20)));
    rig.expect(0.25, &[100.0]).set("q.is_angry", 1.0).expect(0.25, &[100.0, 80.0, 60.0, 40.0, 20.0, 20.0]);
    rig.set("q.is_angry", 0.0).expect(0.25, &[100.0, 100.0]);
}

#[test]
fn a_blend_may_be_a_curve_of_the_old_weight() {
    let curve = json!({"blend_transition": {"0": 1, "1": 0.25, "2": 0}});
    let mut rig = Rig::new(&two_states(curve, shift(80), shift(0)));
    rig.set("q.is_angry", 1.0).expect(0.5, &[80.0, 50.0, 20.0, 10.0, 0.0]);
}

#[test]
fn the_old_state_keeps_playing_while_it_fades() {
    let mut rig =
        Rig::new(&two_states(json!({"blend_transition": 4}), clock(json!({"loop": true})), shift(0)));
    rig.expect(1.0, &[1.0]).set("q.is_angry", 1.0).expect(1.0, &[2.0, 3.0 * 0.75, 4.0 * 0.5]);
}

#[test]
fn the_shortest_path_turns_the_near_way() {
    let turn = |degrees: f32, x: f32| json!({"loop": true, "bones": {"root": {"rotation": [degrees, 0, 0], "position": [x, 0, 0]}}});
    for (shortest, angle) in [(true, 175.0), (false, 85.0)] {
        let fields = json!({"blend_transition": 1, "blend_via_shortest_path": shortest});
        let mob = two_states(fields, turn(170.0, 400.0), turn(-170.0, 0.0)).animation("base", turn(3.0, 1.0));
        let mut rig = Rig::new(&mob.animate(json!(["base", "main"])));
        rig.set("q.is_angry", 1.0).expect(0.25, &[401.0, 301.0]);
        assert_near([rig.bone("root")[3]], [3.0 + angle]);
        assert_near([rig.frame(1.0).bone("root")[3]], [-167.0]);
    }
}

#[test]
fn state_variables_follow_their_curves() {
    let variables = json!({"plain": {"input": "q.health * 2"},
        "mapped": {"input": "q.health", "remap_curve": {"0": 10, "2": 20, "3": 0}}});
    let mob = Mob::controlled(json!({"default": {"variables": variables, "animations": ["show"]}}));
    let mut rig = Rig::new(&mob.animation("show", shift("v.mapped")));
    for (input, mapped) in [(-4.0, 10.0), (1.0, 15.0), (2.75, 5.0), (8.0, 0.0)] {
        assert_eq!(rig.set("q.health", input).expect(0.1, &[mapped]).number("v.plain"), input * 2.0);
    }
}

#[test]
fn a_state_knows_when_its_animations_have_played_through() {
    for (query, frames) in [("q.any_animation_finished", 2), ("q.all_animations_finished", 4)] {
        let mob = Mob::controlled(json!({
            "default": {"animations": ["short", "long"], "transitions": [{"done": query}]},
            "done": {"transitions": [{"default": 1}]}}))
        .animation("short", json!({"loop": true, "animation_length": 0.75}))
        .animation("long", json!({"animation_length": 2}));
        let mut rig = Rig::new(&mob);
        for _ in 0..2 {
            (0..frames).for_each(|_| assert_eq!(rig.frame(0.5).states(), ["default"], "{query}"));
            assert_eq!(rig.frame(0.5).states(), ["done"], "{query}");
        }
    }
}

#[test]
fn a_nested_controller_has_finished_when_its_state_has() {
    let mob = Mob::controlled(json!({
        "default": {"animations": ["inner"], "transitions": [{"done": "q.all_animations_finished"}]}, "done": {}}))
    .controller("inner", json!({"default": {"animations": ["once"]}}))
    .animation("once", json!({"animation_length": 1}));
    let mut rig = Rig::new(&mob);
    assert_eq!([(); 3].map(|()| rig.frame(0.5).states()[0] == "done"), [false, false, true]);
}

#[test]
fn a_cycle_is_an_error_that_costs_one_entry() {
    let mob = Mob::controlled(json!({"default": {"animations": ["inner", "one"]}}))
        .controller("inner", json!({"default": {"animations": ["main", "one"]}}))
        .animation("one", shift(1));
    assert_eq!(codes(mob.load(Compile::Never).problems()), ["controller-cycle"]);
    Rig::lenient(&mob).expect(0.1, &[2.0]);
}

#[test]
fn the_old_list_of_controllers_runs_unless_there_is_animate() {
    let mob =
        Mob::new().controller("old", json!({"default": {"animations": ["one"]}})).animation("one", shift(1));
    let listed = json!([{"one": "controller.animation.old"}, {"two": "controller.animation.old"}]);
    let mob = mob.with("animation_controllers", listed);
    Rig::new(&mob).expect(0.1, &[2.0]);
    Rig::new(&mob.animate(json!([{"one": 5}]))).expect(0.1, &[5.0]);
}
