//! Particle effects. A field that a file omits has its default here, unless it is an `Option`.

use std::sync::Arc;

use super::{Molang, Name, Script, Table, VisitScripts};

pub(crate) type Vector = [Molang; 3];

#[derive(Debug)]
pub(crate) struct ParticleEffect {
    pub(crate) material: Option<Name>,
    pub(crate) texture: Option<Name>,
    /// By the name of their variable, without its namespace.
    pub(crate) curves: Table<(Name, Curve)>,
    pub(crate) events: Table<Event>,
    pub(crate) emitter: Emitter,
    pub(crate) particle: Particle,
    pub(crate) look: Look,
    /// Every script of the parts above.
    pub(crate) scripts: Vec<Arc<Script>>,
}

impl ParticleEffect {
    pub(crate) fn material_name(&self) -> &str {
        self.material.as_ref().map_or("particles_alpha", |name| &name.text)
    }
}

impl VisitScripts for ParticleEffect {
    fn visit_scripts<'s>(&'s self, visit: &mut dyn FnMut(&'s Arc<Script>)) {
        self.scripts.iter().for_each(visit);
    }
}

#[derive(Debug)]
pub(crate) struct Curve {
    pub(crate) input: Molang,
    pub(crate) range: Molang,
    pub(crate) nodes: Nodes,
}

/// None is empty.
#[derive(Debug)]
pub(crate) enum Nodes {
    Linear(Vec<Molang>),
    Bezier([Molang; 4]),
    /// There are at least four.
    CatmullRom(Vec<Molang>),
    /// In order of time.
    Chain(Vec<ChainNode>),
}

/// Its values and slopes are those on its left, and on its right.
#[derive(Debug)]
pub(crate) struct ChainNode {
    pub(crate) time: f32,
    pub(crate) values: [Molang; 2],
    pub(crate) slopes: [Molang; 2],
}

/// Its parts run in this order.
#[derive(Debug)]
pub(crate) struct Event {
    pub(crate) sequence: Vec<Event>,
    /// Each with its weight.
    pub(crate) randomize: Vec<(f32, Event)>,
    pub(crate) expression: Option<Molang>,
    pub(crate) sound: Option<Name>,
    pub(crate) child: Option<Child>,
    pub(crate) log: Option<Name>,
}

#[derive(Clone, Debug)]
pub(crate) struct Child {
    pub(crate) effect: Name,
    pub(crate) kind: ChildKind,
    pub(crate) pre_effect: Option<Molang>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChildKind {
    Emitter,
    EmitterBound,
    Particle,
    ParticleWithVelocity,
}

/// The names of events, each list with the time or distance that fires it.
pub(crate) type Triggers = Vec<(f32, Vec<Name>)>;

#[derive(Debug, Default)]
pub(crate) struct LifetimeEvents {
    pub(crate) creation: Vec<Name>,
    pub(crate) expiration: Vec<Name>,
    pub(crate) timeline: Triggers,
}

#[derive(Debug, Default)]
pub(crate) struct Emitter {
    pub(crate) creation: Option<Molang>,
    pub(crate) per_update: Option<Molang>,
    /// `active_time`.
    pub(crate) once: Option<Molang>,
    /// `active_time` and `sleep_time`.
    pub(crate) looping: Option<[Molang; 2]>,
    pub(crate) activation: Option<Molang>,
    pub(crate) expiration: Option<Molang>,
    /// `num_particles`.
    pub(crate) instant: Option<Molang>,
    /// `spawn_rate` and `max_particles`.
    pub(crate) steady: Option<[Molang; 2]>,
    /// `max_particles`.
    pub(crate) manual: Option<Molang>,
    pub(crate) shape: Shape,
    pub(crate) local: LocalSpace,
    pub(crate) events: LifetimeEvents,
    pub(crate) at_distances: Triggers,
    pub(crate) at_intervals: Triggers,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LocalSpace {
    pub(crate) position: bool,
    pub(crate) rotation: bool,
    pub(crate) velocity: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Shape {
    pub(crate) form: Form,
    pub(crate) offset: Option<Vector>,
    pub(crate) surface_only: bool,
    pub(crate) direction: Heading,
}

#[derive(Debug, Default)]
pub(crate) enum Form {
    #[default]
    Point,
    Sphere(Molang),
    Box(Option<Vector>),
    /// Its radius and normal.
    Disc(Molang, Vector),
    EntityBox,
}

#[derive(Debug, Default)]
pub(crate) enum Heading {
    #[default]
    Outwards,
    Inwards,
    /// `None` is no direction.
    Along(Option<Vector>),
}

#[derive(Debug)]
pub(crate) enum Speed {
    Scalar(Molang),
    Velocity(Vector),
}

#[derive(Debug, Default)]
pub(crate) struct Particle {
    pub(crate) per_update: Option<Molang>,
    pub(crate) per_render: Option<Molang>,
    pub(crate) max_lifetime: Option<Molang>,
    pub(crate) expiration: Option<Molang>,
    pub(crate) speed: Option<Speed>,
    pub(crate) rotation: Option<Molang>,
    pub(crate) rotation_rate: Option<Molang>,
    pub(crate) dynamic: Option<Dynamic>,
    pub(crate) parametric: Parametric,
    pub(crate) collision: Option<Collision>,
    pub(crate) kill_plane: Option<[f32; 4]>,
    /// The blocks that it expires in, and those that it expires outside of.
    pub(crate) blocks: [Option<Vec<Arc<str>>>; 2],
    pub(crate) events: LifetimeEvents,
}

#[derive(Debug)]
pub(crate) struct Dynamic {
    pub(crate) acceleration: Option<Vector>,
    pub(crate) drag: Option<Molang>,
    pub(crate) rotation_acceleration: Option<Molang>,
    pub(crate) rotation_drag: Option<Molang>,
}

#[derive(Debug, Default)]
pub(crate) struct Parametric {
    pub(crate) position: Option<Vector>,
    pub(crate) direction: Option<Vector>,
    pub(crate) rotation: Option<Molang>,
}

#[derive(Debug)]
pub(crate) struct Collision {
    pub(crate) enabled: Option<Molang>,
    pub(crate) radius: f32,
    pub(crate) drag: f32,
    pub(crate) restitution: f32,
    pub(crate) expires: bool,
    /// Each with the least speed that fires it.
    pub(crate) events: Triggers,
}

/// How a particle's quad is turned: `facing_camera_mode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Facing {
    /// Parallel to the screen.
    #[default]
    RotateXyz,
    /// The same, but upright.
    RotateY,
    /// Towards the camera's position.
    LookAtXyz,
    /// The same, but upright.
    LookAtY,
    /// Its X lies along its direction, and it rolls towards the camera.
    LookAtDirection,
    /// Its X lies along its direction.
    DirectionX,
    /// Its Y lies along its direction.
    DirectionY,
    /// It faces along its direction.
    DirectionZ,
    /// In its emitter's plane of X and Y.
    EmitterXy,
    /// In its emitter's plane of X and Z.
    EmitterXz,
    /// In its emitter's plane of Y and Z.
    EmitterYz,
}

#[derive(Debug, Default)]
pub(crate) struct Look {
    pub(crate) size: Option<[Molang; 2]>,
    pub(crate) facing: Facing,
    pub(crate) custom_direction: Option<Vector>,
    /// Below this, it keeps the direction that it had.
    pub(crate) least_speed: f32,
    pub(crate) uv: Uv,
    /// Red, green, blue and alpha, each with its place, in order. With none it is white.
    pub(crate) gradient: Vec<(f32, [Molang; 4])>,
    pub(crate) interpolant: Option<Molang>,
    pub(crate) is_lit: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Uv {
    pub(crate) texture_size: [Option<f32>; 2],
    pub(crate) corner: Option<[Molang; 2]>,
    pub(crate) size: Option<[Molang; 2]>,
    pub(crate) flipbook: Option<Flipbook>,
}

#[derive(Debug)]
pub(crate) struct Flipbook {
    pub(crate) step: Option<[Molang; 2]>,
    pub(crate) rate: Option<Molang>,
    pub(crate) frames: Option<Molang>,
    pub(crate) stretches: bool,
    pub(crate) loops: bool,
}
