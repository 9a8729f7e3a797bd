//! Assembles the ender dragon, which the game does in code. Its file has the parts lying loose.

use glam::Vec3;

use crate::pack::defs::{Name, geometry::DeclaredBone};

/// Each bone hangs from the one before it, on both sides of the body.
const CHAINS: [&[&str]; 3] =
    [&["wing", "wingtip"], &["frontleg", "frontlegtip", "frontfoot"], &["rearleg", "rearlegtip", "rearfoot"]];

/// Where the pivot of a loose part is measured from.
const LOOSE: Vec3 = Vec3::new(0.0, 24.0, 0.0);

/// Assembles the geometry `id`, if it is the dragon's and its parts are loose.
pub(super) fn assemble(id: &Name, bones: &mut Vec<DeclaredBone>) {
    let find =
        |bones: &[DeclaredBone], name: &str| bones.iter().position(|bone| bone.name.bone_key() == name);
    if !id.text.eq_ignore_ascii_case("geometry.dragon") || find(bones, "neck1").is_some() {
        return;
    }
    let (Some(root), Some(neck)) = (find(bones, "root"), find(bones, "neck")) else { return };
    let (root, neck) = (bones[root].name.clone(), bones.remove(neck));
    for name in (1..=5).map(|n| format!("neck{n}")).chain((1..=12).map(|n| format!("tail{n}"))) {
        bones.push(DeclaredBone { name: Name { text: name.into(), ..neck.name.clone() }, ..neck.clone() });
    }
    for (side, pair) in ["", "1"]
        .into_iter()
        .flat_map(|side| CHAINS.iter().flat_map(|it| it.windows(2)).map(move |it| (side, it)))
    {
        let [Some(parent), Some(child)] = [0, 1].map(|at| find(bones, &[pair[at], side].concat())) else {
            continue;
        };
        let (name, shift) = (bones[parent].name.clone(), bones[parent].pivot.unwrap_or_default() - LOOSE);
        let child = &mut bones[child];
        if child.parent.is_none() {
            (child.parent, child.pivot) = (Some(name), Some(child.pivot.unwrap_or_default() + shift));
            for cube in &mut child.cubes {
                (cube.origin, cube.pivot) = (cube.origin + shift, cube.pivot.map(|pivot| pivot + shift));
            }
        }
    }
    for bone in bones.iter_mut().filter(|bone| bone.name.text != root.text) {
        bone.parent.get_or_insert_with(|| root.clone());
        match &*bone.name.bone_key() {
            "wing" => _ = bone.rotation.get_or_insert(Vec3::new(0.0, 14.3, 0.0)),
            "wing1" => _ = bone.rotation.get_or_insert(Vec3::new(0.0, 14.3, 180.0)),
            _ => {}
        }
    }
}
