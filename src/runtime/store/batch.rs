//! Many entities of one layout, stored for vector code.

use std::ops::Range;

use hashbrown::HashMap;

use super::outputs::Outputs;
use super::{GROUP, State, TILE, Table};
use crate::runtime::{Entity, Layout, Name, Report, Slot, SlotId, Value, Word};

/// The most empty tiles that a batch keeps.
const SPARE_TILES: usize = 32;

/// The states of many entities of one layout, for evaluating a program over all of them at once.
///
/// Entities are numbered from 0, like the elements of a `Vec`. Methods panic if an index is out of
/// range, or a [`Slot`] is of another layout.
#[derive(Clone, Debug)]
pub struct Batch {
    layout: Layout,
    /// All but the last are full, and none is empty.
    pub(super) tiles: Vec<Table>,
    /// Empty ones.
    spare: Vec<Table>,
    /// Where each entity is, for `->`.
    pub(super) positions: HashMap<Entity, usize>,
    pub(super) outputs: Outputs,
    /// What `->` reads of other tiles while threads evaluate them.
    #[cfg(feature = "rayon")]
    pub(super) snapshot: Vec<Table>,
    len: usize,
    /// Some entities share an id, of which `positions` has only one.
    has_twins: bool,
    /// Some entity has or had marks.
    #[cfg(feature = "pack")]
    has_marks: bool,
}

impl Batch {
    /// An empty batch.
    pub fn new(layout: &Layout) -> Self {
        Self {
            layout: layout.clone(),
            tiles: Vec::new(),
            spare: Vec::new(),
            positions: HashMap::new(),
            outputs: Outputs::default(),
            #[cfg(feature = "rayon")]
            snapshot: Vec::new(),
            len: 0,
            has_twins: false,
            #[cfg(feature = "pack")]
            has_marks: false,
        }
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
        self.append(state, state.entity())
    }

    /// Adds `entities`, and gives their indices. Each starts as a copy of `template`, with the random
    /// numbers that [`State::new`] would give it, and no reports.
    ///
    /// # Panics
    ///
    /// If the template is of another layout.
    #[track_caller]
    pub fn spawn(&mut self, template: &State, entities: impl IntoIterator<Item = Entity>) -> Range<usize> {
        assert!(template.layout() == &self.layout, "this state belongs to another layout");
        let first = self.len;
        for entity in entities {
            let index = self.append(template, entity);
            self.tiles[index / TILE].rename(index % TILE, entity);
        }
        first..self.len
    }

    fn append(&mut self, state: &State, entity: Entity) -> usize {
        let index = self.add_lane(entity);
        self.tiles[index / TILE].copy_from(index % TILE, &state.table, 0);
        self.note_position(entity, index);
        index
    }

    fn add_lane(&mut self, entity: Entity) -> usize {
        let index = self.len;
        if index.is_multiple_of(TILE) {
            let new = || Table::new(&self.layout, if index == 0 { GROUP } else { TILE });
            self.tiles.push(self.spare.pop().unwrap_or_else(new));
        }
        self.tiles[index / TILE].push(entity);
        self.len += 1;
        self.outputs.resize(self.len);
        index
    }

    /// Takes an entity out. The last one moves into its place.
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> State {
        let removed = self.state(index);
        self.swap_drop(index);
        removed
    }

    /// [`Batch::swap_remove`], for a state that is not wanted.
    #[track_caller]
    pub(crate) fn swap_drop(&mut self, index: usize) {
        self.forget(index);
        self.shift(self.len - 1, index);
        self.truncate(self.len - 1);
    }

    /// Gives each of two entities the other's index.
    #[cfg(feature = "pack")]
    pub(crate) fn swap(&mut self, low: usize, high: usize) {
        let (saved, signals) = (self.tiles[low / TILE].extract(low % TILE), self.outputs.take_signals(low));
        self.forget(low);
        self.shift(high, low);
        self.tiles[high / TILE].copy_from(high % TILE, &saved, 0);
        self.note_position(saved.entity(0), high);
        self.outputs.give_signals(high, signals);
        self.outputs.outdate_rows();
    }

    /// Drops the entities for which `keep` is false, given their index and id. The others stay in
    /// order, and close the gaps.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, Entity) -> bool) {
        // All are asked first, so that a panic in `keep` leaves the batch as it was.
        let gone: Vec<_> = (0..self.len).filter(|&index| !keep(index, self.entity(index))).collect();
        for (earlier, &index) in gone.iter().enumerate() {
            self.forget(index);
            let next = gone.get(earlier + 1).copied().unwrap_or(self.len);
            (index + 1..next).for_each(|from| self.shift(from, from - earlier - 1));
        }
        self.truncate(self.len - gone.len());
    }

    /// Makes way for another entity at `index`.
    fn forget(&mut self, index: usize) {
        let entity = self.entity(index);
        if self.index_of(entity) == Some(index) {
            self.positions.remove(&entity);
        }
        self.outputs.take_signals(index);
    }

    /// Moves an entity to an index that is no higher, and is not in use.
    fn shift(&mut self, from: usize, to: usize) {
        if from == to {
            return;
        }
        match self.tiles.get_disjoint_mut([to / TILE, from / TILE]) {
            Ok([tile, source]) => tile.copy_from(to % TILE, source, from % TILE),
            Err(_) => self.tiles[to / TILE].copy_within(to % TILE, from % TILE),
        }
        if let Some(position) = self.positions.get_mut(&self.entity(to)).filter(|position| **position == from)
        {
            *position = to;
        }
        self.outputs.shift(from, to);
    }

    fn truncate(&mut self, len: usize) {
        self.len = len;
        while self.tiles.len() > len.div_ceil(TILE)
            && let Some(mut tile) = self.tiles.pop()
        {
            // A batch that swings about a size then allocates nothing, and one that shrinks still frees memory.
            tile.truncate(0);
            self.spare.push(tile);
            self.spare.truncate(SPARE_TILES);
        }
        if let Some(last) = self.tiles.last_mut() {
            last.truncate((len - 1) % TILE + 1);
        }
        self.outputs.resize(len);
        if std::mem::take(&mut self.has_twins) {
            self.positions.clear();
            (0..len).for_each(|index| self.note_position(self.entity(index), index));
        }
    }

    fn note_position(&mut self, entity: Entity, index: usize) {
        if entity != Entity::NONE {
            self.has_twins |= self.positions.insert(entity, index).is_some();
        }
    }

    /// Sets whether evaluating the batch evaluates this entity, as it does at first. One that is
    /// passed over keeps its variables and its outputs, and others still see it through `->`.
    #[track_caller]
    pub fn set_active(&mut self, index: usize, active: bool) {
        let (tile, lane) = self.locate(index);
        self.tiles[tile].lanes[lane].is_paused = !active;
        self.tiles[tile].settle(lane);
    }

    /// See [`Batch::set_active`].
    #[track_caller]
    pub fn is_active(&self, index: usize) -> bool {
        let (tile, lane) = self.locate(index);
        !self.tiles[tile].lanes[lane].is_paused
    }

    /// Puts an entity in a group, for [`Batch::fill_by_group`]. It starts in group 0.
    #[track_caller]
    pub fn set_group(&mut self, index: usize, group: u32) {
        let (tile, lane) = self.locate(index);
        self.tiles[tile].lanes[lane].group = group;
    }

    /// See [`Batch::set_group`].
    #[track_caller]
    pub fn group(&self, index: usize) -> u32 {
        let (tile, lane) = self.locate(index);
        self.tiles[tile].lanes[lane].group
    }

    /// A copy of one entity's state.
    #[track_caller]
    pub fn state(&self, index: usize) -> State {
        let (tile, lane) = self.locate(index);
        let mut table = self.tiles[tile].extract(lane);
        let copy = &mut table.lanes[0];
        (copy.group, copy.is_paused, copy.marks) = Default::default();
        table.settle(0);
        State { table }
    }

    /// The entity at an index.
    #[track_caller]
    pub fn entity(&self, index: usize) -> Entity {
        let (tile, lane) = self.locate(index);
        self.tiles[tile].lanes[lane].entity
    }

    /// Where an entity is. Of several with one id it gives the last, and those make removals slow.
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
            fill_tile(tile, id, slot.is_member, values);
        }
    }

    /// Sets one slot of every entity to the value of its [group](Batch::set_group), as for the
    /// particles of many emitters, or the mobs of several teams.
    ///
    /// # Panics
    ///
    /// If an entity's group has no value.
    #[track_caller]
    pub fn fill_by_group(&mut self, slot: Slot, values: &[f32]) {
        let (id, mut column) = (self.layout.own(slot), [0.0; TILE]);
        for tile in &mut self.tiles {
            for (value, lane) in column.iter_mut().zip(&tile.lanes) {
                let Some(&shared) = values.get(lane.group as usize) else {
                    panic!("there is no value for group {} among {}", lane.group, values.len());
                };
                *value = shared;
            }
            fill_tile(tile, id, slot.is_member, &column[..tile.len()]);
        }
    }

    /// Calls `update` with the words of distinct slots, for a run of entities at a time.
    #[cfg(feature = "pack")]
    #[inline]
    pub(crate) fn update_columns<const N: usize>(
        &mut self,
        slots: [SlotId; N],
        update: impl Fn([&mut [Word]; N]),
    ) {
        self.tiles.iter_mut().for_each(|tile| update(tile.columns(slots)));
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
        self.tiles
            .iter_mut()
            .zip((0..).step_by(TILE))
            .flat_map(|(tile, first)| tile.take_reports().map(move |(lane, report)| (first + lane, report)))
    }

    #[inline]
    #[track_caller]
    pub(super) fn locate(&self, index: usize) -> (usize, usize) {
        assert!(index < self.len, "there is no entity {index} in a batch of {}", self.len);
        (index / TILE, index % TILE)
    }
}

/// What crowds and particles need of the batches that they own.
#[cfg(feature = "pack")]
impl Batch {
    /// The table and lane of an entity.
    #[inline]
    #[track_caller]
    pub(crate) fn lane(&self, index: usize) -> (&Table, usize) {
        let (tile, lane) = self.locate(index);
        (&self.tiles[tile], lane)
    }

    /// The same, to change its slots.
    #[inline]
    #[track_caller]
    pub(crate) fn lane_mut(&mut self, index: usize) -> (&mut Table, usize) {
        let (tile, lane) = self.locate(index);
        (&mut self.tiles[tile], lane)
    }

    /// Makes the entity at `index`, which may be one past the last, a copy of a lane, but for its reports. Any number
    /// may stand for one `entity`, and `->` finds none of them.
    pub(crate) fn put_anonymous(
        &mut self,
        index: usize,
        from: &Table,
        from_lane: usize,
        entity: Entity,
        seed: u64,
    ) {
        if index == self.len {
            self.add_lane(entity);
        }
        let (table, lane) = self.lane_mut(index);
        // These may be about the tile's other entities.
        let waiting = std::mem::take(&mut table.lanes[lane].reports);
        table.copy_from(lane, from, from_lane);
        table.rename(lane, entity);
        (table.lanes[lane].reports, table.is_anonymous) = (waiting, true);
        table.seed(lane, seed);
    }

    /// Says whom an anonymous entity stands for.
    pub(crate) fn set_entity(&mut self, index: usize, entity: Entity) {
        let (table, lane) = self.lane_mut(index);
        table.lanes[lane].entity = entity;
    }

    /// Copies some values from an entity of another batch of the same layout.
    #[inline]
    pub(crate) fn copy_slots(&mut self, index: usize, slots: &[SlotId], from: &Batch, from_index: usize) {
        let ((table, lane), (from, from_lane)) = (self.lane_mut(index), from.lane(from_index));
        slots.iter().for_each(|&slot| table.copy_slot(slot, lane, from, from_lane));
        table.tidy();
    }

    pub(crate) fn take_reports_of(&mut self, index: usize) -> impl Iterator<Item = Report> {
        let (table, lane) = self.lane_mut(index);
        table.lanes[lane].reports.drain()
    }

    /// Drops the [signals](Batch::signals), and makes room for new ones.
    pub(crate) fn forget_signals(&mut self) {
        self.outputs.restart(self.len);
    }

    pub(crate) fn tiles(&self) -> &[Table] {
        &self.tiles
    }

    /// If not, every entity's marks are the default.
    #[inline]
    pub(crate) fn has_marks(&self) -> bool {
        self.has_marks
    }

    #[inline]
    #[track_caller]
    pub(crate) fn mark<T>(&mut self, index: usize, change: impl FnOnce(&mut super::Marks) -> T) -> T {
        self.has_marks = true;
        let (table, lane) = self.lane_mut(index);
        let result = change(&mut table.lanes[lane].marks);
        table.settle(lane);
        result
    }

    /// Has the [rows](Batch::rows) worked out again.
    pub(crate) fn outdate_rows(&mut self) {
        self.outputs.outdate_rows();
    }
}

#[inline]
fn fill_tile(tile: &mut Table, slot: SlotId, is_member: bool, values: &[f32]) {
    let words = values.iter().map(|&value| Word::number(value));
    if is_member {
        words.enumerate().for_each(|(lane, word)| tile.write(slot, lane, word));
    } else {
        let [column] = tile.columns([slot]);
        column.iter_mut().zip(words).for_each(|(old, new)| *old = new);
    }
}
