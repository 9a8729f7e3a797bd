//! Reads what a bone carries: cubes, other meshes and locators.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::Reader;
use crate::pack::{
    defs::geometry::{
        CubeUv, DeclaredCube, FACE_NAMES, FaceUv, Fittings, Locator, PolyCorner, PolyMesh, TextureMesh,
    },
    json::{Json, JsonExt},
};

pub(super) fn vec3(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Vec3> {
    r.array(json, Reader::number).map(Vec3::from_array)
}

fn vec2(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Vec2> {
    r.array(json, Reader::number).map(Vec2::from_array)
}

pub(super) fn cube(r: &mut Reader<'_>, json: &Json<'_>) -> Option<DeclaredCube> {
    r.object(json)?;
    r.no_misspelt_fields(json, "origin size uv pivot rotation inflate mirror");
    Some(DeclaredCube {
        origin: r.optional(json, "origin", vec3).unwrap_or_default(),
        size: r.optional(json, "size", vec3).unwrap_or_default(),
        inflate: r.optional(json, "inflate", Reader::number),
        mirror: r.optional(json, "mirror", Reader::boolean),
        pivot: r.optional(json, "pivot", vec3),
        rotation: r.optional(json, "rotation", vec3).unwrap_or_default(),
        uv: r.optional(json, "uv", cube_uv).unwrap_or(CubeUv::Box(Vec2::ZERO)),
    })
}

fn cube_uv(r: &mut Reader<'_>, json: &Json<'_>) -> Option<CubeUv> {
    if json.as_object().is_none() {
        return vec2(r, json).map(CubeUv::Box);
    }
    r.only_fields(json, &FACE_NAMES)?;
    let faces = FACE_NAMES.map(|name| r.optional(json, name, face));
    r.meter.keep(size_of_val(&faces)).then(|| CubeUv::Faces(Arc::new(faces)))
}

fn face(r: &mut Reader<'_>, json: &Json<'_>) -> Option<FaceUv> {
    r.object(json)?;
    let quarter_turns = r.optional(json, "uv_rotation", |r, json| {
        let turns = Some(r.number(json)? / 90.0).filter(|turns| turns.fract() == 0.0);
        turns.map(|turns| turns.rem_euclid(4.0) as u8).or_else(|| r.expected("0, 90, 180 or 270", json))
    });
    Some(FaceUv {
        corner: r.optional(json, "uv", vec2).unwrap_or_default(),
        size: r.optional(json, "uv_size", vec2),
        quarter_turns: quarter_turns.unwrap_or(0),
    })
}

pub(super) fn fittings(r: &mut Reader<'_>, bone: &Json<'_>) -> Fittings {
    Fittings {
        poly_mesh: r.optional(bone, "poly_mesh", poly_mesh).map(Arc::new),
        texture_meshes: r.collection(bone, "texture_meshes", |r, json| r.list(json, texture_mesh)),
        locators: r.collection(bone, "locators", |r, json| {
            r.named("locator", json, |r, name, json| {
                let is_plain = json.as_object().is_none();
                Some(Locator {
                    name: name.text,
                    offset: if is_plain {
                        vec3(r, json)?
                    } else {
                        r.optional(json, "offset", vec3).unwrap_or_default()
                    },
                    rotation: r.optional(json, "rotation", vec3).unwrap_or_default(),
                    ignore_inherited_scale: r.flag(json, "ignore_inherited_scale"),
                })
            })
        }),
    }
}

fn texture_mesh(r: &mut Reader<'_>, json: &Json<'_>) -> Option<TextureMesh> {
    Some(TextureMesh {
        texture: r.required(json, "texture").and_then(|name| r.name(name))?.text,
        position: r.optional(json, "position", vec3).unwrap_or_default(),
        local_pivot: r.optional(json, "local_pivot", vec3).unwrap_or_default(),
        rotation: r.optional(json, "rotation", vec3).unwrap_or_default(),
        scale: r.optional(json, "scale", vec3).unwrap_or(Vec3::ONE),
        use_pixel_depth: r.optional(json, "use_pixel_depth", Reader::boolean).unwrap_or(true),
    })
}

/// Leaving out one element of a list would shift the rest, so a fault there costs the mesh.
fn poly_mesh(r: &mut Reader<'_>, json: &Json<'_>) -> Option<PolyMesh> {
    fn all<T>(
        r: &mut Reader<'_>,
        json: Option<&Json<'_>>,
        read: fn(&mut Reader<'_>, &Json<'_>) -> Option<T>,
    ) -> Option<Vec<T>> {
        json.map_or(&[][..], JsonExt::one_or_many).iter().map(|element| read(r, element)).collect()
    }
    let polys = r.required(json, "polys")?;
    let (positions, normals) = (all(r, json.get("positions"), vec3)?, all(r, json.get("normals"), vec3)?);
    let uvs = all(r, json.get("uvs"), vec2)?;
    let corner = |[position, normal, uv]: [usize; 3]| {
        Some(PolyCorner {
            position: *positions.get(position)?,
            normal: *normals.get(normal)?,
            uv: *uvs.get(uv)?,
        })
    };
    let polygons = match polys.text() {
        Some(list @ ("tri_list" | "quad_list")) => {
            let sides = if list == "tri_list" { 3 } else { 4 };
            if [normals.len(), uvs.len()] != [positions.len(); 2] || positions.len() % sides != 0 {
                return r.expected(
                    &format!("as many positions, normals and uvs, {sides} for each polygon"),
                    json,
                );
            }
            let mut polygons = r.vec(positions.len() / sides)?;
            let polygon = |first: usize| (first..first + sides).filter_map(|at| corner([at; 3])).collect();
            polygons.extend((0..positions.len()).step_by(sides).map(polygon));
            polygons
        }
        _ => r.list(polys, |r, polygon| {
            let index = |r: &mut Reader<'_>, json: &Json<'_>| {
                Some(r.number(json)?).map(|it| if it < 0.0 { usize::MAX } else { it as usize })
            };
            let corners = polygon.one_or_many();
            if !(3..=4).contains(&corners.len()) {
                return r.expected("a polygon of three or four corners", polygon);
            }
            let read = |json| {
                corner(r.array(json, index)?).or_else(|| r.expected("indices that are in range", json))
            };
            corners.iter().map(read).collect::<Option<SmallVec<_, _>>>()
        }),
    };
    Some(PolyMesh { has_normalized_uvs: r.flag(json, "normalized_uvs"), polygons })
}
