//! What an update leaves to draw.

use std::fmt;

use glam::{Mat4, Quat, Vec2, Vec3};

use super::EffectId;
use super::pool::Pool;
use crate::model::Material;
use crate::pack::Facing;

/// One particle. It is plain data, to be copied to a GPU as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Instance {
    /// Its centre in the world.
    pub position: [f32; 3],
    /// Degrees within its own plane, counter-clockwise.
    pub rotation: f32,
    /// Half its width and height. Both are 0 if it is hidden.
    pub size: [f32; 2],
    /// Left, top, right and bottom, from 0 to 1.
    pub uv: [f32; 4],
    /// Red, green, blue and alpha, to multiply its texture by.
    pub color: [f32; 4],
    /// Of length 1, or zero if it has none or its facing needs none.
    pub direction: [f32; 3],
    /// In seconds.
    pub age: f32,
}

/// A particle's corners in the world, counter-clockwise from its top left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Quad {
    pub corners: [Vec3; 4],
    pub uvs: [Vec2; 4],
    pub color: [f32; 4],
}

/// The particles of all the emitters of one effect, which share a texture, a material and a facing.
#[derive(Clone, Copy)]
pub struct Sprites<'a> {
    pub(super) effect: EffectId,
    pub(super) pool: &'a Pool,
}

impl<'a> Sprites<'a> {
    /// Their effect.
    pub fn effect(&self) -> EffectId {
        self.effect
    }

    /// One for each particle, in no order.
    pub fn instances(&self) -> &'a [Instance] {
        &self.pool.instances
    }

    /// For each instance, a number that rises with the order of birth, and stays the particle's own.
    pub fn birth_order(&self) -> &'a [u64] {
        &self.pool.serials
    }

    /// The path of the texture, for [`Resources::read_texture`](crate::pack::Resources::read_texture).
    pub fn texture(&self) -> Option<&'a str> {
        Some(&self.pool.program.definition.texture.as_ref()?.text)
    }

    /// The name of the material, and what it does. Only one that blends heeds the alpha of a colour.
    pub fn material(&self) -> (&'a str, Material) {
        (self.pool.program.definition.material_name(), self.pool.program.material)
    }

    /// Whether the light of their place is to darken them.
    pub fn is_lit(&self) -> bool {
        self.pool.program.definition.look.is_lit
    }

    /// How their quads are turned.
    pub fn facing(&self) -> Facing {
        self.pool.program.definition.look.facing
    }

    /// How the emitter of the instance at `index` is turned.
    #[track_caller]
    pub fn emitter_rotation(&self, index: usize) -> Quat {
        self.pool.emitters[self.pool.owners[index] as usize].placement.rotation
    }

    /// A quad for each instance that is not hidden. `camera` takes the camera's space, in which it looks along
    /// −Z with Y up, to the world's.
    pub fn quads(&self, camera: Mat4) -> impl Iterator<Item = Quad> + use<'a> {
        let sprites = *self;
        let shown =
            self.instances().iter().enumerate().filter(|(_, it)| it.size[0] > 0.0 && it.size[1] > 0.0);
        shown.map(move |(index, instance)| {
            let (mut right, mut up) = sprites.axes(index, &camera);
            if instance.rotation != 0.0 {
                let (sin, cos) = instance.rotation.to_radians().sin_cos();
                (right, up) = (right * cos + up * sin, up * cos - right * sin);
            }
            let (right, up, [left_u, top, right_u, bottom]) =
                (right * instance.size[0], up * instance.size[1], instance.uv);
            Quad {
                corners: [up - right, -up - right, right - up, right + up]
                    .map(|offset| Vec3::from(instance.position) + offset),
                uvs: [[left_u, top], [left_u, bottom], [right_u, bottom], [right_u, top]].map(Vec2::from),
                color: instance.color,
            }
        })
    }

    /// A quad's right and up, before its rotation.
    fn axes(&self, index: usize, camera: &Mat4) -> (Vec3, Vec3) {
        let instance = &self.instances()[index];
        let [right, up, back, eye] =
            [camera.x_axis, camera.y_axis, camera.z_axis, camera.w_axis].map(|it| it.truncate());
        let (to_eye, direction) =
            (eye - Vec3::from(instance.position), Vec3::from(instance.direction).normalize_or(Vec3::Z));
        let level = |normal: Vec3| Vec3::Y.cross(normal).normalize_or(Vec3::X);
        let of_emitter =
            |right, up| (self.emitter_rotation(index) * right, self.emitter_rotation(index) * up);
        match self.facing() {
            Facing::RotateXyz => (right.normalize_or_zero(), up.normalize_or_zero()),
            Facing::RotateY => (level(back), Vec3::Y),
            Facing::LookAtXyz => {
                let across = up.cross(to_eye).normalize_or(right);
                (across, to_eye.cross(across).normalize_or(up))
            }
            Facing::LookAtY => (level(to_eye), Vec3::Y),
            Facing::LookAtDirection => (direction, to_eye.cross(direction).normalize_or(up)),
            Facing::DirectionX => (direction, direction.cross(level(direction))),
            Facing::DirectionY => (-level(direction), direction),
            Facing::DirectionZ => (level(direction), direction.cross(level(direction))),
            Facing::EmitterXy => of_emitter(Vec3::X, Vec3::Y),
            Facing::EmitterXz => of_emitter(Vec3::X, Vec3::NEG_Z),
            Facing::EmitterYz => of_emitter(Vec3::NEG_Z, Vec3::Y),
        }
    }
}

impl fmt::Debug for Sprites<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sprites")
            .field("texture", &self.texture())
            .field("instances", &self.instances())
            .finish()
    }
}
