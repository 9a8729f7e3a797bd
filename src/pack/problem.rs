//! What is wrong with a pack, and where.

use std::{fmt, ops::Range, sync::Arc};

use super::defs::Script;
use super::file::{Location, SourceFile, join_path};
use crate::{Code, Diagnostic, Printable, Severity};

macro_rules! problem_codes {
    ($($(#[$doc:meta])* $variant:ident = $text:literal,)*) => {
        /// The kind of a [`Problem`]. It displays as a stable name such as `invalid-json`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ProblemCode {
            /// A fault inside an expression. It displays as that code does.
            Molang(Code),
            $($(#[$doc])* $variant,)*
        }

        impl ProblemCode {
            /// Every code, in no order.
            pub fn all() -> impl Iterator<Item = ProblemCode> + Clone {
                Code::ALL.into_iter().map(Self::Molang).chain([$(Self::$variant),*])
            }
        }

        impl fmt::Display for ProblemCode {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    Self::Molang(code) => code.fmt(f),
                    $(Self::$variant => f.write_str($text),)*
                }
            }
        }
    };
}

problem_codes! {
    /// A file, folder or archive cannot be read.
    Unreadable = "unreadable",
    /// The content is past one of the [`Limits`](crate::Limits), or a fixed bound.
    LimitExceeded = "limit-exceeded",
    /// A source or file has nothing in it to load.
    NoContent = "no-content",
    /// A subpack, an archive inside a pack or a link was passed over.
    Skipped = "skipped",
    /// A definition lies outside the folder that the game loads it from.
    Misplaced = "misplaced",
    /// A file has bytes that are not text.
    InvalidEncoding = "invalid-encoding",
    /// A file is not JSON.
    InvalidJson = "invalid-json",
    /// A field holds the wrong kind of value.
    InvalidField = "invalid-field",
    /// A field that is needed is absent.
    MissingField = "missing-field",
    /// A field has a name that means nothing in its place.
    UnknownField = "unknown-field",
    /// One name is defined twice in one pack or definition.
    DuplicateDefinition = "duplicate-definition",
    /// A keyframe asks for an easing that its dialect lacks.
    UnsupportedEasing = "unsupported-easing",
    /// A bone or geometry names a parent that does not exist.
    MissingParent = "missing-parent",
    /// Bones or geometries are their own ancestors.
    ParentCycle = "parent-cycle",
    /// A short name or identifier leads to no animation or animation controller.
    MissingAnimation = "missing-animation",
    /// A transition or `initial_state` names no state of its controller.
    MissingState = "missing-state",
    /// An entity lists a render controller that is not defined.
    MissingRenderController = "missing-render-controller",
    /// An entity names a geometry that is not defined.
    MissingGeometry = "missing-geometry",
    /// An animation controller plays itself, directly or through others.
    ControllerCycle = "controller-cycle",
    /// A render controller names a texture, material or geometry that its entity lacks.
    MissingResource = "missing-resource",
    /// An animation or a render controller names a bone that none of its models has.
    MissingBone = "missing-bone",
    /// An effect is placed at a locator that none of its models has.
    MissingLocator = "missing-locator",
    /// A short name or identifier leads to no particle effect.
    MissingParticle = "missing-particle",
    /// A short name or identifier leads to no sound.
    MissingSound = "missing-sound",
    /// A path leads to no image.
    MissingTexture = "missing-texture",
    /// A material's name is a misspelling of a known one.
    MissingMaterial = "missing-material",
    /// A particle effect fires an event that it does not define.
    MissingEvent = "missing-event",
    /// An event of a behaviour pack's entity adds or removes a component group that it lacks.
    MissingComponentGroup = "missing-component-group",
    /// A client entity's identifier is nearly, but not quite, that of a behaviour pack's entity.
    MissingEntity = "missing-entity",
    /// The behaviour pack's entity has no such property.
    MissingProperty = "missing-property",
    /// A resource pack reads a property that is not sent to clients.
    UnsyncedProperty = "unsynced-property",
    /// A comparison is between values that can never be equal.
    NeverEqual = "never-equal",
    /// Nothing leads to a controller, a state, a transition, a key or an event.
    NeverPlays = "never-plays",
    /// An animation with no length does not loop, so it shows for one frame.
    NoLoop = "no-loop",
    /// A spline goes through a key that is not constant.
    SplineExpression = "spline-expression",
    /// A key has `post` and no `pre`, so it is reached at 0.
    MissingPre = "missing-pre",
    /// The game does not answer a query in this place.
    UnavailableQuery = "unavailable-query",
    /// A render controller's array has a faulty element, holds itself or is too large.
    InvalidArray = "invalid-array",
    /// A variable is read, and written nowhere.
    UnsetVariable = "unset-variable",
    /// A temp is read, and written nowhere.
    UnsetTemp = "unset-temp",
    /// A final `;` throws away the value that a field needs.
    LostValue = "lost-value",
    /// Every file of an entity asks for a newer game than the top pack does.
    VersionTooHigh = "version-too-high",
    /// Operators would group differently with a newer `min_engine_version`.
    VersionGrouping = "version-grouping",
    /// A divisor's sign would be kept with a newer `min_engine_version`.
    VersionDivision = "version-division",
    /// An expression would not parse with a newer `min_engine_version`.
    VersionSyntax = "version-syntax",
    /// The game miscomputes a constant added to `math.sign`.
    OptimiserSign = "optimiser-sign",
    /// The game drops a constant along with a variable that cancels out.
    OptimiserCancel = "optimiser-cancel",
    /// The game takes two terms that differ only in a constant for the same.
    OptimiserTerms = "optimiser-terms",
    /// The game drops a constant added to an `&&` inside an `&&`, or an `||` inside an `||`.
    OptimiserLogic = "optimiser-logic",
    /// The game drops a constant added to a quotient when the divisor is 0.
    OptimiserDivision = "optimiser-division",
    /// The game misreads a number with many digits.
    OptimiserLiteral = "optimiser-literal",
}

/// Where a problem lies.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// A whole file, or with an empty `file` a whole pack.
    Whole {
        pack: Arc<str>,
        file: Arc<str>,
    },
    Text(Location),
}

impl Origin {
    pub(crate) fn path(&self) -> String {
        match self {
            Self::Whole { pack, file } => join_path(pack, file),
            Self::Text(location) => join_path(&location.file.pack.name, &location.file.name),
        }
    }

    pub(crate) fn whole(pack: &str, file: &str) -> Self {
        Self::Whole { pack: pack.into(), file: file.into() }
    }
}

impl From<&SourceFile> for Origin {
    fn from(file: &SourceFile) -> Self {
        Self::Whole { pack: file.pack.name.clone(), file: file.name.clone() }
    }
}

impl From<Location> for Origin {
    fn from(location: Location) -> Self {
        Self::Text(location)
    }
}

/// A fault in a pack. It displays on one line, as `pack/file:line:column: severity[code]: message`,
/// with control characters escaped.
#[derive(Clone, Debug)]
pub struct Problem {
    severity: Severity,
    code: ProblemCode,
    message: String,
    help: Option<Box<str>>,
    origin: Origin,
}

impl Problem {
    pub(crate) fn new(
        severity: Severity,
        code: ProblemCode,
        origin: impl Into<Origin>,
        message: impl Into<String>,
    ) -> Self {
        Self { severity, code, message: message.into(), help: None, origin: origin.into() }
    }

    pub(crate) fn error(code: ProblemCode, origin: impl Into<Origin>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, origin, message)
    }

    pub(crate) fn warning(code: ProblemCode, origin: impl Into<Origin>, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, origin, message)
    }

    /// A finding of the compiler in one of a pack's scripts.
    pub(crate) fn in_script(script: &Script, found: &Diagnostic) -> Self {
        let message = format!("{}: {}", script.context, found.message());
        let origin = script.locate(found.span());
        Self {
            help: found.help.clone(),
            ..Self::new(found.severity(), ProblemCode::Molang(found.code()), origin, message)
        }
    }

    pub(crate) fn with_help(self, help: impl Into<Box<str>>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn with_any_help(self, help: Option<String>) -> Self {
        Self { help: help.map(Into::into), ..self }
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// A suggested fix.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// Whether content was lost.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The kind of fault.
    pub fn code(&self) -> ProblemCode {
        self.code
    }

    /// What is wrong, and in which definition. It may quote the pack's own text, unescaped.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The path to the pack's root, through any archives.
    pub fn pack(&self) -> &str {
        match &self.origin {
            Origin::Whole { pack, .. } => pack,
            Origin::Text(location) => &location.file.pack.name,
        }
    }

    /// The file's path from the pack's root, unless the fault is in the pack as a whole.
    pub fn file(&self) -> Option<&str> {
        match &self.origin {
            Origin::Whole { file, .. } => Some(&**file).filter(|file| !file.is_empty()),
            Origin::Text(location) => Some(&location.file.name),
        }
    }

    /// The line in the file as saved, from 1.
    pub fn line(&self) -> Option<usize> {
        Some(self.location()?.position().line)
    }

    /// The column in characters, from 1. A byte order mark does not count.
    pub fn column(&self) -> Option<usize> {
        Some(self.location()?.position().column)
    }

    /// The pack and the file as one path.
    pub fn path(&self) -> String {
        self.origin.path()
    }

    /// The whole text of the file, without a byte order mark, if the fault has a place in it.
    pub fn text(&self) -> Option<&str> {
        Some(&self.location()?.file.text)
    }

    /// The bytes of [`text`](Self::text) that are at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        Some(self.location()?.range.clone())
    }

    /// The file's text and the bytes at fault.
    pub(crate) fn location(&self) -> Option<&Location> {
        match &self.origin {
            Origin::Whole { .. } => None,
            Origin::Text(location) => Some(location),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Printable(&self.path()))?;
        if let Some(position) = self.location().map(Location::position) {
            write!(f, ":{}:{}", position.line, position.column)?;
        }
        write!(f, ": {}[{}]: {}", self.severity, self.code, Printable(&self.message))?;
        self.help.iter().try_for_each(|help| write!(f, "; {}", Printable(help)))
    }
}

impl std::error::Error for Problem {}

/// Displays a name from a pack in backticks, cut short so that messages stay small.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl Quoted<'_> {
    pub(crate) fn pieces(&self) -> [&str; 3] {
        const MAX_BYTES: usize = 160;
        let shown = &self.0[..self.0.floor_char_boundary(MAX_BYTES)];
        ["`", shown, if shown.len() < self.0.len() { "...`" } else { "`" }]
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces().into_iter().try_for_each(|piece| f.write_str(piece))
    }
}
