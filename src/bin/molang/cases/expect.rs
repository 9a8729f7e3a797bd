//! Runs a case on every backend, and checks what it expects.

use anyhow::{Context, bail, ensure};
use molang_jit::Value;
use serde_json::value::RawValue;

use super::{Case, EntityNames, Object, Run, json::number};

/// The keys that a case may have besides [`Case::KEYS`].
const CHECK_KEYS: [&str; 5] = ["expect", "after", "error", "strict_error", "basis"];
const TOLERANCE: f64 = 1e-5;

/// The keys of a case that mean nothing.
pub fn unknown_keys<'a>(object: &'a Object<'_>) -> impl Iterator<Item = &'a str> {
    object.iter().map(|(key, _)| key).filter(|key| !Case::KEYS.contains(key) && !CHECK_KEYS.contains(key))
}

/// Fails with the first expectation that does not hold. `strict` tells whether the options that
/// `prepare` gives are strict.
pub fn check(
    object: &Object<'_>,
    strict: bool,
    prepare: impl FnOnce(&Case) -> anyhow::Result<Run<'_>>,
) -> anyhow::Result<()> {
    let case = Case::read(object)?;
    let strict_error: Option<bool> = object.parse("strict_error")?;
    let must_fail = object.parse("error")? == Some(true) || strict && strict_error == Some(true);
    let mut run = prepare(&case)?;
    let program = match run.compile() {
        Err(_) if must_fail => return Ok(()),
        Err(error) => bail!("does not compile: {error}"),
        Ok(_) if must_fail => bail!("compiles, but should not"),
        Ok(program) => program,
    };
    if let Some(expected) = strict_error {
        ensure!(!expected || !program.warnings().is_empty(), "compiles without a warning, but should not");
        match run.compile_strictly() {
            Ok(_) => ensure!(!expected, "compiles under --strict, but should not"),
            Err(error) => ensure!(expected, "does not compile under --strict: {error}"),
        }
    }
    run.fill()?;
    let outcome = program.compare_backends(&run.state, || run.world.clone())?;

    let names = &case.names;
    if let (Some(expected), [found]) = (object.get("expect"), &outcome.values[..]) {
        let holds = match in_range(expected, found) {
            Some(holds) => holds,
            None => is_close(&names.read_result(expected).context("in `expect`")?, found),
        };
        ensure!(holds, "expected {expected}, found {}", names.write_result(found));
    }
    for (path, expected) in object.object("after")?.iter() {
        let context = || format!("in `after`, `{path}`");
        let found =
            outcome.state.get(outcome.state.layout().slot(&format!("v.{path}")).with_context(context)?);
        ensure!(
            variable_matches(names, expected, found.as_ref()).with_context(context)?,
            "expected `variable.{path}` to be {expected}, found {}",
            found.map_or("it unset".to_owned(), |found| names.write(&found))
        );
    }
    Ok(())
}

/// A variable's expected value may be written as an input is, or as a result is.
fn variable_matches(names: &EntityNames, expected: &RawValue, found: Option<&Value>) -> anyhow::Result<bool> {
    let is_null = expected.get() == "null";
    let Some(found) = found.filter(|_| !is_null) else { return Ok(is_null && found.is_none()) };
    Ok(in_range(expected, found) == Some(true)
        || names.read_result(expected).is_ok_and(|expected| is_close(&expected, found))
        || is_close(&names.read(expected)?, found))
}

/// Whether `found` is within `{"between": [lo, hi]}`, or `None` if `expected` is something else.
fn in_range(expected: &RawValue, found: &Value) -> Option<bool> {
    let [low, high]: [&RawValue; 2] = Object::new(expected).ok()?.parse("between").ok()??;
    let range = number(low)?..=number(high)?;
    Some(matches!(found, Value::Number(found) if range.contains(found)))
}

fn is_close(expected: &Value, found: &Value) -> bool {
    match (expected, found) {
        (&Value::Number(expected), &Value::Number(found)) if expected.is_finite() => {
            let (expected, found) = (f64::from(expected), f64::from(found));
            (expected - found).abs() <= TOLERANCE * expected.abs().max(1.0)
        }
        (Value::Struct(expected), Value::Struct(found)) => {
            expected.iter().len() == found.iter().len()
                && expected.iter().zip(found.iter()).all(|(a, b)| a.0 == b.0 && is_close(a.1, b.1))
        }
        _ => expected.is_identical(found),
    }
}
