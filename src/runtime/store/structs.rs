//! Structs in slots.
//!
//! Assigning a whole struct stores one handle to an immutable object, which makes every copy a deep
//! one. Assigning a member turns the struct's slot into a *node*: from then on the member slots
//! below it count, and lie over the object that was there. Member slots of anything but a node are
//! stale, so assigning a number over a struct needs no clean-up.

use super::Table;
use crate::runtime::{SlotId, Struct, Tag, Text, Value, Word};

impl Table {
    /// The member `name` of a heap struct, or of the base of a node.
    fn heap_member(&self, of: Word, name: &str) -> Option<&Value> {
        self.heap.get(of)?.as_struct()?.get(name)
    }

    /// The word of a member slot, given the word of its struct. `None` if the heap is full.
    pub fn member(&mut self, slot: SlotId, lane: usize, of: Word) -> Option<Word> {
        let own = self.word(slot, lane);
        if of.is(Tag::Node) && own != Word::UNSET {
            return Some(own);
        }
        let name = &self.layout.info(slot).member.as_ref()?.1;
        self.heap_member(of, name).cloned().map_or(Some(Word::UNSET), |value| self.encode(value))
    }

    /// Makes `slot`, whose value is `current`, a node. Also gives the number of slots cleared.
    pub fn open(&mut self, slot: SlotId, lane: usize, current: Word) -> (Word, usize) {
        if current.is(Tag::Node) {
            return (current, 0);
        }
        let is_struct = self.heap.get(current).is_some_and(|object| object.as_struct().is_some());
        let node = Word::tagged(Tag::Node, current.index(Tag::Object).filter(|_| is_struct).unwrap_or(0));
        self.put(slot, lane, node);
        let (stride, mut cleared) = (self.stride(), 0);
        for member in self.layout.members(slot) {
            if let Some(word) = self.words.get_mut(member.index() * stride + lane) {
                *word = Word::UNSET;
            }
            cleared += 1;
        }
        (node, cleared)
    }

    /// The whole struct of a node. Adds the members that it looks at to `cost`.
    pub fn gather(&self, slot: SlotId, lane: usize, node: Word, cost: &mut usize) -> Struct {
        let base = self.heap.get(node).and_then(Value::as_struct);
        let mut members = base.map_or_else(Vec::new, |base| base.members().to_vec());
        *cost += members.len();
        for member in self.layout.members(slot) {
            *cost += 1;
            let name = self.layout.info(member).member.as_ref().map(|member| &member.1);
            if let (Some(name), Some(value)) = (name, self.whole(member, lane, cost)) {
                members.push((name.clone(), value));
            }
        }
        Struct::new(members)
    }

    /// The value in a slot that is not stale.
    #[inline]
    pub(super) fn whole(&self, slot: SlotId, lane: usize, cost: &mut usize) -> Option<Value> {
        match self.word(slot, lane) {
            Word::UNSET => None,
            node if node.is(Tag::Node) => Some(self.gather(slot, lane, node, cost).into()),
            word => Some(self.value(word).into_owned()),
        }
    }

    /// Whether every struct above `slot` is a node.
    fn is_current(&self, slot: SlotId, lane: usize) -> bool {
        let member = self.layout.info(slot).member.as_ref();
        member
            .is_none_or(|&(parent, _)| self.word(parent, lane).is(Tag::Node) && self.is_current(parent, lane))
    }

    /// The value of any slot, as a program would read it.
    pub fn read(&self, slot: SlotId, lane: usize) -> Option<Value> {
        let own = self.is_current(slot, lane).then(|| self.whole(slot, lane, &mut 0)).flatten();
        own.or_else(|| {
            let (parent, name) = self.layout.info(slot).member.as_ref()?;
            self.read(*parent, lane)?.as_struct()?.get(name).cloned()
        })
    }

    /// Assigns any slot, as a program would.
    pub fn write(&mut self, slot: SlotId, lane: usize, word: Word) {
        self.open_parent(slot, lane);
        self.put(slot, lane, word);
    }

    /// Makes nodes of the structs above `slot`, and gives the word of the nearest.
    fn open_parent(&mut self, slot: SlotId, lane: usize) -> Option<Word> {
        let parent = self.layout.info(slot).member.as_ref()?.0;
        let current = match self.open_parent(parent, lane) {
            Some(above) => self.member(parent, lane, above).unwrap_or_default(),
            None => self.word(parent, lane),
        };
        Some(self.open(parent, lane, current).0)
    }
}

/// A copy of `root` with `value` at `path`, made of new structs where there are none. Adds the
/// members that it copies to `cost`.
pub(in crate::runtime) fn with_member(
    root: Option<&Value>,
    path: &[Text],
    value: Value,
    cost: &mut usize,
) -> Value {
    let Some((name, rest)) = path.split_first() else { return value };
    let old = root.and_then(Value::as_struct);
    let mut members = old.map_or_else(Vec::new, |old| old.members().to_vec());
    members.push((name.clone(), with_member(old.and_then(|old| old.get(name)), rest, value, cost)));
    *cost += members.len();
    Struct::new(members).into()
}
