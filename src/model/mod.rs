//! An entity type's bones, and the models that are built on them.

mod matrices;
pub(crate) mod rotation;

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Mat3A, Mat4, Vec3, Vec3A, Vec4};
use hashbrown::HashMap;
use indexmap::IndexSet;

use self::rotation::rotate;
use crate::pack::defs::{Name, fold, geometry};

/// Numbers in a pose for each bone: position, rotation and scale, each along X, Y and Z.
pub const CHANNELS_PER_BONE: usize = 9;

/// Where a root bone's position is measured from.
const ROOT: Vec3 = Vec3::new(0.0, 24.0, 0.0);

/// The channels of a bone that no geometry places.
pub(crate) const NEUTRAL: [f32; CHANNELS_PER_BONE] = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0];

/// A point of a pack's files in model space, whose X axis points the other way.
fn to_model_space(point: Vec3) -> Vec3 {
    Vec3::new(-point.x, point.y, point.z)
}

fn rotation_about(pivot: Vec3, degrees: Vec3) -> Affine3A {
    let [x, y, z] = rotate([Vec4::X, Vec4::Y, Vec4::Z], degrees.extend(0.0)).map(Vec3A::from_vec4);
    let (matrix3, pivot) = (Mat3A::from_cols(x, y, z), Vec3A::from(to_model_space(pivot)));
    Affine3A { matrix3, translation: pivot - matrix3 * pivot }
}

/// A bone of one [`Model`].
#[derive(Debug)]
pub struct Bone {
    pub(crate) index: usize,
    parent: Option<usize>,
    rest: [f32; CHANNELS_PER_BONE],
    /// What takes the pivot to the origin, as a point.
    from_pivot: Vec4,
    geometry: Arc<geometry::Geometry>,
    position: usize,
    name: Arc<str>,
    /// For each list of rules of its type's render controllers, the last one that matches it.
    pub(crate) matched_rules: OnceLock<Box<[Option<u32>]>>,
}

impl Bone {
    pub(crate) fn definition(&self) -> &geometry::Bone {
        &self.geometry.bones[self.position]
    }

    /// Its place in [`EntityType::bones`](crate::pack::EntityType::bones), and so in a pose.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its name, as its type lists it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its parent's place in [`Model::bones`].
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// The point that it turns about, in model space.
    pub fn pivot(&self) -> Vec3 {
        to_model_space(self.definition().pivot)
    }

    /// The boxes that are drawn for it. Each matrix takes the cube from (0, 0, 0) to (1, 1, 1) to
    /// model space, before the bone is posed. A `neverRender` bone has none.
    pub fn cubes(&self) -> impl Iterator<Item = Mat4> {
        let bone = self.definition();
        let bind_pose = rotation_about(bone.pivot, bone.bind_pose_rotation);
        bone.cubes.iter().filter(|_| !bone.never_render).map(move |cube| {
            let corner = to_model_space(cube.origin + Vec3::X * cube.size.x) - cube.inflate;
            let placed =
                Affine3A::from_translation(corner) * Affine3A::from_scale(cube.size + 2.0 * cube.inflate);
            (bind_pose * rotation_about(cube.pivot, cube.rotation) * placed).into()
        })
    }
}

/// One of an entity type's geometries.
#[derive(Debug)]
pub struct Model {
    id: Arc<str>,
    index: usize,
    pub(crate) bones: Vec<Bone>,
    /// The type's default rest pose, which all its models share: each bone rests as in the first
    /// model that has it.
    pub(crate) rest: Arc<[f32]>,
    /// The places in `bones` of those that rest otherwise in this model, in order of their indices.
    exceptions: Vec<usize>,
}

impl Model {
    /// The identifier, such as `geometry.pig.v3`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its place in [`EntityType::models`](crate::pack::EntityType::models), to find its mesh by.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its bones, parents before children. A geometry that the packs lack has none.
    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// The index and channels of each bone whose rest pose differs from the default.
    pub(crate) fn own_rest(&self) -> impl Iterator<Item = (usize, &[f32; CHANNELS_PER_BONE])> {
        self.exceptions.iter().map(|&at| (self.bones[at].index, &self.bones[at].rest))
    }

    /// The rest pose of any bone of the type, when this model is the body.
    #[inline]
    pub(crate) fn rest_of(&self, index: usize) -> &[f32; CHANNELS_PER_BONE] {
        match self.exceptions.binary_search_by_key(&index, |&at| self.bones[at].index) {
            Ok(found) => &self.bones[self.exceptions[found]].rest,
            Err(_) => &self.rest.as_chunks().0[index],
        }
    }
}

/// All the bones of an entity type's models, by lower-case name.
#[derive(Debug, Default)]
pub(crate) struct Skeleton {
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
    pub fn add_model(&mut self, id: Arc<str>, geometry: Option<&Arc<geometry::Geometry>>) {
        let bones = geometry
            .iter()
            .flat_map(|&geometry| geometry.bones.iter().enumerate().map(move |bone| (geometry, bone)));
        let bones = bones.map(|(geometry, (position, bone))| {
            let mut rest = NEUTRAL;
            (bone.pivot - bone.parent.map_or(ROOT, |parent| geometry.bones[parent].pivot))
                .write_to_slice(&mut rest);
            bone.rotation.write_to_slice(&mut rest[3..]);
            // Files often hold `-0`. Frames rely on there being no negative zero.
            let rest = rest.map(|channel| channel + 0.0);
            let index = self.add_bone(&bone.name);
            let (name, matched_rules) = (self.bones[index].clone(), OnceLock::new());
            let from_pivot = (-to_model_space(bone.pivot)).extend(1.0);
            Bone {
                index,
                parent: bone.parent,
                rest,
                from_pivot,
                geometry: geometry.clone(),
                position,
                name,
                matched_rules,
            }
        });
        let (bones, index) = (bones.collect(), self.models.len());
        self.models.push(Model { id, index, bones, rest: Arc::default(), exceptions: Vec::new() });
    }

    /// Works out the rest poses, once every bone is known.
    pub fn finish(&mut self) {
        let mut default = vec![NEUTRAL; self.bones.len()];
        for bone in self.models.iter().rev().flat_map(|model| &model.bones) {
            default[bone.index] = bone.rest;
        }
        let shared: Arc<[f32]> = default.as_flattened().into();
        for Model { bones, rest, exceptions, .. } in &mut self.models {
            *rest = shared.clone();
            // Of two bones with one name, the later counts.
            exceptions.extend((0..bones.len()).rev());
            exceptions.sort_by_key(|&at| bones[at].index);
            exceptions.dedup_by_key(|at| bones[*at].index);
            exceptions.retain(|&at| bones[at].rest != default[bones[at].index]);
        }
    }
}
