//! What a crowd's render controllers chose.

use std::mem::MaybeUninit;

use molang_jit::pack::{Blend, Bone, ColorKind, Cutout, Draw, Layering, Material};

use crate::pointers::{given, room, within};
use crate::status::{MolangStatus, guard};
use crate::{MolangCrowd, MolangText};

/// What a material does. The manual's page on drawing tells more.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangMaterial {
    /// 0 replaces what is behind it, 1 is mixed in by alpha, and 2 is added.
    pub blend: u8,
    /// It discards no pixel (0), those with an alpha below a half (1) or of 0 (2), or those that are all 0 (3).
    pub cutout: u8,
    /// Further textures are unused (0), a glint (1), mixed in (2), a horse's (3), a villager's (4) or a fish's (5).
    pub layering: u8,
    pub is_two_sided: bool,
    pub is_emissive: bool,
    pub is_dyed: bool,
}

impl From<Material> for MolangMaterial {
    fn from(Material { blend, cutout, layering, is_two_sided, is_emissive, is_dyed, .. }: Material) -> Self {
        fn code<T: PartialEq>(value: T, all: &[T]) -> u8 {
            all.iter().position(|known| *known == value).unwrap_or(0) as u8
        }
        use Layering::*;
        Self {
            blend: code(blend, &[Blend::Opaque, Blend::Alpha, Blend::Additive]),
            cutout: code(cutout, &[Cutout::Never, Cutout::BelowHalf, Cutout::Clear, Cutout::Empty]),
            layering: code(layering, &[Single, Glint, Mixed, DyedThird, Masked, TwoDyes]),
            is_two_sided,
            is_emissive,
            is_dyed,
        }
    }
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
    /// Their paths, or the host's own names for those of a skin. They last until the crowd next changes.
    pub texture_names: [MolangText; 3],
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
            texture_names: [0, 1, 2]
                .map(|layer| draw.textures().nth(layer).flatten().unwrap_or_default().into()),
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
