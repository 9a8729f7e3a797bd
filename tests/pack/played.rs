//! Animations that the host plays, and the ends of a state's effects.

use molang_jit::pack::{Crowd, Play, PlayError};
use molang_jit::{Compile, Report};
use serde_json::json;

use crate::mob::{Mob, clock, shift};
use crate::rig::{BUILDS, assert_near, crowd_of, get, play};

fn mob() -> Mob {
    let mut reset = shift(3);
    reset["override_previous_animation"] = true.into();
    Mob::playing(shift(100))
        .animation("once", clock(json!({"animation_length": 1})))
        .animation("ten", shift(10))
        .animation("level", shift("50 - this + q.is_alive"))
        .animation("reset", reset)
}

/// Starts `plays` on the second of three entities, and holds its X in the next frames of half a second.
#[track_caller]
fn expect(mob: &Mob, plays: &[Play], xs: &[f32]) -> Crowd {
    let [.., crowd] = BUILDS.map(|build| {
        let kind = mob.built(build).entity("test:mob").unwrap();
        let (mut crowd, mut alone) = (crowd_of(&kind, 3), crowd_of(&kind, 1));
        plays.iter().for_each(|it| crowd.play(1, it).unwrap());
        let frame = |_| {
            [&mut crowd, &mut alone].into_iter().for_each(|crowd| play(crowd, 0.5));
            assert_eq!(crowd.pose(2).channels(), alone.pose(0).channels());
            assert_eq!(crowd.pose(1).channels()[0], crowd.pose(1).bone(0));
            crowd.pose(1).bone(0)[0]
        };
        assert_near(Vec::from_iter(xs.iter().map(frame)), xs);
        crowd
    });
    crowd
}

#[test]
fn an_animation_adds_to_the_pose_until_it_has_finished() {
    expect(&mob(), &[Play::new("once")], &[100.5, 101.0, 100.0, 100.0]);
    expect(&mob(), &[Play::new("ANIMATION.once")], &[100.5]);
    expect(&mob(), &[Play::new("level")], &[51.0]);
    expect(&mob(), &[Play::new("reset")], &[3.0, 100.0]);
}

#[test]
fn a_stop_expression_runs_in_each_frame_and_the_animation_blends_out() {
    let counted = Play::new("ten").stop_when("v.n = (v.n ?? 0) + 1; return v.n > 2;").blend_out(2.0);
    let crowd = expect(&mob(), &[counted], &[110.0, 110.0, 110.0, 107.5, 105.0, 102.5, 100.0, 100.0]);
    assert_eq!((get(&crowd, 1, "v.n"), get(&crowd, 0, "v.n")), (Some(3.0.into()), None));
}

#[test]
fn layers_add_up_and_remember_their_states() {
    let ten = Play::new("ten").stop_when("0");
    expect(&mob(), &[ten.clone(), Play::new("once")], &[100.5, 101.0, 100.0]);
    expect(&mob(), &[ten.clone(), Play::new("once").next_state("ten")], &[100.5, 101.0, 110.0, 110.0]);
    let mut crowd = expect(&mob(), &[ten, Play::new("once").layer("other")], &[110.5, 111.0, 110.0]);
    assert!(crowd.pose(1).states().eq([(Play::DEFAULT_LAYER, "ten")]));
    crowd.despawn(0);
    crowd.despawn(0);
    assert_eq!(crowd.pose(0).bone(0)[0], 110.0);
    crowd.stop(0, Play::DEFAULT_LAYER);
    play(&mut crowd, 0.5);
    assert_eq!(crowd.channels()[0], 100.0);
}

#[test]
fn a_controller_is_taken_over_and_handed_back() {
    let states = json!({"default": {"animations": ["ten"], "transitions": [{"other": "q.is_baby"}]}, "other": {"on_entry": ["v.n = 5;"]}});
    let mob = mob().controller("main", states);
    let taking = Play::new("once").layer("controller.animation.main");
    expect(&mob, std::slice::from_ref(&taking), &[0.5, 1.0, 0.0, 10.0]);
    let crowd = expect(&mob, &[taking.next_state("other")], &[0.5, 1.0, 0.0, 0.0]);
    assert!(crowd.pose(1).states().eq([("controller.animation.main", "other")]));
    assert_eq!(get(&crowd, 1, "v.n"), Some(5.0.into()));
}

#[test]
fn bad_requests_are_refused_or_bounded() {
    let mut crowd = crowd_of(&mob().entity_type(Compile::Never), 1);
    assert!(matches!(crowd.play(0, &Play::new("none")), Err(PlayError::UnknownAnimation(_))));
    assert!(matches!(crowd.play(0, &Play::new("ten").stop_when("1 +")), Err(PlayError::StopExpression(_))));
    (0..300).for_each(|at| {
        crowd.play(0, &Play::new("ten").layer(&at.to_string()).stop_when(&format!("0 * {at}"))).unwrap()
    });
    play(&mut crowd, 0.5);
    assert_eq!(crowd.channels()[0], 260.0);
    crowd
        .play(0, &Play::new("ten").stop_when("loop(1024, {loop(1024, {loop(1024, {v.x = 1;});});});"))
        .unwrap();
    play(&mut crowd, 0.5);
    assert!(crowd.states_mut().take_reports().any(|(_, report)| report == Report::BudgetSpent));
}

#[test]
fn leaving_a_state_ends_its_effects_and_those_within_it() {
    let puff = |name: &str| json!([{"effect": name}]);
    let states = json!({"default": {"particle_effects": puff("outer"), "animations": ["inner"], "transitions": [{"calm": "q.life_time > 0.7"}]}, "calm": {}});
    let mob = Mob::controlled(states)
        .controller("inner", json!({"default": {"particle_effects": puff("inner")}, "never": {"particle_effects": puff("never")}}))
        .animation("puff", json!({"animation_length": 1, "particle_effects": {"0": puff("played")}}));
    for build in BUILDS {
        let mut crowd = crowd_of(&mob.built(build).entity("test:mob").unwrap(), 1);
        play(&mut crowd, 0.5);
        let started: Vec<_> = crowd.effects().map(|it| it.1.clone()).collect();
        assert_eq!((started.len(), crowd.ended_effects().count()), (2, 0));
        crowd.play(0, &Play::new("puff")).unwrap();
        play(&mut crowd, 0.5);
        assert!(crowd.ended_effects().map(|it| it.1).eq(&started));
        assert!(crowd.effects().map(|it| &*it.1.name).eq(["played"]));
    }
}

#[test]
fn effects_end_when_their_controller_is_taken_over_or_stops_playing() {
    let states = json!({"default": {"animations": ["inner"], "transitions": [{"default": "0"}]}});
    let mob = mob()
        .controller("main", states)
        .controller("inner", json!({"default": {"particle_effects": [{"effect": "puff"}]}}));
    let mut crowd = crowd_of(&mob.entity_type(Compile::Never), 2);
    crowd.play(1, &Play::new("inner").stop_when("0")).unwrap();
    play(&mut crowd, 0.5);
    crowd.play(0, &Play::new("ten").layer("controller.animation.main")).unwrap();
    crowd.stop(1, Play::DEFAULT_LAYER);
    play(&mut crowd, 0.5);
    assert!(crowd.ended_effects().map(|it| it.0).eq([0, 1]));
}

#[test]
fn a_default_is_given_once_and_stop_expressions_cannot_fill_the_layout() {
    let mut crowd = crowd_of(&mob().entity_type(Compile::Never), 1);
    crowd.play(0, &Play::new("level")).unwrap();
    crate::rig::set(&mut crowd, 0, "q.is_alive", 0.0);
    let accepted =
        (0..2000).filter(|at| crowd.play(0, &Play::new("level").stop_when(&format!("v.n{at} ?? 0"))).is_ok());
    assert!((1000..=1024).contains(&accepted.count()));
    crowd.play(0, &Play::new("level").stop_when("v.n7 ?? 0")).unwrap();
    play(&mut crowd, 0.5);
    assert_eq!(crowd.channels()[0], 50.0);
}
