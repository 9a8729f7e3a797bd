//! Models: their bones, meshes, locators and matrices, and how materials draw them.
//!
//! *Model space* is right-handed and in sixteenths of a block, with its origin between the feet: Y is up,
//! the entity faces −Z, and its right is +X. That is a pack's space with X negated.

mod material;
pub(crate) mod matrices;
mod mesh;
pub(crate) mod queries;
pub(crate) mod rotation;
mod skeleton;
pub(crate) mod wide;

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Mat4, Vec3};
pub use material::{Blend, Cutout, Layering, Material, Shade};
pub use matrices::Matrix3x4;
pub use mesh::{Image, Mesh, Vertex};
pub(crate) use skeleton::Skeleton;

use self::rotation::rotation_about;
use crate::pack::defs::geometry::{self, Geometry};

/// Numbers in a pose for each bone: position, rotation and scale, each along X, Y and Z.
pub const CHANNELS_PER_BONE: usize = 9;

pub(crate) type Channels = [f32; CHANNELS_PER_BONE];

/// Where a root bone's position is measured from.
const ROOT: Vec3 = Vec3::new(0.0, 24.0, 0.0);

/// The channels of a bone that no geometry places, and the offsets of one that nothing moves.
pub(crate) const NEUTRAL: Channels = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0];

/// A point of a pack's files in model space.
#[inline(always)]
fn to_model_space(point: Vec3) -> Vec3 {
    Vec3::new(-point.x, point.y, point.z)
}

/// A bone of one [`Model`].
#[derive(Debug)]
pub struct Bone {
    pub(crate) index: usize,
    parent: Option<usize>,
    pub(crate) rest: Channels,
    /// In model space.
    pivot: Vec3,
    geometry: Arc<Geometry>,
    position: usize,
    name: Arc<str>,
    /// For each list of rules of its type's render controllers, the last one that matches it.
    pub(crate) matched_rules: OnceLock<Box<[Option<u32>]>>,
}

impl Bone {
    pub(crate) fn definition(&self) -> &geometry::Bone {
        &self.geometry.bones[self.position]
    }

    /// Its place in [`EntityType::bones`](crate::pack::EntityType::bones), and so in a pose. That of a
    /// bone which only a skin has lies past their end.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its name, as its type lists it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its parent's place in [`Model::bones`].
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// The point that it turns about, in model space.
    pub fn pivot(&self) -> Vec3 {
        self.pivot
    }

    /// The boxes that are drawn for it. Each matrix takes the cube from (0, 0, 0) to (1, 1, 1) to
    /// model space, before the bone is posed. A `neverRender` bone has none.
    pub fn cubes(&self) -> impl Iterator<Item = Mat4> {
        self.placed_cubes().filter(|_| !self.definition().never_render).map(|(_, placed)| placed.into())
    }

    fn bind_pose(&self) -> Affine3A {
        rotation_about(self.definition().pivot, self.definition().bind_pose_rotation)
    }

    fn placed_cubes(&self) -> impl Iterator<Item = (&geometry::Cube, Affine3A)> {
        let bind_pose = self.bind_pose();
        self.definition().cubes.iter().map(move |cube| {
            let corner = to_model_space(cube.origin + Vec3::X * cube.size.x) - cube.inflate;
            let placed =
                Affine3A::from_translation(corner) * Affine3A::from_scale(cube.size + 2.0 * cube.inflate);
            (cube, bind_pose * rotation_about(cube.pivot, cube.rotation) * placed)
        })
    }
}

/// A named point on a bone, for effects and leads.
#[derive(Clone, Copy, Debug)]
pub struct Locator<'a> {
    bone: usize,
    definition: &'a geometry::Locator,
}

impl<'a> Locator<'a> {
    /// Its name, as written.
    pub fn name(&self) -> &'a str {
        &self.definition.name
    }

    /// Its bone's place in [`Model::bones`].
    pub fn bone(&self) -> usize {
        self.bone
    }

    /// Its place and axes, given the matrix of its bone.
    pub fn transform(&self, bone: Mat4) -> Mat4 {
        let geometry::Locator { offset, rotation, ignore_inherited_scale, .. } = *self.definition;
        let placed = bone
            * Mat4::from_translation(to_model_space(offset))
            * Mat4::from(rotation_about(Vec3::ZERO, rotation));
        let [x, y, z] = [placed.x_axis, placed.y_axis, placed.z_axis].map(glam::Vec4::normalize_or_zero);
        if ignore_inherited_scale { Mat4::from_cols(x, y, z, placed.w_axis) } else { placed }
    }
}

/// One of an entity type's geometries, or of a skin's.
#[derive(Debug)]
pub struct Model {
    id: Arc<str>,
    index: usize,
    geometry: Arc<Geometry>,
    pub(crate) bones: Vec<Bone>,
    /// The type's default rest pose, which all its models share: each bone rests as in the first
    /// model that has it.
    pub(crate) rest: Arc<[f32]>,
    /// The places in `bones` of those that rest otherwise in this model, in order of their indices.
    exceptions: Vec<usize>,
    mesh: OnceLock<Mesh>,
    extent: OnceLock<[Vec3; 2]>,
    /// The place in `bones` of each name, and each locator by its lower-case name.
    names: OnceLock<skeleton::Names>,
}

impl Model {
    /// The identifier, such as `geometry.pig.v3`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its place in [`EntityType::models`](crate::pack::EntityType::models), to find its mesh by. A skin's
    /// has that of the model that it replaces.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its bones, parents before children. A geometry that the packs lack has none.
    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// The place in [`bones`](Self::bones) of the one with this name, in any letter case.
    pub fn find_bone(&self, name: &str) -> Option<usize> {
        self.names().bone(name)
    }

    /// Its locators, by bone.
    pub fn locators(&self) -> impl Iterator<Item = Locator<'_>> {
        let of_bone =
            |bone: usize| self.geometry.bones[bone].fittings.locators.iter().map(move |it| (bone, it));
        (0..self.bones.len()).flat_map(of_bone).map(|(bone, definition)| Locator { bone, definition })
    }

    /// The locator with this name, in any letter case.
    pub fn locator(&self, name: &str) -> Option<Locator<'_>> {
        let (bone, at) = self.names().locator(name)?;
        Some(Locator { bone, definition: &self.geometry.bones[bone].fittings.locators[at] })
    }

    /// The lowest and the highest corner of the box to cull it by, in model space.
    pub fn visible_bounds(&self) -> [Vec3; 2] {
        let description = &self.geometry.description;
        let [width, height] = description.bounds_size.map(|size| size.unwrap_or(1.0).clamp(0.1, 50.0));
        let centre = to_model_space(description.bounds_offset.unwrap_or_default());
        [-0.5, 0.5].map(|side| (centre + side * Vec3::new(width, height, width)) * 16.0)
    }

    /// The lowest and the highest corner of its cubes, before any bone turns.
    pub(crate) fn extent(&self) -> [Vec3; 2] {
        *self.extent.get_or_init(|| {
            let each = self.bones.iter().filter_map(queries::bounds);
            each.reduce(|[low, high], [min, max]| [low.min(min), high.max(max)]).unwrap_or_default()
        })
    }

    fn names(&self) -> &skeleton::Names {
        self.names.get_or_init(|| skeleton::Names::of(self))
    }

    /// The index and channels of each bone of the type whose rest pose differs from the default.
    pub(crate) fn own_rest(&self) -> impl Iterator<Item = (usize, &Channels)> {
        self.exceptions.iter().map(|&at| (self.bones[at].index, &self.bones[at].rest))
    }

    /// The rest pose of any bone of the type, when this model is the body.
    #[inline]
    #[track_caller]
    pub(crate) fn rest_of(&self, index: usize) -> &Channels {
        match self.exceptions.binary_search_by_key(&index, |&at| self.bones[at].index) {
            Ok(found) => &self.bones[self.exceptions[found]].rest,
            Err(_) => match self.rest.as_chunks().0.get(index) {
                Some(rest) => rest,
                None => {
                    &self.bones.iter().find(|bone| bone.index == index).expect("there is no such bone").rest
                }
            },
        }
    }
}
