//! The numbered files of a folder, an archive or a list in memory.

use std::path::{Path, PathBuf};

use super::{
    Images, MemoryFiles,
    archive::{Archive, ArchiveBytes, ArchiveTotals, DIRECTORY_RECORD_BYTES},
    handle::Handle,
    layout::Entry,
    refusal::Refusal,
};
use crate::pack::{budget::Budget, file::Pack};

pub(super) enum Container<'a> {
    Folder { root: &'a Path, files: Vec<PathBuf>, is_whole: bool },
    Memory(&'a MemoryFiles),
    Archive(Archive),
}

impl Container<'_> {
    pub(super) fn entries(&self) -> Vec<Entry> {
        match self {
            Self::Folder { files, .. } => files
                .iter()
                .enumerate()
                .filter_map(|(index, path)| Entry::new(index, &path.to_string_lossy()))
                .collect(),
            Self::Memory(files) => {
                files.iter().enumerate().filter_map(|(index, (path, _))| Entry::new(index, path)).collect()
            }
            Self::Archive(archive) => archive.entries(),
        }
    }

    /// The bytes of the source that listing `entries` takes, as if it were packed.
    pub(super) fn packed_listing(&self, entries: &[Entry]) -> u64 {
        let bytes: u64 = entries.iter().map(|entry| DIRECTORY_RECORD_BYTES + entry.path.len() as u64).sum();
        match self {
            Self::Archive(archive) => archive.packed(bytes),
            _ => bytes,
        }
    }

    /// Counts a file of at most `max` bytes as one that will be read, and gives the way to do so.
    pub(super) fn claim(
        &mut self,
        index: usize,
        max: u64,
        budget: &Budget<'_>,
        totals: &mut ArchiveTotals,
    ) -> Result<Handle, Refusal> {
        match self {
            Self::Folder { root, files, .. } => Ok(Handle::Disk(root.join(&files[index]).into())),
            Self::Memory(files) => Ok(Handle::Memory(files.clone(), index)),
            Self::Archive(archive) => archive.claim(index, max, budget, totals),
        }
    }

    /// The images among the `entries` of the pack at `root`. Each is counted only when it is read.
    pub(super) fn images(&self, pack: &Pack, root: &str, entries: &[Entry]) -> Images {
        let handle = |entry: &Entry| match self {
            Self::Memory(files) => Some(Handle::Memory(MemoryFiles::clone(files), entry.index)),
            Self::Archive(archive) => archive.handle(entry.index).ok(),
            Self::Folder { .. } => None,
        };
        let listed = |entry: &Entry| Some((entry.path.to_ascii_lowercase(), handle(entry)?));
        let images = entries.iter().filter(|entry| entry.kind.may_hold_image());
        match self {
            // The folder around a loose file may be anything, and is not searched.
            Self::Folder { root: folder, is_whole: true, .. } => {
                Images::on_disk(pack.name.clone(), folder.join(root))
            }
            _ => Images::listed(pack.name.clone(), images.filter_map(listed).collect()),
        }
    }

    /// Opens a file that is itself an archive, to which `file_bytes` does not apply.
    pub(super) fn open(
        &mut self,
        index: usize,
        budget: &mut Budget<'_>,
        totals: &mut ArchiveTotals,
    ) -> Result<ArchiveBytes, Refusal> {
        let handle = self.claim(index, u64::MAX, budget, totals)?;
        let size = handle.size()?;
        match handle {
            Handle::Disk(path) => Ok(ArchiveBytes::on_disk(path)),
            Handle::Memory(files, index) => Ok(ArchiveBytes::in_memory(files, index)),
            _ => budget.spend(size.packed, |meter| {
                ArchiveBytes::nested(handle.read(size, u64::MAX, meter)?, size.packed, meter)
            }),
        }
    }
}
