//! Lends the tiles of a batch to an evaluation, each with a way to reach the others.

use hashbrown::HashMap;

use super::outputs::Outputs;
use super::{Batch, Signals, TILE, Table};
use crate::runtime::Entity;

/// The entities of the batch that a tile is part of. Each method is given that tile.
pub(crate) trait Peers {
    /// The table and lane of an entity, if it is in the batch.
    fn find<'a>(&'a self, own: &'a Table, entity: Entity) -> Option<(&'a Table, usize)>;

    /// The same for writing, which only one thread at a time may do.
    fn find_mut<'a>(&'a mut self, own: &'a mut Table, entity: Entity) -> Option<(&'a mut Table, usize)>;
}

/// One tile, with all that evaluating it needs.
pub(crate) struct Tile<'a> {
    pub table: &'a mut Table,
    pub peers: &'a mut dyn Peers,
    pub signals: Option<&'a mut Signals>,
    /// A row for each of its entities.
    pub out: &'a mut [f32],
}

/// Where an evaluation's results go.
pub(crate) enum Destination<'a> {
    /// One row for each entity, all of one length. Signals are dropped.
    Rows(&'a mut [f32]),
    /// Nowhere but to slots. The batch keeps the [signals](Batch::signals).
    #[cfg(feature = "pack")]
    Kept,
}

impl<'a> Destination<'a> {
    /// The rows and signals of each tile, and then nothing without end.
    fn by_tile(
        self,
        #[cfg_attr(not(feature = "pack"), expect(unused_variables))] kept: &'a mut Outputs,
        len: usize,
    ) -> impl Iterator<Item = (&'a mut [f32], Option<&'a mut Signals>)> {
        let (mut rows, mut signals) = match self {
            Destination::Rows(rows) => (rows, <&mut [Signals]>::default().iter_mut()),
            #[cfg(feature = "pack")]
            Destination::Kept => (Default::default(), kept.restart(len).iter_mut()),
        };
        let per_tile = if len > TILE { rows.len() / len * TILE } else { rows.len() };
        std::iter::repeat_with(move || {
            (rows.split_off_mut(..per_tile.min(rows.len())).unwrap_or_default(), signals.next())
        })
    }
}

/// The tiles on both sides of the one that is being evaluated.
struct Neighbours<'a> {
    before: &'a mut [Table],
    after: &'a mut [Table],
    positions: &'a HashMap<Entity, usize>,
}

impl Peers for Neighbours<'_> {
    fn find<'a>(&'a self, own: &'a Table, entity: Entity) -> Option<(&'a Table, usize)> {
        let position = *self.positions.get(&entity)?;
        let table = match (position / TILE).checked_sub(self.before.len() + 1) {
            Some(past) => self.after.get(past),
            None => self.before.get(position / TILE),
        };
        Some((table.unwrap_or(own), position % TILE))
    }

    fn find_mut<'a>(&'a mut self, own: &'a mut Table, entity: Entity) -> Option<(&'a mut Table, usize)> {
        let position = *self.positions.get(&entity)?;
        let table = match (position / TILE).checked_sub(self.before.len() + 1) {
            Some(past) => self.after.get_mut(past),
            None => self.before.get_mut(position / TILE),
        };
        Some((table.unwrap_or(own), position % TILE))
    }
}

impl Batch {
    /// Runs `evaluate` on each tile in turn.
    #[inline]
    pub(crate) fn for_each_tile(&mut self, to: Destination<'_>, mut evaluate: impl FnMut(Tile<'_>)) {
        let (len, Batch { tiles, positions, outputs, .. }) = (self.len(), self);
        for (index, (out, signals)) in (0..tiles.len()).zip(to.by_tile(outputs, len)) {
            let (table, mut peers) = lend(tiles, positions, index);
            evaluate(Tile { table, peers: &mut peers, signals, out });
        }
    }

    /// The same from the tile at `first` on, with only their signals kept.
    #[cfg(feature = "pack")]
    pub(crate) fn for_each_tile_from(&mut self, first: usize, mut evaluate: impl FnMut(Tile<'_>)) {
        self.forget_signals();
        (first..self.tiles.len()).for_each(|tile| self.with_tile_of(tile * TILE, |tile, _| evaluate(tile)));
    }

    /// Runs `evaluate` on the tile of one entity, given its lane. Signals join those that are kept.
    #[cfg(feature = "pack")]
    #[track_caller]
    pub(crate) fn with_tile_of<T>(&mut self, index: usize, evaluate: impl FnOnce(Tile<'_>, usize) -> T) -> T {
        let (tile, lane) = self.locate(index);
        let (table, mut peers) = lend(&mut self.tiles, &self.positions, tile);
        evaluate(
            Tile { table, peers: &mut peers, signals: self.outputs.signals_of(tile), out: &mut [] },
            lane,
        )
    }
}

#[inline]
fn lend<'a>(
    tiles: &'a mut [Table],
    positions: &'a HashMap<Entity, usize>,
    index: usize,
) -> (&'a mut Table, Neighbours<'a>) {
    let (before, rest) = tiles.split_at_mut(index);
    let (table, after) = rest.split_first_mut().expect("the tile exists");
    (table, Neighbours { before, after, positions })
}

#[cfg(feature = "rayon")]
mod threads {
    use rayon::prelude::*;

    use super::*;
    use crate::runtime::{SlotId, SlotKind};

    /// The tiles as they were before threads began to evaluate them.
    struct Snapshot<'a> {
        tiles: &'a [Table],
        positions: &'a HashMap<Entity, usize>,
    }

    impl Peers for Snapshot<'_> {
        fn find<'a>(&'a self, _: &'a Table, entity: Entity) -> Option<(&'a Table, usize)> {
            let position = *self.positions.get(&entity)?;
            Some((&self.tiles[position / TILE], position % TILE))
        }

        fn find_mut<'a>(&'a mut self, _: &'a mut Table, _: Entity) -> Option<(&'a mut Table, usize)> {
            None
        }
    }

    impl Batch {
        /// Runs `evaluate` on each tile, on rayon's threads, with about `entities_per_task` or more in a task.
        /// It may not change what other entities can see, nor look at them unless `reads_peers`.
        pub(crate) fn par_for_each_tile(
            &mut self,
            to: Destination<'_>,
            entities_per_task: usize,
            reads_peers: bool,
            evaluate: impl Fn(Tile<'_>) + Sync,
        ) {
            let tiles_per_task = entities_per_task.div_ceil(TILE);
            if reads_peers {
                self.take_snapshot(tiles_per_task);
            }
            let (len, Batch { tiles, positions, outputs, snapshot, .. }) = (self.len(), self);
            let mut results = to.by_tile(outputs, len);
            let tasks = tiles.iter_mut().zip(&mut results).collect::<Vec<_>>().into_par_iter();
            tasks.with_min_len(tiles_per_task).for_each(|(table, (out, signals))| {
                evaluate(Tile { table, peers: &mut Snapshot { tiles: snapshot, positions }, signals, out });
            });
        }

        fn take_snapshot(&mut self, tiles_per_task: usize) {
            let layout = self.layout().clone();
            let is_visible =
                |&slot: &SlotId| layout.info(slot).kind == SlotKind::Input || layout.is_public(slot);
            let visible: Vec<_> = (0..layout.len() as u32).map(SlotId).filter(is_visible).collect();
            self.snapshot.resize_with(self.tiles.len(), || Table::new(&layout, TILE));
            let copies = self.snapshot.par_iter_mut().zip(&self.tiles).with_min_len(tiles_per_task);
            copies.for_each(|(copy, tile)| copy.copy_visible(tile, &visible));
        }
    }
}
