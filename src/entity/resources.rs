//! A loaded stack of packs.

use std::fmt;
use std::sync::{Arc, OnceLock};

use hashbrown::HashSet;

use super::EntityType;
use super::catalog::Catalog;
use super::frame::{Frame, Recipe};
use crate::engine::Callbacks;
use crate::pack::analysis::Analyser;
use crate::pack::defs::animation::Animation;
use crate::pack::defs::entity::Entity;
use crate::pack::defs::{Deferred, Definition, Definitions, Name, Table};
use crate::pack::load::{self, Loaded};
use crate::pack::references;
use crate::pack::{LoadOptions, PackSource, Problem};
use crate::{Access, Engine, Owned, World};

/// What entity types are compiled from.
pub(crate) struct LoadedPacks {
    pub analyser: Analyser,
    pub options: LoadOptions,
    pub definitions: Definitions,
    catalog: OnceLock<Catalog>,
}

/// A loaded stack of packs.
///
/// An entity type is compiled to IR, or refused, once: when it is first asked for. It becomes machine
/// code when the engine's [`Compile`](crate::Compile) policy says so. Its code is freed when this and every
/// [`EntityType`] and [`Crowd`](super::Crowd) of it are gone.
pub struct Resources<W = (), A: Access<W> = Owned> {
    pub(super) packs: Arc<LoadedPacks>,
    callbacks: Arc<Callbacks<W, A>>,
    problems: Vec<Problem>,
    entities: Vec<OnceLock<EntityType<W, A>>>,
    attachables: Vec<OnceLock<EntityType<W, A>>>,
}

impl<W: World, A: Access<W>> Resources<W, A> {
    /// Loads `packs`, lowest first, with the queries, policy and limits of `engine`. Every documented
    /// query that the engine has no callback for is an input.
    ///
    /// Files are read on rayon's threads, if that feature is on. Loading never fails. A bad file or expression is left out, and is one of the
    /// [`problems`](Self::problems).
    pub fn load(engine: &Engine<W, A>, packs: &[PackSource], options: &LoadOptions) -> Self {
        crate::stack::on_new_stack(engine.core.limits.depth, || Self::load_here(engine, packs, options))
    }

    fn load_here(engine: &Engine<W, A>, packs: &[PackSource], options: &LoadOptions) -> Self {
        let analyser = Analyser::new(engine.core.clone(), options.strict);
        let Loaded { definitions, mut problems } = load::load(packs, &analyser, &options.settings);
        let owners = (definitions.controllers.values().cloned().map(Definition::Controller))
            .chain(definitions.entities.values().cloned().map(Definition::Entity))
            .chain(definitions.attachables.values().cloned().map(Definition::Attachable));
        references::check_all(&definitions, owners, &Default::default(), &engine.core.limits, &mut problems);
        let packs = LoadedPacks::new(analyser, options.clone(), definitions);
        let unbuilt = |table: &Table<Arc<Entity>>| (0..table.len()).map(|_| OnceLock::new()).collect();
        let (entities, attachables) =
            (unbuilt(&packs.definitions.entities), unbuilt(&packs.definitions.attachables));
        Self { packs, callbacks: engine.callbacks.clone(), problems, entities, attachables }
    }

    /// All that is wrong with the packs.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The [`problems`](Self::problems) of one entity, attachable, animation or effect: those in its own
    /// file, and in the files of the animations, controllers and geometries that it names.
    pub fn problems_of(&self, id: &str) -> impl Iterator<Item = &Problem> + use<'_, W, A> {
        let all = &self.packs.definitions;
        let (mut ids, mut files) = (Vec::from_iter(self.packs.animation(id).map(|it| &it.id)), Vec::new());
        ids.extend(all.particles.get(id).map(|it| &it.id));
        for entity in [&all.entities, &all.attachables].into_iter().filter_map(|table| table.get(id)) {
            files.extend(entity.files());
            for played in entity.animation_ids() {
                ids.extend(all.animations.get(&played.text).map(|it| &it.id));
                ids.extend(all.controllers.get(&played.text).map(|it| &it.id));
            }
            ids.extend(
                entity.particle_effects.values().filter_map(|used| Some(&all.particles.get(&used.text)?.id)),
            );
            let rendered = entity.render_controllers.iter();
            ids.extend(rendered.filter_map(|used| Some(&all.render_controllers.get(&used.name.text)?.id)));
            ids.extend(
                entity.geometries.values().filter_map(|used| Some(all.geometries.get(&used.text)?.id())),
            );
        }
        files.extend(ids.iter().map(|id| &id.location.file));
        let files: HashSet<_> = files.into_iter().map(|file| Arc::as_ptr(file).addr()).collect();
        self.problems.iter().filter(move |problem| {
            problem.location().is_some_and(|location| files.contains(&Arc::as_ptr(&location.file).addr()))
        })
    }

    /// The identifiers of the client entities.
    pub fn entity_ids(&self) -> impl Iterator<Item = &str> {
        self.packs.definitions.entities.values().map(|entity| &*entity.id.text)
    }

    /// The identifiers of the attachables.
    pub fn attachable_ids(&self) -> impl Iterator<Item = &str> {
        self.packs.definitions.attachables.values().map(|entity| &*entity.id.text)
    }

    /// The identifiers of the animations. Those of Java mods are `path#key`, as their names are per file.
    pub fn animation_ids(&self) -> impl Iterator<Item = &str> {
        let all = self.packs.definitions.animations.iter().map(|(key, animation)| (key, &animation.id));
        all.filter(|(key, id)| id.is_full_key(key)).map(|(_, id)| &*id.text)
    }

    /// The identifiers of the particle effects.
    pub fn effect_ids(&self) -> impl Iterator<Item = &str> {
        self.packs.definitions.particles.values().map(|effect| &*effect.id.text)
    }

    pub(crate) fn parts(&self) -> (Arc<LoadedPacks>, Arc<Callbacks<W, A>>) {
        (self.packs.clone(), self.callbacks.clone())
    }

    /// The identifiers of the geometries. Those of Java mods are `path#key`.
    pub fn geometry_ids(&self) -> impl Iterator<Item = &str> {
        let all = self.packs.definitions.geometries.iter().map(|(key, geometry)| (key, geometry.id()));
        all.filter(|(key, id)| id.is_full_key(key)).map(|(_, id)| &*id.text)
    }

    /// The client entity with this identifier, in any letter case.
    pub fn entity(&self, id: &str) -> Option<EntityType<W, A>> {
        let (all, index) = (&self.packs.definitions.entities, self.packs.definitions.entities.index_of(id)?);
        Some(self.entities[index].get_or_init(|| self.build(&Recipe::of(&all[index]))).clone())
    }

    /// The attachable with this identifier, in any letter case.
    pub fn attachable(&self, id: &str) -> Option<EntityType<W, A>> {
        let (all, index) =
            (&self.packs.definitions.attachables, self.packs.definitions.attachables.index_of(id)?);
        let build = || self.build(&Recipe { has_own_rest: true, ..Recipe::of(&all[index]) });
        Some(self.attachables[index].get_or_init(build).clone())
    }

    pub(super) fn build(&self, recipe: &Recipe) -> EntityType<W, A> {
        EntityType { frame: Arc::new(Frame::new(&self.packs, recipe)), callbacks: self.callbacks.clone() }
    }

    /// A new type like `base`, whose entities can wear [`Skin`](super::Skin)s, as the player's always can.
    /// It poses a little more slowly, since each entity may have a rest pose of its own.
    pub fn skinnable(&self, base: &EntityType<W, A>) -> EntityType<W, A> {
        self.rebuild(base, Recipe { has_own_rest: true, ..base.frame.recipe.clone() })
    }

    /// A new type like `base`, with this geometry in place of its default one. That of a Java mod also goes
    /// by the end of its file's path, as in `fox.geo.json` or `fox`.
    pub fn with_geometry(&self, base: &EntityType<W, A>, id: &str) -> Option<EntityType<W, A>> {
        let all = &self.packs.definitions.geometries;
        let found =
            all.get(id).or_else(|| all.values().rfind(|it| it.id().is_java() && is_in_file(it.id(), id)))?;
        Some(self.rebuild(base, Recipe { geometry: Some(found.clone()), ..base.frame.recipe.clone() }))
    }

    /// A type that was left out for its size stays so.
    pub(super) fn rebuild(&self, base: &EntityType<W, A>, recipe: Recipe) -> EntityType<W, A> {
        if base.is_left_out() {
            return base.clone();
        }
        EntityType {
            frame: Arc::new(Frame::new(&base.frame.packs, &recipe)),
            callbacks: base.callbacks.clone(),
        }
    }

    /// A new type that plays one animation alone, at weight 1. Given `on`, it has that type's
    /// geometry, scripts and render controllers; otherwise, the bones that the animation names.
    ///
    /// An animation of a Java mod also goes by the end of its path, as in `fox.animation.json#idle` or
    /// `fox#idle`, or by its key alone. If several files fit, the last is taken.
    pub fn animation(&self, id: &str, on: Option<&EntityType<W, A>>) -> Option<EntityType<W, A>> {
        let recipe = Recipe {
            solo: Some(self.packs.animation(id)?.get().clone()),
            ..on.map_or_default(|on| on.frame.recipe.clone())
        };
        Some(self.build(&recipe))
    }
}

impl<W, A: Access<W>> fmt::Debug for Resources<W, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            ("entities", self.entities.len()),
            ("attachables", self.attachables.len()),
            ("problems", self.problems.len()),
        ];
        counts
            .iter()
            .fold(&mut f.debug_struct("Resources"), |fields, (name, count)| fields.field(name, count))
            .finish_non_exhaustive()
    }
}

impl LoadedPacks {
    pub(crate) fn new(analyser: Analyser, options: LoadOptions, definitions: Definitions) -> Arc<Self> {
        Arc::new(Self { analyser, options, definitions, catalog: OnceLock::new() })
    }

    pub(crate) fn material(&self, name: &str) -> crate::model::Material {
        super::catalog::material(&self.definitions, name, super::catalog::MOST_ANCESTORS)
    }

    pub(super) fn catalog(&self) -> &Catalog {
        self.catalog.get_or_init(|| Catalog::new(&self.definitions))
    }

    /// Builds a type only to find what stops it from playing. Gives that, and the size of the work.
    pub(crate) fn try_out(self: &Arc<Self>, recipe: &Recipe) -> (Vec<Problem>, usize) {
        let Frame { problems, size, .. } = Frame::unprepared(self, recipe);
        (problems, size)
    }

    /// The animation with this identifier. That of a Java mod may be given by the end of its file's path.
    pub(super) fn animation(&self, id: &str) -> Option<&Deferred<Animation>> {
        let all = &self.definitions.animations;
        let by_file = || {
            let (file, key) = id.rsplit_once('#')?;
            all.values()
                .rfind(|animation| animation.id.key_in_file() == Some(key) && is_in_file(&animation.id, file))
        };
        all.get(id).or_else(by_file).map(|animation| &**animation)
    }
}

/// Whether `file` is the path of the file that has `name`, its end, or that file's name up to the first dot.
fn is_in_file(name: &Name, file: &str) -> bool {
    let path = &*name.location.file.name;
    let stem = path.rsplit('/').next().and_then(|name| name.split('.').next());
    stem == Some(file) || path.strip_suffix(file).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}
