//! Expressions as command-line arguments, where one that begins with `-` looks like a flag.

use std::ffi::OsString;

/// The commands whose positional arguments are expressions.
const COMMANDS: [&str; 3] = ["eval", "explain", "plot"];

/// Puts a space before each expression that begins with `-`, so that flags may still follow it.
pub fn shield(args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut args: Vec<_> = args.collect();
    if args.get(1).is_some_and(|command| COMMANDS.iter().any(|name| command == name)) {
        for arg in &mut args[2..] {
            if let Some(text) = arg.to_str().filter(|text| is_negated_expression(text)) {
                *arg = format!(" {text}").into();
            }
        }
    }
    args
}

/// The value parser for an expression, which undoes [`shield`].
pub fn parse(arg: &str) -> Result<String, !> {
    Ok(arg.strip_prefix(' ').filter(|text| is_negated_expression(text)).unwrap_or(arg).to_owned())
}

fn is_negated_expression(arg: &str) -> bool {
    let Some(rest) = arg.strip_prefix('-') else { return false };
    match rest.as_bytes() {
        [] | [b'-', ..] => false,
        [only] => !only.is_ascii_alphabetic(),
        // These flags may have their value attached: `-vx=1` is a flag, and `-v.x` is not.
        [b'v' | b'q' | b'c' | b'o', ..] => rest.split_once('.').is_some_and(|(prefix, _)| {
            ["v", "variable", "q", "query", "c", "context"]
                .iter()
                .any(|name| prefix.eq_ignore_ascii_case(name))
        }),
        _ => true,
    }
}
