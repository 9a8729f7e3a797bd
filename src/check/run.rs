//! Loads the packs, and takes every definition and script through the checks.

use std::sync::Arc;

use super::{
    Checker, Lint, optimiser,
    resources::{ResourceChecker, UsedResources},
    sizes, values,
    variables::{Suppliers, Variables},
    versions,
};
use crate::{
    Limits, Severity,
    entity::LoadedPacks,
    pack::{
        PackSource, Problem,
        analysis::Analyser,
        defs::{Definition, Role, render::RenderController},
        load::{self, Analysed, Content, Purpose, Survey},
        problem_list::ProblemList,
        references,
    },
};

/// What the lints find in one file.
#[derive(Default)]
struct Findings {
    problems: Vec<Problem>,
    variables: Variables,
    resources: Vec<(Arc<RenderController>, UsedResources)>,
}

/// The share of a check's time that reading files takes.
const READING: f32 = 0.9;

/// The problems of loading and of every check, in no order.
pub(super) fn check(checker: &Checker, packs: &[PackSource], progress: &mut dyn FnMut(f32)) -> Vec<Problem> {
    let (limits, analyser) =
        (&checker.core.limits, Analyser { core: checker.core.clone(), strict: checker.strict });
    let inspect =
        |content: &Content, scripts: &[Analysed<'_>], purpose| inspect(content, scripts, purpose, limits);
    let reading = &mut |share| progress(share * READING);
    let Survey { loaded, definitions, findings, checked } =
        load::survey(&checker.base, packs, &analyser, &checker.settings, Some(&inspect), reading);

    // An entity that is merged with one underneath has that one's warnings too, which are not its author's.
    let is_own = |problem: &Problem| {
        problem.severity() == Severity::Error
            || problem.location().is_none_or(|at| checked.contains(&at.file.pack))
    };
    let (all, mut broken) = (loaded.definitions, Vec::new());
    let extents =
        references::check_all(&all, definitions.iter().cloned(), checker.underneath(), limits, &mut broken);
    let mut problems = ProblemList::from_iter(loaded.problems.into_iter().chain(broken).filter(is_own));

    let (mut variables, mut resources) = (Variables::default(), ResourceChecker::new(limits));
    for found in findings {
        problems.extend(found.problems);
        variables.append(found.variables);
        for (controller, used) in found.resources {
            let is_checked = checked.contains(&controller.id.location.file.pack);
            resources.add(controller, used, is_checked, &mut problems);
        }
    }
    problems.extend(
        variables.unset(&Suppliers::of_entities(&all, &definitions, checker.underneath())).into_vec(),
    );
    problems.extend(resources.missing(&all, &definitions, &checked).into_vec().into_iter().filter(is_own));
    let packs = LoadedPacks::new(analyser, crate::pack::LoadOptions::new(), all);
    problems.extend(sizes::check(&packs, extents));
    progress(1.0);
    problems.into_vec()
}

fn inspect(content: &Content, scripts: &[Analysed<'_>], purpose: Purpose, limits: &Limits) -> Findings {
    let (mut found, mut problems) = (Findings::default(), ProblemList::default());
    for analysed @ Analysed { script, analysis, .. } in scripts {
        found.variables.add_writes(analysed);
        // What the game would do is no concern of a Java mod's, and there an unset read is 0.
        let is_linted = purpose == Purpose::Check && !script.language.is_java();
        let Some(parsed) = analysis.parsed.as_ref().filter(|_| is_linted) else { continue };
        let mut lint = Lint { script, tree: &parsed.tree, problems: &mut problems };
        if script.role == Role::Value {
            values::check(&mut lint);
        }
        versions::check(&mut lint, limits);
        optimiser::check(&mut lint);
        found.variables.add_reads(analysed, &parsed.tree);
    }
    // The scripts of each definition stand together, in order.
    let mut by_definition = scripts.chunk_by(|a, b| std::ptr::eq(a.id, b.id)).peekable();
    for definition in &content.definitions {
        let own =
            by_definition.next_if(|scripts| std::ptr::eq(scripts[0].id, definition.id())).unwrap_or_default();
        match definition {
            Definition::RenderController(it) => {
                found.resources.push((it.clone(), UsedResources::of(it, own)))
            }
            Definition::Controller(controller) => {
                let set = controller.states.values().flat_map(|state| &state.variables);
                set.for_each(|variable| found.variables.write(&variable.name.text));
            }
            _ => {}
        }
    }
    let curves = content
        .definitions
        .iter()
        .filter_map(|definition| match definition {
            Definition::Particle(effect) => Some(effect.get().curves.values().map(|curve| &curve.0)),
            _ => None,
        })
        .flatten();
    curves.for_each(|name| found.variables.write(&name.text));
    Findings { problems: problems.into_vec(), ..found }
}
