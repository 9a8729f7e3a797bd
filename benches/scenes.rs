//! Whole frames of scenes that are unlike the crowd benchmark's. `docs/performance.md` describes them.
//!
//! Usage: `cargo bench --bench scenes [-- PACK...]`. With vanilla's pack, it also times players and armour.

#[path = "support/addon.rs"]
mod addon;
#[path = "support/scene.rs"]
mod scene;
mod support;

use std::hint::black_box;
use std::time::Duration;

use molang_jit::pack::glam::DVec3;
use molang_jit::pack::{ItemSlot, LoadOptions, Matrix3x4, Movement, PackSource, Play, Resources, Skin, Tick};
use molang_jit::{Compile, Engine, Entity};
use rayon::prelude::*;
use scene::{Herd, Scene};
use serde_json::json;
use support::{fastest, nanoseconds_each, timed};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn report(name: &str, time: Duration, entities: usize) {
    println!("{}", json!({"name": name, "ns_per_entity": nanoseconds_each(time, entities)}));
}

fn load(engine: &Engine, packs: &[PackSource]) -> Resources {
    Resources::load(engine, packs, &LoadOptions::new())
}

fn generated(mobs: usize, bones: usize) -> Outcome<Resources> {
    let folder = tempfile::tempdir()?;
    addon::write(folder.path(), &addon::Shape { mobs, bones, is_indented: false })?;
    Ok(load(&Engine::new(), &[PackSource::path(folder.path())]))
}

fn frames(name: &str, resources: &Resources, entities: usize) {
    report(name, Scene::new(resources, entities).time_frames(1.0, Scene::frame), entities);
}

/// In each frame, ten mobs leave and ten others come.
fn churn(resources: &Resources) {
    let (mut scene, mut random, mut ids) = (Scene::new(resources, 5000), fastrand::Rng::with_seed(1), 5000..);
    let time = scene.time_frames(1.0, |scene| {
        for id in ids.by_ref().take(10) {
            let at = random.usize(..scene.herds.len());
            let herd = &mut scene.herds[at];
            herd.despawn(random.usize(..herd.crowd.states().len()));
            herd.spawn(id);
        }
        scene.frame();
    });
    report("5000-with-churn", time, 5000);
}

fn nine_tenths_unseen(resources: &Resources) {
    let mut scene = Scene::new(resources, 10_000);
    for Herd { crowd, .. } in &mut scene.herds {
        (0..crowd.states().len()).for_each(|index| crowd.set_seen(index, index % 10 == 3));
    }
    report("nine-tenths-unseen", scene.time_frames(1.0, Scene::frame), 10_000);
    scene.herds.iter_mut().for_each(|herd| herd.crowd.gather_seen(|_, _| {}));
    report("nine-tenths-unseen-gathered", scene.time_frames(1.0, Scene::frame), 10_000);
}

fn on_two_threads(resources: &Resources) -> Outcome {
    let mut scene = Scene::new(resources, 10_000);
    let frame = |Scene { herds, matrices, .. }: &mut Scene| {
        herds.par_iter_mut().with_max_len(1).for_each(Herd::update);
        let mut rest = &mut matrices[..];
        let parts = herds
            .iter_mut()
            .filter_map(|herd| Some((rest.split_off_mut(..herd.crowd.matrix_count())?, herd)));
        Vec::from_iter(parts).into_par_iter().for_each(|(out, herd)| _ = herd.write_matrices(out));
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    report("frame-2-threads", pool.install(|| scene.time_frames(1.0, frame)), 10_000);
    Ok(())
}

fn movement(resources: &Resources) {
    let (mut scene, mut movements) =
        (Scene::new(resources, 10_000), vec![Movement::new(Tick::default()); 10_000]);
    let tick = Tick { position: DVec3::Z * 0.1, head_yaw: 20.0, ..Tick::default() };
    movements.iter_mut().for_each(|movement| movement.tick(tick));
    let time = scene.time(1.0, |herds| {
        let mut movements = movements.iter();
        for Herd { crowd, .. } in herds {
            for (index, movement) in (0..crowd.states().len()).zip(&mut movements) {
                crowd.set_movement(index, movement, 0.5);
                black_box(movement.transform(0.5, DVec3::ZERO, 1.0));
            }
        }
    });
    report("movement", time, 10_000);
}

fn players(resources: &Resources) -> Outcome {
    let Some(player) = resources.entity("minecraft:player") else { return Ok(()) };
    let mut scene = Scene::of([player.clone()], 100);
    report("100-players", scene.time_frames(0.5, Scene::frame), 100);
    let bones = player.models()[0].bones();
    let geometry = |height: usize| {
        let cubes = vec![json!({"origin": [-2, height, -2], "size": [4, 12, 4], "uv": [16, 16]}); 3];
        let bones = bones.iter().map(|bone| {
            json!({"name": bone.name(), "parent": bone.parent().map(|at| bones[at].name()), "pivot": [0, height, 0], "cubes": cubes})
        });
        json!({"minecraft:geometry": [{"description": {"identifier": "geometry.skin"}, "bones": Vec::from_iter(bones)}]}).to_string()
    };
    let (texts, crowd) = (Vec::from_iter((0..100).map(geometry)), &mut scene.herds[0].crowd);
    let mut wear = |(index, text): (usize, &String)| -> Outcome {
        let skin = Skin::new(&player, text, r#"{"geometry": {"default": "geometry.skin"}}"#, "skin")?;
        black_box(skin.models()[0].mesh());
        crowd.wear(index, Some(&skin));
        Ok(())
    };
    texts.iter().enumerate().try_for_each(&mut wear)?;
    report("new-skin", fastest(0.5, || timed(|| _ = texts.iter().enumerate().try_for_each(&mut wear))), 100);
    report("100-players-with-skins", scene.time_frames(0.5, Scene::frame), 100);
    let play = Play::new("animation.humanoid.celebrating").stop_when("0");
    (0..100).try_for_each(|index| scene.herds[0].crowd.play(index, &play))?;
    report("100-players-with-skins-and-emotes", scene.time_frames(0.5, Scene::frame), 100);
    Ok(())
}

fn armour(resources: &Resources) {
    let Some(zombie) = resources.entity("minecraft:zombie") else { return };
    let Some(helmet) = resources.attachable_for("minecraft:iron_helmet", &zombie, &()) else { return };
    let (mut scene, mut helmets) = (Scene::of([zombie], 1000), molang_jit::pack::Crowd::new(&helmet));
    for id in 0..1000 {
        let index = helmets.spawn(Entity(1000 + id));
        helmets.attach(index, Entity(id), ItemSlot::Head);
    }
    let (transforms, mut ranges, mut out) =
        (vec![Matrix3x4::IDENTITY; 1000], vec![0..0; 1000], scene.matrices.clone());
    scene.frame();
    let time = scene.time(0.5, |herds| {
        helmets.follow(&mut herds[0].crowd, &());
        helmets.update_poses(&());
        helmets.update_appearances(&());
        helmets.write_matrices(&transforms, &mut out, &mut ranges);
    });
    report("helmet", time, 1000);
}

fn main() -> Outcome {
    frames("40-bones", &generated(20, 40)?, 10_000);
    frames("300-types-of-3", &generated(300, 12)?, 900);
    let packs = scene::packs();
    frames("interpreted", &load(&Engine::builder().policy(Compile::Never).build()?, &packs), 10_000);
    let resources = load(&Engine::new(), &packs);
    frames("5000", &resources, 5000);
    churn(&resources);
    nine_tenths_unseen(&resources);
    on_two_threads(&resources)?;
    movement(&resources);
    players(&resources)?;
    armour(&resources);
    Ok(())
}
