//! Which name lives in which slot. A layout only ever grows, so slots never move, and running
//! programs read it without a lock.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::*};
use std::sync::{Arc, Mutex, PoisonError, RwLock, Weak};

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
    /// Whether batches evaluate this lane, as a [mask](Word::mask).
    pub const ACTIVE: SlotId = SlotId(2);
    /// The first slot that holds a value.
    pub const THIS: SlotId = SlotId(3);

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
    /// A temp that lasts from one evaluation to the next, which only a pack's can.
    Temp,
    /// `this`, and what the engine keeps for itself.
    Engine,
}

impl SlotKind {
    /// Whether a host can name such a slot, and so is told of it.
    pub fn is_for_hosts(self) -> bool {
        !matches!(self, SlotKind::Temp | SlotKind::Engine)
    }
}

/// The place of one name in every [`State`](crate::State) and [`Batch`](crate::Batch) of a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub(crate) layout: u64,
    pub(crate) id: SlotId,
    pub(crate) is_member: bool,
}

impl Slot {
    /// Its number within its layout, for a host that cannot hold a `Slot`. See [`Layout::slot_at`].
    pub fn index(self) -> u32 {
        self.id.0
    }
}

pub(crate) struct SlotInfo {
    pub kind: SlotKind,
    pub name: Box<str>,
    /// The struct that this is a member of, and its name there.
    pub member: Option<(SlotId, Text)>,
    args: Box<[Value]>,
    public: AtomicBool,
    /// The members of a struct form a list, newest first, as do the inputs of one query for its lists
    /// of arguments. 0 ends it, as that slot is neither.
    newest_child: AtomicU32,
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
    slots: [HashMap<Box<str>, SlotId>; 5],
    /// Strings, then resources.
    symbols: [HashMap<Box<str>, Word>; 2],
}

struct Shared {
    slots: boxcar::Vec<SlotInfo>,
    symbols: boxcar::Vec<Value>,
    keys: RwLock<Keys>,
    /// How many variables are public.
    published: AtomicU32,
}

/// Something that keeps programs for as long as their layout is in use.
pub(crate) trait Keeper: Send + Sync {
    fn forget(&self, layout: u64);
}

/// Shared by the host's layouts and states, and not by the programs that are compiled for them.
struct Lease {
    layout: u64,
    keepers: Mutex<Vec<Weak<dyn Keeper>>>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        let keepers = self.keepers.get_mut().unwrap_or_else(PoisonError::into_inner);
        keepers.iter().filter_map(Weak::upgrade).for_each(|keeper| keeper.forget(self.layout));
    }
}

/// The names that one kind of entity uses.
///
/// A program and the states that it runs on share a layout. States are as large as their layout,
/// so give each entity type its own. Names, string literals and cached programs stay until the layout
/// and its states are dropped, so content that comes and goes should have its own too. Clones refer to
/// the same layout.
#[derive(Clone)]
pub struct Layout {
    id: u64,
    shared: Arc<Shared>,
    lease: Option<Arc<Lease>>,
}

impl Layout {
    /// A layout with no names yet.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let shared = Shared {
            slots: boxcar::Vec::new(),
            symbols: boxcar::Vec::new(),
            keys: RwLock::default(),
            published: AtomicU32::new(0),
        };
        let id = NEXT_ID.fetch_add(1, Relaxed);
        let lease = Some(Arc::new(Lease { layout: id, keepers: Mutex::default() }));
        let layout = Layout { id, shared: Arc::new(shared), lease };
        for name in ["<random>", "<budget>", "<active>", "this"] {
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

    /// The slot with this [index](Slot::index), if a name has it.
    #[inline]
    pub fn slot_at(&self, index: u32) -> Option<Slot> {
        let (id, info) = (SlotId(index), self.shared.slots.get(index as usize)?);
        (info.kind.is_for_hosts() || id == SlotId::THIS).then(|| self.handle(id))
    }

    /// Lets other entities reach a variable, with all its members, through `->`. Do so before
    /// compiling: a program that was ready for batches may otherwise run its entities one by one.
    ///
    /// # Panics
    ///
    /// If the slot is of another layout.
    pub fn publish(&self, variable: Slot) {
        if !self.info(self.root(self.own(variable))).public.swap(true, Relaxed) {
            self.shared.published.fetch_add(1, Release);
        }
    }

    /// How many variables are public. It never falls.
    pub(crate) fn published(&self) -> u32 {
        self.shared.published.load(Acquire)
    }

    /// The slot itself, or the outermost struct that it is a member of.
    pub(crate) fn root(&self, mut id: SlotId) -> SlotId {
        while let Some((parent, _)) = self.info(id).member {
            id = parent;
        }
        id
    }

    /// Whether the slot is a public variable, or part of one.
    pub(crate) fn is_public(&self, id: SlotId) -> bool {
        self.info(self.root(id)).public.load(Relaxed)
    }

    /// The same layout, for a program to hold. It does not count as being in use.
    pub(crate) fn unleased(&self) -> Layout {
        Layout { id: self.id, shared: self.shared.clone(), lease: None }
    }

    /// Has `keeper` told when the host has dropped the layout and all its states.
    pub(crate) fn notify(&self, keeper: Weak<dyn Keeper>) {
        let Some(lease) = &self.lease else { return };
        let mut keepers = lease.keepers.lock().unwrap_or_else(PoisonError::into_inner);
        keepers.retain(|known| known.strong_count() > 0 && !known.ptr_eq(&keeper));
        keepers.push(keeper);
    }

    /// Every variable, context variable and input, in the order they were added.
    pub fn names(&self) -> impl Iterator<Item = Name<'_>> {
        (0..self.len() as u32).map(|id| self.name(SlotId(id))).filter(|name| name.info().kind.is_for_hosts())
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    /// How many slots and literals it has.
    #[cfg(feature = "pack")]
    pub(crate) fn size(&self) -> usize {
        self.len() + self.shared.symbols.count()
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
        self.children(id).take_while(|&child| self.info(child).member.is_some())
    }

    /// The inputs for each list of arguments of the query that has this input without any.
    pub(crate) fn with_arguments(&self, input: SlotId) -> impl Iterator<Item = (SlotId, &[Value])> {
        self.children(input).map(|child| (child, &*self.info(child).args))
    }

    /// Those, and the input itself.
    pub(crate) fn inputs_of(&self, input: SlotId) -> impl Iterator<Item = SlotId> {
        self.children(input).chain([input])
    }

    fn children(&self, id: SlotId) -> impl Iterator<Item = SlotId> {
        let link = |id: u32| (id != 0).then_some(SlotId(id));
        std::iter::successors(link(self.info(id).newest_child.load(Acquire)), move |&id| {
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
            SlotKind::Temp => format!("temp.{key}"),
            SlotKind::Engine => key.to_owned(),
        };
        let member = match (kind, key.rsplit_once('.')) {
            (SlotKind::Variable | SlotKind::Context, Some((parent, name))) => {
                Some((self.intern(kind, parent, &[], limit)?, Text::from(name)))
            }
            _ => None,
        };
        let parent = match key.split_once('(').filter(|_| kind == SlotKind::Input) {
            Some((query, _)) => Some(self.intern(kind, query, &[], limit)?),
            None => member.as_ref().map(|member| member.0),
        };

        let mut keys = self.shared.keys.write().unwrap_or_else(PoisonError::into_inner);
        let slots = &mut keys.slots[kind as usize];
        if let Some(&id) = slots.get(key) {
            return Ok(id);
        }
        // Machine code reaches a slot by a signed 32-bit offset.
        if self.len() >= limit.saturating_add(SlotId::THIS.index() + 1).min(1 << 22) {
            return Err(LayoutFull);
        }
        let siblings = parent.map(|parent| &self.info(parent).newest_child);
        let id = self.shared.slots.push(SlotInfo {
            kind,
            name: name.into(),
            member,
            args: args.into(),
            public: AtomicBool::new(false),
            newest_child: AtomicU32::new(0),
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
        match self.info().kind {
            SlotKind::Input => name.trim_prefix("query."),
            SlotKind::Engine => name,
            _ => name.split_once('.').map_or(name, |(_, key)| key),
        }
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
