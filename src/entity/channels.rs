//! Lays a crowd's poses out as rows of channels, for the hosts that ask for those.

use super::frame::{Frame, FrameValue};
use crate::model::CHANNELS_PER_BONE;
use crate::runtime::{Batch, Table};

/// A channel of a bone, from its rest value and its offset.
#[inline(always)]
pub(super) fn combine(channel: usize, rest: f32, offset: f32) -> f32 {
    if channel < 6 { rest + offset } else { offset }
}

/// Every entity's channels, one entity after another.
pub(super) fn of_all<'a>(frame: &Frame, states: &'a Batch) -> &'a [f32] {
    states.rows(&frame.skeleton.models[0].rest, |table, rows| fill(frame, table, rows))
}

/// Writes the channels that can differ from the default rest pose. The rows hold that, or older poses.
fn fill(frame: &Frame, table: &Table, rows: &mut [f32]) {
    let (posing, skeleton, width) = (&frame.posing, &frame.skeleton, rows.len() / table.len());
    if width == 0 {
        return;
    }
    let default = skeleton.models[0].rest.as_chunks::<CHANNELS_PER_BONE>().0;
    for (&bone, motion) in &posing.motions {
        for (channel, offset) in motion.offsets.iter().enumerate() {
            let (places, rest) =
                (rows[bone * CHANNELS_PER_BONE + channel..].chunks_mut(width), default[bone][channel]);
            match *offset {
                Some(FrameValue::Slot(slot)) => places
                    .zip(table.column(slot))
                    .for_each(|(row, word)| row[0] = combine(channel, rest, word.float())),
                Some(FrameValue::Constant(word)) => {
                    places.for_each(|row| row[0] = combine(channel, rest, word.float()))
                }
                None => {}
            }
        }
    }
    for (lane, row) in rows.chunks_exact_mut(width).enumerate() {
        let (row, number) = (row.as_chunks_mut().0, |value: FrameValue| value.number(table, lane));
        if number(posing.posed) == 0.0 {
            row.copy_from_slice(default);
            continue;
        }
        let body = skeleton.models.get(number(posing.body) as usize).unwrap_or(&skeleton.models[0]);
        for &bone in &skeleton.varying {
            row[bone][..6].copy_from_slice(&body.rest_of(bone)[..6]);
            for (channel, offset) in
                posing.motions.get(&bone).iter().flat_map(|it| &it.offsets[..6]).enumerate()
            {
                offset.inspect(|&offset| row[bone][channel] += number(offset));
            }
        }
    }
}
