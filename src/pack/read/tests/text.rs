//! JSON as people save it, and positions in it.

use std::sync::Arc;

use crate::pack::{
    defs::{Script, VisitScripts},
    file::Position,
    json::MAX_DEPTH,
    load::Loaded,
    read::reader::MAX_PROBLEMS,
    testing::*,
};

fn only_script(loaded: &Loaded) -> Arc<Script> {
    assert_eq!(messages(loaded), [""; 0]);
    let mut found = Vec::new();
    loaded
        .definitions
        .animations
        .values()
        .for_each(|item| item.get().visit_scripts(&mut |script| found.push(script.clone())));
    loaded
        .definitions
        .entities
        .values()
        .for_each(|item| item.visit_scripts(&mut |script| found.push(script.clone())));
    assert_eq!(found.len(), 1);
    found.remove(0)
}

#[test]
fn every_way_of_saving_gives_the_same_script_and_position() {
    let text = "/* \"é */ {\"animations\": { // it's \"\n\"é\": {\"blend_weight\": \"q.x\",},},}";
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    let variants =
        [text.to_owned(), format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r")];
    for bytes in
        variants.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        let script = only_script(&load_file(bytes));
        assert_eq!((&*script.text, script.location().position()), ("q.x", Position { line: 2, column: 24 }));
    }
}

#[test]
fn raw_tabs_and_line_breaks_stay_in_strings() {
    let script = only_script(&load_file(
        "// \"\n/** \" **/{\"animations\": {\"a\": {\"blend_weight\": \"'a\tb\\\"' +\r\n q.x\"}}}",
    ));
    assert_eq!(&*script.text, "'a\tb\"' +\r\n q.x");
    assert_eq!(script.locate(11..14).position(), Position { line: 3, column: 2 });
}

#[test]
fn offsets_map_past_escapes_and_across_joined_strings() {
    let script = only_script(&load_file(
        r#"{"minecraft:client_entity": {"description": {"identifier": "e", "scripts": {"pre_animation": [
"v.a = '\u00e9\ud83d\ude00\n' + one;", "",
"é\ttwo"]}}}}"#,
    ));
    assert_eq!(&*script.text, "v.a = 'é😀\n' + one;  é\ttwo");
    assert_eq!(&*script.context, "entity `e`, script `pre_animation`");
    let find = |word: &str| script.text.find(word).map(|at| script.locate(at..at + word.len())).unwrap();
    assert_eq!(
        [saved(&find("one;")), saved(&find("😀")), saved(&find("two"))],
        ["one;", r"\ud83d\ude00", "two"]
    );
    assert_eq!(find("two").position(), Position { line: 3, column: 5 });
    assert_eq!(script.locate(999..999).position(), Position { line: 3, column: 8 });
}

#[test]
fn positions_are_right_far_into_a_file() {
    let padding = format!("{}/*{}*/", "\r\n".repeat(700), "é".repeat(900));
    let script =
        only_script(&load_file(format!(r#" {padding}{{"animations":{{"a":{{"loop_delay":"x"}}}}}}"#)));
    assert_eq!(script.location().position(), Position { line: 701, column: 939 });
}

#[test]
fn the_last_duplicate_key_wins_in_small_and_large_objects() {
    for others in [0, 50_000] {
        let filler: String = (0..others).map(|n| format!(r#""f{n}": {{}},"#)).collect();
        let loaded = load_file(format!(
            r#"{{"animations": {{"a": {{"loop_delay": "1"}}, {filler} "a": {{"loop_delay": "2"}}}}}}"#
        ));
        assert_eq!(&*only_script(&loaded).text, "2");
        assert_eq!(loaded.definitions.animations.len(), others + 1);
    }
}

#[test]
fn depth_is_bounded_on_a_small_stack() {
    let check = || {
        let nested = |depth| codes(&load_file("[".repeat(depth) + &"]".repeat(depth)));
        assert_eq!(nested(MAX_DEPTH), [""; 0]);
        for depth in [MAX_DEPTH + 1, 512, 100_000] {
            assert_eq!(nested(depth), ["limit-exceeded"]);
            assert_eq!(
                codes(&load_file(r#"{"a":"#.repeat(depth) + "0" + &"}".repeat(depth))),
                ["limit-exceeded"]
            );
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_bad_file_costs_itself_alone() {
    let loaded = load_stack(&[pack(&[
        ("a.json", "{\n\"a\": \"open,\n\"b\": 1}"),
        ("b.json", &animation("b")),
        ("c.json", "// nothing"),
    ])]);
    assert_eq!((codes(&loaded), animation_ids(&loaded)), (vec!["invalid-json", "no-content"], vec!["b"]));
    let problem = &loaded.problems[0];
    assert_eq!(
        (problem.pack(), problem.file(), problem.line(), problem.column()),
        ("pack", Some("a.json"), Some(2), Some(12))
    );
}

#[test]
fn bytes_that_are_not_text_are_reported() {
    let loaded = load_file(&b"{\"animations\": {\"a\": {}}} // caf\xe9"[..]);
    assert_eq!(
        (codes(&loaded), loaded.problems[0].column(), animation_ids(&loaded)),
        (vec!["invalid-encoding"], Some(33), vec!["a"])
    );
}

#[test]
fn a_problem_displays_on_one_line() {
    assert_eq!(
        messages(&load_file(r#"{"animations": {"a\n\u001b": 1}}"#)),
        [r"pack/a.json:1:30: error[invalid-field]: animation `a\n\u{1b}`: expected an object, found `1`"]
    );
}

#[test]
fn problems_in_one_file_are_capped() {
    let faults = |count| codes(&load_file(format!(r#"{{"minecraft:geometry": [{}]}}"#, "0,".repeat(count))));
    assert_eq!(faults(MAX_PROBLEMS), ["invalid-field"; MAX_PROBLEMS]);
    assert_eq!(faults(MAX_PROBLEMS + 1)[MAX_PROBLEMS..], ["limit-exceeded"]);
    assert_eq!(faults(MAX_PROBLEMS * 3).len(), MAX_PROBLEMS + 1);
}

#[test]
fn damage_anywhere_gives_positions_inside_the_file() {
    let text = "{\"animations\": {\"é\": {\"bones\": {\"b\": {\"scale\": {\"0\": {\"post\": [\"\\u00e9\t\\n\", 1, 2]}}}}}}}";
    for (at, c) in text.char_indices() {
        for patch in ["", "\"", "\\", "\n", "é", "[", "{", "/*", "\0", "1e99"] {
            for problem in load_file([&text[..at], patch, &text[at + c.len_utf8()..]].concat()).problems {
                let location = problem.location().unwrap();
                assert!(location.file.text.get(location.range.clone()).is_some(), "{problem}");
            }
        }
    }
}
