//! Finishes geometries, with the bind poses of those that they replace, and the bones of those that they
//! inherit from, in whichever pack that is.

use std::sync::{Arc, OnceLock};

use super::{bind_poses::BindPoses, skeleton};
use crate::pack::{
    Problem, ProblemCode,
    defs::{
        Name, Table,
        geometry::{DeclaredGeometry, Geometry, GeometrySource},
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
        &self.source.declared.id
    }

    /// The size of its text.
    pub(crate) fn bytes(&self) -> usize {
        self.source.declared.bytes()
    }

    pub(crate) fn get(&self) -> &Arc<Geometry> {
        self.finished.get_or_init(|| {
            // Loading has reported its problems.
            let problems = &mut ProblemList::default();
            Arc::new(skeleton::build(
                self.id(),
                &mut self.merged(DeclaredGeometry::default(), problems),
                problems,
            ))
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

    /// Itself, laid over its parent.
    fn merged(&self, mut merged: DeclaredGeometry, problems: &mut ProblemList) -> DeclaredGeometry {
        let mut own = Arc::unwrap_or_clone(self.source.declared.peek());
        for bone in own
            .bones
            .iter_mut()
            .filter(|bone| bone.bind_pose_rotation.is_none() && !self.inherited.is_empty())
        {
            bone.bind_pose_rotation = self.inherited.get(&*bone.name.bone_key()).copied();
        }
        skeleton::merge(self.id(), &mut merged.bones, own.bones, problems);
        DeclaredGeometry { description: own.description.or(merged.description), ..merged }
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
    let parent_of = |geometry: &StoredGeometry| {
        let parent = geometry.source.parent.as_ref()?;
        let in_own_file = || stored.index_of(&format!("{}#{}", parent.location.file.name, parent.text));
        stored.index_of(&parent.text).or_else(|| parent.is_java().then(in_own_file)?)
    };
    let mut parents: Vec<_> = stored.values().map(parent_of).collect();
    let (order, _) = skeleton::parents_first(&mut parents);
    let (mut has_heir, mut is_refused) = (vec![false; stored.len()], vec![false; stored.len()]);
    parents.iter().flatten().for_each(|&parent| has_heir[parent] = true);
    let mut merged: Vec<Option<(DeclaredGeometry, usize)>> = vec![None; stored.len()];
    for index in order {
        let geometry = &stored[index];
        let whole = match &geometry.source.parent {
            None if !has_heir[index] => continue,
            None => {
                let problems = &mut ProblemList::default();
                let mut whole = geometry.merged(DeclaredGeometry::default(), problems);
                skeleton::link(geometry.id(), &mut whole.bones, problems);
                whole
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
                        Ok(DeclaredGeometry::default())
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
                let mut whole = geometry.merged(inherited, problems);
                geometry
                    .finished
                    .get_or_init(|| Arc::new(skeleton::build(geometry.id(), &mut whole, problems)));
                whole
            }
        };
        let bytes = whole.merged_bytes();
        merged[index] = has_heir[index].then_some((whole, bytes));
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
