//! The models of a type: their bones, bounds and meshes.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use molang_jit::pack::{Bone, EntityType, Image, Model, Skin};

use crate::pointers::{copy_out, give, give_new, given, room, slice, text, within};
use crate::status::{MolangStatus, Outcome, guard};
use crate::{MolangList, MolangSkin, MolangType, MolangWorld};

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

/// A box in model space.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangBounds {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

/// The type's model at this place, or the one of the skin that replaces it.
pub(crate) fn model_at<'a>(
    kind: &'a EntityType<MolangWorld>,
    skin: Option<&'a Skin>,
    index: usize,
) -> Outcome<&'a Model> {
    let own = &kind.models()[within(index, kind.models().len())?];
    Ok(skin.and_then(|skin| skin.model(index)).unwrap_or(own))
}

/// One of a type's models, by its place among them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MolangModel<'a> {
    pub entity_type: Option<&'a MolangType>,
    /// Null, or a skin, whose model is meant if it has one in that place.
    pub skin: Option<&'a MolangSkin>,
    pub index: usize,
}

fn read<'a>(model: Option<&MolangModel<'a>>) -> Outcome<(&'a EntityType<MolangWorld>, &'a Model)> {
    let MolangModel { entity_type, skin, index } = *given(model)?;
    let kind = &given(entity_type)?.entity_type;
    Ok((kind, model_at(kind, skin.map(|skin| skin.on(kind)).transpose()?, index)?))
}

/// The names of a model's bones, in the order of its matrices.
#[unsafe(no_mangle)]
pub extern "C" fn molang_model_bones(
    model: Option<&MolangModel<'_>>,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| give_new(out, MolangList::of_names(read(model)?.1.bones().iter().map(Bone::name))))
}

/// The paths of the textures that a model's mesh is made of. Most have none.
#[unsafe(no_mangle)]
pub extern "C" fn molang_model_images(
    model: Option<&MolangModel<'_>>,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| {
        let (kind, model) = read(model)?;
        let paths = model.mesh_textures().filter_map(|name| kind.texture(name));
        give_new(out, MolangList::of_names(paths))
    })
}

/// A box to cull a model by.
#[unsafe(no_mangle)]
pub extern "C" fn molang_model_bounds(
    model: Option<&MolangModel<'_>>,
    out: Option<&mut MaybeUninit<MolangBounds>>,
) -> MolangStatus {
    guard(|| {
        let [min, max] = read(model)?.1.visible_bounds().map(Into::into);
        give(out, MolangBounds { min, max })
    })
}

/// Copies a model's mesh. One that is made of textures, such as a bow, needs those among `images`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_model_mesh(
    model: Option<&MolangModel<'_>>,
    images: *const MolangImage,
    image_count: usize,
    out: Option<&mut MolangMesh>,
) -> MolangStatus {
    guard(|| {
        let ((kind, model), out, mut decoded) = (read(model)?, given(out)?, Vec::new());
        // SAFETY: The caller gives that many images, each with its path and pixels.
        unsafe {
            for &MolangImage { path, rgba, width, height } in slice(images, image_count)? {
                let pixels = slice(rgba.cast(), (width as usize).saturating_mul(height as usize))?;
                decoded.push((text(path)?, Image { width: width as usize, pixels }));
            }
        }
        let image = |name: &str| Some(decoded.iter().find(|it| Some(it.0) == kind.texture(name))?.1);
        let mesh = model.mesh_with(image);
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
