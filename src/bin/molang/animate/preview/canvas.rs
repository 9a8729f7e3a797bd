//! Draws flat-shaded cubes with a depth buffer. A pixel is a place in one fixed palette.

use molang_jit::pack::glam::{Mat4, Vec2, Vec3};

use super::camera::{Camera, edges};
use super::scene::Cube;

/// The width and height of a picture, in pixels.
pub const SIDE: usize = 320;

/// The most pixels that are tested for one picture.
const MOST_WORK: usize = 200 * SIDE * SIDE;

/// The ground's colour, and then those that the bones take in turn.
const HUES: [[u8; 3]; 8] = [
    [246, 247, 244],
    [226, 140, 84],
    [244, 190, 128],
    [238, 142, 150],
    [186, 140, 204],
    [124, 170, 224],
    [112, 196, 176],
    [184, 204, 112],
];

/// Each hue has this many shades, the darkest first.
const SHADES: u8 = 32;
pub const BACKGROUND: u8 = SHADES - 1;
const GROUND: u8 = BACKGROUND - 3;

/// How many shades darker the rim of a face is, and a cube that is not its bone's first.
const RIM: u8 = 6;
const DETAIL: f32 = 0.8;

/// Towards the light, in the picture's axes.
const LIGHT: Vec3 = Vec3::new(-0.36, -0.72, 0.593);

/// Of two faces that are nearer to each other than this, in pixels, the first stays.
const COPLANAR: f32 = 0.02;

/// Red, green and blue for each value of a pixel.
pub fn palette() -> Vec<u8> {
    let shade = |hue: [u8; 3], level: u8| {
        hue.map(|full| (u16::from(full) * u16::from(level) / u16::from(SHADES)) as u8)
    };
    HUES.into_iter().flat_map(|hue| (1..=SHADES).flat_map(move |level| shade(hue, level))).collect()
}

pub struct Canvas {
    pixels: Vec<u8>,
    /// Greater is nearer.
    depths: Vec<f32>,
    work: usize,
}

impl Canvas {
    pub fn new() -> Self {
        Self { pixels: vec![BACKGROUND; SIDE * SIDE], depths: vec![0.0; SIDE * SIDE], work: 0 }
    }

    /// Row by row, from the top.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// Replaces the picture. Gives false if the work ran out before the last cube.
    pub fn draw(&mut self, camera: &Camera, cubes: &[Cube]) -> bool {
        self.work = 0;
        self.pixels.fill(BACKGROUND);
        self.depths.fill(f32::NEG_INFINITY);
        self.cube(camera.projection * camera.ground, |_| [GROUND; 2]);
        // The ground hides nothing.
        self.depths.fill(f32::NEG_INFINITY);
        for cube in cubes {
            if self.work > MOST_WORK {
                return false;
            }
            let darkest = SHADES * (1 + cube.bone % (HUES.len() - 1)) as u8;
            let brightest = f32::from(SHADES - 1) * if cube.is_detail { DETAIL } else { 1.0 };
            self.cube(camera.projection * cube.placement, |normal| {
                let shade = (brightest * (0.72 + 0.3 * normal.dot(LIGHT)).min(1.0)) as u8;
                [darkest + shade, darkest + shade.saturating_sub(RIM)]
            });
        }
        true
    }

    /// Draws the nearer of each pair of faces. `paint` gives the inside and the rim for a normal.
    fn cube(&mut self, placement: Mat4, paint: impl Fn(Vec3) -> [u8; 2]) {
        let (corner, [x, y, z]) = (placement.w_axis.truncate(), edges(placement));
        for [a, b, across] in [[x, y, z], [y, z, x], [z, x, y]] {
            let Some(normal) = a.cross(b).try_normalize() else { continue };
            let normal = normal * normal.z.signum();
            let corner = if normal.dot(across) > 0.0 { corner + across } else { corner };
            self.face(corner, a, b, paint(normal));
        }
    }

    /// Draws the points `corner + u * a + v * b`, for `u` and `v` from 0 to 1.
    fn face(&mut self, corner: Vec3, a: Vec3, b: Vec3, [inside, rim]: [u8; 2]) {
        let area = a.truncate().perp_dot(b.truncate());
        if area.abs() < 1e-3 {
            return;
        }
        // How `u` and `v` grow from one pixel to the next.
        let (to_u, to_v) = (-b.truncate().perp() / area, a.truncate().perp() / area);
        let rim_width = Vec2::new(to_u.length(), to_v.length()) * 0.8;
        let low = corner + a.min(Vec3::ZERO) + b.min(Vec3::ZERO);
        let high = corner + a.max(Vec3::ZERO) + b.max(Vec3::ZERO);
        let [columns, rows] = [0, 1].map(|axis| low[axis] as usize..(high[axis].ceil() as usize).min(SIDE));
        self.work += columns.len() * rows.len();
        for row in rows {
            for column in columns.clone() {
                let offset = Vec2::new(column as f32, row as f32) + 0.5 - corner.truncate();
                let uv = Vec2::new(offset.dot(to_u), offset.dot(to_v));
                let (margin, depth) = (uv.min(1.0 - uv), corner.z + uv.x * a.z + uv.y * b.z);
                let at = row * SIDE + column;
                if margin.min_element() >= -1e-4 && depth > self.depths[at] + COPLANAR {
                    self.depths[at] = depth;
                    self.pixels[at] = if margin.cmplt(rim_width).any() { rim } else { inside };
                }
            }
        }
    }
}
