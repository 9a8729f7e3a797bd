//! What is found between definitions, files and packs.

use std::fs;

use serde_json::json;

use super::*;
use crate::Severity;

fn entity(description: Value) -> Value {
    json!({"minecraft:client_entity": {"description": description}})
}

#[test]
fn a_variable_that_an_unseen_pack_may_set_is_reported_only_with_a_base() {
    let file = json!({"animations": {"animation.a": {"blend_weight": "v.from_base * v.gone"}}});
    let checked = [pack_of("1.21.0", &file)];
    assert_eq!(shown(&checker().check(&checked)), [""; 0]);
    let base = entity(json!({"identifier": "a:b", "scripts": {"initialize": "v.from_base = q.nope;"}}));
    assert_eq!(shown(&checker().base(pack_of("1.21.0", &base)).check(&checked)), ["unset-variable v.gone"]);
}

#[test]
fn states_curves_and_effects_set_variables() {
    let file = json!({
        "animation_controllers": {"controller.a": {"states": {"default": {
            "variables": {"level": {"input": 1}},
            "on_entry": ["v.copy = v.level;", "v.copy;"],
            "particle_effects": [{"effect": "a", "pre_effect_script": "v.passed = 1;"}],
        }}}},
        "particle_effect": {
            "description": {"identifier": "a:b"},
            "curves": {"variable.size": {"nodes": [0, 1], "input": "v.particle_age * v.passed * v.size * v.gone"}},
            "components": {
                "minecraft:emitter_initialization": {"creation_expression": "v.size;"},
                "minecraft:emitter_rate_instant": {"num_particles": "3;"},
            },
        },
    });
    let found = checker().base(pack_of("1.21.0", &json!({}))).check(&[pack_of("1.21.0", &file)]);
    assert_eq!(shown(&found), ["unset-variable v.gone", "lost-value 3"]);
}

#[test]
fn resources_and_arrays() {
    let mut file = entity(json!({
        "identifier": "a:b",
        "textures": {"red": "textures/red"},
        "render_controllers": ["controller.a"],
    }));
    file["render_controllers"] = json!({
        "controller.a": {
            "arrays": {"textures": {
                "Array.skins": ["Texture.RED", "Array.more", "Array.gone"],
                "Array.more": ["Texture.reed"],
                "Array.unused": ["Texture.unused", "red"],
            }},
            "geometry": "Geometry.default",
            "textures": ["Array.skins[0]", "Array.skin[0]"],
        },
        "controller.b": {"arrays": {"textures": {"Array.a": ["Array.a"]}}, "textures": ["Array.a[0]"]},
    });
    let found = checker().check(&[pack_of("1.21.0", &file)]);
    let expected = [
        "invalid-array Array.gone",
        "missing-resource Texture.reed",
        "invalid-array red",
        "missing-resource Geometry.default",
        "unknown-name Array.skin[0]",
        "invalid-array Array.a",
    ];
    assert_eq!(shown(&found), expected);
    let is_error: Vec<_> = found.iter().map(|problem| problem.severity() == Severity::Error).collect();
    assert_eq!(is_error, [true, false, false, false, true, true]);
    assert_eq!(found[1].help(), Some("did you mean `red`?"));
}

#[test]
fn a_subpack_may_refer_to_its_own_definitions() {
    let mut file =
        entity(json!({"identifier": "a:b", "animations": {"a": "animation.a", "b": "animation.b"}}));
    file["animations"] = json!({"animation.a": {}});
    let source = pack_in("subpacks/x/", "1.21.0", &file);
    assert_eq!(
        shown(&checker().check(&[source])),
        ["never-plays animation.a", "missing-animation animation.b"]
    );
}

#[test]
fn a_part_of_a_pack_has_the_version_of_the_pack_and_is_reported_once() {
    let root = tempfile::tempdir().unwrap();
    let (folder, file) = (root.path().join("animations"), root.path().join("animations/a.json"));
    fs::create_dir(&folder).unwrap();
    fs::write(root.path().join("manifest.json"), manifest("1.19.0")).unwrap();
    fs::write(&file, r#"{"animations": {"animation.a": {"blend_weight": "1 / this"}}}"#).unwrap();
    for paths in [&[&file][..], &[&folder], &[&file, &folder]] {
        let sources: Vec<_> = paths.iter().map(PackSource::path).collect();
        assert_eq!(shown(&checker().check(&sources)), ["version-division this"]);
        assert_eq!(shown(&checker().version(Version::LATEST).check(&sources)), [""; 0]);
    }
}
