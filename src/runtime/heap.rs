//! The values of a table that do not fit in a word.
//!
//! Objects never refer to each other by handle, so the slots are the only roots. Handles also sit
//! in registers while a program runs, so collection waits until none does.

use super::{Tag, Value, Word};

#[derive(Clone, Debug, Default)]
pub(crate) struct Heap {
    /// Handles count from 1, so that a node can have 0 for no base.
    objects: Vec<Value>,
    /// How many survived the last collection.
    survivors: usize,
}

fn handle_of(word: Word) -> Option<(Tag, usize)> {
    [Tag::Object, Tag::Node].into_iter().find_map(|tag| Some((tag, word.index(tag)?)))
}

impl Heap {
    /// The object of `word`, or the base of a node.
    pub fn get(&self, word: Word) -> Option<&Value> {
        self.objects.get(handle_of(word)?.1.checked_sub(1)?)
    }

    /// `None` if every handle is in use.
    pub fn add(&mut self, value: Value) -> Option<Word> {
        // A callback in a loop tends to give the same few strings or entities again and again.
        let recent = self.objects.len().saturating_sub(4);
        let cheap = matches!(value, Value::String(_) | Value::Entity(_));
        if cheap && let Some(at) = self.objects[recent..].iter().position(|object| *object == value) {
            return Some(Word::tagged(Tag::Object, recent + at + 1));
        }
        (self.objects.len() + 1 < Tag::Object.capacity()).then(|| {
            self.objects.push(value);
            Word::tagged(Tag::Object, self.objects.len())
        })
    }

    /// Whether there is enough garbage to pay for scanning `roots` words.
    #[inline]
    pub fn wants_collection(&self, roots: usize) -> bool {
        self.objects.len() > 16 && self.objects.len() > 2 * self.survivors + (roots / 16).min(4096)
    }

    /// Drops all that `roots` do not refer to, and renumbers the rest.
    #[cold]
    pub fn collect(&mut self, roots: &mut [Word]) {
        let mut old = std::mem::take(&mut self.objects);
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
