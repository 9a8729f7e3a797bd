//! From a pose to a matrix for each bone, for one entity.
//!
//! A bone's matrix is its parent's times `T(origin) · R · S · T(−pivot)`, where the origin is its pivot
//! plus its offset. [`place`] computes that here and in `wide`.

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::rotation::{Axis, turn, turns};
use super::{Bone, Channels, Model, NEUTRAL, to_model_space};

/// An affine transform as three rows, which is how shaders take bones: a point `p` goes to the dot
/// products of each row with `(p.x, p.y, p.z, 1)`. It is plain data, to be copied to a GPU as it is.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Matrix3x4(pub [[f32; 4]; 3]);

impl Matrix3x4 {
    /// It leaves every point where it is.
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);
}

impl Default for Matrix3x4 {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Mat4> for Matrix3x4 {
    #[inline]
    fn from(matrix: Mat4) -> Self {
        let [x, y, z, _] = matrix.transpose().to_cols_array_2d();
        Self([x, y, z])
    }
}

impl From<Affine3A> for Matrix3x4 {
    #[inline]
    fn from(affine: Affine3A) -> Self {
        Mat4::from(affine).into()
    }
}

impl From<Matrix3x4> for Mat4 {
    #[inline]
    fn from(Matrix3x4([x, y, z]): Matrix3x4) -> Self {
        Mat4::from_cols(x.into(), y.into(), z.into(), Vec4::W).transpose()
    }
}

/// A bone's own transform. Each method gives `None` where it would change nothing.
pub(super) trait Local<S> {
    fn origin(&self, axis: usize) -> Option<S>;
    /// The sine and cosine.
    fn turn(&self, axis: usize) -> Option<(S, S)>;
    fn scale(&self, axis: usize) -> Option<S>;
    fn pivot(&self, axis: usize) -> Option<S>;
}

/// The columns of a bone's matrix. `axes` are those that it starts from: its parent's, unless it is detached.
#[inline(always)]
pub(super) fn place<S: Copy, T: Axis<S>>(parent: &[T; 4], mut axes: [T; 3], local: &impl Local<S>) -> [T; 4] {
    let mut translation = parent[3];
    // A macro, so that each axis is a constant, and the columns stay in registers.
    macro_rules! for_axes {
        ($($each:literal),*; |$axis:ident| $body:expr) => {$({ let $axis = $each; $body })*};
    }
    for_axes!(0, 1, 2; |axis| if let Some(by) = local.origin(axis) { translation = translation + parent[axis] * by });
    for_axes!(2, 1, 0; |axis| if let Some(by) = local.turn(axis) { axes = turn(axes, axis, by) });
    for_axes!(0, 1, 2; |axis| if let Some(by) = local.scale(axis) { axes[axis] = axes[axis] * by });
    for_axes!(0, 1, 2; |axis| if let Some(by) = local.pivot(axis) { translation = translation - axes[axis] * by });
    [axes[0], axes[1], axes[2], translation]
}

/// How one bone of one entity stands.
pub(crate) struct Placement {
    /// What is added to its rest position and rotation, and its scale.
    pub offsets: Channels,
    /// It ignores its parents' rotation and scale.
    pub is_detached: bool,
    /// The frame of a holder's bone that it follows in place of its parent, and whether its rest pose counts.
    pub anchor: Option<(Mat4, bool)>,
}

struct OneBone {
    origin: Vec3,
    turns: Option<[(f32, f32); 3]>,
    scale: Vec3,
    pivot: Vec3,
}

impl Local<f32> for OneBone {
    #[inline(always)]
    fn origin(&self, axis: usize) -> Option<f32> {
        Some(self.origin[axis])
    }

    #[inline(always)]
    fn turn(&self, axis: usize) -> Option<(f32, f32)> {
        self.turns.map(|turns| turns[axis])
    }

    #[inline(always)]
    fn scale(&self, axis: usize) -> Option<f32> {
        Some(self.scale[axis])
    }

    #[inline(always)]
    fn pivot(&self, axis: usize) -> Option<f32> {
        Some(self.pivot[axis])
    }
}

impl Bone {
    /// Its matrix. `root` is that of the whole model, with its scale.
    #[inline(always)]
    pub(crate) fn matrix(&self, root: &Mat4, parent: &Mat4, placement: Option<Placement>) -> Mat4 {
        let part =
            |channels: &Channels, at: usize| Vec3::new(channels[at], channels[at + 1], channels[at + 2]);
        let Placement { offsets, is_detached, anchor } = match placement {
            None if part(&self.rest, 3) == Vec3::ZERO => return *parent,
            None => Placement { offsets: NEUTRAL, is_detached: false, anchor: None },
            Some(placement) => placement,
        };
        let (parent, origin, rest) = match &anchor {
            None => (parent, self.pivot, part(&self.rest, 3)),
            Some((frame, true)) => (frame, to_model_space(part(&self.rest, 0)), part(&self.rest, 3)),
            Some((frame, false)) => (frame, Vec3::ZERO, Vec3::ZERO),
        };
        let degrees = rest + part(&offsets, 3);
        let local = OneBone {
            origin: origin + to_model_space(part(&offsets, 0)),
            turns: (degrees != Vec3::ZERO).then(|| turns(degrees)),
            scale: part(&offsets, 6),
            pivot: self.pivot,
        };
        let basis = if is_detached { root } else { parent };
        let columns = [parent.x_axis, parent.y_axis, parent.z_axis, parent.w_axis];
        let [x, y, z, w] = place(&columns, [basis.x_axis, basis.y_axis, basis.z_axis], &local);
        Mat4::from_cols(x, y, z, w)
    }
}

impl Model {
    /// Replaces `out` with the matrices of its bones. `placement` gives `None` for a bone at rest.
    #[inline(always)]
    pub(crate) fn matrices(
        &self,
        root: Mat4,
        placement: impl Fn(&Bone) -> Option<Placement>,
        out: &mut Vec<Mat4>,
    ) {
        out.clear();
        for bone in &self.bones {
            out.push(bone.matrix(&root, bone.parent.map_or(&root, |parent| &out[parent]), placement(bone)));
        }
    }
}
