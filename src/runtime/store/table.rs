//! The slots of one entity, or of one tile of a batch.
//!
//! A slot's lanes lie side by side, at `slot * stride + lane`. So a table gains slots by appending,
//! and vector code loads many entities at once. Lanes past the last entity hold zeros, but for their budget.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use super::heap::Heap;
use super::{GROUP, TILE};
use crate::runtime::report::Reports;
use crate::runtime::{Entity, Layout, Limits, Name, Report, Slot, SlotId, SlotKind, Tag, Text, Value, Word};

/// The strides that a tile goes through as it fills. An odd number of cache lines spreads the slots
/// of one entity over every cache set.
const STRIDES: [usize; 4] = [GROUP, 16, 48, TILE];

/// What an entity has besides its slots.
#[derive(Clone, Debug)]
pub(super) struct Lane {
    pub entity: Entity,
    pub reports: Reports,
    pub group: u32,
    /// The host has made it inactive.
    pub is_paused: bool,
    pub marks: Marks,
    /// The bytes of objects that it held when they were last counted, and that it has made since.
    held: usize,
    made: usize,
}

/// What the owner of a batch keeps with an entity. It follows the entity within its batch.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marks {
    pub is_unseen: bool,
    /// Batches pass it over, though the host has it active.
    pub is_asleep: bool,
    pub extra: Option<Arc<dyn Any + Send + Sync>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub(super) layout: Layout,
    pub(super) words: Vec<Word>,
    stride: usize,
    pub(super) heap: Heap,
    pub(super) lanes: Vec<Lane>,
    /// How many entities are not active.
    inactive: usize,
    /// A bit for each lane that is [marked](Marks) as unseen, and for each that has an extra.
    pub unseen: u128,
    pub with_extra: u128,
    /// A bit for each lane that may have reports.
    with_reports: u128,
    /// Nobody asks which of its entities read an unset name, so the first lane has that report for all.
    pub(super) is_anonymous: bool,
    /// [`Limits::entity_bytes`], as of the last evaluation that made an object.
    byte_limit: usize,
    /// A bit for each lane that has made enough to be worth counting again.
    to_recount: u128,
}

fn initial(layout: &Layout, slot: SlotId) -> Word {
    match layout.info(slot).kind {
        SlotKind::Variable | SlotKind::Context | SlotKind::Temp => Word::UNSET,
        SlotKind::Input | SlotKind::Engine => Word::ZERO,
    }
}

impl Table {
    /// A table with no entities, which is a tile unless its `stride` is 1.
    pub(super) fn new(layout: &Layout, stride: usize) -> Self {
        Table {
            layout: layout.clone(),
            words: vec![Word::ZERO; (SlotId::THIS.index() + 1) * stride],
            stride,
            heap: Heap::default(),
            lanes: Vec::with_capacity(stride),
            inactive: 0,
            unseen: 0,
            with_extra: 0,
            with_reports: 0,
            is_anonymous: false,
            byte_limit: Limits::DEFAULT.entity_bytes,
            to_recount: 0,
        }
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The number of entities.
    #[inline]
    pub fn len(&self) -> usize {
        self.lanes.len()
    }

    /// The distance from one slot to the next in [`Table::words`]. It stays the same while a program
    /// runs.
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Every slot that is here so far, for a backend.
    #[inline]
    pub fn words(&mut self) -> &mut [Word] {
        &mut self.words
    }

    /// Makes sure that the first `slots` slots of the layout are here.
    #[inline]
    pub fn reserve(&mut self, slots: usize) {
        if self.words.len() < slots * self.stride {
            self.grow(slots);
        }
    }

    #[cold]
    fn grow(&mut self, slots: usize) {
        self.words.reserve(slots * self.stride - self.words.len());
        for slot in self.slots()..slots {
            self.words
                .resize(slot * self.stride + self.lanes.len(), initial(&self.layout, SlotId(slot as u32)));
            self.words.resize((slot + 1) * self.stride, Word::ZERO);
        }
    }

    fn slots(&self) -> usize {
        self.words.len() / self.stride
    }

    #[inline]
    pub fn entity(&self, lane: usize) -> Entity {
        self.lanes[lane].entity
    }

    /// Whether batches evaluate this lane, which need not hold an entity.
    #[inline]
    pub fn is_active(&self, lane: usize) -> bool {
        self.word(SlotId::ACTIVE, lane) != Word::ZERO
    }

    #[inline]
    pub fn all_are_active(&self) -> bool {
        self.inactive == 0
    }

    #[inline]
    pub fn none_is_active(&self) -> bool {
        self.inactive == self.len()
    }

    #[cfg(feature = "pack")]
    #[inline]
    pub fn marks(&self, lane: usize) -> &Marks {
        &self.lanes[lane].marks
    }

    /// One past the last lane that is active, or 1.
    #[inline]
    pub fn active_end(&self) -> usize {
        if self.all_are_active() {
            self.len()
        } else {
            (0..self.len()).rfind(|&lane| self.is_active(lane)).unwrap_or(0) + 1
        }
    }

    /// Brings all that follows from a lane's flags and marks up to date.
    pub(super) fn settle(&mut self, lane: usize) {
        let Lane { is_paused, marks, reports, .. } = &self.lanes[lane];
        self.with_reports |= u128::from(!reports.is_empty()) << lane;
        self.unseen = self.unseen & !(1 << lane) | u128::from(marks.is_unseen) << lane;
        self.with_extra = self.with_extra & !(1 << lane) | u128::from(marks.extra.is_some()) << lane;
        self.set_active(lane, !is_paused && !marks.is_asleep);
    }

    fn set_active(&mut self, lane: usize, active: bool) {
        self.inactive = self.inactive + usize::from(self.is_active(lane)) - usize::from(active);
        self.put(SlotId::ACTIVE, lane, Word::mask(active));
    }

    /// Adds a lane, which is active and otherwise holds zeros, and gives it.
    pub(super) fn push(&mut self, entity: Entity) -> usize {
        let lane = self.lanes.len();
        if lane == self.stride {
            let wider = STRIDES.into_iter().find(|&stride| stride > lane).expect("the tile is not full");
            let mut words = vec![Word::ZERO; self.slots() * wider];
            for (new, old) in words.chunks_exact_mut(wider).zip(self.words.chunks_exact(lane)) {
                new[..lane].copy_from_slice(old);
            }
            (self.words, self.stride) = (words, wider);
        }
        let (reports, group, is_paused, marks, held, made) = Default::default();
        self.lanes.push(Lane { entity, reports, group, is_paused, marks, held, made });
        self.put(SlotId::ACTIVE, lane, Word::mask(true));
        lane
    }

    /// Drops the entities from lane `len` on.
    pub(super) fn truncate(&mut self, len: usize) {
        let gone = len.min(self.len())..self.len();
        self.inactive -= gone.clone().filter(|&lane| !self.is_active(lane)).count();
        self.words.chunks_exact_mut(self.stride).for_each(|column| column[gone.clone()].fill(Word::ZERO));
        self.lanes.truncate(len);
        [&mut self.unseen, &mut self.with_extra, &mut self.with_reports]
            .into_iter()
            .for_each(|lanes| *lanes &= (1 << gone.start) - 1);
    }

    /// A copy of one entity, as a table of its own.
    pub(super) fn extract(&self, lane: usize) -> Table {
        let mut copy = Table::new(&self.layout, 1);
        copy.push(Entity::NONE);
        copy.copy_from(0, self, lane);
        copy
    }

    /// Makes `lane` a copy of an entity in another table of the same layout.
    pub(super) fn copy_from(&mut self, lane: usize, from: &Table, from_lane: usize) {
        self.reserve(from.slots());
        self.set_active(lane, from.is_active(from_lane));
        let plain = if from.heap.is_empty() { from.slots() } else { SlotId::THIS.index() };
        let (stride, words) = (self.stride, from.words[from_lane..].iter().step_by(from.stride).take(plain));
        self.words[lane..].iter_mut().step_by(stride).zip(words).for_each(|(to, &word)| *to = word);
        (plain..self.slots()).for_each(|slot| self.copy_slot(SlotId(slot as u32), lane, from, from_lane));
        self.lanes[lane].clone_from(&from.lanes[from_lane]);
        self.settle(lane);
        self.tidy();
    }

    /// Copies one value from another table of the same layout.
    #[inline]
    pub(super) fn copy_slot(&mut self, slot: SlotId, lane: usize, from: &Table, from_lane: usize) {
        let mut word = from.word(slot, from_lane);
        if !word.is_number()
            && let Some(object) = from.heap.get(word)
        {
            let handle = self.encode(object.clone()).and_then(|word| word.index(Tag::Object));
            let tag = if word.is(Tag::Node) { Tag::Node } else { Tag::Object };
            word = handle.map_or(Word::ZERO, |handle| Word::tagged(tag, handle));
        }
        self.put(slot, lane, word);
    }

    /// Makes `lane` a copy of another entity of this table.
    pub(super) fn copy_within(&mut self, lane: usize, from: usize) {
        self.set_active(lane, self.is_active(from));
        self.words.chunks_exact_mut(self.stride).for_each(|column| column[lane] = column[from]);
        self.lanes[lane] = self.lanes[from].clone();
        self.settle(lane);
    }

    /// Copies as much of a tile as other entities can see through `->`.
    #[cfg(feature = "rayon")]
    pub(super) fn copy_visible(&mut self, from: &Table, visible: &[SlotId]) {
        self.stride = from.stride;
        self.words.resize(from.words.len(), Word::ZERO);
        for slot in visible.iter().filter(|slot| slot.index() < from.slots()) {
            let column = slot.index() * from.stride..(slot.index() + 1) * from.stride;
            self.words[column.clone()].copy_from_slice(&from.words[column]);
        }
        self.heap.clone_from(&from.heap);
    }

    /// Gives a lane to another entity, with that entity's random numbers.
    pub(super) fn rename(&mut self, lane: usize, entity: Entity) {
        (self.lanes[lane].entity, self.lanes[lane].reports) = (entity, Reports::default());
        self.seed(lane, if entity == Entity::NONE { 0 } else { entity.0 });
    }

    pub fn report(&mut self, lane: usize, report: Report) {
        self.reports(lane).add(report);
    }

    #[inline]
    pub fn report_unset(&mut self, lane: usize, name: &Text) {
        self.reports(if self.is_anonymous { 0 } else { lane }).add_unset(name);
    }

    #[inline]
    pub fn reports(&mut self, lane: usize) -> &mut Reports {
        self.with_reports |= 1 << lane;
        &mut self.lanes[lane].reports
    }

    /// Takes each lane's reports, and does not look at lanes that have none.
    pub(super) fn take_reports(&mut self) -> impl Iterator<Item = (usize, Report)> {
        let (marked, wanted) = (self.with_reports, &mut self.with_reports);
        let lanes = self.lanes.iter_mut().take(marked.bit_width() as usize).enumerate();
        lanes.filter(move |(lane, _)| marked >> lane & 1 == 1).flat_map(
            move |(lane, Lane { reports, .. })| {
                *wanted &= !(1 << lane);
                reports.drain().map(move |report| (lane, report))
            },
        )
    }

    pub fn seed(&mut self, lane: usize, seed: u64) {
        // SplitMix64, so that neighbouring seeds start far apart.
        let mix = |bits: u64, (shift, factor): (u32, u64)| (bits ^ bits >> shift).wrapping_mul(factor);
        let steps = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)];
        let mixed = steps.into_iter().fold(seed.wrapping_add(0x9e37_79b9_7f4a_7c15), mix);
        self.put(SlotId::RANDOM, lane, Word((mixed >> 32) as u32));
    }

    #[inline]
    pub fn word(&self, slot: SlotId, lane: usize) -> Word {
        self.words
            .get(slot.index() * self.stride + lane)
            .copied()
            .unwrap_or_else(|| initial(&self.layout, slot))
    }

    #[inline]
    pub fn put(&mut self, slot: SlotId, lane: usize, word: Word) {
        self.reserve(slot.index() + 1);
        self.words[slot.index() * self.stride + lane] = word;
    }

    /// A slot's words as numbers, for every lane, or none if no program has reached it.
    #[cfg(feature = "pack")]
    #[inline]
    pub fn column(&self, slot: SlotId) -> &[f32] {
        let start = slot.index() * self.stride;
        bytemuck::cast_slice(self.words.get(start..start + self.stride).unwrap_or_default())
    }

    /// Every [`column`](Self::column) so far, one after another.
    #[cfg(feature = "pack")]
    #[inline]
    pub fn numbers(&self) -> &[f32] {
        bytemuck::cast_slice(&self.words)
    }

    /// The words of distinct slots, for the lanes that hold an entity.
    #[inline]
    pub(super) fn columns<const N: usize>(&mut self, slots: [SlotId; N]) -> [&mut [Word]; N] {
        self.reserve(slots.iter().map(|slot| slot.index() + 1).max().unwrap_or(0));
        let ranges = slots.map(|slot| slot.index() * self.stride).map(|start| start..start + self.len());
        self.words.get_disjoint_mut(ranges).expect("the slots are distinct")
    }

    /// What a word stands for. A node's members are not here: see [`Table::read`].
    #[inline]
    pub fn value(&self, word: Word) -> Cow<'_, Value> {
        match self.object(word) {
            Some(object) => Cow::Borrowed(object),
            None if word.is(Tag::Node) => Cow::Owned(Value::Struct(Default::default())),
            None => Cow::Owned(Value::Number(if word.is_number() { word.float() } else { 0.0 })),
        }
    }

    /// What a symbol or a heap handle refers to.
    #[inline]
    pub fn object(&self, word: Word) -> Option<&Value> {
        if word.is_number() { None } else { self.layout.symbol_value(word).or_else(|| self.heap.get(word)) }
    }

    #[inline]
    pub fn reading(&self, word: Word) -> f32 {
        if word.is_number() { word.float() } else { self.object(word).map_or(0.0, Value::to_f32) }
    }

    /// The word for a value, if it needs no new object.
    #[inline]
    pub fn find(&self, value: &Value) -> Option<Word> {
        match value {
            Value::Number(number) => Some(Word::number(*number)),
            object => self.heap.find(object),
        }
    }

    /// The word for a value. `None` if the heap is full.
    #[inline]
    pub fn encode(&mut self, value: Value) -> Option<Word> {
        self.find(&value).or_else(|| self.heap.add(value))
    }

    /// [`Table::encode`] for a struct or list that has just been built.
    pub fn encode_new(&mut self, object: Value) -> Option<Word> {
        self.heap.add_unique(object)
    }

    /// Counts `bytes` of new objects against an entity, and gives whether it stays within `limit`.
    pub fn allocate(&mut self, lane: usize, bytes: usize, limit: usize) -> bool {
        /// Garbage of earlier evaluations takes up less than one part in this many of the limit.
        const SLACK: usize = 16;

        let Lane { held, made, .. } = &mut self.lanes[lane];
        *made = made.saturating_add(bytes);
        let fits = held.saturating_add(*made) <= limit;
        self.byte_limit = limit;
        self.to_recount |= u128::from(!fits || *made > limit / SLACK) << lane;
        fits
    }

    /// Finds what the entities that have made much really hold.
    #[cold]
    fn recount(&mut self) {
        let wanted = std::mem::take(&mut self.to_recount);
        for lane in (0..self.len()).filter(|lane| wanted >> lane & 1 == 1) {
            let words = self.words[SlotId::THIS.index() * self.stride..].iter().skip(lane);
            let objects = words.step_by(self.stride).filter_map(|&word| self.heap.get(word));
            let held = Value::deep_bytes(objects.chain(self.lanes[lane].reports.values()), self.byte_limit);
            (self.lanes[lane].held, self.lanes[lane].made) = (held, 0);
        }
    }

    /// Sets a slot for the host, between evaluations.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, slot: Slot, lane: usize, value: Value) {
        let id = self.layout.own(slot);
        match value {
            Value::Number(number) if !slot.is_member => self.put(id, lane, Word::number(number)),
            value => self.set_any(id, lane, value),
        }
    }

    pub fn set_any(&mut self, slot: SlotId, lane: usize, value: Value) {
        // A string that is also a literal gets the literal's word, which machine code compares.
        let symbol = match &value {
            Value::String(text) => self.layout.find_symbol(false, text),
            Value::Resource(text) => self.layout.find_symbol(true, text),
            _ => None,
        };
        let members = value.as_struct().cloned();
        let word = symbol.or_else(|| self.encode(value)).unwrap_or_default();
        self.write(slot, lane, word);
        // Members that programs name go to their own slots, where reading them needs no search.
        if let Some(members) = members {
            let layout = self.layout.clone();
            for member in layout.members(slot) {
                let name = layout.info(member).member.as_ref().map(|member| member.1.as_str());
                name.and_then(|name| members.get(name))
                    .inspect(|&value| self.set_any(member, lane, value.clone()));
            }
        }
        self.tidy();
    }

    /// Returns a slot to how it began. A member is taken out of its struct.
    pub fn unset(&mut self, slot: SlotId, lane: usize) {
        let Some((parent, name)) = self.layout.info(slot).member.clone() else {
            return self.put(slot, lane, initial(&self.layout, slot));
        };
        if let Some(Value::Struct(members)) = self.read(parent, lane) {
            let rest = members.iter().filter(|member| member.0 != name.as_str());
            self.set_any(
                parent,
                lane,
                Value::Struct(rest.map(|(name, value)| (name, value.clone())).collect()),
            );
        }
    }

    /// The variables that are set, with structs whole.
    pub fn variables(&self, lane: usize) -> impl Iterator<Item = (Name<'_>, Value)> {
        let roots = self
            .layout
            .names()
            .filter(|name| name.info().kind == SlotKind::Variable && name.info().member.is_none());
        roots.filter_map(move |name| Some((name, self.read(name.slot().id, lane)?)))
    }

    /// What another entity sees under `name`.
    pub fn shared(&self, name: Name<'_>, lane: usize) -> Option<Value> {
        let mut cost = 0;
        Some(match self.whole(self.layout.visible(name)?, lane, &mut cost)? {
            Value::Struct(whole) => whole.gathered_at(cost).into(),
            other => other,
        })
    }

    /// Carries out another entity's write to `slot`. How a struct is held decides what later copies
    /// cost, so every such write, by whatever route, comes here.
    /// Gives false, and a report, if the entity has no room for it.
    pub fn put_shared(&mut self, slot: SlotId, lane: usize, value: Value) -> bool {
        let word = self.find(&value).or_else(|| {
            self.allocate(lane, value.bytes(), self.byte_limit)
                .then(|| self.heap.add(value).unwrap_or_default())
        });
        match word {
            Some(word) => self.put(slot, lane, word),
            None => self.report(lane, Report::MemorySpent),
        }
        word.is_some()
    }

    /// Frees unused objects if it is time to. No program may be running on this table.
    #[inline]
    pub fn tidy(&mut self) {
        if self.to_recount != 0 {
            self.recount();
        }
        if self.heap.wants_collection(self.words.len()) {
            self.heap.collect(&mut self.words[SlotId::THIS.index() * self.stride..]);
        }
    }
}
