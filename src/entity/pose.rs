//! One entity's pose, as channels and as matrices.

use std::fmt;

use glam::{Mat4, Vec3};

use super::channels;
use super::frame::Frame;
use crate::model::{CHANNELS_PER_BONE, Model, NEUTRAL};
use crate::runtime::{Batch, Table};

/// One entity's pose, as of the last [`Crowd::update_poses`](super::Crowd::update_poses).
#[derive(Clone, Copy)]
pub struct Pose<'a> {
    pub(super) frame: &'a Frame,
    pub(super) table: &'a Table,
    pub(super) lane: usize,
    /// Its crowd's states, and its index there.
    pub(super) states: &'a Batch,
    pub(super) index: usize,
}

impl<'a> Pose<'a> {
    /// For each of the type's [bones](super::EntityType::bones), its position, rotation and scale,
    /// each along X, Y and Z, in a pack's own axes and units. They include the rest pose.
    ///
    /// The first call after an update works them out for the whole crowd. For a type with many
    /// models, [`bone`](Self::bone) and [`matrices`](Self::matrices) cost far less.
    pub fn channels(&self) -> &'a [[f32; CHANNELS_PER_BONE]] {
        let bones = self.frame.skeleton.bones.len();
        &channels::of_all(self.frame, self.states).as_chunks().0[self.index * bones..][..bones]
    }

    /// The [`channels`](Self::channels) of one bone.
    ///
    /// # Panics
    ///
    /// If the type has no bone at `index`.
    #[track_caller]
    pub fn bone(&self, index: usize) -> [f32; CHANNELS_PER_BONE] {
        self.bone_resting_at(index, self.body().rest_of(index))
    }

    pub(super) fn bone_resting_at(
        &self,
        index: usize,
        rest: &[f32; CHANNELS_PER_BONE],
    ) -> [f32; CHANNELS_PER_BONE] {
        let (offsets, _) = self.motion(index, self.is_posed());
        std::array::from_fn(|channel| channels::base(channel, rest[channel]) + offsets[channel])
    }

    #[inline]
    pub(super) fn is_posed(&self) -> bool {
        self.frame.posing.posed.number(self.table, self.lane) != 0.0
    }

    /// A bone's offsets, and whether it is detached.
    #[inline(always)]
    fn motion(&self, bone: usize, is_posed: bool) -> ([f32; CHANNELS_PER_BONE], bool) {
        let motion = self.frame.posing.motions.get(bone).filter(|_| is_posed);
        motion.map_or((NEUTRAL, false), |motion| motion.read(self.table, self.lane))
    }

    /// The scale of the whole model.
    pub fn scale(&self) -> Vec3 {
        self.frame.posing.scale.map(|value| value.number(self.table, self.lane)).into()
    }

    /// The model whose rest pose the channels include: a baby's, for a baby that has its own.
    pub fn body(&self) -> &'a Model {
        let models = &self.frame.skeleton.models;
        models.get(self.frame.posing.body.number(self.table, self.lane) as usize).unwrap_or(&models[0])
    }

    /// Each animation controller's identifier, with the name of its current state. Nested ones
    /// follow their parent.
    pub fn states(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let Pose { frame, table, lane, .. } = *self;
        frame.posing.controllers.iter().map(move |used| {
            (&*used.controller.id.text, &*used.state(used.current.number(table, lane)).name.text)
        })
    }

    /// Replaces `out` with a matrix for each of the [bones](Model::bones) of `model`. Each takes the
    /// bone's vertices from where the geometry puts them to where the pose does, with the scale of
    /// the whole model.
    ///
    /// Model space is right-handed, in sixteenths of a block, with its origin between the feet: Y is
    /// up, the entity faces −Z, and its right is +X. That is a pack's space with X negated.
    ///
    /// # Panics
    ///
    /// If `model` is not one of this entity type's.
    #[track_caller]
    pub fn matrices(&self, model: &Model, out: &mut Vec<Mat4>) {
        assert!(
            self.frame.skeleton.models.as_ptr_range().contains(&std::ptr::from_ref(model)),
            "this model is of another entity type"
        );
        let is_posed = self.is_posed();
        model.matrices(self.scale(), |bone| self.motion(bone, is_posed), out);
    }
}

impl fmt::Debug for Pose<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.frame.skeleton.bones.iter().zip(self.channels())).finish()
    }
}
