//! Manifests, and the engine versions in them and in entities.

use super::Reader;
use crate::{
    Version,
    pack::{
        file::Side,
        json::{Json, JsonExt},
    },
};

/// A manifest's `min_engine_version`, and the kind of pack that it describes.
pub(in crate::pack) fn manifest(r: &mut Reader<'_>, root: &Json<'_>) -> (Option<Version>, Side) {
    let version =
        root.get("header").and_then(|header| r.optional(header, "min_engine_version", engine_version));
    let modules = root.get("modules").map_or(&[][..], JsonExt::one_or_many);
    let has = |kind| modules.iter().any(|module| module.get("type").and_then(JsonExt::text) == Some(kind));
    let is_behavior = (has("data") || has("script")) && !has("resources");
    (version, if is_behavior { Side::Behavior } else { Side::Resources })
}

/// Reads `[1, 18, 10]` or `"1.18.10"`.
pub(super) fn engine_version(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Version> {
    let parts: Option<Vec<&str>> = json
        .one_or_many()
        .iter()
        .map(|part| part.as_number_lit().map(|number| number.value).or(part.text()))
        .collect();
    parts
        .and_then(|parts| parts.join(".").parse().ok())
        .or_else(|| r.expected("a version such as [1, 18, 10]", json))
}
