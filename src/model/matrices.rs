//! From a pose's channels to a matrix for each bone.

use glam::{Mat4, Vec3, Vec4};

use super::rotation::rotate;
use super::{CHANNELS_PER_BONE, Model, ROOT, to_model_space};

impl Model {
    /// Replaces `out` with the matrices of its bones. `scale` is that of the whole. `motion` gives a
    /// bone's offsets, and whether it ignores its parents' rotation and scale.
    #[inline]
    pub(crate) fn matrices(
        &self,
        scale: Vec3,
        motion: impl Fn(usize) -> ([f32; CHANNELS_PER_BONE], bool),
        out: &mut Vec<Mat4>,
    ) {
        let whole = Mat4::from_scale(scale);
        let root = whole * Mat4::from_translation(ROOT);
        out.clear();
        // First the frame of each bone, with its origin at the pivot.
        for bone in &self.bones {
            let (own, is_detached) = motion(bone.index);
            let [position, angles] = [0, 3].map(|at| {
                Vec4::from_slice(&bone.rest[at..]) + Vec4::new(own[at], own[at + 1], own[at + 2], 0.0)
            });
            let parent = bone.parent.map_or(&root, |parent| &out[parent]);
            let basis = if is_detached { &whole } else { parent };
            let axes = [basis.x_axis, basis.y_axis, basis.z_axis];
            let [x, y, z] = if angles.truncate() == Vec3::ZERO { axes } else { rotate(axes, angles) };
            let origin = *parent * to_model_space(position.truncate()).extend(1.0);
            out.push(Mat4::from_cols(x * own[6], y * own[7], z * own[8], origin));
        }
        for (matrix, bone) in out.iter_mut().zip(&self.bones) {
            matrix.w_axis = *matrix * bone.from_pivot;
        }
    }
}
