//! Reads geometry in both of its formats.

use std::sync::Arc;

use super::{
    Deferred, Reader,
    shapes::{cube, fittings, vec3},
};
use crate::pack::{
    defs::{
        Name,
        geometry::{DeclaredBone, DeclaredGeometry, Description, Geometry, GeometrySource},
    },
    json::{Field, FieldExt, Json, JsonExt},
};

const DESCRIPTION_FIELDS: &str = "identifier bones texture_width texturewidth texture_height textureheight
    visible_bounds_width visible_bounds_height visible_bounds_offset";
const BONE_FIELDS: &str =
    "name parent pivot cubes rotation locators mirror inflate binding bind_pose_rotation neverRender reset
    poly_mesh texture_meshes";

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
    let declared = r.within("geometry", &id.text, |r| Deferred::new(r, qualified, json, declared))?;
    let posed = |bone: &DeclaredBone| bone.bind_pose_rotation.map(|pose| (bone.name.bone_key().into(), pose));
    let bind_poses = declared.get().bones.iter().filter_map(posed).collect();
    Some(Arc::new(GeometrySource { declared, parent, bind_poses }))
}

fn declared(r: &mut Reader<'_>, _: Name, json: &Json<'_>) -> Option<DeclaredGeometry> {
    r.object(json)?;
    r.null_is_absent = true;
    // The old format has the description among its other fields, and spells some without underscores.
    let described = json.get("description").unwrap_or(json);
    r.no_misspelt_fields(json, "bones description");
    r.no_misspelt_fields(described, DESCRIPTION_FIELDS);
    let mut number = |keys: &[&str]| keys.iter().find_map(|key| r.optional(described, key, Reader::number));
    let description = Description {
        texture_size: [
            number(&["texture_width", "texturewidth"]),
            number(&["texture_height", "textureheight"]),
        ],
        bounds_size: [number(&["visible_bounds_width"]), number(&["visible_bounds_height"])],
        bounds_offset: r.optional(described, "visible_bounds_offset", vec3),
    };
    let geometry =
        DeclaredGeometry { description, bones: r.collection(json, "bones", |r, json| r.list(json, bone)) };
    r.null_is_absent = false;
    r.meter
        .keep(size_of::<GeometrySource>() + size_of::<Geometry>() + geometry.merged_bytes())
        .then_some(geometry)
}

fn bone(r: &mut Reader<'_>, json: &Json<'_>) -> Option<DeclaredBone> {
    let name = r.required(json, "name").and_then(|name| r.name(name))?;
    r.no_misspelt_fields(json, BONE_FIELDS);
    Some(r.within("bone", &name.text.clone(), |r| {
        DeclaredBone {
            name,
            parent: r.optional(json, "parent", Reader::name).filter(|parent| !parent.text.is_empty()),
            pivot: r.optional(json, "pivot", vec3),
            rotation: r.optional(json, "rotation", vec3),
            bind_pose_rotation: r.optional(json, "bind_pose_rotation", vec3),
            never_render: r.optional(json, "neverRender", Reader::boolean),
            binding: json
                .get("binding")
                .filter(|it| it.text() != Some(""))
                .and_then(|_| r.optional(json, "binding", Reader::molang)),
            inflate: r.optional(json, "inflate", Reader::number),
            mirror: r.optional(json, "mirror", Reader::boolean),
            fittings: fittings(r, json),
            reset: r.flag(json, "reset"),
            cubes: r.collection(json, "cubes", |r, json| r.list(json, cube)),
        }
    }))
}
