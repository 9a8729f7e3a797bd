//! Adding, removing and reloading entities, threads, and allocation.

use molang_jit::pack::{Crowd, LoadOptions, Resources};
use molang_jit::{Compile, Engine, Entity, Value};
use serde_json::json;

use crate::mob::{Mob, clock, shift};
use crate::rig::{POLICIES, crowd_of, get, play, set, snapshot};

/// A mob that uses most of a frame, and whose entities soon differ.
pub fn busy() -> Mob {
    let state = |next: &str| {
        json!({"animations": ["step"], "blend_transition": 0.2, "blend_via_shortest_path": true,
        "transitions": [{next: "q.state_time > v.patience"}], "on_entry": ["v.mood = v.mood == 'calm' ? 'wild' : 'calm';"]})
    };
    let step = json!({"loop": true, "sound_effects": {"0.1": {"effect": "step"}},
        "bones": {"arm": {"rotation": {"0": 0, "0.2": "math.sin(q.life_time * 90) * v.patience", "0.4": 5}}}});
    Mob::controlled(json!({"default": state("other"), "other": state("default")}))
        .animation("step", step)
        .script("initialize", "v.patience = math.random(0.1, 1); v.mood = 'calm'; v.home.x = 1;")
        .with("textures", json!({"a": "A", "b": "B"}))
        .render(
            "main",
            json!({"geometry": "Geometry.default", "textures": ["v.mood == 'calm' ? Texture.a : Texture.b"]}),
        )
}

fn xs(crowd: &Crowd) -> Vec<f32> {
    (0..crowd.states().len()).map(|index| crowd.pose(index).channels()[0][0]).collect()
}

#[test]
fn the_last_entity_takes_a_removed_place_and_a_new_one_starts_afresh() {
    for (policy, count) in
        POLICIES.into_iter().flat_map(|policy| [1, 4, 112, 113].map(|count| (policy, count)))
    {
        let mut crowd = crowd_of(&Mob::playing(clock(json!({"loop": true}))).entity_type(policy), count);
        play(&mut crowd, 1.0);
        crowd.spawn(Entity(1000));
        play(&mut crowd, 1.0);
        crowd.states_mut().swap_remove(0);
        assert_eq!(crowd.spawn(Entity(0)), count);
        play(&mut crowd, 1.0);
        assert_eq!(xs(&crowd), [vec![2.0], vec![3.0; count - 1], vec![1.0]].concat());
        assert_eq!(
            (crowd.channels().len(), crowd.states().index_of(Entity(1000))),
            ((count + 1) * 18, Some(0))
        );
        (0..=count).for_each(|_| drop(crowd.states_mut().swap_remove(0)));
        play(&mut crowd, 1.0);
        assert!(crowd.channels().is_empty());
    }
}

#[test]
fn reloading_keeps_variables_and_inputs_by_name() {
    for policy in POLICIES {
        let old = Mob::playing(shift("q.health")).script("initialize", "v.n = 1; v.s.a = 'kept';");
        let mut crowd = crowd_of(&old.script("pre_animation", "v.n = v.n + 1;").entity_type(policy), 90);
        set(&mut crowd, 85, "q.health", 0.5);
        play(&mut crowd, 10.0);
        crowd.spawn(Entity(90));
        let new = Mob::playing(shift("v.added + v.n + v.s.b + q.health + q.life_time"));
        let new = new.script("initialize", "v.added = 100; v.n = 7; v.s.a = 0; v.s.b = 1000;");
        crowd.reload(&new.entity_type(policy), &());
        play(&mut crowd, 10.0);
        assert_eq!([0, 85, 90].map(|index| xs(&crowd)[index]), [1122.0, 1122.5, 1117.0]);
        assert_eq!(get(&crowd, 85, "v.s.a"), Some(Value::from("kept")));
    }
}

#[test]
fn reloading_takes_the_pivots_of_the_new_geometry() {
    let standing = |height: u32| {
        let mob = Mob::playing(shift("q.get_default_bone_pivot('root', 1)"));
        mob.geometry("default", json!([{"name": "root", "pivot": [0, height, 0]}]))
            .entity_type(Compile::Never)
    };
    let mut crowd = crowd_of(&standing(5), 1);
    play(&mut crowd, 0.1);
    assert_eq!(xs(&crowd), [5.0]);
    crowd.reload(&standing(9), &());
    play(&mut crowd, 0.1);
    assert_eq!(xs(&crowd), [9.0]);
}

#[test]
#[cfg(feature = "jit")]
fn reloading_frees_the_old_code() {
    let engine = Engine::builder().policy(Compile::Now).build().unwrap();
    let load =
        || Resources::load(&engine, &[busy().source()], &LoadOptions::new()).entity("test:mob").unwrap();
    let mut crowd = crowd_of(&load(), 5);
    let mut sizes = Vec::new();
    for _ in 0..12 {
        play(&mut crowd, 0.1);
        crowd.reload(&load(), &());
        sizes.push(engine.statistics().code_bytes);
    }
    assert!(sizes[6..].iter().max() <= sizes[..6].iter().max() && sizes[11] > 0, "{sizes:?}");
    drop(crowd);
    assert_eq!(engine.statistics().code_bytes, 0);
}

#[test]
fn a_holder_lets_go_of_attachables_that_are_gone() {
    let mob =
        Mob::new().attachable(json!({"identifier": "test:item", "scripts": {"parent_setup": "v.worn = 1;"}}));
    let engine = Engine::builder().policy(Compile::Never).build().unwrap();
    let load = || Resources::load(&engine, &[mob.source()], &LoadOptions::new());
    let mut crowd = crowd_of(&load().entity("test:mob").unwrap(), 1);
    let mut wear = |times: usize| {
        let wear = || (0..times).for_each(|_| crowd.equip(0, &load().attachable("test:item").unwrap(), &()));
        allocation_counter::measure(wear).bytes_current
    };
    wear(100);
    assert!(wear(500) < 50_000);
}

#[test]
fn threads_and_backends_give_the_same_crowd() {
    let types = POLICIES.map(|policy| busy().entity_type(policy));
    let run = |entity_type, update: fn(&mut Crowd, &())| {
        let mut crowd = crowd_of(entity_type, 2001);
        for _ in 0..12 {
            crowd.advance(0.07);
            update(&mut crowd, &());
        }
        crowd.update_appearances(&());
        (0..2001).map(|index| snapshot(&crowd, index)).collect::<Vec<_>>()
    };
    let expected = run(&types[0], Crowd::update_poses);
    assert_ne!(expected[0], expected[1]);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert!(run(&types[1], Crowd::update_poses) == expected));
        }
    });
    #[cfg(feature = "rayon")]
    assert!(types.iter().all(|entity_type| run(entity_type, Crowd::par_update_poses) == expected));
}

#[test]
fn a_steady_frame_allocates_nothing() {
    for policy in POLICIES {
        let mob =
            busy().attachable(json!({"identifier": "test:item", "scripts": {"parent_setup": "v.worn = 1;"}}));
        let resources = mob.script("pre_animation", "v.x = v.unset;").load(policy);
        let (mut crowd, mut matrices) = (crowd_of(&resources.entity("test:mob").unwrap(), 101), Vec::new());
        let item = resources.attachable("test:item").unwrap();
        let mut frames = |count: usize| {
            for _ in 0..count {
                play(&mut crowd, 0.05);
                crowd.equip(3, &item, &());
                let draw = crowd.appearance(7).draws().next().unwrap();
                crowd.pose(7).matrices(draw.model().unwrap(), &mut matrices);
                assert!(draw.textures().all(|texture| texture.is_some()) && crowd.effects().count() <= 202);
            }
        };
        frames(100);
        assert_eq!(allocation_counter::measure(|| frames(100)).count_total, 0, "{policy:?}");
    }
}

#[test]
fn reloading_keeps_groups_and_who_is_active() {
    let mut crowd = crowd_of(&busy().entity_type(Compile::Never), 2);
    crowd.states_mut().set_group(1, 7);
    crowd.states_mut().set_active(0, false);
    crowd.reload(&busy().entity_type(Compile::Never), &());
    let states = crowd.states();
    assert_eq!([0, 1].map(|index| (states.group(index), states.is_active(index))), [(0, false), (7, true)]);
}
