//! The language's own cases, in `tests/cases`, run through the library on every backend that it has.
//! The `molang` program's modules read and check them.

#[expect(dead_code, unused_imports, reason = "the program also writes results")]
#[path = "../src/bin/molang/cases/mod.rs"]
mod cases;
#[expect(dead_code, reason = "the program also assigns to names")]
#[path = "../src/bin/molang/target.rs"]
mod target;

use std::fs;

use cases::{Object, Run};
use molang_jit::{Engine, Options};

fn check(line: &str, strict: bool) -> anyhow::Result<()> {
    let object = Object::from_line(Ok(line))?;
    let unknown: Vec<_> = cases::unknown_keys(&object).collect();
    anyhow::ensure!(unknown.is_empty(), "unknown keys {unknown:?}");
    cases::check(&object, strict, |case| Run::new(case, Engine::builder(), Options::new().strict(strict)))
}

fn check_all(strict: bool) {
    let (mut count, mut failures) = (0, Vec::new());
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        for (line, number) in
            fs::read_to_string(&path).unwrap().lines().zip(1..).filter(|(line, _)| !line.is_empty())
        {
            count += 1;
            failures.extend(
                check(line, strict).err().map(|error| format!("{}:{number}: {error:#}", path.display())),
            );
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(count >= 701, "{count}");
}

#[test]
fn the_cases_pass() {
    check_all(false);
}

#[test]
fn the_cases_pass_strictly() {
    check_all(true);
}

#[test]
fn a_wrong_expectation_fails() {
    assert_eq!(
        check(r#"{"expr": "1 + 1", "expect": 3}"#, false).unwrap_err().to_string(),
        "expected 3, found 2"
    );
}
