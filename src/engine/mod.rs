//! The public face: binding queries, compiling and caching programs, and choosing how they run.

mod access;
mod bindings;
mod builder;
mod cache;
mod compare;
mod compiler;
mod direct;
mod explain;
mod fused;
mod kernels;
mod options;
mod program;
mod run;
mod scheduler;
mod source;
mod unit;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub use access::{Access, Borrowed, Borrows, Owned};
pub(crate) use bindings::{Bindings, Callbacks, Resolver};
pub use builder::{Compile, EngineBuilder};
use cache::Cache;
pub use compare::{Mismatch, Outcome};
pub use explain::Explanation;
pub use fused::Fused;
pub use options::Options;
pub use program::{Backend, Program};
use scheduler::Scheduler;
#[cfg(feature = "pack")]
pub(crate) use source::examine;
pub(crate) use unit::Unit;

use crate::runtime::{Entity, Layout, Limits, State, World};
use crate::syntax::CompileError;

/// What an engine's programs need of it. They keep it alive, but not the cache, which holds them.
pub(crate) struct Core {
    pub bindings: Bindings,
    pub limits: Limits,
    layout: Layout,
    scheduler: Scheduler,
}

impl Core {
    #[cfg(feature = "pack")]
    pub fn width(&self) -> crate::interp::Width {
        crate::interp::Width::of(self.scheduler.compiler.target)
    }

    pub fn policy(&self) -> Compile {
        self.scheduler.policy
    }
}

/// Compiles and caches programs for a host whose data is a `W`.
///
/// An engine is `Send + Sync`, and its clones share everything. Programs keep working after it is
/// dropped.
pub struct Engine<W = (), A: Access<W> = Owned> {
    pub(crate) core: Arc<Core>,
    pub(crate) callbacks: Arc<Callbacks<W, A>>,
    cache: Arc<Cache>,
}

/// Counts of what an engine has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Sources that were found in the cache.
    pub hits: u64,
    /// Sources that had to be parsed.
    pub misses: u64,
    /// Functions made into machine code. A program has one for single entities and one for batches,
    /// and may have a third for values that are unset or no numbers.
    pub compiles: u64,
    /// Functions that could not be, and are interpreted.
    pub fallbacks: u64,
    /// The size of the machine code that exists now.
    pub code_bytes: usize,
    /// The programs in the cache now.
    pub cached: usize,
}

impl Engine<()> {
    /// An engine with no host: only the queries that need none are bound.
    pub fn new() -> Self {
        EngineBuilder::new().finish()
    }
}

impl Default for Engine<()> {
    fn default() -> Self {
        Self::new()
    }
}

impl<W: World> Engine<W> {
    /// Starts an engine with the host's queries and settings.
    pub fn builder() -> EngineBuilder<W> {
        EngineBuilder::new()
    }
}

impl<W: Borrows> Engine<W, Borrowed> {
    /// [`Engine::builder`] for a world that [holds borrows](Borrows).
    pub fn borrowing() -> EngineBuilder<W, Borrowed> {
        EngineBuilder::new()
    }
}

impl<W: World, A: Access<W>> Engine<W, A> {
    /// The layout of programs whose [`Options`] name no other.
    pub fn layout(&self) -> &Layout {
        &self.core.layout
    }

    /// A new state of the engine's own layout, for no entity in particular.
    pub fn state(&self) -> State {
        State::new(self.layout(), Entity::NONE)
    }

    /// Compiles an expression with the default [`Options`], or finds it in the cache, which
    /// allocates nothing.
    ///
    /// # Errors
    ///
    /// If the source is not valid Molang, or passes a limit.
    pub fn compile(&self, source: &str) -> Result<Program<W, A>, CompileError> {
        self.compile_with(source, &Options::new())
    }

    /// [`Engine::compile`] with a version, a layout or other options.
    ///
    /// # Errors
    ///
    /// If the source is not valid Molang, or passes a limit.
    pub fn compile_with(&self, source: &str, options: &Options) -> Result<Program<W, A>, CompileError> {
        Ok(Program {
            unit: self.unit(&[(source, options)])?,
            callbacks: self.callbacks.clone(),
            direct: Default::default(),
        })
    }

    /// Compiles a list of expressions into one function with an output for each.
    ///
    /// # Errors
    ///
    /// For the first expression that does not compile; [`Diagnostic::expression`](crate::Diagnostic::expression)
    /// tells which.
    ///
    /// # Panics
    ///
    /// If the options name different layouts.
    pub fn fuse<'a>(
        &self,
        expressions: impl IntoIterator<Item = (&'a str, &'a Options)>,
    ) -> Result<Fused<W, A>, CompileError> {
        let expressions: smallvec::SmallVec<_, 32> = expressions.into_iter().collect();
        Ok(Fused {
            unit: self.unit(&expressions)?,
            callbacks: self.callbacks.clone(),
            direct: Default::default(),
        })
    }

    fn unit(&self, expressions: &[(&str, &Options)]) -> Result<Arc<Unit>, CompileError> {
        let unit = self.cache.get_or_insert(expressions, || Unit::from_sources(&self.core, expressions))?;
        if self.core.policy() == Compile::Now {
            unit.prepare();
        }
        Ok(unit)
    }

    /// Forgets every program. Those that the host still holds keep working; the rest are freed.
    pub fn clear_cache(&self) {
        self.cache.clear();
    }

    /// Waits for the machine code that is being made in the background, as at the end of a loading
    /// screen. [`Program::backend`] also asks for the code that no evaluation has needed yet.
    pub fn finish_compiling(&self) {
        self.core.scheduler.finish();
    }

    /// The counts so far.
    pub fn statistics(&self) -> Statistics {
        let scheduler = &self.core.scheduler;
        Statistics {
            hits: self.cache.hits.load(Relaxed),
            misses: self.cache.misses.load(Relaxed),
            compiles: scheduler.compiles.load(Relaxed),
            fallbacks: scheduler.fallbacks.load(Relaxed),
            code_bytes: scheduler.compiler.code_bytes.load(Relaxed),
            cached: self.cache.len(),
        }
    }
}

impl<W, A: Access<W>> Clone for Engine<W, A> {
    fn clone(&self) -> Self {
        Self { core: self.core.clone(), callbacks: self.callbacks.clone(), cache: self.cache.clone() }
    }
}

impl<W: World, A: Access<W>> fmt::Debug for Engine<W, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Engine").field(&self.statistics()).finish()
    }
}
