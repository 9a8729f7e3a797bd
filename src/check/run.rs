//! Takes every definition and script of a survey through the checks.

use std::sync::Arc;

use hashbrown::HashSet;

use super::{
    Checker, Lint, optimiser,
    resources::ResourceChecker,
    values,
    variables::{Suppliers, Variables},
    versions,
};
use crate::{
    Code, Options,
    engine::{Resolver, examine},
    ir::Arrays,
    pack::{
        Problem,
        defs::{Definition, Definitions, Script, ScriptOwner, Table, VisitScripts, geometry::Geometry},
        file::Side,
        game,
        load::Survey,
        problem_list::ProblemList,
        references,
    },
    syntax::Tree,
};

/// The problems of loading and of every check, in no order.
pub(super) fn check(checker: &Checker, survey: Survey, progress: &mut dyn FnMut(f32)) -> ProblemList {
    let Survey { loaded, definitions, other_scripts } = survey;
    let mut all = loaded.definitions;
    let base = base_definitions(&all, &definitions);
    add_alternatives(&mut all, &definitions);

    let mut scripts = ScriptChecker {
        checker,
        variables: Variables::default(),
        problems: ProblemList::default(),
        unknown_names: 0,
    };
    let mut resources = ResourceChecker::new(&checker.core.limits);
    let mut broken = Vec::new();
    references::check_all(&all, definitions.iter().cloned(), checker.underneath(), &mut broken);
    let mut problems = ProblemList::from_iter(loaded.problems.into_iter().chain(broken));
    let suppliers_of_each = Suppliers::of_definitions(&all, &definitions, checker.underneath());
    let total = (definitions.len() + other_scripts.len()) as f32;
    for (index, (definition, suppliers)) in definitions.iter().zip(suppliers_of_each).enumerate() {
        scripts.definition(definition, suppliers, &mut resources);
        progress((index + 1) as f32 / total);
    }
    for (index, group) in other_scripts.iter().enumerate() {
        let suppliers = match group.owner {
            ScriptOwner::Particle if group.id.text.starts_with("minecraft:") => Suppliers::StockParticle,
            ScriptOwner::Particle => Suppliers::Particle,
            ScriptOwner::Behavior => Suppliers::Behavior,
            ScriptOwner::File => Suppliers::Known,
        };
        group.curve_variables.iter().for_each(|name| scripts.variables.write(&name.text));
        for (position, script) in group.scripts.iter().enumerate() {
            scripts.script(script, None, suppliers, group.actions.binary_search(&position).is_err());
        }
        progress((definitions.len() + index + 1) as f32 / total);
    }

    let limits = &checker.core.limits;
    problems.extend(scripts.problems.into_vec());
    problems.extend(scripts.variables.unset(&definitions, &base, limits).into_vec());
    problems.extend(resources.missing(&all, &definitions, &base, limits).into_vec());
    problems
}

/// The definitions in force that are not checked. Geometry neither sets variables nor names resources.
fn base_definitions(all: &Definitions, checked: &[Definition]) -> Vec<Definition> {
    let pack = |definition: &Definition| Arc::as_ptr(&definition.id().location.file.pack);
    let checked: HashSet<_> = checked.iter().map(pack).collect();
    (all.entities.values().cloned().map(Definition::Entity))
        .chain(all.attachables.values().cloned().map(Definition::Attachable))
        .chain(all.animations.values().cloned().map(Definition::Animation))
        .chain(all.controllers.values().cloned().map(Definition::Controller))
        .chain(all.render_controllers.values().cloned().map(Definition::RenderController))
        .filter(|definition| !checked.contains(&pack(definition)))
        .collect()
}

/// Adds what only subpacks define, so that references to it are not called broken.
fn add_alternatives(all: &mut Definitions, checked: &[Definition]) {
    fn add<T>(table: &mut Table<T>, id: &str, value: impl FnOnce() -> T) {
        if table.get(id).is_none() {
            table.insert(id, value());
        }
    }
    for definition in checked.iter().filter(|found| found.id().location.file.pack.side == Side::Resources) {
        let id = &definition.id().text;
        match definition {
            Definition::Animation(new) => add(&mut all.animations, id, || new.clone()),
            Definition::Controller(new) => add(&mut all.controllers, id, || new.clone()),
            Definition::RenderController(new) => add(&mut all.render_controllers, id, || new.clone()),
            Definition::Geometry(new) => {
                add(&mut all.geometries, id, || Arc::new(Geometry { id: new.id.clone(), bones: Vec::new() }));
            }
            Definition::Entity(_) | Definition::Attachable(_) => {}
        }
    }
}

struct ScriptChecker<'a> {
    checker: &'a Checker,
    variables: Variables,
    problems: ProblemList,
    unknown_names: usize,
}

impl ScriptChecker<'_> {
    fn definition(&mut self, definition: &Definition, suppliers: Suppliers, resources: &mut ResourceChecker) {
        let actions = values::actions(definition);
        let arrays = match definition {
            Definition::RenderController(controller) => Some(controller.molang_arrays()),
            _ => None,
        };
        definition.visit_scripts(&mut |script| {
            self.script(script, arrays.as_ref(), suppliers, !actions.contains(&Arc::as_ptr(script)));
        });
        if let (Definition::RenderController(controller), Some(arrays)) = (definition, &arrays) {
            resources.check_arrays(controller, arrays, &self.checker.core.limits, &mut self.problems);
        }
    }

    fn script(
        &mut self,
        script: &Arc<Script>,
        arrays: Option<&Arrays>,
        suppliers: Suppliers,
        value_matters: bool,
    ) {
        let Some(tree) = self.examine(script, arrays) else { return self.variables.unparsed(script) };
        let mut lint = Lint { script, tree: &tree, problems: &mut self.problems };
        if value_matters {
            values::check(&mut lint);
        }
        versions::check(&mut lint, &self.checker.core.limits);
        optimiser::check(&mut lint);
        self.variables.script(script, suppliers, &mut lint);
    }

    /// Reports what the compiler finds, and gives the tree if the script parses.
    fn examine<'s>(&mut self, script: &'s Script, arrays: Option<&Arrays>) -> Option<Tree<'s>> {
        let core = &self.checker.core;
        let options = Options::new().version(script.version).strict(self.checker.strict);
        let resolver = Resolver {
            suggests: self.unknown_names < game::SUGGESTED_NAMES,
            ..game::resolver(&core.bindings, arrays)
        };
        let mut found = Vec::new();
        let tree = examine(&script.text, &options, &resolver, &core.limits, &mut found);
        let tree = tree.map_err(|error| found.push(error)).ok();
        self.unknown_names += found
            .iter()
            .filter(|found| matches!(found.code(), Code::UnknownQuery | Code::UnknownName))
            .count();
        self.problems.extend(found.iter().map(|found| Problem::in_script(script, found)));
        tree
    }
}
