//! The queries that a model answers. They have a pack's own axes, and sixteenths of a block.

use glam::Vec3;

use super::{Bone, Model, ROOT, to_model_space};
use crate::runtime::{Name, Struct, Value};

/// The answer for an input, unless it is not one of these queries with the arguments that it takes.
/// A bone or locator that the model lacks gives zeros. `holder` is the model of the entity that holds this one.
pub(crate) fn answer(name: Name<'_>, model: &Model, holder: Option<&Model>) -> Option<Value> {
    let (query, (Value::String(subject), rest)) =
        (name.query()?.strip_prefix("query.")?, name.args().split_first()?)
    else {
        return None;
    };
    let bone = || model.find_bone(subject).map(|at| &model.bones[at]);
    let of_bone = |value: fn(&Bone) -> Vec3| bone().map_or_default(value);
    let (pivot, rotation) =
        (|| of_bone(|bone| bone.definition().pivot), || of_bone(|bone| bone.definition().rotation));
    let offset = |model: &Model| model.locator(subject).map_or_default(|it| it.definition.offset);
    let along = |axis: f32, vector: Vec3| vector.to_array().get(axis as usize).copied().unwrap_or(0.0).into();
    let point =
        |vector: Vec3| Value::from(Struct::from_iter(["x", "y", "z"].into_iter().zip(vector.to_array())));
    Some(match (query, rest) {
        ("get_default_bone_pivot", &[Value::Number(axis)]) => along(axis, pivot()),
        ("get_locator_offset", &[Value::Number(axis)]) => along(axis, offset(model)),
        ("get_root_locator_offset", &[Value::Number(axis)]) => along(axis, offset(holder.unwrap_or(model))),
        ("bone_origin", []) => point(of_bone(|bone| bone.definition().pivot.with_y(ROOT.y - bone.pivot.y))),
        ("bone_rotation", []) => point(rotation()),
        ("bone_aabb", []) => {
            let [min, max] = bone().and_then(bounds).unwrap_or_default();
            Struct::from_iter([("min", point(min)), ("max", point(max))]).into()
        }
        ("bone_orientation_trs", []) => {
            Struct::from_iter([("t", point(pivot())), ("r", point(rotation())), ("s", point(Vec3::ONE))])
                .into()
        }
        _ => return None,
    })
}

/// The lowest and the highest corner of a bone's own cubes.
pub(super) fn bounds(bone: &Bone) -> Option<[Vec3; 2]> {
    let unit = |corner: u8| Vec3::from([1, 2, 4].map(|bit| f32::from(corner & bit != 0)));
    let corners =
        bone.placed_cubes().flat_map(|(_, placed)| (0..8).map(move |it| placed.transform_point3(unit(it))));
    corners
        .map(|corner| [to_model_space(corner); 2])
        .reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])
}
