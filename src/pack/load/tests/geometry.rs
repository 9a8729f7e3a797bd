//! Bones, cubes and inheritance.

use glam::{Vec3, vec3};

use crate::pack::{
    defs::geometry::{Cube, Geometry},
    testing::*,
};

fn tree(geometry: &Geometry) -> Vec<(&str, Option<usize>)> {
    geometry.bones.iter().map(|bone| (&*bone.name.text, bone.parent)).collect()
}

#[test]
fn bones_come_parents_first_with_their_cubes() {
    let loaded = load_file(
        r#"{"minecraft:geometry": [{"description": {"identifier": "geometry.a"}, "bones": [
            {"name": "Hand", "parent": "ARM", "pivot": [1, 2, 3], "rotation": [4, 5, 6], "binding": "b", "inflate": 2,
             "cubes": [{"origin": [1, 1, 1], "size": [2, 4, 6], "rotation": [0, 9, 0]}, {"inflate": 1, "pivot": [7, 7, 7]}]},
            {"name": "arm", "parent": "body"}, {"name": "body", "neverRender": true, "bind_pose_rotation": [90, 0, 0]}]}]}"#,
    );
    let geometry = loaded.definitions.geometries[0].get();
    assert_eq!(
        (messages(&loaded), tree(geometry)),
        (vec![], vec![("body", None), ("arm", Some(0)), ("Hand", Some(1))])
    );
    let (body, hand) = (&geometry.bones[0], &geometry.bones[2]);
    assert_eq!((body.never_render, body.bind_pose_rotation.x), (true, 90.0));
    assert_eq!(
        (&*hand.name.text, hand.pivot, hand.rotation),
        ("Hand", vec3(1.0, 2.0, 3.0), vec3(4.0, 5.0, 6.0))
    );
    assert_eq!(
        hand.cubes[0],
        Cube {
            mirror: false,
            uv: hand.cubes[0].uv.clone(),
            origin: Vec3::ONE,
            size: vec3(2.0, 4.0, 6.0),
            inflate: 2.0,
            pivot: vec3(2.0, 3.0, 4.0),
            rotation: Vec3::Y * 9.0
        }
    );
    assert_eq!(
        (hand.cubes[1].inflate, hand.cubes[1].pivot.x, scripts(&hand.binding).concat()),
        (1.0, 7.0, "b".into())
    );
}

#[test]
fn faulty_parents_make_roots_and_are_reported_once() {
    let loaded = load_file(
        r#"{"geometry.a": {"bones": [{"name": "a", "parent": "b"}, {"name": "b", "parent": "a"}, {"name": "c", "parent": "c"},
            {"name": "d", "parent": "gone"}, {"name": "D"}]}, "geometry.b:geometry.a": {}}"#,
    );
    assert_eq!(codes(&loaded), ["duplicate-definition", "missing-parent", "parent-cycle", "parent-cycle"]);
    assert_eq!(
        tree(loaded.definitions.geometries[1].get()),
        [("b", None), ("a", Some(0)), ("c", None), ("D", None)]
    );
}

#[test]
fn an_heir_overrides_fields_and_adds_or_resets_cubes() {
    let heir = r#"{"geometry.b:geometry.a": {"bones": [{"name": "HEAD", "rotation": [1, 0, 0], "cubes": [{}]},
        {"name": "leg", "reset": true}, {"name": "hat", "parent": "head"}]}}"#;
    let base = r#"{"geometry.a": {"bones": [{"name": "head", "pivot": [0, 5, 0], "cubes": [{}]}, {"name": "leg", "cubes": [{}]}]}}"#;
    let loaded = load_stack(&[pack(&[("a.json", heir)]), pack(&[("a.json", base)])]);
    let geometry = loaded.definitions.geometries.get("geometry.b").unwrap().get();
    assert_eq!(
        (messages(&loaded), tree(geometry)),
        (vec![], vec![("HEAD", None), ("leg", None), ("hat", Some(0))])
    );
    let (head, leg) = (&geometry.bones[0], &geometry.bones[1]);
    assert_eq!((head.pivot.y, head.rotation.x, head.cubes.len(), leg.cubes.len()), (5.0, 1.0, 2, 0));
}

#[test]
fn an_inheritance_cycle_is_refused_and_a_missing_parent_is_not() {
    let loaded = load_file(
        r#"{"geometry.c:geometry.a": {}, "geometry.a:geometry.b": {}, "geometry.b:geometry.a": {}, "geometry.d:geometry.gone": {}}"#,
    );
    assert_eq!(codes(&loaded), ["parent-cycle", "missing-parent"]);
    assert_eq!(loaded.definitions.geometries.iter().map(|(id, _)| id).collect::<Vec<_>>(), ["geometry.d"]);
}

#[test]
fn a_long_chain_of_bones_needs_no_recursion() {
    let bones: String =
        (0..30_000).map(|n| format!(r#"{{"name": "{n}", "parent": "{}"}},"#, n + 1)).collect();
    let loaded = load_file(format!(r#"{{"geometry.a": {{"bones": [{bones} {{"name": "30000"}}]}}}}"#));
    assert_eq!(tree(loaded.definitions.geometries[0].get())[30_000], ("0", Some(29_999)));
}
