//! Programs by source text and options.
//!
//! A program that the host still holds costs the cache nothing, and always stays. Of the others, the
//! least recently used go once there are too many. All go when the host drops their layout.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Options, Unit};
use crate::runtime::Keeper;
use crate::syntax::CompileError;

/// An expression weighs 1, and 1 more for each this many bytes of source, or if that is more, this many
/// instructions.
const BYTES_PER_WEIGHT: usize = 256;
const INSTRUCTIONS_PER_WEIGHT: usize = 128;

struct Entry {
    hash: u64,
    unit: Arc<Unit>,
    weight: usize,
    /// The number of misses so far, when it was last asked for.
    used: AtomicU64,
}

#[derive(Default)]
struct Entries {
    table: HashTable<Entry>,
    /// The weight added since the last sweep.
    added: usize,
}

pub(super) struct Cache {
    entries: RwLock<Entries>,
    hasher: DefaultHashBuilder,
    capacity: usize,
    pub hits: AtomicU64,
    pub misses: AtomicU64,
}

impl Cache {
    pub fn new(capacity: usize) -> Self {
        let (hits, misses) = Default::default();
        Self { entries: RwLock::default(), hasher: DefaultHashBuilder::default(), capacity, hits, misses }
    }

    pub fn get_or_insert(
        self: &Arc<Self>,
        expressions: &[(&str, &Options)],
        compile: impl FnOnce() -> Result<Arc<Unit>, CompileError>,
    ) -> Result<Arc<Unit>, CompileError> {
        let hash = self.hasher.hash_one(expressions);
        let find = |entries: &Entries| {
            let entry =
                entries.table.find(hash, |entry| entry.hash == hash && entry.unit.is_made_of(expressions))?;
            entry.used.store(self.misses.load(Relaxed), Relaxed);
            Some(entry.unit.clone())
        };
        if let Some(unit) = find(&self.entries.read().unwrap_or_else(PoisonError::into_inner)) {
            self.hits.fetch_add(1, Relaxed);
            return Ok(unit);
        }

        let used = AtomicU64::new(self.misses.fetch_add(1, Relaxed));
        let unit = compile()?;
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(winner) = find(&entries) {
            return Ok(winner);
        }
        unit.enlist();
        if let Some(layout) = expressions.first().and_then(|(_, options)| options.layout.as_ref()) {
            layout.notify(Arc::<Self>::downgrade(self));
        }
        let weight = expressions.iter().map(|(source, _)| 1 + source.len() / BYTES_PER_WEIGHT).sum::<usize>();
        let weight = weight.max(1 + unit.function().insts.len() / INSTRUCTIONS_PER_WEIGHT);
        entries
            .table
            .insert_unique(hash, Entry { hash, unit: unit.clone(), weight, used }, |entry| entry.hash);
        entries.added += weight;
        // Sweeping after a fixed share of the table has been added keeps its cost per program constant.
        if entries.added > self.capacity.max(entries.table.len()) / 8 {
            self.sweep(&mut entries);
        }
        Ok(unit)
    }

    fn sweep(&self, entries: &mut Entries) {
        entries.added = 0;
        let is_idle = |entry: &Entry| Arc::strong_count(&entry.unit) == 1;
        let idle = || entries.table.iter().filter(|entry| is_idle(entry));
        if idle().map(|entry| entry.weight).sum::<usize>() <= self.capacity {
            return;
        }
        let mut by_age: Vec<_> =
            idle().map(|entry| (entry.used.load(Relaxed), entry.hash, entry.weight)).collect();
        crate::sort::by(&mut by_age, Ord::cmp);
        let mut kept = 0;
        let newest_to_go = by_age.into_iter().rev().find(|&(_, _, weight)| {
            kept += weight;
            kept > self.capacity
        });
        if let Some((used, hash, _)) = newest_to_go {
            entries
                .table
                .retain(|entry| !is_idle(entry) || (entry.used.load(Relaxed), entry.hash) > (used, hash));
        }
    }

    pub fn clear(&self) {
        *self.entries.write().unwrap_or_else(PoisonError::into_inner) = Entries::default();
    }

    pub fn len(&self) -> usize {
        self.entries.read().unwrap_or_else(PoisonError::into_inner).table.len()
    }
}

impl Keeper for Cache {
    fn forget(&self, layout: u64) {
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        entries.table.retain(|entry| entry.unit.layout.id() != layout);
    }
}
