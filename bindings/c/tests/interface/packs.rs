use std::ptr::{null, null_mut};

use molang_jit::pack::Matrix3x4;

use crate::*;

const IDENTITY: MolangMatrix = MolangMatrix { rows: Matrix3x4::IDENTITY.0 };

/// The sample pack, with these files on top.
fn load(files: &[(&CStr, &str)]) -> Box<MolangResources> {
    let (engine, path) =
        (new(|out| unsafe { molang_engine_new(None, out) }), c(&format!("{ROOT}/examples/sample-pack")));
    let file = |(path, text): &(&CStr, &str)| MolangFile {
        path: path.as_ptr(),
        bytes: text.as_ptr(),
        byte_count: text.len(),
    };
    let files = Vec::from_iter(files.iter().map(file));
    let sample =
        MolangPack { path: path.as_ptr(), bytes: null(), byte_count: 0, files: null(), file_count: 0 };
    let packs = [
        sample,
        MolangPack { path: c"top".as_ptr(), files: files.as_ptr(), file_count: files.len(), ..sample },
    ];
    new(|out| unsafe {
        molang_resources_load(Some(&engine), packs.as_ptr(), 1 + files.len().min(1), None, out)
    })
}

fn type_of(packs: &MolangResources, id: &CStr) -> Box<MolangType> {
    new(|out| unsafe { molang_type_new(Some(packs), id.as_ptr(), out) })
}

fn crowd_of(kind: &MolangType, count: u64) -> Box<MolangCrowd> {
    let mut crowd = new(|out| molang_crowd_new(Some(kind), out));
    (0..count).for_each(|entity| ok(molang_crowd_spawn(Some(&mut crowd), entity)));
    crowd
}

fn slot(kind: &MolangType, name: &CStr) -> u32 {
    get(|out| unsafe { molang_type_slot(Some(kind), name.as_ptr(), out) })
}

/// Asks for the length, and then for the items.
fn read<T>(mut write: impl FnMut(*mut T, usize, Option<&mut MaybeUninit<usize>>) -> MolangStatus) -> Vec<T> {
    let mut count = MaybeUninit::new(0);
    let _ = write(null_mut(), 0, Some(&mut count));
    let mut items = Vec::with_capacity(unsafe { count.assume_init() });
    let count = get(|out| write(items.as_mut_ptr(), items.capacity(), out));
    unsafe { items.set_len(count) };
    items
}

fn channels(crowd: &MolangCrowd) -> Vec<f32> {
    read(|out, room, count| unsafe { molang_crowd_channels(Some(crowd), out, room, count) })
}

#[test]
fn the_pose_digest_is_that_of_rust() {
    let kind = type_of(&load(&[]), c"sample:snuffler");
    let (mut crowd, mut digest) = (crowd_of(&kind, 130), 0x811c_9dc5_u32);
    for frame in 0..100 {
        for (name, factor) in [(c"q.modified_move_speed", 1), (c"q.modified_distance_moved", frame)] {
            let column = Vec::from_iter((0..130).map(|entity| (entity % 8 * factor) as f32 / 8.0));
            ok(unsafe { molang_crowd_fill(Some(&mut crowd), slot(&kind, name), column.as_ptr(), 130) });
        }
        ok(molang_crowd_update(Some(&mut crowd), 0.0625));
        let (transforms, mut ranges) = ([IDENTITY; 130], [MolangRange { start: 0, end: 0 }; 130]);
        let matrices = read(|out, room, count| unsafe {
            molang_crowd_matrices(
                Some(&mut crowd),
                transforms.as_ptr(),
                ranges.as_mut_ptr(),
                130,
                out,
                room,
                count,
            )
        });
        for number in channels(&crowd).iter().chain(matrices.iter().flat_map(|it| it.rows.as_flattened())) {
            digest = (digest ^ number.to_bits()).wrapping_mul(0x0100_0193).rotate_left(13);
        }
    }
    assert_eq!(format!("{digest:08x}"), include_str!("../../../../tests/pose-digest.txt").trim());
}

#[test]
fn a_draw_has_the_texture_of_its_type_or_of_its_skin() {
    let packs = load(&[]);
    let plain = type_of(&packs, c"sample:snuffler");
    let kind = new(|out| molang_type_skinnable(Some(&packs), Some(&plain), out));
    let geometry = cr#"{"minecraft:geometry": [{"description": {"identifier": "geometry.x"}, "bones": [{"name": "body"}]}]}"#;
    let skin = new(|out| unsafe {
        molang_skin_new(Some(&kind), geometry.as_ptr(), null(), c"mine".as_ptr(), null(), out)
    });
    let mut crowd = crowd_of(&kind, 2);
    ok(molang_crowd_wear(Some(&mut crowd), 1, Some(&skin)));
    assert_eq!(molang_crowd_wear(Some(&mut crowd_of(&plain, 1)), 0, Some(&skin)), MolangStatus::BadArgument);
    ok(molang_crowd_update(Some(&mut crowd), 0.05));

    let draw = read(|out, room, count| unsafe { molang_crowd_draws(Some(&crowd), 0, out, room, count) })[0];
    let textures = new(|out| molang_resources_list(Some(&packs), MolangListing::Textures as u32, out));
    let listed = get(|out| molang_list_get(Some(&textures), draw.textures[0] as usize, out)).text;
    assert_eq!([text(listed), text(draw.texture_names[0])], ["textures/snuffler/russet"; 2]);
    let bones = [0, 1].map(|index| {
        read(|out, room, count| unsafe {
            molang_crowd_model_matrices(Some(&crowd), index, 0, out, room, count)
        })
        .len()
    });
    let model = MolangModel { entity_type: Some(&kind), skin: Some(&skin), index: 0 };
    assert_eq!(
        (bones, molang_list_len(Some(&new(|out| molang_model_bones(Some(&model), out))))),
        ([9, 1], 1)
    );
}

#[test]
fn an_attachable_reads_its_holder_which_reads_its_movement() {
    let packs = load(&[
        (
            c"knight.json",
            r#"{"minecraft:client_entity": {"description": {"identifier": "demo:knight", "scripts":
            {"variables": {"variable.swing": "public"}, "pre_animation": ["v.swing = q.position(2);"]}}}}"#,
        ),
        (
            c"sword.json",
            r#"{"minecraft:attachable": {"description": {"identifier": "demo:sword",
            "animations": {"held": "animation.held"}, "scripts": {"animate": ["held"]}}}}"#,
        ),
        (
            c"held.json",
            r#"{"animations": {"animation.held": {"loop": true,
            "bones": {"blade": {"rotation": ["c.owning_entity->v.swing", "q.life_time", 0]}}}}}"#,
        ),
    ]);
    let knight = type_of(&packs, c"demo:knight");
    let sword = new(|out| unsafe {
        molang_type_attachable(Some(&packs), c"demo:sword".as_ptr(), Some(&knight), false, out)
    });
    let (mut knights, mut swords) = (crowd_of(&knight, 2), crowd_of(&sword, 1));
    let mut movement = new(|out| molang_movement_new(Some(&MolangTick::default()), out));
    ok(molang_movement_tick(
        Some(&mut movement),
        Some(&MolangTick { position: [0.0, 0.0, 2.0], ..Default::default() }),
    ));
    ok(molang_crowd_set_movement(Some(&mut knights), 1, Some(&movement), 0.5));
    ok(molang_crowd_attach(Some(&mut swords), 0, 1, MolangItemSlot::MainHand as u32));

    let [holders, held] = [&raw mut *knights, &raw mut *swords];
    assert_eq!(unsafe { molang_crowds_update(&holders, 1, &holders, 1, 0.05) }, MolangStatus::BadArgument);
    ok(unsafe { molang_crowds_update(&holders, 1, &held, 1, 0.05) });
    assert_eq!(channels(&swords)[3..5], [1.0, 0.05], "it has its holder's speed and age");
    assert_eq!(get(|out| molang_movement_transform(Some(&movement), 0.5, None, 1.0, out)).rows[2][3], 1.0);
}

#[test]
fn a_problem_has_its_place() {
    let packs = load(&[(c"broken.json", "{\n  oops")]);
    let problems = new(|out| molang_resources_list(Some(&packs), MolangListing::Problems as u32, out));
    let first = get(|out| molang_list_get(Some(&problems), 0, out));
    assert_eq!((text(first.file).as_str(), first.line, first.is_error), ("top/broken.json", 2, true));
}

#[test]
fn an_emitter_gives_quads() {
    let mut particles = new(|out| molang_particles_new(Some(&load(&[])), 0, out));
    let mut start = |id: &CStr| {
        try_get(|out| unsafe { molang_particles_start(Some(&mut particles), id.as_ptr(), None, out) })
    };
    assert_eq!([start(c"none"), start(c"sample:dust")], [Err(MolangStatus::NotFound), Ok(1)]);
    assert!(molang_particles_is_alive(Some(&particles), 1));
    assert_eq!(get(|out| unsafe { molang_particles_update(Some(&mut particles), 0.1, None, out) }), 1);
    let quads = read(|out, room, count| unsafe {
        molang_particles_quads(Some(&particles), 0, Some(&IDENTITY), out, room, count)
    });
    assert_eq!(quads.len(), 4);
}
