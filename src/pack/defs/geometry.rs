//! Geometry: bones, their rest pose and their cubes.
//!
//! Lengths are in 1/16 block, in the model's space and with the file's axes. Angles are in degrees.

use std::sync::Arc;

use glam::Vec3;

use super::{Molang, Name, script::scripts_in};
use crate::pack::read::Deferred;

/// A model, with what it inherits merged in.
#[derive(Debug)]
pub(crate) struct Geometry {
    /// Parents come before their children, and no two bones share a name.
    pub(crate) bones: Vec<Bone>,
}

/// A bone of a [`Geometry`].
#[derive(Debug)]
pub(crate) struct Bone {
    pub(crate) name: Name,
    /// The index of an earlier bone.
    pub(crate) parent: Option<usize>,
    pub(crate) pivot: Vec3,
    pub(crate) rotation: Vec3,
    /// Turns the bone's own cubes, and not its children.
    pub(crate) bind_pose_rotation: Vec3,
    pub(crate) never_render: bool,
    /// Yields the name of the holder's bone that this one follows.
    pub(crate) binding: Option<Molang>,
    pub(crate) cubes: Vec<Cube>,
}

/// A box on a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cube {
    /// The lowest corner.
    pub(crate) origin: Vec3,
    pub(crate) size: Vec3,
    /// Growth on every side: the cube's own, or else its bone's.
    pub(crate) inflate: f32,
    /// What `rotation` turns about: the cube's own pivot, or else its centre.
    pub(crate) pivot: Vec3,
    pub(crate) rotation: Vec3,
}

/// A model as its file gives it.
#[derive(Debug)]
pub(crate) struct GeometrySource {
    pub(crate) bones: Deferred<Vec<DeclaredBone>>,
    /// The geometry that it inherits from.
    pub(crate) parent: Option<Name>,
    /// Each `bind_pose_rotation` that it gives, by the bone's [key](Name::bone_key).
    pub(crate) bind_poses: Box<[(Arc<str>, Vec3)]>,
}

/// A bone as its file gives it. What it omits comes from the inherited bone of the same name.
#[derive(Clone, Debug)]
pub(crate) struct DeclaredBone {
    pub(crate) name: Name,
    pub(crate) parent: Option<Name>,
    pub(crate) pivot: Option<Vec3>,
    pub(crate) rotation: Option<Vec3>,
    pub(crate) bind_pose_rotation: Option<Vec3>,
    pub(crate) never_render: Option<bool>,
    pub(crate) binding: Option<Molang>,
    pub(crate) inflate: Option<f32>,
    /// Drops the inherited cubes, which `cubes` would otherwise join.
    pub(crate) reset: bool,
    pub(crate) cubes: Vec<DeclaredCube>,
}
scripts_in!(DeclaredBone: binding);

impl DeclaredBone {
    /// The memory that it takes to give a geometry this bone: a merged copy, and the finished [`Bone`].
    pub(crate) fn merged_bytes(&self) -> usize {
        let names = self.name.text.len() + self.parent.as_ref().map_or(0, |parent| parent.text.len());
        let cubes = self.cubes.len() * (size_of::<DeclaredCube>() + size_of::<Cube>());
        size_of::<Self>() + size_of::<Bone>() + names + cubes
    }
}

/// A cube as its file gives it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DeclaredCube {
    pub(crate) origin: Vec3,
    pub(crate) size: Vec3,
    pub(crate) inflate: Option<f32>,
    pub(crate) pivot: Option<Vec3>,
    pub(crate) rotation: Vec3,
}
