//! Orders the nodes of a forest parents first, and turns declared bones into a finished skeleton.

use crate::pack::{
    Problem, ProblemCode,
    defs::{
        Name, Table,
        geometry::{Bone, Cube, DeclaredBone, Geometry},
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

/// Links bones to their parents. A bone whose parent is missing, or closes a cycle, becomes a root,
/// and loses that parent in `declared` too so that heirs do not report it again.
pub(super) fn build(id: &Name, declared: &mut [DeclaredBone], problems: &mut ProblemList) -> Geometry {
    let mut names = Table::default();
    for bone in &*declared {
        names.insert(&bone.name.text, ());
    }
    let mut orphan = |bone: &mut DeclaredBone, code, fault: &str| {
        if let Some(parent) = bone.parent.take() {
            let (id, name, parent_name) = (Quoted(&id.text), Quoted(&bone.name.text), Quoted(&parent.text));
            let message =
                format!("geometry {id}, bone {name}: its parent {parent_name} {fault}, so it becomes a root");
            problems.push(Problem::warning(code, parent.location, message));
        }
    };
    let mut parents: Vec<_> =
        declared.iter().map(|bone| names.index_of(&bone.parent.as_ref()?.text)).collect();
    for (bone, _) in declared.iter_mut().zip(&parents).filter(|(_, parent)| parent.is_none()) {
        orphan(bone, ProblemCode::MissingParent, "does not exist");
    }
    let (order, cut) = parents_first(&mut parents);
    for index in cut {
        orphan(&mut declared[index], ProblemCode::ParentCycle, "closes a cycle");
    }
    let mut new_index = vec![0; order.len()];
    for (new, &old) in order.iter().enumerate() {
        new_index[old] = new;
    }
    let bones = order.iter().map(|&old| finish(&declared[old], parents[old].map(|parent| new_index[parent])));
    Geometry { id: id.clone(), bones: bones.collect() }
}

fn finish(bone: &DeclaredBone, parent: Option<usize>) -> Bone {
    let cubes = bone.cubes.iter().map(|cube| Cube {
        origin: cube.origin,
        size: cube.size,
        inflate: cube.inflate.or(bone.inflate).unwrap_or(0.0),
        pivot: cube.pivot.unwrap_or(cube.origin + cube.size / 2.0),
        rotation: cube.rotation,
    });
    Bone {
        name: bone.name.clone().lowercased(),
        written_name: bone.name.text.clone(),
        parent,
        pivot: bone.pivot.unwrap_or_default(),
        rotation: bone.rotation.unwrap_or_default(),
        bind_pose_rotation: bone.bind_pose_rotation.unwrap_or_default(),
        never_render: bone.never_render.unwrap_or(false),
        binding: bone.binding.clone(),
        cubes: cubes.collect(),
    }
}
