//! The `molang` program: its commands, and how it ends.

mod animate;
mod cases;
mod check;
mod completions;
mod diagnostic;
mod eval;
mod exit;
mod explain;
mod expression;
mod inputs;
mod lines;
mod particles;
mod plot;
mod preview;
mod problems;
mod repl;
mod reports;
mod runner;
mod session;
mod settings;
mod suggest;
mod target;
mod test;
mod timing;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Evaluates, checks and plays Molang, Minecraft Bedrock's expression language.
#[derive(Parser)]
#[command(name = "molang", version, propagate_version = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  molang animate
  molang eval 'math.cos(q.anim_time * 38.17) * 80' -q anim_time=2
  molang check my_pack --base vanilla
  molang explain 'v.a * v.b / 2' --asm
  molang plot 'math.sin(q.anim_time * 180)' --over q.anim_time=0..2

Exit status: 0 fine, 1 the input has errors or a check failed, 2 wrong usage.";

#[derive(Subcommand)]
enum Command {
    Animate(animate::Args),
    Particles(particles::Args),
    Eval(eval::Args),
    Test(test::Args),
    Check(check::Args),
    Repl(repl::Args),
    Explain(explain::Args),
    Plot(plot::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    exit::status(match Cli::parse_from(expression::shield(std::env::args_os())).command {
        Command::Animate(args) => animate::run(&args),
        Command::Particles(args) => particles::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Repl(args) => repl::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Plot(args) => plot::run(&args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    })
}
