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
    defs::{Definition, Definitions, ScriptGroup},
    file::{Pack, Side},
    read::{self, Reader},
    source::{self, FileKind, Purpose, RawFile, RawPack},
};
use crate::{Limits, Severity, Version};

/// How to load.
#[derive(Clone, Debug, Default)]
pub(crate) struct LoadOptions {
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
pub(crate) fn load(sources: &[PackSource], options: &LoadOptions) -> Loaded {
    let mut loader = Loader::new(options);
    let packs = loader.gather(sources, Purpose::Play);
    for file in files(packs) {
        loader.read(&file, None);
    }
    loader.finish(|_| true)
}

/// Loads `checked` on top of `base`, and keeps everything in `checked` that holds Molang.
/// `progress` gets the share of the files that are read.
pub(crate) fn survey(
    base: &[PackSource],
    checked: &[PackSource],
    options: &LoadOptions,
    progress: &mut dyn FnMut(f32),
) -> Survey {
    let mut loader = Loader::new(options);
    let mut packs = loader.gather(base, Purpose::Play);
    loader.problems.retain(|problem| problem.severity() == Severity::Error);
    // Packs are told apart by address, since one source may be both base and checked.
    let base: hashbrown::HashSet<*const Pack> = packs.iter().map(|raw| Arc::as_ptr(&raw.pack)).collect();
    let is_checked = |pack: &Arc<Pack>| !base.contains(&Arc::as_ptr(pack));
    packs.extend(loader.gather(checked, Purpose::Check));
    let total: usize = packs.iter().map(|pack| pack.files.len()).sum();
    let mut kept = Kept::default();
    for (index, file) in files(packs).enumerate() {
        loader.read(&file, is_checked(&file.source.pack).then_some(&mut kept));
        progress((index + 1) as f32 / total as f32);
    }
    let loaded = loader.finish(|problem| {
        problem.severity() == Severity::Error
            || problem.location().is_none_or(|location| is_checked(&location.file.pack))
    });
    Survey { loaded, definitions: kept.definitions, other_scripts: kept.other_scripts }
}

/// Gives up each file in turn, so that the text of one that defines nothing is freed early.
fn files(packs: Vec<RawPack>) -> impl Iterator<Item = RawFile> {
    packs.into_iter().flat_map(|raw| raw.files)
}

#[derive(Default)]
struct Kept {
    definitions: Vec<Definition>,
    other_scripts: Vec<ScriptGroup>,
}

struct Loader<'a> {
    options: &'a LoadOptions,
    stack: Stack,
    packs: Vec<Arc<Pack>>,
    problems: Vec<Problem>,
}

impl<'a> Loader<'a> {
    fn new(options: &'a LoadOptions) -> Self {
        Self { options, stack: Stack::default(), packs: Vec::new(), problems: Vec::new() }
    }

    fn gather(&mut self, sources: &[PackSource], purpose: Purpose) -> Vec<RawPack> {
        let gather = |source| source::gather(source, purpose, &self.options.limits, &mut self.problems);
        let packs: Vec<RawPack> = sources.iter().flat_map(gather).collect();
        self.packs.extend(packs.iter().map(|raw| raw.pack.clone()));
        packs
    }

    fn read(&mut self, file: &RawFile, mut kept: Option<&mut Kept>) {
        let mut reader = Reader::new(&file.source, self.options.version, &mut self.problems);
        if let (FileKind::Molang, Some(kept)) = (file.kind, &mut kept) {
            return kept.other_scripts.push(read::molang_file(&mut reader));
        }
        let definitions = reader.with_json(|reader, root| {
            let definitions = read::definitions(reader, root);
            if let Some(kept) = kept {
                kept.definitions.extend_from_slice(&definitions);
                kept.other_scripts.extend(read::other_scripts(reader, root));
            }
            definitions
        });
        if file.source.pack.side == Side::Resources && !file.is_in_subpack {
            for definition in definitions.into_iter().flatten() {
                self.stack.add(definition, &mut self.problems);
            }
        }
    }

    fn finish(mut self, is_wanted: impl FnMut(&Problem) -> bool) -> Loaded {
        let top_version =
            self.packs.iter().rev().filter(|pack| pack.side == Side::Resources).find_map(|pack| pack.version);
        let definitions =
            self.stack.finish(self.options.version.or(top_version).unwrap_or_default(), &mut self.problems);
        self.problems.retain(is_wanted);
        Loaded { definitions, problems: self.problems }
    }
}
