//! Finds every fault in a pack without playing it.
//!
//! Lints read the trees that loading makes, on its threads. `values`, `versions` and `optimiser` look at
//! one tree alone, while `variables` and `resources` gather from all trees and report at the end. `sizes`
//! builds entity types.

mod optimiser;
mod resources;
mod run;
mod sign;
mod sizes;
#[cfg(test)]
mod tests;
mod values;
mod variables;
mod versions;

use std::{fmt, rc::Rc, sync::Arc};

use hashbrown::HashSet;

use crate::pack::{
    PackSource, Problem, ProblemCode, defs::Script, load::LoadSettings, problem_list::ProblemList,
    references::Underneath,
};
use crate::{
    Dialect, Engine, Version,
    engine::Core,
    syntax::{NodeId, Tree},
};

/// Checks packs: their JSON, their references and all of their Molang, particles and behaviour
/// packs included.
///
/// ```
/// use molang_jit::Engine;
/// use molang_jit::pack::{Checker, PackSource};
///
/// let file = r#"{"animations": {"animation.idle": {"anim_time_update": "q.life_tim"}}}"#;
/// let problems = Checker::new(&Engine::new()).check(&[PackSource::files("mobs", [("idle.json", file)])]);
/// assert_eq!(problems[0].code().to_string(), "unknown-query");
/// assert_eq!(problems[0].help(), Some("did you mean `query.life_time`?"));
/// ```
#[derive(Clone)]
#[must_use]
pub struct Checker {
    core: Arc<Core>,
    base: Vec<PackSource>,
    settings: LoadSettings,
    strict: bool,
}

impl Checker {
    /// Accepts the documented queries, with the queries and namespaces that `engine` binds, and
    /// applies its limits.
    pub fn new<W, A: crate::Access<W>>(engine: &Engine<W, A>) -> Self {
        Self { core: engine.core.clone(), base: Vec::new(), settings: LoadSettings::default(), strict: false }
    }

    /// Adds a pack underneath the checked ones, lowest first. It supplies names, and is not checked.
    ///
    /// With no base, a variable that an unseen pack could set is not reported.
    pub fn base(mut self, pack: PackSource) -> Self {
        self.base.push(pack);
        self
    }

    /// Takes the place of every pack's `min_engine_version`.
    pub fn version(mut self, version: Version) -> Self {
        self.settings.version = Some(version);
        self
    }

    /// As [`LoadOptions::dialect`](crate::pack::LoadOptions::dialect).
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.settings.dialect = Some(dialect);
        self
    }

    /// Puts this subpack in force. Every subpack is checked in any case.
    pub fn subpack(mut self, folder: &str) -> Self {
        self.settings.subpack = Some(folder.to_owned());
        self
    }

    /// Makes errors of the forms that the game refuses to load, which are otherwise warnings.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Every problem of `packs`, which are stacked lowest first, sorted by file and position.
    pub fn check(&self, packs: &[PackSource]) -> Vec<Problem> {
        self.check_with_progress(packs, |_| {})
    }

    /// Like [`check`](Self::check), and calls `progress` with the share that is done, from 0 to 1.
    /// That runs on a stack of the engine's, so it must not suspend a fiber.
    pub fn check_with_progress(&self, packs: &[PackSource], mut progress: impl FnMut(f32)) -> Vec<Problem> {
        let check = || run::check(self, packs, &mut progress);
        sorted_and_distinct(crate::stack::on_new_stack(self.core.limits.depth, check))
    }

    fn underneath(&self) -> Underneath {
        if self.base.is_empty() { Underneath::Unknown } else { Underneath::Loaded }
    }
}

/// Sorts by path, position and message, and drops repeats.
fn sorted_and_distinct(problems: Vec<Problem>) -> Vec<Problem> {
    // The problems of one file share one copy of its path.
    let mut paths = HashSet::<Rc<str>>::new();
    let with_path = |problem: Problem| (paths.get_or_insert(problem.path().into()).clone(), problem);
    let mut problems: Vec<_> = problems.into_iter().map(with_path).collect();
    fn key((path, problem): &(Rc<str>, Problem)) -> (&str, Option<usize>, &str) {
        (path, problem.span().map(|span| span.start), problem.message())
    }
    problems.sort_by(|a, b| key(a).cmp(&key(b)));
    problems.dedup_by(|a, b| a.1.span() == b.1.span() && key(a) == key(b));
    problems.into_iter().map(|(_, problem)| problem).collect()
}

impl fmt::Debug for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { base, settings, strict, .. } = self;
        let mut fields = f.debug_struct("Checker");
        fields.field("base", base).field("settings", settings).field("strict", strict).finish_non_exhaustive()
    }
}

/// A parsed script, and where its warnings go.
struct Lint<'a> {
    script: &'a Script,
    tree: &'a Tree<'a>,
    problems: &'a mut ProblemList,
}

impl Lint<'_> {
    fn warn(&mut self, code: ProblemCode, at: NodeId, message: &str, help: &str) {
        let location = self.script.locate(self.tree[at].span.range());
        let message = format!("{}: {message}", self.script.context);
        self.problems.push(Problem::warning(code, location, message).with_help(help));
    }
}
