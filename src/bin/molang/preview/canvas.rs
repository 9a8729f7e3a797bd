//! Draws triangles with a depth buffer.

use molang_jit::pack::Blend;
use molang_jit::pack::glam::{Vec2, Vec3, Vec4};

use super::camera::Camera;
use super::scene::Scene;

/// The most times that each pixel of a picture is tested, on average.
const MOST_TESTS: usize = 400;

#[derive(Clone, Copy)]
pub struct Backdrop {
    pub sky: [u8; 3],
    ground: Vec4,
}

impl Backdrop {
    pub const DAY: Self = Self { sky: [238, 241, 244], ground: Vec4::new(0.84, 0.86, 0.87, 1.0) };
    /// Many particles are white, or add light.
    pub const DUSK: Self = Self { sky: [62, 72, 92], ground: Vec4::new(0.2, 0.23, 0.3, 1.0) };
}

/// Towards the light, in the picture's axes.
const LIGHT: Vec3 = Vec3::new(-0.36, -0.72, 0.593);

/// Of two faces that are nearer to each other than this, in pixels, the later shows.
const COPLANAR: f32 = 0.004;

pub struct Canvas {
    side: usize,
    backdrop: Backdrop,
    pixels: Vec<[u8; 3]>,
    /// Greater is nearer.
    depths: Vec<f32>,
    tests: usize,
    /// Some picture so far has had a pixel of a model.
    pub has_painted: bool,
}

impl Canvas {
    pub fn new(side: usize, backdrop: Backdrop) -> Self {
        Self {
            side,
            backdrop,
            pixels: vec![backdrop.sky; side * side],
            depths: vec![0.0; side * side],
            tests: 0,
            has_painted: false,
        }
    }

    /// Row by row, from the top.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// Replaces the picture. Gives false if the work ran out before the last triangle.
    pub fn draw(&mut self, camera: &Camera, scene: &Scene<'_>) -> bool {
        let project = |corners: [Vec3; 3]| corners.map(|corner| camera.projection.transform_point3(corner));
        self.tests = 0;
        self.pixels.fill(self.backdrop.sky);
        self.depths.fill(f32::NEG_INFINITY);
        let ground = self.backdrop.ground;
        for corners in [[0, 1, 2], [0, 2, 3]] {
            self.triangle(project(corners.map(|at| camera.ground[at])), Blend::Alpha, |_| Some(ground));
        }
        let empty = (!self.has_painted).then(|| self.pixels.clone());
        for part in &scene.parts {
            for triangle in &scene.triangles[part.triangles.clone()] {
                if self.tests / MOST_TESTS > self.pixels.len().max(1 << 16) {
                    return false;
                }
                let corners @ [a, b, c] = project(triangle.corners);
                // The picture's Y runs down, which turns every winding round.
                let normal = (c - a).cross(b - a).normalize_or_zero();
                if normal.z > 0.0 || part.material.is_two_sided {
                    let light = (0.72 + 0.34 * normal.z.signum() * normal.dot(LIGHT)).min(1.0);
                    let [u, v, w] = triangle.uvs;
                    // A pixel on an edge must not take the colour from beyond it.
                    let inward = |weights: Vec3| weights.lerp(Vec3::splat(1.0 / 3.0), 1e-3);
                    self.triangle(corners, part.material.blend, |weights| {
                        let weights = inward(weights);
                        part.paint(u * weights.x + v * weights.y + w * weights.z, light)
                    });
                }
            }
        }
        self.has_painted |= empty.is_some_and(|empty| empty != self.pixels);
        true
    }

    /// `paint` is given the weights of the three corners at a pixel.
    fn triangle(&mut self, corners: [Vec3; 3], blend: Blend, paint: impl Fn(Vec3) -> Option<Vec4>) {
        let [a, b, c] = corners.map(|corner| corner.truncate().as_dvec2());
        let area = (b - a).perp_dot(c - a);
        if area.abs() < 1e-3 {
            return;
        }
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let [columns, rows] =
            [0, 1].map(|axis| low[axis] as usize..(high[axis].ceil() as usize).min(self.side));
        self.tests += columns.len() * rows.len();
        for row in rows {
            for column in columns.clone() {
                // Off the centre, so that no pixel lies on the edge that two triangles share.
                let point = Vec2::new(column as f32 + 0.501, row as f32 + 0.497).as_dvec2();
                let weights = Vec3::from(
                    [(b, c), (c, a), (a, b)].map(|(p, q)| ((p - point).perp_dot(q - point) / area) as f32),
                );
                let (depth, at) =
                    (weights.dot(corners.map(|corner| corner.z).into()), row * self.side + column);
                if weights.min_element() < 0.0 || depth < self.depths[at] - COPLANAR {
                    continue;
                }
                let Some(color) = paint(weights) else { continue };
                let (behind, own) = (Vec3::from(self.pixels[at].map(f32::from)), color.truncate() * 255.0);
                if blend == Blend::Opaque {
                    self.depths[at] = depth;
                }
                let mixed = match blend {
                    Blend::Opaque => own,
                    Blend::Additive => behind + own * color.w,
                    _ => behind.lerp(own, color.w),
                };
                self.pixels[at] = mixed.round().to_array().map(|channel| channel as u8);
            }
        }
    }
}
