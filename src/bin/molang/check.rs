//! `molang check`: reports every fault in packs.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use molang_jit::pack::{Checker, PackSource, Problem};
use molang_jit::{Engine, Severity, Version};
use serde_json::json;

use crate::diagnostic::{self, Finding, Source};
use crate::exit::Exit;
use crate::settings;
use crate::target::Target;

/// Find the faults in packs, archives, JSON files and .molang files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to check, lowest pack first
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A pack underneath, such as the game's own; it supplies names and is not checked
    #[arg(long, value_name = "PACK")]
    base: Vec<PathBuf>,
    /// Print one JSON object a finding
    #[arg(long)]
    json: bool,
    /// Follow the rules of this min_engine_version [default: the pack's, else the latest]
    #[arg(long, value_name = "VERSION")]
    engine_version: Option<Version>,
    /// Whose Molang it is [default: java under assets/<mod>/ with no manifest, else bedrock]
    #[arg(long, value_enum)]
    dialect: Option<settings::DialectChoice>,
    /// Put this folder of subpacks/ in force; every subpack is checked in any case
    #[arg(long, value_name = "FOLDER")]
    subpack: Option<String>,
    /// Make errors of the forms that the game refuses to load
    #[arg(long)]
    strict: bool,
    /// Accept names with this prefix, such as `ysm`
    #[arg(long = "namespace", value_name = "PREFIX", value_parser = settings::namespace)]
    namespaces: Vec<String>,
    /// Accept a query that the game does not document; any value is ignored
    #[arg(short, long = "query", value_name = "NAME[=VALUE]", value_parser = query)]
    queries: Vec<Target>,
}

const EXAMPLES: &str = "\
Examples:
  molang check my_pack --base vanilla
  molang check my_pack/animations/pig.animation.json --json
  molang check addon.mcaddon --strict";

fn query(text: &str) -> Result<Target, String> {
    let name = text.split_once('=').map_or(text, |(name, _)| name).trim();
    let prefixed = Target::parse(name).ok().filter(|target| target.is_query);
    prefixed.map_or_else(|| Target::parse(&format!("query.{name}")), Ok)
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let problems = find(args)?;
    let mut out = anstream::AutoStream::new(
        Box::new(BufWriter::new(io::stdout())) as Box<dyn Write>,
        anstream::AutoStream::choice(&io::stdout()),
    );
    let written = if args.json {
        problems.iter().try_for_each(|problem| write_json(&mut out, problem))
    } else {
        // Texts are told apart by address, as two archives may hold files of one path.
        let same_file = |a: &Problem, b: &Problem| {
            a.text().map(str::as_ptr) == b.text().map(str::as_ptr) && a.path() == b.path()
        };
        problems.chunk_by(same_file).try_for_each(|problems| write_snippets(&mut out, problems))
    };
    let written = written.and_then(|()| out.flush());

    let errors = problems.iter().filter(|problem| problem.severity() == Severity::Error).count();
    let count = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let _ =
        writeln!(io::stderr(), "{}, {}", count(errors, "error"), count(problems.len() - errors, "warning"));
    // The status still tells of an error when nobody reads on.
    if errors > 0 { Err(Exit::Failed.into()) } else { Ok(written?) }
}

fn find(args: &Args) -> anyhow::Result<Vec<Problem>> {
    const STEPS: u64 = 1000;
    let builder =
        args.namespaces.iter().fold(Engine::<()>::builder(), |builder, name| builder.namespace(name));
    let engine = args.queries.iter().fold(builder, |builder, query| query.declare(builder)).build()?;
    let checker = Checker::new(&engine).strict(args.strict);
    let checker = args.base.iter().map(PackSource::path).fold(checker, Checker::base);
    let checker = args.engine_version.into_iter().fold(checker, Checker::version);
    let checker = args.dialect.into_iter().map(Into::into).fold(checker, Checker::dialect);
    let checker = args.subpack.as_deref().into_iter().fold(checker, Checker::subpack);

    // It draws nothing unless standard error is a terminal.
    let bar =
        ProgressBar::new(STEPS).with_style(ProgressStyle::with_template("checking {bar:40} {percent}%")?);
    bar.tick();
    let packs: Vec<_> = args.paths.iter().map(PackSource::path).collect();
    let problems =
        checker.check_with_progress(&packs, |share| bar.set_position((share * STEPS as f32) as u64));
    bar.finish_and_clear();
    Ok(problems)
}

fn write_json(out: &mut impl Write, problem: &Problem) -> io::Result<()> {
    let mut object = json!({
        "severity": problem.severity().to_string(),
        "code": problem.code().to_string(),
        "message": problem.message(),
        "file": problem.path(),
        "line": problem.line().unwrap_or(1),
        "column": problem.column().unwrap_or(1),
    });
    if let Some(help) = problem.help() {
        object["help"] = help.into();
    }
    out.write_all(format!("{object}\n").as_bytes())
}

/// Writes the problems of one file.
fn write_snippets(out: &mut impl Write, problems: &[Problem]) -> io::Result<()> {
    let path = problems[0].path();
    let source = Source::new(&path, problems[0].text().unwrap_or_default());
    for problem in problems {
        let finding = Finding {
            severity: problem.severity(),
            code: &problem.code(),
            message: problem.message(),
            help: problem.help(),
            span: problem.span().unwrap_or_default(),
        };
        let text = match problem.line().zip(problem.column()) {
            Some(position) => source.render_at(&finding, Some(position)),
            None => diagnostic::render_whole(&path, &finding),
        };
        out.write_all(format!("{text}\n\n").as_bytes())?;
    }
    Ok(())
}
