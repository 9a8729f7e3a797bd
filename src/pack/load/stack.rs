//! Chooses one definition for each identifier: the higher pack's, and within a pack the last.

use std::sync::Arc;

use hashbrown::HashMap;

use super::inherit;
use crate::{
    Version,
    pack::{
        Problem, ProblemCode,
        defs::{Definition, Definitions, Name, Table, entity::Entity, geometry::DeclaredGeometry},
        problem::Quoted,
        problem_list::ProblemList,
    },
    runtime::Meter,
};

/// The definitions read so far, which come lowest pack first.
#[derive(Default)]
pub(super) struct Stack {
    merged: Definitions,
    entities: Vec<Arc<Entity>>,
    attachables: Vec<Arc<Entity>>,
    geometries: Table<Arc<DeclaredGeometry>>,
}

impl Stack {
    pub(super) fn add(&mut self, definition: Definition, problems: &mut ProblemList) {
        let id = definition.id().clone();
        let replaced = match definition {
            Definition::Entity(new) => return self.entities.push(new),
            Definition::Attachable(new) => return self.attachables.push(new),
            Definition::Animation(new) => {
                self.merged.animations.insert(&id.text, new).map(Definition::Animation)
            }
            Definition::Controller(new) => {
                self.merged.controllers.insert(&id.text, new).map(Definition::Controller)
            }
            Definition::RenderController(new) => {
                self.merged.render_controllers.insert(&id.text, new).map(Definition::RenderController)
            }
            Definition::Geometry(new) => self.geometries.insert(&id.text, new).map(Definition::Geometry),
        };
        problems.extend(replaced.and_then(|old| duplicate(old.id(), &id)));
    }

    /// `engine` is the version that chooses among an entity's files. `inheritance` counts inherited bones.
    pub(super) fn finish(
        self,
        engine: Version,
        inheritance: &Meter,
        problems: &mut ProblemList,
    ) -> Definitions {
        Definitions {
            entities: choose(&self.entities, engine, problems),
            attachables: choose(&self.attachables, engine, problems),
            geometries: inherit::resolve(&self.geometries, inheritance, problems),
            ..self.merged
        }
    }
}

fn share_pack(a: &Name, b: &Name) -> bool {
    Arc::ptr_eq(&a.location.file.pack, &b.location.file.pack)
}

/// A warning, unless `new` replaces `old` from a higher pack.
fn duplicate(old: &Name, new: &Name) -> Option<Problem> {
    share_pack(old, new).then(|| {
        let message = format!(
            "{} is also defined in {}; this definition replaces that one",
            Quoted(&new.text),
            Quoted(&old.location.file.name)
        );
        Problem::warning(ProblemCode::DuplicateDefinition, new.location.clone(), message)
    })
}

/// Takes, from the highest pack that has one, the file with the highest `min_engine_version` that
/// is not above `engine`. If all are above it, takes the lowest. The later file wins a tie.
fn choose(candidates: &[Arc<Entity>], engine: Version, problems: &mut ProblemList) -> Table<Arc<Entity>> {
    let mut chosen = Table::<Arc<Entity>>::default();
    let mut seen = HashMap::new();
    for new in candidates {
        let version = new.min_engine_version;
        let twin = seen.insert((new.id.text.to_ascii_lowercase(), version), &new.id);
        problems.extend(twin.and_then(|twin| duplicate(twin, &new.id)));
        let wins = chosen.get(&new.id.text).is_none_or(|old| {
            match (old.min_engine_version <= Some(engine), version <= Some(engine)) {
                (true, true) => !share_pack(&old.id, &new.id) || version >= old.min_engine_version,
                (false, false) => version <= old.min_engine_version,
                (_, qualifies) => qualifies,
            }
        });
        if wins {
            chosen.insert(&new.id.text, new.clone());
        }
    }
    chosen
}
