//! The faces of a cube, and where they lie on the texture.

use glam::{Affine3A, Vec2, Vec3};

use super::Faces;
use crate::pack::defs::geometry::{Cube, CubeUv, FaceUv};

/// For each of the [`FACE_NAMES`](crate::pack::defs::geometry::FACE_NAMES), in model space: its normal,
/// and the ways that u and v run.
pub(super) const DIRECTIONS: [[Vec3; 3]; 6] = [
    [Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y],
    [Vec3::Z, Vec3::X, Vec3::NEG_Y],
    [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::NEG_X, Vec3::Z, Vec3::NEG_Y],
    [Vec3::Y, Vec3::NEG_X, Vec3::NEG_Z],
    [Vec3::NEG_Y, Vec3::NEG_X, Vec3::Z],
];

/// How far along u and v each corner is. They run counter-clockwise from outside.
const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];

/// The corners of one face of the cube from (0, 0, 0) to (1, 1, 1).
pub(super) fn unit_corners([normal, u, v]: [Vec3; 3]) -> [Vec3; 4] {
    CORNERS.map(|at| 0.5 + normal * 0.5 + u * (at.x - 0.5) + v * (at.y - 0.5))
}

/// The faces that the shorthand of box UV stands for.
fn unfolded(corner: Vec2, size: Vec3) -> [Option<FaceUv>; 6] {
    let [w, h, d] = size.floor().to_array();
    let places = [
        [d, d, w, h],
        [2.0 * d + w, d, w, h],
        [0.0, d, d, h],
        [d + w, d, d, h],
        [d, 0.0, w, d],
        [d + w, d, w, -d],
    ];
    places.map(|[u, v, width, height]| {
        Some(FaceUv {
            corner: corner + Vec2::new(u, v),
            size: Some(Vec2::new(width, height)),
            quarter_turns: 0,
        })
    })
}

impl Faces<'_> {
    /// `placed` takes the unit cube to model space.
    pub(super) fn cube(&mut self, cube: &Cube, placed: Affine3A) {
        let faces = match &cube.uv {
            CubeUv::Box(corner) => unfolded(*corner, cube.size),
            CubeUv::Faces(faces) => **faces,
        };
        for (face, directions @ [_, u, v]) in faces.into_iter().zip(DIRECTIONS) {
            let Some(FaceUv { corner, size, quarter_turns }) = face else { continue };
            let size = size.unwrap_or(Vec2::new(cube.size.dot(u.abs()), cube.size.dot(v.abs())));
            let mut uvs = CORNERS.map(|at| (corner + at * size) / self.texture_size);
            uvs.rotate_left(quarter_turns.into());
            let mut corners = unit_corners(directions);
            if cube.mirror {
                corners = corners.map(|corner| corner.with_x(1.0 - corner.x));
                corners.reverse();
                uvs.reverse();
            }
            self.quad(corners.map(|corner| placed.transform_point3(corner)), uvs);
        }
    }
}
