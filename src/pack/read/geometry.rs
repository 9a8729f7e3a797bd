//! Reads geometry in both of its formats.

use std::sync::Arc;

use glam::Vec3;

use super::{Deferred, Reader};
use crate::pack::{
    defs::{
        Name,
        geometry::{DeclaredBone, DeclaredCube, Geometry, GeometrySource},
    },
    json::{Field, FieldExt, Json},
};

/// Reads an entry of `minecraft:geometry`, the format from 1.12 on.
pub(super) fn modern(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Arc<GeometrySource>> {
    let description = r.required(json, "description")?;
    let id = r.required(description, "identifier").and_then(|id| r.name(id))?;
    geometry(r, id, None, json)
}

/// Reads a field of format 1.8, whose key is `geometry.child` or `geometry.child:geometry.parent`.
pub(super) fn legacy(r: &mut Reader<'_>, field: &Field<'_>) -> Option<Arc<GeometrySource>> {
    let key = r.key(field)?;
    let part = |text: &str| Name { text: text.trim().into(), location: key.location.clone() };
    match field.key().split_once(':') {
        Some((id, parent)) => geometry(r, part(id), Some(part(parent)), &field.value),
        None => geometry(r, key, None, &field.value),
    }
}

fn geometry(
    r: &mut Reader<'_>,
    id: Name,
    parent: Option<Name>,
    json: &Json<'_>,
) -> Option<Arc<GeometrySource>> {
    let qualified = r.identifier(id.clone());
    let bones = r.within("geometry", &id.text, |r| Deferred::new(r, qualified, json, bones))?;
    let posed = |bone: &DeclaredBone| Some((bone.name.bone_key().into(), bone.bind_pose_rotation?));
    let bind_poses =
        bones.get().iter().filter(|bone| bone.bind_pose_rotation.is_some()).filter_map(posed).collect();
    Some(Arc::new(GeometrySource { bones, parent, bind_poses }))
}

fn bones(r: &mut Reader<'_>, _: Name, json: &Json<'_>) -> Option<Vec<DeclaredBone>> {
    r.object(json)?;
    let bones: Vec<_> = r.collection(json, "bones", |r, json| r.list(json, bone));
    let merged_bytes: usize = bones.iter().map(DeclaredBone::merged_bytes).sum();
    r.meter.keep(size_of::<GeometrySource>() + size_of::<Geometry>() + merged_bytes).then_some(bones)
}

fn bone(r: &mut Reader<'_>, json: &Json<'_>) -> Option<DeclaredBone> {
    let name = r.required(json, "name").and_then(|name| r.name(name))?;
    Some(r.within("bone", &name.text.clone(), |r| DeclaredBone {
        name,
        parent: r.optional(json, "parent", Reader::name).filter(|parent| !parent.text.is_empty()),
        pivot: r.optional(json, "pivot", vec3),
        rotation: r.optional(json, "rotation", vec3),
        bind_pose_rotation: r.optional(json, "bind_pose_rotation", vec3),
        never_render: r.optional(json, "neverRender", Reader::boolean),
        binding: r.optional(json, "binding", Reader::molang),
        inflate: r.optional(json, "inflate", Reader::number),
        reset: r.flag(json, "reset"),
        cubes: r.collection(json, "cubes", |r, json| r.list(json, cube)),
    }))
}

fn cube(r: &mut Reader<'_>, json: &Json<'_>) -> Option<DeclaredCube> {
    r.object(json)?;
    Some(DeclaredCube {
        origin: r.optional(json, "origin", vec3).unwrap_or_default(),
        size: r.optional(json, "size", vec3).unwrap_or_default(),
        inflate: r.optional(json, "inflate", Reader::number),
        pivot: r.optional(json, "pivot", vec3),
        rotation: r.optional(json, "rotation", vec3).unwrap_or_default(),
    })
}

fn vec3(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Vec3> {
    r.array(json, Reader::number).map(Vec3::from_array)
}
