//! The results that a batch keeps for its owner. They move with their entity, and go when it does.

#![cfg_attr(not(feature = "pack"), expect(dead_code, reason = "only crowds keep results"))]

use std::sync::Arc;

use super::{Batch, TILE};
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

#[derive(Clone, Debug, Default)]
pub(super) struct Outputs {
    /// The row of a new entity. An output that no program writes keeps this value.
    pub initial: Option<Arc<[f32]>>,
    /// One entity after another.
    pub rows: Vec<f32>,
    /// By tile.
    pub signals: Vec<Signals>,
}

impl Outputs {
    fn width(&self) -> usize {
        self.initial.as_ref().map_or(0, |row| row.len())
    }

    /// Makes room for `len` entities, if any results are kept.
    pub fn resize(&mut self, len: usize) {
        let Some(initial) = &self.initial else { return };
        self.rows.truncate(len * initial.len());
        while self.rows.len() < len * initial.len() {
            self.rows.extend_from_slice(initial);
        }
        self.signals.resize_with(len.div_ceil(TILE), Signals::default);
    }

    pub fn forget(&mut self, index: usize) {
        self.signals.get_mut(index / TILE).map(|signals| signals.take(index % TILE));
    }

    pub fn shift(&mut self, from: usize, to: usize) {
        let width = self.width();
        self.rows.copy_within(from * width..(from + 1) * width, to * width);
        let taken = self.signals.get_mut(from / TILE).map(|signals| signals.take(from % TILE));
        for signal in taken.into_iter().flatten() {
            self.signals[to / TILE].raise(to % TILE, signal, usize::MAX);
        }
    }
}

impl Batch {
    /// From now on, keeps a row of outputs for each entity, which is `initial` at first, and the
    /// signals that it raises.
    pub(crate) fn keep_outputs(&mut self, initial: &Arc<[f32]>) {
        if self.outputs.initial.as_ref().is_none_or(|kept| !Arc::ptr_eq(kept, initial)) {
            self.outputs = Outputs { initial: Some(initial.clone()), ..Outputs::default() };
            self.outputs.resize(self.len());
        }
    }

    /// The rows that are kept, one entity after another.
    pub(crate) fn outputs(&self) -> &[f32] {
        &self.outputs.rows
    }

    /// The signals of the last evaluation whose outputs were kept, each with its entity's index.
    pub(crate) fn signals(&self) -> impl Iterator<Item = (usize, Signal)> {
        self.outputs.signals.iter().enumerate().flat_map(|(tile, signals)| {
            signals.raised.iter().map(move |&(lane, signal)| (tile * TILE + lane, signal))
        })
    }
}
