//! Language versions, and the points at which the rules changed.

use std::{fmt, str::FromStr};

/// The `min_engine_version` whose rules an expression follows.
///
/// ```
/// # use molang_jit::Version;
/// assert_eq!("1.18.10".parse(), Ok(Version::new(1, 18, 10)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    major: u16,
    minor: u16,
    patch: u16,
}

impl Version {
    /// The newest game version whose rules are known. It is the default.
    pub const LATEST: Version = Version::new(1, 26, 40);

    /// What a manifest with no `min_engine_version` stands for.
    #[cfg(feature = "pack")]
    pub(crate) const OLDEST: Version = Version::new(1, 0, 0);
    /// Surplus operands, empty sources and arithmetic on literals that are no numbers become errors.
    pub(crate) const STRICT_OPERANDS: Version = Version::new(1, 17, 40);
    /// Conditionals group to the right.
    pub(crate) const RIGHT_CONDITIONALS: Version = Version::new(1, 18, 10);
    /// Comparisons and logic take C's precedence.
    pub(crate) const C_PRECEDENCE: Version = Version::new(1, 18, 20);
    /// A divisor that is not constant keeps its sign.
    pub(crate) const SIGNED_DIVISOR: Version = Version::new(1, 19, 60);

    /// The version `major.minor.patch`.
    pub const fn new(major: u16, minor: u16, patch: u16) -> Self {
        Self { major, minor, patch }
    }
}

impl Default for Version {
    fn default() -> Self {
        Self::LATEST
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

/// The text was not a version such as `1.18.10`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseVersionError(Box<str>);

impl fmt::Display for ParseVersionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected a version such as 1.18.10, found {:?}", self.0)
    }
}

impl std::error::Error for ParseVersionError {}

impl FromStr for Version {
    type Err = ParseVersionError;

    /// Reads two to four numbers. A fourth is the game's build number, which changes no rule, and nor
    /// does a suffix such as `-beta`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.trim().split(['-', '+']).next().unwrap_or_default();
        let parts: Result<Vec<u16>, _> = numbers.split('.').map(str::parse).collect();
        match parts.as_deref() {
            Ok(&[major, minor]) => Ok(Self::new(major, minor, 0)),
            Ok(&[major, minor, patch] | &[major, minor, patch, _]) => Ok(Self::new(major, minor, patch)),
            _ => Err(ParseVersionError(text.into())),
        }
    }
}
