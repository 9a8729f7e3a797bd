//! Chooses one definition for each identifier: the higher pack's, and within a pack the last.

use std::sync::Arc;

use super::{
    bind_poses,
    entities::EntityFiles,
    inherit::{self, StoredGeometry},
};
use crate::{
    Dialect, Version,
    pack::{
        Problem, ProblemCode,
        defs::{Definition, Definitions, Name, Table, geometry::GeometrySource, render::RenderController},
        problem::Quoted,
        problem_list::ProblemList,
    },
    runtime::Meter,
};

/// The definitions read so far, which come lowest pack first.
#[derive(Default)]
pub(super) struct Stack {
    merged: Definitions,
    entities: EntityFiles,
    attachables: EntityFiles,
    geometries: Table<StoredGeometry>,
}

impl Stack {
    /// Gives a warning if it replaces one of the same pack.
    pub(super) fn add(&mut self, definition: Definition) -> Option<Problem> {
        let (id, all) = (definition.id().clone(), &mut self.merged);
        let replaced = match definition {
            Definition::Entity(new) => return self.entities.add(new),
            Definition::Attachable(new) => return self.attachables.add(new),
            Definition::Animation(new) => match id.key_in_file() {
                Some(key) => {
                    all.animations.insert_as_written(key, new.clone());
                    all.animations.insert_as_written(&id.text, new)?.id.clone()
                }
                None => replace(&mut all.animations, &id, new)?.id.clone(),
            },
            Definition::Controller(new) => replace(&mut all.controllers, &id, new)?.id.clone(),
            Definition::RenderController(new) => replace(&mut all.render_controllers, &id, new)?.id.clone(),
            Definition::Particle(new) => replace(&mut all.particles, &id, new)?.id.clone(),
            Definition::Material(new) => return replace(&mut all.materials, &id, new).and(None),
            Definition::Properties(new) => return replace(&mut all.properties, &id, new).and(None),
            Definition::Geometry(new) => self.add_geometry(&id, new)?,
        };
        duplicate(&replaced, &id)
    }

    /// Gives the identifier of the one that it replaces, unless that is as it should be.
    fn add_geometry(&mut self, id: &Name, new: Arc<GeometrySource>) -> Option<Name> {
        let inherited = match self.geometries.get_mut(&id.text).filter(|_| !is_alternative(id)) {
            Some(old) => old.bind_poses_for(id),
            None => bind_poses::lowest(&id.text),
        };
        let old = replace(&mut self.geometries, id, StoredGeometry::new(new, inherited))?.id().clone();
        let is_in_old_place = |id: &Name| id.location.file.name.eq_ignore_ascii_case("models/mobs.json");
        (is_in_old_place(id) || !is_in_old_place(&old)).then_some(old)
    }

    /// `engine` is the version that chooses among an entity's files. `inheritance` counts inherited
    /// bytes. Gives second every entity and attachable, whether or not it is in force.
    pub(super) fn finish(
        mut self,
        engine: Version,
        inheritance: &Meter,
        problems: &mut ProblemList,
    ) -> (Definitions, Vec<Definition>) {
        let geometries = inherit::resolve(self.geometries, inheritance, problems);
        let (entities, all_entities) = self.entities.finish(engine, inheritance, problems);
        let (attachables, all_attachables) = self.attachables.finish(engine, inheritance, problems);
        if entities.get("minecraft:iron_golem").is_some() {
            supply_golem(&mut self.merged.render_controllers);
        }
        let all = all_entities.into_iter().map(Definition::Entity);
        let all = all.chain(all_attachables.into_iter().map(Definition::Attachable)).collect();
        (Definitions { entities, attachables, geometries, ..self.merged }, all)
    }
}

/// Mojang's published pack lacks the game's lowest layer, and with it the plain render controller that draws
/// the iron golem under its cracks.
fn supply_golem(controllers: &mut Table<Arc<RenderController>>) {
    const ID: &str = "controller.render.iron_golem";
    if let (None, Some(plain)) = (controllers.get(ID), controllers.get("controller.render.default")) {
        let mut copy = RenderController::clone(plain);
        copy.id.text = ID.into();
        controllers.insert(ID, copy.into());
    }
}

fn is_alternative(id: &Name) -> bool {
    id.location.file.pack.chosen_subpack == Some(false)
}

/// A subpack that is not chosen only adds identifiers, so that references to them are not called broken.
fn replace<T>(table: &mut Table<T>, id: &Name, new: T) -> Option<T> {
    if is_alternative(id) && table.get(&id.text).is_some() { None } else { table.insert(&id.text, new) }
}

/// A warning, unless `new` replaces `old` from a higher pack, or from another file of a Java mod.
pub(super) fn duplicate(old: &Name, new: &Name) -> Option<Problem> {
    let (old_file, new_file) = (&old.location.file, &new.location.file);
    let is_own_name = new_file.pack.dialect == Dialect::Java && !Arc::ptr_eq(old_file, new_file);
    (Arc::ptr_eq(&old_file.pack, &new_file.pack) && !is_own_name).then(|| {
        let message = format!(
            "{} is also defined in {}; this definition replaces that one",
            Quoted(&new.text),
            Quoted(&old_file.name)
        );
        Problem::warning(ProblemCode::DuplicateDefinition, new.location.clone(), message)
    })
}
