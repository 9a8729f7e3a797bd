//! Which name lives in which slot. A layout only ever grows, so slots never move, and running
//! programs read it without a lock.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::*};
use std::sync::{Arc, PoisonError, RwLock};

use hashbrown::HashMap;

use super::{HostName, Tag, Text, Value, Word, full_query_name};
use crate::syntax::{Code, CompileError, Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SlotId(pub u32);

impl SlotId {
    /// The state of the random numbers, as raw bits.
    pub const RANDOM: SlotId = SlotId(0);
    /// The steps left to the running evaluation, as an `i32`.
    pub const BUDGET: SlotId = SlotId(1);
    pub const THIS: SlotId = SlotId(2);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SlotKind {
    Variable,
    Context,
    Input,
    /// `this`, and what the engine keeps for itself.
    Engine,
}

/// The place of one name in every [`State`](crate::State) and [`Batch`](crate::Batch) of a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub(crate) layout: u64,
    pub(crate) id: SlotId,
    pub(crate) is_member: bool,
}

pub(crate) struct SlotInfo {
    pub kind: SlotKind,
    pub name: Box<str>,
    /// The struct that this is a member of, and its name there.
    pub member: Option<(SlotId, Text)>,
    args: Box<[Value]>,
    public: AtomicBool,
    /// Members form a list, newest first. 0 ends it, as that slot is no member.
    newest_member: AtomicU32,
    older_sibling: u32,
}

/// The layout has as many names as its limit allows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LayoutFull;

impl LayoutFull {
    pub fn at(self, span: Span) -> Diagnostic {
        Diagnostic::error(
            Code::Limit,
            span,
            "this layout has reached its limit on distinct names and literals",
        )
    }
}

#[derive(Default)]
struct Keys {
    /// By [`SlotKind`].
    slots: [HashMap<Box<str>, SlotId>; 4],
    /// Strings, then resources.
    symbols: [HashMap<Box<str>, Word>; 2],
}

struct Shared {
    slots: boxcar::Vec<SlotInfo>,
    symbols: boxcar::Vec<Value>,
    keys: RwLock<Keys>,
}

/// The names that one kind of entity uses.
///
/// A program and the states that it runs on share a layout. States are as large as their layout,
/// so give each entity type its own. Names and string literals stay until the layout is dropped, so
/// content that comes and goes should have its own too. Clones refer to the same layout.
#[derive(Clone)]
pub struct Layout {
    id: u64,
    shared: Arc<Shared>,
}

impl Layout {
    /// A layout with no names yet.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let shared =
            Shared { slots: boxcar::Vec::new(), symbols: boxcar::Vec::new(), keys: RwLock::default() };
        let layout = Layout { id: NEXT_ID.fetch_add(1, Relaxed), shared: Arc::new(shared) };
        for name in ["<random>", "<budget>", "this"] {
            layout.intern(SlotKind::Engine, name, &[], usize::MAX).expect("there is no limit");
        }
        layout.symbol(false, "", usize::MAX).expect("there is no limit");
        layout
    }

    /// The slot of a name, which is added if it is new. Look slots up once, and keep them.
    ///
    /// The name is `this`, a variable (`v.home.x`), a context variable (`c.other`), or a query with
    /// any literal arguments (`q.position_delta(0)`). Programs read a query from its slot only if
    /// the engine has it as an [input](crate::EngineBuilder::input).
    ///
    /// # Errors
    ///
    /// If `name` is none of these.
    pub fn slot(&self, name: &str) -> Result<Slot, CompileError> {
        let HostName { kind, key, args } = HostName::parse(name)?;
        let id =
            self.intern(kind, &key, &args, usize::MAX).map_err(|full| full.at(Span::new(0, name.len())))?;
        Ok(self.handle(id))
    }

    /// Lets other entities reach a variable, with all its members, through `->`.
    ///
    /// # Panics
    ///
    /// If the slot is of another layout.
    pub fn publish(&self, variable: Slot) {
        let mut id = self.own(variable);
        while let Some((parent, _)) = self.info(id).member {
            id = parent;
        }
        self.info(id).public.store(true, Relaxed);
    }

    /// Every variable, context variable and input, in the order they were added.
    pub fn names(&self) -> impl Iterator<Item = Name<'_>> {
        (0..self.len() as u32)
            .map(|id| self.name(SlotId(id)))
            .filter(|name| name.info().kind != SlotKind::Engine)
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    pub(crate) fn len(&self) -> usize {
        self.shared.slots.count()
    }

    #[inline]
    #[track_caller]
    pub(crate) fn own(&self, slot: Slot) -> SlotId {
        assert!(slot.layout == self.id, "this slot belongs to another layout");
        slot.id
    }

    pub(crate) fn handle(&self, id: SlotId) -> Slot {
        Slot { layout: self.id, id, is_member: self.info(id).member.is_some() }
    }

    pub(crate) fn name(&self, id: SlotId) -> Name<'_> {
        Name { layout: self, id }
    }

    pub(crate) fn info(&self, id: SlotId) -> &SlotInfo {
        &self.shared.slots[id.index()]
    }

    pub(crate) fn members(&self, id: SlotId) -> impl Iterator<Item = SlotId> {
        let link = |id: u32| (id != 0).then_some(SlotId(id));
        std::iter::successors(link(self.info(id).newest_member.load(Acquire)), move |&id| {
            link(self.info(id).older_sibling)
        })
    }

    /// The slot here that `->` reaches by `name`, which may be of another layout.
    pub(crate) fn visible(&self, name: Name<'_>) -> Option<SlotId> {
        let wanted = name.info();
        let id = if name.layout.id == self.id { name.id } else { self.find(wanted.kind, name.key())? };
        (wanted.kind == SlotKind::Input || self.info(id).public.load(Relaxed)).then_some(id)
    }

    pub(crate) fn find(&self, kind: SlotKind, key: &str) -> Option<SlotId> {
        self.shared.keys.read().unwrap_or_else(PoisonError::into_inner).slots[kind as usize].get(key).copied()
    }

    /// The slot of a dotted path or an input's key, added with any structs above it.
    pub(crate) fn intern(
        &self,
        kind: SlotKind,
        key: &str,
        args: &[Value],
        limit: usize,
    ) -> Result<SlotId, LayoutFull> {
        if let Some(id) = self.find(kind, key) {
            return Ok(id);
        }
        let name = match kind {
            SlotKind::Variable => format!("variable.{key}"),
            SlotKind::Context => format!("context.{key}"),
            SlotKind::Input => full_query_name(key),
            SlotKind::Engine => key.to_owned(),
        };
        let member = match (kind, key.rsplit_once('.')) {
            (SlotKind::Variable | SlotKind::Context, Some((parent, name))) => {
                Some((self.intern(kind, parent, &[], limit)?, Text::from(name)))
            }
            _ => None,
        };

        let mut keys = self.shared.keys.write().unwrap_or_else(PoisonError::into_inner);
        let slots = &mut keys.slots[kind as usize];
        if let Some(&id) = slots.get(key) {
            return Ok(id);
        }
        // Machine code reaches a slot of a tile by a signed 32-bit offset.
        if self.len() >= limit.saturating_add(SlotId::THIS.index() + 1).min(1 << 22) {
            return Err(LayoutFull);
        }
        let siblings = member.as_ref().map(|(parent, _)| &self.info(*parent).newest_member);
        let id = self.shared.slots.push(SlotInfo {
            kind,
            name: name.into(),
            member,
            args: args.into(),
            public: AtomicBool::new(false),
            newest_member: AtomicU32::new(0),
            older_sibling: siblings.map_or(0, |newest| newest.load(Relaxed)),
        }) as u32;
        siblings.inspect(|newest| newest.store(id, Release));
        slots.insert(key.into(), SlotId(id));
        Ok(SlotId(id))
    }

    pub(crate) fn find_symbol(&self, resource: bool, text: &str) -> Option<Word> {
        self.shared.keys.read().unwrap_or_else(PoisonError::into_inner).symbols[usize::from(resource)]
            .get(text)
            .copied()
    }

    /// The one word that stands for this string or resource literal.
    pub(crate) fn symbol(&self, resource: bool, text: &str, limit: usize) -> Result<Word, LayoutFull> {
        let mut keys = self.shared.keys.write().unwrap_or_else(PoisonError::into_inner);
        let symbols = &mut keys.symbols[usize::from(resource)];
        if let Some(&word) = symbols.get(text) {
            return Ok(word);
        }
        if self.shared.symbols.count() > limit.min(Tag::Symbol.capacity() - 1) {
            return Err(LayoutFull);
        }
        let value = if resource { Value::Resource(text.into()) } else { Value::String(text.into()) };
        let word = Word::tagged(Tag::Symbol, self.shared.symbols.push(value));
        symbols.insert(text.into(), word);
        Ok(word)
    }

    pub(crate) fn symbol_value(&self, word: Word) -> Option<&Value> {
        self.shared.symbols.get(word.index(Tag::Symbol)?)
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Layout {}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

/// A variable, context variable or input of a layout.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    layout: &'a Layout,
    id: SlotId,
}

impl<'a> Name<'a> {
    /// The full spelling: `variable.home.x`, or `query.position_delta(0)`.
    pub fn as_str(self) -> &'a str {
        &self.info().name
    }

    /// For an input, the query without its arguments: `query.position_delta`.
    pub fn query(self) -> Option<&'a str> {
        self.as_str().split('(').next().filter(|_| self.info().kind == SlotKind::Input)
    }

    /// The literal arguments of an input.
    pub fn args(self) -> &'a [Value] {
        &self.info().args
    }

    /// Where states of its layout keep it.
    pub fn slot(self) -> Slot {
        self.layout.handle(self.id)
    }

    pub(crate) fn info(self) -> &'a SlotInfo {
        self.layout.info(self.id)
    }

    pub(crate) fn key(self) -> &'a str {
        let name = self.as_str();
        ["variable.", "context.", "query."]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .unwrap_or(name)
    }
}

/// Names are equal if they are spelled the same, whatever their layouts.
impl PartialEq for Name<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Name<'_> {}

impl std::hash::Hash for Name<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Debug for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
