//! The load that keeps everything for a checker.

use crate::pack::{
    defs::ScriptOwner,
    load::{LoadSettings, Survey, survey},
    testing::*,
};

fn survey_files(files: &[(&str, &str)]) -> Survey {
    let found = survey(&[], &[pack(files)], &LoadSettings::default(), &mut |_| {});
    assert_eq!(messages(&found.loaded), [""; 0]);
    found
}

fn other_texts(found: &Survey) -> String {
    found.other_scripts.iter().flat_map(|group| &group.scripts).map(|script| &*script.text).collect()
}

#[test]
fn everything_of_the_checked_packs_is_kept() {
    let base = pack(&[("a.json", &animation("base")), ("b.json", &animation("base"))]);
    let checked = pack(&[
        ("bp/manifest.json", r#"{"modules": [{"type": "data"}]}"#),
        ("bp/a.json", &animation("server")),
        ("rp/manifest.json", "{}"),
        ("rp/a.json", &animation("a")),
        ("rp/b.json", &animation("a")),
        ("rp/c.molang", "v.x = 1;"),
        ("rp/subpacks/x/a.json", &animation("sub")),
    ]);
    let mut steps = Vec::new();
    let found = survey(&[base], &[checked], &LoadSettings::default(), &mut |step| steps.push(step));
    assert_eq!(
        found.definitions.iter().map(|definition| &*definition.id().text).collect::<Vec<_>>(),
        ["server", "a", "a", "sub"]
    );
    assert_eq!(
        (animation_ids(&found.loaded), codes(&found.loaded)),
        (vec!["base", "a"], vec!["duplicate-definition"])
    );
    assert_eq!((found.other_scripts[0].owner, &*other_texts(&found)), (ScriptOwner::File, "v.x = 1;"));
    assert_eq!((steps.len(), steps[5]), (7, 6.0 / 7.0));
}

#[test]
fn particles_give_their_molang_and_curves() {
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
    let group = &found.other_scripts[0];
    assert_eq!(
        (&*other_texts(&found), &*group.curve_variables[0].text, &*group.scripts[0].context),
        ("abcdefghij", "size", "particle `x:p`")
    );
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
    assert_eq!((&*other_texts(&found), found.other_scripts.len()), ("abcdefghi", 3));
}
