//! The entities of one type: their frames, matrices and draws.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ops::Range;

use molang_jit::Entity;
use molang_jit::pack::{Bone, ColorKind, Crowd, Draw, Material, Matrix3x4, Play, PlayError};

use crate::list::Item;
use crate::pointers::{copy_out, give_new, given, optional_text, room, slice, text, within};
use crate::status::{MolangStatus, Outcome, guard, require};
use crate::{MolangList, MolangMaterial, MolangRange, MolangType, MolangValue, MolangWorld, state};

/// The entities of one type, which are numbered from 0.
pub struct MolangCrowd {
    pub(crate) crowd: Crowd<MolangWorld>,
    world: MolangWorld,
    ranges: Vec<Range<u32>>,
}

/// An affine transform as three rows.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangMatrix {
    pub rows: [[f32; 4]; 3],
}

/// The number of a model or a texture that there is not.
pub const MOLANG_NONE: u32 = 0xffff_ffff;

/// One model to draw for an entity.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangDraw {
    /// Its place among the type's models, or `MOLANG_NONE`.
    pub model: u32,
    /// Places among the resources' textures, or `MOLANG_NONE`.
    pub textures: [u32; 3],
    pub overlay_color: [f32; 4],
    pub uv_offset: [f32; 2],
    pub uv_scale: [f32; 2],
    /// `molang_crowd_matrices` gives this model's.
    pub is_body: bool,
    pub ignores_lighting: bool,
}

/// How to draw one bone of a draw's model.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangPart {
    pub material: MolangMaterial,
    pub is_visible: bool,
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
    fn entity(&self, index: usize) -> Outcome<usize> {
        within(index, self.crowd.states().len())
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
        give_new(out, MolangCrowd { crowd: Crowd::new(entity_type), world: *world, ranges: Vec::new() })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_free(crowd: Option<Box<MolangCrowd>>) {
    drop(crowd);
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

/// Runs a frame of this many seconds: scripts, controllers, animations and render controllers.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_update(crowd: Option<&mut MolangCrowd>, delta_time: f32) -> MolangStatus {
    guard(|| {
        let MolangCrowd { crowd, world, .. } = given(crowd)?;
        crowd.advance(delta_time);
        crowd.update_poses(world);
        crowd.update_appearances(world);
        Ok(())
    })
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
        let models = crowd.crowd.entity_type().models();
        crowd.crowd.pose(crowd.entity(index)?).matrices(&models[within(model, models.len())?], &mut matrices);
        let rows = matrices.into_iter().map(|matrix| MolangMatrix { rows: Matrix3x4::from(matrix).0 });
        // SAFETY: The caller gives a buffer of that capacity.
        unsafe { copy_out(&Vec::from_iter(rows), out, capacity, count) }
    })
}

/// Writes what to draw for one entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_draws(
    crowd: Option<&MolangCrowd>,
    index: usize,
    out: *mut MolangDraw,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    guard(|| {
        let (crowd, index) = (&given(crowd)?.crowd, given(crowd)?.entity(index)?);
        let (appearance, body) = (crowd.appearance(index), crowd.pose(index).body().index());
        let describe = |draw: Draw<'_>| MolangDraw {
            model: draw.model().map_or(MOLANG_NONE, |model| model.index() as u32),
            textures: [0, 1, 2]
                .map(|layer| draw.texture_ids().nth(layer).flatten().map_or(MOLANG_NONE, |id| id.0)),
            overlay_color: draw.color(ColorKind::Overlay).unwrap_or_default(),
            uv_offset: draw.uv_offset(),
            uv_scale: draw.uv_scale(),
            is_body: draw.model().is_some_and(|model| model.index() == body),
            ignores_lighting: draw.ignores_lighting(),
        };
        // SAFETY: The caller gives a buffer of that capacity.
        let out = unsafe { room(out, capacity, appearance.draws().count(), count) }?;
        out.iter_mut().zip(appearance.draws()).for_each(|(out, draw)| *out = describe(draw));
        Ok(())
    })
}

/// Writes a part for each bone of the model of one of those draws.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowd_parts(
    crowd: Option<&MolangCrowd>,
    index: usize,
    draw: usize,
    out: *mut MolangPart,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    guard(|| {
        let appearance = given(crowd)?.crowd.appearance(given(crowd)?.entity(index)?);
        let draw = given(appearance.draws().nth(within(draw, appearance.draws().count())?))?;
        let (bones, material) =
            (draw.model().map_or(&[][..], |model| model.bones()), |bone: &Bone| draw.shading(bone));
        // SAFETY: The caller gives a buffer of that capacity.
        for (out, bone) in unsafe { room(out, capacity, bones.len(), count) }?.iter_mut().zip(bones) {
            let material = material(bone).map_or_else(|| Material::named(""), |it| it.1);
            *out = MolangPart { material: material.into(), is_visible: draw.is_visible(bone) };
        }
        Ok(())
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
