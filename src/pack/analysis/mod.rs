//! The one analysis of a pack's scripts. Loading reports its findings, the checker's lints read its
//! trees, and frames are lowered from them, so the three cannot disagree.
//!
//! Trees take far more memory than their text and are quick to make, so an arena of them lasts only
//! while one file is loaded or one entity type is built.

mod parsed;
mod temps;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    sync::Arc,
};

use hashbrown::HashMap;
pub(crate) use parsed::{FrameQuery, Parsed, QuerySet};
pub(crate) use temps::{VariableUses, temps_read_early, variable_uses};

use super::{
    Problem,
    defs::{Role, Script},
    game,
};
use crate::{
    Code, Diagnostic, Options, Severity,
    engine::{Core, Resolver, examine},
    ir::Arrays,
    syntax::Language,
};

/// The host's names and limits, and how strict to be.
#[derive(Clone)]
pub(crate) struct Analyser {
    pub(crate) core: Arc<Core>,
    strict: bool,
    /// By [`Clock`]. Every entity type needs them.
    clocks: Arc<[Analysis<'static>; 2]>,
}

/// A query that a frame reads, though no script of the pack may name it.
#[derive(Clone, Copy)]
pub(crate) enum Clock {
    DeltaTime,
    LifeTime,
}

impl Analyser {
    pub(crate) fn new(core: Arc<Core>, strict: bool) -> Self {
        let clocks = ["q.delta_time", "q.life_time"]
            .map(|text| Analysis::new(text, Language::default(), None, &core, strict, false));
        Self { core, strict, clocks: clocks.into() }
    }

    pub(crate) fn clock(&self, clock: Clock) -> &Analysis<'static> {
        &self.clocks[clock as usize]
    }
}

/// All that is known of one source.
pub(crate) struct Analysis<'s> {
    /// `None` if it does not parse.
    pub(crate) parsed: Option<Parsed<'s>>,
    diagnostics: Vec<Diagnostic>,
    has_error: bool,
}

impl<'s> Analysis<'s> {
    fn new(
        text: &'s str,
        language: Language,
        arrays: Option<&Arrays>,
        core: &Core,
        strict: bool,
        suggests: bool,
    ) -> Self {
        let options = Options::new().version(language.version).dialect(language.dialect).strict(strict);
        // Every documented query is an input, unless the host has bound it to a callback.
        let resolver = Resolver {
            bindings: &core.bindings,
            arrays,
            supplied: &game::FRAME_QUERIES,
            all_inputs: true,
            suggests,
        };
        let mut diagnostics = Vec::new();
        let tree = examine(text, &options, &resolver, &core.limits, &mut diagnostics);
        let parsed = tree.map_err(|error| diagnostics.push(error)).ok().map(Parsed::new);
        let has_error = diagnostics.iter().any(|found| found.severity() == Severity::Error);
        Analysis { parsed, diagnostics, has_error }
    }

    /// The tree, if it can be lowered.
    pub(crate) fn runnable(&self) -> Option<&Parsed<'s>> {
        self.parsed.as_ref().filter(|_| !self.has_error)
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn is_clean(&self) -> bool {
        self.diagnostics.is_empty()
    }

    /// Its findings at one of the scripts that it is the analysis of.
    pub(crate) fn problems(&self, script: &Script) -> impl Iterator<Item = Problem> {
        let reported = self.diagnostics.iter().filter(|_| script.role != Role::Event);
        reported.map(|found| Problem::in_script(script, found))
    }
}

/// All that an analysis depends on: the text, its language, and the arrays in scope.
type Source<'s> = (&'s str, Language, Option<*const Arrays>);

/// The analyses of some scripts. Most texts stand in several places, which share one.
pub(crate) struct Analyses<'s> {
    pub(crate) analyser: &'s Analyser,
    by_source: RefCell<HashMap<Source<'s>, Rc<Analysis<'s>>>>,
    /// Searching for the nearest name is slow, so only so many more unknown ones get a suggestion.
    suggestions: Cell<usize>,
}

impl<'s> Analyses<'s> {
    pub(crate) fn new(analyser: &'s Analyser, suggestions: usize) -> Self {
        Self { analyser, by_source: RefCell::default(), suggestions: suggestions.into() }
    }

    /// `arrays` must outlive this arena, which knows them by their address. The flag tells whether
    /// the analysis is new.
    pub(crate) fn of(&self, script: &'s Script, arrays: Option<&Arrays>) -> (Rc<Analysis<'s>>, bool) {
        self.of_text(&script.text, script.language, arrays)
    }

    pub(crate) fn of_text(
        &self,
        text: &'s str,
        language: Language,
        arrays: Option<&Arrays>,
    ) -> (Rc<Analysis<'s>>, bool) {
        let (known, mut is_new) = (&mut *self.by_source.borrow_mut(), false);
        let analysis = known.entry((text, language, arrays.map(std::ptr::from_ref))).or_insert_with(|| {
            is_new = true;
            Rc::new(self.analyse(text, language, arrays))
        });
        (analysis.clone(), is_new)
    }

    /// Every analysis so far, in no order.
    pub(crate) fn all(&self) -> Vec<Rc<Analysis<'s>>> {
        self.by_source.borrow().values().cloned().collect()
    }

    fn analyse(&self, text: &'s str, language: Language, arrays: Option<&Arrays>) -> Analysis<'s> {
        let Analyser { core, strict, .. } = self.analyser;
        let analysis = Analysis::new(text, language, arrays, core, *strict, self.suggestions.get() > 0);
        let unknown = analysis
            .diagnostics
            .iter()
            .filter(|it| matches!(it.code(), Code::UnknownQuery | Code::UnknownName));
        self.suggestions.set(self.suggestions.get().saturating_sub(unknown.count()));
        analysis
    }
}
