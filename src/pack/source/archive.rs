//! Zip archives, and how much of the outermost one each of their entries takes.

use std::{
    io::{Cursor, Seek, SeekFrom},
    path::Path,
    sync::Arc,
};

use zip::{ZipArchive, result::ZipError};

use super::{
    MemoryFiles,
    handle::{Handle, Size},
    layout::Entry,
    reader::{ArchiveReader, Member},
    refusal::Refusal,
};
use crate::{
    Limits,
    pack::budget::{Budget, FileMeter},
};

/// The least that an archive spends on an entry: before its data, and in the directory at its end.
pub(super) const LOCAL_HEADER_BYTES: u64 = 30;
pub(super) const DIRECTORY_RECORD_BYTES: u64 = 46;
const DIRECTORY_RECORD_SIGNATURE: &[u8; 4] = b"PK\x01\x02";

/// Bytes of memory that an open archive takes for each entry, besides the name.
const OPEN_ENTRY_BYTES: usize = 384;

pub(super) type Zip = ZipArchive<ArchiveReader>;

/// What an outermost archive has cost so far, with the archives inside it.
#[derive(Default)]
pub(super) struct ArchiveTotals {
    bytes: u64,
    entries: usize,
}

/// An archive that is not open yet.
pub(super) struct ArchiveBytes {
    reader: ArchiveReader,
    /// The bytes of the outermost archive that each byte of this one takes, 1 at most.
    density: f64,
}

impl ArchiveBytes {
    pub(super) fn on_disk(path: Arc<Path>) -> Self {
        Self { reader: ArchiveReader::Disk(path, None), density: 1.0 }
    }

    pub(super) fn in_memory(files: MemoryFiles, index: usize) -> Self {
        Self { reader: ArchiveReader::Memory(Cursor::new(Member(files, index))), density: 1.0 }
    }

    /// An archive that was unpacked from `packed` bytes of the outermost one.
    pub(super) fn nested(bytes: Vec<u8>, packed: u64, meter: &FileMeter<'_>) -> Result<Self, Refusal> {
        // Opening it reads the whole directory before the entries can be counted. It copies their
        // names, and listing copies them again.
        let most_entries = bytes.array_windows().filter(|&at| at == DIRECTORY_RECORD_SIGNATURE).count();
        let names = bytes.len().min(most_entries.saturating_mul(u16::MAX.into()));
        meter.keep(most_entries.saturating_mul(OPEN_ENTRY_BYTES).saturating_add(2 * names));
        Refusal::unless_affordable(meter)?;
        let density = (packed as f64 / bytes.len() as f64).min(1.0);
        Ok(Self { density, ..Self::in_memory([(String::new(), bytes)].into(), 0) })
    }

    pub(super) fn open(mut self, limits: &Limits, totals: &mut ArchiveTotals) -> Result<Archive, Refusal> {
        let unclaimed = self.reader.seek(SeekFrom::End(0))?;
        let zip = ZipArchive::new(self.reader).map_err(|error| match error {
            ZipError::InvalidArchive(_) => Refusal::unreadable("it is not a zip archive, or cut short"),
            other => other.into(),
        })?;
        totals.entries += zip.len();
        if totals.entries > limits.archive_entries {
            let message = format!(
                "the archive has more than {} entries (limit `archive_entries`)",
                limits.archive_entries
            );
            return Err(Refusal::past_limit(message).fatal());
        }
        // The clone holds no file open.
        Ok(Archive { zip: Arc::new(zip.clone()), unclaimed, density: self.density })
    }
}

/// An open archive.
pub(super) struct Archive {
    zip: Arc<Zip>,
    /// Packed bytes that no entry has used. Entries that share bytes run out of them.
    unclaimed: u64,
    /// As in [`ArchiveBytes`].
    density: f64,
}

impl Archive {
    pub(super) fn entries(&self) -> Vec<Entry> {
        let names = self.zip.file_names().zip(self.zip.file_names_raw());
        let names = names.map(|(decoded, raw)| decoded.unwrap_or_else(|_| String::from_utf8_lossy(raw)));
        names.enumerate().filter_map(|(index, path)| Entry::new(index, &path)).collect()
    }

    /// The bytes of the outermost archive that so many of this one take.
    pub(super) fn packed(&self, bytes: u64) -> u64 {
        (bytes as f64 * self.density) as u64
    }

    /// Marks an entry's bytes as used. One that is larger than `max` will not be unpacked.
    pub(super) fn claim(
        &mut self,
        index: usize,
        max: u64,
        budget: &Budget<'_>,
        totals: &mut ArchiveTotals,
    ) -> Result<Handle, Refusal> {
        let (handle, overlap) =
            (self.handle(index)?, || Refusal::unreadable("the archive's entries overlap").fatal());
        let (size, own) = (handle.size()?, self.zip.by_index_data(index)?.compressed_size());
        self.unclaimed = self.unclaimed.checked_sub(own).ok_or_else(overlap)?;
        if !budget.count_decompressor(size.packed) {
            let message = "it is left out, as the archives have too many tiny files (limit `load_reserve`)";
            return Err(Refusal::past_limit(message.into()));
        }
        let most = budget.limits.archive_bytes;
        totals.bytes = totals.bytes.saturating_add(if size.bytes <= max { size.bytes } else { 0 });
        if totals.bytes > most {
            let message = format!("the archive unpacks to more than {most} bytes (limit `archive_bytes`)");
            return Err(Refusal::past_limit(message).fatal());
        }
        Ok(handle)
    }

    pub(super) fn handle(&self, index: usize) -> Result<Handle, Refusal> {
        let entry = self.zip.by_index_data(index)?;
        if entry.is_symlink() {
            return Err(Refusal::unreadable("it is a link inside an archive"));
        }
        let packed = self.packed(entry.compressed_size().saturating_add(LOCAL_HEADER_BYTES));
        Ok(Handle::Zipped(self.zip.clone(), index, Size { bytes: entry.size(), packed }))
    }
}
