//! Corrects the findings that follow from something else: a parent that the game has, or a file that is not JSON.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{parts::MOST_ANCESTORS, vanilla::VANILLA};
use crate::pack::{
    Problem, ProblemCode,
    defs::{Definition, Definitions, Name, fold},
    file::Location,
    known::NameKind,
    problem::Quoted,
    suggest::SUGGESTED_PROBLEMS,
};

/// Drops the missing parents of the geometries that descend from one of the game's that was not loaded.
pub(super) fn forgive_vanilla_parents(
    all: &Definitions,
    checked: &[Definition],
    problems: &mut Vec<Problem>,
) {
    let heirs = checked.iter().filter_map(|it| match it {
        Definition::Geometry(heir) => Some((heir, heir.parent.as_ref()?)),
        _ => None,
    });
    let parents = HashMap::<_, _>::from_iter(
        heirs.clone().map(|(heir, parent)| (fold(&heir.declared.id.text), parent)),
    );
    let is_unloaded =
        |id: &Name| all.geometries.get(&id.text).is_none() && VANILLA.has(NameKind::Geometry, &id.text);
    let place = |at: &Location| (Arc::as_ptr(&at.file), at.range.start);
    let mut forgiven = HashSet::new();
    for (heir, parent) in heirs {
        let ancestors = std::iter::successors(Some(parent), |id| parents.get(&fold(&id.text)).copied());
        if ancestors.take(MOST_ANCESTORS).any(is_unloaded) {
            let of_bones = heir.declared.get().bones.iter().filter_map(|bone| bone.parent.as_ref());
            forgiven.extend(of_bones.chain([parent]).map(|name| place(&name.location)));
        }
    }
    problems.retain(|it| {
        it.code() != ProblemCode::MissingParent
            || it.location().is_none_or(|at| !forgiven.contains(&place(at)))
    });
}

/// Where a missing identifier stands in a file that is not JSON, says so in place of other advice.
pub(super) fn blame_broken_files(problems: &mut [Problem]) {
    use ProblemCode::*;
    /// Each name is looked for in this much of those files.
    const MOST_BYTES: usize = 1 << 22;
    let broken = problems.iter().filter(|it| it.code() == InvalidJson).filter_map(|it| it.location());
    let mut bytes = 0;
    let files = Vec::from_iter(broken.map(|at| at.file.clone()).take_while(|file| {
        bytes += file.text.len() + 1024;
        bytes < MOST_BYTES
    }));
    let is_missing = |it: &&mut Problem| {
        matches!(it.code(), MissingAnimation | MissingGeometry | MissingRenderController | MissingParticle)
    };
    for problem in problems.iter_mut().filter(is_missing).take(SUGGESTED_PROBLEMS) {
        let name = problem.location().and_then(|at| at.file.text.get(at.range.clone()));
        let Some(id) = name.filter(|name| name.contains(['.', ':'])).map(|id| format!("\"{id}\"")) else {
            continue;
        };
        if let Some(file) = files.iter().find(|file| file.text.contains(&id)) {
            *problem = problem
                .clone()
                .with_help(format!("mend {}, which has it and is not valid JSON", Quoted(&file.name)));
        }
    }
}
