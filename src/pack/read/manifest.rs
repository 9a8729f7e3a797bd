//! Manifests, a world's list of its packs, and engine versions.

use super::Reader;
use crate::{
    Version,
    pack::{
        file::Side,
        json::{Json, JsonExt},
    },
};

/// What a manifest says of its pack. The default stands for one that cannot be read.
#[derive(Default)]
pub(in crate::pack) struct Manifest {
    /// `None` if it is faulty.
    pub(in crate::pack) version: Option<Version>,
    pub(in crate::pack) side: Side,
    /// In lower case.
    pub(in crate::pack) uuid: String,
    /// That of the pack itself.
    pub(in crate::pack) own_version: Option<Version>,
    /// It has the form of a pack's manifest, and not of some other program's.
    pub(in crate::pack) is_games: bool,
}

pub(in crate::pack) fn manifest(r: &mut Reader<'_>, root: &Json<'_>) -> Manifest {
    let in_header = |key| root.get("header")?.get(key);
    let modules = root.get("modules").map_or(&[][..], JsonExt::one_or_many);
    let has = |kind| modules.iter().any(|module| module.get("type").and_then(JsonExt::text) == Some(kind));
    Manifest {
        version: in_header("min_engine_version").map_or(Some(Version::OLDEST), |it| engine_version(r, it)),
        side: match () {
            _ if has("resources") => Side::Resources,
            _ if has("data") || has("script") => Side::Behavior,
            _ if has("world_template") => Side::World,
            _ => Side::Resources,
        },
        uuid: in_header("uuid").and_then(JsonExt::text).unwrap_or_default().to_ascii_lowercase(),
        own_version: in_header("version").and_then(version),
        is_games: root.get("header").is_some(),
    }
}

/// A resource pack that a world has turned on.
#[derive(Clone, Default)]
pub(in crate::pack) struct ActivePack {
    /// From 1 for the lowest.
    pub(in crate::pack) rank: usize,
    pub(in crate::pack) subpack: Option<String>,
    pub(in crate::pack) version: Option<Version>,
}

/// Reads `world_resource_packs.json`, which lists the highest pack first. Each comes with its `uuid`.
pub(in crate::pack) fn active_packs(r: &mut Reader<'_>, root: &Json<'_>) -> Vec<(String, ActivePack)> {
    let mut rank = root.one_or_many().len() + 1;
    r.list(root, |r, entry| {
        rank -= 1;
        let uuid = r.required(entry, "pack_id").and_then(|id| r.name(id))?.text.to_ascii_lowercase();
        let subpack = r.optional(entry, "subpack", Reader::name).map(|name| name.text.to_string());
        Some((uuid, ActivePack { rank, subpack, version: entry.get("version").and_then(version) }))
    })
}

/// Reads `[1, 18, 10]` or `"1.18.10"`.
pub(super) fn engine_version(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Version> {
    version(json).or_else(|| r.expected("a version such as [1, 18, 10]", json))
}

pub(super) fn version(json: &Json<'_>) -> Option<Version> {
    let parts =
        json.one_or_many().iter().map(|part| part.as_number_lit().map(|number| number.value).or(part.text()));
    parts.collect::<Option<Vec<_>>>()?.join(".").parse().ok()
}
