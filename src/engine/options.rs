//! The choices that are made for each expression.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::ir::Arrays;
use crate::runtime::{Layout, Slot};
use crate::syntax::{Dialect, Version};

/// How one expression is compiled. The same source with equal options is compiled once.
///
/// ```
/// # use molang_jit::{Engine, Options, Value, Version};
/// let options = Options::new().version(Version::new(1, 16, 0)).array("skins", ["texture.a", "texture.b"]);
/// let engine = Engine::new();
/// let skin = engine.compile_with("array.skins[3]", &options)?;
/// assert_eq!(skin.eval_value(&mut engine.state(), &()), Value::Resource("texture.b".into()));
/// # Ok::<(), molang_jit::CompileError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Options {
    pub(crate) version: Version,
    pub(crate) dialect: Dialect,
    pub(crate) strict: bool,
    pub(crate) unset_is_zero: bool,
    pub(crate) layout: Option<Layout>,
    pub(crate) this: Option<Slot>,
    pub(crate) arrays: Option<Arc<Arrays>>,
}

impl Options {
    /// The latest version, lenient, with the game's rule for unset reads, on the engine's layout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Follows the rules of a pack's `min_engine_version`.
    pub fn version(self, version: Version) -> Self {
        Self { version, ..self }
    }

    /// Reads the source in this dialect, rather than the game's.
    pub fn dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// Makes errors of the forms that the game refuses to load, which otherwise run with a warning.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Makes an unset read 0 and carries on, as editors and Java mods do. In the game it ends the
    /// evaluation. `??` works either way.
    pub fn unset_is_zero(self, unset_is_zero: bool) -> Self {
        Self { unset_is_zero, ..self }
    }

    /// Compiles for the states of `layout`, rather than those of the engine's own.
    pub fn layout(self, layout: &Layout) -> Self {
        Self { layout: Some(layout.clone()), ..self }
    }

    /// Reads `this` from `slot`, so that each expression of a fused list can have its own. Compiling
    /// panics if the slot is of another layout, or a struct's member.
    pub fn this(self, slot: Slot) -> Self {
        Self { this: Some(slot), ..self }
    }

    /// Declares `array.name`. Each element is written as in a pack: a number, a string, a resource,
    /// or the name of another array, which is spliced in.
    pub fn array(mut self, name: &str, elements: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Arc::make_mut(self.arrays.get_or_insert_default()).insert(name, elements);
        self
    }
}

impl Options {
    /// A copy for a program to keep, which does not keep its layout in use.
    pub(super) fn unleased(&self) -> Self {
        Self { layout: self.layout.as_ref().map(Layout::unleased), arrays: self.arrays.clone(), ..*self }
    }
}

impl Hash for Options {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { version, dialect, strict, unset_is_zero, layout, this, arrays } = self;
        (version, dialect, strict, unset_is_zero, layout.as_ref().map(Layout::id), this, arrays).hash(state);
    }
}
