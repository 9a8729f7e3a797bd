//! The text of a pack's file, and positions in it.

use std::{
    fmt,
    ops::Range,
    sync::{Arc, OnceLock},
};

use crate::{Dialect, Version};

/// Bytes between remembered positions. It bounds the cost of a look-up, however long the lines are.
const CHECKPOINT_BYTES: usize = 512;

/// Which half of an add-on a pack is. The halves do not share identifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Side {
    #[default]
    Resources,
    Behavior,
    /// Neither: a world template, which may hold packs of both.
    World,
}

/// A pack, as its manifest describes it.
#[derive(Debug)]
pub(crate) struct Pack {
    /// The path to the pack's root, through any archives.
    pub(crate) name: Arc<str>,
    /// Its `min_engine_version`, unless it has no manifest, or a faulty one.
    pub(crate) version: Option<Version>,
    /// The caller chose that version, and no expression or file can choose another.
    pub(crate) is_version_forced: bool,
    pub(crate) dialect: Dialect,
    pub(crate) side: Side,
    /// If it is a subpack, whether it is the chosen one.
    pub(crate) chosen_subpack: Option<bool>,
    /// Its root lies within a mod's `bedrock` folder.
    pub(crate) is_cobblemons: bool,
}

impl Pack {
    /// A pack of which nothing is known.
    pub(crate) fn bare(name: &str) -> Self {
        let (version, dialect, side, is_cobblemons) = Default::default();
        Self {
            name: name.into(),
            version,
            is_version_forced: false,
            dialect,
            side,
            chosen_subpack: None,
            is_cobblemons,
        }
    }
}

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

/// One file's text as saved, without its byte order mark.
pub(crate) struct SourceFile {
    pub(crate) pack: Arc<Pack>,
    /// The path from the pack's root, with `/` between its parts.
    pub(crate) name: Arc<str>,
    pub(crate) text: String,
    checkpoints: OnceLock<Vec<Position>>,
}

impl SourceFile {
    pub(crate) fn new(pack: Arc<Pack>, name: Arc<str>, text: String) -> Self {
        Self { pack, name, text, checkpoints: OnceLock::new() }
    }

    /// The position of the character that starts at byte `offset`.
    pub(crate) fn position(&self, offset: usize) -> Position {
        let checkpoints = self.checkpoints.get_or_init(|| {
            let mut positions = vec![Position { line: 1, column: 1 }];
            for block in 0..self.text.len() / CHECKPOINT_BYTES {
                let start = block * CHECKPOINT_BYTES;
                positions.push(self.advance(positions[block], start..start + CHECKPOINT_BYTES));
            }
            positions
        });
        let offset = offset.min(self.text.len());
        let block = offset / CHECKPOINT_BYTES;
        self.advance(checkpoints[block], block * CHECKPOINT_BYTES..offset)
    }

    fn advance(&self, mut position: Position, over: Range<usize>) -> Position {
        let bytes = self.text.as_bytes();
        for at in over {
            if bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')) {
                position = Position { line: position.line + 1, column: 1 };
            } else if self.text.is_char_boundary(at) {
                position.column += 1;
            }
        }
        position
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&join_path(&self.pack.name, &self.name))
    }
}

/// A stretch of a file.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub(crate) file: Arc<SourceFile>,
    /// Bytes of the file's text.
    pub(crate) range: Range<usize>,
}

impl Location {
    /// Where the stretch starts.
    pub(crate) fn position(&self) -> Position {
        self.file.position(self.range.start)
    }
}

/// Joins two paths, either of which may be empty.
pub(super) fn join_path(folder: &str, name: &str) -> String {
    let separator = if folder.is_empty() || name.is_empty() || folder.ends_with('/') { "" } else { "/" };
    [folder, separator, name].concat()
}
