//! One entity's pose, as channels and as matrices.

use std::fmt;

use glam::{Mat4, Vec3};
use smallvec::SmallVec;

use super::extra::Extra;
use super::frame::Frame;
use super::{Appearance, Skin, channels};
use crate::model::matrices::Placement;
use crate::model::{Bone, CHANNELS_PER_BONE, Channels, Model, NEUTRAL};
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
    pub(super) extra: Option<&'a Extra>,
}

impl<'a> Pose<'a> {
    #[inline]
    #[track_caller]
    pub(super) fn new(frame: &'a Frame, states: &'a Batch, index: usize) -> Self {
        let (table, lane) = states.lane(index);
        Self { frame, table, lane, states, index, extra: Extra::of(table, lane) }
    }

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
        let (offsets, _) = self.offsets(index).unwrap_or((NEUTRAL, false));
        std::array::from_fn(|channel| channels::base(channel, rest[channel]) + offsets[channel])
    }

    #[inline]
    pub(super) fn is_posed(&self) -> bool {
        self.frame.posing.posed.number(self.table, self.lane) != 0.0
    }

    /// A bone's offsets, and whether it is detached, unless nothing moves it.
    #[inline(always)]
    fn offsets(&self, bone: usize) -> Option<(Channels, bool)> {
        if let Some(extra) = self.extra
            && let Some(played) = extra.playing.motion(bone)
        {
            return Some(played);
        }
        let own = self.frame.posing.motions.get(bone)?;
        if self.is_posed() { Some(own.read(self.table, self.lane)) } else { None }
    }

    #[inline(always)]
    pub(super) fn motion(&self, bone: &Bone) -> Option<(Channels, bool)> {
        self.offsets(bone.index)
    }

    /// Its skin, if it wears one.
    pub fn skin(&self) -> Option<&'a Skin> {
        self.extra?.skin.as_ref()
    }

    /// The scale of the whole model.
    pub fn scale(&self) -> Vec3 {
        self.frame.posing.scale.map(|value| value.number(self.table, self.lane)).into()
    }

    /// The model whose rest pose the channels include: a baby's, for a baby that has its own, or a skin's.
    pub fn body(&self) -> &'a Model {
        let own = self.own_body();
        self.frame.model(self.skin(), own.index()).unwrap_or(own)
    }

    pub(super) fn own_body(&self) -> &'a Model {
        let models = &self.frame.skeleton.models;
        models.get(self.frame.posing.body.number(self.table, self.lane) as usize).unwrap_or(&models[0])
    }

    /// Each animation controller's identifier, with the name of its current state. Nested ones
    /// follow their parent. Then comes each layer that [plays](super::Crowd::play) an animation, with that.
    pub fn states(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let Pose { frame, table, lane, extra, .. } = *self;
        let own = frame.posing.controllers.iter().filter_map(move |used| {
            Some((&*used.controller.id.text, &*used.controller.states[used.state(table, lane)?].name.text))
        });
        own.chain(extra.into_iter().flat_map(|extra| extra.playing.states()))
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
    /// If `model` is neither one of this entity type's, nor of the entity's skin.
    #[track_caller]
    pub fn matrices(&self, model: &Model, out: &mut Vec<Mat4>) {
        self.check_model(model);
        self.place(
            model,
            Mat4::IDENTITY,
            #[inline(always)]
            |bone| self.motion(bone),
            out,
        );
    }

    /// [`matrices`](Self::matrices) for a copy of the [`channels`](Self::channels) that the host has changed,
    /// as for inverse kinematics or a ragdoll.
    ///
    /// # Panics
    ///
    /// As that does, or if there are not channels for each of the type's bones.
    #[track_caller]
    pub fn matrices_from(&self, channels: &[[f32; CHANNELS_PER_BONE]], model: &Model, out: &mut Vec<Mat4>) {
        self.check_model(model);
        let (bones, body) = (self.frame.skeleton.bones.len(), self.body());
        assert!(channels.len() == bones, "expected the channels of {bones} bones, not of {}", channels.len());
        let motion = |bone: &Bone| {
            let (edited, rest) = (channels.get(bone.index)?, body.rest_of(bone.index));
            let offsets =
                std::array::from_fn(|channel| edited[channel] - channels::base(channel, rest[channel]));
            Some((offsets, self.motion(bone).is_some_and(|motion| motion.1)))
        };
        self.place(model, Mat4::IDENTITY, motion, out);
    }

    /// The place and axes in model space of the locator with this name: the body's, or else another model's.
    pub fn locator(&self, name: &str) -> Option<Mat4> {
        let others =
            (0..self.frame.skeleton.models.len()).filter_map(|index| self.frame.model(self.skin(), index));
        let (model, locator) =
            [self.body()].into_iter().chain(others).find_map(|it| Some((it, it.locator(name)?)))?;
        let parents = std::iter::successors(Some(locator.bone()), |&at| model.bones()[at].parent());
        let root = self.root(Mat4::IDENTITY);
        let bone = SmallVec::<_, 32>::from_iter(parents).into_iter().rev().fold(root, |parent, at| {
            let bone = &model.bones()[at];
            bone.matrix(&root, &parent, self.placement(bone, Mat4::IDENTITY, self.motion(bone)))
        });
        Some(locator.transform(bone))
    }

    #[track_caller]
    fn check_model(&self, model: &Model) {
        let has = |models: &[Model]| models.as_ptr_range().contains(&std::ptr::from_ref(model));
        let is_known = has(&self.frame.skeleton.models) || self.skin().is_some_and(|skin| has(skin.models()));
        assert!(is_known, "this model is of another entity type");
    }

    /// The matrix of the whole model.
    #[inline(always)]
    fn root(&self, transform: Mat4) -> Mat4 {
        let holder = self.extra.and_then(|extra| extra.holder.as_ref());
        scaled(holder.map_or(transform, |holder| transform * holder.root), self.scale())
    }

    #[inline(always)]
    fn placement(&self, bone: &Bone, transform: Mat4, motion: Option<(Channels, bool)>) -> Option<Placement> {
        let holder = self.extra.and_then(|extra| extra.holder.as_ref());
        let anchor = holder
            .and_then(|holder| holder.anchor(Appearance::new(self.frame, self.states, self.index), bone));
        let (offsets, is_detached) = motion.or(anchor.map(|_| (NEUTRAL, false)))?;
        let anchor =
            anchor.map(|(frame, rest_counts)| (scaled(transform * frame, self.scale()), rest_counts));
        Some(Placement { offsets, is_detached, anchor })
    }

    /// Replaces `out` with the matrices of a model, after `transform`.
    #[inline(always)]
    pub(super) fn place(
        &self,
        model: &Model,
        transform: Mat4,
        motion: impl Fn(&Bone) -> Option<(Channels, bool)>,
        out: &mut Vec<Mat4>,
    ) {
        let root = self.root(transform);
        match self.extra {
            Some(Extra { holder: Some(_), .. }) => {
                model.matrices(root, |bone| self.placement(bone, transform, motion(bone)), out)
            }
            _ => model.matrices(
                root,
                #[inline(always)]
                |bone| {
                    motion(bone).map(|(offsets, is_detached)| Placement {
                        offsets,
                        is_detached,
                        anchor: None,
                    })
                },
                out,
            ),
        }
    }
}

#[inline(always)]
fn scaled(matrix: Mat4, by: Vec3) -> Mat4 {
    Mat4::from_cols(matrix.x_axis * by.x, matrix.y_axis * by.y, matrix.z_axis * by.z, matrix.w_axis)
}

impl fmt::Debug for Pose<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.frame.skeleton.bones.iter().zip(self.channels())).finish()
    }
}
