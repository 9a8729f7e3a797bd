//! Plays one entity alone and among unlike neighbours, on both backends, and holds them equal to the
//! build that is not optimised.

use molang_jit::pack::{Appearance, Crowd, EntityType, LoadOptions, Pose};
use molang_jit::{Backend, Compile, Entity, Limits, Report, Value};

use crate::mob::Mob;
pub use crate::packs::snapshot;

pub const POLICIES: [Compile; 2] = [Compile::Never, Compile::Now];

/// A way to build and run a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// Interpreted, and not optimised.
    Reference,
    Interpreted,
    Native,
}

pub const BUILDS: [Build; 3] = [Build::Reference, Build::Interpreted, Build::Native];

impl Build {
    pub fn policy(self) -> Compile {
        if self == Build::Native { Compile::Now } else { Compile::Never }
    }

    pub fn options(self, options: &LoadOptions) -> LoadOptions {
        options.clone().optimise(self != Build::Reference)
    }
}

/// What each entity's inputs and time steps are multiplied by.
const FACTORS: [f32; 7] = [0.0, 2.5, 1.0, -1.0, 0.5, 1.75, 3.0];
const SUBJECT: usize = 2;

pub fn is_native<W>(entity_type: &EntityType<W>) -> bool {
    !cfg!(feature = "jit") || entity_type.backend() == Backend::Native
}

pub fn crowd_of(entity_type: &EntityType, count: usize) -> Crowd {
    let mut crowd = Crowd::new(entity_type);
    (0..count).for_each(|id| assert_eq!(crowd.spawn(Entity(id as u64)), id));
    crowd
}

pub fn set(crowd: &mut Crowd, index: usize, name: &str, value: impl Into<Value>) {
    let slot = crowd.entity_type().layout().slot(name).unwrap();
    crowd.states_mut().set(index, slot, value);
}

pub fn get(crowd: &Crowd, index: usize, name: &str) -> Option<Value> {
    crowd.states().get(index, crowd.entity_type().layout().slot(name).unwrap())
}

pub fn play(crowd: &mut Crowd, delta_time: f32) {
    crowd.advance(delta_time);
    crowd.update_poses(&());
    crowd.update_appearances(&());
}

#[track_caller]
pub fn assert_near(found: impl AsRef<[f32]>, expected: impl AsRef<[f32]>) {
    let (found, expected) = (found.as_ref(), expected.as_ref());
    let near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3);
    assert!(near && found.len() == expected.len(), "found {found:?}, expected {expected:?}");
}

pub struct Rig {
    /// One for each of the [`BUILDS`].
    crowds: [Crowd; 3],
    alone: Crowd,
}

impl Rig {
    /// For a pack with no problems, which must become machine code.
    #[track_caller]
    pub fn new(mob: &Mob) -> Rig {
        let (resources, rig) = (mob.load(Compile::Never), Rig::lenient(mob));
        let problems = resources.problems().iter().chain(rig.entity_type().problems());
        assert_eq!(problems.map(ToString::to_string).collect::<Vec<_>>(), [""; 0]);
        assert!(is_native(rig.entity_type()), "{:?}", rig.entity_type().backend());
        rig
    }

    pub fn lenient(mob: &Mob) -> Rig {
        // The reference is larger, so it cannot stand for a type that is tested against these limits.
        let sizes = |limits: &Limits| (limits.entity_size, limits.names);
        let first = if sizes(&mob.limits) == sizes(&Limits::default()) { BUILDS[0] } else { BUILDS[1] };
        Rig::of([first, BUILDS[1], BUILDS[2]].map(|build| mob.built(build).entity("test:mob").unwrap()))
    }

    pub fn of(types: [EntityType; 3]) -> Rig {
        let mut alone = Crowd::new(&types[2]);
        alone.spawn(Entity(SUBJECT as u64));
        Rig { crowds: types.map(|entity_type| crowd_of(&entity_type, FACTORS.len())), alone }
    }

    pub fn entity_type(&self) -> &EntityType {
        self.alone.entity_type()
    }

    pub fn set(&mut self, name: &str, value: f32) -> &mut Rig {
        set(&mut self.alone, 0, name, value);
        self.set_in_crowds(name, value);
        self
    }

    fn set_in_crowds(&mut self, name: &str, value: f32) {
        for crowd in &mut self.crowds {
            let slot = crowd.entity_type().layout().slot(name).unwrap();
            crowd.states_mut().fill(slot, &FACTORS.map(|factor| factor * value));
        }
    }

    #[track_caller]
    pub fn frame(&mut self, delta_time: f32) -> &mut Rig {
        self.crowds.iter_mut().chain([&mut self.alone]).for_each(|crowd| crowd.advance(delta_time));
        self.set("q.delta_time", delta_time);
        for crowd in self.crowds.iter_mut().chain([&mut self.alone]) {
            crowd.update_poses(&());
            crowd.update_appearances(&());
        }
        let [reference, interpreted, native] = &self.crowds;
        for index in 0..FACTORS.len() {
            let expected = snapshot(reference, index);
            assert_eq!(snapshot(interpreted, index), expected, "entity {index}, interpreted");
            assert_eq!(snapshot(native, index), expected, "entity {index}, in machine code");
        }
        assert_eq!(snapshot(&self.alone, 0), snapshot(native, SUBJECT), "alone and in a crowd");
        self
    }

    /// Plays a frame for each expected X of `root`.
    #[track_caller]
    pub fn expect(&mut self, delta_time: f32, xs: &[f32]) -> &mut Rig {
        let found: Vec<_> = xs.iter().map(|_| self.frame(delta_time).bone("root")[0]).collect();
        assert_near(found, xs);
        self
    }

    pub fn pose(&self) -> Pose<'_> {
        self.alone.pose(0)
    }

    pub fn appearance(&self) -> Appearance<'_> {
        self.alone.appearance(0)
    }

    pub fn bone(&self, name: &str) -> [f32; 9] {
        self.pose().channels()[self.entity_type().bones().position(|bone| bone == name).unwrap()]
    }

    pub fn states(&self) -> Vec<&str> {
        self.pose().states().map(|(_, state)| state).collect()
    }

    #[track_caller]
    pub fn number(&self, name: &str) -> f32 {
        get(&self.alone, 0, name).expect("it is set").to_f32()
    }

    pub fn effects(&self) -> Vec<&molang_jit::pack::Effect> {
        self.alone.effects().map(|(_, effect)| effect).collect()
    }

    pub fn effect_names(&self) -> Vec<&str> {
        self.effects().into_iter().map(|effect| &*effect.name).collect()
    }

    pub fn reports(&self) -> Vec<Report> {
        self.alone.states().state(0).take_reports().collect()
    }
}
