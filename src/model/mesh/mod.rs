//! A model's shapes as triangles.

mod cube;
mod sprite;

use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3};

use super::{Model, to_model_space};
use crate::pack::defs::geometry::PolyMesh;

/// A corner of a [`Mesh`]. It is plain data, to be copied to a GPU as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In model space, before its bone's matrix.
    pub position: [f32; 3],
    /// Of length 1.
    pub normal: [f32; 3],
    /// From 0 to 1, with v running down.
    pub uv: [f32; 2],
    /// Its bone's place in [`Model::bones`], and so among the model's matrices.
    pub bone: u32,
}

/// A model's triangles, ready to upload.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Each face of a cube has four of its own.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle, counter-clockwise from outside.
    pub indices: Vec<u32>,
    /// For each of [`Model::bones`], its part of `indices`, to hide it or to give it a material.
    pub bone_indices: Vec<Range<usize>>,
    /// Some `texture_meshes` are left out: their pixels were not given, or are too many.
    pub is_incomplete: bool,
}

/// The pixels of a decoded texture.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a> {
    /// The pixels in a row.
    pub width: usize,
    /// Red, green, blue and alpha, row by row from the top.
    pub pixels: &'a [[u8; 4]],
}

/// The most pixels that the `texture_meshes` of one model may have.
const MOST_PIXELS: usize = 1 << 18;

impl Model {
    /// The triangles of its cubes and `poly_mesh`es. They are made at the first call.
    pub fn mesh(&self) -> &Mesh {
        self.mesh.get_or_init(|| self.mesh_with(|_| None))
    }

    /// The short names of the textures that its `texture_meshes` are made of.
    /// [`EntityType::texture`](crate::pack::EntityType::texture) tells their paths.
    pub fn mesh_textures(&self) -> impl Iterator<Item = &str> {
        self.geometry.bones.iter().flat_map(|bone| &bone.fittings.texture_meshes).map(|mesh| &*mesh.texture)
    }

    /// A new mesh that has the `texture_meshes` too, of up to 262,144 pixels in all. `image` is given each
    /// of the [`mesh_textures`](Self::mesh_textures).
    pub fn mesh_with<'i>(&self, mut image: impl FnMut(&str) -> Option<Image<'i>>) -> Mesh {
        let (mut mesh, mut pixels_left) = (Mesh::default(), MOST_PIXELS);
        let texture_size = self.geometry.description.texture_size();
        for (at, bone) in self.bones.iter().enumerate() {
            let (definition, first) = (bone.definition(), mesh.indices.len());
            if !definition.never_render {
                let faces = &mut Faces { mesh: &mut mesh, bone: at as u32, texture_size };
                bone.placed_cubes().for_each(|(cube, placed)| faces.cube(cube, placed));
                definition.fittings.poly_mesh.as_deref().inspect(|it| faces.polygons(it, bone.bind_pose()));
                for sprite in &definition.fittings.texture_meshes {
                    match image(&sprite.texture).filter(|it| it.width > 0 && it.pixels.len() <= pixels_left) {
                        Some(image) => {
                            pixels_left -= image.pixels.len();
                            faces.sprite(sprite, definition.pivot, bone.bind_pose(), image);
                        }
                        None => faces.mesh.is_incomplete = true,
                    }
                }
            }
            mesh.bone_indices.push(first..mesh.indices.len());
        }
        mesh
    }
}

/// Adds faces to one bone of a mesh.
struct Faces<'m> {
    mesh: &'m mut Mesh,
    bone: u32,
    texture_size: Vec2,
}

impl Faces<'_> {
    /// Adds a face whose corners run counter-clockwise from outside, unless it has no area.
    fn quad(&mut self, corners: [Vec3; 4], uvs: [Vec2; 4]) {
        let Some(normal) = (corners[1] - corners[0]).cross(corners[3] - corners[0]).try_normalize() else {
            return;
        };
        let first = self.mesh.vertices.len() as u32;
        corners.into_iter().zip(uvs).for_each(|(corner, uv)| self.vertex(corner, normal, uv));
        self.mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    fn vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2) {
        let uv = uv.clamp(Vec2::ZERO, Vec2::ONE).into();
        self.mesh.vertices.push(Vertex {
            position: position.into(),
            normal: normal.into(),
            uv,
            bone: self.bone,
        });
    }

    /// Each polygon is there twice, as both of its sides are drawn.
    fn polygons(&mut self, mesh: &PolyMesh, bind_pose: Affine3A) {
        let size = if mesh.has_normalized_uvs { Vec2::ONE } else { self.texture_size };
        for polygon in &mesh.polygons {
            let first = self.mesh.vertices.len() as u32;
            for corner in polygon {
                let (normal, uv) =
                    (bind_pose.transform_vector3(to_model_space(corner.normal)), corner.uv / size);
                let position = bind_pose.transform_point3(to_model_space(corner.position));
                self.vertex(position, normal.normalize_or(Vec3::Y), uv.with_y(1.0 - uv.y));
            }
            for corner in 2..polygon.len() as u32 {
                self.mesh.indices.extend([0, corner - 1, corner, 0, corner, corner - 1].map(|it| first + it));
            }
        }
    }
}
