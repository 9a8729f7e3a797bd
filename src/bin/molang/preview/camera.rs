//! An orthographic camera that keeps every frame in the picture.

use molang_jit::pack::glam::{Mat4, Vec3};

/// The share of the picture's side that the scene spans.
const FILL: f32 = 0.94;

/// The direction that the entity is seen from, in degrees.
#[derive(Clone, Copy)]
pub struct View {
    /// From its front towards its right.
    around: f32,
    up: f32,
}

impl View {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let angle = |text: &str| text.trim().parse().ok().filter(|angle: &f32| angle.is_finite());
        let view = text
            .split_once(',')
            .and_then(|(around, up)| Some(Self { around: angle(around)?, up: angle(up)? }));
        view.ok_or("expected two angles, such as 90,0")
    }
}

#[derive(Clone, Copy)]
struct Bounds {
    low: Vec3,
    high: Vec3,
}

impl Bounds {
    const EMPTY: Self = Self { low: Vec3::INFINITY, high: Vec3::NEG_INFINITY };

    fn include(&mut self, point: Vec3) {
        (self.low, self.high) = (self.low.min(point), self.high.max(point));
    }
}

/// All that a camera has to see.
pub struct Framing {
    /// From model space to the viewer's: X right, Y up, and Z towards the viewer.
    turn: Mat4,
    in_model: Bounds,
    in_view: Bounds,
}

pub struct Camera {
    /// From model space to pixels: X right, Y down, and Z towards the viewer.
    pub projection: Mat4,
    /// The corners of a patch under the scene, at the height of the feet.
    pub ground: [Vec3; 4],
}

impl Framing {
    pub fn new(View { around, up }: View) -> Self {
        let turn =
            Mat4::from_rotation_x(up.to_radians()) * Mat4::from_rotation_y((around + 180.0).to_radians());
        Self { turn, in_model: Bounds::EMPTY, in_view: Bounds::EMPTY }
    }

    pub fn include(&mut self, point: Vec3) {
        self.in_model.include(point);
        self.in_view.include(self.turn.transform_point3(point));
    }

    /// From the space of a camera that is far away to the world's.
    pub fn eye(&self) -> Mat4 {
        self.turn.transpose() * Mat4::from_translation(Vec3::Z * 1e5)
    }

    pub fn is_empty(&self) -> bool {
        self.in_model.low.x > self.in_model.high.x
    }

    /// The camera for a square picture of `side` pixels.
    pub fn camera(mut self, side: f32) -> Camera {
        if self.is_empty() {
            return Camera { projection: Mat4::IDENTITY, ground: [Vec3::ZERO; 4] };
        }
        let Bounds { low, high } = self.in_model;
        let ground = [low, low.with_z(high.z), high, low.with_x(high.x)].map(|corner| corner.with_y(0.0));
        ground.into_iter().for_each(|corner| self.include(corner));
        let Bounds { low, high } = self.in_view;
        let zoom = FILL * side / (high - low).truncate().max_element().max(1e-3);
        let projection = Mat4::from_translation(Vec3::new(side, side, 0.0) / 2.0)
            * Mat4::from_scale(Vec3::new(zoom, -zoom, zoom))
            * Mat4::from_translation((low + high) / -2.0)
            * self.turn;
        Camera { projection, ground }
    }
}
