//! What goes to standard error, and the exit status.

use serde_json::json;

use super::Pack;

#[test]
fn lost_content_is_listed_and_warnings_of_other_entities_are_counted() {
    let pack = Pack::animating(json!({"good": {"position": 1}, "bad": {"position": "1 +"}}));
    pack.write("broken.json", "{\n\"animations\": ");
    pack.entity("other", json!({"animations": {"a": "animation.absent"}}));
    let run = pack.run(". --entity test:mob --json --frames 1");
    assert_eq!(run.channel("good", "position"), json!([[1, 1, 1]]));
    for text in ["a.json:1:", "broken.json:", "1 other warning;"] {
        run.says(0, text);
    }
    assert_eq!(run.stderr.lines().count(), 3, "{}", run.stderr);
    pack.run(". --entity test:other").says(0, "animation.absent");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let pack = Pack::animating(json!({}));
    (0..30).for_each(|index| pack.write(&format!("broken{index}.json"), "{\"animations\": "));
    pack.run(".").says(0, "10 other errors");
}

#[test]
fn each_report_is_shown_once() {
    let run =
        Pack::animating(json!({"b": {"position": ["q.life_time > 0.12 ? v.nothing", 0, 0]}})).run(". --json");
    assert_eq!(run.frames().len(), 40);
    assert_eq!(run.stderr, "warning: frame 3: `variable.nothing` was read while it had no value\n");
}

#[test]
fn a_value_that_nothing_reads_is_a_warning() {
    Pack::empty().run("-q is_babby=1").says(0, "takes no `query.is_babby`");
}

#[test]
fn what_cannot_play_says_why() {
    let pack = Pack::animating(json!({}));
    pack.entity("wolf", json!({}));
    pack.run(". --entity wolf").says(1, "did you mean `test:wolf`?");
    pack.run(". --entity test:mbo").says(1, "did you mean `test:mob`?");
    pack.run(". --animation animation.b").says(1, "did you mean `animation.a`?");
    pack.run("--entity test:mob").says(1, "no pack was given");
    pack.run("absent").says(1, "absent: error[unreadable]");
    pack.run(".").says(2, "choose one of 2 with --entity");
    for args in [
        "--fps 0",
        "--fps nan",
        "--frames=-1",
        "-q variant=1+",
        "--preview a.jpg",
        "--preview a.png --frames 0",
    ] {
        pack.run(args).says(2, "error");
    }
    pack.run("--preview absent/a.png").says(1, "cannot write absent/a.png");
}
