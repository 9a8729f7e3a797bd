//! A renderer's loop: a hundred mobs, posed and drawn for two seconds.
//!
//! Run it with `cargo run --example crowd`.

use std::error::Error;
use std::ops::Range;

use molang_jit::pack::glam::DVec3;
use molang_jit::pack::{Crowd, LoadOptions, Matrix3x4, Movement, PackSource, Resources, TextureId, Tick};
use molang_jit::{Engine, Entity};

const FRAMES_PER_TICK: u32 = 3;

/// One bone of one mob, for the GPU to draw.
struct DrawCall {
    /// A part of the indices of a model's mesh.
    indices: Range<usize>,
    texture: TextureId,
    matrix: Matrix3x4,
}

/// Stands in for the GPU and the speakers.
#[derive(Default)]
struct Output {
    textures: Vec<Vec<u8>>,
    calls: Vec<DrawCall>,
    effects: usize,
}

/// What the server says of a mob in a tick.
fn server(mob: usize, tick: u32) -> Tick {
    let position = DVec3::new(mob as f64, 0.0, f64::from(tick) * mob as f64 / 500.0);
    Tick { position, is_baby: mob.is_multiple_of(10), ..Tick::default() }
}

fn play() -> Result<Output, Box<dyn Error>> {
    // Once: load the packs. A real renderer decodes each texture, and uploads it and each model's `mesh()`.
    let pack = PackSource::path(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sample-pack"));
    let resources = Resources::load(&Engine::new(), &[pack], &LoadOptions::new());
    resources.problems().iter().for_each(|problem| eprintln!("{problem}"));
    let snuffler = resources.entity("sample:snuffler").ok_or("the pack has no snuffler")?;
    let mut output = Output::default();
    for path in resources.texture_paths() {
        output.textures.push(resources.read_texture(path)?.ok_or("a texture is missing")?.bytes);
    }

    // A mob has the same index in these lists and in the crowd.
    let mut crowd = Crowd::new(&snuffler);
    let mut movements =
        Vec::from_iter(crowd.spawn_all((0..100).map(Entity)).map(|mob| Movement::new(server(mob, 0))));
    let (mut transforms, mut ranges, mut matrices) =
        (vec![Matrix3x4::IDENTITY; 100], vec![0..0; 100], Vec::new());

    for frame in 0..120 {
        let alpha = (frame % FRAMES_PER_TICK) as f32 / FRAMES_PER_TICK as f32;
        crowd.advance(0.05 / FRAMES_PER_TICK as f32);
        for (mob, movement) in movements.iter_mut().enumerate() {
            if alpha == 0.0 {
                movement.tick(server(mob, frame / FRAMES_PER_TICK));
            }
            crowd.set_movement(mob, movement, alpha);
            transforms[mob] = movement.transform(alpha, DVec3::ZERO, 1.0);
        }
        crowd.update_poses(&());
        crowd.update_appearances(&());
        matrices.resize(crowd.matrix_count(), Matrix3x4::IDENTITY);
        crowd.write_matrices(&transforms, &mut matrices, &mut ranges);

        output.calls.clear();
        for (mob, range) in ranges.iter().enumerate() {
            // This mob draws only its body. `Pose::matrices` places any other model.
            let (body, matrices) =
                (crowd.pose(mob).body(), &matrices[range.start as usize..range.end as usize]);
            for draw in crowd.appearance(mob).draws() {
                let Some(Some(texture)) = draw.texture_ids().next() else { continue };
                for ((bone, indices), &matrix) in
                    body.bones().iter().zip(&body.mesh().bone_indices).zip(matrices)
                {
                    output.calls.extend(draw.is_visible(bone).then(|| DrawCall {
                        indices: indices.clone(),
                        texture,
                        matrix,
                    }));
                }
            }
        }
        // Each comes with its mob's index and its place, and names a sound or a particle.
        output.effects += crowd.placed_effects().count();
        for (mob, report) in crowd.states_mut().take_reports() {
            eprintln!("mob {mob}: {report}");
        }
    }
    Ok(output)
}

impl Output {
    fn triangles(&self) -> usize {
        self.calls.iter().map(|call| call.indices.len() / 3).sum()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let output = play()?;
    println!("{} triangles in the last frame, and {} effects in all", output.triangles(), output.effects);
    if let Some(DrawCall { texture: TextureId(id), matrix, .. }) = output.calls.last() {
        println!("the last has a texture of {} bytes, and {matrix:?}", output.textures[*id as usize].len());
    }
    Ok(())
}

#[test]
fn every_mob_is_drawn_and_sniffs_once() {
    let output = play().unwrap();
    assert_eq!((output.triangles(), output.effects, output.textures.len()), (100 * 13 * 12, 200, 2));
    assert!(
        output.calls.iter().flat_map(|call| call.matrix.0.as_flattened()).all(|number| number.is_finite())
    );
}
