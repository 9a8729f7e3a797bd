//! Small packs that would make a check take quadratic time or memory.

use serde_json::{Map, json};

use super::*;
use crate::{Limits, pack::problem_list::MAX_LISTED_PER_FILE};

fn limits_exceeded(problems: &[Problem]) -> Vec<&str> {
    problems.iter().filter(|it| it.code() == ProblemCode::LimitExceeded).map(Problem::message).collect()
}

#[test]
fn a_flood_of_findings_in_one_file_hides_none_in_another() {
    let flood = "q.unheard_of;".repeat(MAX_LISTED_PER_FILE + 10);
    let problems = checker().check(&[pack(&[("a.molang", &flood), ("b.molang", "1 +")])]);
    assert_eq!(
        limits_exceeded(&problems),
        [format!("the file has more than {MAX_LISTED_PER_FILE} errors; the rest are not listed")]
    );
    assert_eq!(problems.last().unwrap().file(), Some("b.molang"));
    assert!(problems.len() < MAX_LISTED_PER_FILE + 5);
}

#[test]
fn splicing_is_bounded_over_all_render_controllers() {
    let arrays = json!({"textures": {"array.a": vec!["array.b"; 8], "array.b": vec!["texture.t"; 8]}});
    let engine =
        Engine::<()>::builder().limits(Limits { array_elements: 64, ..Limits::default() }).build().unwrap();
    let check = |count: usize| {
        let controllers: Map<_, _> = (0..count).map(|n| (n.to_string(), json!({"arrays": arrays}))).collect();
        Checker::new(&engine).check(&[pack_of("1.21.0", &json!({"render_controllers": controllers}))])
    };
    assert_eq!(shown(&check(64)), [""; 0]);
    assert_eq!(shown(&check(200)), ["limit-exceeded array.a"]);
}

#[test]
fn entities_that_share_a_large_render_controller_are_checked_up_to_a_bound() {
    let textures: Vec<_> = (0..1000).map(|n| format!("texture.t{n}")).collect();
    let entity = |n| {
        let description = json!({"identifier": format!("a:{n}"), "render_controllers": ["r"]});
        (format!("{n}.json"), json!({"minecraft:client_entity": {"description": description}}).to_string())
    };
    let controller =
        ("r.json".into(), json!({"render_controllers": {"r": {"textures": textures}}}).to_string());
    let problems = checker().check(&[PackSource::files("pack", (0..1000).map(entity).chain([controller]))]);
    assert!(limits_exceeded(&problems).iter().any(|message| message.contains("too many names")));
    assert!(problems.len() < MAX_LISTED_PER_FILE + 5);
}

#[test]
fn searching_for_many_near_names_is_bounded() {
    let names = |count, each: fn(usize) -> String| Vec::from_iter((0..count).map(each)).join(",");
    let defined = names(4000, |at| format!(r#""mob.crab.x{at:05}": {{}}"#));
    let played = names(5000, |at| format!(r#""e{at}": "mob.crab.y{at:05}""#));
    let files = [
        (
            "crab.json",
            json!({"minecraft:client_entity": {"description": {"identifier": "my:crab"}}}).to_string(),
        ),
        ("sounds/sound_definitions.json", format!("{{{defined}}}")),
        ("sounds.json", format!(r#"{{"individual_event_sounds": {{"events": {{{played}}}}}}}"#)),
    ];
    let problems = checker().check(&[PackSource::files("pack", files)]);
    let count = |code| problems.iter().filter(|it| it.code() == code).count();
    assert_eq!(count(ProblemCode::LimitExceeded), 1);
    assert!(count(ProblemCode::MissingSound) > 1000);
}
