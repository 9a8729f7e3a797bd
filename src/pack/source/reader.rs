//! The bytes of an archive, for several threads to read at once.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek, SeekFrom},
    path::Path,
    sync::Arc,
};

use super::MemoryFiles;

/// One of a list of files in memory.
#[derive(Clone)]
pub(super) struct Member(pub MemoryFiles, pub usize);

impl AsRef<[u8]> for Member {
    fn as_ref(&self) -> &[u8] {
        &self.0[self.1].1
    }
}

/// Each clone has a position of its own. One on disk opens the file when it is first used, so that a
/// folder of archives keeps none open.
pub(super) enum ArchiveReader {
    Memory(Cursor<Member>),
    Disk(Arc<Path>, Option<BufReader<File>>),
}

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

impl ArchiveReader {
    fn opened(&mut self) -> io::Result<&mut dyn ReadSeek> {
        Ok(match self {
            Self::Memory(cursor) => cursor,
            Self::Disk(_, Some(file)) => file,
            Self::Disk(path, closed) => closed.insert(BufReader::new(File::open(path)?)),
        })
    }
}

impl Clone for ArchiveReader {
    fn clone(&self) -> Self {
        match self {
            Self::Memory(cursor) => Self::Memory(cursor.clone()),
            Self::Disk(path, _) => Self::Disk(path.clone(), None),
        }
    }
}

impl Read for ArchiveReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.opened()?.read(buffer)
    }
}

impl Seek for ArchiveReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.opened()?.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.opened()?.stream_position()
    }
}
