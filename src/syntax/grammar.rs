//! Runs the pest grammar within the nesting limit, and words its failures in Molang's terms.

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};

use super::{Code, Diagnostic, Printable, Span};
use crate::stack;

/// Levels of brackets that take only a few kilobytes of stack, even with no optimisation.
const SHALLOW: usize = 3;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/molang.pest"]
struct Grammar;

pub(super) fn span_of(pair: &Pair<'_, Rule>) -> Span {
    let span = pair.as_span();
    Span::new(span.start(), span.end())
}

pub(super) fn too_deep(span: Span, limit: usize) -> Diagnostic {
    Diagnostic::error(Code::Limit, span, format!("the expression is more than {limit} levels deep"))
        .with_help("split it up with `temp.` variables")
}

/// The tokens and brackets of `source`.
pub(super) fn recognise(source: &str, depth_limit: usize) -> Result<Pairs<'_, Rule>, Diagnostic> {
    let nesting = nesting_bound(source);
    if nesting > depth_limit {
        check_nesting(source, depth_limit)?;
    }
    run(Rule::source, source, nesting.min(depth_limit)).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        match error.variant {
            ErrorVariant::ParsingError { positives, .. } => explain(source, at, &positives),
            ErrorVariant::CustomError { .. } => gave_up(),
        }
    })
}

/// Runs a rule that meets at most `nesting` levels of brackets.
///
/// Any crate of the host can turn on pest's stack guard, which wants 64 KB and takes every stack for
/// the thread's own. What it refuses is tried again where it can measure. Shallow sources start on the
/// caller's stack, since they fit any, and on an ordinary thread the guard accepts them there.
fn run(rule: Rule, source: &str, nesting: usize) -> Result<Pairs<'_, Rule>, Box<Error<Rule>>> {
    let attempt = || Grammar::parse(rule, source).map_err(Box::new);
    match if nesting <= SHALLOW { attempt() } else { stack::with_room(nesting, attempt) } {
        Err(error) if matches!(error.variant, ErrorVariant::CustomError { .. }) => {
            stack::on_new_stack(nesting, attempt)
        }
        outcome => outcome,
    }
}

/// The host can set a limit on calls for every pest parser in the process.
fn gave_up() -> Diagnostic {
    Diagnostic::error(Code::Limit, Span::default(), "the expression is past a limit that is set on pest")
}

/// At least the depth of the brackets. After a quote, a closing one may be part of a string.
fn nesting_bound(source: &str) -> usize {
    let (mut depth, mut deepest, mut quoted) = (0usize, 0, false);
    for byte in source.bytes() {
        match byte {
            b'(' | b'[' | b'{' => {
                depth += 1;
                deepest = deepest.max(depth);
            }
            b')' | b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            b'\'' => quoted = true,
            _ => {}
        }
    }
    deepest
}

/// The grammar recurses on brackets, so their depth is settled before it runs.
fn check_nesting(source: &str, limit: usize) -> Result<(), Diagnostic> {
    let mut depth = 0usize;
    for token in run(Rule::tokens, source, 0).map_err(|_| gave_up())? {
        match token.as_rule() {
            Rule::open if depth == limit => return Err(too_deep(span_of(&token), limit)),
            Rule::open => depth += 1,
            Rule::close => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// What surrounds the place where the grammar stopped.
#[derive(Default)]
struct Surroundings<'s> {
    previous: Option<&'s str>,
    found: Option<Pair<'s, Rule>>,
    open: Vec<&'s str>,
}

fn surroundings(source: &str, at: usize) -> Surroundings<'_> {
    let mut around = Surroundings::default();
    for token in run(Rule::tokens, source, 0).into_iter().flatten() {
        if token.as_span().end() > at {
            around.found = Some(token);
            break;
        }
        match token.as_rule() {
            Rule::open => around.open.push(token.as_str()),
            Rule::close => drop(around.open.pop()),
            _ => {}
        }
        around.previous = Some(token.as_str());
    }
    around
}

fn explain(source: &str, at: usize, attempts: &[Rule]) -> Diagnostic {
    let Surroundings { previous, found, open } = surroundings(source, at);
    let span = found.as_ref().map_or(Span::new(source.len(), source.len()), span_of);
    let error = |message: String| Diagnostic::error(Code::Syntax, span, message);
    let text = found.as_ref().map_or("", Pair::as_str);
    let shown = Printable(text);
    let wants_operand = !attempts.contains(&Rule::operator);

    match found.as_ref().map(Pair::as_rule) {
        Some(Rule::other) if text.starts_with('\'') => {
            let help =
                if text.contains('\\') { "a backslash shields the next two bytes" } else { "add a `'`" };
            return error("this string is never closed".into()).with_help(help);
        }
        Some(Rule::other) if text == "\"" => {
            return error("unexpected `\"`".into()).with_help("strings take single quotes");
        }
        Some(Rule::word) if text.to_ascii_lowercase().starts_with("return") => {
            return error("`return` can only begin a statement".into()).with_help("write `{ return ...; }`");
        }
        Some(Rule::word) if span.range().start < at => {
            return error(format!("`{shown}` is not a number or a name"));
        }
        Some(Rule::word) if wants_operand => {
            let help = match &*text.to_ascii_lowercase() {
                "if" | "else" => "write `condition ? { ... } : { ... };`",
                "for" | "while" => "write `loop(count, { ... });`",
                _ => "a name is a prefix, a dot and an identifier, as in `v.speed`",
            };
            return error(format!("`{shown}` is not a Molang word")).with_help(help);
        }
        Some(Rule::close) if open.is_empty() => return error(format!("this `{text}` closes nothing")),
        _ => {}
    }

    let expected = match (previous, open.last()) {
        (Some(word), _) if attempts == [Rule::arguments] => format!("`(` after `{}`", Printable(word)),
        (Some(";"), None) => "a statement".to_owned(),
        (Some(";"), Some(&"(")) => "a statement or `)`".to_owned(),
        (Some(";"), Some(_)) => "a statement or `}`".to_owned(),
        (Some(previous), _) if wants_operand => format!("an operand after `{}`", Printable(previous)),
        (None, _) => "an operand".to_owned(),
        _ if attempts.contains(&Rule::comma) => "an operator, `,` or `)`".to_owned(),
        (_, Some(&"(")) => "an operator or `)`".to_owned(),
        (_, Some(&"[")) => "an operator or `]`".to_owned(),
        (_, Some(_)) => "an operator, `;` or `}`".to_owned(),
        (_, None) => "an operator or `;`".to_owned(),
    };
    let mismatch = error(format!("expected {expected}, found `{shown}`"));
    match (previous, text) {
        (_, "") => error(format!("expected {expected}")),
        (Some("/"), "/" | "*") => error("Molang has no comments".into()),
        (Some("("), ")") => mismatch.with_help("empty brackets are never valid, even after a query"),
        (Some("+" | "-" | "*" | "/"), "=") | (Some("+"), "+") => {
            mismatch.with_help("write the assignment out, as in `v.a = v.a + 1;`")
        }
        (_, "&" | "|") => mismatch.suggesting(Some(text.repeat(2))),
        (_, "^") => mismatch.with_help("for a power, use `math.pow(a, b)`"),
        _ => mismatch,
    }
}
