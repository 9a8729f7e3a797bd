//! What the host has bound each query to.

use hashbrown::{HashMap, HashSet};

use super::Access;
use crate::ir::Arrays;
use crate::runtime::{Call, Host, Value, World, full_query_name, input_key, literal_arguments};
use crate::syntax::{Binding, CallbackId, Diagnostic, Names, Query, Span, Tree};

type Callback<W, A> = Box<dyn Fn(&<A as Access<W>>::World<'_>, &mut Call<'_>) -> Value + Send + Sync>;

/// By [`CallbackId`].
pub(crate) struct Callbacks<W, A: Access<W>>(pub Vec<Callback<W, A>>);

impl<W, A: Access<W>> Callbacks<W, A> {
    #[inline]
    pub fn with<'a, 'w>(&'a self, world: &'a A::World<'w>) -> Bound<'a, 'w, W, A> {
        Bound { world, callbacks: self }
    }
}

/// A world with its callbacks.
pub(crate) struct Bound<'a, 'w, W, A: Access<W>> {
    world: &'a A::World<'w>,
    callbacks: &'a Callbacks<W, A>,
}

impl<W: World, A: Access<W>> Host for Bound<'_, '_, W, A> {
    fn world(&self) -> &dyn World {
        A::erase(self.world)
    }

    fn call(&self, callback: CallbackId, call: &mut Call<'_>) -> Value {
        self.callbacks.0[callback.0 as usize](self.world, call)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Sources {
    pub callback: Option<CallbackId>,
    pub input: bool,
}

pub(crate) struct CallbackInfo {
    /// With its prefix.
    pub name: Box<str>,
    pub pure: bool,
}

#[derive(Default)]
pub(crate) struct Bindings {
    /// By [`input_key`].
    pub queries: HashMap<Box<str>, Sources>,
    /// By [`CallbackId`].
    pub callbacks: Vec<CallbackInfo>,
    pub open_namespaces: HashSet<Box<str>>,
    pub all_inputs: bool,
}

/// The names that one expression can use.
#[derive(Clone, Copy)]
pub(crate) struct Resolver<'a> {
    pub bindings: &'a Bindings,
    pub arrays: Option<&'a Arrays>,
    /// Queries, without their prefix, whose values the caller of lowering supplies.
    pub supplied: &'a [&'a str],
    /// Documented queries that are not bound are inputs.
    pub all_inputs: bool,
    /// Unknown names get a suggestion.
    pub suggests: bool,
}

fn as_input(tree: &Tree<'_>, query: &Query) -> Binding {
    Binding::Input { keyed: literal_arguments(tree, query).is_some() }
}

impl Names for Resolver<'_> {
    fn query(&self, tree: &Tree<'_>, query: &Query) -> Option<Binding> {
        let (queries, bare) = (&self.bindings.queries, input_key(tree, query, &[]));
        if let Some(position) = self.supplied.iter().position(|name| *name == bare) {
            return Some(Binding::Supplied(position as u8));
        }
        let exact =
            literal_arguments(tree, query).and_then(|args| queries.get(&*input_key(tree, query, &args)));
        if exact.is_some_and(|sources| sources.input) {
            return Some(Binding::Input { keyed: true });
        }
        match *queries.get(&*bare)? {
            Sources { callback: Some(id), .. } => {
                Some(Binding::Callback { id, pure: self.bindings.callbacks[id.0 as usize].pure })
            }
            Sources { input: true, .. } => Some(as_input(tree, query)),
            // Only some lists of arguments are inputs, and computed ones may be among them.
            _ => Some(as_input(tree, query)).filter(|&binding| binding == Binding::Input { keyed: false }),
        }
    }

    fn is_open(&self, namespace: &str) -> bool {
        self.bindings.open_namespaces.contains(namespace)
    }

    fn default_input(&self, tree: &Tree<'_>, query: &Query) -> Option<Binding> {
        self.all_inputs.then(|| as_input(tree, query))
    }

    fn bound(&self) -> Vec<String> {
        self.bindings.queries.keys().map(|key| full_query_name(key)).collect()
    }

    fn suggests(&self) -> bool {
        self.suggests
    }

    fn array(&self, name: &str, span: Span, suggest: bool) -> Result<(), Diagnostic> {
        self.arrays.unwrap_or(&Arrays::default()).check(name, span, suggest)
    }
}
