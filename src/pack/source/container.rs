//! Bounded reads from folders, archives and memory. A file's stated size is counted before it is
//! read, and a file that turns out larger is refused.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use zip::result::ZipError;

use super::{
    archive::{Archive, ArchiveBytes, ArchiveTotals, DIRECTORY_RECORD_BYTES, LOCAL_HEADER_BYTES},
    layout::Entry,
};
use crate::pack::{
    ProblemCode,
    budget::{Budget, Cost, FileMeter, clamp},
};

/// How much smaller a file that is not in an archive is taken to be if it were packed.
const NOMINAL_PACKING: u64 = 4;

/// Why something was not read.
pub(super) struct Refusal {
    pub(super) code: ProblemCode,
    pub(super) message: String,
    /// Whether it costs the outermost archive, and not just one file.
    pub(super) is_fatal: bool,
}

impl Refusal {
    pub(super) fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self { code: ProblemCode::Unreadable, message: format!("cannot be read: {cause}"), is_fatal: false }
    }

    pub(super) fn past_limit(message: String) -> Self {
        Self { code: ProblemCode::LimitExceeded, message, is_fatal: false }
    }

    /// Passes if `meter` has afforded all so far.
    pub(super) fn unless_affordable(meter: &FileMeter<'_>) -> Result<(), Self> {
        if meter.is_spent() { Err(Self::past_limit(meter.refusal())) } else { Ok(()) }
    }

    pub(super) fn fatal(self) -> Self {
        Self { is_fatal: true, ..self }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::unreadable(error)
    }
}

impl From<ZipError> for Refusal {
    fn from(error: ZipError) -> Self {
        Self::unreadable(error)
    }
}

/// Numbered files.
pub(super) enum Container<'a> {
    Folder { root: &'a Path, files: Vec<PathBuf> },
    Memory(&'a [(String, Vec<u8>)]),
    Archive(Archive<'a>),
}

impl<'a> Container<'a> {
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

    /// Reads a file of at most `file_bytes`. Gives its bytes, which count as kept, and what is left
    /// of its allowance.
    pub(super) fn read(
        &mut self,
        index: usize,
        budget: &mut Budget<'_>,
        totals: &mut ArchiveTotals,
    ) -> Result<(Vec<u8>, Cost), Refusal> {
        let max = budget.limits.file_bytes;
        let mut read_plain = |from: &mut dyn Read, size: u64| {
            metered(budget, LOCAL_HEADER_BYTES + size / NOMINAL_PACKING, |meter| {
                let mut bytes = Vec::new();
                fill(&mut bytes, from, size, max, meter).map(|()| bytes)
            })
        };
        match self {
            Self::Folder { root, files } => {
                let (mut file, size) = open_regular(&root.join(&files[index]))?;
                read_plain(&mut file, size)
            }
            Self::Memory(files) => read_plain(&mut &*files[index].1, files[index].1.len() as u64),
            Self::Archive(archive) => {
                let packed = archive.claim(index, budget)?;
                metered(budget, packed, |meter| archive.unpack(index, max, meter, totals))
            }
        }
    }

    /// Opens a file that is itself an archive, to which `file_bytes` does not apply.
    pub(super) fn open(
        &mut self,
        index: usize,
        budget: &mut Budget<'_>,
        totals: &mut ArchiveTotals,
    ) -> Result<ArchiveBytes<'a>, Refusal> {
        match self {
            Self::Folder { root, files } => {
                Ok(ArchiveBytes::outermost(io::BufReader::new(open_regular(&root.join(&files[index]))?.0)))
            }
            &mut Self::Memory(files) => Ok(ArchiveBytes::outermost(io::Cursor::new(&files[index].1))),
            Self::Archive(archive) => {
                let packed = archive.claim(index, budget)?;
                let unpack = |meter: &FileMeter<'_>| {
                    ArchiveBytes::nested(archive.unpack(index, u64::MAX, meter, totals)?, packed, meter)
                };
                Ok(metered(budget, packed, unpack)?.0)
            }
        }
    }
}

/// Runs `read` on the allowance of `packed_bytes`, and gives what is left of that too.
fn metered<T>(
    budget: &mut Budget<'_>,
    packed_bytes: u64,
    read: impl FnOnce(&FileMeter<'_>) -> Result<T, Refusal>,
) -> Result<(T, Cost), Refusal> {
    let meter = budget.meter(budget.allowance(packed_bytes));
    let outcome = read(&meter);
    if outcome.is_err() {
        meter.discard();
    }
    let left = budget.settle(&meter);
    Ok((outcome?, left))
}

/// Reads a file that states a size of at most `max`, and leaves what it got in `bytes` even if it fails.
pub(super) fn fill(
    bytes: &mut Vec<u8>,
    from: impl Read,
    stated_size: u64,
    max: u64,
    meter: &FileMeter<'_>,
) -> Result<(), Refusal> {
    /// The most that is allocated on a stated size's word.
    const MAX_RESERVED: u64 = 1 << 20;
    if stated_size > max {
        return Err(Refusal::past_limit(format!("the file is larger than {max} bytes (limit `file_bytes`)")));
    }
    meter.keep(clamp(stated_size));
    Refusal::unless_affordable(meter)?;
    bytes.reserve_exact(stated_size.min(MAX_RESERVED) as usize);
    from.take(stated_size.saturating_add(1)).read_to_end(bytes)?;
    if bytes.len() as u64 > stated_size {
        return Err(Refusal::unreadable("it is larger than its stated size"));
    }
    bytes.shrink_to_fit();
    Ok(())
}

/// Opens a file and gives its size. Pipes and devices are refused unopened, since opening may block.
fn open_regular(path: &Path) -> Result<(File, u64), Refusal> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(Refusal::unreadable("it is not a regular file"));
    }
    Ok((File::open(path)?, metadata.len()))
}
