//! Loaded packs, their entity types, and the meshes of those.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use molang_jit::pack::{
    Blend, Cutout, EntityType, Image, ImageFormat, Layering, LoadOptions, Material, PackSource, Problem,
    Resources,
};
use molang_jit::{Dialect, Severity};

use crate::engine::find_slot;
use crate::list::Item;
use crate::pointers::{copy_out, give_new, given, room, slice, text, within};
use crate::status::{MolangStatus, content, found, guard};
use crate::{MolangEngine, MolangList, MolangOptions, MolangWorld};

/// A loaded stack of packs.
pub struct MolangResources {
    pub(crate) resources: Resources<MolangWorld>,
    pub(crate) world: MolangWorld,
}

/// A client entity or an attachable.
pub struct MolangType {
    pub(crate) entity_type: EntityType<MolangWorld>,
    pub(crate) world: MolangWorld,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MolangPack {
    /// The path of a folder, an archive or a file. With `bytes`, it is only a name for messages.
    pub path: *const c_char,
    /// Null, or a zip archive, which is copied.
    pub bytes: *const u8,
    pub byte_count: usize,
}

/// What `molang_resources_list` and `molang_type_list` can give.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MolangListing {
    /// Of either. Each has its file and line in its text.
    Problems,
    /// These five are of the resources.
    Entities,
    Attachables,
    Animations,
    Effects,
    /// Their paths, by the numbers that draws give.
    Textures,
    /// These three are of a type. Bones are in the order of a pose's channels.
    Bones,
    Models,
    /// What the host is to supply, each with its slot.
    Inputs,
}

/// A corner of a mesh, in model space. `bone` is the place of its matrix among the model's.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub bone: u32,
}

/// A part of a buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangRange {
    pub start: u32,
    pub end: u32,
}

/// The caller's buffers for a mesh. Each count goes in as a capacity, and comes out as the length that is needed.
#[repr(C)]
pub struct MolangMesh {
    pub vertices: *mut MolangVertex,
    pub vertex_count: usize,
    /// Three for each triangle.
    pub indices: *mut u32,
    pub index_count: usize,
    /// For each of the model's bones, its part of the indices.
    pub bones: *mut MolangRange,
    pub bone_count: usize,
}

/// A decoded texture, with four bytes for each pixel, row by row from the top.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MolangImage {
    pub path: *const c_char,
    pub rgba: *const u8,
    pub width: u32,
    pub height: u32,
}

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

fn names<'a>(names: impl Iterator<Item = &'a str>) -> MolangList {
    MolangList::of(names.map(Item::of))
}

fn problems(problems: &[Problem]) -> MolangList {
    let item = |it: &Problem| Item {
        detail: it.code().to_string(),
        is_error: it.severity() == Severity::Error,
        ..Item::of(it)
    };
    MolangList::of(problems.iter().map(item))
}

/// Loads packs, the lowest first. A faulty file is no error, but one of the problems. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_resources_load(
    engine: Option<&MolangEngine>,
    packs: *const MolangPack,
    count: usize,
    options: Option<&MolangOptions>,
    out: Option<&mut MaybeUninit<*mut MolangResources>>,
) -> MolangStatus {
    guard(|| {
        let (MolangEngine { engine, world }, given_options, mut sources) =
            (given(engine)?, options.copied().unwrap_or_default(), Vec::new());
        let options =
            LoadOptions::new().strict(given_options.is_strict).unset_is_zero(given_options.unset_is_zero);
        let options = if given_options.is_java { options.dialect(Dialect::Java) } else { options };
        // SAFETY: The caller gives valid pointers.
        let version = unsafe {
            for pack in slice(packs, count)? {
                sources.push(match pack.bytes.is_null() {
                    true => PackSource::path(text(pack.path)?),
                    false => PackSource::archive(text(pack.path)?, slice(pack.bytes, pack.byte_count)?),
                });
            }
            given_options.version()?
        };
        let resources =
            Resources::load(engine, &sources, &version.into_iter().fold(options, LoadOptions::version));
        give_new(out, MolangResources { resources, world: *world })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_resources_free(resources: Option<Box<MolangResources>>) {
    drop(resources);
}

/// `listing` is a `MolangListing`.
#[unsafe(no_mangle)]
pub extern "C" fn molang_resources_list(
    resources: Option<&MolangResources>,
    listing: u32,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| {
        let (all, is) = (&given(resources)?.resources, |known| listing == known as u32);
        give_new(
            out,
            match () {
                _ if is(MolangListing::Problems) => problems(all.problems()),
                _ if is(MolangListing::Entities) => names(all.entity_ids()),
                _ if is(MolangListing::Attachables) => names(all.attachable_ids()),
                _ if is(MolangListing::Animations) => names(all.animation_ids()),
                _ if is(MolangListing::Effects) => names(all.effect_ids()),
                _ if is(MolangListing::Textures) => names(all.texture_paths()),
                _ => return Err(MolangStatus::BadArgument.because("resources have no such list")),
            },
        )
    })
}

/// Copies the file of a texture. `is_tga` may be null; a file that is not a TGA is a PNG or a JPEG.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_resources_texture(
    resources: Option<&MolangResources>,
    path: *const c_char,
    out: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    is_tga: Option<&mut MaybeUninit<bool>>,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives a path.
        let path = unsafe { text(path) }?;
        let file = found(content(given(resources)?.resources.read_texture(path))?, path)?;
        is_tga.map(|is_tga| is_tga.write(file.format == ImageFormat::Tga));
        // SAFETY: The caller gives a buffer of that capacity.
        unsafe { copy_out(&file.bytes, out, capacity, count) }
    })
}

/// The client entity, or else the attachable, or else the lone animation with this identifier.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_type_new(
    resources: Option<&MolangResources>,
    id: *const c_char,
    out: Option<&mut MaybeUninit<*mut MolangType>>,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives an identifier.
        let (MolangResources { resources, world }, id) = (given(resources)?, unsafe { text(id) }?);
        let entity_type = resources
            .entity(id)
            .or_else(|| resources.attachable(id))
            .or_else(|| resources.animation(id, None));
        give_new(out, MolangType { entity_type: found(entity_type, id)?, world: *world })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_type_free(entity_type: Option<Box<MolangType>>) {
    drop(entity_type);
}

/// `listing` is a `MolangListing`.
#[unsafe(no_mangle)]
pub extern "C" fn molang_type_list(
    entity_type: Option<&MolangType>,
    listing: u32,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| {
        let (kind, is) = (&given(entity_type)?.entity_type, |known| listing == known as u32);
        give_new(
            out,
            match () {
                _ if is(MolangListing::Problems) => problems(kind.problems()),
                _ if is(MolangListing::Bones) => names(kind.bones()),
                _ if is(MolangListing::Models) => names(kind.models().iter().map(|model| model.id())),
                _ if is(MolangListing::Inputs) => MolangList::of(kind.supplied_by_host()),
                _ => return Err(MolangStatus::BadArgument.because("a type has no such list")),
            },
        )
    })
}

/// The slot of a name in this type's crowds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_type_slot(
    entity_type: Option<&MolangType>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u32>>,
) -> MolangStatus {
    // SAFETY: The caller gives a name.
    guard(|| unsafe { find_slot(given(entity_type)?.entity_type.layout(), name, out) })
}

/// Copies the mesh of one of its models. One that is made of textures, such as a bow, needs those among `images`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_type_mesh(
    entity_type: Option<&MolangType>,
    model: usize,
    images: *const MolangImage,
    image_count: usize,
    out: Option<&mut MolangMesh>,
) -> MolangStatus {
    guard(|| {
        let (kind, out, mut decoded) = (&given(entity_type)?.entity_type, given(out)?, Vec::new());
        // SAFETY: The caller gives that many images, each with its path and pixels.
        unsafe {
            for &MolangImage { path, rgba, width, height } in slice(images, image_count)? {
                let pixels = slice(rgba.cast(), (width as usize).saturating_mul(height as usize))?;
                decoded.push((text(path)?, Image { width: width as usize, pixels }));
            }
        }
        let image = |name: &str| Some(decoded.iter().find(|it| Some(it.0) == kind.texture(name))?.1);
        let mesh = kind.models()[within(model, kind.models().len())?].mesh_with(image);
        let [vertices, indices, bones] = [out.vertex_count, out.index_count, out.bone_count];
        [out.vertex_count, out.index_count, out.bone_count] =
            [mesh.vertices.len(), mesh.indices.len(), mesh.bone_indices.len()];
        // SAFETY: The caller gives buffers of those capacities. A vertex is laid out alike on both sides.
        unsafe {
            copy_out(&mesh.vertices, out.vertices.cast(), vertices, None)?;
            copy_out(&mesh.indices, out.indices, indices, None)?;
            for (out, own) in room(out.bones, bones, out.bone_count, None)?.iter_mut().zip(mesh.bone_indices)
            {
                *out = MolangRange { start: own.start as u32, end: own.end as u32 };
            }
        }
        Ok(())
    })
}

const _: () = assert!(size_of::<MolangVertex>() == size_of::<molang_jit::pack::Vertex>());
