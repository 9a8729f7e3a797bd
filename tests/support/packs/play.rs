//! Plays a generated pack in every way, and holds the results equal.

use std::cell::RefCell;
use std::fmt::Write;

use molang_jit::pack::{Crowd, EntityType, LoadOptions, Resources};
use molang_jit::{Backend, Compile, Engine, Entity, Limits, Name, Report, Severity, Value, World};

use super::super::choices::{Choices, Seeded};
use super::files::{ENTITY, GeneratedPack};
use super::scripts::INPUTS;

/// Less than a vector, more than one of each width, and more than a tile.
pub const CROWD_SIZES: [usize; 5] = [1, 3, 5, 17, 113];

const FRAMES: usize = 12;

/// It is alive, but in no crowd.
const STRANGER: Entity = Entity(1000);
const REMOVED: Entity = Entity(1001);

/// All that can be seen of an entity. Numbers print alike only if their bits are, NaNs aside.
pub fn snapshot<W: World>(crowd: &Crowd<W>, index: usize) -> String {
    let (pose, appearance, mut state) =
        (crowd.pose(index), crowd.appearance(index), crowd.states().state(index));
    let mut text = format!("{pose:?}\n{:?} {}\n{appearance:?}\n", pose.scale(), pose.body().id());
    pose.states().for_each(|state| write!(text, "{state:?}").unwrap());
    let effects = crowd.effects().filter(|effect| effect.0 == index);
    effects.for_each(|(_, effect)| write!(text, "\n{effect:?}").unwrap());
    state.variables().for_each(|(name, value)| write!(text, "\n{} = {value:?}", name.as_str()).unwrap());
    state.take_reports().for_each(|report| write!(text, "\n{report:?}").unwrap());
    // Only matrices show which bones are relative to the entity.
    let mut matrices = Vec::new();
    pose.matrices(pose.body(), &mut matrices);
    matrices.iter().for_each(|matrix| write!(text, "\n{:?}", matrix.x_axis).unwrap());
    text
}

/// The same entities, as one crowd or as a crowd each. Between crowds, `->` goes through it.
struct Herd {
    crowds: Vec<RefCell<Crowd<Herd>>>,
    per_crowd: usize,
}

impl World for Herd {
    fn is_alive(&self, entity: Entity) -> bool {
        entity != REMOVED
    }

    fn get(&self, entity: Entity, name: Name<'_>) -> Option<Value> {
        let (crowd, index) = self.find(entity.0 as usize)?;
        crowd.borrow().states().get_public(index, name)
    }

    fn set(&self, entity: Entity, name: Name<'_>, value: Value) {
        if let Some((crowd, index)) = self.find(entity.0 as usize) {
            crowd.borrow_mut().states_mut().set_public(index, name, value);
        }
    }
}

impl Herd {
    fn new(entity_type: &EntityType<Herd>, size: usize, per_crowd: usize) -> Herd {
        let crowds = (0..size / per_crowd).map(|_| RefCell::new(Crowd::new(entity_type))).collect();
        let herd = Herd { crowds, per_crowd };
        for id in 0..size {
            herd.crowds[id / per_crowd].borrow_mut().spawn(Entity(id as u64));
            let [me, friend, rival] = [id, id + 1, id * 7 + size - 1].map(|id| Entity((id % size) as u64));
            let others = [me, friend, rival, STRANGER, REMOVED];
            let names = ["c.me", "c.friend", "c.rival", "c.stranger", "c.removed"];
            names.into_iter().zip(others).for_each(|(name, entity)| herd.write(id, name, entity.into()));
            herd.write(id, "c.herd", [rival, REMOVED, friend, me][..id % 5].to_vec().into());
        }
        herd
    }

    fn find(&self, id: usize) -> Option<(&RefCell<Crowd<Herd>>, usize)> {
        Some((self.crowds.get(id / self.per_crowd)?, id % self.per_crowd))
    }

    fn with<T>(&self, id: usize, action: impl FnOnce(&mut Crowd<Herd>, usize) -> T) -> T {
        let (crowd, index) = self.find(id).unwrap();
        action(&mut crowd.borrow_mut(), index)
    }

    fn write(&self, id: usize, name: &str, value: Value) {
        self.with(id, |crowd, index| {
            let slot = crowd.entity_type().layout().slot(name).unwrap();
            crowd.states_mut().set(index, slot, value);
        });
    }

    fn each(&self, mut action: impl FnMut(&mut Crowd<Herd>)) {
        self.crowds.iter().for_each(|crowd| action(&mut crowd.borrow_mut()));
    }
}

/// How much a comparison has met, so that a test can tell that it was not an empty one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coverage {
    /// Poses that were compared.
    pub poses: usize,
    /// Those of them with no channel that is infinite or NaN.
    pub finite: usize,
    /// Those whose controllers are in other states than the previous entity's.
    pub diverged: usize,
    pub effects: usize,
    pub spent_budgets: usize,
}

impl GeneratedPack {
    fn entity_type(&self, policy: Compile, optimise: bool, is_traced: bool) -> EntityType<Herd> {
        let mut limits = Limits::default();
        (limits.frame_work, limits.compile_effort) = (150, usize::MAX);
        let builder = Engine::<Herd>::builder().policy(policy).limits(limits);
        let echo = builder.query("echo", |_, call| call.number(0) + (call.entity().0 % 3) as f32);
        let options = LoadOptions::new().optimise(optimise).unset_is_zero(self.unset_is_zero);
        let resources = Resources::load(&echo.build().unwrap(), &[self.source()], &options);
        let entity_type = resources.entity(ENTITY).unwrap();
        let mut problems = resources.problems().iter().chain(entity_type.problems());
        if let Some(error) = problems.find(|problem| problem.severity() == Severity::Error) {
            panic!("{error} in\n{self}");
        }
        if is_traced { resources.traced(&entity_type) } else { entity_type }
    }

    /// Plays `size` entities, whose inputs come from `seed`, and adds to `coverage`.
    ///
    /// # Panics
    ///
    /// If any way of playing them differs from the reference.
    pub fn check(&self, size: usize, seed: u64, coverage: &mut Coverage) {
        let [plain, interpreted, native] =
            [(Compile::Never, false), (Compile::Never, true), (Compile::Now, true)]
                .map(|(policy, optimise)| self.entity_type(policy, optimise, false));
        assert!(
            !cfg!(feature = "jit") || native.backend() == Backend::Native,
            "{:?} for\n{self}",
            native.backend()
        );
        let herds = [
            ("the reference", Herd::new(&plain, size, 1)),
            ("the plain crowd", Herd::new(&plain, size, size)),
            ("the interpreter", Herd::new(&interpreted, size, size)),
            ("machine code", Herd::new(&native, size, size)),
            ("the traced crowd", Herd::new(&self.entity_type(Compile::Never, true, true), size, size)),
        ];
        let mut random = Seeded::new(seed);
        for frame in 0..FRAMES {
            let delta_time = random.pick(&[0.05, 0.05, 0.125, 0.3, 0.3, 1.0 / 144.0, 0.0, 1.7]);
            let changes = changes(&mut random, size, frame);
            for (_, herd) in &herds {
                herd.each(|crowd| crowd.advance(delta_time));
                changes.iter().for_each(|&(id, name, value)| herd.write(id, name, value.into()));
                herd.each(|crowd| crowd.update_poses(herd));
                herd.each(|crowd| crowd.update_appearances(herd));
            }
            for id in 0..size {
                let seen =
                    herds.each_ref().map(|(_, herd)| herd.with(id, |crowd, index| snapshot(crowd, index)));
                if let Some(((way, _), found)) = herds.iter().zip(&seen).find(|(_, found)| **found != seen[0])
                {
                    let expected = &seen[0];
                    panic!(
                        "entity {id} of {size}, frame {frame}: {way} gives\n{found}\nand not\n{expected}\nfor\n{self}"
                    );
                }
            }
            herds[1].1.each(|crowd| coverage.add(crowd));
            herds
                .iter()
                .for_each(|(_, herd)| herd.each(|crowd| crowd.states_mut().take_reports().for_each(drop)));
        }
    }
}

/// The inputs to write before a frame, each with its entity: at first all, and then about a third.
fn changes(random: &mut Seeded, size: usize, frame: usize) -> Vec<(usize, &'static str, f32)> {
    let mut changes = Vec::new();
    for id in 0..size {
        for name in INPUTS {
            if frame == 0 || random.one_in(3) {
                changes.push((id, name, random.pick(&[0.0, 0.0, 1.0, 1.0, 2.0, 3.0, 0.35, -1.5])));
            }
        }
        if random.one_in(16) {
            changes.push((id, "q.delta_time", random.pick(&[0.2, 0.01, 0.6, -0.1, f32::NAN, f32::INFINITY])));
        }
    }
    changes
}

impl Coverage {
    fn add(&mut self, crowd: &mut Crowd<Herd>) {
        for index in 0..crowd.states().len() {
            let pose = crowd.pose(index);
            self.poses += 1;
            self.finite +=
                usize::from(pose.channels().as_flattened().iter().all(|channel| channel.is_finite()));
            self.diverged += usize::from(pose.states().ne(crowd.pose(index.saturating_sub(1)).states()));
        }
        self.effects += crowd.effects().count();
        let reports = crowd.states_mut().take_reports();
        self.spent_budgets += reports.filter(|(_, report)| *report == Report::BudgetSpent).count();
    }
}
