//! What a stack of packs loads, and which of the game's rules its versions choose.

use std::io::{Cursor, Write};

use molang_jit::pack::glam::Vec3;
use molang_jit::pack::{Checker, LoadOptions, PackSource, Resources};
use molang_jit::{Compile, Engine};
use serde_json::{Value as Json, json};

use crate::mob::{Mob, codes, object, shift};
use crate::rig::{Rig, assert_near, crowd_of, play, set};

/// 3 before 1.18.10, and then 2.
const OLD_CONDITIONAL: &str = "1 ? 2 : 0 ? 3 : 4";

pub fn zip<P: ToString, B: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, B)>) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        writer.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn files<const N: usize>(files: [(&str, Json); N]) -> PackSource {
    PackSource::files("more", files.map(|(path, json)| (path, json.to_string())))
}

fn manifest(version: &str) -> Json {
    json!({"header": {"min_engine_version": version}})
}

fn entity(mut description: Json) -> Json {
    description["identifier"] = "test:mob".into();
    json!({"minecraft:client_entity": {"description": description}})
}

fn main_is(x: impl Into<Json>) -> Json {
    json!({"animations": {"animation.main": shift(x)}})
}

fn load(packs: &[PackSource], options: &LoadOptions) -> Resources {
    Resources::load(&Engine::builder().policy(Compile::Never).build().unwrap(), packs, options)
}

/// The X of the first bone after a frame, and the problems.
fn played_with(packs: &[PackSource], options: &LoadOptions) -> (f32, String) {
    let resources = load(packs, options);
    let mut crowd = crowd_of(&resources.entity("test:mob").unwrap(), 1);
    play(&mut crowd, 0.0);
    (crowd.pose(0).bone(0)[0], codes(resources.problems()).join(" "))
}

fn played(packs: &[PackSource]) -> (f32, String) {
    played_with(packs, &LoadOptions::new())
}

fn clean(x: f32) -> (f32, String) {
    (x, String::new())
}

#[test]
fn entity_files_merge_up_the_stack() {
    let low =
        Mob::playing(shift("v.x")).script("pre_animation", json!([format!("v.x = {OLD_CONDITIONAL};")]));
    let low = low.manifest("1.16.0".into()).source();
    let high = |scripts: Json| {
        let description = json!({"animations": {"extra": "animation.extra"}, "scripts": scripts});
        let extra = json!({"animations": {"animation.extra": shift(10)}});
        files([
            ("manifest.json", manifest("1.21.0")),
            ("entity/a.json", entity(description)),
            ("animations/a.json", extra),
        ])
    };
    let stacked = |scripts| played(&[low.clone(), high(scripts)]);
    assert_eq!(stacked(json!({})), clean(3.0));
    assert_eq!(stacked(json!({"animate": ["main", "extra"]})), clean(13.0));
    assert_eq!(stacked(json!({"animate": []})), clean(0.0));
    assert_eq!(stacked(json!({"pre_animation": [format!("v.x = {OLD_CONDITIONAL};")]})), clean(2.0));
    assert_eq!(stacked(json!({"pre_animation": []})), clean(0.0));
    let found = Checker::new(&Engine::new()).base(low).check(&[high(json!({"animate": ["main", "extra"]}))]);
    assert_eq!(codes(&found), [""; 0]);
}

#[test]
fn the_closest_version_of_an_entity_wins_from_any_pack() {
    let low = Mob::playing(shift(1)).with("min_engine_version", "1.8.0".into()).source();
    let high = |version: &str| {
        Mob::new().animation("b", shift(2)).animate(json!(["b"])).manifest(version.into()).source()
    };
    assert_eq!(played(&[low.clone(), high("1.21.0")]), (1.0, "skipped".into()));
    assert_eq!(played(&[low.clone(), high("1.7.0")]), clean(2.0));
    assert_eq!(
        played(&[low, files([("manifest.json", manifest("1.7.0"))])]),
        (1.0, "version-too-high".into())
    );
}

/// The size of the one cube of `body`, which is a bar along Y until a bind pose turns it.
fn bar(id: &str, layers: &[Json]) -> [f32; 3] {
    let layer = |extra: &Json| {
        let mut bone = json!({"name": "Body", "cubes": [{"size": [1, 8, 1]}]});
        bone.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        files([
            ("a.json", entity(json!({"geometry": {"default": id}}))),
            ("b.json", json!({id: {"bones": [bone]}})),
        ])
    };
    let resources = load(&layers.iter().map(layer).collect::<Vec<_>>(), &LoadOptions::new());
    let cube = resources.entity("test:mob").unwrap().models()[0].bones()[0].cubes().next().unwrap();
    cube.transform_vector3(Vec3::ONE).abs().to_array()
}

#[test]
fn a_geometry_keeps_the_bind_pose_that_it_omits() {
    let (turned, none) = (|x, z| json!({"bind_pose_rotation": [x, 0, z]}), json!({}));
    assert_near(bar("geometry.a", &[turned(0, 90), none.clone(), none.clone()]), [8.0, 1.0, 1.0]);
    assert_near(bar("geometry.a", &[turned(0, 90), turned(0, 0), none.clone()]), [1.0, 8.0, 1.0]);
    assert_near(bar("geometry.fox", &[none]), [1.0, 1.0, 8.0]);
    assert_near(bar("geometry.fox", &[turned(0, 0)]), [1.0, 8.0, 1.0]);
}

#[test]
fn only_the_games_folders_load() {
    let mob = Mob::playing(shift(1)).manifest("1.21.110-beta".into());
    for path in ["backup/a.json", "z.json", "entity/z.json"] {
        assert_eq!(played(&[mob.clone().file(path, main_is(9)).source()]), (1.0, "misplaced".into()));
    }
    assert_eq!(played(&[mob.clone().file("backup/a.json", "{").source()]), clean(1.0));
    let old = json!({"geometry.default": {"bones": [{"name": "old"}]}});
    assert_eq!(played(&[mob.file("models/mobs.json", old).source()]), clean(1.0));
}

fn brarchive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut bytes = [
        &[0x7d, 0x27, 0x25, 0xb1, 0xa0, 0x52, 0x70, 0x26][..],
        &(files.len() as u32).to_le_bytes(),
        &[1, 0, 0, 0],
    ]
    .concat();
    let mut data = Vec::new();
    for (name, text) in files {
        bytes.push(name.len() as u8);
        bytes.extend(format!("{name:\0<247}").bytes());
        bytes.extend([data.len(), text.len()].iter().flat_map(|&number| (number as u32).to_le_bytes()));
        data.extend(text.bytes());
    }
    [bytes, data].concat()
}

#[test]
fn an_optimised_pack_loads_and_a_cut_one_loses_only_what_is_cut() {
    let whole = brarchive(&[("loose.json", ""), ("a.json", &main_is(7).to_string()), ("z.json", "{}")]);
    let with = |archive: &[u8]| {
        let top = [
            ("manifest.json", manifest("1.21.0").to_string().into_bytes()),
            ("__brarchive/animations.brarchive", archive.to_vec()),
        ];
        played(&[Mob::playing(shift(1)).source(), PackSource::archive("top.mcpack", zip(top))])
    };
    assert_eq!(with(&whole), clean(7.0));
    assert_eq!(with(&whole[..whole.len() - 1]), (7.0, "unreadable".into()));
    for len in [0, 9, 16, 300] {
        assert_eq!(with(&whole[..len]), (1.0, "unreadable".into()));
    }
}

#[test]
fn a_world_stacks_its_packs_as_it_lists_them() {
    let pack = |uuid: &str| json!({"header": {"uuid": uuid, "min_engine_version": "1.21.0"}});
    let world = [
        ("manifest.json", json!({"header": {}, "modules": [{"type": "world_template"}]})),
        ("world_resource_packs.json", json!([{"pack_id": "A", "subpack": "hi"}, {"pack_id": "b"}])),
        ("resource_packs/a/manifest.json", pack("a")),
        ("resource_packs/a/subpacks/hi/animations/a.json", main_is(OLD_CONDITIONAL)),
        ("resource_packs/b/manifest.json", pack("b")),
        ("resource_packs/b/animations/a.json", main_is(8)),
    ];
    let world = zip(world.map(|(path, json)| (path, json.to_string())));
    let top = PackSource::files("downloads", [("w.mctemplate", world)]);
    assert_eq!(played(&[Mob::playing(shift(1)).source(), top]), clean(2.0));
}

#[test]
fn the_layers_of_one_folder_are_stacked_by_their_numbers() {
    let layers = files([
        ("vanilla_1.21.100/manifest.json", manifest("1.21.0")),
        ("vanilla_1.21.100/animations/a.json", main_is(100)),
        ("vanilla_1.21.20/manifest.json", manifest("1.21.0")),
        ("vanilla_1.21.20/animations/a.json", main_is(20)),
    ]);
    assert_eq!(played(&[Mob::playing(shift(1)).source(), layers]), clean(100.0));
}

#[test]
fn a_subpack_lies_on_its_pack_and_has_its_version() {
    let mob = Mob::playing(shift(1)).manifest("1.16.0".into());
    let packs = [mob.file("subpacks/hi/animations/a.json", main_is(OLD_CONDITIONAL)).source()];
    assert_eq!(played(&packs), (1.0, "skipped".into()));
    assert_eq!(played_with(&packs, &LoadOptions::new().subpack("HI")), clean(3.0));
    assert_eq!(played_with(&packs, &LoadOptions::new().subpack("low")), (1.0, "skipped no-content".into()));

    let root = tempfile::tempdir().unwrap();
    let subpack = root.path().join("subpacks/hi");
    std::fs::create_dir_all(subpack.join("animations")).unwrap();
    std::fs::write(subpack.join("animations/a.json"), main_is(OLD_CONDITIONAL).to_string()).unwrap();
    let packs = [Mob::playing(shift(1)).source(), PackSource::path(&subpack)];
    for (outer, x) in [(json!({"name": "a web page"}), 2.0), (manifest("1.16.0"), 3.0)] {
        std::fs::write(root.path().join("manifest.json"), outer.to_string()).unwrap();
        assert_eq!(played(&packs), clean(x));
    }
}

#[test]
fn a_manifest_without_a_version_means_the_oldest_rules() {
    let mob = Mob::playing(shift(OLD_CONDITIONAL));
    assert_eq!(played(&[mob.source()]), clean(2.0));
    assert_eq!(played(&[mob.file("manifest.json", json!({"header": {}})).source()]), clean(3.0));
}

fn leaves_if(condition: &str) -> Mob {
    let states = json!({"default": {"transitions": [{"next": condition}]}, "next": {"animations": ["a"]}});
    Mob::controlled(states).animation("a", shift(1))
}

#[test]
fn a_controllers_format_raises_its_version() {
    let mob = leaves_if("5 / (q.life_time - 1) < 0").manifest("1.18.20".into());
    Rig::new(&mob.clone().format("1.10.0")).expect(0.0, &[0.0]);
    Rig::new(&mob.format("1.20.0")).expect(0.0, &[1.0]);
}

#[test]
fn old_formats_lower_the_case_of_strings() {
    let script = Mob::playing(shift("v.name == 'pip'")).script("pre_animation", "v.name = 'Pip';");
    for (mob, last_old, first_new) in
        [(script, "1.18.10", "1.18.20"), (leaves_if("'Pip' == 'pip'"), "1.17.20", "1.17.30")]
    {
        Rig::new(&mob.clone().format(last_old)).expect(0.0, &[1.0]);
        Rig::new(&mob.format(first_new)).expect(0.0, &[0.0]);
    }
}

#[test]
fn old_formats_skip_the_scripts_of_an_initial_state_that_is_left_at_once() {
    let first = json!({"on_entry": ["v.n = v.n + 1;"], "on_exit": ["v.n = v.n + 10;"], "transitions": [{"next": "q.is_baby"}]});
    let mob = Mob::controlled(json!({"default": first, "next": {}})).script("initialize", "v.n = 0;");
    let count = |format, is_baby| {
        Rig::new(&mob.clone().format(format)).set("q.is_baby", is_baby).frame(0.0).number("v.n")
    };
    assert_eq!([count("1.10.0", 1.0), count("1.10.0", 0.0), count("1.18.10", 1.0)], [0.0, 1.0, 11.0]);
    assert_eq!(
        Rig::new(&mob.format("1.10.0")).frame(0.0).set("q.is_baby", 1.0).frame(0.0).number("v.n"),
        11.0
    );
}

#[test]
fn a_temp_that_may_be_read_before_it_is_written_lasts() {
    let counting = |script: &str| Rig::lenient(&Mob::playing(shift("t.n")).script("pre_animation", script));
    counting("t.n = (t.n ?? 0) + 1;").expect(0.0, &[1.0, 2.0, 3.0]);
    counting("q.life_time < 1.5 ? { t.n = q.life_time; };").expect(1.0, &[1.0, 1.0]);
    counting("t.s.a = (t.s.a ?? 0) + 2; t.n = t.s.a;").expect(0.0, &[2.0, 4.0]);
    let mut animation = shift("v.x");
    animation["timeline"] = json!({"0": ["t.base = 15;", "v.x = t.base * 2;"]});
    let mob = Mob::playing(animation);
    Rig::new(&mob).expect(0.0, &[30.0]);
    assert_eq!(codes(&Checker::new(&Engine::new()).check(&[mob.source()])), [""; 0]);
}

#[test]
fn other_temps_need_no_slot() {
    let fits = |script: String| {
        let mob = Mob::playing(shift(1)).script("pre_animation", script).limit(|limits| limits.names = 20);
        mob.entity_type(Compile::Never).problems().is_empty()
    };
    let script = |each: fn(usize) -> String| (0..40).map(each).collect::<String>();
    assert!(fits(script(|n| format!("q.is_baby ? {{ t.a{n} = 1; }} : {{ t.a{n} = 2; }}; v.x = t.a{n};"))));
    assert!(!fits(script(|n| format!("q.is_baby ? {{ t.a{n} = 1; }}; v.x = t.a{n};"))));
}

#[test]
fn a_blend_curve_starts_at_one() {
    let first = json!({"animations": ["a"], "transitions": [{"next": 1}], "blend_transition": {"1": 0}});
    let mob = Mob::controlled(json!({"default": first, "next": {}})).animation("a", shift(8));
    Rig::new(&mob).expect(0.25, &[8.0, 6.0, 4.0, 2.0, 0.0]);
}

#[test]
fn an_idle_entry_holds_nothing_up_and_has_not_finished() {
    let frames_until_left = |condition: &str| {
        let entries = json!([{"short": "q.is_baby"}, {"long": "!q.is_baby"}]);
        let states =
            json!({"default": {"animations": entries, "transitions": [{"done": condition}]}, "done": {}});
        let mob = Mob::controlled(states).animation("short", json!({"animation_length": 1}));
        let mut rig = Rig::new(&mob.animation("long", json!({"animation_length": 3})));
        (1..9).find(|_| rig.frame(1.0).states() == ["done"])
    };
    assert_eq!(
        ["q.all_animations_finished", "q.any_animation_finished"].map(frames_until_left),
        [Some(4); 2]
    );
}

#[test]
fn a_computed_argument_picks_the_input_that_a_literal_would() {
    let mut rig = Rig::new(&Mob::playing(shift("q.position(v.axis) + q.property(v.axis ? 'a' : 'b')")));
    assert!(rig.entity_type().reads().iter().any(|name| name.as_str() == "query.position(2)"));
    rig.set("q.position(1)", 64.0)
        .set("q.position(2)", 32.0)
        .set("q.position", 16.0)
        .set("q.property('a')", 1.0);
    let at = |axis| rig.set("v.axis", axis).frame(0.0).bone("root")[0];
    assert_eq!([0.0, 1.0, 2.0, 7.0].map(at), [0.0, 65.0, 33.0, 17.0]);
}

#[test]
fn hundreds_of_geometries_play() {
    const SKINS: usize = 670;
    let bones = |skin: usize| {
        let own = (0..85).map(
            |bone| json!({"name": format!("b{skin}_{bone}"), "parent": "root", "pivot": [bone, skin, 0]}),
        );
        Json::from_iter([json!({"name": "root", "pivot": [skin, 24, 0]})].into_iter().chain(own))
    };
    let mob = (0..SKINS)
        .fold(Mob::playing(shift("this + 1")), |mob, skin| mob.geometry(&format!("s{skin}"), bones(skin)));
    let skins: Vec<_> = (0..SKINS).map(|skin| format!("geometry.s{skin}")).collect();
    let rules = [json!({"*": true}), object(50, |n| (format!("b*_{n}"), "q.is_baby".into()))];
    let controller = json!({"arrays": {"geometries": {"array.skins": skins}}, "geometry": "array.skins[q.variant]", "part_visibility": rules});
    let entity_type = mob.render("skins", controller).entity_type(Compile::Now);
    assert_eq!((codes(entity_type.problems()), entity_type.bones().len()), (vec![], 2 + SKINS * 85));
    // As rows of channels, these would take 2 GB.
    let mut crowd = crowd_of(&entity_type, 1000);
    set(&mut crowd, 7, "q.variant", 600.0);
    play(&mut crowd, 0.0);
    let (pose, draw) = (crowd.pose(7), crowd.appearance(7).draws().next().unwrap());
    assert_eq!((pose.body().id(), pose.bone(0)[0]), ("geometry.s600", 1201.0));
    assert_eq!(pose.body().bones().iter().filter(|bone| draw.is_visible(bone)).count(), 36);
}

#[test]
fn what_keeps_a_type_from_playing_is_found_without_playing_it() {
    let nest = |mob: Mob, level: usize| {
        mob.controller(
            &format!("c{}", level + 1),
            json!({"default": {"animations": vec![format!("c{level}"); 2]}}),
        )
    };
    let deep = |levels| {
        (0..levels)
            .fold(Mob::new().animation("c0", shift("q.life_time")), nest)
            .animate(json!([format!("c{levels}")]))
    };
    let check = |mob: &Mob| {
        let engine: Engine = Engine::builder().limits(mob.limits.clone()).build().unwrap();
        codes(&Checker::new(&engine).check(&[mob.source()]))
    };
    assert_eq!(check(&deep(8)), [""; 0]);
    assert_eq!(check(&deep(8).limit(|limits| limits.entity_size = 1000)), ["limit-exceeded"]);
    assert_eq!(check(&deep(8).limit(|limits| limits.controller_depth = 7)), ["limit-exceeded"]);
    assert_eq!(
        check(&Mob::playing(shift("q.is_baby + q.is_alive + q.health")).limit(|limits| limits.names = 2))[0],
        "limit-exceeded"
    );
}

#[test]
fn a_broken_archive_is_called_that() {
    let resources =
        load(&[PackSource::archive("a.mcpack", &zip([("a.json", "{}")])[..40])], &LoadOptions::new());
    assert!(resources.problems()[0].message().ends_with("not a zip archive, or cut short"));
}

#[test]
fn an_old_list_of_controllers_does_not_replace_a_lower_animate() {
    let old = entity(json!({"animation_controllers": [{"other": "controller.animation.other"}]}));
    let lower = Mob::playing(shift(10)).controller("other", json!({"default": {}}));
    assert_eq!(
        played_with(&[lower.source(), files([("entity/old.json", old)])], &LoadOptions::new()),
        (10.0, String::new())
    );
}
