//! Sorts a list of paths into packs. Letter case never counts.

use std::cmp::Ordering;

use hashbrown::HashMap;

use super::images::EXTENSIONS;

/// What a file's name says that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::pack) enum FileKind {
    Json,
    Molang,
    Archive,
    Brarchive,
    Material,
    Image,
    /// A behaviour pack's JavaScript or commands.
    Script,
}

impl FileKind {
    pub(super) fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            extension if is_any(extension, &["json"]) => Some(Self::Json),
            extension if is_any(extension, &["molang"]) => Some(Self::Molang),
            extension if is_any(extension, &["mcpack", "mcaddon", "mcworld", "mctemplate", "jar", "zip"]) => {
                Some(Self::Archive)
            }
            extension if is_any(extension, &["brarchive"]) => Some(Self::Brarchive),
            extension if is_any(extension, &["material"]) => Some(Self::Material),
            extension if is_any(extension, &["js", "ts", "mcfunction"]) => Some(Self::Script),
            extension if is_any(extension, &EXTENSIONS.map(|it| it.0)) => Some(Self::Image),
            _ => None,
        }
    }

    pub(super) fn is_text(self) -> bool {
        matches!(self, Self::Json | Self::Molang | Self::Material | Self::Script)
    }

    pub(super) fn may_hold_image(self) -> bool {
        matches!(self, Self::Image | Self::Brarchive)
    }
}

/// A file that may matter.
pub(super) struct Entry {
    /// Its number in its container.
    pub(super) index: usize,
    /// With `/` between its parts.
    pub(super) path: String,
    pub(super) kind: FileKind,
}

impl Entry {
    /// Gives `None` for litter, and for files of other kinds.
    pub(super) fn new(index: usize, path: &str) -> Option<Self> {
        let kind = FileKind::of(path)?;
        let parts: Vec<&str> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        (!parts.iter().any(|part| is_litter(part))).then(|| Self { index, path: parts.join("/"), kind })
    }

    fn is_manifest(&self) -> bool {
        let mut parts = self.path.rsplit('/');
        parts.next().is_some_and(|name| is_any(name, &["manifest.json"]))
            && !parts.any(|part| is_any(part, &["subpacks"]))
    }

    /// The memory that the entry takes, with its part in [`split_into_packs`] and in the file or
    /// pack that it becomes. The name of either may start with `prefix_bytes` of its container's.
    pub(super) fn bytes(&self, prefix_bytes: usize) -> usize {
        const RECORD_BYTES: usize = 256;
        const FOLDER_BYTES: usize = 128;
        let folders = if self.is_manifest() { self.path.matches('/').count() } else { 0 };
        RECORD_BYTES + prefix_bytes + 3 * self.path.len() + FOLDER_BYTES * folders
    }

    /// Whether it is a world's list of its resource packs.
    pub(super) fn is_world_list(&self) -> bool {
        self.path.rsplit('/').next().is_some_and(|name| is_any(name, &["world_resource_packs.json"]))
    }

    /// `subpacks/<name>`, if its path starts so.
    pub(super) fn subpack_root(&self) -> Option<&str> {
        let (folder, rest) = self.path.split_once('/')?;
        let (name, _) = rest.split_once('/').filter(|_| is_any(folder, &["subpacks"]))?;
        Some(&self.path[..folder.len() + 1 + name.len()])
    }
}

/// Sorts the files of a pack so that the last counts. Those of `models/entity` beat the older ones beside it.
pub(super) fn file_order(path: &str) -> (bool, String, String) {
    let lower = path.to_ascii_lowercase();
    (lower.starts_with("models/entity/"), lower, path.to_owned())
}

/// Sorts packs by their paths, with runs of digits as numbers, as the layers of the game's own need.
fn pack_order(a: &str, b: &str) -> Ordering {
    fn runs(manifest: &str) -> impl Iterator<Item = &[u8]> {
        let (folder, _) = manifest.rsplit_once('/').unwrap_or_default();
        folder.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit())
    }
    fn key(run: &[u8]) -> (u8, usize, &[u8]) {
        if run[0].is_ascii_digit() { (b'0', run.len(), run) } else { (run[0].to_ascii_lowercase(), 0, &[]) }
    }
    runs(a).map(key).cmp(runs(b).map(key))
}

/// Whether a file or folder is hidden, or was left by a tool.
pub(super) fn is_litter(name: &str) -> bool {
    name.starts_with('.') || is_any(name, &["__MACOSX", "node_modules"])
}

pub(super) fn is_any(name: &str, names: &[&str]) -> bool {
    names.iter().any(|other| name.eq_ignore_ascii_case(other))
}

/// The files of one pack, with paths from its root.
#[derive(Default)]
pub(super) struct PackLayout {
    pub(super) root: String,
    pub(super) manifest: Option<Entry>,
    /// The manifest of the pack that it is a part of, outside its container.
    pub(super) outer: Option<Entry>,
    pub(super) files: Vec<Entry>,
}

/// Gives each file to the nearest manifest above it. The pack at the top comes first, and is there
/// even if it has no manifest or files. Packs and files are in the order of their paths.
pub(super) fn split_into_packs(mut entries: Vec<Entry>) -> Vec<PackLayout> {
    crate::sort::by_cached_key(&mut entries, |entry| (entry.path.to_ascii_lowercase(), entry.path.clone()));
    let (mut manifests, files): (Vec<_>, Vec<_>) = entries.into_iter().partition(Entry::is_manifest);
    crate::sort::by(&mut manifests, |a, b| pack_order(&a.path, &b.path));
    let mut packs = vec![PackLayout::default()];
    let mut roots = Roots::default();
    for mut manifest in manifests {
        let root = manifest.path.rsplit_once('/').map_or("", |(root, _)| root).to_owned();
        let pack = roots.add(&manifest.path, packs.len());
        if !root.is_empty() {
            manifest.path.drain(..=root.len());
        }
        if pack == packs.len() {
            packs.push(PackLayout { root, ..PackLayout::default() });
        }
        packs[pack].manifest = Some(manifest);
    }
    for mut file in files {
        let (pack, root_len) = roots.nearest(&file.path);
        file.path.drain(..root_len);
        packs[pack].files.push(file);
    }
    packs
}

/// A tree of the folders that lead to manifests, so that a look-up is linear in its path. Node 0 is
/// the top folder, which is always the root of pack 0.
#[derive(Default)]
struct Roots {
    children: HashMap<(usize, String), usize>,
    pack_at: HashMap<usize, usize>,
}

impl Roots {
    /// The pack whose root holds this manifest, which is `new_pack` if there was none.
    fn add(&mut self, manifest: &str, new_pack: usize) -> usize {
        let node = folders(manifest).fold(0, |node, folder| {
            let fresh = self.children.len() + 1;
            *self.children.entry((node, folder)).or_insert(fresh)
        });
        if node == 0 { 0 } else { *self.pack_at.entry(node).or_insert(new_pack) }
    }

    /// The pack that holds a file, and the bytes of the path that lead to its root.
    fn nearest(&self, path: &str) -> (usize, usize) {
        let (mut node, mut walked, mut nearest) = (0, 0, (0, 0));
        for folder in folders(path) {
            walked += folder.len() + 1;
            let Some(&child) = self.children.get(&(node, folder)) else { break };
            node = child;
            nearest = self.pack_at.get(&node).map_or(nearest, |&pack| (pack, walked));
        }
        nearest
    }
}

fn folders(path: &str) -> impl Iterator<Item = String> {
    path.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/')).map(str::to_ascii_lowercase)
}
