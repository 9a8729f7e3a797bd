//! Where a frame leaves what its animations have done to each bone.
//!
//! A position or rotation is kept as an offset from the rest pose, and a scale as it is. So a bone that
//! nothing moves costs nothing, and one pose serves every model that has the bone.

use super::FrameValue;
use crate::model::{CHANNELS_PER_BONE, NEUTRAL};
use crate::runtime::{SlotId, Table, Word};

/// What moves one bone.
#[derive(Clone, Debug)]
pub(in crate::entity) struct Motion {
    /// The offsets of the channels that have no slot.
    constants: [f32; CHANNELS_PER_BONE],
    slots: [Option<SlotId>; CHANNELS_PER_BONE],
    /// Whether it ignores its parents' rotation and scale, unless it never does.
    pub detached: Option<FrameValue>,
}

impl Motion {
    pub(super) fn set(&mut self, channel: usize, offset: FrameValue) {
        match offset {
            FrameValue::Constant(word) => self.constants[channel] = word.float(),
            FrameValue::Slot(slot) => self.slots[channel] = Some(slot),
        }
    }

    pub fn offset(&self, channel: usize) -> FrameValue {
        self.slots[channel]
            .map_or(FrameValue::Constant(Word::number(self.constants[channel])), FrameValue::Slot)
    }

    /// One entity's offsets, and whether the bone is detached.
    #[inline(always)]
    pub fn read(&self, table: &Table, lane: usize) -> ([f32; CHANNELS_PER_BONE], bool) {
        let (numbers, stride) = (table.numbers(), table.stride());
        let read = |channel: usize| {
            let place = self.slots[channel].map_or(usize::MAX, |slot| slot.index() * stride + lane);
            *numbers.get(place).unwrap_or(&self.constants[channel])
        };
        let offsets = [read(0), read(1), read(2), read(3), read(4), read(5), read(6), read(7), read(8)];
        (offsets, self.detached.is_some_and(|value| value.number(table, lane) != 0.0))
    }
}

/// By the bone's index.
#[derive(Default)]
pub(in crate::entity) struct Motions(Vec<Option<Box<Motion>>>);

impl Motions {
    pub(super) fn entry(&mut self, bone: usize) -> &mut Motion {
        self.0.resize(self.0.len().max(bone + 1), None);
        self.0[bone].get_or_insert_with(|| {
            Box::new(Motion { constants: NEUTRAL, slots: [None; CHANNELS_PER_BONE], detached: None })
        })
    }

    /// `None` for a bone that stays at rest.
    #[inline]
    pub fn get(&self, bone: usize) -> Option<&Motion> {
        self.0.get(bone)?.as_deref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &Motion)> {
        self.0.iter().enumerate().filter_map(|(bone, motion)| Some((bone, motion.as_deref()?)))
    }
}
