//! The archives in which the game keeps each folder of an optimised pack, `__brarchive/<folder>.brarchive`.
//!
//! One has eight fixed bytes, a count of entries and the version 1. Each entry is the length of its
//! name, 247 bytes for that, an offset and a size. The data follows, and offsets count from its start.
//! Numbers are little-endian, and have 32 bits.

use std::{borrow::Cow, sync::Arc};

use super::{handle::Handle, layout::Entry, refusal::Refusal};
use crate::pack::budget::FileMeter;

const MAGIC: [u8; 8] = [0x7d, 0x27, 0x25, 0xb1, 0xa0, 0x52, 0x70, 0x26];
const HEADER_BYTES: usize = 16;
const ENTRY_BYTES: usize = 256;
const NAME_BYTES: usize = 247;

/// The folder that the file at this path from a pack's root stands for.
pub(super) fn folder(path: &str) -> Option<&str> {
    let (first, rest) = path.split_once('/')?;
    first.eq_ignore_ascii_case("__brarchive").then(|| Some(rest.rsplit_once('.')?.0))?
}

/// A file that the archive lists, and the way to read it unless its place is wrong.
pub(super) type Listed = (Entry, Result<Handle, Refusal>);

/// The files of an archive of `packed` bytes, with their paths from the pack's root.
pub(super) fn list(
    folder: &str,
    bytes: Vec<u8>,
    packed: u64,
    meter: &FileMeter<'_>,
) -> Result<Vec<Listed>, Refusal> {
    let (bytes, faulty) = (Arc::new(bytes), || Refusal::unreadable("it is not a `.brarchive`, or cut short"));
    let number = |bytes: &[u8]| bytes.first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes) as usize);
    let (header, rest) =
        bytes.split_at_checked(HEADER_BYTES).filter(|it| it.0[..8] == MAGIC).ok_or_else(faulty)?;
    if number(&header[12..]) != 1 {
        return Err(Refusal::unreadable(format!(
            "its version is {}, and only 1 is known",
            number(&header[12..])
        )));
    }
    let records = rest.as_chunks::<ENTRY_BYTES>().0.get(..number(&header[8..])).ok_or_else(faulty)?;
    let data = HEADER_BYTES + records.len() * ENTRY_BYTES;
    // Entries may share their data, and then share its allowance.
    let size = |record: &[u8; ENTRY_BYTES]| number(&record[ENTRY_BYTES - 4..]);
    let total: u64 = records.iter().map(|record| (ENTRY_BYTES + size(record).min(bytes.len())) as u64).sum();

    let mut files = Vec::new();
    // A file with no size lies loose in its folder.
    for record in records.iter().filter(|record| size(record) > 0) {
        let name: Cow<'_, str> =
            String::from_utf8_lossy(record[1..=NAME_BYTES].get(..record[0].into()).ok_or_else(faulty)?);
        let Some(entry) = Entry::new(files.len(), &format!("{folder}/{name}")) else { continue };
        meter.keep(entry.bytes(0));
        Refusal::unless_affordable(meter)?;
        let start = data.saturating_add(number(&record[1 + NAME_BYTES..]));
        let range = start..start.saturating_add(size(record));
        let share = (packed as f64 * (ENTRY_BYTES + range.len()) as f64 / total as f64) as u64;
        let handle = match range.end <= bytes.len() {
            true => Ok(Handle::Part(bytes.clone(), range, share)),
            false => Err(Refusal::unreadable("its `.brarchive` is cut short")),
        };
        files.push((entry, handle));
    }
    Ok(files)
}
