//! Finds every fault in a pack without playing it.
//!
//! Lints read the trees and definitions that loading makes, on its threads. `values`, `versions`, `optimiser` and
//! `queries` look at one tree alone, and `keys` at one animation. `variables`, `resources`, `parts`, `assets`,
//! `properties`, `behavior` and `reach` gather from all files, and report at the end. `sizes` builds entity types.

mod assets;
mod behavior;
mod causes;
mod keys;
mod late_writes;
mod optimiser;
mod parts;
mod passed;
mod properties;
mod queries;
mod reach;
mod resources;
mod run;
mod sign;
mod sizes;
mod stack;
#[cfg(test)]
mod tests;
mod users;
mod values;
mod vanilla;
mod variables;
mod versions;

use std::{
    fmt,
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use hashbrown::HashSet;

use crate::pack::{
    LoadOptions, PackSource, Problem, ProblemCode, defs::Script, problem::Origin, problem_list::ProblemList,
    source::pack_around,
};
use crate::{
    Dialect, Engine, Severity, Version,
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
    options: LoadOptions,
    /// The severities that the caller has chosen, the last first. `None` drops a problem.
    levels: Vec<(ProblemCode, Option<Severity>)>,
}

impl Checker {
    /// Accepts the documented queries, with the queries and namespaces that `engine` binds, and
    /// applies its limits.
    pub fn new<W, A: crate::Access<W>>(engine: &Engine<W, A>) -> Self {
        Self { core: engine.core.clone(), base: Vec::new(), options: LoadOptions::new(), levels: Vec::new() }
    }

    /// Adds a pack underneath the checked ones, lowest first. It supplies names, and is not checked.
    ///
    /// The names in the game's own pack are known without it. As a base, its bones and render controllers are too.
    pub fn base(mut self, pack: PackSource) -> Self {
        self.base.push(pack);
        self
    }

    /// Takes the place of every pack's `min_engine_version`.
    pub fn version(self, version: Version) -> Self {
        Self { options: self.options.version(version), ..self }
    }

    /// As [`LoadOptions::dialect`].
    pub fn dialect(self, dialect: Dialect) -> Self {
        Self { options: self.options.dialect(dialect), ..self }
    }

    /// Puts this subpack in force. Every subpack is checked in any case.
    pub fn subpack(self, folder: &str) -> Self {
        Self { options: self.options.subpack(folder), ..self }
    }

    /// Makes errors of the forms that the game refuses to load, which are otherwise warnings.
    pub fn strict(self, strict: bool) -> Self {
        Self { options: self.options.strict(strict), ..self }
    }

    /// Leaves out the problems with this code.
    pub fn allow(mut self, code: ProblemCode) -> Self {
        self.levels.insert(0, (code, None));
        self
    }

    /// Makes errors of the problems with this code. Of this and [`allow`](Self::allow), the later call counts.
    pub fn deny(mut self, code: ProblemCode) -> Self {
        self.levels.insert(0, (code, Some(Severity::Error)));
        self
    }

    /// Every problem of `packs`, which are stacked lowest first, sorted by file and position. A file or folder
    /// inside a pack on disk is checked within that pack.
    pub fn check(&self, packs: &[PackSource]) -> Vec<Problem> {
        self.check_with_progress(packs, |_| {})
    }

    /// Like [`check`](Self::check), and calls `progress` with the share that is done, from 0 to 1.
    /// That runs on a stack of the engine's, so it must not suspend a fiber.
    pub fn check_with_progress(&self, packs: &[PackSource], mut progress: impl FnMut(f32)) -> Vec<Problem> {
        let check = || {
            let (packs, parts) = self.whole_packs(packs);
            let (mut problems, read) = run::check(self, &packs, &mut progress);
            problems.retain(|problem| parts.is_wanted(problem));
            let unread = Vec::from_iter(parts.unread(&read, &problems));
            problems.extend(unread);
            problems
        };
        let leveled = |problem: Problem| {
            let level = self.levels.iter().find(|level| level.0 == problem.code());
            let severity = level.map_or(Some(problem.severity()), |level| level.1)?;
            Some(problem.with_severity(severity))
        };
        let problems = crate::stack::on_new_stack(self.core.limits.depth, check);
        sorted_and_distinct(problems.into_iter().filter_map(leveled).collect())
    }

    /// The sources, with each pack in place of its parts.
    fn whole_packs(&self, sources: &[PackSource]) -> (Vec<PackSource>, Selection) {
        let (mut packs, mut selection) = (Vec::<PackSource>::new(), Selection::default());
        for source in sources {
            let (pack, part) = pack_around(source, &self.core.limits)
                .unwrap_or_else(|| (source.clone(), source.name().into()));
            let is_widened = Path::new(pack.name()) != part;
            let is_new = !is_widened || packs.iter().all(|known| known.name() != pack.name());
            selection.parts.push(part);
            selection.widened.extend(is_widened.then(|| pack.name().into()));
            packs.extend(is_new.then_some(pack));
        }
        (packs, selection)
    }
}

/// What was asked for, where more than that is loaded.
#[derive(Default)]
struct Selection {
    parts: Vec<PathBuf>,
    /// The packs that are loaded for the sake of some of those.
    widened: Vec<PathBuf>,
}

impl Selection {
    /// A warning for each file that was asked for, and that its pack passes over.
    fn unread(&self, read: &[Origin], problems: &[Problem]) -> impl Iterator<Item = Problem> {
        let is_in_pack =
            |part: &&PathBuf| part.is_file() && self.widened.iter().any(|pack| part.starts_with(pack));
        let mut files = Vec::from_iter(self.parts.iter().filter(is_in_pack));
        if !files.is_empty() {
            let seen = read.iter().map(Origin::path).chain(problems.iter().map(Problem::path));
            let seen = HashSet::<_>::from_iter(seen.map(PathBuf::from));
            files.retain(|&file| !seen.contains(file));
        }
        files.into_iter().map(|file| {
            let message = "it was not checked, as that folder of a pack has no definitions or Molang";
            Problem::warning(ProblemCode::Skipped, Origin::whole(&file.to_string_lossy(), ""), message)
        })
    }

    fn is_wanted(&self, problem: &Problem) -> bool {
        let is_in = |roots: &[PathBuf]| roots.iter().any(|root| Path::new(&problem.path()).starts_with(root));
        !is_in(&self.widened) || is_in(&self.parts) || problem.file().is_none()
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
        let Self { base, options, .. } = self;
        let mut fields = f.debug_struct("Checker");
        fields.field("base", base).field("options", options).finish_non_exhaustive()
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
