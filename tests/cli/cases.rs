//! `molang eval --cases` and `molang test`, and the language's own cases.

use std::fs;

use serde_json::Value;

use crate::{molang, piped};

fn results(input: impl AsRef<[u8]>) -> String {
    piped(&["eval", "--cases", "-", "--backend", "interpreter"], input).ok()
}

#[test]
fn the_language_cases_pass_on_both_backends() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let files = folder.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    let cases = files.collect::<Vec<_>>().join("\n");
    let count = cases.lines().filter(|line| !line.is_empty()).count();
    assert!(count >= 701);
    for args in [&["test", "-"][..], &["test", "-", "--strict"]] {
        assert_eq!(piped(args, &cases).ok(), format!("{count} passed, 0 failed\n"));
    }
}

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn vanilla_expressions_agree_and_run_natively() {
    let packs = crate::real_packs();
    let file = format!("{}/vanilla-expressions.jsonl", packs.display());
    assert_eq!(molang(&["test", &file]).ok(), "2719 passed, 0 failed\n");
    let out = molang(&["eval", "--cases", &file]).ok();
    let lines: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.iter().filter(|line| line.get("error").is_none()).count(), 2719);
    let native = lines.iter().filter(|line| line["ran"] == "native").count();
    assert!(!cfg!(feature = "jit") || native * 100 >= lines.len() * 99, "{native}");
}

#[test]
fn values_are_written_as_they_were_read() {
    let variables = r#"{"e":{"$entity":"p"},"n":{"$number":"NaN"},"r":{"$resource":"texture.a"},"s":{"t":"a\"b"},"z":-0.0}"#;
    assert_eq!(
        results(format!(r#"{{"id":"a","expr":"v.s.t","variables":{variables},"entities":{{"p":{{}}}}}}"#)),
        format!(
            r#"{{"id":"a","value":{{"string":"a\"b"}},"variables":{variables},"ran":"interpreter","warnings":[]}}"#
        ) + "\n"
    );
    // Rounding this one to an f64 first gives the f32 next to it.
    let line: Value = serde_json::from_str(&results(r#"{"expr":"this","this":7.038531e-26}"#)).unwrap();
    assert_eq!(line["value"].as_f64().unwrap() as f32, 7.038531e-26_f32);
}

#[test]
fn a_bad_line_costs_only_its_own_case() {
    let deep = format!(r#"{{"expr":"1","variables":{}1{}}}"#, r#"{"a":"#.repeat(9999), "}".repeat(9999));
    let lines: [&[u8]; 6] =
        [b"{", b"\xff", br#"{"id":7,"expr":1}"#, br#"{"expr":"1 +"}"#, deep.as_bytes(), br#"{"expr":"2"}"#];
    let out = results(lines.join(&b'\n'));
    let expected = [
        "line 1: bad JSON",
        "not UTF-8",
        r#"7,"error":"line 3: in `expr`"#,
        "operand",
        "deeply",
        r#""value":2"#,
    ];
    assert_eq!(out.lines().count(), expected.len());
    out.lines().zip(expected).for_each(|(line, part)| assert!(line.contains(part), "{line}"));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let saved = "\u{feff}{\"expr\":\"'é'\"}\r\n\r\n{\"expr\":\"2\"}";
    let clean = results("{\"expr\":\"'é'\"}\n{\"expr\":\"2\"}\n");
    assert_eq!(results(saved), clean);
    assert_eq!(results(saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), clean);
}

#[test]
fn every_kind_of_check_can_fail() {
    let cases = [
        r#"{"expr":"1","expect":1.001}"#,
        r#"{"expr":"1","expect":"NaN"}"#,
        r#"{"expr":"3","expect":{"between":[1,2]}}"#,
        r#"{"expr":"v.a = 1;","after":{"a":null}}"#,
        r#"{"expr":"v.a = 1;","after":{"a":2}}"#,
        r#"{"expr":"1","error":true}"#,
        r#"{"expr":"1","strict_error":true}"#,
        r#"{"expr":"1 +"}"#,
    ];
    let ran = piped(&["test", "-"], cases.join("\n"));
    assert!(ran.status == 1 && ran.out.ends_with("\n0 passed, 8 failed\n"), "{}", ran.out);
    molang(&["test", "missing.jsonl"]).fails(1, "cannot read missing.jsonl");
}
