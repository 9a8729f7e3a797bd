//! What the files in each folder of a pack, or of a Java mod, may hold. Letter case never counts.

use super::layout::{FileKind, is_any};
use crate::{
    Dialect,
    pack::file::{Pack, Side, SourceFile},
};

/// The paths of a pack's lists of sounds, and of the events that play them.
const SOUND_DEFINITIONS: &str = "sounds/sound_definitions.json";
pub(in crate::pack) const SOUND_EVENTS: &str = "sounds.json";

/// How much of a pack is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// What entities need in order to be posed.
    Play,
    /// The same and its sounds, for a pack underneath those that are checked.
    Base,
    /// Everything that may hold Molang.
    Check,
}

/// A kind of definition that the game loads from one folder of a resource pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::pack) enum Category {
    Entity,
    Attachable,
    Animation,
    Controller,
    RenderController,
    Geometry,
    Particle,
}

impl Category {
    const FOLDERS: [(Category, &str); 7] = [
        (Self::Entity, "entity"),
        (Self::Attachable, "attachables"),
        (Self::Animation, "animations"),
        (Self::Controller, "animation_controllers"),
        (Self::RenderController, "render_controllers"),
        (Self::Geometry, "models"),
        (Self::Particle, "particles"),
    ];

    pub(in crate::pack) fn folder(self) -> &'static str {
        Self::FOLDERS[self as usize].1
    }

    fn of_folder(folder: &str) -> Option<Self> {
        Self::FOLDERS.iter().find(|entry| entry.1.eq_ignore_ascii_case(folder)).map(|entry| entry.0)
    }
}

/// What a file's place lets it define.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::pack) enum Placement {
    /// Its content decides.
    Free,
    /// The same, for a file that most likely belongs to something else, and need not be JSON.
    Foreign,
    Only(Category),
    /// The game reads it, for something else.
    Other,
    /// The game does not read it.
    Stray,
}

impl Placement {
    pub(in crate::pack) fn admits(self, category: Category) -> bool {
        matches!(self, Self::Free | Self::Foreign) || self == Self::Only(category)
    }

    /// Whether it is a fault if the file is not JSON.
    pub(in crate::pack) fn needs_json(self) -> bool {
        !matches!(self, Self::Foreign | Self::Stray)
    }
}

/// Folders of a pack whose JSON and `.molang` files are passed over, but for a few that `place` names.
const NO_DEFINITIONS: &[&str] = &[
    "textures",
    "texts",
    "sounds",
    "font",
    "ui",
    "fogs",
    "materials",
    "structures",
    "functions",
    "scripts",
    "db",
];

/// Folders of a pack that only a checker has a use for.
const ONLY_CHECKED: &[&str] = &[
    "biomes",
    "items",
    "blocks",
    "features",
    "feature_rules",
    "recipes",
    "spawn_rules",
    "loot_tables",
    "trading",
];

/// Folders of a mod's assets that the Java game reads for itself.
const JAVA_GAME: &[&str] =
    &["blockstates", "lang", "textures", "sounds", "shaders", "font", "atlases", "items", "particles"];

/// Folders in which mods keep animations and models.
const JAVA_MODS: &[&str] = &["animations", "geo", "geckolib", "bedrock", "controller"];

/// The part of `path` below `assets/<mod>/`, if it lies in a folder there.
pub(super) fn below_assets(path: &str) -> Option<&str> {
    let mut rest = path;
    loop {
        let (folder, below) = rest.split_once(['/', '\\'])?;
        if folder.eq_ignore_ascii_case("assets") {
            return Some(below.split_once(['/', '\\'])?.1).filter(|below| below.contains(['/', '\\']));
        }
        rest = below;
    }
}

/// Whether a path that starts outside a source leads into a mod's animations or models.
pub(super) fn leads_into_mod(path: &str) -> bool {
    leads_into(path, JAVA_MODS)
}

/// The same for the folder in which Cobblemon keeps them.
pub(super) fn leads_into_cobblemon(path: &str) -> bool {
    leads_into(path, &["bedrock"])
}

fn leads_into(path: &str, folders: &[&str]) -> bool {
    let parts: Vec<_> = path.split(['/', '\\']).collect();
    parts.array_windows().any(|[assets, _, folder, _]| is_any(assets, &["assets"]) && is_any(folder, folders))
}

/// Whether a file of a Java mod is played by Cobblemon's rules.
pub(in crate::pack) fn is_cobblemons(file: &SourceFile) -> bool {
    let mut folders = below_assets(&file.name).unwrap_or(&file.name).split('/');
    file.pack.is_cobblemons || folders.any(|folder| is_any(folder, &["bedrock"]))
}

/// Whether a file beside a mod's assets is the mod's too.
pub(super) fn is_mod_data(path: &str) -> bool {
    path.split('/').any(|part| is_any(part, &["data", "META-INF"]))
}

/// The placement of the file at `path` from its pack's root, unless it is not worth reading.
/// `has_folders` is whether the game's folders apply.
pub(super) fn place(
    pack: &Pack,
    has_folders: bool,
    (path, kind): (&str, FileKind),
    purpose: Purpose,
) -> Option<Placement> {
    if kind == FileKind::Material {
        return path.split_once('/').filter(|it| is_any(it.0, &["materials"])).map(|_| Placement::Other);
    }
    if kind == FileKind::Script {
        return (purpose == Purpose::Check && pack.side == Side::Behavior).then_some(Placement::Other);
    }
    if purpose != Purpose::Play && is_any(path, &[SOUND_DEFINITIONS, SOUND_EVENTS]) {
        return Some(Placement::Other);
    }
    // A client has a use for the properties of a behaviour pack's entities.
    let is_entity = || path.split_once('/').is_some_and(|it| is_any(it.0, &["entities"]));
    if purpose != Purpose::Check && (kind == FileKind::Molang || pack.side != Side::Resources && !is_entity())
    {
        return None;
    }
    let below = below_assets(path).filter(|_| !has_folders);
    let folder = below.unwrap_or(path).split_once('/').map_or("", |(folder, _)| folder);
    if pack.dialect == Dialect::Java || below.is_some() {
        let is_likely = below.is_none() || path.split('/').any(|part| is_any(part, JAVA_MODS));
        let is_games =
            is_any(folder, JAVA_GAME) || path.contains("models/item/") || path.contains("models/block/");
        return (is_likely || !is_games).then_some(if is_likely {
            Placement::Free
        } else {
            Placement::Foreign
        });
    }
    let is_only_checked = is_any(folder, ONLY_CHECKED);
    if is_any(folder, NO_DEFINITIONS) || is_only_checked && purpose != Purpose::Check {
        return None;
    }
    Some(match Category::of_folder(folder) {
        _ if !has_folders || pack.side != Side::Resources => Placement::Free,
        Some(category) => Placement::Only(category),
        None if is_only_checked || folder.is_empty() && purpose == Purpose::Check => Placement::Other,
        None => Placement::Stray,
    })
}
