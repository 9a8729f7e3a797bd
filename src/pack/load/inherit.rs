//! Merges each geometry with the one that it inherits from, in whichever pack that is.

use std::sync::Arc;

use super::skeleton;
use crate::pack::{
    Problem, ProblemCode,
    defs::{
        Table,
        geometry::{DeclaredBone, DeclaredGeometry, Geometry},
    },
    problem::Quoted,
    problem_list::ProblemList,
};
use crate::runtime::Meter;

/// Finishes every geometry. One in a cycle, or past the bound, is refused along with its heirs.
///
/// `inheritance` counts the bytes that are inherited. Without it, many small heirs of one large
/// model would take quadratic memory.
pub(super) fn resolve(
    declared: &Table<Arc<DeclaredGeometry>>,
    inheritance: &Meter,
    problems: &mut ProblemList,
) -> Table<Arc<Geometry>> {
    let mut parents: Vec<_> =
        declared.values().map(|geometry| declared.index_of(&geometry.parent.as_ref()?.text)).collect();
    let (order, _) = skeleton::parents_first(&mut parents);
    let mut merged: Vec<Option<(Vec<DeclaredBone>, usize)>> = vec![None; declared.len()];
    let mut geometries = Table::default();
    for index in order {
        let geometry = &declared[index];
        let mut bones = Vec::new();
        if let Some(parent) = &geometry.parent {
            let location = parent.location.clone();
            let say = |fault| {
                format!(
                    "geometry {}: it inherits from {}, {fault}",
                    Quoted(&geometry.id.text),
                    Quoted(&parent.text)
                )
            };
            match parents[index].map(|parent| &merged[parent]) {
                None if declared.get(&parent.text).is_some() => {
                    problems.push(Problem::error(
                        ProblemCode::ParentCycle,
                        location,
                        say("which inherits from it; the cycle and its heirs are left out"),
                    ));
                    continue;
                }
                None => problems.push(Problem::warning(
                    ProblemCode::MissingParent,
                    location,
                    say("which no loaded pack defines"),
                )),
                Some(None) => continue,
                Some(Some((_, bytes))) if !inheritance.count(*bytes) => {
                    problems.push(Problem::error(
                        ProblemCode::LimitExceeded,
                        location,
                        say("but the stack inherits too many bones and cubes (limits `load_reserve` and `load_bytes`)"),
                    ));
                    continue;
                }
                Some(Some((inherited, _))) => bones.clone_from(inherited),
            }
        }
        merge(&mut bones, geometry, problems);
        geometries.insert(&geometry.id.text, Arc::new(skeleton::build(&geometry.id, &mut bones, problems)));
        let bytes = bones.iter().map(DeclaredBone::merged_bytes).sum();
        merged[index] = Some((bones, bytes));
    }
    geometries
}

/// Lays a geometry's own bones over the inherited ones, and over each other where names repeat.
fn merge(bones: &mut Vec<DeclaredBone>, geometry: &DeclaredGeometry, problems: &mut ProblemList) {
    let mut is_own = Table::default();
    for bone in &*bones {
        is_own.insert(&bone.name.text, false);
    }
    for own in &geometry.bones {
        match is_own.index_of(&own.name.text) {
            Some(index) => overlay(&mut bones[index], own),
            None => bones.push(own.clone()),
        }
        if is_own.insert(&own.name.text, true) == Some(true) {
            let message = format!(
                "geometry {}: two bones are named {}, and become one",
                Quoted(&geometry.id.text),
                Quoted(&own.name.text)
            );
            problems.push(Problem::warning(
                ProblemCode::DuplicateDefinition,
                own.name.location.clone(),
                message,
            ));
        }
    }
}

fn overlay(bone: &mut DeclaredBone, own: &DeclaredBone) {
    bone.name = own.name.clone();
    bone.parent = own.parent.clone().or(bone.parent.take());
    bone.pivot = own.pivot.or(bone.pivot);
    bone.rotation = own.rotation.or(bone.rotation);
    bone.bind_pose_rotation = own.bind_pose_rotation.or(bone.bind_pose_rotation);
    bone.never_render = own.never_render.or(bone.never_render);
    bone.binding = own.binding.clone().or(bone.binding.take());
    bone.inflate = own.inflate.or(bone.inflate);
    if own.reset {
        bone.cubes.clear();
    }
    bone.cubes.extend_from_slice(&own.cubes);
}
