//! Orders the nodes of a forest parents first, and turns declared bones into a finished skeleton.

use hashbrown::{HashMap, HashSet};

use super::dragon;
use crate::pack::{
    Problem, ProblemCode,
    defs::{
        Name,
        geometry::{Bone, Cube, DeclaredBone, DeclaredGeometry, Geometry, GeometrySource},
    },
    problem::Quoted,
    problem_list::ProblemList,
};

/// Every node's index, parents first and otherwise in order. Each cycle is broken by clearing the
/// parent of one node in it; those nodes are returned second.
pub(super) fn parents_first(parents: &mut [Option<usize>]) -> (Vec<usize>, Vec<usize>) {
    // For each node, the start of the climb that first reached it.
    let mut reached_from = vec![None; parents.len()];
    let (mut order, mut cut) = (Vec::with_capacity(parents.len()), Vec::new());
    for start in 0..parents.len() {
        let placed = order.len();
        let mut next = Some(start).filter(|&start| reached_from[start].is_none());
        while let Some(node) = next {
            reached_from[node] = Some(start);
            order.push(node);
            if parents[node].is_some_and(|parent| reached_from[parent] == Some(start)) {
                parents[node] = None;
                cut.push(node);
            }
            next = parents[node].filter(|&parent| reached_from[parent].is_none());
        }
        order[placed..].reverse();
    }
    (order, cut)
}

/// Reports the problems of a geometry that inherits from none.
pub(super) fn check(source: &GeometrySource, problems: &mut ProblemList) {
    let (id, bones, mut seen) = (&source.declared.id, &source.declared.get().bones, HashSet::new());
    let is_in_order = |bone| {
        let DeclaredBone { name, parent, .. } = bone as &DeclaredBone;
        parent.as_ref().is_none_or(|parent| seen.contains(&parent.bone_key())) && seen.insert(name.bone_key())
    };
    if source.parent.is_none() && !bones.iter().all(is_in_order) {
        let mut merged = Vec::new();
        merge(id, &mut merged, bones.to_vec(), problems);
        link(id, &mut merged, problems);
    }
}

/// Lays a geometry's own bones over the inherited ones, and over each other where names repeat.
pub(super) fn merge(
    id: &Name,
    bones: &mut Vec<DeclaredBone>,
    own: Vec<DeclaredBone>,
    problems: &mut ProblemList,
) {
    // Each bone's index, and whether the geometry has given it.
    let inherited =
        bones.iter().enumerate().map(|(index, bone)| (bone.name.bone_key().into_owned(), (index, false)));
    let mut known: HashMap<_, _> = inherited.collect();
    for bone in own {
        let (index, is_own) = known.entry(bone.name.bone_key().into_owned()).or_insert((bones.len(), false));
        if std::mem::replace(is_own, true) {
            let [id, name] = [id, &bone.name].map(|name| Quoted(&name.text));
            let message = format!("geometry {id}: two bones are named {name}, and become one");
            problems.push(Problem::warning(
                ProblemCode::DuplicateDefinition,
                bone.name.location.clone(),
                message,
            ));
        }
        match bones.get_mut(*index) {
            Some(earlier) => overlay(earlier, bone),
            None => bones.push(bone),
        }
    }
}

fn overlay(bone: &mut DeclaredBone, mut own: DeclaredBone) {
    bone.name = own.name;
    bone.parent = own.parent.or(bone.parent.take());
    bone.pivot = own.pivot.or(bone.pivot);
    bone.rotation = own.rotation.or(bone.rotation);
    bone.bind_pose_rotation = own.bind_pose_rotation.or(bone.bind_pose_rotation);
    bone.never_render = own.never_render.or(bone.never_render);
    bone.binding = own.binding.or(bone.binding.take());
    bone.inflate = own.inflate.or(bone.inflate);
    bone.mirror = own.mirror.or(bone.mirror);
    let fittings = &mut bone.fittings;
    if own.reset {
        (bone.cubes, fittings.poly_mesh, fittings.texture_meshes) = Default::default();
    }
    fittings.poly_mesh = own.fittings.poly_mesh.or(fittings.poly_mesh.take());
    fittings.texture_meshes.append(&mut own.fittings.texture_meshes);
    fittings.locators.append(&mut own.fittings.locators);
    bone.cubes.append(&mut own.cubes);
}

/// Gives the bones' indices with parents first, and each one's parent. A bone whose parent is missing, or
/// closes a cycle, becomes a root, and loses that parent in `declared` so that heirs do not report it again.
pub(super) fn link(
    id: &Name,
    declared: &mut [DeclaredBone],
    problems: &mut ProblemList,
) -> (Vec<usize>, Vec<Option<usize>>) {
    let mut orphan = |bone: &mut DeclaredBone, code, fault: &str| {
        if let Some(parent) = bone.parent.take() {
            let (id, name, parent_name) = (Quoted(&id.text), Quoted(&bone.name.text), Quoted(&parent.text));
            let message =
                format!("geometry {id}, bone {name}: its parent {parent_name} {fault}, so it becomes a root");
            problems.push(Problem::warning(code, parent.location, message));
        }
    };
    let mut parents: Vec<_> = {
        let indices: HashMap<_, _> = declared.iter().map(|bone| bone.name.bone_key()).zip(0..).collect();
        declared.iter().map(|bone| indices.get(&bone.parent.as_ref()?.bone_key()).copied()).collect()
    };
    for (bone, _) in declared.iter_mut().zip(&parents).filter(|(_, parent)| parent.is_none()) {
        orphan(bone, ProblemCode::MissingParent, "does not exist");
    }
    let (order, cut) = parents_first(&mut parents);
    for index in cut {
        orphan(&mut declared[index], ProblemCode::ParentCycle, "closes a cycle");
    }
    (order, parents)
}

pub(super) fn build(id: &Name, geometry: &mut DeclaredGeometry, problems: &mut ProblemList) -> Geometry {
    let declared = &mut geometry.bones;
    dragon::assemble(id, declared);
    let (order, parents) = link(id, declared, problems);
    let mut new_index = vec![0; order.len()];
    for (new, &old) in order.iter().enumerate() {
        new_index[old] = new;
    }
    let bones = order.iter().map(|&old| finish(&declared[old], parents[old].map(|parent| new_index[parent])));
    Geometry { description: geometry.description, bones: bones.collect() }
}

fn finish(bone: &DeclaredBone, parent: Option<usize>) -> Bone {
    let cubes = bone.cubes.iter().map(|cube| Cube {
        origin: cube.origin,
        size: cube.size,
        inflate: cube.inflate.or(bone.inflate).unwrap_or(0.0),
        mirror: cube.mirror.or(bone.mirror).unwrap_or(false),
        uv: cube.uv.clone(),
        pivot: cube.pivot.unwrap_or(cube.origin + cube.size / 2.0),
        rotation: cube.rotation,
    });
    Bone {
        name: bone.name.clone(),
        parent,
        pivot: bone.pivot.unwrap_or_default(),
        rotation: bone.rotation.unwrap_or_default(),
        bind_pose_rotation: bone.bind_pose_rotation.unwrap_or_default(),
        never_render: bone.never_render.unwrap_or(false),
        binding: bone.binding.clone(),
        cubes: cubes.collect(),
        fittings: bone.fittings.clone(),
    }
}
