//! `texture_meshes`: each pixel of a texture as a box of its colour.

use glam::{Affine3A, Vec2, Vec3};

use super::cube::{DIRECTIONS, unit_corners};
use super::{Faces, Image};
use crate::model::rotation::rotation_about;
use crate::pack::defs::geometry::TextureMesh;

/// A pixel with less alpha is a gap.
const LEAST_ALPHA: u8 = 2;

impl Faces<'_> {
    /// `pivot` is the bone's, as its file has it.
    pub(super) fn sprite(
        &mut self,
        sprite: &TextureMesh,
        pivot: Vec3,
        bind_pose: Affine3A,
        image: Image<'_>,
    ) {
        let (width, height) = (image.width, image.pixels.len() / image.width);
        let size = Vec2::new(width as f32, height as f32);
        let (pixel, &TextureMesh { position, local_pivot, .. }) = (self.texture_size / size, sprite);
        let depth = if sprite.use_pixel_depth { 1.0 } else { pixel.x };
        // From columns, depth and rows to model space.
        let placed = bind_pose
            * Affine3A::from_translation(Vec3::new(-position.x, pivot.y - position.y, position.z))
            * rotation_about(Vec3::ZERO, sprite.rotation)
            * Affine3A::from_translation(local_pivot.with_z(-local_pivot.z))
            * Affine3A::from_scale(Vec3::new(-pixel.x, -depth, pixel.y) * sprite.scale);
        let is_solid = |at: Vec3| {
            let is_inside = at.y == 0.0 && at.x >= 0.0 && at.z >= 0.0 && at.x < size.x && at.z < size.y;
            is_inside && image.pixels[at.z as usize * width + at.x as usize][3] >= LEAST_ALPHA
        };
        let cells = (0..height)
            .flat_map(|row| (0..width).map(move |column| Vec3::new(column as f32, 0.0, row as f32)));
        for cell in cells.filter(|&cell| is_solid(cell)) {
            for directions in DIRECTIONS.into_iter().filter(|[normal, ..]| !is_solid(cell + normal)) {
                let mut corners =
                    unit_corners(directions).map(|corner| placed.transform_point3(cell + corner));
                if placed.matrix3.determinant() < 0.0 {
                    corners.reverse();
                }
                self.quad(corners, [(Vec2::new(cell.x, cell.z) + 0.5) / size; 4]);
            }
        }
    }
}
