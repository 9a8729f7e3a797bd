//! Molang as it stands in a file, and the way back from its text to the file's.

use std::{ops::Range, sync::Arc};

use smallvec::SmallVec;

use super::Table;
use crate::{
    pack::file::{Location, SourceFile},
    syntax::Language,
};

/// The value of a field that may hold Molang. Booleans are 0 and 1.
#[derive(Clone, Debug)]
pub(crate) enum Molang {
    Number(f32),
    Source(Arc<Script>),
}

impl Molang {
    /// The number that it is, perhaps in quotes.
    pub(crate) fn literal(&self) -> Option<f32> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Source(script) => match script.text.trim() {
                "true" => Some(1.0),
                "false" => Some(0.0),
                text => text.parse().ok(),
            },
        }
    }
}

/// What a script is there for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Value,
    /// Its effects alone.
    Action,
    /// It is a text for the host, which also runs if it happens to be Molang.
    Event,
}

/// One expression or program.
#[derive(Debug)]
pub(crate) struct Script {
    /// The source with JSON escapes decoded. A space stands between the strings of a joined array.
    pub(crate) text: Arc<str>,
    pub(crate) language: Language,
    pub(crate) role: Role,
    /// What holds the script, such as ``animation `animation.pig.walk`, bone `leg0` ``.
    pub(crate) context: Arc<str>,
    pub(crate) file: Arc<SourceFile>,
    anchors: Anchors,
}

/// A pair of offsets, from which script and file run in step until the next pair.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    script: usize,
    file: usize,
}

/// Sorted, and starting at the script's first byte.
type Anchors = SmallVec<Anchor, 1>;

impl Script {
    /// The part of the file that spells these bytes of the script's text.
    pub(crate) fn locate(&self, range: Range<usize>) -> Location {
        let start = self.file_offset(range.start);
        Location { file: self.file.clone(), range: start..self.file_offset(range.end).max(start) }
    }

    /// The part of the file that spells the whole script.
    pub(crate) fn location(&self) -> Location {
        self.locate(0..self.text.len())
    }

    fn file_offset(&self, offset: usize) -> usize {
        let offset = self.text.floor_char_boundary(offset);
        let passed = &self.anchors[..self.anchors.partition_point(|anchor| anchor.script <= offset)];
        passed.last().map_or(0, |anchor| anchor.file + (offset - anchor.script))
    }
}

/// A script's text, gathered from pieces of a file.
#[derive(Default)]
pub(crate) struct ScriptText {
    text: String,
    anchors: Anchors,
}

impl ScriptText {
    /// The memory that each piece and each escape takes besides its text.
    pub(crate) const ANCHOR_BYTES: usize = size_of::<Anchor>();

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// Starts a piece at this offset in the file, set off from any earlier piece by a space.
    pub(crate) fn start_piece(&mut self, file_offset: usize) {
        if !self.anchors.is_empty() {
            self.text.push(' ');
        }
        self.anchor(file_offset);
    }

    /// Adds text that the file spells byte for byte.
    pub(crate) fn push_verbatim(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Adds a character that these bytes of the file spell, perhaps as an escape.
    pub(crate) fn push_char(&mut self, c: char, saved: Range<usize>) {
        self.text.push(c);
        if saved.len() != c.len_utf8() {
            self.anchor(saved.end);
        }
    }

    /// It moves no byte, and changes only what is in strings, as case means nothing elsewhere.
    pub(crate) fn make_lowercase(&mut self) {
        self.text.make_ascii_lowercase();
    }

    fn anchor(&mut self, file: usize) {
        self.anchors.push(Anchor { script: self.text.len(), file });
    }

    pub(crate) fn finish(
        self,
        language: Language,
        role: Role,
        context: Arc<str>,
        file: Arc<SourceFile>,
    ) -> Arc<Script> {
        Arc::new(Script { text: self.text.into(), language, role, context, file, anchors: self.anchors })
    }
}

/// Something that holds scripts.
pub(crate) trait VisitScripts {
    /// Calls `visit` once for each script.
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>));
}

impl VisitScripts for Molang {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        if let Self::Source(script) = self {
            visit(script);
        }
    }
}

impl<T: VisitScripts> VisitScripts for Option<T> {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        self.as_slice().visit_scripts(visit);
    }
}

impl<T: VisitScripts> VisitScripts for Box<T> {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        T::visit_scripts(self, visit);
    }
}

impl<T: VisitScripts> VisitScripts for [T] {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        self.iter().for_each(|item| item.visit_scripts(visit));
    }
}

impl<T: VisitScripts> VisitScripts for Table<T> {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        self.values().for_each(|item| item.visit_scripts(visit));
    }
}

/// Implements [`VisitScripts`] for a struct, given the fields that hold scripts.
macro_rules! scripts_in {
    ($type:ty: $($field:ident),+) => {
        impl $crate::pack::defs::VisitScripts for $type {
            fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s std::sync::Arc<$crate::pack::defs::Script>)) {
                $(self.$field.visit_scripts(visit);)+
            }
        }
    };
}
pub(super) use scripts_in;
