//! `molang check`, as a user runs it.

use std::fs;

use serde_json::{Value, json};

/// The exit status and standard output of checking one file, called `a.json`.
fn check(content: &str, flags: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.json"), content).unwrap();
    let mut command = crate::command(&[]);
    let output = command.current_dir(&folder).args(["check", "a.json"]).args(flags).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

/// A misspelt query after an escape, in the second string of a joined script.
const MISSPELT: &str = r#"{"minecraft:client_entity": {"description": {"identifier": "a:b", "scripts": {
"initialize": ["v.a =", "'\u00e9é' == q.life_tim;"]}}}}"#;

#[test]
fn json_gives_the_place_in_the_file_as_saved() {
    let (status, clean) = check(MISSPELT, &["--json"]);
    let found: Value = serde_json::from_str(&clean).unwrap();
    let fields = ["severity", "code", "file", "line", "column"].map(|key| found[key].clone());
    assert_eq!((status, json!(fields)), (1, json!(["error", "unknown-query", "a.json", 2, 39])));
    assert_eq!(check(&format!("\u{feff}{}", MISSPELT.replace('\n', "\r\n")), &["--json"]).1, clean);
}

#[test]
fn a_message_underlines_the_fault_and_suggests_a_fix() {
    let (_, shown) = check(MISSPELT, &[]);
    for part in ["error[unknown-query]", "a.json:2:39", " ^^^^^^^^^^\n", "did you mean `query.life_time`?"] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn flags_decide_what_is_an_error() {
    let file = r#"{"animations": {"animation.a": {"blend_weight": "q.mine % ysm.x"}}}"#;
    let declared = ["-q", "mine", "--namespace", "ysm"];
    assert_eq!(check(file, &declared[..2]).0, 1);
    assert_eq!(check(file, &declared[2..]).0, 1);
    assert_eq!(check(file, &declared).0, 0);
    assert_eq!(check(file, &[&declared[..], &["--strict"]].concat()).0, 1);
    assert_eq!(check("{}", &["--base", "absent"]).0, 1);
}

#[test]
fn errors_set_the_status_though_nobody_reads() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.json"), MISSPELT).unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        crate::finish(crate::command(&["check", "a.json"]).current_dir(&folder).stdout(writer)).status,
        1
    );
}
