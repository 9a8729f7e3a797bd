//! Loads the packs, and takes every definition and script through the checks.

use std::sync::Arc;

use super::{
    Checker, Lint,
    assets::Assets,
    behavior, causes, keys, optimiser,
    parts::Parts,
    passed, properties, queries, reach,
    resources::{ResourceChecker, UsedResources},
    sizes,
    stack::Stack,
    users::Users,
    values,
    vanilla::VANILLA,
    variables::{Suppliers, Variables},
    versions,
};
use crate::{
    Limits, Severity,
    entity::LoadedPacks,
    pack::{
        PackSource, Problem,
        analysis::Analyser,
        defs::{
            Definition, Definitions, Role, declared::Reference, entity::Entity, fold,
            render::RenderController,
        },
        file::{Side, SourceFile},
        known::Known,
        load::{self, Analysed, Content, Purpose, Survey},
        problem::Origin,
        problem_list::ProblemList,
        references,
    },
};

/// What the lints find in one file.
#[derive(Default)]
pub(super) struct Findings {
    problems: Vec<Problem>,
    pub(super) variables: Variables,
    resources: Vec<(Arc<RenderController>, UsedResources)>,
    parts: Parts,
    assets: Assets,
    properties: Vec<properties::Use>,
    references: Vec<Reference>,
    behavior_entity: Option<Arc<Entity>>,
    file: Option<Origin>,
}

/// The share of a check's time that reading files takes.
const READING: f32 = 0.9;

fn analyser(checker: &Checker) -> Analyser {
    Analyser::new(checker.core.clone(), checker.options.strict)
}

pub(super) fn survey(
    checker: &Checker,
    packs: &[PackSource],
    progress: &mut dyn FnMut(f32),
) -> Survey<Findings> {
    let inspect = |file: &SourceFile, content: &Content, scripts: &[Analysed<'_>], purpose| {
        inspect(file, content, scripts, purpose, &checker.core.limits)
    };
    load::survey(
        &checker.base,
        packs,
        &analyser(checker),
        &checker.options.settings,
        Some(&inspect),
        progress,
    )
}

/// The problems of loading and of every check, in no order, and the files that were read.
pub(super) fn check(
    checker: &Checker,
    packs: &[PackSource],
    progress: &mut dyn FnMut(f32),
) -> (Vec<Problem>, Vec<Origin>) {
    let (limits, has_base) = (&checker.core.limits, !checker.base.is_empty());
    let Survey { loaded, definitions, findings, checked } =
        survey(checker, packs, &mut |share| progress(share * READING));
    let (all, mut of_loading) = (loaded.definitions, loaded.problems);
    causes::forgive_vanilla_parents(&all, &definitions, &mut of_loading);

    let behaviors = Vec::from_iter(findings.iter().filter_map(|found| found.behavior_entity.clone()));
    let read = Vec::from_iter(findings.iter().filter_map(|found| found.file.clone()));
    let on_server = of_behavior_packs(&definitions);
    let walked = references::check_all(&all, definitions.iter().cloned(), &VANILLA, limits, &mut of_loading);
    let owners = behaviors.iter().cloned().map(Definition::Entity);
    let walked_on_server =
        references::check_all(&on_server, owners, &Known::default(), limits, &mut of_loading);

    // An entity that is merged with one underneath has that one's warnings too, which are not its author's.
    let is_own = |problem: &Problem| {
        problem.severity() == Severity::Error
            || problem.location().is_none_or(|at| checked.contains(&at.file.pack))
    };
    let mut problems = ProblemList::from_iter(of_loading.into_iter().filter(is_own));
    let (mut whole, mut resources) = (Findings::default(), ResourceChecker::new(limits));
    for found in findings {
        problems.extend(found.problems);
        whole.variables.append(found.variables);
        whole.parts.append(found.parts);
        whole.assets.append(found.assets);
        whole.properties.extend(found.properties);
        whole.references.extend(found.references);
        for (controller, used) in found.resources {
            let is_checked = checked.contains(&controller.id.location.file.pack);
            resources.add(controller, used, is_checked, &mut problems);
        }
    }
    problems.extend(
        whole.variables.unset(&all, &Suppliers::of_entities(&all, &definitions, has_base)).into_vec(),
    );

    let users = Users::new(&all, &definitions, &behaviors, has_base);
    let mut stack = Stack::new(&all, &users, &checked);
    resources.missing(&mut stack);
    behavior::members(&whole.references, &mut stack);
    properties::check(&whole.properties, &mut stack);
    walked.iter().for_each(|entity| reach::controllers(entity, &all, &mut stack));
    walked_on_server.iter().for_each(|entity| reach::controllers(entity, &on_server, &mut stack));
    whole.parts.check(&mut stack);
    behavior::identifiers(&mut stack);
    whole.assets.check(limits, &mut stack);
    problems.extend(stack.problems.into_vec());
    drop(users);

    let packs = LoadedPacks::new(analyser(checker), crate::pack::LoadOptions::new(), all);
    problems.extend(sizes::check(&packs, walked));
    let mut problems = problems.into_vec();
    causes::blame_broken_files(&mut problems);
    progress(1.0);
    (problems, read)
}

/// The animations and controllers that a server plays.
fn of_behavior_packs(checked: &[Definition]) -> Definitions {
    let mut found = Definitions::default();
    for definition in checked.iter().filter(|it| it.id().location.file.pack.side == Side::Behavior) {
        match definition {
            Definition::Animation(it) => drop(found.animations.insert(&it.id.text, it.clone())),
            Definition::Controller(it) => drop(found.controllers.insert(&it.id.text, it.clone())),
            _ => {}
        }
    }
    found
}

fn inspect(
    file: &SourceFile,
    content: &Content,
    scripts: &[Analysed<'_>],
    purpose: Purpose,
    limits: &Limits,
) -> Findings {
    let (mut found, mut problems) = (Findings::default(), ProblemList::default());
    // What the game would do is no concern of a Java mod's, and there an unset read is 0.
    let is_linted = purpose == Purpose::Check && file.pack.dialect == crate::Dialect::Bedrock;
    for analysed @ Analysed { script, analysis, owner, .. } in scripts {
        found.variables.add_writes(analysed);
        let Some(parsed) = analysis.parsed.as_ref().filter(|_| is_linted) else { continue };
        let mut lint = Lint { script, tree: &parsed.tree, problems: &mut problems };
        if script.role == Role::Value {
            values::check(&mut lint);
        }
        versions::check(&mut lint, limits);
        optimiser::check(&mut lint);
        queries::check(&mut lint, *owner);
        found.properties.extend(properties::uses(analysed, &parsed.tree));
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
            Definition::Particle(effect) => {
                effect.get().curves.values().for_each(|curve| found.variables.write(&curve.0.text))
            }
            _ => {}
        }
        if file.pack.side == Side::Resources && file.pack.dialect == crate::Dialect::Bedrock {
            found.parts.add(definition);
        }
        if is_linted {
            found.assets.add(definition);
            match definition {
                Definition::Animation(animation) => keys::check(animation.get(), &mut problems),
                Definition::Controller(controller) => reach::states(controller, own, &mut problems),
                Definition::Particle(effect) => reach::events(&effect.id, effect.get(), &mut problems),
                _ => {}
            }
        }
    }
    if file.pack.side == Side::Behavior && scripts.is_empty() || file.text.contains("playanimation") {
        passed::variables(&file.text).for_each(|path| found.variables.write(&fold(path)));
    }
    if is_linted {
        found.properties.extend(properties::outside_molang(&content.references));
        found.references.clone_from(&content.references);
        found.assets.add_played(&content.sounds);
    }
    found.file = Some(file.into());
    found.assets.define_sounds(&content.sounds);
    Findings { problems: problems.into_vec(), behavior_entity: content.behavior_entity.clone(), ..found }
}
