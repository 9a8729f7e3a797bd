//! The digest of the sample mob's poses, which each binding must give too.

use molang_jit::pack::{Crowd, LoadOptions, Matrix3x4, PackSource, Resources};
use molang_jit::{Engine, Entity};

#[test]
fn poses_and_matrices_are_the_same_on_every_platform() {
    let packs = [PackSource::path("examples/sample-pack")];
    let mob = Resources::load(&Engine::new(), &packs, &LoadOptions::new()).entity("sample:snuffler").unwrap();
    let [speed, distance] =
        ["q.modified_move_speed", "q.modified_distance_moved"].map(|name| mob.layout().slot(name).unwrap());
    let mut crowd = Crowd::new(&mob);
    crowd.spawn_all((0..130).map(Entity));

    let mut digest = 0x811c_9dc5_u32;
    for frame in 0..100 {
        let speeds = Vec::from_iter((0..130).map(|entity| (entity % 8) as f32 / 8.0));
        crowd.states_mut().fill(speed, &speeds);
        crowd.states_mut().fill(distance, &Vec::from_iter(speeds.iter().map(|it| it * frame as f32)));
        crowd.advance(0.0625);
        crowd.update_poses(&());
        crowd.update_appearances(&());
        let mut matrices = vec![Matrix3x4::IDENTITY; crowd.matrix_count()];
        crowd.write_matrices(&[Matrix3x4::IDENTITY; 130], &mut matrices, &mut vec![0..0; 130]);
        for number in crowd.channels().iter().chain(matrices.iter().flat_map(|it| it.0.as_flattened())) {
            digest = (digest ^ number.to_bits()).wrapping_mul(0x0100_0193).rotate_left(13);
        }
    }
    assert_eq!(format!("{digest:08x}"), include_str!("../pose-digest.txt").trim());
}
