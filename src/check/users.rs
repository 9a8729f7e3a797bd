//! Which entities use each definition. One that several share is only at fault for what all of them lack.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::vanilla::VANILLA;
use crate::pack::{
    defs::{Definition, Definitions, Name, entity::Entity, fold},
    file::Side,
    known::NameKind,
};

pub(super) struct Users<'a> {
    /// Client entities and attachables: those of the checked packs, and the others that are in force.
    pub(super) entities: Vec<&'a Entity>,
    /// By the lower-case identifier, and whether that is of a behaviour pack.
    by_id: HashMap<(String, bool), Vec<&'a Entity>>,
    has_base: bool,
}

impl<'a> Users<'a> {
    pub(super) fn new(
        all: &'a Definitions,
        checked: &'a [Definition],
        behaviors: &'a [Arc<Entity>],
        has_base: bool,
    ) -> Self {
        let in_force = all.entities.values().chain(all.attachables.values()).map(|entity| &**entity);
        let mut seen = HashSet::new();
        let each = checked.iter().filter_map(Definition::as_entity).chain(in_force);
        let entities = Vec::from_iter(each.filter(|&entity| seen.insert(std::ptr::from_ref(entity))));
        let mut by_id = HashMap::<_, Vec<&Entity>>::new();
        let sides = entities.iter().map(|&it| (it, false)).chain(behaviors.iter().map(|it| (&**it, true)));
        for (entity, is_behavior) in sides {
            for id in entity.used_ids() {
                let users = by_id.entry((fold(&id.text).into_owned(), is_behavior)).or_default();
                if users.last().is_none_or(|&last| !std::ptr::eq(last, entity)) {
                    users.push(entity);
                }
            }
        }
        Self { entities, by_id, has_base }
    }

    /// An entity is its own user. It gives none where there may be others that were not loaded.
    pub(super) fn of(&self, id: &Name) -> &[&'a Entity] {
        let is_vanillas =
            [NameKind::Animation, NameKind::RenderController].iter().any(|&kind| VANILLA.has(kind, &id.text));
        let users =
            self.by_id.get(&(fold(&id.text).into_owned(), id.location.file.pack.side == Side::Behavior));
        users.filter(|_| self.has_base || !is_vanillas).map_or(&[], |users| users)
    }
}

/// What messages call some users.
pub(super) fn describe(users: &[&Entity]) -> String {
    let first = crate::pack::problem::Quoted(&users[0].id.text);
    match users.iter().all(|user| user.id.text == users[0].id.text) {
        true => first.to_string(),
        false => format!("{first} or the other entities that use it"),
    }
}
