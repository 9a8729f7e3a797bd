//! `--trace`, `--inputs`, and animations by their short names.

use serde_json::{Value, json};

use super::Pack;

/// A mob with every reason for an animation to play or not.
fn mob() -> Pack {
    let pack = Pack::drawing(json!([{"name": "head"}]));
    let turn = |bone: &str| json!({bone: {"rotation": [10, 0, 0]}});
    let animations = json!({
        "animation.walk": {"loop": true, "bones": turn("head")},
        "animation.hop": {"animation_length": 0.12, "start_delay": 0.1, "bones": turn("head")},
        "animation.faint": {"loop": true, "blend_weight": "q.is_baby * 0.5", "bones": turn("head")},
        "animation.wag": {"loop": true, "bones": turn("tail")},
        "animation.sit": {"loop": true, "bones": turn("head")},
    });
    pack.write("a.json", json!({"animations": animations}));
    let states = json!({
        "default": {"animations": ["wag"], "transitions": [{"sitting": "q.life_time > 0.07 && (v.mood ?? 'calm') == 'calm'"}]},
        "sitting": {"animations": ["sit"], "transitions": [{"default": "q.is_moving"}], "on_entry": ["v.sat = 1; v.b = v.nothing; v.c = 1;"]},
    });
    pack.write("c.json", json!({"animation_controllers": {"controller.animation.c": {"states": states}}}));
    let mut names =
        Value::from_iter(["walk", "hop", "faint", "wag", "sit"].map(|it| (it, format!("animation.{it}"))));
    names["c"] = "controller.animation.c".into();
    let animate = json!([{"walk": "q.ground_speed / 2"}, "hop", "faint", "c"]);
    let scripts = json!({"pre_animation": ["v.nan = math.sqrt(-1); v.late = q.life_time > 0.27 + v.attack_time;"], "animate": animate});
    pack.entity(
        "mob",
        json!({"animations": names, "scripts": scripts, "geometry": {"default": "geometry.mob"}}),
    );
    pack
}

#[test]
fn a_trace_has_each_change_once_with_its_cause() {
    let expected = "\
frame 0, time 0 s
  set    variable.late = 0
  set    variable.nan = NaN
  skip   animation.walk: its weight is 0; weight `q.ground_speed / 2` with q.ground_speed = 0
  skip   animation.hop: its start_delay is not over
  skip   animation.faint: its weight is 0; weight `q.is_baby * 0.5` with q.is_baby = 0
  start  controller.animation.c at weight 1
  wait   controller.animation.c: default does not go to sitting; condition `q.life_time > 0.07 && (v.mood ?? 'calm') == 'calm'` with q.life_time = 0
  start  animation.wag at weight 1: the model has none of its bones
frame 2, time 0.1 s
  set    variable.sat = 1
  start  animation.hop at weight 1
  enter  controller.animation.c: default -> sitting; condition `q.life_time > 0.07 && (v.mood ?? 'calm') == 'calm'` with q.life_time = 0.1, v.mood unset
  unset  animation controller `controller.animation.c`, state `sitting`: cut short, as `v.nothing` has no value (./c.json:1:281)
  start  animation.sit at weight 1
  end    animation.wag from weight 1: its state was left, or what played it has stopped
frame 3, time 0.15 s
  wait   controller.animation.c: sitting does not go to default; condition `q.is_moving` with q.is_moving = 0
frame 5, time 0.25 s
  end    animation.hop from weight 1: it is past its end, and does not loop
frame 6, time 0.3 s
  set    variable.late = 1
";
    for backend in ["jit", "interpreter"] {
        let out = mob().run(&format!(". --trace --backend {backend}")).stdout;
        assert!(out == expected, "{out}");
    }
}

#[test]
fn a_trace_in_json_has_a_line_for_each_change() {
    let lines = mob().run(". --trace --json --play wag -q ground_speed=q.life_time==0.05").frames();
    let of = |id| Vec::from_iter(lines.iter().filter(|line| line["id"] == id));
    let [skip, start, end] = of("animation.walk")[..] else { panic!("{lines:?}") };
    assert_eq!((&skip["event"], &end["event"], &end["weight"]), (&json!("skip"), &json!("end"), &json!(0.5)));
    let expected = json!({"frame": 1, "time": 0.05, "entity": "test:mob", "event": "start", "id": "animation.walk",
        "weight": 0.5, "reason": "weight", "expression": "q.ground_speed / 2", "reads": {"q.ground_speed": 1}});
    assert_eq!(*start, expected);
    assert_eq!(of("animation.wag").iter().filter(|line| line["event"] == "start").count(), 2);
}

#[test]
fn a_state_that_blends_in_starts_with_its_first_share() {
    let lines = Pack::empty().run("--trace --json --frames 25").frames();
    let sniff = Vec::from_iter(lines.iter().filter(|line| line["id"] == "animation.snuffler.sniff"));
    assert_eq!((sniff.len(), &sniff[0]["frame"], &sniff[0]["weight"]), (1, &json!(21), &json!(0.25)));
}

#[test]
fn a_traced_text_stays_text() {
    let pack = Pack::animating(json!({}));
    pack.entity("mob", json!({"scripts": {"initialize": ["v.a = '\u{1b}[2J\n';"]}}));
    let out = pack.run(". --trace").stdout;
    assert!(out.lines().count() == 2 && !out.contains('\u{1b}'), "{out}");
    assert_eq!(pack.run(". --trace --json").frames()[0]["value"], "\u{1b}[2J\n");
}

#[test]
fn inputs_are_listed_with_their_last_values() {
    let lines = mob().run(". --inputs --json --frames 3 -q ground_speed=q.life_time*10").frames();
    let inputs = json!({"query.delta_time": 0.05, "query.ground_speed": 1, "query.is_baby": 0, "query.is_moving": 0,
        "query.life_time": 0.1, "variable.attack_time": 0});
    assert_eq!(lines, [json!({"frame": 2, "time": 0.1, "inputs": inputs})]);
    assert!(mob().run(". --inputs -q is_baby=1").stdout.contains("\n  query.is_baby = 1\n"));
}

#[test]
fn an_animation_goes_by_its_short_name() {
    let pack = mob();
    let full = pack.run(". --json --entity test:mob --animation animation.sit").frames();
    assert_eq!(full[0]["bones"]["head"]["rotation"][0], 10);
    assert_eq!(pack.run(". --json --animation Sit").frames(), full);
    pack.run(". --animation wlak").says(1, "did you mean `walk`?");
    pack.run(". --play wlak").says(1, "did you mean `walk`?");
    pack.run(". --animation c").says(1, "--play takes controllers");
    pack.entity("other", json!({}));
    pack.run(". --animation sit").says(1, "a short name needs --entity");
    assert_eq!(pack.run(". --json --entity test:mob --animation sit").frames(), full);
    assert!(!pack.run(". --entity zzzzzz").stderr.contains("did you mean"));
}

#[test]
fn a_blend_by_the_shortest_path_has_the_same_weights() {
    let traces = [false, true].map(|shortest| {
        let pack = mob();
        let first = json!({"animations": ["walk"], "transitions": [{"b": "q.life_time > 0.07"}],
            "blend_transition": 0.2, "blend_via_shortest_path": shortest});
        let states = json!({"default": first, "b": {"animations": ["sit"]}});
        pack.write(
            "c.json",
            json!({"animation_controllers": {"controller.animation.c": {"states": states}}}),
        );
        pack.run(". --trace").stdout
    });
    assert!(
        traces[0] == traces[1] && traces[0].contains("start  animation.sit at weight 0.25"),
        "{traces:#?}"
    );
    assert!(traces[0].contains("\n  unused wag: "), "{}", traces[0]);
}

#[test]
fn a_new_cause_is_told_and_a_steady_change_is_not() {
    let out = mob().run(". --trace -v mood=1 -v clock=math.min(q.life_time,0.5)").stdout;
    assert_eq!(out.matches("default does not go to sitting").count(), 2, "{out}");
    assert_eq!(out.matches("variable.clock").count(), 4, "{out}");
    assert!(out.contains("v.mood = 1\n") && out.contains("variable.clock = 0.5, where it stays"), "{out}");
}
