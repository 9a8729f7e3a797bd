//! Checks the arrays of render controllers, and that entities have the resources that those name.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{
    stack::{Stack, lookups},
    vanilla::VANILLA,
};
use crate::{
    Diagnostic, Limits, Severity,
    ir::Arrays,
    pack::{
        Problem, ProblemCode,
        analysis::Parsed,
        defs::{Name, entity::Entity, render::RenderController},
        load::Analysed,
        problem::Quoted,
        problem_list::ProblemList,
        suggest,
    },
    runtime::Meter,
    syntax::{Kind, Span},
};

/// One check may splice this many times the elements that one array may have, besides those that
/// the files list. Without a bound, a few arrays that name each other would take exponential time.
const SPLICED_ARRAYS: usize = 64;

/// The lower-case name of the array that an element splices in.
fn spliced(element: &Name) -> Option<String> {
    element.text.trim().to_ascii_lowercase().strip_prefix("array.").map(str::to_owned)
}

/// What a render controller's scripts can use.
#[derive(Default)]
pub(super) struct UsedResources {
    arrays: HashSet<String>,
    /// The first mention of each, in lower case.
    resources: Vec<Name>,
}

impl UsedResources {
    pub(super) fn of(controller: &RenderController, scripts: &[Analysed<'_>]) -> Self {
        let (mut used, mut pending) = (Self::default(), Vec::new());
        for Analysed { script, analysis, .. } in scripts {
            let Some(Parsed { tree, .. }) = &analysis.parsed else { continue };
            for node in &tree.nodes {
                match node.kind {
                    Kind::Element { array, .. } => pending.push(tree.name(array).to_owned()),
                    Kind::Resource => {
                        let location = script.locate(node.span.range());
                        used.resources.push(Name { text: tree.name(node.span).into(), location });
                    }
                    _ => {}
                }
            }
        }
        while let Some(name) = pending.pop() {
            let Some(array) = controller.arrays.get(&name).filter(|_| used.arrays.insert(name)) else {
                continue;
            };
            for element in &array.elements {
                match spliced(element) {
                    Some(inner) => pending.push(inner),
                    None => used.resources.push(element.clone().lowercased()),
                }
            }
        }
        let mut seen = HashSet::new();
        used.resources.retain(|resource| seen.insert(resource.text.clone()));
        used
    }
}

/// Checks render controllers as they come, and then the entities that use them.
pub(super) struct ResourceChecker<'a> {
    limits: &'a Limits,
    /// For each render controller met so far, which it keeps so that no other gets its address.
    used: HashMap<*const RenderController, (Arc<RenderController>, UsedResources)>,
    spliced: Meter,
}

impl<'a> ResourceChecker<'a> {
    pub(super) fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            used: HashMap::new(),
            spliced: Meter::new(limits.array_elements.saturating_mul(SPLICED_ARRAYS)),
        }
    }

    pub(super) fn add(
        &mut self,
        controller: Arc<RenderController>,
        used: UsedResources,
        is_checked: bool,
        problems: &mut ProblemList,
    ) {
        if is_checked {
            self.check_arrays(&controller, &used.arrays, problems);
        }
        self.used.insert(Arc::as_ptr(&controller), (controller, used));
    }

    /// Reports faulty elements, or failing that the first array that cannot be spliced. A fault is
    /// an error only in an array that is used.
    fn check_arrays(
        &self,
        controller: &RenderController,
        used: &HashSet<String>,
        problems: &mut ProblemList,
    ) {
        let (arrays, limits, spliced_elements) = (controller.molang_arrays(), self.limits, &self.spliced);
        let problem = |array: &str, at: &Name, fault: Diagnostic| {
            let severity = if used.contains(array) { Severity::Error } else { Severity::Warning };
            let message = format!("render controller {}: {}", Quoted(&controller.id.text), fault.message());
            Problem::new(severity, ProblemCode::InvalidArray, at.location.clone(), message).with_help(
                fault.help().unwrap_or("list resources, such as `Texture.default`, and other arrays"),
            )
        };
        let (mut is_faulty, span) = (false, Span::default());
        for (name, array) in controller.arrays.iter() {
            for element in &array.elements {
                let fault = match spliced(element) {
                    Some(inner) => arrays.check(&inner, span, suggest::is_affordable(problems)).err(),
                    None => {
                        let mut alone = Arrays::default();
                        alone.insert("lone", [&*element.text]);
                        let message = || format!("{} is no resource or array", Quoted(&element.text));
                        let fault = alone.flatten("lone", span, limits, &mut 0).err();
                        fault.map(|fault| Diagnostic::error(fault.code(), span, message()))
                    }
                };
                is_faulty |= fault.is_some();
                problems.extend(fault.map(|fault| problem(name, element, fault)));
            }
        }
        if is_faulty || spliced_elements.is_spent() {
            return;
        }
        // Each element is copied, so long ones count as several.
        let elements = controller.arrays.values().flat_map(|array| &array.elements);
        let weight = elements.map(lookups).max().unwrap_or(1);
        let mut in_order: Vec<_> = controller.arrays.iter().collect();
        in_order.sort_by_key(|(name, _)| !used.contains(*name));
        for (name, array) in in_order {
            let mut visited = 0;
            let fault = arrays.flatten(name, span, limits, &mut visited).err();
            is_faulty = fault.is_some();
            problems.extend(fault.map(|fault| problem(name, &array.name, fault)));
            if !spliced_elements.count(visited.saturating_sub(array.elements.len()) * weight) {
                let message = "the arrays splice in too many elements for the rest to be checked";
                return problems.push(Problem::warning(
                    ProblemCode::LimitExceeded,
                    array.name.location.clone(),
                    message,
                ));
            }
            if is_faulty {
                return;
            }
        }
    }

    /// Reports the resources that an entity lacks, where it or its render controller is checked.
    pub(super) fn missing(self, stack: &mut Stack<'_>) {
        for entity in &stack.users.entities {
            let mut seen = HashSet::new();
            for listed in entity.render_controllers.iter().map(|listed| &listed.name) {
                let controller = stack.all.render_controllers.get(&listed.text);
                let Some(controller) = controller.filter(|&it| seen.insert(Arc::as_ptr(it))) else {
                    continue;
                };
                let is_own = stack.is_checked(&controller.id);
                let used =
                    self.used.get(&Arc::as_ptr(controller)).filter(|_| is_own || stack.is_checked(listed));
                for resource in used.iter().flat_map(|it| &it.1.resources) {
                    if !stack.affords(resource, 1) {
                        return;
                    }
                    check_resource(
                        entity,
                        listed,
                        &resource.text,
                        if is_own { resource } else { listed },
                        stack,
                    );
                }
            }
        }
    }
}

fn check_resource(entity: &Entity, controller: &Name, resource: &str, at: &Name, stack: &mut Stack<'_>) {
    let (field, table, name) = match resource.trim().split_once('.') {
        Some(("geometry", name)) => ("geometry", &entity.geometries, name),
        Some(("material", name)) => ("materials", &entity.materials, name),
        Some(("texture", name)) => ("textures", &entity.textures, name),
        _ => return,
    };
    if table.get(name).is_none()
        && !(stack.may_be_partial(entity) && VANILLA.has_short_name(&entity.id.text, name))
    {
        let [controller, resource, id] = [&*controller.text, resource, &entity.id.text].map(Quoted);
        let file = Quoted(&entity.id.location.file.name);
        let message =
            format!("render controller {controller}: it names {resource}, which {id} in {file} lacks");
        let help = stack
            .spelling(name, table.keys())
            .unwrap_or_else(|| format!("add {} to the entity's `{field}`", Quoted(name)));
        stack.warn(ProblemCode::MissingResource, at, message, help);
    }
}
