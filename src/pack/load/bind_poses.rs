//! The bind poses that a geometry takes from the one that it replaces.
//!
//! The game's own resource pack is a stack, whose lowest layer alone has the `bind_pose_rotation` of
//! some mobs. Mojang's published pack lacks that layer, so those lie under every stack here.

use std::sync::Arc;

use glam::Vec3;
use hashbrown::HashMap;

/// By the bone's [key](crate::pack::defs::Name::bone_key).
pub(super) type BindPoses = HashMap<Arc<str>, Vec3>;

/// Geometries without their prefix, bones, and degrees.
const LOWEST: [(&str, &str, [f32; 3]); 13] = [
    ("cat ocelot.v1.8", "body tail1 tail2", [90.0, 0.0, 0.0]),
    ("fox llama.v1.8 polarbear", "body", [90.0, 0.0, 0.0]),
    ("fox", "tail", [80.0, 0.0, 0.0]),
    ("parrot", "body", [28.287, 0.0, 0.0]),
    ("parrot", "feather", [-12.685, 0.0, 0.0]),
    ("rabbit.v1.8", "body tail", [-20.0, 0.0, 0.0]),
    ("rabbit.v1.8", "haunchleft haunchright", [-20.0, 0.0, 0.0]),
    ("rabbit.v1.8", "frontlegleft frontlegright", [-10.0, 0.0, 0.0]),
    ("rabbit.v1.8", "earleft", [0.0, 15.0, 0.0]),
    ("rabbit.v1.8", "earright", [0.0, -15.0, 0.0]),
    ("snowgolem.v1.8", "arm1", [0.0, 0.0, 57.3]),
    ("snowgolem.v1.8", "arm2", [0.0, 180.0, -57.3]),
    ("villager_v2", "brim", [-90.0, 0.0, 0.0]),
];

/// What the game's lowest layer gives the geometry `id`.
pub(super) fn lowest(id: &str) -> BindPoses {
    let is_it = |name: &str| {
        id.split_once('.').is_some_and(|(prefix, rest)| {
            prefix.eq_ignore_ascii_case("geometry") && rest.eq_ignore_ascii_case(name)
        })
    };
    let rows = LOWEST.iter().filter(|row| row.0.split(' ').any(is_it));
    rows.flat_map(|row| row.1.split(' ').map(|bone| (bone.into(), row.2.into()))).collect()
}
