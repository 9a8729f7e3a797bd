//! Animations and animation controllers.

use crate::pack::{
    defs::animation::{Channel, Interpolation, Looping, Vector},
    load::Loaded,
    testing::*,
};

fn load_animation(body: &str) -> Loaded {
    load_file(format!(r#"{{"animations": {{"animation.a": {{{body}}}}}}}"#))
}

fn axes(vector: &Vector) -> String {
    vector.axes().map(show).join(" ")
}

fn describe(channel: &Option<Channel>) -> Vec<String> {
    match channel {
        None => Vec::new(),
        Some(Channel::Fixed(vector)) => vec![axes(vector)],
        Some(Channel::Steps(steps)) => {
            steps.iter().map(|step| format!("{:?} {}", step.axis, show(&step.degrees))).collect()
        }
        Some(Channel::Keyframes(keys)) => {
            let curved =
                |mode: &Interpolation| if matches!(mode, Interpolation::CatmullRom) { " ~" } else { "" };
            keys.iter()
                .map(|key| {
                    format!(
                        "{}: {} > {}{}",
                        key.time,
                        axes(key.value.pre()),
                        axes(&key.value.post),
                        curved(&key.value.interpolation)
                    )
                })
                .collect()
        }
    }
}

#[test]
fn channels_take_every_form() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("position", "2", &["2 2 2"]),
        ("position", r#"["a"]"#, &["a a a"]),
        ("position", r#"[1, true, {"expression": "a", "version": 6}]"#, &["1 1 a"]),
        ("position", r#"{"vector": [1, 2, 3]}"#, &["1 2 3"]),
        ("position", "{}", &[]),
        ("position", r#"{"10": 3, "2.0": 1, "2": 2}"#, &["2: 2 2 2 > 2 2 2", "10: 3 3 3 > 3 3 3"]),
        ("position", r#"{"0": {"post": 5, "lerp_mode": "catmullrom"}}"#, &["0: 0 0 0 > 5 5 5 ~"]),
        ("scale", r#"{"0": {"post": 5}, "1": {"pre": 4}}"#, &["0: 1 1 1 > 5 5 5", "1: 4 4 4 > 4 4 4"]),
        (
            "scale",
            r#"{"0": {"pre": {"vector": [1, 2, 3]}, "post": {"vector": [4, 5, 6]}}}"#,
            &["0: 1 2 3 > 4 5 6"],
        ),
        ("scale", r#"{"0": {"vector": [1, 2, 3], "easing": "linear"}}"#, &["0: 1 2 3 > 1 2 3"]),
        ("rotation", r#"[{"y": 1}, {"x": "a"}, {"y": 3}]"#, &["Y 1", "X a", "Y 3"]),
    ];
    for (kind, json, expected) in cases {
        let loaded = load_animation(&format!(r#""bones": {{"b": {{"{kind}": {json}}}}}"#));
        let bone = &loaded.definitions.animations[0].get().bones[0];
        assert_eq!([&bone.position, &bone.rotation, &bone.scale].map(describe).concat(), *expected, "{json}");
        assert_eq!(messages(&loaded), [""; 0]);
    }
}

#[test]
fn a_bad_channel_costs_itself_and_gives_one_message() {
    for bad in [
        "[1, 2]",
        "[null, null, 1]",
        "1e99",
        r#"{"0": 1, "soon": 2, "NaN": 3}"#,
        r#"{"0": {}}"#,
        r#"[{"w": 1}]"#,
    ] {
        let loaded = load_animation(&format!(r#""bones": {{"Leg": {{"rotation": {bad}, "scale": 2}}}}"#));
        let bone = &loaded.definitions.animations[0].get().bones[0];
        assert_eq!((&*bone.name.text, bone.rotation.is_none(), bone.scale.is_some()), ("Leg", true, true));
        assert_eq!(codes(&loaded), ["invalid-field"], "{bad}");
        assert!(loaded.problems[0].message().starts_with("animation `animation.a`, bone `Leg`: expected"));
    }
}

#[test]
fn easings_and_misspelt_fields_give_warnings() {
    let key = r#"{"vector": [1, 1, 1], "easing": "easeInSine"}"#;
    let loaded = load_animation(&format!(
        r#""bones": {{"b": {{"rotaton": 1, "scale": {{"0": {key}, "1": {key}}}}}}}"#
    ));
    assert_eq!(codes(&loaded), ["unknown-field", "unsupported-easing"]);
    assert_eq!(describe(&loaded.definitions.animations[0].get().bones[0].scale).len(), 2);
}

#[test]
fn an_animation_has_every_field() {
    let loaded = load_animation(
        r#""loop": "hold_on_last_frame", "anim_time_update": "a", "blend_weight": "b", "start_delay": "c", "loop_delay": "d",
        "override_previous_animation": true, "bones": {"b": {"relative_to": {"rotation": "entity"}, "scale": {"1": "e"}}},
        "timeline": {"2": ["g", "/say hi", "@s event", "h"], "0.5": "f"},
        "particle_effects": {"1": [{"effect": "p", "locator": "l", "pre_effect_script": "i", "bind_to_actor": false}]},
        "sound_effects": {"3": {"effect": "s"}}"#,
    );
    let animation = loaded.definitions.animations[0].get();
    assert_eq!(messages(&loaded), [""; 0]);
    assert_eq!(scripts(&**animation).concat(), "abcdefghi");
    assert_eq!((animation.looping, animation.length), (Looping::HoldOnLastFrame, 3.0));
    assert!(animation.override_previous_animation && animation.bones[0].rotation_relative_to_entity);
    let (particle, sound) = (&animation.particle_effects[0].value, &animation.sound_effects[0].value);
    assert_eq!(
        (&*particle.locator.as_ref().unwrap().text, particle.bind_to_actor, &*sound.name.text),
        ("l", false, "s")
    );
}

#[test]
fn length_defaults_to_the_last_key() {
    let length = |body: &str| {
        load_animation(&format!(r#"{body} "bones": {{"b": {{"scale": {{"2": 1}}}}}}"#)).definitions.animations
            [0]
        .get()
        .length
    };
    assert_eq!(["", r#""animation_length": 0,"#, r#""animation_length": -1,"#].map(length), [2.0, 0.0, 2.0]);
}

#[test]
fn a_controller_has_every_field() {
    let loaded = load_file(
        r#"{"animation_controllers": {"c": {"initial_state": "Run", "states": {
            "default": {"blend_transition": {"1": 0, "0": 1, "0.5": 0.9}},
            "run": {"animations": ["walk", {"z": "a", "y": 2}], "transitions": [{"gone": "b", "default": true}],
                "on_entry": ["c", "d"], "on_exit": "e", "blend_transition": 0.25, "blend_via_shortest_path": true,
                "variables": {"v.Speed": {"input": "f", "remap_curve": {"1": 4, "-1": 2}}},
                "particle_effects": [{"effect": "p", "pre_effect_script": "g"}], "sound_effects": [{"effect": "s"}]}}},
            "d": {"states": {"first": {"blend_transition": 0}, "default": {}}}, "empty": {"states": {}}}}"#,
    );
    assert_eq!(codes(&loaded), ["missing-field"]);
    let controllers = &loaded.definitions.controllers;
    assert_eq!((controllers.len(), controllers[0].start(), controllers[1].start()), (2, 1, 1));
    assert_eq!(scripts(&*controllers[0]).concat(), "abcdefg");
    let (rest, run) = (&controllers[0].states[0], &controllers[0].states[1]);
    assert_eq!(
        run.animations
            .iter()
            .map(|play| format!("{}*{}", play.name.text, show(&play.weight)))
            .collect::<Vec<_>>(),
        ["walk*1", "z*a", "y*2"]
    );
    assert_eq!(
        run.transitions.iter().map(|to| saved(&to.name.location)).collect::<Vec<_>>(),
        ["gone", "default"]
    );
    assert_eq!(rest.blend_transition.as_ref().unwrap().points, [(0.0, 1.0), (0.5, 0.9), (1.0, 0.0)]);
    assert_eq!(run.blend_transition.as_ref().unwrap().points, [(0.0, 1.0), (0.25, 0.0)]);
    assert_eq!(controllers[1].states[0].blend_transition, None);
    assert_eq!(
        (&*run.variables[0].name.text, run.blend_via_shortest_path, run.sound_effects.len()),
        ("speed", true, 1)
    );
    assert_eq!(run.variables[0].remap_curve.as_ref().unwrap().points, [(-1.0, 2.0), (1.0, 4.0)]);
}
