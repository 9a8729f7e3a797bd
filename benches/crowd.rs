//! Poses 10,000 walking entities, spread evenly over the client entity types of a stack of packs.
//! `docs/performance.md` describes the job.
//!
//! Usage: `cargo bench --bench crowd [-- PACK... [--by-type]]`

mod support;

use std::hint::black_box;
use std::time::Duration;

use molang_jit::pack::{Crowd, LoadOptions, PackSource, Resources};
use molang_jit::{Compile, Engine, Entity, Slot};
use rayon::prelude::*;
use serde_json::json;
use support::{fastest, hash, nanoseconds_each, timed};

const ENTITIES: usize = 10_000;
const FRAME_SECONDS: f32 = 1.0 / 60.0;
const CHECKED_FRAMES: u32 = 20;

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

struct Herd {
    crowd: Crowd,
    traits: Vec<Traits>,
    inputs: Vec<(Slot, Input)>,
}

struct Scene {
    herds: Vec<Herd>,
    frame: u32,
}

impl Scene {
    fn new(resources: &Resources) -> Scene {
        let mut herds = Vec::new();
        for kind in resources.entity_ids().filter_map(|id| resources.entity(id)) {
            // As behind a loading screen. `first-frame` times a host that has none.
            kind.backend();
            let read: Vec<_> = kind.reads().iter().map(|name| name.slot()).collect();
            let inputs =
                INPUTS.iter().map(|&(name, input)| (kind.layout().slot(name).expect("it is a name"), input));
            let inputs = inputs.filter(|(slot, _)| read.contains(slot)).collect();
            herds.push(Herd { crowd: Crowd::new(&kind), traits: Vec::new(), inputs });
        }
        assert!(!herds.is_empty(), "the packs have no client entity");
        let types = herds.len();
        for entity in 0..ENTITIES {
            let share = |name: &str| (hash(&format!("{entity}:{name}")) % 1024) as f32 / 1024.0;
            let herd = &mut herds[entity * types / ENTITIES];
            herd.crowd.spawn(Entity(entity as u64));
            herd.traits.push(Traits {
                age: share("age"),
                pace: share("pace"),
                gaze: share("gaze"),
                baby: entity % 10 == 0,
            });
        }
        Scene { herds, frame: 0 }
    }

    fn write_inputs(&mut self) {
        let (time, mut column) = (self.frame as f32 * FRAME_SECONDS, Vec::new());
        for Herd { crowd, traits, inputs } in &mut self.herds {
            crowd.advance(FRAME_SECONDS);
            for &(slot, input) in inputs.iter() {
                column.clear();
                column.extend(traits.iter().map(|&traits| input(traits, time)));
                crowd.states_mut().fill(slot, &column);
            }
        }
        self.frame += 1;
    }

    /// The fastest time of `job` over many frames, whose inputs are written beforehand.
    fn time(&mut self, seconds: f64, mut job: impl FnMut(&mut [Herd])) -> Duration {
        fastest(seconds, || {
            self.write_inputs();
            timed(|| job(&mut self.herds))
        })
    }

    /// Times a way of posing, and sums its channels after the first frames.
    fn report(&mut self, name: &str, pose: impl Fn(&mut [Herd])) {
        for _ in 0..CHECKED_FRAMES {
            self.write_inputs();
            pose(&mut self.herds);
        }
        let checksum: f64 =
            self.herds.iter().flat_map(|herd| herd.crowd.channels()).map(|&channel| f64::from(channel)).sum();
        let time = nanoseconds_each(self.time(2.0, pose), ENTITIES);
        println!("{}", json!({"name": name, "ns_per_entity": time, "checksum": checksum}));
    }
}

fn pose(herds: &mut [Herd]) {
    herds.iter_mut().for_each(|herd| herd.crowd.update_poses(&()));
}

fn load(policy: Compile, packs: &[PackSource]) -> Resources {
    Resources::load(
        &Engine::builder().policy(policy).build().expect("no name is bound"),
        packs,
        &LoadOptions::new(),
    )
}

/// For each type, with default settings: the time from asking for it to the end of one entity's first
/// frame, and the time from asking for it until it has its machine code. Each is the best of three loads.
fn first_uses(packs: &[PackSource]) -> (Vec<Duration>, Vec<Duration>) {
    let best = |job: &dyn Fn(&Resources, &str)| {
        let round = || {
            let engine = Engine::new();
            let resources = Resources::load(&engine, packs, &LoadOptions::new());
            let time = |id| (timed(|| job(&resources, id)), engine.finish_compiling()).0;
            resources.entity_ids().map(time).collect::<Vec<_>>()
        };
        (0..2).fold(round(), |best, _| best.into_iter().zip(round()).map(|(a, b)| a.min(b)).collect())
    };
    let first_frame = |resources: &Resources, id: &str| {
        let mut crowd = Crowd::new(&resources.entity(id).expect("it is listed"));
        crowd.spawn(Entity(0));
        crowd.advance(FRAME_SECONDS);
        crowd.update_poses(&());
        crowd.update_appearances(&());
    };
    (best(&first_frame), best(&|resources, id| _ = resources.entity(id).map(|kind| kind.backend())))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = support::arguments();
    if paths.is_empty() {
        paths.push(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sample-pack").to_owned());
    }
    let packs: Vec<_> = paths.iter().map(PackSource::path).collect();
    Scene::new(&load(Compile::Never, &packs)).report("interpreter", pose);
    let resources = load(Compile::default(), &packs);
    let mut scene = Scene::new(&resources);
    scene.report("jit", pose);
    rayon::ThreadPoolBuilder::new().num_threads(2).build()?.install(|| {
        let pose = |herds: &mut [Herd]| {
            herds.par_iter_mut().with_max_len(1).for_each(|herd| herd.crowd.par_update_poses(&()))
        };
        Scene::new(&resources).report("jit-2-threads", pose);
    });

    let milliseconds = |time: Duration| (time.as_secs_f64() * 1e5).round() / 100.0;
    let (first_frames, compiles) = first_uses(&packs);
    let longest = |times: &[Duration]| milliseconds(times.iter().copied().max().unwrap_or_default());
    println!(
        "{}",
        json!({"name": "first-frame", "ms": longest(&first_frames), "compile_ms": longest(&compiles)})
    );

    // The rest goes to standard error, so that the lines above are all that a script reads.
    let note = |name: &str, time| {
        eprintln!("{}", json!({"name": name, "ns_per_entity": nanoseconds_each(time, ENTITIES)}))
    };
    note(
        "render-controllers",
        scene.time(1.0, |herds| herds.iter_mut().for_each(|herd| herd.crowd.update_appearances(&()))),
    );
    let pose_as_rows = |herds: &mut [Herd]| {
        herds.iter_mut().for_each(|herd| {
            herd.crowd.update_poses(&());
            black_box(herd.crowd.channels());
        })
    };
    note("poses-and-channels", scene.time(1.0, pose_as_rows));
    let mut matrices = Vec::new();
    note(
        "matrices",
        scene.time(1.0, |herds| {
            for crowd in herds.iter().map(|herd| &herd.crowd) {
                for pose in (0..crowd.states().len()).map(|index| crowd.pose(index)) {
                    pose.matrices(pose.body(), &mut matrices);
                    black_box(&matrices);
                }
            }
        }),
    );
    eprintln!("{}", json!({"name": "compile-all-types", "ms": milliseconds(compiles.iter().sum())}));

    if std::env::args().any(|arg| arg == "--by-type") {
        for (index, first_use) in compiles.into_iter().enumerate() {
            let time = scene.time(0.02, |herds| pose(&mut herds[index..=index]));
            let crowd = &scene.herds[index].crowd;
            let (kind, time) = (crowd.entity_type(), nanoseconds_each(time, crowd.states().len()));
            eprintln!(
                "{}",
                json!({"name": kind.id(), "ns_per_entity": time, "bones": kind.bones().len(), "compile_ms": milliseconds(first_use)})
            );
        }
    }
    Ok(())
}
