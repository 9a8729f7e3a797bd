//! Runs particle effects up to finished instance data. `docs/performance.md` describes the job.
//!
//! Usage: `cargo bench --bench particles [-- PACK [JOBS]]`. A row of `JOBS` has, with tabs between them, the stem
//! of a file in the pack's `particles/`, a number of emitters, the particles that a manual one is asked for, and
//! variables such as `a=1 b=2`. With no `JOBS`, it runs 100 emitters of each effect, and then a million particles.

#[expect(dead_code, reason = "its rounds are those of the peer")]
mod support;

use std::hint::black_box;
use std::path::Path;

use molang_jit::pack::glam::Vec3;
use molang_jit::pack::{EffectId, EmitterId, LoadOptions, PackSource, Particles, Placement, Resources};
use molang_jit::{Engine, Slot};
use serde_json::json;
use support::timed;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const UPDATES: usize = 60;
const STEP: f32 = 1.0 / 30.0;

struct Job {
    particles: Particles,
    effect: EffectId,
    presets: Vec<(Slot, f32)>,
    requests: usize,
    /// If so, an emitter has run out only when it is gone. Otherwise it has once it has no particle.
    is_steady: bool,
    emitters: Vec<Option<EmitterId>>,
}

impl Job {
    /// A pack of one effect's file.
    fn new(file: &Path, emitters: usize, requests: usize, variables: &str) -> Outcome<Job> {
        let resources = Resources::load(&Engine::new(), &[PackSource::path(file)], &LoadOptions::new());
        let mut particles = Particles::new(&resources);
        let effect = resources
            .effect_ids()
            .find_map(|id| particles.effect(id))
            .ok_or(format!("{file:?} has no effect"))?;
        particles.backend(effect);
        let preset = |pair: &str| -> Outcome<_> {
            let (name, value) = pair.split_once('=').ok_or("expected NAME=NUMBER")?;
            let name = if name.starts_with("query.") || name.starts_with("variable.") {
                name.into()
            } else {
                format!("v.{name}")
            };
            Ok((particles.layout(effect).slot(&name)?, value.parse()?))
        };
        let presets = variables.split_whitespace().map(preset).collect::<Outcome<_>>()?;
        let is_steady = std::fs::read_to_string(file)?.contains("emitter_rate_steady");
        Ok(Job { particles, effect, presets, requests, is_steady, emitters: vec![None; emitters] })
    }

    /// Starts again those that have run out, updates, and gives the number of particles.
    fn update(&mut self, on_threads: bool) -> usize {
        let particles = &mut self.particles;
        for emitter in &mut self.emitters {
            if emitter.is_some_and(|it| {
                if self.is_steady { particles.is_alive(it) } else { particles.particles_of(it) > 0 }
            }) {
                continue;
            }
            emitter.inspect(|&old| particles.stop(old));
            *emitter = particles.start(self.effect, Placement::default()).inspect(|&new| {
                self.presets.iter().for_each(|&(slot, value)| particles.set(new, slot, value));
                (0..self.requests).for_each(|_| particles.emit(new, Vec3::ZERO, Vec3::ZERO));
            });
        }
        if on_threads {
            particles.par_update(STEP, &(), None)
        } else {
            particles.update(STEP, &(), None)
        }
        particles.sprites().map(|sprites| black_box(sprites.instances()).len()).sum()
    }

    /// Prints the fastest of five rounds, after one to warm up.
    fn report(&mut self, name: &str, on_threads: bool) {
        let round = |_| {
            let mut updates = 0;
            let time = timed(|| updates = (0..UPDATES).map(|_| self.update(on_threads)).sum());
            (time.as_secs_f64() * 1e9 / updates as f64, updates)
        };
        let rounds = Vec::from_iter((0..6).map(round));
        let (time, updates) =
            rounds[1..].iter().min_by(|a, b| a.0.total_cmp(&b.0)).copied().unwrap_or_default();
        let particles = (updates as f64 / UPDATES as f64).round() as usize;
        println!(
            "{}",
            json!({"name": name, "ns_per_particle": (time * 100.0).round() / 100.0, "particles": particles})
        );
    }
}

fn main() -> Outcome {
    let (arguments, sample) =
        (support::arguments(), Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/sample-pack"));
    let folder = arguments.first().map_or(&*sample, Path::new).join("particles");
    if let Some(jobs) = arguments.get(1) {
        for row in std::fs::read_to_string(jobs)?.lines().skip(1).filter(|row| !row.trim().is_empty()) {
            let fields = Vec::from_iter(row.split('\t'));
            let [name, emitters, requests, ref variables @ ..] = fields[..] else {
                return Err(format!("the row {row:?} is short").into());
            };
            Job::new(
                &folder.join(format!("{name}.json")),
                emitters.parse()?,
                requests.parse()?,
                &variables.join(" "),
            )?
            .report(name, false);
        }
        return Ok(());
    }
    let mut files = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    files.sort();
    for file in files.iter().filter(|file| file.is_file()) {
        Job::new(file, 100, 10, "")?.report(&file.file_stem().unwrap_or_default().to_string_lossy(), false);
    }
    let dense = std::fs::read_to_string(sample.join("particles/snuffler_dust.json"))?
        .replace(r#""active_time": 0.5"#, r#""active_time": 99"#)
        .replace(r#""spawn_rate": 40"#, r#""spawn_rate": 1000, "max_particles": 1000"#);
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("dense.json"), dense)?;
    let mut million = Job::new(&folder.path().join("dense.json"), 1900, 0, "")?;
    million.report("a-million", false);
    million.report("a-million-on-threads", true);
    Ok(())
}
