//! Entities that the host does not see, by the game's rules for those that are off screen.

use super::frame::Frame;
use super::{Appearance, Crowd};
use crate::runtime::Batch;
use crate::{Access, World};

impl<W: World, A: Access<W>> Crowd<W, A> {
    /// Sets whether an entity is seen, as it is at first. One that is not has no
    /// [matrices](Self::write_matrices), and updates pass it over, unless its pack asks for them off screen.
    /// Its age and its inputs go on.
    #[track_caller]
    pub fn set_seen(&mut self, index: usize, is_seen: bool) {
        if is_seen != self.is_seen(index) {
            // Where it is a script's to decide, the next update of appearances does.
            let is_asleep = !is_seen && stays_awake(&self.entity_type.frame) == Some(false);
            self.states.mark(index, |marks| (marks.is_unseen, marks.is_asleep) = (!is_seen, is_asleep));
        }
    }

    /// See [`set_seen`](Self::set_seen).
    #[track_caller]
    pub fn is_seen(&self, index: usize) -> bool {
        let (table, lane) = self.states.lane(index);
        table.unseen >> lane & 1 == 0
    }

    /// Moves the entities that are seen to the front, with the fewest swaps, and tells `swapped` the indices
    /// of each pair. Entities are updated side by side, so those unseen save most when they lie together.
    pub fn gather_seen(&mut self, mut swapped: impl FnMut(usize, usize)) {
        let mut open = 0..if self.states.has_marks() { self.states.len() } else { 0 };
        while let Some(low) = open.find(|&at| !self.is_seen(at))
            && let Some(high) = open.rfind(|&at| self.is_seen(at))
        {
            self.states.swap(low, high);
            swapped(low, high);
        }
    }
}

/// Whether a type's unseen entities are updated, if that is the same for all of them.
fn stays_awake(frame: &Frame) -> Option<bool> {
    let flags = [frame.rendering.bones_offscreen, frame.rendering.effects_offscreen];
    match flags.map(|flag| flag.constant().map(|value| value != 0.0)) {
        [Some(true), _] | [_, Some(true)] => Some(true),
        [Some(false), Some(false)] => Some(false),
        _ => None,
    }
}

/// Runs `render`, and lets the flags that it works out decide which unseen entities are posed.
pub(super) fn with_flags(frame: &Frame, states: &mut Batch, render: impl FnOnce(&mut Batch)) {
    if !states.has_marks() || stays_awake(frame).is_some() {
        return render(states);
    }
    (0..states.len()).for_each(|index| states.mark(index, |marks| marks.is_asleep = false));
    render(states);
    for index in 0..states.len() {
        let stays_awake = Appearance::new(frame, states, index).updates_effects_offscreen();
        states.mark(index, |marks| marks.is_asleep = marks.is_unseen && !stays_awake);
    }
}
