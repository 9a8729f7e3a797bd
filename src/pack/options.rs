//! The choices that a host makes when it loads packs.

use super::load::LoadSettings;
use crate::{Dialect, Version};

/// How a stack of packs is read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct LoadOptions {
    pub(crate) settings: LoadSettings,
    pub(crate) strict: bool,
    pub(crate) unset_is_zero: bool,
    pub(crate) plain: bool,
}

impl LoadOptions {
    /// Each pack's own version, lenient, with the game's rule for unset reads.
    pub fn new() -> Self {
        Self::default()
    }

    /// Follows this version's rules, whatever the packs state.
    pub fn version(mut self, version: Version) -> Self {
        self.settings.version = Some(version);
        self
    }

    /// Reads every pack in this dialect. Otherwise files under `assets/<mod>/` with no manifest are
    /// Java's, and all others Bedrock's.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.settings.dialect = Some(dialect);
        self
    }

    /// Lays `subpacks/<folder>` on top of each pack that has it. Otherwise only a world chooses subpacks.
    pub fn subpack(mut self, folder: &str) -> Self {
        self.settings.subpack = Some(folder.to_owned());
        self
    }

    /// As [`Options::strict`](crate::Options::strict).
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// As [`Options::unset_is_zero`](crate::Options::unset_is_zero). The Java dialect implies it.
    pub fn unset_is_zero(self, unset_is_zero: bool) -> Self {
        Self { unset_is_zero, ..self }
    }

    /// Whether to optimise entity types, which is the default. Without, nothing is folded or left
    /// out: frames give the same bits far more slowly, and serve tests as a reference. Such a type
    /// needs more of [`Limits::entity_size`](crate::Limits::entity_size) and more slots, and its
    /// [`reads`](super::EntityType::reads) include those that have no effect.
    pub fn optimise(self, optimise: bool) -> Self {
        Self { plain: !optimise, ..self }
    }
}
