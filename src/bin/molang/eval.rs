//! `molang eval`: the value of one expression, or of each case in a file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use molang_jit::Backend;

use crate::cases::{Case, Object, quoted};
use crate::inputs::Assignments;
use crate::runner::Runner;
use crate::session::Session;
use crate::settings::Settings;
use crate::{expression, lines};

/// Print the value of an expression
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The expression; it may begin with `-`
    #[arg(value_parser = expression::parse, required_unless_present = "cases", conflicts_with = "cases")]
    expr: Option<String>,
    /// Evaluate one JSON case a line, and print one JSON result a line (`-` is standard input)
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    #[command(flatten)]
    assignments: Assignments,
    #[command(flatten)]
    settings: Settings,
}

const EXAMPLES: &str = r#"Examples:
  molang eval 'math.cos(q.anim_time * 38.17) * 80' -q anim_time=2
  molang eval "q.get_name == 'Toast'" -q "get_name='Toast'"
  echo '{"id":"a","expr":"v.x * 2","variables":{"x":4}}' | molang eval --cases -"#;

pub fn run(args: &Args) -> anyhow::Result<()> {
    if let Some(path) = &args.cases {
        return run_cases(path, &Runner::new(&args.settings, &args.assignments)?);
    }
    let mut session = Session::new(args.settings.builder(), &args.settings, &args.assignments)?;
    let program = session.compile(args.expr.as_deref().unwrap_or_default())?;
    args.assignments.warn_misspelt(
        None,
        args.expr.as_slice(),
        &Vec::from_iter(session.inputs.reads().chain(program.reads())),
    );
    session.inputs.apply(&mut session.state, &());
    let value = program.eval_value(&mut session.state, &());
    session.show_reports();
    Ok(writeln!(io::stdout(), "{value}")?)
}

fn run_cases(path: &Path, runner: &Runner<'_>) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    lines::for_each(path, |number, line| {
        let object = Object::from_line(line);
        let id = object.as_ref().map_or("null", Object::id);
        let case = object.and_then(|object| Case::read(&object));
        let result = case.map_err(|error| error.context(format!("line {number}")));
        Ok(match result.and_then(|case| evaluate(&case, runner)) {
            Ok(fields) => writeln!(out, r#"{{"id":{id},{fields}}}"#),
            Err(error) => writeln!(out, r#"{{"id":{id},"error":{}}}"#, quoted(&format!("{error:#}"))),
        }?)
    })
}

/// The fields of the result line, after `id`.
fn evaluate(case: &Case, runner: &Runner<'_>) -> anyhow::Result<String> {
    let mut run = runner.prepare(case)?;
    let program = run.compile()?;
    run.fill()?;
    let value = program.eval_value(&mut run.state, &run.world);

    let ran = if program.backend() == Backend::Native { "native" } else { "interpreter" };
    let mut warnings: Vec<_> = program.warnings().iter().map(ToString::to_string).collect();
    warnings.extend(run.state.take_reports().map(|report| report.to_string()));
    Ok(format!(
        r#""value":{},"variables":{},"ran":"{ran}","warnings":{}"#,
        case.names.write_result(&value),
        case.names.write_variables(&run.state),
        serde_json::Value::from(warnings),
    ))
}
