//! `molang repl`: evaluates line after line on one entity, whose variables last.

mod editor;

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use molang_jit::Severity;

use crate::diagnostic::{self, head};
use crate::exit::Exit;
use crate::inputs::{Assignment, Assignments};
use crate::session::Session;
use crate::settings::Settings;
use crate::{explain, lines};

/// Evaluate line after line, keeping variables
#[derive(clap::Args)]
#[command(after_help = format!("{HELP}\n\n{EXAMPLES}"))]
pub struct Args {
    #[command(flatten)]
    assignments: Assignments,
    #[command(flatten)]
    settings: Settings,
}

const HELP: &str = "\
A line is an expression, or one of these:
  :vars              List the variables that are set
  :query NAME=VALUE  Answer a query from now on
  :explain EXPR      Show how an expression groups and compiles
  :reset             Start again from the command line's values
  :help              Show this list
  :quit              Leave, as Ctrl-D does";

const EXAMPLES: &str = r"Examples:
  molang repl -q life_time=2
  printf 'v.x = 3;\nv.x * 2\n' | molang repl";

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut repl = Repl::new(args)?;
    if io::stdin().is_terminal() {
        return editor::run(&mut repl);
    }
    lines::until_break(Path::new("-"), |number, line| {
        repl.enter(line.with_context(|| format!("line {number} is not UTF-8")))
    })?;
    if repl.had_error { Err(Exit::Failed.into()) } else { Ok(()) }
}

struct Repl<'a> {
    args: &'a Args,
    /// The command line's, and those of `:query`.
    assignments: Assignments,
    session: Session,
    had_error: bool,
}

impl<'a> Repl<'a> {
    fn new(args: &'a Args) -> Result<Self, Exit> {
        let mut session = Session::new(args.settings.builder(), &args.settings, &args.assignments)?;
        session.inputs.apply(&mut session.state, &());
        session.show_reports();
        Ok(Self { args, assignments: args.assignments.clone(), session, had_error: false })
    }

    /// Acts on a line, and shows what is wrong with it. Fails only if it cannot write.
    fn enter(&mut self, line: anyhow::Result<&str>) -> anyhow::Result<ControlFlow<()>> {
        match line.and_then(|line| self.act(line.trim())) {
            Err(error) if !error.is::<io::Error>() => {
                if !error.is::<Exit>() {
                    diagnostic::say(Severity::Error, format_args!("{error:#}"));
                }
                self.had_error = true;
                Ok(ControlFlow::Continue(()))
            }
            result => result,
        }
    }

    fn act(&mut self, line: &str) -> anyhow::Result<ControlFlow<()>> {
        let mut out = io::stdout();
        let settings = &self.args.settings;
        match line.split_once(char::is_whitespace).unwrap_or((line, "")) {
            ("", _) => {}
            (":quit" | ":q" | ":exit" | "quit" | "exit", "") => return Ok(ControlFlow::Break(())),
            (":help" | "help", "") => writeln!(out, "{HELP}")?,
            (":reset", "") => *self = Self { had_error: self.had_error, ..Self::new(self.args)? },
            (":vars", "") => {
                for (name, value) in self.session.state.variables() {
                    writeln!(out, "{name} = {value}")?;
                }
            }
            (":explain", source) => {
                let session = Session::new(settings.builder().all_inputs(), settings, &self.assignments)?;
                explain::describe(&session.compile(source)?)?;
            }
            (":query", text) => {
                let query = Assignment::query(text).map_err(|message| anyhow!(message))?;
                let mut assignments = self.assignments.clone();
                assignments.queries.retain(|earlier| earlier.target != query.target);
                assignments.queries.push(query);
                let state = self.session.state.clone();
                self.session = Session::with_state(settings.builder(), settings, &assignments, state)?;
                self.assignments = assignments;
            }
            _ if line.starts_with(':') => bail!("`{}` is no command; `:help` lists them", head(line, 40)),
            _ => {
                let session = &mut self.session;
                let program = session.compile(line)?;
                let queries = session.inputs.resolve_if(session.state.layout(), |target| target.is_query);
                queries.apply(&mut session.state, &());
                let value = program.eval_value(&mut session.state, &());
                session.show_reports();
                writeln!(out, "{value}")?;
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
