//! The cubes that a frame shows, in model space.

use molang_jit::pack::glam::Mat4;
use molang_jit::pack::{Bone, Model, Pose};

use crate::animate::player::Frame;

/// The most cubes of one frame that are looked at.
const MOST_CUBES: usize = 20_000;

/// A cube that is further off or larger than this, in sixteenths of a block, would hide the rest.
const FURTHEST: f32 = 1e5;

pub struct Cube {
    /// From the unit cube to model space.
    pub placement: Mat4,
    /// Its bone's place in the pose.
    pub bone: usize,
    /// Whether it is not the first of its bone.
    pub is_detail: bool,
}

#[derive(Default)]
pub struct Scene {
    shows_body: bool,
    cubes: Vec<Cube>,
    matrices: Vec<Mat4>,
    /// How many more cubes this frame may look at.
    room: usize,
    has_drawn: bool,
    has_lost_cubes: bool,
}

impl Scene {
    /// Shows what the render controllers draw.
    pub fn of_draws() -> Self {
        Self::default()
    }

    /// Shows the whole of the body.
    pub fn of_body() -> Self {
        Self { shows_body: true, ..Self::default() }
    }

    /// Whether any frame so far had a model, visible or not.
    pub fn has_drawn(&self) -> bool {
        self.has_drawn
    }

    /// Whether any frame so far passed a bound.
    pub fn has_lost_cubes(&self) -> bool {
        self.has_lost_cubes
    }

    pub fn cubes(&mut self, frame: &Frame<'_>) -> &[Cube] {
        self.cubes.clear();
        self.room = MOST_CUBES;
        if self.shows_body {
            self.add(frame.pose, frame.pose.body(), |_| true);
        } else {
            for (draw, model) in frame.appearance.draws().filter_map(|draw| Some((draw, draw.model()?))) {
                self.add(frame.pose, model, |bone| draw.is_visible(bone));
            }
        }
        &self.cubes
    }

    fn add(&mut self, pose: Pose<'_>, model: &Model, is_visible: impl Fn(&Bone) -> bool) {
        self.has_drawn = true;
        pose.matrices(model, &mut self.matrices);
        for (bone, &matrix) in model.bones().iter().zip(&self.matrices).filter(|(bone, _)| is_visible(bone)) {
            for (index, cube) in bone.cubes().enumerate() {
                if self.room == 0 {
                    self.has_lost_cubes = true;
                    return;
                }
                self.room -= 1;
                let placement = matrix * cube;
                let [x, y, z] = super::camera::edges(placement);
                if !placement.to_cols_array().iter().all(|number| number.abs() <= FURTHEST) {
                    self.has_lost_cubes = true;
                // Packs hide a bone by scaling it to nothing, and then it must not widen the picture.
                } else if [x.cross(y), y.cross(z), z.cross(x)].iter().any(|face| face.length() > 0.0) {
                    self.cubes.push(Cube { placement, bone: bone.index(), is_detail: index > 0 });
                }
            }
        }
    }
}
