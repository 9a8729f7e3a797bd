//! Which definition is in force, and under which version.

use crate::{
    Version,
    pack::{
        defs::{Definitions, VisitScripts},
        load::LoadSettings,
        testing::*,
    },
};

#[test]
fn definitions_cross_threads() {
    let definitions: Definitions = load_file(animation("a")).definitions;
    let count = std::thread::scope(|scope| scope.spawn(|| definitions.animations.len()).join().unwrap());
    assert_eq!(std::thread::spawn(move || definitions.animations.len()).join().unwrap(), count);
}

#[test]
fn a_higher_pack_replaces_quietly_and_a_later_file_aloud() {
    let file = animation("a");
    let loaded = load_stack(&[pack(&[("z.json", &file)]), pack(&[("c.json", &file), ("b.json", &file)])]);
    assert_eq!(
        (codes(&loaded), &*loaded.definitions.animations[0].id.location.file.name),
        (vec!["duplicate-definition"], "c.json")
    );
}

#[test]
fn each_expression_has_its_own_version_unless_one_is_forced() {
    let file = |id: &str| {
        format!(
            r#"{{"animations": {{"{id}": {{"blend_weight": "a", "loop_delay": {{"expression": "b", "version": 5}}}}}}}}"#
        )
    };
    let sources = [
        pack(&[("manifest.json", &manifest("1.16.0")), ("animations/a.json", &file("a"))]),
        pack(&[
            ("manifest.json", r#"{"header": {"min_engine_version": "1.21.0"}}"#),
            ("animations/a.json", &file("b")),
        ]),
        pack(&[("animations/a.json", &file("c"))]),
    ];
    let versions = |version| {
        let mut found = Vec::new();
        for animation in load_with(&sources, &LoadSettings { version, ..LoadSettings::default() })
            .definitions
            .animations
            .values()
        {
            animation.get().visit_scripts(&mut |script| found.push(script.language.version.to_string()));
        }
        found
    };
    assert_eq!(
        versions(None),
        ["1.16.0", "1.18.10", "1.21.0", "1.18.10", &Version::LATEST.to_string(), "1.18.10"]
    );
    assert_eq!(versions(Some(Version::new(1, 17, 0))), ["1.17.0"; 6]);
}

#[test]
fn min_engine_version_chooses_among_an_entitys_files() {
    // Each pack is its manifest's version, then its files' versions. The result is pack and file.
    let chosen = |packs: &[(&str, &[&str])]| {
        let sources = packs.iter().enumerate().map(|(number, (version, files))| {
            let files = files.iter().enumerate().map(|(index, version)| {
                let field = if version.is_empty() {
                    String::new()
                } else {
                    format!(r#""min_engine_version": "{version}""#)
                };
                (
                    format!("entity/{number}{index}.json"),
                    format!(
                        r#"{{"minecraft:client_entity": {{"description": {{"identifier": "e", {field}}}}}}}"#
                    ),
                )
            });
            crate::pack::PackSource::files("pack", files.chain([("manifest.json".into(), manifest(version))]))
        });
        load_stack(&sources.collect::<Vec<_>>()).definitions.entities[0].id.location.file.name[7..9]
            .to_owned()
    };
    assert_eq!(chosen(&[("1.12.0", &["1.8.0", "1.12.0", "1.12.1", ""])]), "01");
    assert_eq!(chosen(&[("1.7.0", &["", "1.8.0"])]), "00");
    assert_eq!(chosen(&[("1.7.0", &["1.9.0", "1.8.0", "1.8.0", "1.10.0"])]), "02");
    assert_eq!(chosen(&[("1.20.0", &["1.8.0", "1.17.0"]), ("1.16.0", &[])]), "00");
    assert_eq!(chosen(&[("1.20.0", &["1.8.0"]), ("1.16.0", &[""])]), "00");
    assert_eq!(chosen(&[("1.20.0", &["1.8.0"]), ("1.16.0", &["1.17.0"])]), "00");
}
