//! A crowd's matrices, and those of edited channels and of attachables.

use molang_jit::pack::glam::{Mat4, Vec3, vec3};
use molang_jit::pack::{Crowd, ItemSlot, Matrix3x4, Play};
use molang_jit::{Compile, Entity};
use serde_json::{Value as Json, json};

use crate::mob::Mob;
use crate::rig::{POLICIES, assert_near, crowd_of, play, set};

/// Holds `write_matrices` equal to each entity's own matrices after its transform.
#[track_caller]
pub fn assert_crowd_matches_poses(crowd: &Crowd) {
    let len = crowd.states().len();
    let placed = |at: usize| Mat4::from_translation(Vec3::X * at as f32) * Mat4::from_rotation_y(at as f32);
    let transforms: Vec<Matrix3x4> = (0..len).map(|at| placed(at).into()).collect();
    let (mut out, mut ranges, mut own) =
        (vec![Matrix3x4::IDENTITY; crowd.matrix_count()], vec![0..0; len], Vec::new());
    assert_eq!(crowd.write_matrices(&transforms, &mut out, &mut ranges), out.len());
    for (index, range) in ranges.iter().enumerate() {
        crowd.pose(index).matrices(crowd.pose(index).body(), &mut own);
        assert_eq!(range.len(), if crowd.is_seen(index) { own.len() } else { 0 });
        for (&found, &own) in
            out[range.start as usize..range.end as usize].iter().zip(&own).filter(|it| it.1.is_finite())
        {
            let (found, expected) = (Mat4::from(found), placed(index) * own);
            let size = expected.to_cols_array().into_iter().fold(100.0, |size: f32, it| size.max(it.abs()));
            assert!(
                found.abs_diff_eq(expected, size * 1e-4),
                "{:?} {index}: {found} is not {expected}",
                crowd.entity_type()
            );
        }
    }
    #[cfg(feature = "rayon")]
    {
        let mut threaded = vec![Matrix3x4::IDENTITY; out.len()];
        crowd.par_write_matrices(&transforms, &mut threaded, &mut ranges);
        assert_eq!(format!("{threaded:?}"), format!("{out:?}"));
    }
}

fn busy_mob() -> Mob {
    let bones = |height: i32| {
        json!([
            {"name": "root", "pivot": [1, height, 3], "rotation": [10, 0, 0]},
            {"name": "arm", "parent": "root", "pivot": [4, height, 0]},
            {"name": "hand", "parent": "arm", "pivot": [5, 2, 0], "rotation": [0, 20, 30]},
            {"name": format!("only{height}"), "parent": "hand"},
        ])
    };
    let moved = json!({
        "root": {"position": ["q.health", 2, 0], "scale": [1, "1 + q.health / 500", 2]},
        "arm": {"rotation": ["q.health * 7", 15, "q.health > 50 ? 40"]},
        "hand": {"rotation": [0, "q.health", 0], "relative_to": {"rotation": "entity"}},
    });
    Mob::playing(json!({"loop": true, "bones": moved}))
        .animation("wave", json!({"loop": true, "bones": {"arm": {"rotation": [0, 0, 33]}}}))
        .geometry("default", bones(12))
        .geometry("baby", bones(6))
        .script("scale", "q.is_baby ? 0.5 : 1")
        .render("main", json!({"geometry": "q.is_baby ? Geometry.baby : Geometry.default"}))
}

#[test]
fn a_crowds_matrices_are_those_of_its_poses() {
    for (policy, count) in
        POLICIES.into_iter().flat_map(|policy| [0, 1, 3, 9, 113, 2100].map(|count| (policy, count)))
    {
        let (mut crowd, mut random) =
            (crowd_of(&busy_mob().entity_type(policy), count), fastrand::Rng::with_seed(7));
        assert_crowd_matches_poses(&crowd);
        for index in 0..count {
            set(&mut crowd, index, "q.health", random.f32() * 100.0);
            set(&mut crowd, index, "q.is_baby", random.u8(..5) == 0);
        }
        play(&mut crowd, 0.1);
        assert_crowd_matches_poses(&crowd);
        for index in 0..count {
            crowd.set_seen(index, random.u8(..7) != 0);
            (random.u8(..9) == 0).then(|| crowd.play(index, &Play::new("wave")).unwrap());
        }
        play(&mut crowd, 0.1);
        crowd.spawn(Entity(9999));
        assert_crowd_matches_poses(&crowd);
    }
}

#[test]
fn edited_channels_give_matrices() {
    let mut crowd = crowd_of(&busy_mob().entity_type(Compile::Never), 2);
    set(&mut crowd, 1, "q.health", 30.0);
    play(&mut crowd, 0.1);
    let ([still, moved], [mut edited, mut expected]) =
        ([0, 1].map(|index| crowd.pose(index)), [vec![], vec![]]);
    still.matrices_from(moved.channels(), still.body(), &mut edited);
    moved.matrices(moved.body(), &mut expected);
    assert!(
        edited.len() == 4
            && edited.iter().zip(expected).all(|(edited, expected)| edited.abs_diff_eq(expected, 1e-3))
    );
}

/// A holder whose right arm points forwards, and an item on it with these bones and this animation.
fn held(bones: Json, animated: Json, slot: ItemSlot) -> Crowd {
    let holder = json!([
        {"name": "rightArm", "pivot": [-5, 22, 0]},
        {"name": "rightItem", "parent": "rightArm", "pivot": [-6, 15, 1]},
        {"name": "leftItem", "pivot": [6, 15, 1]},
    ]);
    let item = |id: &str| json!({"identifier": id, "geometry": {"default": "geometry.item"}, "animations": {"a": "animation.item"}, "scripts": {"animate": ["a"], "parent_setup": "v.armed = 7;"}});
    let mut own = item("test:item.mob");
    own["item"] = json!({"test:item": "q.owner_identifier == 'test:mob'"});
    let resources =
        Mob::playing(json!({"loop": true, "bones": {"rightarm": {"rotation": [-90, 0, "q.health * 0"]}}}))
            .geometry("default", holder)
            .script("scale", "0.9375")
            .script("variables", json!({"variable.armed": "public"}))
            .attachable(own)
            .file(
                "attachables/other.json",
                json!({"minecraft:attachable": {"description": item("test:item")}}),
            )
            .file("models/item.json", json!({"geometry.item": {"bones": bones}}))
            .file(
                "animations/item.json",
                json!({"animations": {"animation.item": {"loop": true, "bones": animated}}}),
            )
            .load(Compile::Now);
    let kind = resources.entity("test:mob").unwrap();
    let item = resources.attachable_for("test:item", &kind, &()).unwrap();
    assert_eq!(item.id(), "test:item.mob");
    assert_eq!(resources.attachable_for("test:item", &item, &()).unwrap().id(), "test:item");
    let (mut holders, mut items) = (crowd_of(&kind, 2), Crowd::new(&item));
    items.spawn(Entity(9));
    items.attach(0, Entity(1), slot);
    set(&mut holders, 1, "q.health", 20.0);
    holders.update_poses(&());
    items.follow(&mut holders, &());
    play(&mut items, 0.0);
    assert_crowd_matches_poses(&items);
    // An item goes out of sight with its holder.
    let (mut others, mut orphans) = (crowd_of(&kind, 1), crowd_of(&item, 1));
    orphans.attach(0, Entity(0), slot);
    orphans.follow(&mut others, &());
    others.despawn(0);
    orphans.follow(&mut others, &());
    assert_eq!(orphans.matrix_count(), 0);
    items
}

fn place(items: &Crowd, bone: usize, point: Vec3) -> [f32; 3] {
    let mut matrices = Vec::new();
    items.pose(0).matrices(items.pose(0).body(), &mut matrices);
    matrices[bone].transform_point3(point).into()
}

#[test]
fn a_bound_bone_follows_the_hand() {
    let bones = json!([{"name": "item", "binding": "q.item_slot_to_bone_name(c.item_slot)"}, {"name": "tip", "parent": "item"}, {"name": "loose"}]);
    let items = held(bones.clone(), json!({}), ItemSlot::MainHand);
    assert_near(place(&items, 0, Vec3::Y * 24.0), [5.625, 19.6875, -6.5625]);
    assert_near(place(&items, 1, Vec3::Y * 24.0), [5.625, 19.6875, -6.5625]);
    assert_near(place(&items, 2, Vec3::Y * 16.0), [0.0, 15.0, 0.0]);
    assert_near(
        place(&held(bones, json!({}), ItemSlot::OffHand), 0, Vec3::Y * 24.0),
        [-5.625, 14.0625, 0.9375],
    );
}

#[test]
fn armour_follows_its_namesakes_with_no_rest_pose() {
    let bones = json!([{"name": "rightarm", "pivot": [-1, 2, 3], "rotation": [0, 45, 0]}]);
    let items = held(
        bones,
        json!({"rightarm": {"position": ["-this", "-this", "-this"], "rotation": [0, "-this", 0]}}),
        ItemSlot::Chest,
    );
    assert_near(place(&items, 0, vec3(1.0, 1.0, 3.0)), [4.6875, 20.625, -0.9375]);
}

#[test]
fn an_attachable_reads_its_holder() {
    let items = held(
        json!([{"name": "a"}]),
        json!({"a": {"rotation": ["c.owning_entity->v.armed", "c.owning_entity->q.health", "q.health"]}}),
        ItemSlot::Head,
    );
    assert_near(&items.pose(0).bone(0)[3..6], [7.0, 20.0, 20.0]);
}
