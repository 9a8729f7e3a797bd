//! Runs the layers of played animations in a frame.

use super::{Layer, Playing, State};
use crate::entity::{Pose, effect::Edge, extra::Extra, frame::Frame};
use crate::model::{CHANNELS_PER_BONE, Channels};
use crate::runtime::{Batch, Host, SlotId, Tile, Word};

/// Adds the played animations to the poses that have just been worked out.
pub(in crate::entity) fn run_all(frame: &Frame, states: &mut Batch, host: &dyn Host) {
    for index in 0..if states.has_marks() { states.len() } else { 0 } {
        let (table, lane) = states.lane(index);
        if Extra::of(table, lane).is_none_or(|extra| extra.playing.is_idle()) || !table.is_active(lane) {
            continue;
        }
        let body = Pose::new(frame, states, index).own_body().index();
        Extra::change(states, index, |Extra { playing: Playing { layers, bones, .. }, skin, .. }, states| {
            bones.clear();
            let Some(body) = frame.model(skin.as_ref(), body) else { return };
            states.with_tile_of(index, |tile, lane| {
                let steps = frame.packs.analyser.core.limits.frame_work.min(i32::MAX as u32);
                tile.table.put(SlotId::BUDGET, lane, Word(steps));
                let mut runner = Runner { frame, host, tile, lane, body, bones };
                layers.iter_mut().for_each(|layer| runner.layer(layer));
            });
        });
    }
}

/// Runs the layers of one entity.
struct Runner<'a, 't> {
    frame: &'a Frame,
    host: &'a dyn Host,
    tile: Tile<'t>,
    lane: usize,
    body: &'a crate::model::Model,
    bones: &'a mut Vec<(usize, (Channels, bool))>,
}

impl Runner<'_, '_> {
    fn layer(&mut self, layer: &mut Layer) {
        let (frame, lane) = (self.frame, self.lane);
        let step = Some(self.tile.table.word(frame.clocks[0], lane).float()).filter(|step| step.is_finite());
        let time = layer.time.map_or(0.0, |time| time + step.unwrap_or(0.0));
        layer.time = Some(time);
        if let Some(state) = layer.current.map(|at| &layer.states[at]).filter(|state| self.stops(state, time))
        {
            let (name, used) = (&state.play.next_state, layer.taken(frame));
            let next = layer.find(name);
            if let Some(used) = used.filter(|_| next.is_none()) {
                used.force(self.tile.table, lane, used.controller.states.index_of(name));
            }
            layer.enter(next);
            layer.time = Some(0.0);
        }
        let most = frame.packs.analyser.core.limits.frame_effects;
        for key in layer.ending.drain(..) {
            self.tile.signals.as_mut().map(|signals| signals.raise(lane, key.signal(Edge::End), most));
        }
        let time = layer.time.unwrap_or(0.0);
        layer.fading = layer.fading.filter(|&at| time < layer.states[at].play.blend_out);
        let old_weight = layer.fading.map_or(0.0, |at| 1.0 - time / layer.states[at].play.blend_out);
        for (state, weight) in [(layer.fading, old_weight), (layer.current, 1.0 - old_weight)] {
            state.into_iter().for_each(|at| self.pose(&mut layer.states[at], weight));
        }
    }

    fn stops(&mut self, state: &State, time: f32) -> bool {
        let (slots, lane) = (self.frame.clip_slots(), self.lane);
        self.tile.table.put(slots.time, lane, Word::number(time));
        slots
            .finished
            .into_iter()
            .zip(state.finished)
            .for_each(|(slot, word)| self.tile.table.put(slot, lane, word));
        state.stop.unit.continue_one(self.host, &mut self.tile, lane);
        self.tile.table.word(slots.stops, lane).float() != 0.0
    }

    /// The motion of a bone so far.
    fn motion(&mut self, bone: usize) -> &mut (Channels, bool) {
        let at = self.bones.binary_search_by_key(&bone, |moved| moved.0).unwrap_or_else(|at| {
            let own =
                self.frame.posing.motions.get(bone).map(|motion| motion.read(self.tile.table, self.lane));
            self.bones.insert(at, (bone, own.unwrap_or((crate::model::NEUTRAL, false))));
            at
        });
        &mut self.bones[at].1
    }

    fn pose(&mut self, State { clip, memory, finished, .. }: &mut State, weight: f32) {
        let (slots, lane) = (self.frame.clip_slots(), self.lane);
        let split = |channel: usize| (channel / CHANNELS_PER_BONE, channel % CHANNELS_PER_BONE);
        self.tile.table.put(slots.weight, lane, Word::number(weight));
        clip.memory.iter().zip(&*memory).for_each(|(&slot, &word)| self.tile.table.put(slot, lane, word));
        for ((bone, channel), &slot) in clip.rest.iter().map(|(&channel, slot)| (split(channel), slot)) {
            self.tile.table.put(slot, lane, Word::number(self.body.rest_of(bone)[channel]));
        }
        for ((bone, channel), &slot) in clip.offsets.iter().map(|(&channel, slot)| (split(channel), slot)) {
            let offset = self.motion(bone).0[channel];
            self.tile.table.put(slot, lane, Word::number(offset));
        }
        for (&bone, &slot) in &clip.detached {
            let is_detached = self.motion(bone).1;
            self.tile.table.put(slot, lane, Word::number(is_detached.into()));
        }

        clip.unit.continue_one(self.host, &mut self.tile, lane);

        for ((bone, channel), &slot) in clip.offsets.iter().map(|(&channel, slot)| (split(channel), slot)) {
            self.motion(bone).0[channel] = self.tile.table.word(slot, lane).float();
        }
        for (&bone, &slot) in &clip.detached {
            self.motion(bone).1 = self.tile.table.word(slot, lane).float() != 0.0;
        }
        memory
            .iter_mut()
            .zip(&clip.memory)
            .for_each(|(word, &slot)| *word = self.tile.table.word(slot, lane));
        *finished = slots.finished.map(|slot| self.tile.table.word(slot, lane));
    }
}
