//! The checker on small packs, and on real ones.

mod addon;
mod floods;
mod packs;
mod real;
mod scripts;
mod vanilla;

use serde_json::Value;

use super::*;
use crate::pack::defs::Definition;
use crate::pack::testing::{manifest, pack};

fn checker() -> Checker {
    Checker::new(&Engine::new())
}

/// A pack of one version, with each field of `file` in a file of the folder that it belongs in.
fn pack_of(version: &str, file: &Value) -> PackSource {
    pack_in("", version, file)
}

fn pack_in(root: &str, version: &str, file: &Value) -> PackSource {
    let files = file.as_object().unwrap().iter().map(|(key, value)| {
        let folder = match &**key {
            "minecraft:client_entity" => "entity",
            "particle_effect" => "particles",
            other => other,
        };
        (format!("{root}{folder}/a.json"), serde_json::json!({key: value}).to_string())
    });
    PackSource::files("pack", files.chain([("manifest.json".into(), manifest(version))]))
}

/// Each problem's code, and the text that it points at.
fn shown(problems: &[Problem]) -> Vec<String> {
    let show = |problem: &Problem| {
        format!("{} {}", problem.code(), &problem.text().unwrap()[problem.span().unwrap()])
    };
    problems.iter().map(show).collect()
}
