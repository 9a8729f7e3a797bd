//! What is played, and how it is printed.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{Pack, Run};

#[test]
fn the_sample_plays_anywhere_and_alike_on_both_backends() {
    let run = Pack::empty().run("--json -q variant=1 -q is_baby=1");
    let frames = run.frames();
    assert_eq!((frames.len(), &*run.stderr), (40, ""));
    assert_eq!(frames[0]["scale"], json!([0.6, 0.6, 0.6]));
    assert_eq!(frames[25]["states"], json!({"controller.animation.snuffler.mood": "curious"}));
    let draw = json!({"controller": "controller.render.snuffler", "geometry": "geometry.snuffler", "textures": ["textures/snuffler/grey"]});
    assert_eq!(frames[0]["render"], json!([draw]));
    let at = frames.iter().find_map(|frame| Some(frame.get("effects")?[0]["position"].clone())).unwrap();
    assert!(at[2].as_f64().unwrap() < -5.0, "the nose is in front: {at}");
    let dust =
        json!({"kind": "particle", "name": "dust", "id": "sample:dust", "locator": "nose", "position": at});
    let effects: Vec<_> = frames.iter().filter_map(|frame| frame.get("effects")).collect();
    assert_eq!(
        effects,
        [
            &json!([dust, {"kind": "sound", "name": "sniff", "id": "mob.snuffler.sniff", "locator": null, "position": [0, 0, 0]}])
        ]
    );
    assert_eq!(
        run.stdout,
        Pack::empty().run("--json -q variant=1 -q is_baby=1 --backend interpreter").stdout
    );
}

#[test]
fn the_table_has_a_row_for_each_bone_and_stays_text() {
    let run =
        Pack::animating(json!({"a\u{1b}[2J": {"position": [1.256, -0.001, "q.life_time"]}})).run(". --fps 2");
    let last_row: Vec<_> = run.stdout.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(last_row, [r"a\u{1b}[2j", "1.26", "0", "1", "0", "0", "0", "1", "1", "1"]);
    assert!(run.stdout.contains("frame 2, time 1 s"), "{}", run.stdout);
}

#[test]
fn the_clocks_start_at_zero_and_can_be_overridden() {
    let pack = Pack::animating(json!({"b": {"position": ["q.life_time", "q.delta_time", "q.anim_time"]}}));
    let positions =
        |flags| pack.run(&format!(". --json --frames 3 --fps 4 {flags}")).channel("b", "position");
    assert_eq!(positions(""), json!([[0, 0, 0], [0.25, 0.25, 0.25], [0.5, 0.25, 0.5]]));
    assert_eq!(positions("-q life_time=7 -q delta_time=2"), json!([[7, 2, 2], [7, 2, 4], [7, 2, 6]]));
    assert_eq!(pack.run(". --json --frames 1001 --fps 10").channel("b", "position")[1000][0], 100);
}

#[test]
fn values_read_each_other_and_apply_before_each_frame() {
    let pack = Pack::animating(
        json!({"b": {"position": ["v.sum", "q.position(0) + q.position(1)", "q.mine + c.k"]}}),
    );
    let scripts = json!({"pre_animation": ["v.sum = v.a + v.count; v.a = 99;"], "animate": ["a"]});
    pack.entity("mob", json!({"animations": {"a": "animation.a"}, "scripts": scripts}));
    let run = pack.run(
        ". --json --frames 2 --fps 1 -v a=q.mine*2 -v count=(v.count??0)+10 -q mine=q.life_time+q.is_alive \
         -q position=3 -c k=v.a",
    );
    assert_eq!(run.channel("b", "position"), json!([[12, 6, 3], [24, 6, 6]]));
    assert_eq!(run.stderr, "");
}

#[test]
fn random_numbers_follow_the_seed_and_change_by_frame() {
    let pack = Pack::animating(json!({"b": {"position": ["math.random(0, 1)", "v.r", 0]}}));
    let positions =
        |seed| pack.run(&format!(". --json -v r=math.random(0,1) --seed {seed}")).channel("b", "position");
    let (first, second) = (positions(1), positions(2));
    assert_eq!(first, positions(1));
    assert!((0..2).all(|axis| first[0][axis] != second[0][axis] && first[0][axis] != first[1][axis]));
}

#[test]
fn numbers_that_are_not_finite_are_strings() {
    let run = Pack::animating(json!({"b": {"position": ["v.x", "-v.x", "v.x - v.x"]}}))
        .run(". --json --frames 1 -v x=math.exp(1000)");
    assert_eq!(run.channel("b", "position"), json!([["Infinity", "-Infinity", "NaN"]]));
}

#[test]
fn bones_are_those_of_the_model_in_use() {
    let frames =
        Pack::drawing(json!([{"name": "Head"}])).run(". --json --frames 2 -q is_baby=q.life_time>0").frames();
    let names = |frame: &Value| frame["bones"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!([names(&frames[0]), names(&frames[1])], [["head"], ["rattle"]]);
}

#[test]
fn an_animation_plays_alone_and_on_an_attachable() {
    let pack = Pack::animating(json!({"b": {"position": 1}}));
    pack.write(
        "z.json",
        json!({"animations": {"animation.z": {"bones": {"b": {"position": ["v.x ?? 2", 0, 0]}}}}}),
    );
    let description = json!({"identifier": "test:hat", "scripts": {"initialize": ["v.x = 5;"]}});
    pack.write("hat.json", json!({"minecraft:attachable": {"description": description}}));
    for (args, x) in
        [("z.json", 2), (". --animation animation.z", 2), (". --animation animation.z --entity test:hat", 5)]
    {
        assert_eq!(
            pack.run(&format!("{args} --json --frames 1")).channel("b", "position"),
            json!([[x, 0, 0]])
        );
    }
}

#[test]
fn frames_stream_until_the_reader_has_had_enough() {
    let pack = Pack::empty();
    let mut child =
        pack.command().args(["--json", "--frames", "4000000000"]).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(first.starts_with(r#"{"frame":0,"time":0,"#), "{first}");
    assert!(child.wait().unwrap().success());
}

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn vanilla_walks_sniffs_and_picks_textures() {
    let packs = crate::real_packs();
    let last_frame = |args: &str| {
        let vanilla = packs.join("vanilla").canonicalize().unwrap();
        Run::of(Pack::empty().command().arg(vanilla).arg("--json").args(args.split(' ')))
            .frames()
            .pop()
            .unwrap()
    };
    let assert_near =
        |found: &Value, wanted: f64| assert!((found.as_f64().unwrap() - wanted).abs() < 1e-3, "{found}");

    let pig = last_frame("--entity minecraft:pig -q modified_move_speed=0.5 -q modified_distance_moved=2");
    for (leg, sign) in [("leg0", 1.0), ("leg1", -1.0), ("leg2", -1.0), ("leg3", 1.0)] {
        assert_near(&pig["bones"][leg]["rotation"][0], sign * 9.4464);
    }
    let sniffer = last_frame("--animation animation.sniffer.longsniff --frames 11");
    assert_near(&sniffer["bones"]["nose"]["scale"][1], 3.7596);
    for (variant, colour) in [("1.9", "parrot_blue"), ("7", "parrot_green"), ("-1", "parrot_red_blue")] {
        let parrot = last_frame(&format!("--entity minecraft:parrot -q variant={variant}"));
        assert_eq!(parrot["render"][0]["textures"], json!([format!("textures/entity/parrot/{colour}")]));
    }
}
