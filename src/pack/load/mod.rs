//! Loads a stack of packs, lowest first. Loading never fails: what is faulty is left out and reported.

mod inherit;
mod skeleton;
mod stack;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::stack::Stack;
use super::{
    PackSource, Problem,
    budget::Budget,
    defs::{Definition, Definitions, ScriptGroup},
    file::{Pack, Side},
    problem_list::ProblemList,
    read::{self, Reader},
    source::{self, FileKind, Purpose, RawFile, RawPack},
};
use crate::{Limits, Severity, Version};

/// The part of an engine's limits and of the caller's options that reading files needs.
#[derive(Clone, Debug, Default)]
pub(crate) struct LoadSettings {
    pub(crate) limits: Limits,
    /// Takes the place of every pack's `min_engine_version`, and of each expression's own version.
    pub(crate) version: Option<Version>,
}

/// A loaded stack.
#[derive(Debug)]
pub(crate) struct Loaded {
    pub(crate) definitions: Definitions,
    pub(crate) problems: Vec<Problem>,
}

/// A loaded stack, and all that its checked packs hold.
#[derive(Debug)]
pub(crate) struct Survey {
    /// The whole stack. Of the base packs' problems it has only the errors.
    pub(crate) loaded: Loaded,
    /// Every definition of the checked packs, in force or not: those that lose to another, those of
    /// subpacks, and the animations and controllers of behaviour packs.
    pub(crate) definitions: Vec<Definition>,
    pub(crate) other_scripts: Vec<ScriptGroup>,
}

/// Loads what entities need in order to be posed.
pub(crate) fn load(sources: &[PackSource], settings: &LoadSettings) -> Loaded {
    let mut loader = Loader::new(settings);
    let packs = loader.gather(sources, Purpose::Play);
    for file in files(packs) {
        let (content, problems) = loader.read(&file, Purpose::Play);
        loader.problems.extend(problems);
        loader.stack(&file, content.definitions);
    }
    loader.finish(|_| true)
}

/// Loads `checked` on top of `base`, and keeps everything in `checked` that holds Molang.
/// `progress` gets the share of the files that are read.
pub(crate) fn survey(
    base: &[PackSource],
    checked: &[PackSource],
    settings: &LoadSettings,
    progress: &mut dyn FnMut(f32),
) -> Survey {
    let mut loader = Loader::new(settings);
    let mut packs = loader.gather(base, Purpose::Play);
    let is_error = |problem: &Problem| problem.severity() == Severity::Error;
    loader.problems = loader.problems.into_vec().into_iter().filter(is_error).collect();
    // Packs are told apart by address, since one source may be both base and checked.
    let base: hashbrown::HashSet<*const Pack> = packs.iter().map(|raw| Arc::as_ptr(&raw.pack)).collect();
    let is_checked = |pack: &Arc<Pack>| !base.contains(&Arc::as_ptr(pack));
    packs.extend(loader.gather(checked, Purpose::Check));
    let total: usize = packs.iter().map(|pack| pack.files.len()).sum();
    let mut kept = Content::default();
    for (index, file) in files(packs).enumerate() {
        let is_checked = is_checked(&file.source.pack);
        let (content, problems) = loader.read(&file, if is_checked { Purpose::Check } else { Purpose::Play });
        loader.problems.extend(problems.into_iter().filter(|problem| is_checked || is_error(problem)));
        if is_checked {
            kept.definitions.extend_from_slice(&content.definitions);
            kept.other_scripts.extend(content.other_scripts);
        }
        loader.stack(&file, content.definitions);
        progress((index + 1) as f32 / total as f32);
    }
    let loaded = loader.finish(|problem| {
        is_error(problem) || problem.location().is_none_or(|location| is_checked(&location.file.pack))
    });
    Survey { loaded, definitions: kept.definitions, other_scripts: kept.other_scripts }
}

/// Gives up each file in turn, so that the text of one that defines nothing is freed early.
fn files(packs: Vec<RawPack>) -> impl Iterator<Item = RawFile> {
    packs.into_iter().flat_map(|raw| raw.files)
}

/// What files hold.
#[derive(Default)]
struct Content {
    definitions: Vec<Definition>,
    other_scripts: Vec<ScriptGroup>,
}

struct Loader<'a> {
    settings: &'a LoadSettings,
    budget: Budget<'a>,
    stack: Stack,
    packs: Vec<Arc<Pack>>,
    problems: ProblemList,
}

impl<'a> Loader<'a> {
    fn new(settings: &'a LoadSettings) -> Self {
        let budget = Budget::new(&settings.limits);
        Self {
            settings,
            budget,
            stack: Stack::default(),
            packs: Vec::new(),
            problems: ProblemList::default(),
        }
    }

    fn gather(&mut self, sources: &[PackSource], purpose: Purpose) -> Vec<RawPack> {
        let gather = |source| source::gather(source, purpose, &mut self.budget, &mut self.problems);
        let packs: Vec<RawPack> = sources.iter().flat_map(gather).collect();
        self.packs.extend(packs.iter().map(|raw| raw.pack.clone()));
        packs
    }

    /// What a file holds, and its problems.
    fn read(&mut self, file: &RawFile, purpose: Purpose) -> (Content, Vec<Problem>) {
        let meter = self.budget.meter(file.allowance);
        let (content, problems) = Reader::read(&file.source, self.settings.version, &meter, |reader| {
            if file.kind == FileKind::Molang {
                return Some(Content {
                    other_scripts: vec![read::molang_file(reader)?],
                    ..Content::default()
                });
            }
            reader.with_json(|reader, root| Content {
                definitions: read::definitions(reader, root),
                other_scripts: match purpose {
                    Purpose::Play => Vec::new(),
                    Purpose::Check => read::other_scripts(reader, root),
                },
            })
        });
        self.budget.close(&meter);
        (content.unwrap_or_default(), problems)
    }

    /// Adds a file's definitions to the stack, if they are played.
    fn stack(&mut self, file: &RawFile, definitions: Vec<Definition>) {
        if file.source.pack.side == Side::Resources && !file.is_in_subpack {
            for definition in definitions {
                self.stack.add(definition, &mut self.problems);
            }
        }
    }

    fn finish(mut self, is_wanted: impl FnMut(&Problem) -> bool) -> Loaded {
        let top_version =
            self.packs.iter().rev().filter(|pack| pack.side == Side::Resources).find_map(|pack| pack.version);
        let engine = self.settings.version.or(top_version).unwrap_or_default();
        let definitions = self.stack.finish(engine, &self.budget.inheritance(), &mut self.problems);
        let mut problems = self.problems.into_vec();
        problems.retain(is_wanted);
        Loaded { definitions, problems }
    }
}
