//! Emitters, and the instances that they leave to draw.

use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use molang_jit::Entity;
use molang_jit::pack::glam::{Mat4, Quat, Vec3};
use molang_jit::pack::{EmitterId, Instance, Matrix3x4, Particles, Placement, Sprites, Sweep, Terrain};

use crate::engine::succeeded;
use crate::list::Item;
use crate::pointers::{copy_out, give, give_new, given, room, text, within};
use crate::status::{MolangStatus, Outcome, content, found, guard};
use crate::{
    MolangCrowd, MolangList, MolangMaterial, MolangMatrix, MolangResources, MolangSound, MolangText,
    MolangValue, MolangWorld,
};

/// The emitters and particles of a world.
pub struct MolangParticles {
    particles: Particles<MolangWorld>,
    world: MolangWorld,
    /// By their numbers in C, which count from 1.
    emitters: HashMap<u64, EmitterId>,
    started: u64,
}

/// Where an emitter is, in blocks. All zeros is a free one at the origin.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct MolangPlacement {
    pub position: [f32; 3],
    /// A quaternion: X, Y, Z and W.
    pub rotation: [f32; 4],
    pub velocity: [f32; 3],
    pub entity_size: [f32; 3],
    pub entity: u64,
    /// It is bound to `entity`, so that it can loop and take its particles along.
    pub is_bound: bool,
}

/// A particle's step. On contact, the host corrects `to`, and sets `normal`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangSweep {
    pub from: [f32; 3],
    pub to: [f32; 3],
    pub normal: [f32; 3],
}

/// The host's blocks. Each function may be null, and ends the update by giving false.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MolangTerrain {
    pub user: *mut c_void,
    pub sweep: Option<
        unsafe extern "C" fn(user: *mut c_void, radius: f32, sweeps: *mut MolangSweep, count: usize) -> bool,
    >,
    /// `positions` has three numbers for each answer, which is whether the block there is one of `blocks`.
    pub is_in_blocks: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            blocks: *const MolangText,
            block_count: usize,
            positions: *const f32,
            answers: *mut bool,
            count: usize,
        ) -> bool,
    >,
}

/// The particles of one effect.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangSprites {
    /// Its path, which lasts as long as the `MolangParticles`.
    pub texture: MolangText,
    pub material: MolangMaterial,
    pub is_lit: bool,
    pub count: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangInstance {
    pub position: [f32; 3],
    /// Degrees within its own plane.
    pub rotation: f32,
    /// Half its width and height.
    pub size: [f32; 2],
    /// Left, top, right and bottom.
    pub uv: [f32; 4],
    pub color: [f32; 4],
    pub direction: [f32; 3],
    pub age: f32,
}

/// A particle's corners in the world, counter-clockwise from its top left.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangQuad {
    pub corners: [[f32; 3]; 4],
    pub uvs: [[f32; 2]; 4],
    pub color: [f32; 4],
}

const _: () = assert!(
    size_of::<MolangInstance>() == size_of::<Instance>() && size_of::<MolangSweep>() == size_of::<Sweep>()
);

impl Terrain for MolangTerrain {
    fn sweep(&mut self, radius: f32, sweeps: &mut [Sweep]) {
        // SAFETY: The host has given this function with its `user`. A sweep is laid out alike on both sides.
        succeeded(self.sweep.is_none_or(|sweep| unsafe {
            sweep(self.user, radius, sweeps.as_mut_ptr().cast(), sweeps.len())
        }));
    }

    fn is_in_blocks(&mut self, blocks: &[std::sync::Arc<str>], positions: &[Vec3], answers: &mut [bool]) {
        let Some(test) = self.is_in_blocks else { return };
        let blocks = Vec::from_iter(blocks.iter().map(|block| MolangText::from(&**block)));
        // SAFETY: The same.
        succeeded(unsafe {
            test(
                self.user,
                blocks.as_ptr(),
                blocks.len(),
                positions.as_ptr().cast(),
                answers.as_mut_ptr(),
                answers.len(),
            )
        });
    }
}

impl From<MolangPlacement> for Placement {
    fn from(
        MolangPlacement { position, rotation, velocity, entity_size, entity, is_bound }: MolangPlacement,
    ) -> Self {
        let rotation =
            Some(Quat::from_array(rotation).normalize()).filter(|it| it.is_finite()).unwrap_or_default();
        let [position, velocity, entity_size] = [position, velocity, entity_size].map(Vec3::from);
        Self { position, rotation, velocity, entity: is_bound.then_some(Entity(entity)), entity_size }
    }
}

impl MolangParticles {
    /// Does nothing for an emitter that is gone.
    fn with(
        &mut self,
        emitter: u64,
        act: impl FnOnce(&mut Particles<MolangWorld>, EmitterId) -> Outcome,
    ) -> Outcome {
        if !(1..=self.started).contains(&emitter) {
            return Err(MolangStatus::BadArgument.because(format_args!("there is no emitter {emitter}")));
        }
        self.emitters.get(&emitter).map_or(Ok(()), |&id| act(&mut self.particles, id))
    }

    fn sprites(&self, index: usize) -> Outcome<Sprites<'_>> {
        given(self.particles.sprites().nth(within(index, self.particles.sprites().count())?))
    }
}

/// The same seed and the same calls give the same particles.
#[unsafe(no_mangle)]
pub extern "C" fn molang_particles_new(
    resources: Option<&MolangResources>,
    seed: u64,
    out: Option<&mut MaybeUninit<*mut MolangParticles>>,
) -> MolangStatus {
    guard(|| {
        let MolangResources { resources, world } = given(resources)?;
        let mut particles = Particles::new(resources);
        particles.seed(seed);
        give_new(out, MolangParticles { particles, world: *world, emitters: HashMap::new(), started: 0 })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_particles_free(particles: Option<Box<MolangParticles>>) {
    drop(particles);
}

/// The inputs and variables that an effect reads and its host may set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_particles_inputs(
    particles: Option<&mut MolangParticles>,
    effect: *const c_char,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives an identifier.
        let (particles, id) = (&mut given(particles)?.particles, unsafe { text(effect) }?);
        let effect = found(particles.effect(id), id)?;
        give_new(out, MolangList::of(particles.reads(effect)))
    })
}

/// Whether an emitter has yet to end.
#[unsafe(no_mangle)]
pub extern "C" fn molang_particles_is_alive(particles: Option<&MolangParticles>, emitter: u64) -> bool {
    particles.is_some_and(|all| all.emitters.get(&emitter).is_some_and(|&id| all.particles.is_alive(id)))
}

/// Starts an emitter, and gives its number. `placement` and `emitter` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_particles_start(
    particles: Option<&mut MolangParticles>,
    effect: *const c_char,
    placement: Option<&MolangPlacement>,
    emitter: Option<&mut MaybeUninit<u64>>,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives an identifier.
        let (MolangParticles { particles, emitters, started, .. }, id) =
            (given(particles)?, unsafe { text(effect) }?);
        let effect = found(particles.effect(id), id)?;
        let new = particles.start(effect, placement.copied().unwrap_or_default().into());
        let new = new.ok_or_else(|| MolangStatus::Refused.because("there are too many emitters"))?;
        if emitters.len() == emitters.capacity() {
            emitters.retain(|_, &mut known| particles.is_alive(known));
            emitters.reserve(emitters.len());
        }
        *started += 1;
        emitters.insert(*started, new);
        emitter.map(|emitter| emitter.write(*started));
        Ok(())
    })
}

/// Sets one of an emitter's variables or inputs, such as `v.color.r`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_particles_set(
    particles: Option<&mut MolangParticles>,
    emitter: u64,
    name: *const c_char,
    value: Option<&MolangValue>,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives a name and a valid value.
        let (name, value) = unsafe { (text(name)?, given(value)?.read()?.unwrap_or_default()) };
        given(particles)?.with(emitter, |all, id| {
            content(all.layout(id.effect()).slot(name)).map(|slot| all.set(id, slot, value))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_particles_place(
    particles: Option<&mut MolangParticles>,
    emitter: u64,
    placement: Option<&MolangPlacement>,
) -> MolangStatus {
    guard(|| {
        given(particles)?
            .with(emitter, |all, id| given(placement).map(|&placement| all.place(id, placement.into())))
    })
}

/// Asks a manual emitter for a particle at the position of `request`, with its velocity added.
#[unsafe(no_mangle)]
pub extern "C" fn molang_particles_emit(
    particles: Option<&mut MolangParticles>,
    emitter: u64,
    request: Option<&MolangPlacement>,
) -> MolangStatus {
    guard(|| {
        given(particles)?.with(emitter, |all, id| {
            given(request).map(|it| all.emit(id, it.position.into(), it.velocity.into()))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_particles_stop(
    particles: Option<&mut MolangParticles>,
    emitter: u64,
) -> MolangStatus {
    guard(|| {
        given(particles)?.with(emitter, |all, id| {
            all.stop(id);
            Ok(())
        })
    })
}

/// Starts, moves and stops the effects of a crowd. Call it after each of its updates, with its matrices' transforms.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_particles_follow(
    particles: Option<&mut MolangParticles>,
    crowd: Option<&MolangCrowd>,
    transforms: *const MolangMatrix,
    count: usize,
) -> MolangStatus {
    guard(|| {
        let crowd = given(crowd)?;
        // SAFETY: The caller gives that many transforms.
        given(particles)?.particles.follow(&crowd.crowd, unsafe { crowd.transforms(transforms, count) }?);
        Ok(())
    })
}

/// Goes on by this many seconds, and gives the number of groups of sprites. `terrain` and `groups` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_particles_update(
    particles: Option<&mut MolangParticles>,
    delta_time: f32,
    terrain: Option<&MolangTerrain>,
    groups: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    guard(|| {
        let (MolangParticles { particles, world, .. }, mut terrain) = (given(particles)?, terrain.copied());
        particles.update(delta_time, world, terrain.as_mut().map(|terrain| terrain as _));
        groups.map(|groups| groups.write(particles.sprites().count()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_particles_sprites(
    particles: Option<&MolangParticles>,
    group: usize,
    out: Option<&mut MaybeUninit<MolangSprites>>,
) -> MolangStatus {
    guard(|| {
        let sprites = given(particles)?.sprites(group)?;
        let (texture, material) = (sprites.texture().unwrap_or_default().into(), sprites.material().1.into());
        give(
            out,
            MolangSprites { texture, material, is_lit: sprites.is_lit(), count: sprites.instances().len() },
        )
    })
}

/// Copies the instances of a group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_particles_instances(
    particles: Option<&MolangParticles>,
    group: usize,
    out: *mut MolangInstance,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    // SAFETY: The caller gives a buffer of that capacity. An instance is laid out alike on both sides.
    guard(|| unsafe { copy_out(given(particles)?.sprites(group)?.instances(), out.cast(), capacity, count) })
}

/// Writes a group's quads, for a camera that `camera` takes to the world. It needs room for all the instances, and
/// `count` then gets the number that are not hidden.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_particles_quads(
    particles: Option<&MolangParticles>,
    group: usize,
    camera: Option<&MolangMatrix>,
    out: *mut MolangQuad,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    guard(|| {
        let (sprites, camera, count) =
            (given(particles)?.sprites(group)?, Mat4::from(Matrix3x4(given(camera)?.rows)), given(count)?);
        // SAFETY: The caller gives a buffer of that capacity.
        let places = unsafe { room(out, capacity, sprites.instances().len(), Some(count)) }?.iter_mut();
        let written = places.zip(sprites.quads(camera)).fold(0, |written, (out, quad)| {
            *out = MolangQuad {
                corners: quad.corners.map(Into::into),
                uvs: quad.uvs.map(Into::into),
                color: quad.color,
            };
            written + 1
        });
        give(Some(count), written)
    })
}

/// Copies the sounds that the last update started.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_particles_sounds(
    particles: Option<&MolangParticles>,
    out: *mut MolangSound,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> MolangStatus {
    guard(|| {
        let sounds = given(particles)?.particles.sounds().iter();
        let sounds =
            sounds.map(|it| MolangSound { name: (&*it.name).into(), position: it.position.into(), index: 0 });
        // SAFETY: The caller gives a buffer of that capacity.
        unsafe { copy_out(&Vec::from_iter(sounds), out, capacity, count) }
    })
}

/// What has gone wrong since the last call. The detail of each is its effect.
#[unsafe(no_mangle)]
pub extern "C" fn molang_particles_take_reports(
    particles: Option<&mut MolangParticles>,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| {
        let (out, reports) = (Some(given(out)?), given(particles)?.particles.take_reports());
        give_new(
            out,
            MolangList::of(
                reports.map(|(effect, report)| Item { detail: effect.to_string(), ..Item::of(report) }),
            ),
        )
    })
}
