//! Reads and analyses one file. It needs nothing of the other files, so any thread can.

use std::{rc::Rc, sync::Arc};

use hashbrown::HashSet;

use super::skeleton;
use crate::{
    pack::{
        Problem,
        analysis::{Analyser, Analyses, Analysis},
        budget::{FileMeter, Spending},
        defs::{
            Definition, Name, Script, ScriptGroup, ScriptOwner, VisitScripts,
            declared::{Reference, Sounds},
            entity::Entity,
        },
        file::SourceFile,
        json::Json,
        problem_list::ProblemList,
        read::{self, Reader},
        source::{FileKind, Purpose, RawFile},
    },
    syntax::Language,
};

/// What a file holds.
#[derive(Default)]
pub(crate) struct Content {
    pub(crate) definitions: Vec<Definition>,
    /// Only a check reads the rest.
    pub(crate) other_scripts: Vec<ScriptGroup>,
    pub(crate) behavior_entity: Option<Arc<Entity>>,
    pub(crate) references: Vec<Reference>,
    pub(crate) sounds: Sounds,
}

impl Content {
    pub(super) fn for_check(r: &mut Reader<'_>, root: &Json<'_>, purpose: Purpose) -> Self {
        if purpose == Purpose::Base {
            return Self {
                definitions: read::definitions(r, root),
                sounds: read::sounds(r, root),
                ..Self::default()
            };
        }
        r.is_checking = true;
        Self {
            definitions: read::definitions(r, root),
            other_scripts: read::other_scripts(r, root),
            behavior_entity: read::behavior_entity(r, root),
            references: read::references(r, root),
            sounds: read::sounds(r, root),
        }
    }
}

/// One script of a file.
pub(crate) struct Analysed<'a> {
    /// The identifier of the definition that has it.
    pub(crate) id: &'a Name,
    pub(crate) owner: ScriptOwner,
    pub(crate) script: &'a Arc<Script>,
    pub(crate) analysis: Rc<Analysis<'a>>,
}

/// Looks at a file while its trees and all of its definitions are at hand.
pub(crate) type Inspect<'a, F> = &'a (dyn Fn(&SourceFile, &Content, &[Analysed<'_>], Purpose) -> F + Sync);

/// What is kept of a file.
pub(super) struct Outcome<F> {
    pub definitions: Vec<Definition>,
    pub problems: Vec<Problem>,
    pub findings: Option<F>,
    pub spending: Spending,
}

/// Reads files on one thread.
pub(super) struct FileReader<'a, F> {
    pub analyser: &'a Analyser,
    pub inspect: Option<Inspect<'a, F>>,
    /// [`Content::for_check`], if anything is checked. A program that only plays packs does not link it.
    pub read_all: Option<fn(&mut Reader<'_>, &Json<'_>, Purpose) -> Content>,
    /// The unknown names of each file that get a suggestion.
    pub suggestions: usize,
    /// Sources with no finding, which need no second analysis unless their trees are inspected.
    pub clean: HashSet<(Arc<str>, Language)>,
}

/// The most sources that a thread remembers as clean.
const MOST_CLEAN: usize = 1 << 15;

impl<F> FileReader<'_, F> {
    /// `meter` gives the meter for a file of some packed size.
    pub fn read<'l>(
        &mut self,
        file: &RawFile,
        purpose: Purpose,
        meter: impl FnOnce(u64) -> FileMeter<'l>,
    ) -> Outcome<F> {
        let refused = |problem, spending| Outcome {
            definitions: Vec::new(),
            problems: vec![problem],
            findings: None,
            spending,
        };
        let size = match file.size() {
            Ok(size) => size,
            Err(problem) => return refused(problem, Spending::default()),
        };
        let meter = meter(size.packed);
        let (source, warning) = match file.text(size, &meter) {
            Ok(text) => text,
            Err(problem) => return refused(problem, meter.spending(false)),
        };
        let (content, problems) = Reader::read(&source, file.placement, &meter, |r| match file.kind {
            FileKind::Molang => {
                Some(Content { other_scripts: vec![read::molang_file(r)?], ..Content::default() })
            }
            FileKind::Material => {
                r.with_json(|r, root| Content { definitions: read::materials(r, root), ..Content::default() })
            }
            FileKind::Script => None,
            _ => r.with_json(|r, root| match self.read_all {
                Some(read_all) => read_all(r, root, purpose),
                None => Content { definitions: read::definitions(r, root), ..Content::default() },
            }),
        });
        let content = content.unwrap_or_default();
        let mut problems = ProblemList::from_iter(warning.into_iter().chain(problems));
        let findings = self.analyse(&source, &content, purpose, &mut problems);
        let mut definitions = content.definitions;
        for definition in &mut definitions {
            if let Definition::Geometry(geometry) = definition {
                skeleton::check(geometry, &mut problems);
            }
            definition.release();
        }
        Outcome { definitions, problems: problems.into_vec(), findings, spending: meter.spending(true) }
    }

    fn analyse(
        &mut self,
        file: &SourceFile,
        content: &Content,
        purpose: Purpose,
        problems: &mut ProblemList,
    ) -> Option<F> {
        let arrays = |definition: &Definition| match definition {
            Definition::RenderController(controller) => Some(controller.molang_arrays()),
            _ => None,
        };
        let arrays: Vec<_> = content.definitions.iter().map(arrays).collect();
        let (analyses, mut analysed) = (Analyses::new(self.analyser, self.suggestions), Vec::new());
        let mut scripts = Vec::new();
        for (definition, arrays) in content.definitions.iter().zip(&arrays) {
            let (id, arrays) = (definition.id(), arrays.as_ref());
            let owner = if matches!(definition, Definition::Particle(_)) {
                ScriptOwner::Particle
            } else {
                ScriptOwner::Entity
            };
            definition.visit_scripts(&mut |script| scripts.push((id, owner, script, arrays)));
        }
        for group in &content.other_scripts {
            scripts.extend(group.scripts.iter().map(|script| (&group.id, group.owner, script, None)));
        }
        for (id, owner, script, arrays) in scripts {
            let source =
                (self.inspect.is_none() && arrays.is_none()).then(|| (script.text.clone(), script.language));
            if source.as_ref().is_some_and(|source| self.clean.contains(source)) {
                continue;
            }
            let (analysis, _) = analyses.of(script, arrays);
            problems.extend(analysis.problems(script));
            self.clean.extend(source.filter(|_| analysis.is_clean() && self.clean.len() < MOST_CLEAN));
            analysed.extend(self.inspect.is_some().then_some(Analysed { id, owner, script, analysis }));
        }
        self.inspect.map(|inspect| inspect(file, content, &analysed, purpose))
    }
}
