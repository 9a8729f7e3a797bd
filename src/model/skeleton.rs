//! All the bones of an entity type's models, and the models that are built on them.

use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::{Bone, Model, NEUTRAL, ROOT, to_model_space};
use crate::pack::defs::{Name, fold, geometry::Geometry};

#[derive(Debug, Default)]
pub(crate) struct Skeleton {
    /// By lower-case name.
    pub bones: IndexSet<Arc<str>, foldhash::fast::RandomState>,
    /// The places in `bones` of those of a Java mod, by their names as written.
    by_written_name: HashMap<Arc<str>, usize>,
    /// Never empty. The first is the default.
    pub models: Vec<Model>,
}

impl Skeleton {
    /// The index of the bone that an animation or a geometry calls `name`.
    pub fn find(&self, name: &Name) -> Option<usize> {
        match name.is_java() && !self.by_written_name.is_empty() {
            true => self.by_written_name.get(&name.text).copied(),
            false => self.bones.get_index_of(&*fold(&name.text)),
        }
    }

    /// The same, for a bone that is added if it is new.
    pub fn add_bone(&mut self, name: &Name) -> usize {
        let lowered = name.clone().lowercased().text;
        if !name.is_java() {
            return self.bones.insert_full(lowered).0;
        }
        *self.by_written_name.entry(name.text.clone()).or_insert_with(|| {
            // A name that is taken in both spellings gets a number.
            let spellings =
                [lowered, name.text.clone(), format!("{}#{}", name.text, self.bones.len()).into()];
            let free = spellings.iter().find(|it| !self.bones.contains(*it)).unwrap_or(&spellings[2]);
            self.bones.insert_full(free.clone()).0
        })
    }

    /// Adds a model, which is empty if its geometry is missing.
    pub fn add_model(&mut self, id: Arc<str>, geometry: Option<&Arc<Geometry>>) {
        let (index, geometry) = (self.models.len(), geometry.cloned().unwrap_or_default());
        let model = model(id, index, geometry, |name| {
            let index = self.add_bone(name);
            (index, self.bones[index].clone())
        });
        self.models.push(model);
    }

    /// Works out the rest poses, once every bone is known.
    pub fn finish(&mut self) {
        let mut default = vec![NEUTRAL; self.bones.len()];
        for bone in self.models.iter().rev().flat_map(|model| &model.bones) {
            default[bone.index] = bone.rest;
        }
        let shared: Arc<[f32]> = default.as_flattened().into();
        self.models.iter_mut().for_each(|model| model.share_rest(&shared));
    }

    /// A model that takes the place of the one at `index` for some entities.
    pub fn replacement(&self, index: usize, id: Arc<str>, geometry: Arc<Geometry>) -> Model {
        let mut unknown = self.bones.len()..;
        let mut model = model(id, index, geometry, |name| match self.find(name) {
            Some(index) => (index, self.bones[index].clone()),
            None => (unknown.next().unwrap_or_default(), name.clone().lowercased().text),
        });
        model.share_rest(&self.models[0].rest);
        model
    }
}

/// `place` gives a bone's index in the type, and its name there.
fn model(
    id: Arc<str>,
    index: usize,
    geometry: Arc<Geometry>,
    mut place: impl FnMut(&Name) -> (usize, Arc<str>),
) -> Model {
    let bones = geometry.bones.iter().enumerate().map(|(position, bone)| {
        let mut rest = NEUTRAL;
        (bone.pivot - bone.parent.map_or(ROOT, |parent| geometry.bones[parent].pivot))
            .write_to_slice(&mut rest);
        bone.rotation.write_to_slice(&mut rest[3..]);
        let (index, name) = place(&bone.name);
        Bone {
            index,
            parent: bone.parent,
            // Files often hold `-0`. Frames rely on there being no negative zero.
            rest: rest.map(|channel| channel + 0.0),
            pivot: to_model_space(bone.pivot),
            geometry: geometry.clone(),
            position,
            name,
            matched_rules: OnceLock::new(),
        }
    });
    let (bones, (rest, exceptions, mesh, extent, names)) = (bones.collect(), Default::default());
    Model { id, index, geometry, bones, rest, exceptions, mesh, extent, names }
}

impl Model {
    fn share_rest(&mut self, shared: &Arc<[f32]>) {
        let (Model { bones, rest, exceptions, .. }, default) = (self, shared.as_chunks().0);
        *rest = shared.clone();
        // Of two bones with one index, the later counts.
        exceptions.extend((0..bones.len()).rev());
        crate::sort::by_key(exceptions, |&at| bones[at].index);
        exceptions.dedup_by_key(|at| bones[*at].index);
        exceptions
            .retain(|&at| default.get(bones[at].index).is_some_and(|default| bones[at].rest != *default));
    }
}

/// A model's bones and locators, by lower-case name.
#[derive(Debug)]
pub(super) struct Names {
    bones: HashMap<Box<str>, usize>,
    /// Each with its bone, and its place there.
    locators: HashMap<Box<str>, (usize, usize)>,
}

/// It allocates nothing for a name of a usual length, as frames ask.
fn in_any_case<T: Copy>(by_lower_case: &HashMap<Box<str>, T>, name: &str) -> Option<T> {
    let lowered: smallvec::SmallVec<u8, 64> = name.bytes().map(|byte| byte.to_ascii_lowercase()).collect();
    by_lower_case.get(str::from_utf8(&lowered).ok()?).copied()
}

impl Names {
    pub(super) fn of(model: &Model) -> Self {
        let bones = || model.geometry.bones.iter().enumerate();
        let locators = bones().flat_map(|(bone, it)| {
            it.fittings
                .locators
                .iter()
                .enumerate()
                .map(move |(at, locator)| (fold(&locator.name).into(), (bone, at)))
        });
        Self {
            bones: bones().map(|(at, bone)| (fold(&bone.name.text).into(), at)).collect(),
            locators: locators.collect(),
        }
    }

    pub(super) fn bone(&self, name: &str) -> Option<usize> {
        in_any_case(&self.bones, name)
    }

    pub(super) fn locator(&self, name: &str) -> Option<(usize, usize)> {
        in_any_case(&self.locators, name)
    }
}
