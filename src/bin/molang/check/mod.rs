//! `molang check`: reports every fault in packs.

mod config;
mod output;

use std::io::{self, Write};
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use molang_jit::pack::{Checker, PackSource, Problem, ProblemCode};
use molang_jit::{Code, Engine, Severity, Version};

use self::config::{Config, Denied};
use self::output::Format;
use crate::exit::Exit;
use crate::inputs::split_value;
use crate::settings;
use crate::target::Target;

/// Find the faults in packs, archives, JSON files and .molang files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to check, lowest pack first
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A pack underneath, such as an add-on that this one needs; it supplies names and is not checked
    #[arg(long, value_name = "PACK")]
    base: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print one JSON object a finding; short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Show each of the findings that are alike, and not only the first
    #[arg(long)]
    all: bool,
    /// Leave out the findings with these codes, such as `missing-bone`
    #[arg(short = 'A', long, value_name = "CODE", value_delimiter = ',', value_parser = config::code)]
    allow: Vec<ProblemCode>,
    /// Make errors of the findings with these codes, or with `warnings`, of all
    #[arg(short = 'D', long, value_name = "CODE", value_delimiter = ',', value_parser = config::denied)]
    deny: Vec<Denied>,
    /// Read settings from this file [default: the nearest molang-check.json, from the current folder up]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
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
  molang check my_addon
  molang check my_pack/animations/pig.animation.json --json
  molang check addon.mcaddon --deny warnings --allow missing-bone --format github";

fn query(text: &str) -> Result<Target, String> {
    Target::query(split_value(text).map_or(text, |(name, _)| name).trim())
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let problems = find(args)?;
    let written = output::write(&problems, if args.json { Format::Json } else { args.format }, args.all);

    let errors = problems.iter().filter(|problem| problem.severity() == Severity::Error).count();
    let count = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let _ =
        writeln!(io::stderr(), "{}, {}", count(errors, "error"), count(problems.len() - errors, "warning"));
    let is_of_a_mod = |problem: &Problem| {
        let text = problem.text().zip(problem.span()).and_then(|(text, span)| text.get(span.start..));
        problem.code() == ProblemCode::Molang(Code::UnknownName)
            && text.is_some_and(|it| it.starts_with("ysm.") || it.starts_with("ctrl."))
    };
    if problems.iter().any(is_of_a_mod) {
        let _ = writeln!(io::stderr(), "note: some names are those of a Java mod; try `--dialect java`");
    }
    // The status still tells of an error when nobody reads on.
    if errors > 0 { Err(Exit::Failed.into()) } else { Ok(written?) }
}

fn find(args: &Args) -> anyhow::Result<Vec<Problem>> {
    const STEPS: u64 = 1000;
    let config = Config::find(args.config.as_deref())?;
    let namespaces = config.namespaces.iter().chain(&args.namespaces);
    let builder = namespaces.fold(Engine::<()>::builder(), |builder, name| builder.namespace(name));
    let engine = config
        .queries
        .iter()
        .chain(&args.queries)
        .fold(builder, |builder, query| query.declare(builder))
        .build()?;
    let checker = Checker::new(&engine).strict(args.strict);
    let checker = config.base.iter().chain(&args.base).map(PackSource::path).fold(checker, Checker::base);
    let checker = args.engine_version.into_iter().fold(checker, Checker::version);
    let checker = args.dialect.into_iter().map(Into::into).fold(checker, Checker::dialect);
    let checker = args.subpack.as_deref().into_iter().fold(checker, Checker::subpack);
    let checker = config::set_levels(checker, [(&config.allow, &config.deny), (&args.allow, &args.deny)]);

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
