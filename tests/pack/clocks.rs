//! Clocks that have run for long, and steps that are not finite.

use molang_jit::pack::{LoadOptions, Resources};
use molang_jit::{Compile, Engine};
use serde_json::{Value as Json, json};

use crate::mob::{Mob, clock, shift};
use crate::rig::{Rig, crowd_of, play};

const MONTH: f32 = 30.0 * 24.0 * 3600.0;
const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

/// Jumps to `start`, and gives the seconds by which the X of `root` moves in the next ten, at 144
/// frames a second.
fn ten_seconds_after(start: f32, mob: &Mob) -> f32 {
    let mut rig = Rig::new(mob);
    let before = rig.frame(0.0).frame(start).bone("root")[0];
    (0..1440).for_each(|_| _ = rig.frame(1.0 / 144.0));
    rig.bone("root")[0] - before
}

fn updated(update: &str) -> Mob {
    Mob::playing(clock(json!({"loop": true, "anim_time_update": update})))
}

fn state_clock() -> Mob {
    let states = json!({"default": {"animations": ["a"], "transitions": [{"default": "q.is_angry"}]}});
    Mob::controlled(states).animation("a", shift("q.state_time"))
}

#[test]
fn an_endless_clock_keeps_time_for_a_month() {
    for start in [6.0 * 3600.0, MONTH] {
        assert_eq!(ten_seconds_after(start, &Mob::playing(clock(json!({"loop": true})))), 10.0);
    }
    assert_eq!(ten_seconds_after(MONTH, &state_clock()), 10.0);
}

#[test]
fn a_long_clock_keeps_time_whatever_its_loop_mode() {
    for mode in [json!(true), json!(false), json!("hold_on_last_frame")] {
        let mob = Mob::playing(clock(json!({"loop": mode, "animation_length": 1e7})));
        assert_eq!(ten_seconds_after(MONTH, &mob), 10.0);
    }
    let wrapping = Mob::playing(clock(json!({"loop": true, "animation_length": MONTH + 4.0})));
    assert_eq!(ten_seconds_after(MONTH, &wrapping), 6.0 - MONTH);
}

#[test]
fn an_update_that_adds_to_the_clock_keeps_time() {
    for (update, seconds) in [
        ("q.anim_time + q.delta_time * 2", 20.0),
        ("q.delta_time * 3 + (query.anim_time) - q.delta_time", 20.0),
        ("t.step = q.delta_time / 2; return t.step + q.anim_time;", 5.0),
        ("q.anim_time - q.delta_time", -10.0),
    ] {
        assert_eq!(ten_seconds_after(MONTH, &updated(update)), seconds, "{update}");
    }
}

#[test]
fn other_updates_see_the_clock_itself() {
    for (update, times) in [
        ("3 - q.anim_time", [3.0, 0.0, 3.0]),
        ("q.anim_time + q.anim_time + 1", [1.0, 3.0, 7.0]),
        ("math.min(q.anim_time + 2, 5)", [2.0, 4.0, 5.0]),
        ("q.life_time > 1.5 ? { return 9; }; return q.anim_time + 1;", [1.0, 9.0, 9.0]),
        ("q.anim_time + 1;", [0.0; 3]),
    ] {
        Rig::new(&updated(update)).expect(1.0, &times);
    }
}

#[test]
fn a_restart_forgets_what_rounding_left_out() {
    let states = json!({"default": {"animations": ["a"], "transitions": [{"default": "q.is_angry"}]}});
    for (mob, first) in
        [(state_clock(), 0.0), (Mob::controlled(states).animation("a", clock(json!({"loop": true}))), 0.5)]
    {
        let mut rig = Rig::new(&mob);
        rig.frame(0.0).frame(MONTH).frame(0.1).set("q.is_angry", 1.0).expect(0.5, &[first]);
        rig.set("q.is_angry", 0.0).expect(0.5, &[first + 0.5]);
    }
}

/// Plays a frame of 0.25 s for each expected X of `root`, with frames between whose step is not finite.
#[track_caller]
fn expect_among_bad_steps(mob: &Mob, xs: &[f32]) {
    let mut rig = Rig::new(mob);
    for &x in xs {
        rig.expect(0.25, &[x]);
        NOT_FINITE.into_iter().for_each(|step| _ = rig.expect(step, &[x]));
    }
}

#[test]
fn a_step_that_is_not_finite_counts_as_none() {
    let playing = |fields: Json| Mob::playing(clock(fields));
    expect_among_bad_steps(&playing(json!({"loop": true})), &[0.25, 0.5]);
    expect_among_bad_steps(&playing(json!({"animation_length": 0.6})), &[0.25, 0.5, 0.0]);
    expect_among_bad_steps(&playing(json!({"loop": true, "start_delay": 0.6})), &[0.0, 0.0, 0.15]);
    let pausing = playing(json!({"loop": true, "animation_length": 0.3, "loop_delay": 0.6}));
    expect_among_bad_steps(&pausing, &[0.25, 0.3, 0.3, 0.1]);
    expect_among_bad_steps(&updated("q.anim_time + q.delta_time"), &[0.25, 0.5]);
    expect_among_bad_steps(&updated("(q.anim_time + q.delta_time) * 2"), &[0.5, 1.5]);
    expect_among_bad_steps(&state_clock(), &[0.0, 0.25]);

    let fading = json!({"default": {"animations": ["a"], "blend_transition": 1, "transitions": [{"idle": 1}]}, "idle": {}});
    expect_among_bad_steps(&Mob::controlled(fading).animation("a", shift(8)), &[8.0, 6.0, 4.0]);
}

#[test]
fn a_callback_may_give_a_step_that_is_not_finite() {
    let step = |(): &(), call: &mut molang_jit::Call<'_>| [0.5, f32::NAN][call.entity().0 as usize];
    let engine = Engine::builder().policy(Compile::Now).query("delta_time", step).build().unwrap();
    let pack = Mob::playing(clock(json!({"loop": true}))).source();
    let mut crowd =
        crowd_of(&Resources::load(&engine, &[pack], &LoadOptions::new()).entity("test:mob").unwrap(), 2);
    (0..2).for_each(|_| play(&mut crowd, 7.0));
    assert_eq!([0, 1].map(|index| crowd.pose(index).channels()[0][0]), [1.0, 0.0]);
}
