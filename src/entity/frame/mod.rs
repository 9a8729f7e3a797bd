//! Compiles an entity type into two functions: one that poses it, and one that runs its render
//! controllers. Clocks and controller states live in slots, so the backends run whole frames, and
//! neither knows that it does.

mod animation;
mod channels;
mod controller;
mod curve;
mod defaults;
mod plan;
mod pose;
mod render;
mod scripts;

use std::sync::{Arc, OnceLock, RwLock, Weak};

use hashbrown::HashMap;

pub(super) use plan::ControllerUse;
pub(super) use render::{RenderUse, Rendering};

use self::scripts::Scripts;
use super::Effect;
use super::resources::Library;
use crate::engine::{Core, Unit};
use crate::ir::{Builder, Term, Tier, Want};
use crate::model::{CHANNELS_PER_BONE, Skeleton};
use crate::pack::defs::entity::Entity;
use crate::pack::defs::{Molang, Script, animation::Animation};
use crate::pack::{Problem, ProblemCode};
use crate::runtime::{Layout, SlotId, SlotKind, State, Table, Word};

/// Where a frame leaves a result that is no bone channel.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cell {
    Constant(Word),
    Slot(SlotId),
}

impl Cell {
    #[inline(always)]
    pub fn word(self, table: &Table, lane: usize) -> Word {
        match self {
            Cell::Constant(word) => word,
            Cell::Slot(slot) => table.word(slot, lane),
        }
    }

    #[inline]
    pub fn number(self, table: &Table, lane: usize) -> f32 {
        self.word(table, lane).float()
    }
}

/// Builds `body` so that it runs only where `condition` holds.
fn when<'b>(condition: Term<'b>, body: impl FnOnce()) {
    let b = condition.builder();
    let (after, nothing) = (b.block(), b.number(0.0));
    b.branch_if(!condition, after, nothing);
    body();
    b.join(after, nothing);
}

/// What posing leaves behind, besides the channels.
pub(super) struct Posing {
    pub unit: Arc<Unit>,
    /// Not zero once `initialize` has run.
    pub initialized: Option<SlotId>,
    /// The model whose rest pose the channels include.
    pub body: Cell,
    pub scale: [Cell; 3],
    /// By bone: whether it ignores its parents' rotation and scale.
    pub detached: Vec<Cell>,
    pub controllers: Vec<ControllerUse>,
    /// By signal.
    pub effects: Vec<Effect>,
}

type Setup = (Weak<Script>, Arc<Unit>);

/// An entity type, compiled.
pub(super) struct Frame {
    pub id: Arc<str>,
    pub definition: Option<Arc<Entity>>,
    pub core: Arc<Core>,
    options: super::LoadOptions,
    pub layout: Layout,
    pub skeleton: Skeleton,
    pub posing: Posing,
    pub rendering: Rendering,
    /// The defaults of what the game supplies.
    pub initial_state: State,
    /// The slots of `q.delta_time`, `q.life_time`, and what rounding has left out of that. Every type has them, as an attachable or a
    /// reloaded type may read what this one does not.
    pub clocks: [SlotId; 3],
    pub problems: Vec<Problem>,
    initializer: OnceLock<Arc<Unit>>,
    /// The `parent_setup` scripts that have run on this type, by address. The weak reference keeps
    /// the address from being reused, and tells when the attachable is gone.
    setups: RwLock<HashMap<usize, Setup>>,
}

impl Frame {
    /// With `solo`, that animation plays in place of the entity's `animate` list.
    pub fn new(library: &Library, entity: Option<&Arc<Entity>>, solo: Option<&Arc<Animation>>) -> Frame {
        let name = entity
            .map(|entity| &entity.id)
            .or(solo.map(|solo| &solo.id))
            .expect("there is something to play");
        Self::build(library, name.text.clone(), entity, solo).unwrap_or_else(|limit| {
            let message = format!("{} {limit}, and is left out", crate::pack::problem::Quoted(&name.text));
            let mut empty =
                Self::build(library, name.text.clone(), None, None).expect("nothing passes no limit");
            empty.problems.push(Problem::error(ProblemCode::LimitExceeded, name.location.clone(), message));
            empty
        })
    }

    fn build(
        library: &Library,
        id: Arc<str>,
        entity: Option<&Arc<Entity>>,
        solo: Option<&Arc<Animation>>,
    ) -> Result<Frame, String> {
        let (layout, described) = (Layout::new(), entity.map(|entity| &**entity));
        let scripts = Scripts::new(&library.core, &library.options, &layout);
        let symbols = render::Symbols::new(&scripts, described);
        let plan = plan::Plan::new(&scripts, &library.definitions, described, solo.map(|solo| &**solo));

        let mut skeleton = Skeleton::default();
        for (_, id) in render::geometries(described) {
            let geometry = library.definitions.geometries.get(&id.text);
            if scripts.charge(1 + geometry.map_or(0, |geometry| geometry.bones.len())) {
                skeleton.add_model(id.text.clone(), geometry);
            }
        }
        if skeleton.models.is_empty() {
            skeleton.add_model("".into(), None);
        }
        if skeleton.bones.is_empty() {
            plan::for_each_animation(&plan.entries, &mut |animation| {
                skeleton.bones.extend(animation.bones.iter().map(|bone| bone.name.text.clone()));
            });
        }
        scripts.charge(skeleton.models.len().saturating_mul(skeleton.bones.len() * CHANNELS_PER_BONE));
        scripts.within_limits()?;
        skeleton.finish();

        let controllers = render::controllers(&scripts, &library.definitions, described);
        let posing = pose::build(&scripts, described, &plan, &skeleton, &symbols, &controllers);
        let rendering =
            render::build(&scripts, &library.definitions, described, &skeleton, symbols, &controllers);
        let initial_state = defaults::initial_state(&scripts, described, &skeleton);
        scripts.within_limits()?;
        let clocks = [
            (SlotKind::Input, "delta_time"),
            (SlotKind::Input, "life_time"),
            (SlotKind::Engine, "<life_time residual>"),
        ]
        .map(|(kind, name)| layout.intern(kind, name, &[], usize::MAX).unwrap_or(SlotId::THIS));
        Ok(Frame {
            id,
            definition: entity.cloned(),
            core: library.core.clone(),
            options: library.options.clone(),
            problems: scripts.into_problems(),
            layout,
            skeleton,
            posing,
            rendering,
            initial_state,
            clocks,
            initializer: OnceLock::new(),
            setups: RwLock::default(),
        })
    }

    /// A script as a function of its own, on this type's layout.
    fn script_unit(&self, script: Option<&Molang>) -> Arc<Unit> {
        let (scripts, b) = (
            Scripts::new(&self.core, &self.options, &self.layout),
            Builder::new(Tier::General, 16, &crate::runtime::Meter::new(usize::MAX)),
        );
        b.open_budget(self.core.limits.frame_work);
        script.and_then(|script| scripts.lower(script, &scripts::Place::outside(&b), Want::Inspected));
        Unit::from_function(&self.core, &self.layout, b.finish().expect("it has no limit"))
    }

    /// Makes all the machine code that frames need, and tells how poses are computed.
    pub fn prepare(&self) -> crate::Backend {
        match (self.posing.unit.prepare_batches(), self.rendering.unit.prepare_batches()) {
            (_, waiting @ crate::Backend::Interpreter(crate::Reason::Compiling)) => waiting,
            (posing, _) => posing,
        }
    }

    /// `initialize` alone.
    pub fn initializer(&self) -> &Unit {
        let script = self.definition.as_ref().and_then(|entity| entity.scripts.initialize.as_ref());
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
