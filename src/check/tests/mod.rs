//! The checker on small packs, and on real ones.

mod floods;
mod packs;
mod real;
mod scripts;

use serde_json::Value;

use super::*;
use crate::pack::testing::{manifest, pack};

fn checker() -> Checker {
    Checker::new(&Engine::new())
}

/// A pack of one version, with one file.
fn pack_of(version: &str, file: &Value) -> PackSource {
    pack(&[("manifest.json", &manifest(version)), ("a.json", &file.to_string())])
}

/// Each problem's code, and the text that it points at.
fn shown(problems: &[Problem]) -> Vec<String> {
    let show = |problem: &Problem| {
        format!("{} {}", problem.code(), &problem.text().unwrap()[problem.span().unwrap()])
    };
    problems.iter().map(show).collect()
}
