//! The load that keeps everything for a checker.

use std::sync::Arc;

use crate::{
    Limits,
    pack::{
        defs::{Script, ScriptOwner},
        testing::*,
    },
};

fn survey_files(files: &[(&str, &str)]) -> Vec<Arc<Script>> {
    let found = survey_within(&[], &[pack(files)], &Limits::default());
    assert_eq!(messages(&found.loaded), [""; 0]);
    found.findings.into_iter().flatten().map(|(_, script)| script).collect()
}

fn texts(scripts: &[Arc<Script>]) -> String {
    scripts.iter().map(|script| &*script.text).collect()
}

#[test]
fn everything_of_the_checked_packs_is_kept() {
    let base = pack(&[("a.json", &animation("base")), ("b.json", &animation("base"))]);
    let checked = pack(&[
        ("bp/manifest.json", r#"{"modules": [{"type": "data"}]}"#),
        ("bp/animations/a.json", &animation("server")),
        ("rp/manifest.json", "{}"),
        ("rp/animations/a.json", &animation("a")),
        ("rp/animations/b.json", &animation("a")),
        ("rp/c.molang", "v.x = 1;"),
        ("rp/subpacks/x/animations/a.json", &animation("sub")),
    ]);
    let found = survey_within(&[base], &[checked], &Limits::default());
    assert_eq!(
        found.definitions.iter().map(|definition| &*definition.id().text).collect::<Vec<_>>(),
        ["server", "a", "a", "sub"]
    );
    assert_eq!(
        (animation_ids(&found.loaded), codes(&found.loaded)),
        (vec!["base", "a", "sub"], vec!["duplicate-definition"])
    );
    let (owner, script) = &found.findings.concat()[0];
    assert_eq!((*owner, &*script.text), (ScriptOwner::File, "v.x = 1;"));
}

#[test]
fn particles_give_their_molang() {
    let found = survey_files(&[(
        "particles/a.json",
        r##"{"particle_effect": {"description": {"identifier": "x:p"},
            "curves": {"variable.Size": {"type": "linear", "input": "a", "horizontal_range": "b", "nodes": [1, "c"]}},
            "events": {"e": {"sequence": [{"expression": "d", "log": "no"}, {"particle_effect": {"effect": "no", "pre_effect_expression": "e"}}]}},
            "components": {
                "minecraft:emitter_shape_disc": {"plane_normal": "y", "direction": "outwards", "offset": [0, "f", 0]},
                "minecraft:emitter_lifetime_events": {"creation_event": "no"},
                "minecraft:particle_initial_speed": "g",
                "minecraft:particle_expire_if_in_blocks": ["no"],
                "minecraft:particle_motion_collision": {"enabled": "h", "events": [{"event": "no"}]},
                "minecraft:particle_appearance_billboard": {"facing_camera_mode": "no", "direction": {"mode": "no"}, "uv": {"uv": ["i", 0]}},
                "minecraft:particle_appearance_tinting": {"color": {"gradient": {"0": "#fff", "1": ["j", 1, 1]}}}}}}"##,
    )]);
    assert_eq!((&*texts(&found), &*found[0].context), ("abcdefghij", "particle `x:p`"));
}

#[test]
fn behavior_packs_give_their_molang() {
    let found = survey_files(&[
        (
            "a.json",
            r#"{"minecraft:entity": {
                "description": {"properties": {"p": {"values": ["no"], "default": "no"}, "q": {"default": "a"}}},
                "components": {"minecraft:experience_reward": {"on_death": "b"}, "minecraft:x": {"items": [{"tags": "c"}], "tags": ["no"]}},
                "component_groups": {"g": {"minecraft:rideable": {"seats": [{"rotate_rider_by": "d"}], "interact_text": "no"}}},
                "events": {"e": {"sequence": [{"set_property": {"p": "no", "q": "e"}}]}}}}"#,
        ),
        (
            "b.json",
            r#"{"minecraft:block": {"permutations": [{"condition": "f", "components": {"minecraft:geometry": {"identifier": "no", "bone_visibility": {"b": "g"}}}}]}}"#,
        ),
        (
            "c.json",
            r#"{"minecraft:feature_rules": {"distribution": {"iterations": "h", "x": {"distribution": "no", "extent": [0, "i"]}}}}"#,
        ),
    ]);
    assert_eq!(texts(&found), "abcdefghi");
}
