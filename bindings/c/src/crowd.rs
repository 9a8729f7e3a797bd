//! The entities of one type: their frames and matrices.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ops::Range;

use molang_jit::Entity;
use molang_jit::pack::{Crowd, EffectKind, Matrix3x4, Play, PlayError};

use crate::list::Item;
use crate::models::model_at;
use crate::pointers::{copy_out, give, give_new, given, optional_text, room, slice, text, within};
use crate::status::{MolangStatus, Outcome, guard, require};
use crate::{Lent, MolangList, MolangRange, MolangText, MolangType, MolangValue, MolangWorld, state};

/// The entities of one type, which are numbered from 0.
pub struct MolangCrowd {
    pub(crate) crowd: Crowd<MolangWorld>,
    pub(crate) world: MolangWorld,
    ranges: Vec<Range<u32>>,
    lent: Lent,
}

/// An affine transform as three rows.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangMatrix {
    pub rows: [[f32; 4]; 3],
}

/// A sound to play. Its name lasts until the next update.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangSound {
    pub name: MolangText,
    /// In its entity's model space, or in the world for a particle's.
    pub position: [f32; 3],
    /// Its entity's index, or 0 for a particle's.
    pub index: usize,
}

/// The arguments of `/playanimation`. All but the animation may be null or 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MolangPlay {
    pub animation: *const c_char,
    pub next_state: *const c_char,
    pub stop_expression: *const c_char,
    pub layer: *const c_char,
    pub blend_out: f32,
}

impl MolangCrowd {
    pub(crate) fn entity(&self, index: usize) -> Outcome<usize> {
        within(index, self.crowd.states().len())
    }

    pub(crate) fn update(&mut self, delta_time: f32) {
        self.crowd.advance(delta_time);
        self.crowd.update_poses(&self.world);
        self.crowd.update_appearances(&self.world);
    }

    /// `transforms` has `count` of them.
    pub(crate) unsafe fn transforms<'a>(
        &self,
        transforms: *const MolangMatrix,
        count: usize,
    ) -> Outcome<&'a [Matrix3x4]> {
        require(count == self.crowd.states().len(), "expected one transform for each entity")?;
        // SAFETY: The caller vouches for them, and both types are three rows of four numbers.
        unsafe { slice(transforms.cast(), count) }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_new(
    entity_type: Option<&MolangType>,
    out: Option<&mut MaybeUninit<*mut MolangCrowd>>,
) -> MolangStatus {
    guard(|| {
        let MolangType { entity_type, world } = given(entity_type)?;
        give_new(
            out,
            MolangCrowd {
                crowd: Crowd::new(entity_type),
                world: *world,
                ranges: Vec::new(),
                lent: Lent::default(),
            },
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_free(crowd: Option<Box<MolangCrowd>>) {
    drop(crowd);
}

/// The number of entities. A null crowd has none.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_len(crowd: Option<&MolangCrowd>) -> usize {
    crowd.map_or(0, |it| it.crowd.states().len())
}

/// Adds an entity after the others. `entity` is the host's own number for it.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_spawn(crowd: Option<&mut MolangCrowd>, entity: u64) -> MolangStatus {
    guard(|| given(crowd).map(|it| _ = it.crowd.spawn(Entity(entity))))
}

/// Removes an entity. The last one takes its index.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_despawn(crowd: Option<&mut MolangCrowd>, index: usize) -> MolangStatus {
    guard(|| given(crowd).and_then(|it| it.entity(index).map(|index| it.crowd.despawn(index))))
}

/// An entity that is not seen has no matrices, and costs nearly nothing.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_set_seen(
    crowd: Option<&mut MolangCrowd>,
    index: usize,
    is_seen: bool,
) -> MolangStatus {
    guard(|| given(crowd).and_then(|it| it.entity(index).map(|index| it.crowd.set_seen(index, is_seen))))
}

/// Sets one slot of every entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_fill(
    crowd: Option<&mut MolangCrowd>,
    slot: u32,
    numbers: *const f32,
    count: usize,
) -> MolangStatus {
    // SAFETY: The caller gives that many numbers.
    guard(|| unsafe { state::fill(given(crowd)?.crowd.states_mut(), slot, numbers, count) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_set(
    crowd: Option<&mut MolangCrowd>,
    index: usize,
    slot: u32,
    value: Option<&MolangValue>,
) -> MolangStatus {
    // SAFETY: The caller gives a valid value.
    guard(|| unsafe { state::set(given(crowd)?.crowd.states_mut(), index, slot, value) })
}

/// The value lasts until the crowd next gives one.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_get(
    crowd: Option<&mut MolangCrowd>,
    index: usize,
    slot: u32,
    out: Option<&mut MaybeUninit<MolangValue>>,
) -> MolangStatus {
    guard(|| {
        let MolangCrowd { crowd, lent, .. } = given(crowd)?;
        give(out, lent.lend(state::get(crowd.states(), index, slot)?))
    })
}

/// Plays an animation on one entity, over its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_play(
    crowd: Option<&mut MolangCrowd>,
    index: usize,
    play: Option<&MolangPlay>,
) -> MolangStatus {
    guard(|| {
        let (crowd, given) = (given(crowd)?, given(play)?);
        // SAFETY: The caller gives valid texts.
        let play = unsafe {
            let play = Play::new(text(given.animation)?).blend_out(given.blend_out);
            let play = optional_text(given.next_state)?.into_iter().fold(play, Play::next_state);
            let play = optional_text(given.stop_expression)?.into_iter().fold(play, Play::stop_when);
            optional_text(given.layer)?.into_iter().fold(play, Play::layer)
        };
        crowd.crowd.play(crowd.entity(index)?, &play).map_err(|error| match error {
            PlayError::UnknownAnimation(_) => MolangStatus::NotFound.because(error),
            PlayError::StopExpression(_) => MolangStatus::BadContent.because(error),
            _ => MolangStatus::Refused.because(error),
        })
    })
}

/// Ends what plays on one of an entity's layers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_stop(
    crowd: Option<&mut MolangCrowd>,
    index: usize,
    layer: *const c_char,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives a name.
        let (crowd, layer) = (given(crowd)?, unsafe { text(layer) }?);
        crowd.entity(index).map(|index| crowd.crowd.stop(index, layer))
    })
}

/// Runs a frame of this many seconds: scripts, controllers, animations and render controllers.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_update(crowd: Option<&mut MolangCrowd>, delta_time: f32) -> MolangStatus {
    guard(|| given(crowd).map(|crowd| crowd.update(delta_time)))
}

/// Copies nine numbers for each bone of each entity: position, rotation and scale, in a pack's own axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_channels(
    crowd: Option<&MolangCrowd>,
    out: *mut f32,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    // SAFETY: The caller gives a buffer of that capacity.
    guard(|| unsafe { copy_out(given(crowd)?.crowd.channels(), out, capacity, count) })
}

/// Writes a matrix in the world for each bone of each entity's body. `transforms` takes each entity from model space
/// to the world's, and `ranges` gets its part of `out`. Each of those two has `entity_count` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_matrices(
    crowd: Option<&mut MolangCrowd>,
    transforms: *const MolangMatrix,
    ranges: *mut MolangRange,
    entity_count: usize,
    out: *mut MolangMatrix,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    guard(|| {
        let crowd = given(crowd)?;
        // SAFETY: The caller gives three separate buffers of those lengths.
        let (out, transforms, ranges) = unsafe {
            let out = room(out.cast(), capacity, crowd.crowd.matrix_count(), count)?;
            (
                out,
                crowd.transforms(transforms, entity_count)?,
                room(ranges, entity_count, entity_count, None)?,
            )
        };
        crowd.ranges.resize(entity_count, 0..0);
        crowd.crowd.write_matrices(transforms, out, &mut crowd.ranges);
        ranges
            .iter_mut()
            .zip(&crowd.ranges)
            .for_each(|(out, own)| *out = MolangRange { start: own.start, end: own.end });
        Ok(())
    })
}

/// Writes one entity's matrices in model space for any model of its type, such as a cape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_model_matrices(
    crowd: Option<&MolangCrowd>,
    index: usize,
    model: usize,
    out: *mut MolangMatrix,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    guard(|| {
        let (crowd, mut matrices) = (given(crowd)?, Vec::new());
        let pose = crowd.crowd.pose(crowd.entity(index)?);
        pose.matrices(model_at(crowd.crowd.entity_type(), pose.skin(), model)?, &mut matrices);
        let rows = matrices.into_iter().map(|matrix| MolangMatrix { rows: Matrix3x4::from(matrix).0 });
        // SAFETY: The caller gives a buffer of that capacity.
        unsafe { copy_out(&Vec::from_iter(rows), out, capacity, count) }
    })
}

/// Writes the place among the type's models of each entity's body, which `molang_crowd_matrices` is for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_bodies(
    crowd: Option<&MolangCrowd>,
    out: *mut u32,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    guard(|| {
        let crowd = &given(crowd)?.crowd;
        // SAFETY: The caller gives a buffer of that capacity.
        let out = unsafe { room(out, capacity, crowd.states().len(), count) }?;
        for (index, out) in out.iter_mut().enumerate() {
            *out = crowd.pose(index).body().index() as u32;
        }
        Ok(())
    })
}

/// Copies the sounds that the last update started.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_sounds(
    crowd: Option<&MolangCrowd>,
    out: *mut MolangSound,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    guard(|| {
        let sounds = given(crowd)?.crowd.placed_effects().filter(|it| it.1.kind == EffectKind::Sound);
        let sounds = sounds.map(|(index, effect, place)| MolangSound {
            name: (&**effect.id.as_ref().unwrap_or(&effect.name)).into(),
            position: place.w_axis.truncate().into(),
            index,
        });
        // SAFETY: The caller gives a buffer of that capacity.
        unsafe { copy_out(&Vec::from_iter(sounds), out, capacity, count) }
    })
}

/// One entity's animation controllers, each with its state.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_states(
    crowd: Option<&MolangCrowd>,
    index: usize,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| {
        let states = given(crowd)?.crowd.pose(given(crowd)?.entity(index)?).states();
        give_new(
            out,
            MolangList::of(
                states.map(|(controller, state)| Item { detail: state.into(), ..Item::of(controller) }),
            ),
        )
    })
}

/// What its entities' scripts have reported since the last call, each with its entity's index.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_take_reports(
    crowd: Option<&mut MolangCrowd>,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| give_new(Some(given(out)?), state::reports(given(crowd)?.crowd.states_mut())))
}
