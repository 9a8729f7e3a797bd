//! Geometry: bones, their rest pose, their shapes and their locators.
//!
//! Lengths are in 1/16 block, in the model's space and with the file's axes. Angles are in degrees.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{Molang, Name, script::scripts_in};
use crate::pack::read::Deferred;

/// A model, with what it inherits merged in.
#[derive(Debug, Default)]
pub(crate) struct Geometry {
    pub(crate) description: Description,
    /// Parents come before their children, and no two bones share a name.
    pub(crate) bones: Vec<Bone>,
}

/// What a file says of a whole model. What it omits is inherited.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Description {
    pub(crate) texture_size: [Option<f32>; 2],
    /// Width and height, in blocks.
    pub(crate) bounds_size: [Option<f32>; 2],
    pub(crate) bounds_offset: Option<Vec3>,
}

impl Description {
    pub(crate) fn or(self, inherited: Self) -> Self {
        let pair =
            |own: [Option<f32>; 2], other: [Option<f32>; 2]| [own[0].or(other[0]), own[1].or(other[1])];
        Self {
            texture_size: pair(self.texture_size, inherited.texture_size),
            bounds_size: pair(self.bounds_size, inherited.bounds_size),
            bounds_offset: self.bounds_offset.or(inherited.bounds_offset),
        }
    }

    /// What texels are divided by.
    pub(crate) fn texture_size(&self) -> Vec2 {
        self.texture_size.map(|size| size.filter(|&size| size > 0.0).unwrap_or(64.0)).into()
    }
}

/// A bone of a [`Geometry`].
#[derive(Debug)]
pub(crate) struct Bone {
    pub(crate) name: Name,
    /// The index of an earlier bone.
    pub(crate) parent: Option<usize>,
    pub(crate) pivot: Vec3,
    pub(crate) rotation: Vec3,
    /// Turns the bone's own shapes, and not its children.
    pub(crate) bind_pose_rotation: Vec3,
    pub(crate) never_render: bool,
    /// Yields the name of the holder's bone that this one follows.
    pub(crate) binding: Option<Molang>,
    pub(crate) cubes: Vec<Cube>,
    pub(crate) fittings: Fittings,
}

/// What few bones have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fittings {
    pub(crate) poly_mesh: Option<Arc<PolyMesh>>,
    pub(crate) texture_meshes: Vec<TextureMesh>,
    pub(crate) locators: Vec<Locator>,
}

/// A box on a bone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cube {
    /// The lowest corner.
    pub(crate) origin: Vec3,
    pub(crate) size: Vec3,
    /// Growth on every side: the cube's own, or else its bone's. The same goes for `mirror`.
    pub(crate) inflate: f32,
    pub(crate) mirror: bool,
    /// What `rotation` turns about: the cube's own pivot, or else its centre.
    pub(crate) pivot: Vec3,
    pub(crate) rotation: Vec3,
    pub(crate) uv: CubeUv,
}

/// The faces of a cube, in the order of [`CubeUv::Faces`].
pub(crate) const FACE_NAMES: [&str; 6] = ["north", "south", "east", "west", "up", "down"];

/// Where a cube's faces lie on the texture, in texels.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CubeUv {
    /// The corner of the unfolded box.
    Box(Vec2),
    /// One that is omitted is not drawn.
    Faces(Arc<[Option<FaceUv>; 6]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FaceUv {
    pub(crate) corner: Vec2,
    /// By default the face's own size.
    pub(crate) size: Option<Vec2>,
    /// From 0 to 3.
    pub(crate) quarter_turns: u8,
}

/// Free polygons.
#[derive(Debug)]
pub(crate) struct PolyMesh {
    /// If not, they are in texels. Either way, v runs up.
    pub(crate) has_normalized_uvs: bool,
    /// Each has three corners or four.
    pub(crate) polygons: Vec<smallvec::SmallVec<PolyCorner, 4>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PolyCorner {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) uv: Vec2,
}

/// A texture whose pixels become boxes.
#[derive(Clone, Debug)]
pub(crate) struct TextureMesh {
    /// The entity's short name for it.
    pub(crate) texture: Arc<str>,
    pub(crate) position: Vec3,
    pub(crate) local_pivot: Vec3,
    pub(crate) rotation: Vec3,
    pub(crate) scale: Vec3,
    pub(crate) use_pixel_depth: bool,
}

/// A named point on a bone.
#[derive(Clone, Debug)]
pub(crate) struct Locator {
    pub(crate) name: Arc<str>,
    pub(crate) offset: Vec3,
    pub(crate) rotation: Vec3,
    pub(crate) ignore_inherited_scale: bool,
}

/// A model in its file.
#[derive(Debug)]
pub(crate) struct GeometrySource {
    pub(crate) declared: Deferred<DeclaredGeometry>,
    /// The geometry that it inherits from.
    pub(crate) parent: Option<Name>,
    /// Each `bind_pose_rotation` that it gives, by the bone's [key](Name::bone_key).
    pub(crate) bind_poses: Box<[(Arc<str>, Vec3)]>,
}

/// A model as its file gives it.
#[derive(Clone, Debug, Default)]
pub(crate) struct DeclaredGeometry {
    pub(crate) description: Description,
    pub(crate) bones: Vec<DeclaredBone>,
}
scripts_in!(DeclaredGeometry: bones);

impl DeclaredGeometry {
    /// The memory that it takes to give a geometry these bones: a merged copy, and the finished ones.
    pub(crate) fn merged_bytes(&self) -> usize {
        let of_bone = |bone: &DeclaredBone| {
            let names = bone.name.text.len() + bone.parent.as_ref().map_or(0, |parent| parent.text.len());
            let cubes = bone.cubes.len() * (size_of::<DeclaredCube>() + size_of::<Cube>());
            let fittings =
                size_of_val(&*bone.fittings.texture_meshes) + size_of_val(&*bone.fittings.locators);
            size_of::<DeclaredBone>() + size_of::<Bone>() + names + cubes + 2 * fittings
        };
        self.bones.iter().map(of_bone).sum()
    }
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
    pub(crate) mirror: Option<bool>,
    /// Drops the inherited shapes, which its own would otherwise join.
    pub(crate) reset: bool,
    pub(crate) cubes: Vec<DeclaredCube>,
    pub(crate) fittings: Fittings,
}
scripts_in!(DeclaredBone: binding);

/// A cube as its file gives it.
#[derive(Clone, Debug)]
pub(crate) struct DeclaredCube {
    pub(crate) origin: Vec3,
    pub(crate) size: Vec3,
    pub(crate) inflate: Option<f32>,
    pub(crate) mirror: Option<bool>,
    pub(crate) pivot: Option<Vec3>,
    pub(crate) rotation: Vec3,
    pub(crate) uv: CubeUv,
}
