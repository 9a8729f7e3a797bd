//! Loads a stack of packs, lowest first. Loading never fails: what is faulty is left out and reported.
//!
//! Threads read the files, each within its own allowance. Their costs are then added up in the order of
//! the stack, and a file that needs the reserve is read again there. So every load of one input agrees.

mod bind_poses;
mod content;
mod dragon;
mod entities;
mod inherit;
mod skeleton;
mod stack;
#[cfg(test)]
mod tests;
mod threads;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

pub(crate) use content::{Analysed, Content, Inspect};
use hashbrown::HashSet;
pub(crate) use inherit::StoredGeometry;

use self::{
    content::{FileReader, Outcome},
    stack::Stack,
};
pub(crate) use super::source::Purpose;
use super::{
    PackSource, Problem, ProblemCode,
    analysis::Analyser,
    budget::{Budget, FileMeter},
    defs::{Definition, Definitions},
    file::{Pack, Side},
    problem::{Origin, Quoted},
    problem_list::ProblemList,
    source::{self, RawFile},
};
use crate::{Dialect, Severity, Version};

/// The unknown names of a load that get a suggestion, and the most of them in one file.
const SUGGESTIONS: usize = 20_000;
const SUGGESTIONS_PER_FILE: usize = 500;

/// How files are read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LoadSettings {
    /// Takes the place of every pack's `min_engine_version`, and of each expression's own version.
    pub(crate) version: Option<Version>,
    /// Takes the place of the dialect that a pack's layout implies.
    pub(crate) dialect: Option<Dialect>,
    pub(crate) subpack: Option<String>,
}

/// A loaded stack.
#[derive(Debug)]
pub(crate) struct Loaded {
    pub(crate) definitions: Definitions,
    pub(crate) problems: Vec<Problem>,
}

/// A loaded stack, and all that its checked packs hold.
pub(crate) struct Survey<F> {
    /// The whole stack, with what only subpacks define.
    pub(crate) loaded: Loaded,
    /// Every definition of the checked packs, in force or not: those that lose to another, those of
    /// subpacks, and those of behaviour packs. Entities are merged with the files underneath.
    pub(crate) definitions: Vec<Definition>,
    /// What was found in each file, in order.
    pub(crate) findings: Vec<F>,
    pub(crate) checked: PackSet,
}

/// Packs by their address, since one source may be loaded twice.
#[derive(Default)]
pub(crate) struct PackSet {
    addresses: HashSet<usize>,
    _packs: Vec<Arc<Pack>>,
}

impl PackSet {
    pub(crate) fn contains(&self, pack: &Arc<Pack>) -> bool {
        self.addresses.contains(&Arc::as_ptr(pack).addr())
    }
}

/// Loads what entities need in order to be posed.
pub(crate) fn load(sources: &[PackSource], analyser: &Analyser, settings: &LoadSettings) -> Loaded {
    survey::<()>(sources, &[], analyser, settings, None, &mut |_| {}).loaded
}

/// Loads `checked` on top of `base`, with everything in `checked` that holds Molang. With `inspect`,
/// only the errors of reading `base` are listed. `progress` gets the share of the files that are read.
pub(crate) fn survey<F: Send>(
    base: &[PackSource],
    checked: &[PackSource],
    analyser: &Analyser,
    settings: &LoadSettings,
    inspect: Option<Inspect<'_, F>>,
    progress: &mut dyn FnMut(f32),
) -> Survey<F> {
    let limits = &analyser.core.limits;
    let (mut budget, mut problems) = (Budget::new(limits), ProblemList::default());
    let is_listed = |purpose, problem: &Problem| {
        let is_of_reading = !matches!(problem.code(), ProblemCode::Molang(_));
        inspect.is_none()
            || purpose == Purpose::Check
            || problem.severity() == Severity::Error && is_of_reading
    };
    let (mut packs, mut files) = (Vec::new(), Vec::<(RawFile, Purpose)>::new());
    let mut images = Vec::new();
    let of_base = if inspect.is_some() { Purpose::Base } else { Purpose::Play };
    for (sources, purpose) in [(base, of_base), (checked, Purpose::Check)] {
        let mut found = ProblemList::default();
        for raw in
            sources.iter().flat_map(|it| source::gather(it, purpose, settings, &mut budget, &mut found))
        {
            images.extend(
                (raw.pack.side == Side::Resources && raw.pack.chosen_subpack != Some(false))
                    .then_some(raw.images),
            );
            packs.push((raw.pack, purpose));
            files.extend(raw.files.into_iter().map(|file| (file, purpose)));
        }
        problems.extend(found.into_vec().into_iter().filter(|problem| is_listed(purpose, problem)));
    }
    problems.extend(missing_subpack(settings, packs.iter().map(|pack| &*pack.0)));

    let suggestions = (SUGGESTIONS / files.len().max(1)).min(SUGGESTIONS_PER_FILE);
    let read_all = (!checked.is_empty()).then_some(Content::for_check as _);
    let reader = || FileReader { analyser, inspect, read_all, suggestions, clean: HashSet::new() };
    let kept = AtomicU64::new(0);
    let attempt = |reader: &mut FileReader<'_, F>, index: usize| {
        (kept.load(Relaxed) <= limits.load_bytes).then_some(())?;
        let outcome = reader.read(&files[index].0, files[index].1, |packed| FileMeter::alone(limits, packed));
        kept.fetch_add(outcome.spending.kept_bytes() as u64, Relaxed);
        Some(outcome)
    };
    let progress = &mut |begun| progress(begun as f32 / files.len() as f32);
    let attempts = threads::run_all(files.len(), limits.depth, reader, attempt, progress);

    let (mut stack, mut reader) = (Stack::default(), reader());
    let (mut definitions, mut findings) = (Vec::new(), Vec::new());
    for ((file, purpose), attempt) in files.into_iter().zip(attempts) {
        let outcome: Outcome<F> = attempt
            .filter(|outcome| budget.affords(&outcome.spending))
            .unwrap_or_else(|| reader.read(&file, purpose, |packed| budget.meter(packed)));
        budget.settle(&outcome.spending);
        let mut found = outcome.problems;
        findings.extend(outcome.findings);
        for definition in outcome.definitions {
            if purpose == Purpose::Check && definition.as_entity().is_none() {
                definitions.push(definition.clone());
            }
            if file.pack.side == Side::Resources || matches!(definition, Definition::Properties(_)) {
                found.extend(stack.add(definition));
            }
        }
        problems.extend(found.into_iter().filter(|problem| is_listed(purpose, problem)));
    }

    let mut resource_packs = packs.iter().map(|pack| &pack.0).filter(|pack| pack.side == Side::Resources);
    let engine = resource_packs.rfind(|pack| pack.version.is_some()).and_then(|pack| pack.version);
    let checked: Vec<_> = packs.into_iter().filter(|it| it.1 == Purpose::Check).map(|it| it.0).collect();
    let checked =
        PackSet { addresses: checked.iter().map(|it| Arc::as_ptr(it).addr()).collect(), _packs: checked };
    let (all, entities) = stack.finish(engine.unwrap_or_default(), &budget.inheritance(), &mut problems);
    definitions
        .extend(entities.into_iter().filter(|entity| checked.contains(&entity.id().location.file.pack)));
    Survey {
        loaded: Loaded { definitions: Definitions { images, ..all }, problems: problems.into_vec() },
        definitions,
        findings,
        checked,
    }
}

/// An error if the caller has chosen a subpack that no pack has.
fn missing_subpack<'a>(
    settings: &LoadSettings,
    packs: impl Iterator<Item = &'a Pack> + Clone,
) -> Option<Problem> {
    let wanted =
        settings.subpack.as_ref().filter(|_| packs.clone().all(|it| it.chosen_subpack != Some(true)))?;
    let message = format!("no pack has the subpack {}", Quoted(wanted));
    Some(Problem::error(ProblemCode::NoContent, Origin::whole(&packs.last()?.name, ""), message))
}
