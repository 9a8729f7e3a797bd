//! The limit on the length of names and string literals.

use molang_jit::{Code, Engine, Limits, Options};

use crate::harness::limited;

#[test]
fn every_kind_of_name_and_string_is_limited() {
    let mut limits = Limits::default();
    limits.name_bytes = 12;
    // Each template, and the bytes that it adds to the name.
    for (template, fixed) in [
        ("v.@", 0),
        ("Variable.@", 0),
        ("t.@", 0),
        ("c.@", 0),
        ("v.a.@", 2),
        ("q.@", 0),
        ("q.a.@", 2),
        ("q.a(1).@", 2),
        ("array.@[0]", 0),
        ("geometry.@", 0),
        ("texture.a.@", 2),
        ("'@'", 0),
        ("'é@'", 2),
    ] {
        let compile = |bytes: usize| {
            let name = "n".repeat(bytes - fixed);
            let builder = Engine::builder().limits(limits.clone()).query("a", |(), _| 1.0);
            let engine = builder.query(&name, |(), _| 1.0).build().unwrap();
            let operand = template.replace('@', &name);
            let options = Options::new().array(&name, ["1"]);
            (engine.compile_with(&format!("1 ? {operand} : 0"), &options).map(drop), operand.len())
        };
        assert!(compile(12).0.is_ok(), "{template}");
        let (outcome, len) = compile(13);
        let error = outcome.expect_err(template);
        assert_eq!((error.first().code(), error.first().span()), (Code::Limit, 4..4 + len), "{template}");
        assert!(error.first().message().contains("13 bytes, and the limit is 12"), "{error}");
    }
}

#[test]
fn a_name_may_have_1024_bytes_by_default() {
    let (engine, name) = (limited(|_| {}), |bytes| format!("v.{}", "n".repeat(bytes)));
    assert!(engine.compile(&name(1024)).is_ok());
    assert_eq!(engine.compile(&name(1025)).unwrap_err().first().code(), Code::Limit);
}
