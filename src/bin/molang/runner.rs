//! Sets up cases, with the command line supplying whatever a case leaves out.

use crate::cases::{Case, Run};
use crate::exit::Exit;
use crate::inputs::Assignments;
use crate::session::Session;
use crate::settings::Settings;
use crate::target::Target;

pub struct Runner<'a> {
    settings: &'a Settings,
    assignments: &'a Assignments,
}

impl<'a> Runner<'a> {
    /// Fails if the command line is wrong, which is no fault of any case.
    pub fn new(settings: &'a Settings, assignments: &'a Assignments) -> Result<Self, Exit> {
        Session::new(settings.builder(), settings, assignments)?;
        Ok(Self { settings, assignments })
    }

    pub fn prepare<'c>(&self, case: &'c Case) -> anyhow::Result<Run<'c>> {
        let answers = case.answers()?;
        let mut assignments = self.assignments.clone();
        let query_of = |target: &Target| target.name.split('(').next().unwrap_or_default().to_owned();
        assignments.queries.retain(|flag| !answers.contains_key(&query_of(&flag.target)));
        let mut run = Run::new(case, assignments.declare(self.settings.builder()), self.settings.options())?;
        run.state.seed(self.settings.seed);
        let inputs = assignments.compile_quietly(&run.engine, &self.settings.options())?;
        run.defaults = Some(Box::new(move |state, world| inputs.apply(state, world)));
        Ok(run)
    }
}
