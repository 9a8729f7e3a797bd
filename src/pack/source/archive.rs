//! Zip archives, and how much of the outermost one each of their entries takes.

use std::io::{Cursor, Read, Seek, SeekFrom};

use zip::ZipArchive;

use super::{
    container::{Refusal, fill},
    layout::Entry,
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

/// Steps to start unpacking an entry.
const UNPACK_STEPS: usize = 4096;

/// What an outermost archive has cost so far, with the archives inside it.
#[derive(Default)]
pub(super) struct ArchiveTotals {
    bytes: u64,
    entries: usize,
}

pub(super) trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// An archive that is not open yet.
pub(super) struct ArchiveBytes<'a> {
    reader: Box<dyn ReadSeek + 'a>,
    /// The bytes of the outermost archive that each byte of this one takes, 1 at most.
    density: f64,
    /// Memory that is counted as kept, and is freed with the archive.
    pub(super) held: usize,
}

impl<'a> ArchiveBytes<'a> {
    pub(super) fn outermost(reader: impl ReadSeek + 'a) -> Self {
        Self { reader: Box::new(reader), density: 1.0, held: 0 }
    }

    /// An archive that was unpacked from `packed` bytes of the outermost one.
    pub(super) fn nested(bytes: Vec<u8>, packed: u64, meter: &FileMeter<'_>) -> Result<Self, Refusal> {
        // Opening it reads the whole directory before the entries can be counted. It copies their
        // names, and listing copies them again.
        let most_entries = bytes.array_windows().filter(|&at| at == DIRECTORY_RECORD_SIGNATURE).count();
        let names = bytes.len().min(most_entries.saturating_mul(u16::MAX.into()));
        let directory = most_entries.saturating_mul(OPEN_ENTRY_BYTES).saturating_add(2 * names);
        meter.keep(directory);
        Refusal::unless_affordable(meter)?;
        let (held, density) = (bytes.len() + directory, (packed as f64 / bytes.len() as f64).min(1.0));
        Ok(Self { reader: Box::new(Cursor::new(bytes)), density, held })
    }

    pub(super) fn open(
        mut self,
        limits: &Limits,
        totals: &mut ArchiveTotals,
    ) -> Result<Archive<'a>, Refusal> {
        let unclaimed = self.reader.seek(SeekFrom::End(0))?;
        let zip = ZipArchive::new(self.reader)?;
        totals.entries += zip.len();
        if totals.entries > limits.archive_entries {
            let message = format!(
                "the archive has more than {} entries (limit `archive_entries`)",
                limits.archive_entries
            );
            return Err(Refusal::past_limit(message).fatal());
        }
        Ok(Archive { zip, unclaimed, density: self.density })
    }
}

/// An open archive.
pub(super) struct Archive<'a> {
    zip: ZipArchive<Box<dyn ReadSeek + 'a>>,
    /// Packed bytes that no entry has used. Entries that share bytes run out of them.
    unclaimed: u64,
    /// As in [`ArchiveBytes`].
    density: f64,
}

impl Archive<'_> {
    pub(super) fn entries(&self) -> Vec<Entry> {
        let names = self.zip.file_names().zip(self.zip.file_names_raw());
        let names = names.map(|(decoded, raw)| decoded.unwrap_or_else(|_| String::from_utf8_lossy(raw)));
        names.enumerate().filter_map(|(index, path)| Entry::new(index, &path)).collect()
    }

    /// The bytes of the outermost archive that so many of this one take.
    pub(super) fn packed(&self, bytes: u64) -> u64 {
        (bytes as f64 * self.density) as u64
    }

    /// Marks an entry's bytes as used, and gives how many of the outermost archive's they are.
    pub(super) fn claim(&mut self, index: usize, budget: &Budget<'_>) -> Result<u64, Refusal> {
        let size = self.zip.by_index_raw(index)?.compressed_size();
        let overlap = || Refusal::unreadable("the archive's entries overlap").fatal();
        self.unclaimed = self.unclaimed.checked_sub(size).ok_or_else(overlap)?;
        let packed = self.packed(LOCAL_HEADER_BYTES + size);
        if !budget.count_decompressor(packed) {
            let message = "it is left out, as the archives have too many tiny files (limit `load_reserve`)";
            return Err(Refusal::past_limit(message.into()));
        }
        Ok(packed)
    }

    /// Unpacks an entry of at most `max` bytes.
    pub(super) fn unpack(
        &mut self,
        index: usize,
        max: u64,
        meter: &FileMeter<'_>,
        totals: &mut ArchiveTotals,
    ) -> Result<Vec<u8>, Refusal> {
        meter.work(UNPACK_STEPS);
        Refusal::unless_affordable(meter)?;
        let file = self.zip.by_index(index)?;
        if file.is_symlink() {
            return Err(Refusal::unreadable("it is a link inside an archive"));
        }
        let most = meter.limits.archive_bytes;
        let (size, left) = (file.size(), most.saturating_sub(totals.bytes));
        let mut bytes = Vec::new();
        let outcome = fill(&mut bytes, file.take(left.saturating_add(1)), size, max, meter);
        totals.bytes += bytes.len() as u64;
        if totals.bytes > most {
            let message = format!("the archive unpacks to more than {most} bytes (limit `archive_bytes`)");
            return Err(Refusal::past_limit(message).fatal());
        }
        outcome.map(|()| bytes)
    }
}
