//! What packs define, as plain data that knows where it was written. Expressions are still text.

pub(crate) mod animation;
pub(crate) mod controller;
pub(crate) mod declared;
pub(crate) mod entity;
pub(crate) mod geometry;
mod name;
pub(crate) mod particle;
pub(crate) mod render;
mod script;

use std::sync::Arc;

pub(crate) use name::{Name, Table, fold};
pub(crate) use script::{Molang, Role, Script, ScriptText, VisitScripts};

use self::{
    animation::Animation,
    controller::Controller,
    declared::{DeclaredMaterial, Properties},
    entity::Entity,
    geometry::GeometrySource,
    particle::ParticleEffect,
    render::RenderController,
};
pub(crate) use super::read::Deferred;
use super::{load::StoredGeometry, source::Images};

/// The definitions in force in a stack of packs, by identifier. The animations and geometries of Java
/// mods are also under their [keys](Name::key_in_file), where the last file wins.
#[derive(Debug, Default)]
pub(crate) struct Definitions {
    pub(crate) entities: Table<Arc<Entity>>,
    pub(crate) attachables: Table<Arc<Entity>>,
    pub(crate) animations: Table<Arc<Deferred<Animation>>>,
    pub(crate) controllers: Table<Arc<Controller>>,
    pub(crate) render_controllers: Table<Arc<RenderController>>,
    pub(crate) geometries: Table<Arc<StoredGeometry>>,
    pub(crate) particles: Table<Arc<Deferred<ParticleEffect>>>,
    pub(crate) materials: Table<Arc<DeclaredMaterial>>,
    /// By the identifier of their entity.
    pub(crate) properties: Table<Arc<Properties>>,
    /// Those of each resource pack, lowest first.
    pub(crate) images: Vec<Images>,
}

/// One definition as a file gives it, before any is chosen over another.
#[derive(Clone, Debug)]
pub(crate) enum Definition {
    Entity(Arc<Entity>),
    Attachable(Arc<Entity>),
    Animation(Arc<Deferred<Animation>>),
    Controller(Arc<Controller>),
    RenderController(Arc<RenderController>),
    Geometry(Arc<GeometrySource>),
    Particle(Arc<Deferred<ParticleEffect>>),
    Material(Arc<DeclaredMaterial>),
    Properties(Arc<Properties>),
}

impl Definition {
    /// The entity or attachable, if it is one.
    pub(crate) fn as_entity(&self) -> Option<&Entity> {
        match self {
            Self::Entity(entity) | Self::Attachable(entity) => Some(entity),
            _ => None,
        }
    }

    pub(crate) fn id(&self) -> &Name {
        match self {
            Self::Entity(entity) | Self::Attachable(entity) => &entity.id,
            Self::Animation(animation) => &animation.id,
            Self::Controller(controller) => &controller.id,
            Self::RenderController(controller) => &controller.id,
            Self::Geometry(geometry) => &geometry.declared.id,
            Self::Particle(effect) => &effect.id,
            Self::Material(material) => &material.id,
            Self::Properties(properties) => &properties.id,
        }
    }

    /// Lets go of what can be read again, while nothing shares it.
    pub(crate) fn release(&mut self) {
        match self {
            Self::Animation(animation) => Arc::get_mut(animation).map(Deferred::release),
            Self::Particle(effect) => Arc::get_mut(effect).map(Deferred::release),
            Self::Geometry(geometry) => Arc::get_mut(geometry).map(|geometry| geometry.declared.release()),
            _ => None,
        };
    }
}

impl VisitScripts for Definition {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        match self {
            Self::Entity(entity) | Self::Attachable(entity) => entity.visit_scripts(visit),
            Self::Animation(animation) => animation.get().visit_scripts(visit),
            Self::Controller(controller) => controller.visit_scripts(visit),
            Self::RenderController(controller) => controller.visit_scripts(visit),
            Self::Geometry(geometry) => geometry.declared.get().visit_scripts(visit),
            Self::Particle(effect) => effect.get().visit_scripts(visit),
            // A checker finds the scripts of properties among the others of their entity.
            Self::Material(_) | Self::Properties(_) => {}
        }
    }
}

/// What a script runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScriptOwner {
    /// A client entity, through any of its definitions.
    Entity,
    Particle,
    /// A behaviour pack's entity, item, block or recipe.
    Behavior,
    /// A biome or a feature.
    WorldGeneration,
    /// The `tags` of an item's or a block's descriptor.
    Descriptor,
    /// A `.molang` file.
    File,
}

/// The Molang of a definition that is checked but never played.
#[derive(Debug)]
pub(crate) struct ScriptGroup {
    pub(crate) owner: ScriptOwner,
    /// The owner's identifier, or the file's name if it has none.
    pub(crate) id: Name,
    pub(crate) scripts: Vec<Arc<Script>>,
}
