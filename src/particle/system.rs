//! All the emitters of a world, as the host starts, moves, feeds and stops them.

use std::fmt;
use std::sync::Arc;

use glam::Vec3;

use super::compile::{Phase, Program};
use super::emitter::{Emitter, Family};
use super::follow::Links;
use super::pool::{Pool, Runner};
use super::update::Scratch;
use super::{EmitterId, ParticleReport, Placement, Sound, Sprites, Terrain};
use crate::engine::Callbacks;
use crate::entity::LoadedPacks;
use crate::pack::Resources;
use crate::pack::defs::Molang;
use crate::{Access, Backend, Layout, Limits, Name, Owned, Slot, Value, World};

/// An effect of one [`Particles`], ready to be started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId(pub(super) u32);

/// The emitters and particles of a world.
///
/// In each frame, [`follow`](Self::follow) the crowds, [`update`](Self::update), and draw the
/// [`sprites`](Self::sprites). A steady update allocates nothing.
pub struct Particles<W = (), A: Access<W> = Owned> {
    pub(super) system: System,
    callbacks: Arc<Callbacks<W, A>>,
}

/// All of it that does not depend on the type of the world.
pub(super) struct System {
    pub packs: Arc<LoadedPacks>,
    /// By the effect's place among the definitions, once it has been asked for: its id, unless it is too large.
    ids: Vec<Option<Option<EffectId>>>,
    /// By id, each with its place among the definitions.
    pub pools: Vec<(usize, Pool)>,
    /// The ids, by texture and material.
    drawing_order: Vec<EffectId>,
    pub families: Vec<Family>,
    pub free_families: Vec<usize>,
    pub total: Family,
    seed: u64,
    started: u64,
    pub last_step: f32,
    pub links: Links,
    pub sounds: Vec<Sound>,
    pub reports: Vec<(Arc<str>, ParticleReport)>,
    pub scratch: Scratch,
}

impl System {
    pub fn limits(&self) -> &Limits {
        &self.packs.analyser.core.limits
    }

    pub fn pool(&mut self, EffectId(id): EffectId) -> &mut Pool {
        &mut self.pools[id as usize].1
    }

    pub fn name(&self, EffectId(id): EffectId) -> &Arc<str> {
        &self.packs.definitions.particles[self.pools[id as usize].0].id.text
    }

    pub fn emitter(&self, id: EmitterId) -> Option<&Emitter> {
        self.pools
            .get(id.effect.0 as usize)?
            .1
            .emitters
            .get(id.index as usize)
            .filter(|emitter| emitter.serial == id.serial)
    }

    /// An emitter that exists.
    pub fn emitter_mut(&mut self, id: EmitterId) -> &mut Emitter {
        &mut self.pool(id.effect).emitters[id.index as usize]
    }

    pub fn effect(&mut self, name: &str) -> Option<EffectId> {
        let at = self.packs.definitions.particles.index_of(name)?;
        if self.ids[at].is_none() {
            let stored = self.packs.definitions.particles[at].clone();
            let built = Program::new(&self.packs, &stored.id, stored.get());
            let built = built.map_err(|problem| {
                self.report(&stored.id.text, ParticleReport::LeftOut(problem.to_string().into()))
            });
            self.ids[at] = Some(built.ok().map(|program| {
                let effect = EffectId(self.pools.len() as u32);
                if self.packs.analyser.core.policy() == crate::Compile::Now {
                    program.units().for_each(|unit| _ = unit.prepare_batches());
                }
                self.pools.push((at, Pool::new(program)));
                self.drawing_order.push(effect);
                crate::sort::by_key(&mut self.drawing_order, |&effect| {
                    let sprites = Sprites { effect, pool: &self.pools[effect.0 as usize].1 };
                    (sprites.material().1.blend, sprites.texture(), sprites.material().0)
                });
                effect
            }));
        }
        self.ids[at].flatten()
    }

    /// Starts an emitter within the limits. `parent` gives its family and depth.
    pub fn start(
        &mut self,
        effect: EffectId,
        placement: Placement,
        parent: Option<EmitterId>,
        script: Option<&Molang>,
    ) -> Option<EmitterId> {
        let (weight, limits) = (self.pools[effect.0 as usize].1.program.weights[1], self.limits());
        let parent = parent.and_then(|id| self.emitter(id)).map(|parent| (parent.family, parent.depth + 1));
        let refusal = match parent {
            _ if self.total.emitters + weight > limits.emitters => Some(ParticleReport::TooManyEmitters),
            Some((family, _)) if self.families[family].emitters + weight > limits.child_emitters => {
                Some(ParticleReport::TooManyEmitters)
            }
            Some((_, depth)) if depth > limits.effect_depth => Some(ParticleReport::TooDeep),
            _ => None,
        };
        if let Some(report) = refusal {
            self.report_of(effect, report);
            return None;
        }
        let (family, depth) =
            parent.unwrap_or_else(|| (self.free_families.pop().unwrap_or(self.families.len()), 0));
        self.families.resize(self.families.len().max(family + 1), Family::default());
        self.families[family].emitters += weight;
        self.total.emitters += weight;
        self.started += 1;
        let (serial, seed) =
            (self.started, self.seed.rotate_left(32) ^ self.started.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (packs, pool) = (&self.packs, &mut self.pools[effect.0 as usize].1);
        let index = pool.add_emitter(serial, seed, placement);
        let emitter = &mut pool.emitters[index as usize];
        (emitter.family, emitter.depth) = (family, depth);
        if let Some(molang @ Molang::Source(script)) = script {
            let compile = || (script.clone(), pool.program.pre_effect(packs, molang));
            emitter.pre_effect =
                pool.pre_effects.entry(Arc::as_ptr(script).addr()).or_insert_with(compile).1.clone();
            let is_left_out = emitter.pre_effect.is_none();
            pool.set_phase(index, Phase::NewWithScript);
            if is_left_out {
                let report =
                    ParticleReport::LeftOut("a pre-effect script is too large, and does not run".into());
                self.report_of(effect, report);
            }
        }
        Some(EmitterId { effect, index, serial })
    }

    /// Calls `visit` for an emitter, if it exists, and for all that move with it.
    pub fn with_bound(&mut self, id: EmitterId, visit: &mut dyn FnMut(&mut System, EmitterId)) {
        let Some(children) = self.emitter(id).map(|emitter| emitter.bound_children.len()) else { return };
        visit(self, id);
        for at in 0..children {
            let child = self.emitter(id).and_then(|emitter| emitter.bound_children.get(at).copied());
            child.into_iter().for_each(|child| self.with_bound(child, visit));
        }
    }

    pub fn place(&mut self, id: EmitterId, placement: Placement) {
        // An emitter is bound for life, as its particles' space depends on that.
        self.with_bound(id, &mut |system, id| {
            let entity = system.emitter_mut(id).placement.entity;
            system.pool(id.effect).place(id.index, Placement { entity, ..placement });
        });
    }
}

impl<'w, W: World, A: Access<W>> Particles<W, A> {
    /// A world with no emitter yet, for the effects of a stack of packs.
    pub fn new(resources: &Resources<W, A>) -> Self {
        let (packs, callbacks) = resources.parts();
        let (pools, drawing_order, families, free_families, total, seed, started) = Default::default();
        let (last_step, links, sounds, reports, scratch) = Default::default();
        let ids = vec![None; packs.definitions.particles.len()];
        let system = System {
            packs,
            ids,
            pools,
            drawing_order,
            families,
            free_families,
            total,
            seed,
            started,
            last_step,
            links,
            sounds,
            reports,
            scratch,
        };
        Self { system, callbacks }
    }

    /// Chooses the random numbers of the emitters that start from now on. The same seed and the same calls give
    /// the same particles.
    pub fn seed(&mut self, seed: u64) {
        self.system.seed = seed;
    }

    /// The effect with this identifier, in any letter case, which is compiled to IR at the first call. One that is
    /// too large gives `None` and a report.
    pub fn effect(&mut self, id: &str) -> Option<EffectId> {
        self.system.effect(id)
    }

    fn program(&self, EffectId(id): EffectId) -> &Program {
        &self.system.pools[id as usize].1.program
    }

    /// The layout of an effect's variables and inputs, which gives the slots to [`set`](Self::set).
    pub fn layout(&self, effect: EffectId) -> &Layout {
        &self.program(effect).layout
    }

    /// The inputs and variables that an effect may read, but for those that the engine supplies.
    pub fn reads(&self, effect: EffectId) -> Vec<Name<'_>> {
        self.program(effect).reads()
    }

    /// How an effect is computed. Asking makes its machine code, as for an entity type.
    pub fn backend(&self, effect: EffectId) -> Backend {
        let backends = self.program(effect).units().map(|unit| unit.prepare_batches());
        backends.fold(Backend::Native, |worst, own| if worst == Backend::Native { own } else { worst })
    }

    /// Starts an emitter, unless there are too many. Its scripts first run in the next update, so
    /// [`set`](Self::set) its variables before that.
    pub fn start(&mut self, effect: EffectId, placement: Placement) -> Option<EmitterId> {
        self.system.start(effect, placement, None, None)
    }

    /// Sets one of an emitter's variables or inputs.
    ///
    /// # Panics
    ///
    /// If the slot is not of its effect's [`layout`](Self::layout).
    #[track_caller]
    pub fn set(&mut self, emitter: EmitterId, slot: Slot, value: impl Into<Value>) {
        if self.is_alive(emitter) {
            self.system.pool(emitter.effect).set(emitter.index, slot, value.into());
        }
    }

    /// Moves an emitter. It keeps the entity that it started with.
    pub fn place(&mut self, emitter: EmitterId, placement: Placement) {
        self.system.place(emitter, placement);
    }

    /// Asks a manual emitter for a particle at a place in the world, with a velocity to add to its own. One that is
    /// asked for none before its first update makes one where it is.
    pub fn emit(&mut self, emitter: EmitterId, position: Vec3, velocity: Vec3) {
        self.system.request(emitter, (Some(position), velocity));
    }

    /// Ends the emission of an emitter, and of the children that are bound to it. It is gone when its last particle is.
    pub fn stop(&mut self, emitter: EmitterId) {
        self.system.stop(emitter);
    }

    /// Whether an emitter still emits, or still has particles.
    pub fn is_alive(&self, emitter: EmitterId) -> bool {
        self.system.emitter(emitter).is_some()
    }

    /// How many particles an emitter has.
    pub fn particles_of(&self, emitter: EmitterId) -> usize {
        self.system.emitter(emitter).map_or(0, |emitter| emitter.alive as usize)
    }

    /// Goes on by `delta_time` seconds, and works out the [`sprites`](Self::sprites). A time that is negative or
    /// not finite counts as 0. With no `terrain`, nothing collides, and no block ends a particle.
    pub fn update(&mut self, delta_time: f32, world: &A::World<'w>, terrain: Option<&mut dyn Terrain>) {
        self.system.update(delta_time, Runner::Here(&self.callbacks.with(world)), terrain);
    }

    /// [`update`](Self::update), with the large effects on rayon's threads. The results are the same.
    #[cfg(feature = "rayon")]
    pub fn par_update(&mut self, delta_time: f32, world: &A::World<'w>, terrain: Option<&mut dyn Terrain>)
    where
        A::World<'w>: Sync,
    {
        self.system.update(delta_time, Runner::Threads(&self.callbacks.with(world)), terrain);
    }

    /// What to draw, for each effect that has particles. Those with one texture and material follow each other, and
    /// those that blend come last.
    pub fn sprites(&self) -> impl Iterator<Item = Sprites<'_>> {
        let all = self
            .system
            .drawing_order
            .iter()
            .map(|&effect| Sprites { effect, pool: &self.system.pools[effect.0 as usize].1 });
        all.filter(|sprites| !sprites.instances().is_empty())
    }

    /// The identifier of an effect.
    pub fn id(&self, effect: EffectId) -> &str {
        self.system.name(effect)
    }

    /// The sounds that the last update started.
    pub fn sounds(&self) -> &[Sound] {
        &self.system.sounds
    }

    /// What has gone wrong since the last call, each with its effect's identifier. Repeats are left out.
    pub fn take_reports(&mut self) -> impl Iterator<Item = (Arc<str>, ParticleReport)> {
        let System { packs, pools, reports, .. } = &mut self.system;
        for (at, pool) in pools {
            let id = &packs.definitions.particles[*at].id.text;
            reports.extend(pool.take_reports().map(|report| (id.clone(), ParticleReport::Script(report))));
        }
        reports.drain(..)
    }
}

impl<W, A: Access<W>> fmt::Debug for Particles<W, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let particles: usize = self.system.pools.iter().map(|(_, pool)| pool.owners.len()).sum();
        f.debug_struct("Particles").field("particles", &particles).finish_non_exhaustive()
    }
}
