//! An engine and one entity's state, set up from the command line.

use molang_jit::{Engine, EngineBuilder, Layout, Options, Program, Severity, State};

use crate::diagnostic::{self, Source};
use crate::exit::{Exit, usage};
use crate::inputs::{Assignments, Inputs};
use crate::settings::Settings;

pub struct Session {
    engine: Engine,
    options: Options,
    pub inputs: Inputs,
    pub state: State,
}

impl Session {
    /// `builder` comes from [`Settings::builder`]. The inputs are not applied yet.
    pub fn new(
        builder: EngineBuilder<()>,
        settings: &Settings,
        assignments: &Assignments,
    ) -> Result<Self, Exit> {
        Self::with_state(builder, settings, assignments, settings.state(&Layout::new()))
    }

    /// A session that carries on with the variables of `state`.
    pub fn with_state(
        builder: EngineBuilder<()>,
        settings: &Settings,
        assignments: &Assignments,
        state: State,
    ) -> Result<Self, Exit> {
        let engine = assignments.declare(builder).build().map_err(usage)?;
        let options = settings.options().layout(state.layout());
        let inputs = assignments.compile(&engine, &options)?;
        Ok(Self { engine, options, inputs, state })
    }

    /// Compiles an expression, and shows its errors and warnings.
    pub fn compile(&self, source: &str) -> Result<Program, Exit> {
        Source::new("<expression>", source).compile(&self.engine, &self.options).ok_or(Exit::Failed)
    }

    /// Shows what has been reported since the last call.
    pub fn show_reports(&mut self) {
        self.state.take_reports().for_each(|report| diagnostic::say(Severity::Warning, report));
    }
}
