//! Bounded reads from folders, archives and memory. A stated size is never trusted to be enough:
//! the bytes that come out are what count.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use zip::{ZipArchive, result::ZipError};

use super::layout::Entry;
use crate::{Limits, pack::ProblemCode};

/// Why something was not read.
pub(super) struct Refusal {
    pub(super) code: ProblemCode,
    pub(super) message: String,
    /// Whether it costs the outermost archive, and not just one file.
    pub(super) is_fatal: bool,
}

impl Refusal {
    fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self { code: ProblemCode::Unreadable, message: format!("cannot be read: {cause}"), is_fatal: false }
    }

    pub(super) fn past_limit(message: String) -> Self {
        Self { code: ProblemCode::LimitExceeded, message, is_fatal: false }
    }

    fn fatal(self) -> Self {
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

/// What an outermost archive has cost so far, with the archives inside it.
#[derive(Default)]
pub(super) struct Spent {
    bytes: u64,
    entries: usize,
}

pub(super) trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// Numbered files.
pub(super) enum Container<'a> {
    Folder {
        root: &'a Path,
        files: Vec<PathBuf>,
    },
    Memory(&'a [(String, Vec<u8>)]),
    Archive {
        zip: ZipArchive<Box<dyn ReadSeek + 'a>>,
        /// Packed bytes that no entry has used. Entries that share bytes run out of them.
        unclaimed: u64,
    },
}

impl<'a> Container<'a> {
    pub(super) fn archive(
        mut bytes: Box<dyn ReadSeek + 'a>,
        limits: &Limits,
        spent: &mut Spent,
    ) -> Result<Self, Refusal> {
        let unclaimed = bytes.seek(SeekFrom::End(0))?;
        let zip = ZipArchive::new(bytes)?;
        spent.entries += zip.len();
        if spent.entries > limits.archive_entries {
            let message = format!(
                "the archive has more than {} entries (limit `archive_entries`)",
                limits.archive_entries
            );
            return Err(Refusal::past_limit(message).fatal());
        }
        Ok(Self::Archive { zip, unclaimed })
    }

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
            Self::Archive { zip, .. } => {
                let names = zip.file_names().zip(zip.file_names_raw());
                let names =
                    names.map(|(decoded, raw)| decoded.unwrap_or_else(|_| String::from_utf8_lossy(raw)));
                names.enumerate().filter_map(|(index, path)| Entry::new(index, &path)).collect()
            }
        }
    }

    /// Reads a file of at most `file_bytes`.
    pub(super) fn read(
        &mut self,
        index: usize,
        limits: &Limits,
        spent: &mut Spent,
    ) -> Result<Vec<u8>, Refusal> {
        self.read_up_to(index, limits.file_bytes, limits, spent)
    }

    /// Opens a file that is itself an archive, to which `file_bytes` does not apply.
    pub(super) fn open(
        &mut self,
        index: usize,
        limits: &Limits,
        spent: &mut Spent,
    ) -> Result<Box<dyn ReadSeek + 'a>, Refusal> {
        Ok(match self {
            Self::Folder { root, files } => {
                Box::new(io::BufReader::new(open_regular(&root.join(&files[index]))?.0))
            }
            &mut Self::Memory(files) => Box::new(io::Cursor::new(&files[index].1)),
            Self::Archive { .. } => {
                Box::new(io::Cursor::new(self.read_up_to(index, u64::MAX, limits, spent)?))
            }
        })
    }

    fn read_up_to(
        &mut self,
        index: usize,
        max: u64,
        limits: &Limits,
        spent: &mut Spent,
    ) -> Result<Vec<u8>, Refusal> {
        let mut bytes = Vec::new();
        match self {
            Self::Folder { root, files } => {
                let (file, size) = open_regular(&root.join(&files[index]))?;
                fill(&mut bytes, file, size, max)?;
            }
            Self::Memory(files) => fill(&mut bytes, &*files[index].1, files[index].1.len() as u64, max)?,
            Self::Archive { zip, unclaimed } => {
                let file = zip.by_index(index)?;
                if file.is_symlink() {
                    return Err(Refusal::unreadable("it is a link inside an archive"));
                }
                *unclaimed = unclaimed
                    .checked_sub(file.compressed_size())
                    .ok_or_else(|| Refusal::unreadable("the archive's entries overlap").fatal())?;
                let (size, left) = (file.size(), limits.archive_bytes.saturating_sub(spent.bytes));
                let outcome = fill(&mut bytes, file.take(left.saturating_add(1)), size, max);
                spent.bytes += bytes.len() as u64;
                if spent.bytes > limits.archive_bytes {
                    let message = format!(
                        "the archive unpacks to more than {} bytes (limit `archive_bytes`)",
                        limits.archive_bytes
                    );
                    return Err(Refusal::past_limit(message).fatal());
                }
                outcome?;
            }
        }
        Ok(bytes)
    }
}

/// Reads at most `max` bytes, and leaves what it got in `bytes` even if it fails.
fn fill(bytes: &mut Vec<u8>, from: impl Read, stated_size: u64, max: u64) -> Result<(), Refusal> {
    /// The most that is allocated on a stated size's word.
    const MAX_RESERVED: u64 = 1 << 20;
    if stated_size <= max {
        bytes.reserve_exact(stated_size.min(MAX_RESERVED) as usize);
        from.take(max.saturating_add(1)).read_to_end(bytes)?;
        if bytes.len() as u64 <= max {
            bytes.shrink_to_fit();
            return Ok(());
        }
    }
    Err(Refusal::past_limit(format!("the file is larger than {max} bytes (limit `file_bytes`)")))
}

/// Opens a file and gives its size. Pipes and devices are refused unopened, since opening may block.
fn open_regular(path: &Path) -> Result<(File, u64), Refusal> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(Refusal::unreadable("it is not a regular file"));
    }
    Ok((File::open(path)?, metadata.len()))
}
