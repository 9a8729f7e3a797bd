//! Real packs, which are ignored unless `MOLANG_TEST_PACKS` is set. It must name a folder with
//! `vanilla` and others in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use molang_jit::Engine;
use molang_jit::pack::{Crowd, EntityType, LoadOptions, PackSource, Resources};

use crate::rig::{BUILDS, Build, Rig, assert_near, crowd_of, is_native, play, set, snapshot};

const ENTITIES: usize = 5;

pub fn root() -> PathBuf {
    let root = PathBuf::from(std::env::var_os("MOLANG_TEST_PACKS").expect("MOLANG_TEST_PACKS is set"));
    assert!(root.join("vanilla").is_dir(), "MOLANG_TEST_PACKS: {} has no folder `vanilla`", root.display());
    root
}

pub fn load(build: Build, packs: &[&Path], options: &LoadOptions) -> Resources {
    let engine = Engine::builder().policy(build.policy()).namespace("ysm").namespace("ctrl").build().unwrap();
    Resources::load(&engine, &packs.iter().map(PackSource::path).collect::<Vec<_>>(), &build.options(options))
}

fn types(resources: &Resources) -> impl Iterator<Item = EntityType> {
    let entities = resources.entity_ids().map(|id| resources.entity(id).unwrap());
    entities.chain(resources.attachable_ids().map(|id| resources.attachable(id).unwrap()))
}

/// Changes about an eighth of the inputs, in a way that depends only on `frame`.
fn stir(crowd: &mut Crowd, inputs: &[molang_jit::Slot], frame: usize) {
    const VALUES: [f32; 12] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.35, 2.0, 7.0, -20.0, 63.5];
    let mut random = fastrand::Rng::with_seed(frame as u64);
    for (&slot, index) in inputs.iter().flat_map(|slot| (0..ENTITIES).map(move |index| (slot, index))) {
        if let Some(&value) = VALUES.get(random.usize(..VALUES.len() * 8)) {
            crowd.states_mut().set(index, slot, value);
        }
    }
}

/// Plays 200 frames with changing queries, and gives each frame's crowd to `look`.
fn stirred<const N: usize>(types: [&EntityType; N], mut look: impl FnMut(usize, &[Crowd; N])) {
    let mut crowds = types.map(|entity_type| crowd_of(entity_type, ENTITIES));
    let changing = |name: &molang_jit::Name<'_>| {
        name.query().is_some_and(|query| !matches!(query, "query.delta_time" | "query.life_time"))
            || name.as_str() == "variable.attack_time"
    };
    let names: Vec<_> = types[0].reads().into_iter().filter(changing).collect();
    let inputs = types.map(|entity_type| {
        let slot = |name| entity_type.layout().names().find(|own| own == name).unwrap().slot();
        names.iter().map(slot).collect::<Vec<_>>()
    });
    for frame in 0..200 {
        for (crowd, inputs) in crowds.iter_mut().zip(&inputs) {
            stir(crowd, inputs, frame);
            play(crowd, 0.05);
        }
        look(frame, &crowds);
    }
}

/// `types` has one for each of the [`BUILDS`].
fn assert_builds_agree(types: &[EntityType; 3]) {
    let effects = |crowd: &Crowd| {
        let mut effects: Vec<_> = crowd.effects().map(|(index, effect)| (index, effect.clone())).collect();
        effects.sort_by_key(|effect| effect.0);
        effects
    };
    let same = |(a, b): (&f32, &f32)| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    stirred(types.each_ref(), |frame, [reference, others @ ..]| {
        let index = frame % ENTITIES;
        let expected = snapshot(reference, index);
        for (crowd, build) in others.iter().zip(&BUILDS[1..]) {
            let case = format!("{:?}, {build:?}, frame {frame}", types[0]);
            assert_eq!(snapshot(crowd, index), expected, "{case}");
            assert!(crowd.channels().iter().zip(reference.channels()).all(same), "{case}");
            assert_eq!(effects(crowd), effects(reference), "{case}");
            frame.is_multiple_of(40).then(|| crate::matrices::assert_crowd_matches_poses(crowd));
        }
    });
}

/// Each entity and attachable, in each of the [`BUILDS`].
fn builds(stacks: &[Resources; 3]) -> impl Iterator<Item = [EntityType; 3]> {
    let [reference, interpreted, native] = stacks.each_ref().map(types);
    reference
        .zip(interpreted)
        .zip(native)
        .map(|((reference, interpreted), native)| [reference, interpreted, native])
}

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn vanilla_is_native_and_agrees_with_the_reference() {
    let root = root();
    let stacks = BUILDS.map(|build| load(build, &[&root.join("vanilla")], &LoadOptions::new()));
    assert!(stacks[0].entity_ids().count() > 100 && stacks[0].attachable_ids().count() > 10);
    for types in builds(&stacks) {
        let native = &types[2];
        assert!(is_native(native) && native.problems().is_empty(), "{native:?}: {:?}", native.backend());
        assert_builds_agree(&types);
    }
}

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn every_other_pack_agrees_with_the_reference() {
    let root = root();
    let vanilla = root.join("vanilla");
    // What an entity reads and does tells whether a pack has changed it.
    let character = |entity_type: &EntityType| {
        let mut seen = format!("{entity_type:?} {:?}", entity_type.reads());
        stirred([entity_type], |frame, [crowd]| seen.extend((frame % 50 == 49).then(|| snapshot(crowd, 0))));
        seen
    };
    let known: BTreeSet<_> = types(&load(Build::Interpreted, &[&vanilla], &LoadOptions::new()))
        .map(|found| character(&found))
        .collect();
    let mut played = 0;
    for pack in root
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir() && *path != vanilla)
    {
        if pack.join("manifest.json").exists() {
            let stacks = BUILDS.map(|build| load(build, &[&vanilla, &pack], &LoadOptions::new()));
            for types in builds(&stacks) {
                if !known.contains(&character(&types[1])) {
                    assert_builds_agree(&types);
                    played += 1;
                }
            }
        } else {
            // Java mods give each file's animations names of their own.
            for file in pack.join("animations").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                let options = LoadOptions::new().unset_is_zero(true);
                let stacks = BUILDS.map(|build| load(build, &[&file], &options));
                for id in stacks[0].animation_ids() {
                    assert_builds_agree(&stacks.each_ref().map(|stack| stack.animation(id, None).unwrap()));
                    played += 1;
                }
            }
        }
    }
    println!("{played} entities, attachables and loose animations");
    assert!(played > 0);
}

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn vanilla_needs_no_setting_up() {
    let root = root();
    let mut faults = BTreeSet::new();
    for entity_type in types(&load(Build::Interpreted, &[&root.join("vanilla")], &LoadOptions::new())) {
        // One stands, one walks, one is a baby, and one is a walking baby.
        let (mut crowd, mut matrices) = (crowd_of(&entity_type, 4), Vec::new());
        for frame in 0..200 {
            for index in [1, 3] {
                ["q.modified_move_speed", "q.ground_speed", "q.is_moving"]
                    .into_iter()
                    .for_each(|name| set(&mut crowd, index, name, 1.0));
                ["q.modified_distance_moved", "q.walk_distance"]
                    .into_iter()
                    .for_each(|name| set(&mut crowd, index, name, frame as f32 * 0.2));
            }
            (2..4).for_each(|index| set(&mut crowd, index, "q.is_baby", 1.0));
            play(&mut crowd, 0.05);
            for pose in (0..4).map(|index| crowd.pose(index)) {
                pose.matrices(pose.body(), &mut matrices);
                let finite = pose.channels().as_flattened().iter().all(|channel| channel.is_finite());
                if !(finite && matrices.iter().all(|matrix| matrix.is_finite())) {
                    faults.insert(format!("{}: a pose is not finite", entity_type.id()));
                }
            }
        }
        faults.extend(
            crowd.states_mut().take_reports().map(|(_, report)| format!("{}: {report}", entity_type.id())),
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn the_worked_examples_give_their_numbers() {
    let root = root();
    let stacks = BUILDS.map(|build| load(build, &[&root.join("vanilla")], &LoadOptions::new()));
    let entity = |id| Rig::of(stacks.each_ref().map(|stack| stack.entity(id).unwrap()));

    let mut pig = entity("minecraft:pig");
    pig.set("q.modified_move_speed", 0.5).set("q.modified_distance_moved", 2.0).frame(0.05);
    assert_near(
        ["leg0", "leg1", "leg2", "leg3"].map(|leg| pig.bone(leg)[3]),
        [9.4464, -9.4464, -9.4464, 9.4464],
    );

    let mut sniff =
        Rig::of(stacks.each_ref().map(|stack| stack.animation("animation.sniffer.longsniff", None).unwrap()));
    assert_near([sniff.frame(0.5).bone("nose")[7]], [3.7596]);

    let mut parrot = entity("minecraft:parrot");
    for (variant, colour) in [(1.9, "parrot_blue"), (7.0, "parrot_green"), (-1.0, "parrot_red_blue")] {
        let draw = parrot.set("q.variant", variant).frame(0.05).appearance().draws().next().unwrap();
        assert!(draw.textures().next().flatten().unwrap().ends_with(colour), "{draw:?}");
    }
}
