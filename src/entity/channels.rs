//! Lays a crowd's poses out as rows of channels, for the hosts that ask for those.

use glam::{Mat4, Vec4};

use super::Pose;
use super::extra::Extra;
use super::frame::{Frame, FrameValue};
use crate::model::{CHANNELS_PER_BONE, NEUTRAL};
use crate::runtime::{Batch, GROUP, Table, Word};

/// Four channels that follow each other, of which some can differ from the default rest pose.
pub(super) struct Run {
    first: usize,
    /// What to add each offset to.
    rest: Vec4,
    offsets: [FrameValue; GROUP],
}

/// What a channel's offset is added to. A scale stands as it is.
#[inline(always)]
pub(super) fn base(channel: usize, rest: f32) -> f32 {
    if channel % CHANNELS_PER_BONE < 6 { rest } else { -0.0 }
}

/// Every entity's channels, one entity after another.
pub(super) fn of_all<'a>(frame: &Frame, states: &'a Batch) -> &'a [f32] {
    let runs = frame.channel_runs.get_or_init(|| runs(frame));
    states.rows(&frame.skeleton.models[0].rest, |table, rows| fill(frame, runs, states, table, rows))
}

fn runs(frame: &Frame) -> Vec<Run> {
    let (skeleton, motions) = (&frame.skeleton, &frame.posing.motions);
    let rest = &skeleton.models[0].rest;
    let offset = |channel: usize| match motions.get(channel / CHANNELS_PER_BONE) {
        Some(motion) => motion.offset(channel % CHANNELS_PER_BONE),
        None => FrameValue::Constant(Word::number(NEUTRAL[channel % CHANNELS_PER_BONE])),
    };
    let of_bone = |bone| bone * CHANNELS_PER_BONE..(bone + 1) * CHANNELS_PER_BONE;
    let is_moved =
        |&channel: &usize| offset(channel).constant() != Some(NEUTRAL[channel % CHANNELS_PER_BONE]);
    let mut changing: Vec<_> = motions.iter().flat_map(|(bone, _)| of_bone(bone)).filter(is_moved).collect();
    for (bone, own) in skeleton.models.iter().flat_map(|model| model.own_rest()) {
        changing.extend(of_bone(bone).filter(|&channel| own[channel % CHANNELS_PER_BONE] != rest[channel]));
    }
    let mut runs = Vec::<Run>::new();
    for channel in crate::sort::distinct(changing) {
        if runs.last().is_none_or(|run| channel >= run.first + GROUP) {
            let first = channel.min(rest.len() - GROUP);
            let channels: [_; GROUP] = std::array::from_fn(|at| first + at);
            runs.push(Run {
                first,
                rest: channels.map(|it| base(it, rest[it])).into(),
                offsets: channels.map(offset),
            });
        }
    }
    runs
}

/// Writes the channels that can differ from the default rest pose. The rows hold that, or older poses.
fn fill(frame: &Frame, runs: &[Run], states: &Batch, table: &Table, rows: &mut [f32]) {
    let width = rows.len() / table.len();
    // A skin or a played animation may have changed any channel of a row.
    if states.has_marks() {
        rows.chunks_exact_mut(width.max(1))
            .for_each(|row| row.copy_from_slice(&frame.skeleton.models[0].rest));
    }
    for run in runs {
        let columns = run.offsets.map(|offset| offset.groups(table));
        for (group, rows) in rows.chunks_mut(GROUP * width).enumerate() {
            let [a, b, c, d] = columns.map(|column| column.get(group));
            let lanes = Mat4::from_cols(a, b, c, d).transpose().to_cols_array_2d();
            for (lane, offsets) in lanes.into_iter().enumerate() {
                let Some(place) = rows.get_mut(lane * width + run.first..).and_then(<[f32]>::first_chunk_mut)
                else {
                    break;
                };
                *place = (run.rest + Vec4::from(offsets)).to_array();
            }
        }
    }
    for (lane, row) in rows.chunks_exact_mut(width.max(1)).enumerate() {
        let pose = Pose { frame, table, lane, states, index: 0, extra: Extra::of(table, lane) };
        if !pose.is_posed() {
            row.copy_from_slice(&frame.skeleton.models[0].rest);
        }
        for (bone, rest) in pose.body().own_rest() {
            row.as_chunks_mut().0[bone] = pose.bone_resting_at(bone, rest);
        }
        for &(bone, _) in pose.extra.iter().flat_map(|extra| &extra.playing.bones) {
            row.as_chunks_mut().0[bone] = pose.bone(bone);
        }
    }
}
