//! The slots of one entity, or of one tile of a batch.
//!
//! A slot's lanes lie side by side, at `slot * stride + lane`, so a table grows by appending, and
//! vector code loads four entities at once. Lanes past the last entity hold harmless values:
//! vector code computes on them, and routines skip them.

use std::borrow::Cow;

use super::heap::Heap;
use super::report::Reports;
use super::{Entity, Layout, Name, Signal, Slot, SlotId, SlotKind, Tag, Value, Word};

#[derive(Clone, Debug)]
pub(crate) struct Lane {
    pub entity: Entity,
    pub reports: Reports,
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub layout: Layout,
    pub words: Vec<Word>,
    stride: usize,
    pub heap: Heap,
    pub lanes: Vec<Lane>,
    /// The signals that programs raised, by lane, until their owner clears them.
    pub signals: Vec<(usize, Signal)>,
}

fn initial(layout: &Layout, slot: SlotId) -> Word {
    match layout.info(slot).kind {
        SlotKind::Variable | SlotKind::Context => Word::UNSET,
        SlotKind::Input | SlotKind::Engine => Word::ZERO,
    }
}

impl Table {
    pub fn new(layout: &Layout, stride: usize) -> Self {
        let (words, lanes, signals) = (Vec::new(), Vec::with_capacity(stride), Vec::new());
        let mut table =
            Table { layout: layout.clone(), words, stride, heap: Heap::default(), lanes, signals };
        table.reserve(SlotId::THIS.index() + 1);
        table
    }

    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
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
        for slot in self.words.len() / self.stride..slots {
            self.words
                .resize(slot * self.stride + self.lanes.len(), initial(&self.layout, SlotId(slot as u32)));
            self.words.resize((slot + 1) * self.stride, Word::ZERO);
        }
    }

    /// Adds an entity with nothing set, and random numbers seeded by its id.
    pub fn push(&mut self, entity: Entity) {
        let lane = self.lanes.len();
        assert!(lane < self.stride);
        for (slot, column) in self.words.chunks_exact_mut(self.stride).enumerate() {
            column[lane] = initial(&self.layout, SlotId(slot as u32));
        }
        self.lanes.push(Lane { entity, reports: Reports::default() });
        self.seed_from_entity(lane);
    }

    pub fn seed_from_entity(&mut self, lane: usize) {
        let entity = self.lanes[lane].entity;
        self.seed(lane, if entity == Entity::NONE { 0 } else { entity.0 });
    }

    /// Takes the last entity out, as a table of its own.
    pub fn pop(&mut self) -> Table {
        let lane = self.lanes.len() - 1;
        let taken = self.extract(lane);
        self.lanes.pop();
        self.signals.clear();
        self.words.iter_mut().skip(lane).step_by(self.stride).for_each(|word| *word = Word::ZERO);
        taken
    }

    /// A copy of one entity, as a table of its own.
    pub fn extract(&self, lane: usize) -> Table {
        let mut copy = Table::new(&self.layout, 1);
        copy.push(Entity::NONE);
        copy.overwrite(0, self, lane);
        copy
    }

    /// Makes `lane` a copy of an entity in another table of the same layout.
    pub fn overwrite(&mut self, lane: usize, from: &Table, from_lane: usize) {
        self.reserve(from.words.len() / from.stride);
        for slot in (0..self.words.len() / self.stride).map(|slot| SlotId(slot as u32)) {
            let mut word = from.word(slot, from_lane);
            if let Some(object) = from.heap.get(word).filter(|_| slot >= SlotId::THIS) {
                let handle = self.heap.add(object.clone()).and_then(|word| word.index(Tag::Object));
                let tag = if word.is(Tag::Node) { Tag::Node } else { Tag::Object };
                word = handle.map_or(Word::ZERO, |handle| Word::tagged(tag, handle));
            }
            self.put(slot, lane, word);
        }
        self.lanes[lane] = from.lanes[from_lane].clone();
        self.tidy();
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

    /// The words of one slot, for the lanes that hold an entity.
    pub fn column(&mut self, slot: SlotId) -> &mut [Word] {
        self.reserve(slot.index() + 1);
        &mut self.words[slot.index() * self.stride..][..self.lanes.len()]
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

    /// `None` if the heap is full.
    #[inline]
    pub fn encode(&mut self, value: Value) -> Option<Word> {
        match value {
            Value::Number(number) => Some(Word::number(number)),
            object => self.heap.add(object),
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
        self.whole(self.layout.visible(name)?, lane, &mut 0)
    }

    /// Carries out another entity's write to `slot`. How a struct is held decides what later copies
    /// cost, so every such write, by whatever route, comes here.
    pub fn put_shared(&mut self, slot: SlotId, lane: usize, value: Value) {
        let word = self.encode(value).unwrap_or_default();
        self.put(slot, lane, word);
    }

    /// Frees unused objects if it is time to. No program may be running on this table.
    #[inline]
    pub fn tidy(&mut self) {
        if self.heap.wants_collection(self.words.len()) {
            self.heap.collect(&mut self.words[SlotId::THIS.index() * self.stride..]);
        }
    }
}
