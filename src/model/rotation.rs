//! How a pack's three angles turn a bone, in model space.

use std::ops::{Add, Mul, Sub};

use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

use super::to_model_space;
use crate::math::{Arithmetic, sine_of_quarters};

/// Model space counts the angles about X and Y the other way than packs do.
pub(crate) const SIGNS: [f32; 3] = [-1.0, -1.0, 1.0];

/// An axis of a frame, or one coordinate of it, that numbers of type `S` can scale.
pub(crate) trait Axis<S>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<S, Output = Self>
{
}
impl<S, T: Copy + Add<Output = T> + Sub<Output = T> + Mul<S, Output = T>> Axis<S> for T {}

/// The X, Y and Z axes of a frame, turned about one of them.
#[inline(always)]
pub(crate) fn turn<S: Copy, T: Axis<S>>(mut axes: [T; 3], about: usize, (sin, cos): (S, S)) -> [T; 3] {
    let (u, v) = ((about + 1) % 3, (about + 2) % 3);
    (axes[u], axes[v]) = (axes[u] * cos + axes[v] * sin, axes[v] * cos - axes[u] * sin);
    axes
}

/// The axes turned by all three angles, so that a point turns about X, then Y, then Z.
#[inline(always)]
pub(crate) fn turn_all<S: Copy, T: Axis<S>>(axes: [T; 3], [x, y, z]: [(S, S); 3]) -> [T; 3] {
    turn(turn(turn(axes, 2, z), 1, y), 0, x)
}

/// Several angles side by side.
pub(super) trait Angles: Axis<Self> + Add<f32, Output = Self> + Mul<f32, Output = Self> {
    /// `value` in each lane.
    fn like(self, value: f32) -> Self;
    fn magnitude(self) -> Self;
    /// The same angles, with whole turns taken off any that is past `LARGE`.
    fn bounded(self) -> Self;
}

/// Below this many degrees, whole half turns come off exactly.
pub(super) const LARGE: f32 = 1e6;

pub(super) fn bounded(degrees: f32) -> f32 {
    if degrees.abs() > LARGE { degrees % 360.0 } else { degrees }
}

impl Angles for Vec4 {
    #[inline(always)]
    fn like(self, value: f32) -> Self {
        Vec4::splat(value)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn bounded(self) -> Self {
        if self.abs().cmpgt(Vec4::splat(LARGE)).any() { self.map(bounded) } else { self }
    }
}

struct Polynomials<T>(T);

impl<T: Angles> Arithmetic for Polynomials<T> {
    type Narrow = T;

    #[inline(always)]
    fn constant(&mut self, value: f32) -> T {
        self.0.like(value)
    }

    #[inline(always)]
    fn add(&mut self, a: T, b: T) -> T {
        a + b
    }

    #[inline(always)]
    fn mul(&mut self, a: T, b: T) -> T {
        a * b
    }
}

/// The sines and cosines. Those of whole quarter turns are exact.
#[inline(always)]
pub(super) fn sin_cos<T: Angles>(degrees: T) -> (T, T) {
    /// Adding this rounds to a whole number.
    const ROUNDER: f32 = (3 << 22) as f32;
    let (degrees, one, polynomials) = (degrees.bounded(), degrees.like(1.0), &mut Polynomials(degrees));
    let halves = (degrees * (1.0f32 / 180.0) + ROUNDER) + -ROUNDER;
    let quarters = (degrees - halves * 180.0f32) * (1.0f32 / 90.0);
    let odd = (halves - ((halves * 0.5f32 + ROUNDER) + -ROUNDER) * 2.0f32).magnitude();
    let sign = one - odd - odd;
    (
        sine_of_quarters(polynomials, quarters) * sign,
        sine_of_quarters(polynomials, one - quarters.magnitude()) * sign,
    )
}

/// The sine and cosine to turn by about each axis, for a pack's angles.
#[inline(always)]
pub(super) fn turns(degrees: Vec3) -> [(f32, f32); 3] {
    let (sin, cos) = sin_cos((degrees * Vec3::from(SIGNS)).extend(0.0));
    [(sin.x, cos.x), (sin.y, cos.y), (sin.z, cos.z)]
}

/// A pack's angles about a pack's point, in model space.
pub(super) fn rotation_about(pivot: Vec3, degrees: Vec3) -> Affine3A {
    let [x, y, z] = turn_all([Vec3A::X, Vec3A::Y, Vec3A::Z], turns(degrees));
    let (matrix3, pivot) = (Mat3A::from_cols(x, y, z), Vec3A::from(to_model_space(pivot)));
    Affine3A { matrix3, translation: pivot - matrix3 * pivot }
}
