//! `molang particles`, run as a user runs it.

use serde_json::{Value, json};

use crate::{command, finish};

fn frames(args: &[&str]) -> Vec<Value> {
    let ran = finish(&mut command(&[&["particles", "--json"], args].concat()));
    assert_eq!((ran.status, &*ran.err), (0, ""));
    ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_sample_runs_oldest_first_and_by_its_seed() {
    let found = frames(&["--frames", "4"]);
    assert_eq!(found[0], json!({"frame": 0, "time": 0, "particles": []}));
    let ages = Vec::from_iter(
        found[2]["particles"].as_array().unwrap().iter().map(|it| it["age"].as_f64().unwrap()),
    );
    assert_eq!(ages, [0.1, 0.1, 0.05, 0.05]);
    assert!(found == frames(&["--frames", "4"]) && found != frames(&["--frames", "4", "--seed", "5"]));
}

#[test]
fn flags_preset_feed_and_stop_a_manual_emitter() {
    let folder = tempfile::tempdir().unwrap();
    let components = json!({
        "minecraft:emitter_rate_manual": {},
        "minecraft:particle_appearance_billboard": {"size": ["v.size.x", "q.health"]},
        "minecraft:particle_motion_collision": {"collision_radius": 0.25},
    });
    let effect =
        json!({"particle_effect": {"description": {"identifier": "t:drop"}, "components": components}});
    std::fs::write(folder.path().join("e.json"), effect.to_string()).unwrap();
    let pack = folder.path().to_str().unwrap();
    let found =
        frames(&[pack, "--frames", "2", "--emit", "3", "--floor", "-v", "size.x=2", "-q", "health=4"]);
    let each = json!({"age": 0.05, "position": [0, 0.25, 0], "size": [2, 4], "rotation": 0, "color": [1, 1, 1, 1], "uv": [0, 0, 1, 1]});
    assert_eq!(found[1]["particles"], json!([each, each, each]));
    let ran = finish(&mut command(&["particles", pack, "--effect", "drip"]));
    assert!(ran.status == 1 && ran.err.contains("did you mean `t:drop`?"), "{}", ran.err);
}

#[test]
fn a_preview_draws_or_says_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let preview = |frames| {
        finish(command(&["particles", "--preview", "out.png", "--frames", frames]).current_dir(&folder)).err
    };
    assert_eq!(preview("9"), "drew 9 of 9 frames to out.png\n");
    assert!(preview("1").contains("no particle with a size is alive"));
}
