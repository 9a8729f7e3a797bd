//! `molang plot`: samples expressions over a range of one input, and draws the curves.

mod chart;
mod png;
mod svg;
mod terminal;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use chart::{Chart, Curve};
use molang_jit::{Engine, Program, Severity, Value};

use crate::exit::{Exit, usage};
use crate::inputs::Assignments;
use crate::session::Session;
use crate::settings::Settings;
use crate::target::Target;
use crate::{diagnostic, expression};

/// Draw expressions over a range of one input
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The expressions, one for each curve; they may begin with `-`
    #[arg(value_name = "EXPR", required = true, value_parser = expression::parse)]
    exprs: Vec<String>,
    /// The query, variable or `this` along the horizontal axis, and its range
    #[arg(long, value_name = "NAME=FROM..TO", value_parser = Sweep::parse)]
    over: Sweep,
    /// Write an .svg or .png file, rather than draw in the terminal
    #[arg(short, long, value_name = "FILE", value_parser = Output::parse)]
    output: Option<Output>,
    /// The number of points on each curve
    #[arg(long, value_name = "N", default_value_t = 1001, value_parser = clap::value_parser!(u32).range(2..=100_001))]
    samples: u32,
    #[command(flatten)]
    assignments: Assignments,
    #[command(flatten)]
    settings: Settings,
}

const EXAMPLES: &str = "\
Examples:
  molang plot 'math.sin(q.anim_time * 180)' --over q.anim_time=0..2
  molang plot 'math.ease_out_bounce(0, 1, v.t)' 'v.t * v.t' --over v.t=0..1 -o curves.svg";

#[derive(Clone)]
struct Sweep {
    target: Target,
    from: f32,
    to: f32,
}

impl Sweep {
    fn parse(text: &str) -> Result<Self, String> {
        const FORM: &str = "expected NAME=FROM..TO, such as q.anim_time=0..2";
        let (name, range) = text.rsplit_once('=').ok_or(FORM)?;
        let (from, to) = range.split_once("..").ok_or(FORM)?;
        let (from, to) = (constant(from)?, constant(to)?);
        if from >= to {
            return Err("the range must go from a lower number to a higher one".to_owned());
        }
        Ok(Self { target: Target::parse(name)?, from, to })
    }

    fn points(&self, samples: u32) -> Vec<f32> {
        let (from, to) = (f64::from(self.from), f64::from(self.to));
        (0..samples).map(|at| (from + (to - from) * f64::from(at) / f64::from(samples - 1)) as f32).collect()
    }
}

/// The value of an expression that reads nothing, such as `2 * math.pi`.
fn constant(source: &str) -> Result<f32, String> {
    let engine = Engine::new();
    let program = engine
        .compile(source)
        .ok()
        .filter(|program| program.warnings().is_empty() && program.reads().is_empty());
    match program.map(|program| program.eval_value(&mut engine.state(), &())) {
        Some(Value::Number(number)) if number.is_finite() => Ok(number),
        _ => Err(format!("expected a finite number at each end of the range, found {source:?}")),
    }
}

#[derive(Clone)]
struct Output {
    path: PathBuf,
    is_png: bool,
}

impl Output {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let path = PathBuf::from(text);
        let is = |kind| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(kind));
        let is_png = is("png");
        if is_png || is("svg") { Ok(Self { path, is_png }) } else { Err("the name must end in .svg or .png") }
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let swept = &args.over.target;
    if args.assignments.iter().any(|assignment| assignment.target == *swept) {
        return Err(usage(format_args!("`{}` cannot have both a value and a range", swept.name)).into());
    }
    let mut session =
        Session::new(swept.declare(args.settings.builder()), &args.settings, &args.assignments)?;
    // Every expression's errors are shown before any ends the run.
    let programs: Vec<_> = args.exprs.iter().map(|source| session.compile(source)).collect();
    let programs = programs.into_iter().collect::<Result<Vec<_>, Exit>>()?;
    let reads = session.inputs.reads().chain(programs.iter().flat_map(Program::reads));
    args.assignments.warn_misspelt(Some(swept), &args.exprs, &Vec::from_iter(reads));

    let points = args.over.points(args.samples);
    let curve = |(program, source): (_, &String)| {
        let curve = Curve::new(source, sample(&mut session, program, swept, &points));
        if !curve.values.iter().any(|value| value.is_finite()) {
            diagnostic::say(
                Severity::Warning,
                format_args!("`{}` has no finite value in this range", curve.label),
            );
        }
        curve
    };
    let curves = programs.iter().zip(&args.exprs).map(curve).collect();
    let chart = Chart::new(&swept.name, points, curves);

    let Some(Output { path, is_png }) = &args.output else {
        return Ok(anstream::stdout().write_all(terminal::draw(&chart).as_bytes())?);
    };
    let svg = svg::draw(&chart);
    let bytes = if *is_png { png::from_svg(&svg)? } else { svg.into_bytes() };
    std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

/// Each curve starts from the same state, and keeps its variables from point to point, as frames do.
fn sample(session: &mut Session, program: &Program, swept: &Target, points: &[f32]) -> Vec<f32> {
    let start = session.state.clone();
    let (slots, inputs) = (swept.slots(start.layout()), session.inputs.resolve(start.layout()));
    let value = |&point: &f32| {
        let state = &mut session.state;
        // The other inputs may read the swept one, and a wider one among them must not replace it.
        slots.iter().for_each(|&slot| state.set(slot, point));
        inputs.apply(state, &());
        slots.iter().for_each(|&slot| state.set(slot, point));
        program.eval(state, &())
    };
    let values = points.iter().map(value).collect();
    session.show_reports();
    session.state = start;
    values
}
