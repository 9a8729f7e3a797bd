//! Where packs come from, and the reading of the files that matter.

mod archive;
mod brarchive;
mod container;
mod folder;
mod folders;
mod gather;
mod handle;
mod images;
mod layout;
mod listing;
mod raw;
mod reader;
mod refusal;
#[cfg(test)]
mod tests;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

pub(crate) use folders::Purpose;
pub(super) use folders::SOUND_EVENTS;
pub(in crate::pack) use folders::is_cobblemons;
pub(super) use folders::{Category, Placement};
pub(crate) use gather::pack_around;
pub(super) use gather::{RawPack, gather};
pub(crate) use images::Images;
pub use images::{ImageFormat, TextureFile};
pub(super) use layout::FileKind;
pub(super) use raw::RawFile;

/// Files in memory, each with its path.
type MemoryFiles = Arc<[(String, Vec<u8>)]>;

/// A place to load packs from. Nothing is read until it is loaded, and clones are cheap.
///
/// Each folder with a `manifest.json` is a pack, at any depth, and so is each archive that lies
/// outside those. Files outside every pack form one more, with the latest language version. The
/// packs of one source are stacked in the order of their paths, or as their world lists them.
///
/// ```
/// use molang_jit::pack::PackSource;
///
/// let on_disk = PackSource::path("packs/mobs.mcpack");
/// let in_memory = PackSource::files("mobs", [("animations/idle.json", r#"{"animations": {}}"#)]);
/// ```
#[derive(Clone)]
pub struct PackSource {
    name: Arc<str>,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Path(PathBuf),
    /// The archive is the one file.
    Archive(MemoryFiles),
    Files(MemoryFiles),
}

impl PackSource {
    /// A folder, one loose JSON file, or an archive: `.mcpack`, `.mcaddon`, `.mcworld`, `.mctemplate`,
    /// `.jar` or `.zip`. Nothing is unpacked to disk.
    pub fn path(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self { name: path.to_string_lossy().into(), content: Content::Path(path.into()) }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// A folder whose path may be empty.
    fn folder(path: &Path) -> Self {
        Self { name: path.to_string_lossy().into(), content: Content::Path(path.join(".")) }
    }

    /// The bytes of such an archive. Problems call it `name`.
    pub fn archive(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: Content::Archive([(String::new(), bytes.into())].into()) }
    }

    /// Files in memory, each with its relative path. Problems call them `name`.
    pub fn files<P: Into<String>, B: Into<Vec<u8>>>(
        name: &str,
        files: impl IntoIterator<Item = (P, B)>,
    ) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect();
        Self { name: name.into(), content: Content::Files(files) }
    }
}

impl fmt::Debug for PackSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PackSource").field(&self.name).finish()
    }
}
