//! Loaded packs, their entity types, and the meshes of those.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use molang_jit::Dialect;
use molang_jit::pack::{EntityType, ImageFormat, LoadOptions, PackSource, Resources};

use crate::engine::find_slot;
use crate::pointers::{copy_out, give, give_new, given, optional_text, slice, text};
use crate::status::{MolangStatus, Outcome, content, found, guard};
use crate::{MolangEngine, MolangList, MolangOptions, MolangText, MolangWorld};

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

/// One file of a pack.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MolangFile {
    /// Its path within the pack, with `/`.
    pub path: *const c_char,
    pub bytes: *const u8,
    pub byte_count: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MolangPack {
    /// The path of a folder, an archive or a file. With `bytes` or `files`, it is only a name for messages.
    pub path: *const c_char,
    /// Null, or a zip archive, which is copied.
    pub bytes: *const u8,
    pub byte_count: usize,
    /// Null, or its files, which are copied.
    pub files: *const MolangFile,
    pub file_count: usize,
}

impl MolangPack {
    /// Its pointers must be valid.
    unsafe fn read(&self) -> Outcome<PackSource> {
        // SAFETY: The caller vouches for them, and for those of each file.
        unsafe {
            let path = text(self.path)?;
            Ok(if !self.bytes.is_null() {
                PackSource::archive(path, slice(self.bytes, self.byte_count)?)
            } else if !self.files.is_null() {
                let read = |file: &MolangFile| Ok((text(file.path)?, slice(file.bytes, file.byte_count)?));
                let files = slice(self.files, self.file_count)?.iter().map(read);
                PackSource::files(path, files.collect::<Outcome<Vec<_>>>()?)
            } else {
                PackSource::path(path)
            })
        }
    }
}

/// What `molang_resources_list` and `molang_type_list` can give.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MolangListing {
    /// Of either.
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
        let (MolangEngine { engine, world }, wanted) = (given(engine)?, options.copied().unwrap_or_default());
        // SAFETY: The caller gives valid pointers.
        let (sources, version, subpack) = unsafe {
            let sources = slice(packs, count)?.iter().map(|pack| pack.read());
            (sources.collect::<Outcome<Vec<_>>>()?, wanted.version()?, optional_text(wanted.subpack)?)
        };
        let options = LoadOptions::new().strict(wanted.is_strict).unset_is_zero(wanted.unset_is_zero);
        let options = if wanted.is_java { options.dialect(Dialect::Java) } else { options };
        let options = version.into_iter().fold(options, LoadOptions::version);
        let resources =
            Resources::load(engine, &sources, &subpack.into_iter().fold(options, LoadOptions::subpack));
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
                _ if is(MolangListing::Problems) => MolangList::of(all.problems()),
                _ if is(MolangListing::Entities) => MolangList::of_names(all.entity_ids()),
                _ if is(MolangListing::Attachables) => MolangList::of_names(all.attachable_ids()),
                _ if is(MolangListing::Animations) => MolangList::of_names(all.animation_ids()),
                _ if is(MolangListing::Effects) => MolangList::of_names(all.effect_ids()),
                _ if is(MolangListing::Textures) => MolangList::of_names(all.texture_paths()),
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
        // A pack that could not be read at all is the likely cause.
        if let (None, Some(problem)) =
            (&entity_type, resources.problems().iter().find(|it| it.file().is_none()))
        {
            return Err(MolangStatus::NotFound.because(format_args!("the packs have no {id:?}; {problem}")));
        }
        give_new(out, MolangType { entity_type: found(entity_type, id)?, world: *world })
    })
}

/// A type that plays one animation alone, with the models, scripts and textures of `on`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_type_playing(
    resources: Option<&MolangResources>,
    animation: *const c_char,
    on: Option<&MolangType>,
    out: Option<&mut MaybeUninit<*mut MolangType>>,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives an identifier.
        let (MolangResources { resources, world }, id) = (given(resources)?, unsafe { text(animation) }?);
        let entity_type = found(resources.animation(id, Some(&given(on)?.entity_type)), id)?;
        give_new(out, MolangType { entity_type, world: *world })
    })
}

/// The path of the texture with a short name such as `default`. It lasts as long as the type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_type_texture(
    entity_type: Option<&MolangType>,
    short_name: *const c_char,
    out: Option<&mut MaybeUninit<MolangText>>,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives a name.
        let name = unsafe { text(short_name) }?;
        give(out, found(given(entity_type)?.entity_type.texture(name), name)?.into())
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
                _ if is(MolangListing::Problems) => MolangList::of(kind.problems()),
                _ if is(MolangListing::Bones) => MolangList::of_names(kind.bones()),
                _ if is(MolangListing::Models) => {
                    MolangList::of_names(kind.models().iter().map(|model| model.id()))
                }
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
