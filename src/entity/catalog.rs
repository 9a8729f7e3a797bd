//! Dense numbers for the textures and materials of a stack, so that a renderer needs no look-up by name.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::Resources;
use crate::Access;
use crate::model::Material;
use crate::pack::defs::{Definitions, render::ResourceKind};
use crate::pack::{Problem, TextureFile};

/// A texture's place in [`Resources::texture_paths`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureId(pub u32);

/// A material's place in [`Resources::materials`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(pub u32);

/// A pack's material inherits through no more than this many of the packs' own.
pub(super) const MOST_ANCESTORS: usize = 32;

/// All that the entities and attachables of a stack name.
pub(super) struct Catalog {
    textures: IndexSet<Arc<str>, foldhash::fast::RandomState>,
    materials: IndexMap<Arc<str>, Material, foldhash::fast::RandomState>,
}

impl Catalog {
    pub fn new(all: &Definitions) -> Self {
        let entities = || all.entities.values().chain(all.attachables.values());
        let named = entities().flat_map(|entity| entity.textures.values()).map(|path| path.text.clone());
        let mut textures: IndexSet<_, _> = named.collect();
        let for_babies: Vec<_> =
            textures.iter().filter_map(|path| super::attach::baby_texture(path)).collect();
        textures.extend(for_babies.into_iter().map(Arc::from));
        let mut materials = IndexMap::default();
        for name in entities().flat_map(|entity| entity.materials.values()) {
            materials.entry(name.text.clone()).or_insert_with(|| material(all, &name.text, MOST_ANCESTORS));
        }
        Self { textures, materials }
    }

    /// The place of a texture or material that an entity names.
    pub fn number(&self, kind: ResourceKind, name: &str) -> u32 {
        let place = match kind {
            ResourceKind::Material => self.materials.get_index_of(name),
            _ => self.textures.get_index_of(name),
        };
        place.unwrap_or_default() as u32
    }

    pub fn material(&self, MaterialId(id): MaterialId) -> Material {
        self.materials[id as usize]
    }
}

pub(super) fn material(all: &Definitions, name: &str, ancestors: usize) -> Material {
    match all.materials.get(name).filter(|_| ancestors > 0) {
        Some(declared) => {
            material(all, declared.parent.as_deref().unwrap_or("entity"), ancestors - 1).changed_by(declared)
        }
        None => Material::named(name),
    }
}

impl<W, A: Access<W>> Resources<W, A> {
    /// The path of every texture that an entity or attachable names, by [`TextureId`].
    pub fn texture_paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.packs.catalog().textures.iter().map(|path| &**path)
    }

    /// The name of every material that an entity or attachable names, and what it does, by [`MaterialId`].
    pub fn materials(&self) -> impl ExactSizeIterator<Item = (&str, Material)> {
        self.packs.catalog().materials.iter().map(|(name, &material)| (&**name, material))
    }

    /// Reads the image at a path, such as `textures/entity/pig/pig`, from the highest pack that has it.
    /// Letter case does not count, and the extensions are tried in the game's order.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or passes a [limit](crate::Limits::file_bytes).
    pub fn read_texture(&self, path: &str) -> Result<Option<TextureFile>, Problem> {
        let limits = &self.packs.analyser.core.limits;
        self.packs
            .definitions
            .images
            .iter()
            .rev()
            .find_map(|images| images.read(path, limits).transpose())
            .transpose()
    }
}
