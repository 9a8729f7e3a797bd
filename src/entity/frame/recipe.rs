//! What an entity type is built from.

use std::sync::Arc;

use super::render;
use crate::pack::defs::{Definitions, Name, animation::Animation, entity::Entity, geometry::Geometry};
use crate::pack::load::StoredGeometry;

#[derive(Clone, Default)]
pub(crate) struct Recipe {
    pub entity: Option<Arc<Entity>>,
    /// It plays in place of the entity's `animate` list.
    pub solo: Option<Arc<Animation>>,
    /// It takes the place of the entity's default geometry.
    pub geometry: Option<Arc<StoredGeometry>>,
    /// Each entity may have a rest pose of its own, which costs the type some speed.
    pub has_own_rest: bool,
    pub is_traced: bool,
}

impl Recipe {
    pub fn of(entity: &Arc<Entity>) -> Self {
        let has_own_rest = entity.id.text.eq_ignore_ascii_case("minecraft:player");
        Self { entity: Some(entity.clone()), has_own_rest, ..Self::default() }
    }

    pub fn name(&self) -> &Name {
        let played = self.entity.as_ref().map(|it| &it.id).or(self.solo.as_ref().map(|it| &it.id));
        played.expect("there is something to play")
    }

    /// The identifier of each model, the default first, with its geometry if the packs have it.
    pub(super) fn geometries<'a>(
        &'a self,
        all: &'a Definitions,
    ) -> impl Iterator<Item = (Arc<str>, Option<&'a Arc<Geometry>>)> {
        let named = render::geometries(self.entity.as_deref()).into_iter().skip(self.geometry.iter().len());
        let named =
            named.map(|(_, id)| (id.text.clone(), all.geometries.get(&id.text).map(|stored| stored.get())));
        self.geometry.iter().map(|chosen| (chosen.id().text.clone(), Some(chosen.get()))).chain(named)
    }
}
