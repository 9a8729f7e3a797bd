//! Finishes geometries, with the bind poses of those that they replace, and the bones of those that they
//! inherit from, in whichever pack that is.

use std::sync::{Arc, OnceLock};

use super::{bind_poses::BindPoses, skeleton};
use crate::pack::{
    Problem, ProblemCode,
    defs::{
        Name, Table,
        geometry::{DeclaredBone, Geometry, GeometrySource},
    },
    problem::Quoted,
    problem_list::ProblemList,
};
use crate::runtime::Meter;

/// A geometry in force. An heir is finished by loading, and any other when it is first needed.
#[derive(Debug)]
pub(crate) struct StoredGeometry {
    source: Arc<GeometrySource>,
    /// Those of the geometries underneath.
    inherited: BindPoses,
    finished: OnceLock<Arc<Geometry>>,
}

impl StoredGeometry {
    pub(super) fn new(source: Arc<GeometrySource>, inherited: BindPoses) -> Self {
        Self { source, inherited, finished: OnceLock::new() }
    }

    pub(crate) fn id(&self) -> &Name {
        &self.source.bones.id
    }

    /// The size of its text.
    pub(crate) fn bytes(&self) -> usize {
        self.source.bones.bytes()
    }

    pub(crate) fn get(&self) -> &Arc<Geometry> {
        self.finished.get_or_init(|| {
            // Loading has reported its problems.
            let problems = &mut ProblemList::default();
            Arc::new(skeleton::build(self.id(), &mut self.merged(Vec::new(), problems), problems))
        })
    }

    /// Gives up the bind poses that the geometry `new`, which replaces it, starts from.
    pub(super) fn bind_poses_for(&mut self, new: &Name) -> BindPoses {
        let mut poses = std::mem::take(&mut self.inherited);
        if !Arc::ptr_eq(&self.id().location.file.pack, &new.location.file.pack) {
            poses.extend(self.source.bind_poses.iter().cloned());
        }
        poses
    }

    /// Its bones, laid over those of its parent.
    fn merged(&self, mut bones: Vec<DeclaredBone>, problems: &mut ProblemList) -> Vec<DeclaredBone> {
        let mut own = Arc::unwrap_or_clone(self.source.bones.peek());
        for bone in
            own.iter_mut().filter(|bone| bone.bind_pose_rotation.is_none() && !self.inherited.is_empty())
        {
            bone.bind_pose_rotation = self.inherited.get(&*bone.name.bone_key()).copied();
        }
        skeleton::merge(self.id(), &mut bones, own, problems);
        bones
    }
}

/// Finishes every heir. One in a cycle, or past the bound, is refused along with its own heirs.
///
/// `inheritance` counts the bytes that are inherited. Without it, many small heirs of one large
/// model would take quadratic memory.
pub(super) fn resolve(
    stored: Table<StoredGeometry>,
    inheritance: &Meter,
    problems: &mut ProblemList,
) -> Table<Arc<StoredGeometry>> {
    let parent_of = |geometry: &StoredGeometry| stored.index_of(&geometry.source.parent.as_ref()?.text);
    let mut parents: Vec<_> = stored.values().map(parent_of).collect();
    let (order, _) = skeleton::parents_first(&mut parents);
    let (mut has_heir, mut is_refused) = (vec![false; stored.len()], vec![false; stored.len()]);
    parents.iter().flatten().for_each(|&parent| has_heir[parent] = true);
    let mut merged: Vec<Option<(Vec<DeclaredBone>, usize)>> = vec![None; stored.len()];
    for index in order {
        let geometry = &stored[index];
        let bones = match &geometry.source.parent {
            None if !has_heir[index] => continue,
            None => {
                let (problems, mut bones) = (&mut ProblemList::default(), Vec::new());
                bones = geometry.merged(bones, problems);
                skeleton::link(geometry.id(), &mut bones, problems);
                bones
            }
            Some(parent) => {
                let say = |fault| {
                    let [id, parent] = [geometry.id(), parent].map(|name| Quoted(&name.text));
                    format!("geometry {id}: it inherits from {parent}, {fault}")
                };
                let error = |code, fault| Some(Problem::error(code, parent.location.clone(), say(fault)));
                let inherited = match parents[index].map(|parent| &merged[parent]) {
                    None if stored.get(&parent.text).is_some() => Err(error(
                        ProblemCode::ParentCycle,
                        "which inherits from it; the cycle and its heirs are left out",
                    )),
                    None => {
                        let message = say("which no loaded pack defines");
                        problems.push(Problem::warning(
                            ProblemCode::MissingParent,
                            parent.location.clone(),
                            message,
                        ));
                        Ok(Vec::new())
                    }
                    Some(None) => Err(None),
                    Some(Some((_, bytes))) if !inheritance.count(*bytes) => Err(error(
                        ProblemCode::LimitExceeded,
                        "but the stack inherits too many bones and cubes (limits `load_reserve` and `load_bytes`)",
                    )),
                    Some(Some((inherited, _))) => Ok(inherited.clone()),
                };
                let Ok(inherited) = inherited.map_err(|problem| problems.extend(problem)) else {
                    is_refused[index] = true;
                    continue;
                };
                let mut bones = geometry.merged(inherited, problems);
                geometry
                    .finished
                    .get_or_init(|| Arc::new(skeleton::build(geometry.id(), &mut bones, problems)));
                bones
            }
        };
        let bytes = bones.iter().map(DeclaredBone::merged_bytes).sum();
        merged[index] = has_heir[index].then_some((bones, bytes));
    }
    let mut geometries = Table::default();
    for (geometry, _) in stored.into_values().zip(is_refused).filter(|(_, is_refused)| !is_refused) {
        let (id, geometry) = (geometry.id().clone(), Arc::new(geometry));
        if let Some(key) = id.key_in_file() {
            geometries.insert(key, geometry.clone());
        }
        geometries.insert(&id.text, geometry);
    }
    geometries
}
