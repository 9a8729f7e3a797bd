//! Where a frame leaves what its animations have done to each bone.
//!
//! A position or rotation is kept as an offset from the rest pose, and a scale as it is. So a bone that
//! nothing moves costs nothing, and one pose serves every model that has the bone.

use indexmap::IndexMap;

use super::FrameValue;
use crate::model::CHANNELS_PER_BONE;

/// What moves one bone.
#[derive(Clone, Copy, Debug)]
pub(in crate::entity) struct Motion {
    /// `None` for a channel that stays at rest.
    pub offsets: [Option<FrameValue>; CHANNELS_PER_BONE],
    /// Whether it ignores its parents' rotation and scale, unless it never does.
    pub detached: Option<FrameValue>,
}

impl Motion {
    pub const NONE: Motion = Motion { offsets: [None; CHANNELS_PER_BONE], detached: None };
}

/// By the bone's index, for those that have one.
pub(in crate::entity) type Motions = IndexMap<usize, Motion, foldhash::fast::RandomState>;
