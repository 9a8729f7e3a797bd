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

/// Two animations with the same warning.
const TWICE: &str = r#"{"animations": {"animation.a": {"blend_weight": "q.life_time;"},
"animation.b%": {"blend_weight": "q.life_time;"}}}"#;

#[test]
fn repeats_are_grouped_in_text_alone() {
    let count = |flags, text| check(TWICE, flags).1.matches(text).count();
    assert_eq!([count(&[], "lost-value"), count(&[], "1 more like this"), count(&[], "a.json:2")], [1, 1, 1]);
    assert_eq!([count(&["--all"], "lost-value"), count(&["--json"], "lost-value")], [2, 2]);
}

#[test]
fn codes_are_allowed_and_denied_by_flag() {
    assert_eq!(check(TWICE, &["--allow", "lost-value,syntax", "--deny", "warnings"]), (0, String::new()));
    let statuses =
        ["lost-value", "warnings", "syntax", "lost-valve"].map(|code| check(TWICE, &["--deny", code]).0);
    assert_eq!(statuses, [1, 1, 0, 2]);
}

#[test]
fn a_file_holds_settings_and_flags_have_the_last_word() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("below")).unwrap();
    fs::write(folder.path().join("below/a.json"), TWICE).unwrap();
    let run = |config: &str, flags: &[&str]| {
        fs::write(folder.path().join("molang-check.json"), config).unwrap();
        let output = crate::command(&["check", "a.json"])
            .current_dir(folder.path().join("below"))
            .args(flags)
            .output()
            .unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        let (note, rest) = err.split_once("molang-check.json\n").unwrap();
        assert!(note.starts_with("note: settings from "), "{err}");
        (output.status.code().unwrap(), rest.to_owned())
    };
    assert_eq!(run("\u{feff}{\r\n// strict\r\n\"deny\": [\"warnings\"],}", &[]).0, 1);
    assert_eq!(
        run(r#"{"deny": ["lost-value"]}"#, &["--allow", "lost-value"]),
        (0, "0 errors, 0 warnings\n".into())
    );
    let (status, message) = run(r#"{"alow": []}"#, &[]);
    assert!(
        status == 2 && message.contains("molang-check.json") && message.contains("did you mean `allow`?"),
        "{message}"
    );
}

#[test]
fn an_annotation_is_one_line_with_its_text_escaped() {
    let (_, out) = check(&TWICE.replace("animation.a", "a\\n::error::"), &["--format", "github"]);
    let lines = Vec::from_iter(out.lines());
    assert_eq!(lines.len(), 2);
    assert!(
        lines[1]
            .starts_with("::warning file=a.json,line=2,col=35,title=lost-value::animation `animation.b%25`"),
        "{out}"
    );
}

#[test]
fn one_file_is_checked_within_its_pack() {
    let folder = tempfile::tempdir().unwrap();
    let entity = r#"{"minecraft:client_entity": {"description": {"identifier": "a:b",
        "animations": {"a": "animation.a"}, "scripts": {"animate": ["a", "nothing"]}}}}"#;
    let manifest = r#"{"header": {"min_engine_version": [1, 21, 0]}, "modules": [{"type": "resources"}]}"#;
    for (path, text) in
        [("pack/manifest.json", manifest), ("pack/entity/b.json", entity), ("pack/animations/a.json", TWICE)]
    {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
    }
    for (from, path, shown) in [
        ("", "pack/entity/b.json", "pack/entity/b.json"),
        ("", "./pack/entity", "./pack/entity/b.json"),
        ("pack", "entity/b.json", "entity/b.json"),
        ("pack/entity", "b.json", "../entity/b.json"),
    ] {
        let output = crate::command(&["check", path, "--json"])
            .current_dir(folder.path().join(from))
            .output()
            .unwrap();
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!([&found["code"], &found["file"]], ["missing-animation", shown]);
    }
}
