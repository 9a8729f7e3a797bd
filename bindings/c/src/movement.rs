//! The inputs that a client works out from what the server tells it.

use std::mem::MaybeUninit;

use molang_jit::pack::{Movement, Tick};

use crate::pointers::{give, give_new, given};
use crate::status::{MolangStatus, guard};
use crate::{MolangCrowd, MolangMatrix};

/// One entity's movement over its last ticks.
pub struct MolangMovement(Movement);

/// An entity in one tick. Angles are degrees: a yaw of 0 faces +Z and one of 90 faces -X, and a positive pitch looks down.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct MolangTick {
    /// That of its feet, in blocks.
    pub position: [f64; 3],
    pub yaw: f32,
    pub head_yaw: f32,
    pub pitch: f32,
    pub is_airborne: bool,
    pub is_jumping: bool,
    pub is_sneaking: bool,
    pub is_riding: bool,
    pub is_hurt: bool,
    pub is_baby: bool,
    pub is_player: bool,
    pub is_projectile: bool,
    /// It is an ender dragon that has landed.
    pub is_perched: bool,
}

/// A place in the world, in blocks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct MolangPoint {
    pub position: [f64; 3],
}

impl From<&MolangTick> for Tick {
    fn from(tick: &MolangTick) -> Self {
        Self {
            position: tick.position.into(),
            yaw: tick.yaw,
            head_yaw: tick.head_yaw,
            pitch: tick.pitch,
            is_airborne: tick.is_airborne,
            is_jumping: tick.is_jumping,
            is_sneaking: tick.is_sneaking,
            is_riding: tick.is_riding,
            is_hurt: tick.is_hurt,
            is_baby: tick.is_baby,
            is_player: tick.is_player,
            is_projectile: tick.is_projectile,
            is_perched: tick.is_perched,
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_movement_new(
    first: Option<&MolangTick>,
    out: Option<&mut MaybeUninit<*mut MolangMovement>>,
) -> MolangStatus {
    guard(|| give_new(out, MolangMovement(Movement::new(given(first)?.into()))))
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_movement_free(movement: Option<Box<MolangMovement>>) {
    drop(movement);
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_movement_tick(
    movement: Option<&mut MolangMovement>,
    tick: Option<&MolangTick>,
) -> MolangStatus {
    guard(|| given(movement).and_then(|movement| given(tick).map(|tick| movement.0.tick(tick.into()))))
}

/// Starts a swing of the arm.
#[unsafe(no_mangle)]
pub extern "C" fn molang_movement_swing(movement: Option<&mut MolangMovement>) -> MolangStatus {
    guard(|| given(movement).map(|movement| movement.0.swing()))
}

/// From model space to the world's, when `alpha` of a tick has passed since the last. It counts from `origin`, which may
/// be the camera, or null. `scale` is the server's.
#[unsafe(no_mangle)]
pub extern "C" fn molang_movement_transform(
    movement: Option<&MolangMovement>,
    alpha: f32,
    origin: Option<&MolangPoint>,
    scale: f32,
    out: Option<&mut MaybeUninit<MolangMatrix>>,
) -> MolangStatus {
    guard(|| {
        let origin = origin.copied().unwrap_or_default().position.into();
        give(out, MolangMatrix { rows: given(movement)?.0.transform(alpha, origin, scale).0 })
    })
}

/// Fills an entity's inputs from its movement.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_set_movement(
    crowd: Option<&mut MolangCrowd>,
    index: usize,
    movement: Option<&MolangMovement>,
    alpha: f32,
) -> MolangStatus {
    guard(|| {
        let (crowd, movement) = (given(crowd)?, given(movement)?);
        crowd.entity(index).map(|index| crowd.crowd.set_movement(index, &movement.0, alpha))
    })
}
