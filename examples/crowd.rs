//! A renderer's loop: a hundred mobs, posed and drawn for two seconds.
//!
//! Run it with `cargo run --example crowd`.

use std::error::Error;

use molang_jit::pack::glam::{Mat4, Vec3};
use molang_jit::pack::{Crowd, LoadOptions, PackSource, Resources};
use molang_jit::{Engine, Entity, Slot};

const DELTA_TIME: f32 = 1.0 / 60.0;

/// The game's own idea of a mob.
struct Mob {
    position: Vec3,
    speed: f32,
    is_baby: bool,
}

/// How the game answers one query.
type Answer = fn(&Mob) -> f32;

/// A query that the game has no answer for keeps its default.
fn answer(query: &str) -> Option<Answer> {
    Some(match query {
        "query.modified_move_speed" => |mob| mob.speed,
        "query.modified_distance_moved" => |mob| -mob.position.z,
        "query.is_baby" => |mob| mob.is_baby.into(),
        _ => return None,
    })
}

/// Stands in for the GPU and the speakers.
#[derive(Default)]
struct Output {
    /// This frame's unit cubes, each with its place in the world and its texture.
    cubes: Vec<(Mat4, usize)>,
    effects: usize,
}

fn play() -> Result<Output, Box<dyn Error>> {
    // Once: load the packs, and find the slots of the inputs that this type reads.
    let pack = PackSource::path(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sample-pack"));
    let resources = Resources::load(&Engine::new(), &[pack], &LoadOptions::new());
    resources.problems().iter().for_each(|problem| eprintln!("{problem}"));
    let snuffler = resources.entity("sample:snuffler").ok_or("the pack has no snuffler")?;
    let inputs: Vec<(Slot, Answer)> =
        snuffler.reads().into_iter().filter_map(|name| Some((name.slot(), answer(name.query()?)?))).collect();
    let textures = ["textures/snuffler/russet", "textures/snuffler/grey"];

    // A mob has the same index in `mobs` and in the crowd.
    let (mut mobs, mut crowd) = (Vec::new(), Crowd::new(&snuffler));
    for id in 0..100 {
        mobs.push(Mob { position: Vec3::X * id as f32, speed: id as f32 / 100.0, is_baby: id % 10 == 0 });
        crowd.spawn(Entity(id));
    }

    let (mut output, mut matrices) = (Output::default(), Vec::new());
    for _ in 0..120 {
        crowd.advance(DELTA_TIME);
        for (index, mob) in mobs.iter_mut().enumerate() {
            mob.position.z -= mob.speed * DELTA_TIME;
            inputs.iter().for_each(|&(slot, answer)| crowd.states_mut().set(index, slot, answer(mob)));
        }
        crowd.update_poses(&());
        crowd.update_appearances(&());

        output.cubes.clear();
        for (index, mob) in mobs.iter().enumerate() {
            // Models are measured in sixteenths of a block.
            let to_world = Mat4::from_translation(mob.position) * Mat4::from_scale(Vec3::splat(1.0 / 16.0));
            for draw in crowd.appearance(index).draws() {
                let (Some(model), Some(Some(path))) = (draw.model(), draw.textures().next()) else {
                    continue;
                };
                let texture = textures.iter().position(|known| *known == path).ok_or("no such texture")?;
                crowd.pose(index).matrices(model, &mut matrices);
                for (bone, &matrix) in
                    model.bones().iter().zip(&matrices).filter(|(bone, _)| draw.is_visible(bone))
                {
                    // Cubes never change, so a real renderer makes a mesh of each bone's once.
                    output.cubes.extend(bone.cubes().map(|cube| (to_world * matrix * cube, texture)));
                }
            }
        }
        // Each comes with its mob's index, and names a sound or a particle.
        output.effects += crowd.effects().count();
        for (index, report) in crowd.states_mut().take_reports() {
            eprintln!("mob {index}: {report}");
        }
    }
    Ok(output)
}

fn main() -> Result<(), Box<dyn Error>> {
    let Output { cubes, effects } = play()?;
    println!("{} cubes in the last frame, and {effects} effects in all", cubes.len());
    Ok(())
}

#[test]
fn every_mob_is_drawn_and_sniffs_once() {
    let output = play().unwrap();
    assert_eq!((output.cubes.len(), output.effects), (100 * 13, 100));
    assert!(output.cubes.iter().all(|(cube, _)| cube.is_finite()));
}
