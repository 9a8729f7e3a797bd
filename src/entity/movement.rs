//! The queries that a client works out from an entity's position and angles in each tick.

use glam::{DVec3, Mat4, Vec3};

use super::Crowd;
use crate::model::Matrix3x4;
use crate::runtime::{Layout, SlotKind};
use crate::{Access, Name, Slot, World};

/// The ticks in a second.
const RATE: f32 = 20.0;

/// The ticks of a swing of the arm.
const SWING: u8 = 6;

/// The ticks for which the ender dragon's parts trail behind it.
const HISTORY: usize = 24;

/// An entity in one tick, as the server tells it. Angles are degrees: a yaw of 0 faces +Z and one of 90
/// faces −X, and a positive pitch looks down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Tick {
    /// That of its feet, in blocks.
    pub position: DVec3,
    pub yaw: f32,
    pub head_yaw: f32,
    pub pitch: f32,
    /// It is not on the ground.
    pub is_airborne: bool,
    pub is_jumping: bool,
    pub is_sneaking: bool,
    pub is_riding: bool,
    /// Or it is burning.
    pub is_hurt: bool,
    pub is_baby: bool,
    /// Its body turns as a player's does.
    pub is_player: bool,
    /// It is an arrow or the like, which its animation turns.
    pub is_projectile: bool,
    /// It is an ender dragon that has landed.
    pub is_perched: bool,
}

impl Tick {
    fn is_finite(&self) -> bool {
        self.position.as_vec3().is_finite() && (self.yaw + self.head_yaw + self.pitch).is_finite()
    }
}

/// What is known at the end of a tick.
#[derive(Clone, Copy, Debug, Default)]
struct Moment {
    tick: Tick,
    body_yaw: f32,
    speed: f32,
    distance: f32,
    walked: f32,
    flap: f32,
    /// The ticks since a swing began, while it lasts.
    swing: Option<u8>,
}

/// One entity's movement. Give it each [`Tick`], and [`Crowd::set_movement`] fills the queries of any moment
/// between the last two.
#[derive(Clone, Debug)]
pub struct Movement {
    before: Moment,
    now: Moment,
    still_ticks: u8,
    is_swinging: bool,
    /// Yaw and height, the latest first.
    history: [(f32, f32); HISTORY],
}

fn wrapped(degrees: f32) -> f32 {
    if degrees.abs() < 180.0 { degrees } else { (degrees + 180.0).rem_euclid(360.0) - 180.0 }
}

fn lerp(from: f32, to: f32, alpha: f32) -> f32 {
    from + (to - from) * alpha
}

fn turn(from: f32, to: f32, alpha: f32) -> f32 {
    from + wrapped(to - from) * alpha
}

impl Movement {
    /// An entity that stands still, as it appears or after a teleport.
    pub fn new(tick: Tick) -> Self {
        let tick = if tick.is_finite() { tick } else { Tick::default() };
        let now = Moment { tick, body_yaw: tick.yaw, ..Moment::default() };
        let history = [(tick.yaw, tick.position.y as f32); HISTORY];
        Self { before: now, now, still_ticks: 0, is_swinging: false, history }
    }

    /// Swings its arm from the next tick on, unless it is in the first half of a swing.
    pub fn swing(&mut self) {
        self.is_swinging |= self.now.swing.is_none_or(|ticks| ticks >= SWING / 2);
    }

    /// Goes on by a twentieth of a second. A tick whose numbers are not finite repeats the last.
    pub fn tick(&mut self, tick: Tick) {
        let (before, tick) = (self.now, if tick.is_finite() { tick } else { self.now.tick });
        let step = (tick.position - before.tick.position).as_vec3();
        let stride = step.x.hypot(step.z);
        let is_steady = stride == 0.0 && wrapped(tick.head_yaw - before.tick.head_yaw).abs() <= 15.0;
        self.still_ticks = if is_steady { self.still_ticks.saturating_add(1) } else { 0 };

        let body_yaw = match stride > 0.0 {
            true if tick.is_player => {
                // A player who walks backwards still faces forwards.
                let heading = (-step.x).atan2(step.z).to_degrees();
                turn(
                    before.body_yaw,
                    heading + if wrapped(heading - tick.yaw).abs() > 95.0 { 180.0 } else { 0.0 },
                    0.3,
                )
            }
            true => before.body_yaw + wrapped(tick.yaw - before.body_yaw).clamp(-25.0, 25.0),
            false => {
                let closing = if tick.is_player { 1.0 } else { (20.0 - f32::from(self.still_ticks)) / 10.0 };
                let slack = 75.0 * closing.clamp(0.0, 1.0);
                tick.head_yaw - wrapped(tick.head_yaw - before.body_yaw).clamp(-slack, slack)
            }
        };
        let effort = match stride > 0.0 {
            true => (1.6 * stride).min(0.4),
            false => (0.02 * wrapped(body_yaw - before.body_yaw).abs()).min(0.2),
        };
        let factor = if tick.is_hurt { 1.5 } else { 1.0 } * if tick.is_jumping { 0.35 } else { 1.0 };
        let speed = if tick.is_riding { 0.0 } else { 0.6 * before.speed + factor * effort };
        let walks = stride > 0.05 && !(tick.is_airborne || tick.is_sneaking);
        let flap = if tick.is_perched {
            0.1
        } else {
            0.2 * step.y.clamp(-16.0, 16.0).exp2() / (10.0 * stride + 1.0)
        };
        let swing = before.swing.map(|ticks| ticks + 1).filter(|&ticks| ticks < SWING);
        self.now = Moment {
            tick,
            body_yaw: wrapped(body_yaw),
            speed,
            distance: before.distance + speed,
            walked: before.walked + if walks { 1.8 * stride } else { 0.0 },
            flap: before.flap + flap,
            swing: if std::mem::take(&mut self.is_swinging) { Some(0) } else { swing },
        };
        self.before = Moment { speed: if tick.is_riding { 0.0 } else { before.speed }, ..before };
        self.history.rotate_right(1);
        self.history[0] = (turn(self.history[1].0, tick.yaw, 1.0), tick.position.y as f32);
    }

    /// Its position, when `alpha` of the time from the tick before the last to the last has passed.
    pub fn position(&self, alpha: f32) -> DVec3 {
        self.before.tick.position.lerp(self.now.tick.position, alpha.into())
    }

    /// From its model space to the world's, in blocks from `origin`, which may be the camera. `scale` is the
    /// server's.
    pub fn transform(&self, alpha: f32, origin: DVec3, scale: f32) -> Matrix3x4 {
        let turned = Mat4::from_rotation_y((180.0 - self.body_yaw(alpha)).to_radians());
        let placed = Mat4::from_translation((self.position(alpha) - origin).as_vec3());
        (placed * turned * Mat4::from_scale(Vec3::splat(scale / 16.0))).into()
    }

    fn body_yaw(&self, alpha: f32) -> f32 {
        if self.now.tick.is_projectile { 0.0 } else { turn(self.before.body_yaw, self.now.body_yaw, alpha) }
    }

    fn head_yaw(&self, alpha: f32) -> f32 {
        wrapped(turn(self.before.tick.head_yaw, self.now.tick.head_yaw, alpha) - self.body_yaw(alpha))
    }

    fn step(&self) -> Vec3 {
        (self.now.tick.position - self.before.tick.position).as_vec3()
    }

    /// What was so `ticks` ago, given `alpha`.
    fn past(&self, ticks: f32, alpha: f32, part: fn((f32, f32)) -> f32) -> f32 {
        let [old, new] = [1, 0].map(|older| part(self.history[(ticks as usize + older).min(HISTORY - 1)]));
        lerp(old, new, alpha)
    }
}

/// Gives a name's value, from a movement, `alpha`, and the name's argument.
type Reading = fn(&Movement, f32, f32) -> f32;

fn reading(name: Name<'_>) -> Option<(Reading, f32)> {
    let argument = name.args().first().map_or(0.0, |value| value.to_f32());
    if name.info().kind == SlotKind::Variable {
        let past = name.key().strip_prefix("historical_frame_").and_then(|rest| rest.split_once('.'));
        return Some(
            match past.and_then(|(ticks, member)| Some((f32::from(ticks.parse::<u8>().ok()?), member))) {
                Some((ticks, "rot_y")) => (|it, alpha, ticks| it.past(ticks, alpha, |past| past.0), ticks),
                Some((ticks, "pos_y")) => (|it, alpha, ticks| it.past(ticks, alpha, |past| past.1), ticks),
                _ if name.key() != "attack_time" => return None,
                _ => (
                    |it, alpha, _| {
                        it.now.swing.map_or(0.0, |ticks| (f32::from(ticks) + alpha) / f32::from(SWING))
                    },
                    0.0,
                ),
            },
        );
    }
    let read: Reading = match name.query()?.strip_prefix("query.")? {
        "frame_alpha" => |_, alpha, _| alpha,
        "modified_distance_moved" => |it, alpha, _| it.now.distance - (1.0 - alpha) * it.now.speed,
        "modified_move_speed" => |it, alpha, _| {
            lerp(it.before.speed, it.now.speed, alpha).min(1.0) * if it.now.tick.is_baby { 1.5 } else { 1.0 }
        },
        "walk_distance" => |it, alpha, _| lerp(it.before.walked, it.now.walked, alpha),
        "ground_speed" => |it, _, _| RATE * it.step().with_y(0.0).length(),
        "vertical_speed" => |it, _, _| RATE * it.step().y,
        "position" => |it, alpha, axis| it.position(alpha).as_vec3()[(axis as usize).min(2)],
        "position_delta" => |it, _, axis| it.step()[(axis as usize).min(2)],
        "movement_direction" => |it, _, axis| it.step().normalize_or_zero()[(axis as usize).min(2)],
        "is_moving" => |it, _, _| (it.step() != Vec3::ZERO).into(),
        "body_y_rotation" => |it, alpha, _| it.body_yaw(alpha),
        "target_x_rotation" | "head_x_rotation" => {
            |it, alpha, _| turn(it.before.tick.pitch, it.now.tick.pitch, alpha)
        }
        "target_y_rotation" => |it, alpha, _| it.head_yaw(alpha),
        "head_y_rotation" if argument > 0.0 => |it, alpha, most| it.head_yaw(alpha).clamp(-most, most),
        "head_y_rotation" => |it, alpha, _| it.head_yaw(alpha),
        "yaw_speed" => |it, _, _| wrapped(it.now.tick.yaw - it.before.tick.yaw),
        "wing_flap_position" => |it, alpha, _| lerp(it.before.flap, it.now.flap, alpha),
        "is_on_ground" => |it, _, _| (!it.now.tick.is_airborne).into(),
        "is_jumping" => |it, _, _| it.now.tick.is_jumping.into(),
        "is_sneaking" => |it, _, _| it.now.tick.is_sneaking.into(),
        "is_riding" => |it, _, _| it.now.tick.is_riding.into(),
        "is_baby" => |it, _, _| it.now.tick.is_baby.into(),
        _ => return None,
    };
    Some((read, argument))
}

/// The names of a layout that a movement fills.
#[derive(Default)]
pub(super) struct MovementSlots {
    /// How many slots the layout had.
    known: usize,
    readings: Vec<(Slot, Reading, f32)>,
}

impl MovementSlots {
    fn of(&mut self, layout: &Layout, own_variables: &hashbrown::HashSet<String>) -> &[(Slot, Reading, f32)] {
        if std::mem::replace(&mut self.known, layout.len()) != self.known {
            let names =
                layout.names().filter(|name| name.query().is_some() || !own_variables.contains(name.key()));
            self.readings =
                names.filter_map(|name| reading(name).map(|(read, arg)| (name.slot(), read, arg))).collect();
        }
        &self.readings
    }
}

impl<W: World, A: Access<W>> Crowd<W, A> {
    /// Fills an entity's inputs from its movement, when `alpha` of the time from the tick before the last to
    /// the last has passed. The manual lists them.
    #[track_caller]
    pub fn set_movement(&mut self, index: usize, movement: &Movement, alpha: f32) {
        let frame = &self.entity_type.frame;
        for &(slot, read, argument) in self.movement_slots.of(&frame.layout, &frame.defaults.own_variables) {
            self.states.set(index, slot, read(movement, alpha, argument));
        }
    }
}
