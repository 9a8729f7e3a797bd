//! Setting up an engine.

use std::fmt;
use std::sync::Arc;

use super::bindings::{CallbackInfo, Sources};
use super::{Access, Bindings, Cache, Callbacks, Core, Engine, Owned, Scheduler};
use crate::backend::Target;
use crate::runtime::{Call, HostName, Layout, Limits, SlotKind, Value, World, full_query_name};
use crate::syntax::{CallbackId, Code, CompileError, Diagnostic, Excerpt, Span};

/// When programs become machine code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compile {
    /// From the first evaluation on, which waits for about a millisecond at most. A program that would
    /// take longer, and every entity type, is interpreted until another thread has compiled it.
    #[default]
    OnFirstUse,
    /// When a program is compiled or an entity type is first asked for, which leaves nothing for later.
    Now,
    /// On another thread, from the first evaluation on. Until it is ready, programs are interpreted.
    InBackground,
    /// Never: every program is interpreted.
    Never,
}

/// The queries and settings of an [`Engine`] that is being set up.
///
/// A query's name is written with or without its prefix: `is_baby`, `q.is_baby`. Any other prefix,
/// as in `ysm.food_level`, adds a namespace, and also binds `q.ysm.food_level`. The name need not be a
/// documented one.
#[must_use]
pub struct EngineBuilder<W, A: Access<W> = Owned> {
    bindings: Bindings,
    callbacks: Callbacks<W, A>,
    limits: Limits,
    policy: Compile,
    target: Target,
    cache_capacity: usize,
    error: Option<CompileError>,
}

impl<W: World, A: Access<W>> EngineBuilder<W, A> {
    pub(super) fn new() -> Self {
        Self {
            bindings: Bindings::default(),
            callbacks: Callbacks(Vec::new()),
            limits: Limits::default(),
            policy: Compile::default(),
            target: Target::default(),
            cache_capacity: 8192,
            error: None,
        }
    }

    /// Binds a query to a callback, which may return any kind of [`Value`]. It is called each time
    /// the source says so, in order. A panic in it reaches the caller of the evaluation.
    pub fn query<R: Into<Value>>(
        self,
        name: &str,
        callback: impl Fn(&A::World<'_>, &mut Call<'_>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.callback(name, false, callback)
    }

    /// Like [`query`](Self::query), for a callback that has no effect, and whose result depends only
    /// on its entity and arguments during one evaluation. Repeated calls are then made once.
    pub fn pure_query<R: Into<Value>>(
        self,
        name: &str,
        callback: impl Fn(&A::World<'_>, &mut Call<'_>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.callback(name, true, callback)
    }

    fn callback<R: Into<Value>>(
        mut self,
        name: &str,
        pure: bool,
        callback: impl Fn(&A::World<'_>, &mut Call<'_>) -> R + Send + Sync + 'static,
    ) -> Self {
        if let Some(key) = self.key(name, false) {
            let id = CallbackId(self.callbacks.0.len() as u32);
            self.callbacks.0.push(Box::new(move |world, call| callback(world, call).into()));
            self.bindings.callbacks.push(CallbackInfo { name: full_query_name(&key).into(), pure });
            self.sources(key).callback = Some(id);
        }
        self
    }

    /// Binds a query to a [slot](Layout::slot) that the host writes, which is faster than a callback.
    ///
    /// Each list of literal arguments has a slot of its own: `q.position(0)` and `q.position(1)` are
    /// two inputs. Computed arguments go to the query's callback if it has one. Otherwise they read the
    /// slot that the same literals would, or if the layout has none, that of the query without
    /// arguments. If `name` has arguments, only that list is an input.
    pub fn input(mut self, name: &str) -> Self {
        if let Some(key) = self.key(name, true) {
            self.sources(key.split('(').next().unwrap_or_default().to_owned());
            self.sources(key).input = true;
        }
        self
    }

    /// Makes an [`input`](Self::input) of every documented query that is not bound otherwise.
    pub fn all_inputs(mut self) -> Self {
        self.bindings.all_inputs = true;
        self
    }

    /// Accepts every name with this prefix, such as `ysm`. Those that are not bound read 0.
    pub fn namespace(mut self, prefix: &str) -> Self {
        if let Some(key) = self.key(&format!("{prefix}.any"), false) {
            let prefix = key.split_once('.').map_or("query", |parts| parts.0);
            self.bindings.open_namespaces.insert(prefix.into());
        }
        self
    }

    /// Sets when programs become machine code.
    pub fn policy(self, policy: Compile) -> Self {
        Self { policy, ..self }
    }

    /// Sets the limits on untrusted content.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Makes code for a processor's baseline rather than for this one. The results are the same.
    pub fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Sets about how many programs the cache keeps that nothing else holds; a long source counts
    /// once for every 256 bytes. The default is 8,192.
    pub fn cache_capacity(self, cache_capacity: usize) -> Self {
        Self { cache_capacity, ..self }
    }

    /// Finishes the engine.
    ///
    /// # Errors
    ///
    /// If a name that was bound is not one that a query can have.
    pub fn build(mut self) -> Result<Engine<W, A>, CompileError> {
        self.error.take().map_or_else(|| Ok(self.finish()), Err)
    }

    pub(super) fn finish(self) -> Engine<W, A> {
        let scheduler = Scheduler::new(self.policy, self.target);
        let core = Core { bindings: self.bindings, limits: self.limits, layout: Layout::new(), scheduler };
        Engine {
            core: Arc::new(core),
            callbacks: Arc::new(self.callbacks),
            cache: Arc::new(Cache::new(self.cache_capacity)),
        }
    }

    fn sources(&mut self, key: String) -> &mut Sources {
        self.bindings.queries.entry(key.into()).or_default()
    }

    fn key(&mut self, name: &str, with_args: bool) -> Option<String> {
        let parsed = HostName::parse(&full_query_name(name)).ok().and_then(|parsed| match parsed.kind {
            // Java mods call the members of variables, as in `c.npc.play('wave')`.
            SlotKind::Variable | SlotKind::Context => HostName::parse(&format!("{name}()")).ok(),
            _ => Some(parsed),
        });
        let key =
            parsed.filter(|parsed| parsed.kind == SlotKind::Input && (with_args || parsed.args.is_empty()));
        if key.is_none() {
            let message = format!("`{}` cannot be bound: it is no name for a query", Excerpt(name));
            self.error.get_or_insert(
                Diagnostic::error(Code::UnknownName, Span::new(0, name.len()), message).into(),
            );
        }
        key.map(|parsed| parsed.key)
    }
}

impl<W, A: Access<W>> fmt::Debug for EngineBuilder<W, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EngineBuilder")
            .field("queries", &self.bindings.queries.keys())
            .field("policy", &self.policy)
            .finish_non_exhaustive()
    }
}
