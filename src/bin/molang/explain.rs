//! `molang explain`: how an expression is understood, and what it is compiled to.

use std::io::{self, Write};

use anyhow::Context;
use molang_jit::{Backend, Name, Program, Target};

use crate::diagnostic::printable;
use crate::expression;
use crate::inputs::Assignments;
use crate::session::Session;
use crate::settings::Settings;

/// Show how an expression groups, what it reads and writes, and what it compiles to
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The expression; it may begin with `-`
    #[arg(value_parser = expression::parse)]
    expr: String,
    /// Show the IR before and after optimisation
    #[arg(long)]
    ir: bool,
    /// Show the machine code
    #[arg(long)]
    asm: bool,
    /// Show the machine code for this kind of processor, rather than for this one
    #[arg(long, value_enum)]
    target: Option<Processor>,
    /// Show the plan and the machine code that run a batch of entities
    #[arg(long)]
    batch: bool,
    #[command(flatten)]
    assignments: Assignments,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Processor {
    #[value(alias = "arm64")]
    Aarch64,
    #[value(name = "x86_64", alias = "x86-64")]
    X86_64,
}

const EXAMPLES: &str = "\
Examples:
  molang explain 'v.a * v.b / 2'
  molang explain 'v.a ? 1 : v.b ? 2 : 3' --engine-version 1.16.0
  molang explain 'math.sin(q.life_time)' --ir --asm --target aarch64 --batch";

pub fn run(args: &Args) -> anyhow::Result<()> {
    // An unbound query would be folded to 0, and leave nothing to look at.
    let session = Session::new(args.settings.builder().all_inputs(), &args.settings, &args.assignments)?;
    let program = session.compile(&args.expr)?;
    describe(&program)?;
    if args.ir {
        section("IR before optimisation", &program.explain().plain_ir())?;
        section("IR after optimisation", &program.explain().optimised_ir())?;
    }
    if args.batch {
        let plan = program.explain().batch_plan();
        section("Plan for a batch", plan.as_deref().unwrap_or("none: its entities run one by one"))?;
    }
    if args.asm || args.batch || args.target.is_some() {
        let (target, processor) = match args.target {
            None => (Target::Host, "this processor"),
            Some(Processor::Aarch64) => (Target::Aarch64, "aarch64"),
            Some(Processor::X86_64) => (Target::X86_64, "x86_64"),
        };
        let (listing, subject) = match args.batch {
            true => (program.explain().batch_assembly(target), "a batch"),
            false => (program.explain().assembly(target), "one entity"),
        };
        let listing = listing.context("there is no machine code")?;
        section(&format!("Machine code for {subject} on {processor}"), &listing)?;
    }
    Ok(())
}

/// Writes what needs no flag.
pub fn describe(program: &Program) -> io::Result<()> {
    let list = |names: Vec<Name<'_>>| match names.is_empty() {
        true => "nothing".to_owned(),
        false => names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join("\n"),
    };
    let backend = match program.backend() {
        Backend::Native => "native: all of it runs as machine code".to_owned(),
        Backend::Interpreter(reason) => format!("interpreter: {reason}"),
    };
    section("Grouping", &program.explain().grouping())?;
    section("Reads", &list(program.reads()))?;
    section("Writes", &list(program.writes()))?;
    section("Backend", &backend)
}

fn section(title: &str, body: &str) -> io::Result<()> {
    let bold = clap::builder::styling::Style::new().bold();
    let body: String = body.lines().map(|line| format!("  {}\n", printable(line))).collect();
    write!(anstream::stdout(), "{bold}{title}:{bold:#}\n{body}")
}
