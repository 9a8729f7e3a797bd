//! A loaded stack of packs.

use std::fmt;
use std::sync::{Arc, OnceLock};

use hashbrown::HashSet;

use super::EntityType;
use super::frame::Frame;
use crate::engine::{self, Callbacks, Core};
use crate::ir::Arrays;
use crate::pack::defs::entity::Entity;
use crate::pack::defs::{Definition, Definitions, Script, Table, VisitScripts};
use crate::pack::problem_list::ProblemList;
use crate::pack::references::{self, Underneath};
use crate::pack::{PackSource, Problem, game, load};
use crate::syntax::Tree;
use crate::{Access, CompileError, Diagnostic, Engine, Options, Owned, Version, World};

/// How a stack of packs is read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct LoadOptions {
    version: Option<Version>,
    strict: bool,
    pub(super) unset_is_zero: bool,
    pub(super) plain: bool,
}

impl LoadOptions {
    /// Each pack's own version, lenient, with the game's rule for unset reads.
    pub fn new() -> Self {
        Self::default()
    }

    /// Follows this version's rules, whatever the packs state.
    pub fn version(self, version: Version) -> Self {
        Self { version: Some(version), ..self }
    }

    /// As [`Options::strict`].
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// As [`Options::unset_is_zero`]. Animations made for Java mods expect it.
    pub fn unset_is_zero(self, unset_is_zero: bool) -> Self {
        Self { unset_is_zero, ..self }
    }

    /// Whether to optimise entity types, which is the default. Without, nothing is folded or left
    /// out: frames give the same bits far more slowly, and serve tests as a reference. Such a type
    /// needs more of [`Limits::entity_size`](crate::Limits::entity_size) and more slots, and its
    /// [`reads`](EntityType::reads) include those that have no effect.
    pub fn optimise(self, optimise: bool) -> Self {
        Self { plain: !optimise, ..self }
    }

    pub(super) fn analyse<'s>(
        &self,
        core: &Core,
        script: &'s Script,
        arrays: Option<&Arrays>,
        suggests: bool,
    ) -> Result<(Tree<'s>, Vec<Diagnostic>), CompileError> {
        let options = Options::new().version(script.version).strict(self.strict);
        let resolver = engine::Resolver { suggests, ..game::resolver(&core.bindings, arrays) };
        engine::analyse(&script.text, &options, &resolver, &core.limits)
    }
}

/// What entity types are compiled from.
pub(super) struct LoadedPacks {
    pub core: Arc<Core>,
    pub options: LoadOptions,
    pub definitions: Definitions,
}

/// A loaded stack of packs.
///
/// An entity type is compiled to IR, or refused, once: when it is first asked for. It becomes machine
/// code when the engine's [`Compile`](crate::Compile) policy says so. Its code is freed when this and every
/// [`EntityType`] and [`Crowd`](super::Crowd) of it are gone.
pub struct Resources<W = (), A: Access<W> = Owned> {
    packs: LoadedPacks,
    callbacks: Arc<Callbacks<W, A>>,
    problems: Vec<Problem>,
    entities: Vec<OnceLock<Arc<Frame>>>,
    attachables: Vec<OnceLock<Arc<Frame>>>,
}

impl<W: World, A: Access<W>> Resources<W, A> {
    /// Loads `packs`, lowest first, with the queries, policy and limits of `engine`. Every documented
    /// query that the engine has no callback for is an input.
    ///
    /// Loading never fails. A bad file or expression is left out, and is one of the
    /// [`problems`](Self::problems).
    pub fn load(engine: &Engine<W, A>, packs: &[PackSource], options: &LoadOptions) -> Self {
        crate::stack::on_new_stack(engine.core.limits.depth, || Self::load_here(engine, packs, options))
    }

    fn load_here(engine: &Engine<W, A>, packs: &[PackSource], options: &LoadOptions) -> Self {
        let loaded = load::load(
            packs,
            &load::LoadSettings { limits: engine.core.limits.clone(), version: options.version },
        );
        let packs = LoadedPacks {
            core: engine.core.clone(),
            options: options.clone(),
            definitions: loaded.definitions,
        };
        let problems = packs.check(loaded.problems);
        let unbuilt = |table: &Table<Arc<Entity>>| (0..table.len()).map(|_| OnceLock::new()).collect();
        let (entities, attachables) =
            (unbuilt(&packs.definitions.entities), unbuilt(&packs.definitions.attachables));
        Self { packs, callbacks: engine.callbacks.clone(), problems, entities, attachables }
    }

    /// All that is wrong with the packs.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The [`problems`](Self::problems) of one entity, attachable or animation: those in its own
    /// file, and in the files of the animations, controllers and geometries that it names.
    pub fn problems_of(&self, id: &str) -> impl Iterator<Item = &Problem> + use<'_, W, A> {
        let all = &self.packs.definitions;
        let mut ids = Vec::from_iter(all.animations.get(id).map(|it| &it.id));
        for entity in [&all.entities, &all.attachables].into_iter().filter_map(|table| table.get(id)) {
            ids.push(&entity.id);
            let listed = entity.scripts.animate.iter().filter_map(|play| play.id.as_ref());
            for played in entity.animations.values().chain(listed) {
                ids.extend(all.animations.get(&played.text).map(|it| &it.id));
                ids.extend(all.controllers.get(&played.text).map(|it| &it.id));
            }
            let rendered = entity.render_controllers.iter();
            ids.extend(rendered.filter_map(|used| Some(&all.render_controllers.get(&used.name.text)?.id)));
            ids.extend(
                entity.geometries.values().filter_map(|used| Some(&all.geometries.get(&used.text)?.id)),
            );
        }
        let files: HashSet<_> = ids.iter().map(|id| Arc::as_ptr(&id.location.file).addr()).collect();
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

    /// The identifiers of the animations.
    pub fn animation_ids(&self) -> impl Iterator<Item = &str> {
        self.packs.definitions.animations.values().map(|animation| &*animation.id.text)
    }

    /// The client entity with this identifier, in any letter case.
    pub fn entity(&self, id: &str) -> Option<EntityType<W, A>> {
        self.entity_type(&self.packs.definitions.entities, &self.entities, id)
    }

    /// The attachable with this identifier, in any letter case.
    pub fn attachable(&self, id: &str) -> Option<EntityType<W, A>> {
        self.entity_type(&self.packs.definitions.attachables, &self.attachables, id)
    }

    fn entity_type(
        &self,
        table: &Table<Arc<Entity>>,
        frames: &[OnceLock<Arc<Frame>>],
        id: &str,
    ) -> Option<EntityType<W, A>> {
        let index = table.index_of(id)?;
        let frame =
            frames[index].get_or_init(|| Arc::new(Frame::new(&self.packs, Some(&table[index]), None)));
        Some(EntityType { frame: frame.clone(), callbacks: self.callbacks.clone() })
    }

    /// A new type that plays one animation alone, at weight 1. Given `on`, it has that type's
    /// geometry, scripts and render controllers; otherwise, the bones that the animation names.
    pub fn animation(&self, id: &str, on: Option<&EntityType<W, A>>) -> Option<EntityType<W, A>> {
        let (animation, entity) =
            (self.packs.definitions.animations.get(id)?, on.and_then(|on| on.frame.definition.as_ref()));
        Some(EntityType {
            frame: Arc::new(Frame::new(&self.packs, entity, Some(animation))),
            callbacks: self.callbacks.clone(),
        })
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
    /// Adds the faults of every expression and reference in force.
    fn check<'a>(&'a self, problems: Vec<Problem>) -> Vec<Problem> {
        let mut problems = ProblemList::from_iter(problems);
        let Definitions { entities, attachables, animations, controllers, render_controllers, geometries } =
            &self.definitions;
        // Most expressions stand in many places, and a clean one needs parsing once.
        let mut clean = HashSet::new();
        let (mut seen, mut faults) = (HashSet::new(), 0);
        let mut check = |script: &'a Arc<Script>, arrays: Option<&Arrays>| {
            if arrays.is_none() && clean.contains(&(&*script.text, script.version))
                || !seen.insert(Arc::as_ptr(script))
            {
                return;
            }
            match self.options.analyse(&self.core, script, arrays, faults < game::SUGGESTED_NAMES) {
                Ok((_, warnings)) if warnings.is_empty() => _ = clean.insert((&*script.text, script.version)),
                Ok((_, warnings)) => {
                    problems.extend(warnings.iter().map(|warning| Problem::in_script(script, warning)))
                }
                Err(error) => {
                    faults += error.diagnostics().len();
                    problems.push(Problem::in_script(script, error.first()));
                }
            }
        };
        entities
            .values()
            .chain(attachables.values())
            .for_each(|entity| entity.visit_scripts(&mut |script| check(script, None)));
        animations.values().for_each(|animation| animation.visit_scripts(&mut |script| check(script, None)));
        controllers
            .values()
            .for_each(|controller| controller.visit_scripts(&mut |script| check(script, None)));
        geometries.values().for_each(|geometry| geometry.visit_scripts(&mut |script| check(script, None)));
        for controller in render_controllers.values() {
            let arrays = controller.molang_arrays();
            controller.visit_scripts(&mut |script| check(script, Some(&arrays)));
        }

        let owners = entities
            .values()
            .cloned()
            .map(Definition::Entity)
            .chain(attachables.values().cloned().map(Definition::Attachable));
        let all = controllers.values().cloned().map(Definition::Controller).chain(owners);
        let mut problems = problems.into_vec();
        references::check_all(&self.definitions, all, Underneath::Loaded, &mut problems);
        problems
    }
}
