//! Many entities of one layout, stored for vector code.

use hashbrown::HashMap;

use super::{Entity, Layout, Name, Report, Slot, State, Table, Value, Word};

/// Entities in one vector.
pub(crate) const GROUP: usize = 4;

/// Entities in one table of a batch, and so the distance between its slots. An odd number of cache
/// lines spreads the slots of one entity over every cache set.
pub(crate) const TILE: usize = 112;

/// The states of many entities of one layout, for evaluating a program over all of them at once.
///
/// Entities are numbered from 0, like the elements of a `Vec`. Methods panic if an index is out of
/// range, or a [`Slot`] is of another layout.
#[derive(Clone, Debug)]
pub struct Batch {
    layout: Layout,
    /// All but the last are full, and none is empty.
    pub(crate) tiles: Vec<Table>,
    /// Where each entity is, for `->`.
    pub(crate) positions: HashMap<Entity, usize>,
    len: usize,
}

impl Batch {
    /// An empty batch.
    pub fn new(layout: &Layout) -> Self {
        Self { layout: layout.clone(), tiles: Vec::new(), positions: HashMap::new(), len: 0 }
    }

    /// The layout of the programs that can run on this batch.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The number of entities.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds an entity with a copy of `state`, and gives its index.
    ///
    /// # Panics
    ///
    /// If the state is of another layout.
    #[track_caller]
    pub fn push(&mut self, state: &State) -> usize {
        assert!(state.layout() == &self.layout, "this state belongs to another layout");
        if self.len.is_multiple_of(TILE) {
            self.tiles.push(Table::new(&self.layout, TILE));
        }
        self.tiles[self.len / TILE].push(state.entity());
        self.len += 1;
        self.place(self.len - 1, &state.table);
        self.len - 1
    }

    /// Takes an entity out. The last one moves into its place.
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> State {
        let removed = self.state(index);
        self.len -= 1;
        let last = self.tiles[self.len / TILE].pop();
        self.tiles.truncate(self.len.div_ceil(TILE));
        if self.positions.get(&removed.entity()) == Some(&index) {
            self.positions.remove(&removed.entity());
        }
        if index < self.len {
            self.place(index, &last);
        }
        removed
    }

    fn place(&mut self, index: usize, entity: &Table) {
        self.tiles[index / TILE].overwrite(index % TILE, entity, 0);
        if entity.lanes[0].entity != Entity::NONE {
            self.positions.insert(entity.lanes[0].entity, index);
        }
    }

    /// A copy of one entity's state.
    #[track_caller]
    pub fn state(&self, index: usize) -> State {
        let (tile, lane) = self.locate(index);
        State { table: self.tiles[tile].extract(lane) }
    }

    /// The entity at an index.
    #[track_caller]
    pub fn entity(&self, index: usize) -> Entity {
        let (tile, lane) = self.locate(index);
        self.tiles[tile].lanes[lane].entity
    }

    /// Where an entity is.
    pub fn index_of(&self, entity: Entity) -> Option<usize> {
        self.positions.get(&entity).copied()
    }

    /// Sets one slot of every entity.
    ///
    /// # Panics
    ///
    /// If there is not one value for each entity.
    #[track_caller]
    pub fn fill(&mut self, slot: Slot, values: &[f32]) {
        assert!(
            values.len() == self.len,
            "expected {} values, one for each entity, not {}",
            self.len,
            values.len()
        );
        let id = self.layout.own(slot);
        for (tile, values) in self.tiles.iter_mut().zip(values.chunks(TILE)) {
            let words = values.iter().map(|&value| Word::number(value));
            if slot.is_member {
                words.enumerate().for_each(|(lane, word)| tile.write(id, lane, word));
            } else {
                tile.column(id).iter_mut().zip(words).for_each(|(old, new)| *old = new);
            }
        }
    }

    /// [`State::set`] for one entity.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, index: usize, slot: Slot, value: impl Into<Value>) {
        let (tile, lane) = self.locate(index);
        self.tiles[tile].set(slot, lane, value.into());
    }

    /// [`State::seed`] for one entity.
    #[track_caller]
    pub fn seed(&mut self, index: usize, seed: u64) {
        let (tile, lane) = self.locate(index);
        self.tiles[tile].seed(lane, seed);
    }

    /// [`State::get`] for one entity.
    #[track_caller]
    pub fn get(&self, index: usize, slot: Slot) -> Option<Value> {
        let (tile, lane) = self.locate(index);
        self.tiles[tile].read(self.layout.own(slot), lane)
    }

    /// [`State::unset`] for one entity.
    #[track_caller]
    pub fn unset(&mut self, index: usize, slot: Slot) {
        let (tile, lane) = self.locate(index);
        self.tiles[tile].unset(self.layout.own(slot), lane);
    }

    /// [`State::get_public`] for one entity.
    #[track_caller]
    pub fn get_public(&self, index: usize, name: Name<'_>) -> Option<Value> {
        let (tile, lane) = self.locate(index);
        self.tiles[tile].shared(name, lane)
    }

    /// [`State::set_public`] for one entity.
    #[track_caller]
    pub fn set_public(&mut self, index: usize, name: Name<'_>, value: Value) {
        let (tile, lane) = self.locate(index);
        if let Some(slot) = self.layout.visible(name) {
            self.tiles[tile].put_shared(slot, lane, value);
            self.tiles[tile].tidy();
        }
    }

    /// [`State::take_reports`] for every entity, with its index.
    pub fn take_reports(&mut self) -> impl Iterator<Item = (usize, Report)> {
        let lanes = self.tiles.iter_mut().flat_map(|tile| &mut tile.lanes).enumerate();
        lanes.flat_map(|(index, lane)| lane.reports.drain().map(move |report| (index, report)))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn locate(&self, index: usize) -> (usize, usize) {
        assert!(index < self.len, "there is no entity {index} in a batch of {}", self.len);
        (index / TILE, index % TILE)
    }
}
