//! How a pack's three angles turn a bone, in model space.

use std::ops::{Add, Mul, Sub};

use glam::Vec4;

use crate::math::{Arithmetic, sine_of_quarters};

/// Model space counts the angles about X and Y the other way than packs do.
pub(crate) const SIGNS: [f32; 3] = [-1.0, -1.0, 1.0];

/// The X, Y and Z axes of a frame, turned about one of them. `T` is one coordinate of each, or all.
#[inline(always)]
pub(crate) fn turn<T>(mut axes: [T; 3], about: usize, (sin, cos): (T, T)) -> [T; 3]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    let (u, v) = ((about + 1) % 3, (about + 2) % 3);
    (axes[u], axes[v]) = (axes[u] * cos + axes[v] * sin, axes[v] * cos - axes[u] * sin);
    axes
}

/// The axes turned by all three angles, so that a point turns about X, then Y, then Z.
#[inline(always)]
pub(crate) fn turn_all<T>(axes: [T; 3], [x, y, z]: [(T, T); 3]) -> [T; 3]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    turn(turn(turn(axes, 2, z), 1, y), 0, x)
}

struct Vectors;

impl Arithmetic for Vectors {
    type Narrow = Vec4;

    #[inline(always)]
    fn constant(&mut self, value: f32) -> Vec4 {
        Vec4::splat(value)
    }

    #[inline(always)]
    fn add(&mut self, a: Vec4, b: Vec4) -> Vec4 {
        a + b
    }

    #[inline(always)]
    fn mul(&mut self, a: Vec4, b: Vec4) -> Vec4 {
        a * b
    }
}

/// The axes turned by a pack's angles, which are the first three of `degrees`.
#[inline(always)]
pub(crate) fn rotate(axes: [Vec4; 3], mut degrees: Vec4) -> [Vec4; 3] {
    // Below this, whole half turns come off exactly, and adding `ROUNDER` rounds their count.
    const LARGE: f32 = 1e6;
    const ROUNDER: f32 = (3 << 22) as f32;
    if degrees.abs().cmpgt(Vec4::splat(LARGE)).any() {
        degrees = degrees.map(|angle| angle % 360.0);
    }
    let round = |x: Vec4| (x + ROUNDER) - ROUNDER;
    let halves = round(degrees * (1.0 / 180.0));
    let quarters = (degrees - halves * 180.0) / 90.0;
    let sign = 1.0 - 2.0 * (halves - 2.0 * round(halves * 0.5)).abs();
    let sin =
        sine_of_quarters(&mut Vectors, quarters) * (sign * Vec4::new(SIGNS[0], SIGNS[1], SIGNS[2], 0.0));
    let cos = sine_of_quarters(&mut Vectors, 1.0 - quarters.abs()) * sign;
    let lane = |axis: usize| (Vec4::splat(sin[axis]), Vec4::splat(cos[axis]));
    turn_all(axes, [lane(0), lane(1), lane(2)])
}
