//! Poses 10,000 walking entities, spread evenly over the client entity types of a stack of packs.
//! `docs/performance.md` describes the job.
//!
//! Usage: `cargo bench --bench crowd [-- PACK... [--by-type]]`

#[path = "support/scene.rs"]
mod scene;
mod support;

use std::hint::black_box;
use std::time::Duration;

use molang_jit::pack::{Crowd, LoadOptions, PackSource, Resources};
use molang_jit::{Compile, Engine, Entity};
use rayon::prelude::*;
use scene::{FRAME_SECONDS, Herd, Scene};
use serde_json::json;
use support::{nanoseconds_each, timed};

const ENTITIES: usize = 10_000;
const CHECKED_FRAMES: u32 = 20;

impl Scene {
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
    let packs = scene::packs();
    Scene::new(&load(Compile::Never, &packs), ENTITIES).report("interpreter", pose);
    let resources = load(Compile::default(), &packs);
    let mut scene = Scene::new(&resources, ENTITIES);
    scene.report("jit", pose);
    rayon::ThreadPoolBuilder::new().num_threads(2).build()?.install(|| {
        let pose = |herds: &mut [Herd]| {
            herds.par_iter_mut().with_max_len(1).for_each(|herd| herd.crowd.par_update_poses(&()))
        };
        Scene::new(&resources, ENTITIES).report("jit-2-threads", pose);
    });

    let frame = nanoseconds_each(scene.time_frames(2.0, Scene::frame), ENTITIES);
    println!("{}", json!({"name": "frame", "ns_per_entity": frame}));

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
    let mut buffer = scene.matrices.clone();
    let write = |herds: &mut [Herd]| {
        _ = herds.iter_mut().fold(0, |used, herd| used + herd.write_matrices(&mut buffer[used..]))
    };
    note("matrices", scene.time(1.0, write));
    let mut matrices = Vec::new();
    note(
        "matrices-one-by-one",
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
