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
    let text = r##"{"particle_effect": {
        "description": {"identifier": "x:p", "basic_render_parameters": {"material": "no", "texture": "no"}},
        "curves": {"variable.c": {"input": "a", "horizontal_range": "b", "nodes": [1, "c"]}},
        "events": {"e": {"sequence": [{"expression": "d"}], "particle_effect": {"effect": "no", "pre_effect_expression": "e"}}},
        "components": {
            "minecraft:emitter_shape_disc": {"radius": "f", "plane_normal": "y", "direction": "inwards"},
            "minecraft:particle_motion_collision": {"enabled": "g", "collision_radius": 1, "events": [{"event": "no"}]},
            "minecraft:particle_appearance_tinting": {"color": {"interpolant": "h", "gradient": ["#ffffff", ["i", 0, 0]]}}
        }}}"##;
    let mut found = Vec::from_iter(texts(&survey_files(&[("particles/a.json", text)])).chars());
    found.sort_unstable();
    assert_eq!(String::from_iter(found), "abcdefghi");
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
    assert_eq!(texts(&found), "abdecfghi");
}
