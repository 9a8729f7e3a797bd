//! Walking entities, spread evenly over the client entity types of a stack of packs.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::hint::black_box;
use std::ops::Range;
use std::time::Duration;

use molang_jit::pack::glam::{Mat4, Vec3};
use molang_jit::pack::{Crowd, Matrix3x4, Resources};
use molang_jit::{Entity, Slot};

use crate::support::{fastest, hash, timed};

pub const FRAME_SECONDS: f32 = 1.0 / 60.0;

/// What makes one entity differ from the next. Each is from 0 to 1.
#[derive(Clone, Copy)]
struct Traits {
    age: f32,
    pace: f32,
    gaze: f32,
    baby: bool,
}

type Input = fn(Traits, f32) -> f32;

fn speed(traits: Traits, time: f32) -> f32 {
    0.3 + 0.5 * traits.pace + 0.1 * (time + 6.0 * traits.gaze).sin()
}

const INPUTS: [(&str, Input); 11] = [
    ("q.life_time", |traits, time| 3600.0 * traits.age + time),
    ("q.modified_distance_moved", |traits, time| (3600.0 * traits.age + time) * (2.0 + 4.0 * traits.pace)),
    ("q.walk_distance", |traits, time| (3600.0 * traits.age + time) * (0.5 + traits.pace)),
    ("q.modified_move_speed", speed),
    ("q.ground_speed", |traits, time| 4.0 * speed(traits, time)),
    ("q.is_moving", |_, _| 1.0),
    ("q.target_x_rotation", |traits, time| 30.0 * (0.7 * time + 6.0 * traits.gaze).sin()),
    ("q.target_y_rotation", |traits, time| 60.0 * (0.4 * time + 6.0 * traits.pace).cos()),
    ("q.head_x_rotation(0)", |traits, time| 30.0 * (0.7 * time + 6.0 * traits.gaze).sin()),
    ("q.head_y_rotation(0)", |traits, time| 60.0 * (0.4 * time + 6.0 * traits.pace).cos()),
    ("q.is_baby", |traits, _| traits.baby.into()),
];

pub struct Herd {
    pub crowd: Crowd,
    traits: Vec<Traits>,
    /// Each with its column for the next frame.
    inputs: Vec<(Slot, Input, Vec<f32>)>,
    transforms: Vec<Matrix3x4>,
    ranges: Vec<Range<u32>>,
}

impl Herd {
    pub fn spawn(&mut self, entity: usize) {
        let share = |salt: usize| {
            ((entity * 4 + salt) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) as f32 / u64::MAX as f32
        };
        self.add(entity, [0, 1, 2].map(share));
    }

    fn add(&mut self, entity: usize, [age, pace, gaze]: [f32; 3]) {
        self.crowd.spawn(Entity(entity as u64));
        self.traits.push(Traits { age, pace, gaze, baby: entity.is_multiple_of(10) });
        self.inputs.iter_mut().for_each(|input| input.2.push(0.0));
        let placed =
            Mat4::from_translation(Vec3::new(age, 0.0, pace) * 100.0) * Mat4::from_rotation_y(6.0 * gaze);
        self.transforms.push((placed * Mat4::from_scale(Vec3::splat(1.0 / 16.0))).into());
        self.ranges.push(0..0);
    }

    pub fn despawn(&mut self, index: usize) {
        self.crowd.despawn(index);
        self.traits.swap_remove(index);
        self.inputs.iter_mut().for_each(|input| _ = input.2.swap_remove(index));
        self.transforms.swap_remove(index);
        self.ranges.swap_remove(index);
    }

    fn write_inputs(&mut self) {
        self.crowd.advance(FRAME_SECONDS);
        self.inputs.iter().for_each(|(slot, _, column)| self.crowd.states_mut().fill(*slot, column));
    }

    /// All of a frame before its matrices.
    pub fn update(&mut self) {
        self.write_inputs();
        self.crowd.update_poses(&());
        self.crowd.update_appearances(&());
    }

    pub fn write_matrices(&mut self, out: &mut [Matrix3x4]) -> usize {
        self.crowd.write_matrices(&self.transforms, out, &mut self.ranges)
    }
}

pub struct Scene {
    pub herds: Vec<Herd>,
    /// The one buffer of all the herds.
    pub matrices: Vec<Matrix3x4>,
    frame: u32,
}

impl Scene {
    pub fn new(resources: &Resources, entities: usize) -> Scene {
        Self::of(resources.entity_ids().filter_map(|id| resources.entity(id)), entities)
    }

    pub fn of(kinds: impl IntoIterator<Item = molang_jit::pack::EntityType>, entities: usize) -> Scene {
        let (mut herds, mut most_bones) = (Vec::new(), 0);
        for kind in kinds {
            // As behind a loading screen. `first-frame` times a host that has none.
            kind.backend();
            let read: Vec<_> = kind.reads().iter().map(|name| name.slot()).collect();
            let slot = |name| kind.layout().slot(name).expect("it is a name");
            let inputs = INPUTS.iter().map(|&(name, input)| (slot(name), input, Vec::new()));
            let (inputs, (traits, transforms, ranges)) =
                (inputs.filter(|it| read.contains(&it.0)).collect(), Default::default());
            most_bones = kind.models().iter().map(|model| model.bones().len()).fold(most_bones, usize::max);
            herds.push(Herd { crowd: Crowd::new(&kind), traits, inputs, transforms, ranges });
        }
        assert!(!herds.is_empty(), "the packs have no client entity");
        let types = herds.len();
        for entity in 0..entities {
            let share = |name: &str| (hash(&format!("{entity}:{name}")) % 1024) as f32 / 1024.0;
            herds[entity * types / entities].add(entity, ["age", "pace", "gaze"].map(share));
        }
        Scene { herds, matrices: vec![Matrix3x4::IDENTITY; 2 * entities * most_bones], frame: 0 }
    }

    /// Works out the next frame's columns, as a game's own logic would.
    fn prepare(&mut self) {
        let time = self.frame as f32 * FRAME_SECONDS;
        for Herd { traits, inputs, .. } in &mut self.herds {
            for (_, input, column) in inputs {
                column.iter_mut().zip(&*traits).for_each(|(value, &traits)| *value = input(traits, time));
            }
        }
        self.frame += 1;
    }

    pub fn write_inputs(&mut self) {
        self.prepare();
        self.herds.iter_mut().for_each(Herd::write_inputs);
    }

    /// The fastest time of `job` over many frames, whose inputs are written beforehand.
    pub fn time(&mut self, seconds: f64, mut job: impl FnMut(&mut [Herd])) -> Duration {
        fastest(seconds, || {
            self.write_inputs();
            timed(|| job(&mut self.herds))
        })
    }

    /// The same for a job that writes the inputs itself.
    pub fn time_frames(&mut self, seconds: f64, mut job: impl FnMut(&mut Scene)) -> Duration {
        fastest(seconds, || {
            self.prepare();
            timed(|| job(self))
        })
    }

    /// A whole frame: the time, the inputs, poses, appearances and matrices.
    pub fn frame(&mut self) {
        let mut used = 0;
        for herd in &mut self.herds {
            herd.update();
            used += herd.write_matrices(&mut self.matrices[used..]);
        }
        black_box(&self.matrices[..used]);
    }
}

/// The packs that the arguments name, or else the sample.
pub fn packs() -> Vec<molang_jit::pack::PackSource> {
    let mut paths = crate::support::arguments();
    if paths.is_empty() {
        paths.push(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sample-pack").to_owned());
    }
    paths.iter().map(molang_jit::pack::PackSource::path).collect()
}
