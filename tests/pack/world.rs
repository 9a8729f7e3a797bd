//! Skins, entities that leave or are not seen, and movement.

use molang_jit::pack::glam::{DVec3, Mat4, Vec3};
use molang_jit::pack::{Crowd, Movement, Skin, SkinError, Tick};
use molang_jit::{Compile, Entity};
use serde_json::json;

use crate::matrices::assert_crowd_matches_poses;
use crate::mob::{Mob, clock, shift};
use crate::rig::{POLICIES, assert_near, crowd_of, get, play, set};

const PATCH: &str = r#"{"geometry": {"default": "geometry.tall"}}"#;

#[test]
fn a_skin_replaces_one_entitys_model_and_texture() {
    let tall = json!({
        "geometry.base": {"bones": [{"name": "root", "pivot": [5, 30, 0]}]},
        "geometry.tall:geometry.base": {"bones": [{"name": "horn", "parent": "root", "cubes": [{"origin": [0, 0, 0], "size": [1, 1, 1]}]}]},
    });
    let position = json!(["2 - this", 0, "q.get_default_bone_pivot('root', 1)"]);
    let mob = Mob::playing(json!({"loop": true, "bones": {"root": {"position": position}}}))
        .with("textures", json!({"default": "textures/own"}))
        .render("main", json!({"geometry": "Geometry.default", "textures": ["Texture.default"]}));
    for resources in POLICIES.map(|policy| mob.load(policy)) {
        let plain = resources.entity("test:mob").unwrap();
        let kind = resources.skinnable(&plain);
        let (skin, mut crowd) =
            (Skin::new(&kind, &tall.to_string(), PATCH, "mine").unwrap(), crowd_of(&kind, 3));
        crowd.wear(2, Some(&skin));
        play(&mut crowd, 0.1);
        crowd.despawn(0);
        let look = |crowd: &Crowd, index| {
            let draw = crowd.appearance(index).draws().next().unwrap();
            format!(
                "{} {:?} {:?}",
                draw.model().unwrap().id(),
                draw.textures().next().unwrap(),
                &crowd.pose(index).channels()[0][..3]
            )
        };
        assert_eq!(look(&crowd, 0), r#"geometry.tall Some("mine") [2.0, 6.0, 30.0]"#);
        assert_eq!(look(&crowd, 1), r#"geometry.default Some("textures/own") [2.0, 0.0, 24.0]"#);
        assert_eq!(crowd.pose(0).body().mesh().indices.len(), 36);
        assert_crowd_matches_poses(&crowd);
        crowd.wear(0, None);
        play(&mut crowd, 0.1);
        assert_eq!(look(&crowd, 0), look(&crowd, 1));

        assert!(matches!(Skin::new(&plain, "", PATCH, ""), Err(SkinError::NotSkinnable)));
        assert!(matches!(Skin::new(&kind, "", PATCH, ""), Err(SkinError::UnknownGeometry(_))));
        assert!(matches!(Skin::new(&kind, "{", PATCH, ""), Err(SkinError::Geometry(_))));
        assert!(matches!(Skin::new(&kind, "", "[1]", ""), Err(SkinError::Patch(_))));
    }
}

#[test]
fn poses_follow_their_entities() {
    let mut crowd = crowd_of(&Mob::playing(shift("q.health")).entity_type(Compile::Now), 300);
    (0..300).for_each(|index| set(&mut crowd, index, "q.health", index as f32));
    play(&mut crowd, 0.1);
    let mut random = fastrand::Rng::with_seed(1);
    while !crowd.states().is_empty() {
        let len = crowd.states().len();
        crowd.set_seen(random.usize(..len), false);
        crowd.gather_seen(|low, high| assert!(low < high));
        assert!((0..len).is_sorted_by_key(|index| !crowd.is_seen(index)));
        for (index, Entity(id)) in (0..len).map(|index| (index, crowd.states().entity(index))) {
            assert_eq!(
                (crowd.pose(index).channels()[0][0], crowd.states().index_of(Entity(id))),
                (id as f32, Some(index))
            );
        }
        crowd.despawn(random.usize(..len));
    }
}

#[test]
fn an_unseen_entity_stands_still_unless_its_pack_says_otherwise() {
    let flag = "should_update_bones_and_effects_offscreen";
    let mob = Mob::playing(clock(json!({"loop": true})));
    for (mob, expected) in [
        (mob.clone(), [2.0, 2.0]),
        (mob.clone().script(flag, "1"), [5.0, 5.0]),
        (mob.script(flag, "q.is_baby"), [3.0, 5.0]),
    ] {
        let mut crowd = crowd_of(&mob.entity_type(Compile::Now), 2);
        set(&mut crowd, 1, "q.is_baby", 1.0);
        for is_seen in [true, false, false, false, true] {
            (0..2).for_each(|index| crowd.set_seen(index, is_seen));
            play(&mut crowd, 1.0);
            assert!(crowd.states().is_active(0));
        }
        assert_eq!([0, 1].map(|index| crowd.pose(index).bone(0)[0]), expected);
        assert_eq!(get(&crowd, 0, "q.life_time"), Some(5.0.into()));
    }
}

#[test]
fn ticks_become_the_motion_queries() {
    let names = [
        "q.modified_distance_moved",
        "q.modified_move_speed",
        "q.ground_speed",
        "q.target_y_rotation",
        "q.head_y_rotation(10)",
        "v.attack_time",
    ];
    let mut crowd = crowd_of(&Mob::playing(shift(names.join(" + "))).entity_type(Compile::Never), 1);
    let mut movement = Movement::new(Tick { yaw: 170.0, head_yaw: 170.0, ..Tick::default() });
    movement.swing();
    for (step, head_yaw) in [(1.0, 170.0), (2.0, 170.0), (3.0, -150.0)] {
        movement.tick(Tick { position: DVec3::Z * 0.1 * step, yaw: 170.0, head_yaw, ..Tick::default() });
    }
    crowd.set_movement(0, &movement, 0.5);
    assert_near(
        names.map(|name| get(&crowd, 0, name).unwrap().to_f32()),
        [0.5728, 0.2848, 2.0, 20.0, 10.0, 2.5 / 6.0],
    );

    // A yaw of 90 faces −X.
    let west = Movement::new(Tick { position: DVec3::Y, yaw: 90.0, ..Tick::default() }).transform(
        0.0,
        DVec3::ZERO,
        2.0,
    );
    assert_near(Mat4::from(west).transform_point3(Vec3::NEG_Z * 16.0).to_array(), [-2.0, 1.0, 0.0]);
}
