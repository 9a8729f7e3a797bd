//! A file that any thread can read, as often as it likes. Its stated size is counted before it is
//! read, and a file that turns out larger is refused.

use std::{fs::File, io::Read, ops::Range, path::Path, sync::Arc};

use super::{
    MemoryFiles,
    archive::{LOCAL_HEADER_BYTES, Zip},
    refusal::Refusal,
};
use crate::pack::budget::{FileMeter, clamp};

/// How much smaller a file that is not in an archive is taken to be if it were packed.
const NOMINAL_PACKING: u64 = 4;

/// Steps to start unpacking an entry.
const UNPACK_STEPS: usize = 4096;

#[derive(Clone, Copy)]
pub(in crate::pack) struct Size {
    pub(super) bytes: u64,
    /// The bytes that it takes of the outermost archive, or would if it were in one.
    pub(in crate::pack) packed: u64,
}

#[derive(Clone)]
pub(super) enum Handle {
    Disk(Arc<Path>),
    Memory(MemoryFiles, usize),
    Zipped(Arc<Zip>, usize, Size),
    /// Part of a `.brarchive`, with its packed size.
    Part(Arc<Vec<u8>>, Range<usize>, u64),
}

impl Handle {
    /// Pipes and devices are refused here, since opening one may block.
    pub(super) fn size(&self) -> Result<Size, Refusal> {
        let plain = |bytes| Size { bytes, packed: LOCAL_HEADER_BYTES + bytes / NOMINAL_PACKING };
        match self {
            Self::Disk(path) => match path.metadata()? {
                metadata if metadata.is_file() => Ok(plain(metadata.len())),
                _ => Err(Refusal::unreadable("it is not a regular file")),
            },
            Self::Memory(files, index) => Ok(plain(files[*index].1.len() as u64)),
            Self::Zipped(.., size) => Ok(*size),
            Self::Part(_, range, packed) => Ok(Size { bytes: range.len() as u64, packed: *packed }),
        }
    }

    /// The bytes, which count as kept, if there are at most `max`.
    pub(super) fn read(&self, size: Size, max: u64, meter: &FileMeter<'_>) -> Result<Vec<u8>, Refusal> {
        if size.bytes > max {
            return Err(Refusal::past_limit(format!(
                "the file is larger than {max} bytes (limit `file_bytes`)"
            )));
        }
        meter.keep(clamp(size.bytes));
        meter.work(if matches!(self, Self::Zipped(..)) { UNPACK_STEPS } else { 0 });
        Refusal::unless_affordable(meter)?;
        match self {
            Self::Disk(path) => read_all(File::open(path)?, size.bytes),
            Self::Memory(files, index) => Ok(files[*index].1.clone()),
            Self::Zipped(zip, index, _) => read_all(Zip::clone(zip).by_index(*index)?, size.bytes),
            Self::Part(bytes, range, _) => Ok(bytes[range.clone()].to_vec()),
        }
    }
}

fn read_all(from: impl Read, stated_size: u64) -> Result<Vec<u8>, Refusal> {
    /// The most that is allocated on a stated size's word.
    const MAX_RESERVED: u64 = 1 << 20;
    let mut bytes = Vec::with_capacity(stated_size.min(MAX_RESERVED) as usize);
    from.take(stated_size.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > stated_size {
        return Err(Refusal::unreadable("it is larger than its stated size"));
    }
    bytes.shrink_to_fit();
    Ok(bytes)
}
