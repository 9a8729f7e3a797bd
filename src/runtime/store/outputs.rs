//! The results that a batch keeps for its owner. They move with their entity, and go when it does.

#![cfg_attr(not(feature = "pack"), expect(dead_code, reason = "only crowds keep results"))]

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Batch, TILE, Table};
use crate::runtime::Signal;

/// The signals that the entities of one tile have raised.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signals {
    /// Each with its lane.
    raised: Vec<(usize, Signal)>,
    /// By lane. It is empty while `raised` is.
    counts: Vec<usize>,
}

impl Signals {
    /// Adds a signal unless the entity has `most` already, and gives whether it did.
    pub fn raise(&mut self, lane: usize, signal: Signal, most: usize) -> bool {
        self.counts.resize(TILE, 0);
        self.counts[lane] += 1;
        self.raised.extend((self.counts[lane] <= most).then_some((lane, signal)));
        self.counts[lane] <= most
    }

    /// Takes out all the signals, in order.
    pub fn drain(&mut self) -> impl Iterator<Item = Signal> {
        self.counts.clear();
        self.raised.drain(..).map(|raised| raised.1)
    }

    pub(super) fn clear(&mut self) {
        self.raised.clear();
        self.counts.clear();
    }

    /// Takes out one entity's signals.
    fn take(&mut self, lane: usize) -> Vec<Signal> {
        if self.counts.get_mut(lane).map(std::mem::take).unwrap_or(0) == 0 {
            return Vec::new();
        }
        self.raised.extract_if(.., |raised| raised.0 == lane).map(|raised| raised.1).collect()
    }
}

/// Numbers that the owner works out from each entity's slots when it first needs them.
#[derive(Debug, Default)]
struct Rows {
    /// One entity after another, with the row of a new one.
    current: OnceLock<(Vec<f32>, Arc<[f32]>)>,
    /// Those from before the last evaluation, to be written over.
    outdated: Mutex<Vec<f32>>,
}

impl Clone for Rows {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Outputs {
    rows: Rows,
    /// By tile, as far as any has been evaluated.
    signals: Vec<Signals>,
}

fn resize_rows(rows: &mut Vec<f32>, initial: &[f32], len: usize) {
    rows.truncate(len * initial.len());
    while rows.len() < len * initial.len() {
        rows.extend_from_slice(initial);
    }
}

impl Outputs {
    /// Makes room for `len` entities.
    pub fn resize(&mut self, len: usize) {
        if let Some((rows, initial)) = self.rows.current.get_mut() {
            resize_rows(rows, initial, len);
        }
    }

    pub fn outdate_rows(&mut self) {
        if let Some((rows, _)) = self.rows.current.take() {
            self.rows.outdated = rows.into();
        }
    }

    /// The place for more signals of a tile, if its last evaluation kept them.
    pub fn signals_of(&mut self, tile: usize) -> Option<&mut Signals> {
        self.signals.get_mut(tile)
    }

    /// Drops what the last evaluation left, and gives each tile's place for new signals.
    pub fn restart(&mut self, len: usize) -> &mut [Signals] {
        self.outdate_rows();
        self.signals.resize_with(self.signals.len().max(len.div_ceil(TILE)), Signals::default);
        self.signals.iter_mut().for_each(Signals::clear);
        &mut self.signals
    }

    pub fn take_signals(&mut self, index: usize) -> Vec<Signal> {
        self.signals.get_mut(index / TILE).map_or_default(|signals| signals.take(index % TILE))
    }

    pub fn give_signals(&mut self, index: usize, signals: Vec<Signal>) {
        for signal in signals {
            self.signals.resize_with(self.signals.len().max(index / TILE + 1), Signals::default);
            self.signals[index / TILE].raise(index % TILE, signal, usize::MAX);
        }
    }

    pub fn shift(&mut self, from: usize, to: usize) {
        if let Some((rows, initial)) = self.rows.current.get_mut() {
            rows.copy_within(from * initial.len()..(from + 1) * initial.len(), to * initial.len());
        }
        let taken = self.take_signals(from);
        self.give_signals(to, taken);
    }
}

impl Batch {
    /// A row for each entity, which is kept until signals are next asked for. `fill` is given each tile,
    /// and rows that hold `initial` or what it wrote before. Every call must give the same `initial`.
    pub(crate) fn rows(&self, initial: &Arc<[f32]>, fill: impl Fn(&Table, &mut [f32])) -> &[f32] {
        let Rows { current, outdated } = &self.outputs.rows;
        let make = || {
            let mut rows = std::mem::take(&mut *outdated.lock().unwrap_or_else(PoisonError::into_inner));
            resize_rows(&mut rows, initial, self.len());
            self.tiles
                .iter()
                .zip(rows.chunks_mut(TILE * initial.len().max(1)))
                .for_each(|(tile, rows)| fill(tile, rows));
            (rows, initial.clone())
        };
        &current.get_or_init(make).0
    }

    /// The signals of the last evaluation that kept them, each with its entity's index.
    pub(crate) fn signals(&self) -> impl Iterator<Item = (usize, Signal)> {
        self.outputs.signals.iter().enumerate().flat_map(|(tile, signals)| {
            signals.raised.iter().map(move |&(lane, signal)| (tile * TILE + lane, signal))
        })
    }
}
