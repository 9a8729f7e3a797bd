//! The two families of Molang, and the rules that one source follows.

use super::Version;

/// Whose Molang a source or a pack is written in.
///
/// ```
/// # use molang_jit::{Dialect, Engine, Options};
/// let engine = Engine::new();
/// let program = engine.compile_with("+2 ^ 3 + v.unset; // cubed", &Options::new().dialect(Dialect::Java))?;
/// assert_eq!(program.eval(&mut engine.state(), &()), 8.0);
/// # Ok::<(), molang_jit::CompileError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// The game's.
    #[default]
    Bedrock,
    /// That of GeckoLib, Cobblemon and Yes Steve Model. It has no versions, and is never strict.
    Java,
}

/// All that decides how a source is read. The default is the game's latest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Language {
    pub version: Version,
    pub dialect: Dialect,
}

impl Language {
    pub const JAVA: Language = Language { version: Version::LATEST, dialect: Dialect::Java };

    pub fn new(version: Version, dialect: Dialect) -> Self {
        if dialect == Dialect::Java { Self::JAVA } else { Self { version, dialect } }
    }

    pub fn is_java(self) -> bool {
        self.dialect == Dialect::Java
    }
}

/// The prefixes that Yes Steve Model adds.
pub(super) const JAVA_NAMESPACES: [&str; 4] = ["ysm", "ctrl", "fn", "args"];
