//! Compiles an entity type into two functions: one that poses it, and one that runs its render
//! controllers. Clocks and controller states live in slots, so the backends run whole frames, and
//! neither knows that it does.
//!
//! `playlist` unfolds what plays into a tree, and `pose` and `render` build the two functions from it.
//! One meter bounds it all. Once that is spent, every loop ends early, what has been built is
//! incomplete, and the type is given up.
//!
//! A type can also be built *plain*, as the oracle for tests: with plain IR, and wherever these files
//! ask `Scripts::optimises`, without their shortcut. Both builds give the same bits.

mod animation;
mod blend;
mod bone_rules;
mod channels;
mod clip;
mod clock;
mod controller;
mod defaults;
mod keyframes;
mod motion;
mod playlist;
mod pose;
mod recipe;
mod render;
mod rest;
mod state;
mod summary;
mod value;

use std::sync::{Arc, OnceLock, RwLock, Weak};

use hashbrown::HashMap;

pub(super) use clip::{Clip, Clips};
pub(super) use clock::compensated_sum;
pub(super) use defaults::Defaults;
pub(super) use motion::Motions;
pub(crate) use recipe::Recipe;
pub(super) use render::{RenderUse, Rendering, Resource, geometries};
pub(super) use state::ControllerUse;
pub(super) use value::FrameValue;

use self::playlist::Playlist;
use self::rest::OwnRest;
use super::channels::Run;
use super::effect::Effects;
use super::resources::LoadedPacks;
use crate::backend::Reason;
use crate::engine::{Backend, Compile, Unit};
use crate::ir::Type;
use crate::model::{Bone, Model, Skeleton, wide::Steps};
use crate::pack::defs::entity::Entity;
use crate::pack::defs::{Molang, Script, geometry::Geometry};
use crate::pack::{LoadOptions, Problem, ProblemCode};
use crate::runtime::{Layout, Limits, Routine, SlotId, SlotKind};
use crate::scripts::{ScriptContext, Scripts, trace::Probes};
use crate::stack;

/// What posing leaves behind.
pub(super) struct Posing {
    pub unit: Arc<Unit>,
    /// Not zero once `initialize` has run.
    pub initialized: Option<SlotId>,
    /// The model whose rest pose the channels include.
    pub body: FrameValue,
    pub scale: [FrameValue; 3],
    /// Not zero once the entity has had a frame. Until then it is at rest.
    pub posed: FrameValue,
    pub motions: Motions,
    pub controllers: Vec<ControllerUse>,
    pub effects: Effects,
    /// Only a type that takes skins, or an attachable, has these.
    pub own_rest: Option<OwnRest>,
}

type Setup = (Weak<Script>, Arc<Unit>);

/// An entity type, compiled.
pub(super) struct Frame {
    pub id: Arc<str>,
    pub recipe: Recipe,
    pub packs: Arc<LoadedPacks>,
    pub layout: Layout,
    pub skeleton: Skeleton,
    pub posing: Posing,
    pub rendering: Rendering,
    pub defaults: Defaults,
    /// The slots of `q.delta_time`, `q.life_time`, and what rounding has left out of that. Every type
    /// has them, as an attachable or a reloaded type may read what this one does not.
    pub clocks: [SlotId; 3],
    pub problems: Vec<Problem>,
    /// What building it took of [`Limits::entity_size`].
    pub size: usize,
    pub channel_runs: OnceLock<Vec<Run>>,
    /// By model.
    pub matrix_steps: Box<[OnceLock<Steps>]>,
    pub clips: Clips,
    pub probes: Probes,
    initializer: OnceLock<Arc<Unit>>,
    /// The `parent_setup` scripts that have run on this type, by address. The weak reference keeps
    /// the address from being reused, and tells when the attachable is gone.
    setups: RwLock<HashMap<usize, Setup>>,
}

impl Frame {
    pub fn new(packs: &Arc<LoadedPacks>, recipe: &Recipe) -> Frame {
        let frame = Self::unprepared(packs, recipe);
        if packs.analyser.core.policy() == Compile::Now {
            frame.prepare();
        }
        frame
    }

    /// The same, with no machine code whatever the engine's policy.
    pub fn unprepared(packs: &Arc<LoadedPacks>, recipe: &Recipe) -> Frame {
        let (name, limits) = (recipe.name(), &packs.analyser.core.limits);
        // Probes must not push a type past the limit.
        let size = limits.entity_size.saturating_mul(if recipe.is_traced { 8 } else { 1 });
        let build = || Self::build(packs, &packs.options, name.text.clone(), recipe, size);
        let built = stack::on_new_stack(limits.depth.saturating_add(limits.controller_depth), build);
        built.unwrap_or_else(|limit| {
            let message = format!("{} {limit}, and is left out", crate::pack::problem::Quoted(&name.text));
            let problem = Problem::error(ProblemCode::LimitExceeded, name.location.clone(), message);
            let empty =
                Self::build(packs, &LoadOptions::new(), name.text.clone(), &Recipe::default(), usize::MAX);
            let empty = empty.expect("it needs no name, and has no limit");
            Frame { size: limits.entity_size, problems: vec![problem], ..empty }
        })
    }

    /// Whether an input is one that the entity's model answers.
    pub fn is_of_model(&self, name: crate::Name<'_>) -> bool {
        crate::model::queries::answer(name, &self.skeleton.models[0], None).is_some()
    }

    pub fn definition(&self) -> Option<&Entity> {
        self.recipe.entity.as_deref()
    }

    /// Fails with the limit that the type passes. `size` is that of its meter.
    fn build(
        packs: &Arc<LoadedPacks>,
        options: &LoadOptions,
        id: Arc<str>,
        recipe: &Recipe,
        size: usize,
    ) -> Result<Frame, String> {
        let (layout, described, definitions) = (Layout::new(), recipe.entity.as_deref(), &packs.definitions);
        let probes = Probes::default();
        let scripts = Scripts::new(&packs.analyser, options, &layout, size)
            .with_probes(recipe.is_traced.then_some(&probes));
        let parts = || {
            let symbols = render::Symbols::new(&scripts, packs.catalog(), described);
            let playlist = Playlist::new(&scripts, definitions, described, recipe.solo.as_deref());
            let (skeleton, geometries) = skeleton(&scripts, recipe.geometries(definitions), &playlist)?;
            let controllers = render::controllers(&scripts, definitions, described);
            described
                .into_iter()
                .flat_map(Entity::own_scripts)
                .for_each(|script| drop(scripts.analyse(script, None)));
            controllers.iter().for_each(|it| scripts.include(&**it.definition, Some(&it.arrays)));
            scripts.keep_temps();
            let posing = pose::build(
                &scripts,
                described,
                playlist,
                &skeleton,
                &symbols,
                &controllers,
                recipe.has_own_rest,
            )?;
            let rendering =
                render::build(&scripts, &geometries, described, &skeleton, symbols, &controllers)?;
            let defaults = Defaults::new(&scripts, definitions, described, &skeleton.models[0])?;
            (!scripts.meter.is_spent()).then_some((skeleton, posing, rendering, defaults))
        };
        let (skeleton, posing, rendering, defaults) = parts().ok_or_else(|| scripts.limit_passed())?;
        let clocks = [
            (SlotKind::Input, "delta_time"),
            (SlotKind::Input, "life_time"),
            (SlotKind::Engine, "<life_time residual>"),
        ]
        .map(|(kind, name)| layout.intern(kind, name, &[], usize::MAX).unwrap_or(SlotId::THIS));
        Ok(Frame {
            id,
            recipe: recipe.clone(),
            packs: packs.clone(),
            size: size - scripts.meter.left(),
            problems: scripts.into_problems(),
            layout,
            matrix_steps: skeleton.models.iter().map(|_| OnceLock::new()).collect(),
            clips: Clips::default(),
            probes,
            skeleton,
            posing,
            rendering,
            defaults,
            clocks,
            channel_runs: OnceLock::new(),
            initializer: OnceLock::new(),
            setups: RwLock::default(),
        })
    }

    /// For a function that is added to the type later. `size` is the limit of its meter.
    fn scripts(&self, size: usize) -> Scripts<'_> {
        Scripts::new(&self.packs.analyser, &self.packs.options, &self.layout, size)
            .with_probes(self.recipe.is_traced.then_some(&self.probes))
    }

    /// A script as a function of its own, on this type's layout. One that is too large only reports
    /// a spent budget.
    fn script_unit(&self, script: Option<&Molang>) -> Arc<Unit> {
        let build = |size, refused: bool| {
            let scripts = self.scripts(size);
            let b = scripts.builder(16);
            if refused {
                b.call(Routine::ReportBudget, &[], Type::Number);
            } else {
                script.inspect(|&script| scripts.include(script, None));
                scripts.keep_temps();
                scripts.run(script, &ScriptContext::outside(&b));
            }
            b.finish()
        };
        let Limits { depth, entity_size, .. } = self.packs.analyser.core.limits;
        let function =
            stack::with_room(depth, || build(entity_size, false).or_else(|| build(usize::MAX, true)));
        let function = function.expect("the report has no limit");
        Unit::from_function(&self.packs.analyser.core, &self.layout, function)
    }

    /// Makes all the machine code that frames need, and tells how poses are computed.
    pub fn prepare(&self) -> Backend {
        match (self.posing.unit.prepare_batches(), self.rendering.unit.prepare_batches()) {
            (_, waiting @ Backend::Interpreter(Reason::Compiling)) => waiting,
            (posing, _) => posing,
        }
    }

    /// `initialize` alone.
    pub fn initializer(&self) -> &Unit {
        let script = self.definition().and_then(|entity| entity.scripts.initialize.as_ref());
        self.initializer.get_or_init(|| self.script_unit(script))
    }

    /// An attachable's `parent_setup`, compiled for this type.
    pub fn setup(&self, script: &Arc<Script>) -> Arc<Unit> {
        let key = Arc::as_ptr(script).addr();
        let known = self.setups.read().ok().and_then(|setups| Some(setups.get(&key)?.1.clone()));
        known.unwrap_or_else(|| {
            let unit = self.script_unit(Some(&Molang::Source(script.clone())));
            if let Ok(mut setups) = self.setups.write() {
                setups.retain(|_, (script, _)| script.strong_count() > 0);
                setups.insert(key, (Arc::downgrade(script), unit.clone()));
            }
            unit
        })
    }
}

/// The bones of an entity's geometries or, if those have none, of its animations. Gives `None` if the
/// meter is spent.
fn skeleton<'a>(
    scripts: &Scripts<'a>,
    geometries: impl Iterator<Item = (Arc<str>, Option<&'a Arc<Geometry>>)>,
    playlist: &Playlist<'_>,
) -> Option<(Skeleton, Vec<Option<&'a Arc<Geometry>>>)> {
    let (mut skeleton, mut used) = (Skeleton::default(), Vec::new());
    for (id, geometry) in geometries {
        used.push(geometry);
        let bones = || geometry.iter().flat_map(|geometry| &geometry.bones);
        bones().for_each(|bone| scripts.include(&bone.binding, None));
        let bytes: usize = bones().map(|bone| size_of::<Bone>() + bone.name.text.len()).sum();
        scripts.count_bytes(size_of::<Model>() + bytes).then(|| skeleton.add_model(id, geometry))?;
    }
    if skeleton.models.is_empty() {
        skeleton.add_model("".into(), None);
    }
    if skeleton.models.iter().all(|model| model.bones().is_empty()) {
        let bones = playlist.animations.iter().flat_map(|summary| &summary.animation.bones);
        scripts.metered(bones).for_each(|bone| _ = skeleton.add_bone(&bone.name));
    }
    skeleton.finish();
    (!scripts.meter.is_spent()).then_some((skeleton, used))
}
