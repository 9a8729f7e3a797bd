//! Runs a pass as if each emitter's particles shared its variables, and ran oldest first.
//!
//! They have copies. Before a pass those are brought up to date, and after it the youngest particle's
//! writes go back to its emitter. Only where one particle reads what another has written do they take turns.

use super::compile::Pass;
use super::pool::{Pool, Runner};
use crate::runtime::{Destination, SlotId, TILE};

/// Room to work in.
#[derive(Default)]
pub(super) struct Scratch {
    order: Vec<u32>,
    /// By emitter.
    youngest: Vec<Option<u32>>,
}

impl Pool {
    /// Runs a pass for the particles from `first` on. `rows` has one for each particle, or is empty.
    pub fn run(
        &mut self,
        pass: &Pass,
        runner: Runner<'_>,
        first: usize,
        rows: &mut [f32],
        scratch: &mut Scratch,
    ) {
        if first == self.owners.len() {
            return;
        }
        let is_birth = std::ptr::eq(pass, &self.program.birth);
        if !is_birth {
            self.refresh(&pass.changing);
        }
        match rows {
            _ if pass.is_serial => return self.run_in_turn(pass, runner, first, rows, &mut scratch.order),
            [] if first > 0 => pass.unit.run_batch_from(first / TILE, &mut self.particles, runner.host()),
            [] => runner.run(&pass.unit, &mut self.particles, Destination::Kept),
            rows => runner.run(&pass.unit, &mut self.particles, Destination::Rows(rows)),
        }
        if pass.lasting.is_empty() {
            return;
        }
        let youngest = &mut scratch.youngest;
        youngest.resize(youngest.len().max(self.emitters.len()), None);
        for at in first..self.owners.len() {
            let known = &mut youngest[self.owners[at] as usize];
            *known =
                known.filter(|&other| self.serials[other as usize] > self.serials[at]).or(Some(at as u32));
        }
        for at in first..self.owners.len() {
            youngest[self.owners[at] as usize]
                .take()
                .inspect(|&last| self.write_back(last as usize, &pass.lasting));
        }
    }

    fn refresh(&mut self, changing: &[SlotId]) {
        let has_stale = std::mem::take(&mut self.has_stale) && !self.program.shared.is_empty();
        if has_stale || !changing.is_empty() {
            for (at, &owner) in self.owners.iter().enumerate() {
                let slots = if self.is_stale[owner as usize] { &self.program.shared } else { changing };
                if !slots.is_empty() {
                    self.particles.copy_slots(at, slots, &self.emitter_states, owner as usize);
                }
            }
        }
        if has_stale {
            self.is_stale.fill(false);
        }
    }

    fn write_back(&mut self, at: usize, slots: &[SlotId]) {
        let owner = self.owners[at];
        self.emitter_states.copy_slots(owner as usize, slots, &self.particles, at);
        // A lone particle's copies are the originals.
        if self.emitters[owner as usize].alive > 1 {
            self.mark_stale(owner);
        }
    }

    fn run_in_turn(
        &mut self,
        pass: &Pass,
        runner: Runner<'_>,
        first: usize,
        rows: &mut [f32],
        order: &mut Vec<u32>,
    ) {
        order.clear();
        order.extend(first as u32..self.owners.len() as u32);
        self.sort_oldest_first(order);
        self.particles.forget_signals();
        let width = rows.len() / self.owners.len();
        for at in order.iter().map(|&at| at as usize) {
            self.particles.copy_slots(at, &pass.lasting, &self.emitter_states, self.owners[at] as usize);
            let row = &mut rows[at * width..][..width];
            self.particles.with_tile_of(at, |tile, lane| pass.unit.run_lane(runner.host(), tile, lane, row));
            self.write_back(at, &pass.lasting);
        }
    }
}
