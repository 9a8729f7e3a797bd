//! `molang test`: runs cases on every backend, and checks what they expect.

use std::io::{self, Write};
use std::path::PathBuf;

use molang_jit::Severity;

use crate::cases::{self, Object};
use crate::diagnostic::{self, head, printable};
use crate::exit::Exit;
use crate::inputs::Assignments;
use crate::lines;
use crate::runner::Runner;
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
    for key in cases::unknown_keys(object) {
        diagnostic::say(
            Severity::Warning,
            format_args!("{place}: unknown key `{}` is ignored", head(key, 80)),
        );
    }
    cases::check(object, strict, |case| runner.prepare(case))
}
