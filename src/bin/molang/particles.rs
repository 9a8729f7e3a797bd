//! `molang particles`: one emitter, frame by frame.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};
use molang_jit::pack::glam::Vec3;
use molang_jit::pack::{Instance, Particles, Placement, Resources, Sweep, Terrain};
use molang_jit::{Engine, Entity, State};

use crate::animate::json::{list, numbers};
use crate::animate::subject::{self, Refusal};
use crate::cases::write_number;
use crate::exit::usage;
use crate::inputs::Assignments;
use crate::preview::{self, Shot, Show};
use crate::problems;
use crate::reports::Reports;
use crate::settings::Settings;
use crate::suggest::{did_you_mean, quoted};
use crate::timing::{Playback, Timing};

/// Run a particle effect, and print or draw each frame
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folders, archives or loose files, the lowest pack first [default: a sample]
    #[arg(value_name = "PACK")]
    packs: Vec<PathBuf>,
    /// The effect to run [default: the only one]
    #[arg(long, value_name = "ID")]
    effect: Option<String>,
    /// Make the plane y = 0 solid
    #[arg(long)]
    floor: bool,
    /// Where the emitter is, in blocks
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = point, allow_hyphen_values = true)]
    at: Vec3,
    /// Bind the emitter to an entity of a player's size, so that it can loop
    #[arg(long)]
    bound: bool,
    /// Ask a manual emitter for this many particles
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    emit: u32,
    #[command(flatten)]
    playback: Playback,
    #[command(flatten)]
    assignments: Assignments,
    #[command(flatten)]
    settings: Settings,
}

const EXAMPLES: &str = "\
Examples:
  molang particles --preview dust.gif
  molang particles vanilla --effect minecraft:totem_particle --preview totem.png
  molang particles vanilla --effect minecraft:cherry_leaves_particle --emit 30 --at 0,1,0 --floor --json";

fn point(text: &str) -> Result<Vec3, &'static str> {
    let numbers = Result::<Vec<f32>, _>::from_iter(text.split(',').map(|part| part.trim().parse())).ok();
    let point = numbers.and_then(|numbers| <[f32; 3]>::try_from(numbers).ok()).map(Vec3::from);
    point.filter(|point| point.is_finite()).ok_or("expected three numbers, such as 0,3,0")
}

/// A world that is solid below y = 0.
pub struct Floor;

impl Terrain for Floor {
    fn sweep(&mut self, radius: f32, sweeps: &mut [Sweep]) {
        for sweep in sweeps.iter_mut().filter(|sweep| sweep.to.y < radius) {
            (sweep.to.y, sweep.normal) = (radius, Vec3::Y);
        }
    }
}

struct Run<'a> {
    args: &'a Args,
    engine: &'a Engine,
    resources: &'a Resources,
    effect: &'a str,
    reports: Reports,
    has_run: bool,
}

impl Run<'_> {
    fn start(&mut self) -> anyhow::Result<Particles> {
        let (Args { assignments, settings, .. }, mut particles) = (self.args, Particles::new(self.resources));
        particles.seed(settings.seed);
        let bound = self.args.bound.then_some((Entity(0), Vec3::new(0.6, 1.8, 0.6))).unzip();
        let placement = Placement {
            entity: bound.0,
            entity_size: bound.1.unwrap_or_default(),
            ..Placement::at(self.args.at)
        };
        let emitter = particles
            .effect(self.effect)
            .and_then(|effect| Some((effect, particles.start(effect, placement)?)));
        self.reports.of_particles(0, &mut particles);
        let (effect, emitter) =
            emitter.with_context(|| format!("{} is too large to run", quoted(self.effect)))?;
        let layout = particles.layout(effect).clone();
        let (inputs, mut presets) = (
            assignments.compile(self.engine, &settings.options().layout(&layout))?,
            State::new(&layout, Entity::NONE),
        );
        if !self.has_run {
            assignments.warn_unread(
                self.effect,
                &Vec::from_iter(particles.reads(effect).into_iter().chain(inputs.reads())),
            );
        }
        presets.seed(!settings.seed);
        let inputs = inputs.resolve(&layout);
        inputs.apply(&mut presets, &());
        for (slot, value) in inputs.writes().filter_map(|slot| Some((slot, presets.get(slot)?))) {
            particles.set(emitter, slot, value);
        }
        (0..self.args.emit).for_each(|_| particles.emit(emitter, self.args.at, Vec3::ZERO));
        self.has_run = true;
        Ok(particles)
    }
}

impl Show for Run<'_> {
    fn timing(&self) -> Timing {
        self.args.playback.timing(self.args.playback.shows_table())
    }

    fn shoot(&mut self, each: &mut dyn FnMut(&Shot<'_>) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let (timing, mut particles, mut floor) =
            (self.timing(), self.start()?, self.args.floor.then_some(Floor));
        for number in 0..timing.frames {
            if number > 0 {
                particles.update(timing.step(number), &(), floor.as_mut().map(|floor| floor as _));
                self.reports.of_particles(number, &mut particles);
            }
            each(&Shot { number, crowds: Vec::new(), particles: &particles })?;
        }
        Ok(())
    }
}

/// Every particle with its effect's identifier, the oldest first.
fn oldest_first(particles: &Particles) -> impl Iterator<Item = (&str, &Instance)> {
    let mut all = Vec::new();
    for sprites in particles.sprites() {
        all.extend(
            sprites
                .instances()
                .iter()
                .zip(sprites.birth_order())
                .map(|(instance, born)| (instance, sprites.effect(), born)),
        );
    }
    all.sort_by(|a, b| b.0.age.total_cmp(&a.0.age).then((a.1, a.2).cmp(&(b.1, b.2))));
    all.into_iter().map(|(instance, effect, _)| (particles.id(effect), instance))
}

fn write_json(out: &mut impl Write, own: &str, shot: &Shot<'_>, time: f32) -> io::Result<()> {
    write!(out, r#"{{"frame":{},"time":{},"particles":["#, shot.number, write_number(time))?;
    list(out, oldest_first(shot.particles), |out, (effect, instance)| {
        write!(out, r#"{{"age":{}"#, write_number(instance.age))?;
        numbers(out, r#","position":"#, &instance.position.map(|axis| axis + 0.0))?;
        numbers(out, r#","size":"#, &instance.size)?;
        write!(out, r#","rotation":{}"#, write_number(instance.rotation))?;
        numbers(out, r#","color":"#, &instance.color)?;
        numbers(out, r#","uv":"#, &instance.uv)?;
        if !effect.eq_ignore_ascii_case(own) {
            write!(out, r#","effect":{}"#, crate::cases::quoted(effect))?;
        }
        out.write_all(b"}")
    })?;
    if !shot.particles.sounds().is_empty() {
        out.write_all(br#"],"sounds":["#)?;
        list(out, shot.particles.sounds().iter(), |out, sound| {
            write!(out, r#"{{"name":{}"#, crate::cases::quoted(&sound.name))?;
            numbers(out, r#","position":"#, &sound.position.to_array())?;
            out.write_all(b"}")
        })?;
    }
    out.write_all(b"]}\n")
}

fn write_table(out: &mut impl Write, shot: &Shot<'_>, time: f32) -> io::Result<()> {
    const MOST_ROWS: usize = 10;
    let count: usize = shot.particles.sprites().map(|sprites| sprites.instances().len()).sum();
    writeln!(out, "frame {} at {time:.3} s: {count} alive", shot.number)?;
    for (_, Instance { age, position, size, color, .. }) in oldest_first(shot.particles).take(MOST_ROWS) {
        writeln!(out, "  age {age:.3}  position {position:7.3?}  size {size:.3?}  color {color:.2?}")?;
    }
    if count > MOST_ROWS {
        writeln!(out, "  and {} younger", count - MOST_ROWS)?;
    }
    Ok(())
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let Args { settings, playback, .. } = args;
    let engine = args.assignments.declare(settings.builder().all_inputs()).build().map_err(usage)?;
    let sources = subject::sources(&args.packs, &subject::Geometry::default());
    let resources = Resources::load(&engine, &sources, &settings.load_options(playback.subpack.as_deref()));
    let known = Vec::from_iter(resources.effect_ids());
    let effect = match args.effect.as_deref() {
        Some(id) => Ok(known.iter().copied().find(|known| known.eq_ignore_ascii_case(id))),
        None if known.is_empty() => Ok(None),
        None => subject::only("--effect", &known).map(Some),
    };
    problems::show(&resources, effect.as_ref().map_or(&[], Option::as_slice), &[]);
    let Some(effect) = effect.map_err(|Refusal(_, message)| usage(message))? else {
        let Some(id) = &args.effect else { bail!("the packs have no particle effect") };
        bail!("the packs have no effect {}{}", quoted(id), did_you_mean(id, known));
    };

    let mut run = Run {
        args,
        engine: &engine,
        resources: &resources,
        effect,
        reports: Reports::default(),
        has_run: false,
    };
    if let Some(destination) = &playback.preview {
        preview::write(&mut run, &resources, destination, &playback.look)?;
    }
    let (timing, mut out) = (run.timing(), BufWriter::with_capacity(1 << 16, io::stdout().lock()));
    if playback.json {
        run.shoot(&mut |shot| Ok(write_json(&mut out, effect, shot, timing.time(shot.number))?))?;
    } else if playback.shows_table() {
        run.shoot(&mut |shot| Ok(write_table(&mut out, shot, timing.time(shot.number))?))?;
    }
    Ok(out.flush()?)
}
