//! Clocks, loop modes, delays, weights and events.

use molang_jit::pack::EffectKind;
use serde_json::{Value as Json, json};

use crate::mob::{Mob, clock, shift};
use crate::rig::{Rig, assert_near};

fn rig(fields: Json) -> Rig {
    Rig::new(&Mob::playing(clock(fields)))
}

#[test]
fn a_loop_wraps_only_past_its_length() {
    rig(json!({"loop": true, "animation_length": 1})).expect(0.5, &[0.5, 1.0, 0.5]).expect(2.75, &[0.25]);
}

#[test]
fn a_loop_of_no_length_never_wraps() {
    rig(json!({"loop": true})).expect(100.0, &[100.0, 200.0]);
}

#[test]
fn the_last_frame_can_hold() {
    rig(json!({"loop": "hold_on_last_frame", "animation_length": 1})).expect(0.75, &[0.75, 1.0, 1.0]);
}

#[test]
fn without_a_loop_the_pose_ends_past_the_length() {
    for fields in [json!({"animation_length": 1}), json!({"animation_length": 1, "loop": false})] {
        assert_eq!(rig(fields).expect(0.5, &[0.5, 1.0, 0.0, 0.0]).bone("root")[1], 0.0);
    }
}

#[test]
fn the_length_defaults_to_the_last_key_or_event() {
    rig(json!({"loop": true, "sound_effects": {"2": {"effect": "end"}}})).expect(1.5, &[1.5, 1.0]);
    let keys = json!({"loop": true, "bones": {"root": {"position": {"0": 0, "2": 20}}}});
    Rig::new(&Mob::playing(keys)).expect(1.5, &[15.0, 10.0]);
}

#[test]
fn the_update_sees_the_old_time_and_channels_the_new() {
    rig(json!({"loop": true, "anim_time_update": "q.anim_time * 2 + 1"})).expect(0.1, &[1.0, 3.0, 7.0]);
    let mut walk = rig(json!({"loop": true, "animation_length": 2, "anim_time_update": "q.walk_distance"}));
    walk.set("q.walk_distance", 5.5)
        .expect(0.1, &[1.5, 1.5])
        .set("q.walk_distance", 0.25)
        .expect(0.1, &[0.25]);
}

#[test]
fn each_use_has_its_own_clock_which_stands_at_weight_zero() {
    let mob = Mob::playing(clock(json!({"loop": true}))).animate(json!(["main", {"main": "q.is_angry"}]));
    let mut rig = Rig::new(&mob);
    rig.expect(1.0, &[1.0, 2.0]).set("q.is_angry", 1.0).expect(1.0, &[3.0 + 1.0]);
    rig.set("q.is_angry", 1e-8).expect(1.0, &[4.0]).set("q.is_angry", -1.0).expect(1.0, &[5.0]);
    rig.set("q.is_angry", 1.0).expect(1.0, &[6.0 + 2.0]);
}

#[test]
fn weights_multiply_downward_and_may_exceed_one() {
    let mut animation = shift(10);
    animation["blend_weight"] = "q.health".into();
    let mob = Mob::controlled(json!({"default": {"animations": [{"a": 0.5}]}}));
    Rig::new(&mob.animation("a", animation).animate(json!([{"main": 3}])))
        .set("q.health", 2.0)
        .expect(0.1, &[30.0]);
}

#[test]
fn a_start_delay_is_evaluated_once() {
    let mut rig = rig(json!({"loop": true, "start_delay": "v.asked = (v.asked ?? 0) + 1; return 1.25;"}));
    assert_eq!(rig.expect(0.5, &[0.0, 0.0]).bone("root")[1], 0.0);
    assert_eq!(rig.expect(0.5, &[0.25, 0.75]).number("v.asked"), 1.0);
}

#[test]
fn a_loop_delay_is_evaluated_after_each_loop() {
    let delay = "v.asked = (v.asked ?? 0) + 1; return v.asked;";
    let mut rig = rig(json!({"loop": true, "animation_length": 1, "loop_delay": delay}));
    // It plays in 0..1, 2..3 and 5..6, and holds its last frame between.
    assert_eq!(rig.expect(0.75, &[0.75, 1.0, 0.25, 1.0, 1.0, 1.0, 0.25]).number("v.asked"), 2.0);
}

/// Each entry appends a digit to `v.log`.
fn logging(mut fields: Json) -> Rig {
    let note = |digit: u32| format!("v.log = v.log * 10 + {digit};");
    fields["timeline"] = json!({"0.9": note(4), "0.0": note(1), "0.5": [note(2), note(3)]});
    Rig::new(&Mob::playing(clock(fields)).script("pre_animation", "v.log = 0;"))
}

fn logs<const N: usize>(mut rig: Rig, delta_time: f32) -> [f32; N] {
    [(); N].map(|()| rig.frame(delta_time).number("v.log"))
}

#[test]
fn a_timeline_runs_in_order_across_wraps() {
    let looping = || logging(json!({"loop": true, "animation_length": 1}));
    assert_eq!(logs(looping(), 0.25), [1.0, 23.0, 0.0, 4.0, 1.0, 23.0]);
    assert_eq!(logs(looping(), 0.8), [123.0, 4123.0, 41.0]);
    assert_eq!(logs(looping(), 0.0), [1.0, 0.0]);
}

#[test]
fn a_step_of_a_whole_length_passes_every_event_however_the_update_is_written() {
    for update in [None, Some("q.anim_time + q.delta_time")] {
        let mut fields = json!({"loop": true, "animation_length": 1});
        update.inspect(|&update| fields["anim_time_update"] = update.into());
        let mut rig = logging(fields);
        assert_eq!([0.25, 1.0, 1.0].map(|step| rig.frame(step).number("v.log")), [1.0, 2341.0, 2341.0]);
    }
}

#[test]
fn a_timeline_that_does_not_loop_runs_once() {
    for mode in [json!(false), json!("hold_on_last_frame")] {
        assert_eq!(logs(logging(json!({"loop": mode})), 0.75), [123.0, 4.0, 0.0, 0.0]);
    }
}

#[test]
fn events_wait_for_delays() {
    let rig = logging(json!({"loop": true, "animation_length": 1, "start_delay": 1, "loop_delay": 1}));
    assert_eq!(logs(rig, 0.8), [0.0, 123.0, 4.0, 1.0, 234.0]);
}

#[test]
fn a_clock_set_from_outside_passes_each_event_once() {
    let mut rig =
        logging(json!({"loop": true, "animation_length": 1, "anim_time_update": "q.walk_distance"}));
    let found =
        [0.25, 1.125, 1.25, 1.75, 1.75].map(|at| rig.set("q.walk_distance", at).frame(0.1).number("v.log"));
    assert_eq!(found, [1.0, 2341.0, 0.0, 23.0, 0.0]);
}

#[test]
fn effects_reach_the_host_in_order_of_time() {
    let spark = json!({"effect": "spark", "locator": "tip", "pre_effect_script": "v.size = 2;", "bind_to_actor": false});
    let fields = json!({"loop": true, "animation_length": 1,
        "particle_effects": {"0.5": spark}, "sound_effects": {"0.25": {"effect": "step"}}});
    let mut rig =
        Rig::new(&Mob::playing(clock(fields)).with("particle_effects", json!({"spark": "test:spark"})));
    let [step, spark] = rig.frame(0.75).effects()[..] else { panic!("two effects") };
    assert_eq!((step.kind, step.id.as_deref(), step.bind_to_actor), (EffectKind::Sound, None, true));
    assert_eq!((spark.kind, spark.bind_to_actor), (EffectKind::Particle, false));
    let texts = [&spark.id, &spark.locator, &spark.pre_effect_script].map(|text| text.as_deref().unwrap());
    assert_eq!(texts, ["test:spark", "tip", "v.size = 2;"]);
    assert_eq!(rig.frame(0.125).effect_names(), [""; 0]);
    assert_eq!(rig.frame(0.5).effect_names(), ["step"]);
}

#[test]
fn an_override_resets_the_bones_that_it_names() {
    let both = json!({"loop": true, "bones": {"root": {"position": 5, "scale": 2}, "arm": {"position": 7}}});
    let over = json!({"loop": true, "override_previous_animation": true, "bones": {"root": {"rotation": 9}}});
    let mut rig = Rig::new(
        &Mob::playing(both).animation("over", over).animate(json!(["main", {"over": "q.is_angry"}])),
    );
    assert_near(rig.frame(0.1).bone("root"), [5.0, 5.0, 5.0, 0.0, 0.0, 0.0, 2.0, 2.0, 2.0]);
    assert_near(
        rig.set("q.is_angry", 1.0).frame(0.1).bone("root"),
        [0.0, 0.0, 0.0, 9.0, 9.0, 9.0, 1.0, 1.0, 1.0],
    );
    assert_eq!(rig.bone("arm")[0], 7.0);
}

#[test]
fn life_time_is_the_age_of_the_entity() {
    let mut rig = Rig::new(&Mob::playing(shift("q.life_time")).animate(json!([{"main": "q.life_time > 2"}])));
    rig.expect(1.0, &[0.0, 0.0, 3.0]);
}

#[test]
fn a_script_that_drives_a_clock_can_read_it() {
    let mob = Mob::playing(clock(json!({"loop": true, "anim_time_update": "v.next"})));
    Rig::new(&mob.script("pre_animation", "v.next = q.anim_time + 2;")).expect(0.1, &[2.0, 4.0]);
}
