//! The values of a table that do not fit in a word.
//!
//! Objects never refer to each other by handle, so the slots are the only roots. Handles also sit
//! in registers while a program runs, so collection waits until none does. Meanwhile a value that
//! is met again gets its old handle, so a loop makes garbage only of what it builds.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::runtime::{Tag, Value, Word};

#[derive(Clone, Debug, Default)]
pub(super) struct Heap {
    /// Handles count from 1, so that a node can have 0 for no base.
    objects: Vec<Value>,
    /// The positions of the objects that were added since the last collection.
    index: HashTable<u32>,
    /// The size of those objects.
    new_bytes: usize,
    /// How many survived the last collection.
    survivors: usize,
}

fn handle_of(word: Word) -> Option<(Tag, usize)> {
    [Tag::Object, Tag::Node].into_iter().find_map(|tag| Some((tag, word.index(tag)?)))
}

fn hash(value: &Value) -> u64 {
    FixedState::default().hash_one(value.identity())
}

impl Heap {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// The object of `word`, or the base of a node.
    #[inline]
    pub fn get(&self, word: Word) -> Option<&Value> {
        self.objects.get(handle_of(word)?.1.checked_sub(1)?)
    }

    /// The handle of an object that is `value`, if there is one.
    #[inline]
    pub fn find(&self, value: &Value) -> Option<Word> {
        let at = self.index.find(hash(value), |&at| self.objects[at as usize].is(value))?;
        Some(Word::tagged(Tag::Object, *at as usize + 1))
    }

    /// Adds an object that [`Heap::find`] is to find. `None` if every handle is in use.
    pub fn add(&mut self, value: Value) -> Option<Word> {
        let (key, word) = (hash(&value), self.add_unique(value)?);
        let Heap { objects, index, .. } = self;
        index.insert_unique(key, objects.len() as u32 - 1, |&at| hash(&objects[at as usize]));
        Some(word)
    }

    /// Adds an object that has just been built, and so will not be met again.
    pub fn add_unique(&mut self, value: Value) -> Option<Word> {
        (self.objects.len() + 1 < Tag::Object.capacity()).then(|| {
            self.new_bytes += size_of::<Value>() + value.bytes();
            self.objects.push(value);
            Word::tagged(Tag::Object, self.objects.len())
        })
    }

    /// Whether there may be enough garbage to pay for scanning `roots` words.
    #[inline]
    pub fn wants_collection(&self, roots: usize) -> bool {
        const LEAST_BYTES: usize = 4096;
        self.new_bytes > LEAST_BYTES
            && self.new_bytes > roots * size_of::<Word>() + self.survivors * 2 * size_of::<Value>()
    }

    /// Drops all that `roots` do not refer to, and renumbers the rest.
    #[cold]
    pub fn collect(&mut self, roots: &mut [Word]) {
        let mut old = std::mem::take(self).objects;
        let mut moved = vec![0; old.len() + 1];
        for root in roots {
            let Some((tag, handle)) = handle_of(*root).filter(|found| (1..=old.len()).contains(&found.1))
            else {
                continue;
            };
            if moved[handle] == 0 {
                self.objects.push(std::mem::take(&mut old[handle - 1]));
                moved[handle] = self.objects.len();
            }
            *root = Word::tagged(tag, moved[handle]);
        }
        self.survivors = self.objects.len();
    }
}
