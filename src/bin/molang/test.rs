//! `molang test`: runs cases on every backend, and checks what they expect.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use molang_jit::{Severity, Value};
use serde_json::value::RawValue;

use crate::cases::{Case, EntityNames, Object, Runner, number};
use crate::diagnostic::{self, head, printable};
use crate::exit::Exit;
use crate::inputs::Assignments;
use crate::lines;
use crate::settings::Settings;

/// Run files of cases on both backends, and check their results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files with one JSON case a line (`-` is standard input)
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    assignments: Assignments,
    #[command(flatten)]
    settings: Settings,
}

const EXAMPLES: &str = r#"Examples:
  molang test tests/cases/*.jsonl
  echo '{"id":"a","expr":"v.x = 2; return 3;","expect":3,"after":{"x":2}}' | molang test -"#;

/// The keys that a case may have besides [`Case::KEYS`].
const CHECK_KEYS: [&str; 5] = ["expect", "after", "error", "strict_error", "basis"];
const TOLERANCE: f64 = 1e-5;

pub fn run(args: &Args) -> anyhow::Result<()> {
    let runner = Runner::new(&args.settings, &args.assignments)?;
    let mut out = io::stdout().lock();
    let (mut passed, mut failures, mut unreadable) = (0, 0, false);
    for path in &args.files {
        let read = lines::for_each(path, |number, line| {
            let object = Object::from_line(line);
            let place = format!("{}:{number}", path.display());
            let id = object.as_ref().map_or("null", Object::id);
            match object.and_then(|object| check(&object, &place, &runner, args.settings.strict)) {
                Ok(()) => passed += 1,
                Err(error) => {
                    failures += 1;
                    let line = format!("FAIL {place} {id}: {error:#}");
                    // The status still tells of the failure when nobody reads on.
                    let _ = writeln!(out, "{}", printable(&head(&line, 2000)));
                }
            }
            Ok(())
        });
        if let Err(error) = read {
            diagnostic::say(Severity::Error, format_args!("{error:#}"));
            unreadable = true;
        }
    }
    if passed + failures == 0 && !unreadable {
        diagnostic::say(Severity::Warning, "there are no cases to run");
    }
    let written = writeln!(out, "{passed} passed, {failures} failed");
    if failures > 0 || unreadable { Err(Exit::Failed.into()) } else { Ok(written?) }
}

fn check(object: &Object<'_>, place: &str, runner: &Runner<'_>, strict: bool) -> anyhow::Result<()> {
    for (key, _) in object.iter().filter(|(key, _)| !Case::KEYS.contains(key) && !CHECK_KEYS.contains(key)) {
        diagnostic::say(
            Severity::Warning,
            format_args!("{place}: unknown key `{}` is ignored", head(key, 80)),
        );
    }
    let case = Case::read(object)?;
    let strict_error: Option<bool> = object.parse("strict_error")?;
    let must_fail = object.parse("error")? == Some(true) || strict && strict_error == Some(true);
    let mut run = runner.prepare(&case)?;
    let program = match run.compile() {
        Err(_) if must_fail => return Ok(()),
        Err(error) => bail!("does not compile: {error}"),
        Ok(_) if must_fail => bail!("compiles, but should not"),
        Ok(program) => program,
    };
    if let Some(expected) = strict_error {
        ensure!(!expected || !program.warnings().is_empty(), "compiles without a warning, but should not");
        match run.compile_strictly() {
            Ok(_) => ensure!(!expected, "compiles under --strict, but should not"),
            Err(error) => ensure!(expected, "does not compile under --strict: {error}"),
        }
    }
    run.fill()?;
    let outcome = program.compare_backends(&run.state, || run.world.clone())?;

    let names = &case.names;
    if let (Some(expected), [found]) = (object.get("expect"), &outcome.values[..]) {
        let holds = match in_range(expected, found) {
            Some(holds) => holds,
            None => is_close(&names.read_result(expected).context("in `expect`")?, found),
        };
        ensure!(holds, "expected {expected}, found {}", names.write_result(found));
    }
    for (path, expected) in object.object("after")?.iter() {
        let context = || format!("in `after`, `{path}`");
        let found =
            outcome.state.get(outcome.state.layout().slot(&format!("v.{path}")).with_context(context)?);
        ensure!(
            variable_matches(names, expected, found.as_ref()).with_context(context)?,
            "expected `variable.{path}` to be {expected}, found {}",
            found.map_or("it unset".to_owned(), |found| names.write(&found))
        );
    }
    Ok(())
}

/// A variable's expected value may be written as an input is, or as a result is.
fn variable_matches(names: &EntityNames, expected: &RawValue, found: Option<&Value>) -> anyhow::Result<bool> {
    let is_null = expected.get() == "null";
    let Some(found) = found.filter(|_| !is_null) else { return Ok(is_null && found.is_none()) };
    Ok(in_range(expected, found) == Some(true)
        || names.read_result(expected).is_ok_and(|expected| is_close(&expected, found))
        || is_close(&names.read(expected)?, found))
}

/// Whether `found` is within `{"between": [lo, hi]}`, or `None` if `expected` is something else.
fn in_range(expected: &RawValue, found: &Value) -> Option<bool> {
    let [low, high]: [&RawValue; 2] = Object::new(expected).ok()?.parse("between").ok()??;
    let range = number(low)?..=number(high)?;
    Some(matches!(found, Value::Number(found) if range.contains(found)))
}

fn is_close(expected: &Value, found: &Value) -> bool {
    match (expected, found) {
        (&Value::Number(expected), &Value::Number(found)) if expected.is_finite() => {
            let (expected, found) = (f64::from(expected), f64::from(found));
            (expected - found).abs() <= TOLERANCE * expected.abs().max(1.0)
        }
        (Value::Struct(expected), Value::Struct(found)) => {
            expected.iter().len() == found.iter().len()
                && expected.iter().zip(found.iter()).all(|(a, b)| a.0 == b.0 && is_close(a.1, b.1))
        }
        _ => expected.is_identical(found),
    }
}
