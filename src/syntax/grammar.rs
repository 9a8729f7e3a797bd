//! Runs the pest grammar within the nesting limit, and words its failures in Molang's terms.

use std::borrow::Cow;

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};
use pest::iterators::Pairs;
use smallvec::SmallVec;

use super::{Code, Diagnostic, Dialect, Excerpt, Span};
use crate::stack;

/// Levels of brackets that take only a few kilobytes of stack, once the code is optimised.
const SHALLOW: usize = 4;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/molang.pest"]
struct Grammar;

/// A token or a pair of brackets, without the white space that the grammar takes along with it.
#[derive(Clone, Copy)]
pub(super) struct Token {
    pub rule: Rule,
    pub span: Span,
    /// The index of the first token after this one and all that is inside it.
    pub after: u32,
}

pub(super) fn too_deep(span: Span, limit: usize) -> Diagnostic {
    Diagnostic::error(Code::Limit, span, format!("the expression is more than {limit} levels deep"))
        .with_help("split it up with `temp.` variables")
}

/// The tokens of `source`, with each pair of brackets before its contents.
pub(super) fn recognise(
    source: &str,
    dialect: Dialect,
    depth_limit: usize,
) -> Result<Vec<Token>, Diagnostic> {
    let (rule, source) = match dialect {
        Dialect::Bedrock => (Rule::source, Cow::Borrowed(source)),
        Dialect::Java => (Rule::java_source, without_comments(source)?),
    };
    let source = &*source;
    let nesting = nesting_bound(source);
    if nesting > depth_limit {
        check_nesting(source, depth_limit)?;
    }
    run(rule, source, nesting.min(depth_limit)).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        match error.variant {
            ErrorVariant::ParsingError { positives, .. } => explain(source, dialect, at, &positives),
            ErrorVariant::CustomError { .. } => gave_up(),
        }
    })
}

/// `source` with spaces in place of its comments, so that every offset stays.
fn without_comments(source: &str) -> Result<Cow<'_, str>, Diagnostic> {
    let mut blanked = Cow::Borrowed(source);
    if source.contains("//") || source.contains("/*") {
        let tokens = run(Rule::comments, source, 0).map_err(|_| gave_up())?;
        for span in tokens.iter().filter(|token| token.rule == Rule::comment).map(|token| token.span.range())
        {
            blanked.to_mut().replace_range(span.clone(), &" ".repeat(span.len()));
        }
    }
    Ok(blanked)
}

/// Runs a rule that meets at most `nesting` levels of brackets.
///
/// Any crate of the host can turn on pest's stack guard, which wants 64 KB and takes every stack for
/// the thread's own. What it refuses is tried again where it can measure. Shallow sources start on the
/// caller's stack, since they fit any, and on an ordinary thread the guard accepts them there.
fn run(rule: Rule, source: &str, nesting: usize) -> Result<Vec<Token>, Box<Error<Rule>>> {
    let attempt = || Ok::<_, Box<Error<Rule>>>(flatten(Grammar::parse(rule, source)?, source));
    let fits_anywhere = nesting <= SHALLOW && !cfg!(debug_assertions);
    match if fits_anywhere { attempt() } else { stack::with_room(nesting, attempt) } {
        Err(error) if matches!(error.variant, ErrorVariant::CustomError { .. }) => {
            stack::on_new_stack(nesting, attempt)
        }
        outcome => outcome,
    }
}

fn flatten(pairs: Pairs<'_, Rule>, source: &str) -> Vec<Token> {
    let edges = pairs.tokens();
    let (mut tokens, mut open) = (Vec::with_capacity(edges.len() / 2), SmallVec::<usize, 16>::new());
    for edge in edges {
        match edge {
            pest::Token::Start { rule, pos } => {
                open.push(tokens.len());
                tokens.push(Token { rule, span: Span::new(pos.pos(), pos.pos()), after: 0 });
            }
            pest::Token::End { rule, pos } => {
                let after = tokens.len() as u32;
                let token = &mut tokens[open.pop().expect("pest ends only what it has started")];
                let text = &source.as_bytes()[token.span.start as usize..pos.pos()];
                token.span.end += if rule == Rule::other { text } else { text.trim_ascii_end() }.len() as u32;
                token.after = after;
            }
        }
    }
    tokens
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
        match token.rule {
            Rule::open if depth == limit => return Err(too_deep(token.span, limit)),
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
    found: Option<Token>,
    open: Vec<&'s str>,
}

fn surroundings(source: &str, at: usize) -> Surroundings<'_> {
    let mut around = Surroundings::default();
    for token in run(Rule::tokens, source, 0).into_iter().flatten() {
        if token.span.range().end > at {
            around.found = Some(token);
            break;
        }
        match token.rule {
            Rule::open => around.open.push(&source[token.span.range()]),
            Rule::close => drop(around.open.pop()),
            _ => {}
        }
        around.previous = Some(&source[token.span.range()]);
    }
    around
}

fn explain(source: &str, dialect: Dialect, at: usize, attempts: &[Rule]) -> Diagnostic {
    let Surroundings { previous, found, open } = surroundings(source, at);
    let span = found.map_or(Span::new(source.len(), source.len()), |token| token.span);
    let error = |message: String| Diagnostic::error(Code::Syntax, span, message);
    let text = &source[span.range()];
    let shown = Excerpt(text);
    let wants_operand = !attempts.contains(&Rule::operator);

    match found.map(|token| token.rule) {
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
            let word = text.to_ascii_lowercase();
            let function =
                super::MathFunction::nearest(&word).filter(|_| source[span.range().end..].starts_with('('));
            let function = function.map(|name| format!("did you mean `{name}`?"));
            let help = match &*word {
                "if" | "else" => "write `condition ? { ... } : { ... };`",
                "for" | "while" => "write `loop(count, { ... });`",
                _ => function.as_deref().unwrap_or(
                    "a name has a prefix, as in `v.speed`, and a string has quotes, as in `'calm'`",
                ),
            };
            return error(format!("`{shown}` is not a Molang word")).with_help(help);
        }
        Some(Rule::close) if open.is_empty() => return error(format!("this `{text}` closes nothing")),
        _ => {}
    }

    let expected = match (previous, open.last()) {
        (Some(word), _) if attempts == [Rule::arguments] => format!("`(` after `{}`", Excerpt(word)),
        (Some(";"), None) => "a statement".to_owned(),
        (Some(";"), Some(&"(")) => "a statement or `)`".to_owned(),
        (Some(";"), Some(_)) => "a statement or `}`".to_owned(),
        (Some(previous), _) if wants_operand => format!("an operand after `{}`", Excerpt(previous)),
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
        // It may look like a space, a quote or a minus sign.
        _ if !text.is_ascii() && text.chars().count() == 1 => {
            let advice = match text {
                "−" | "–" | "—" => "write `-`",
                "‘" | "’" | "“" | "”" => "write `'`",
                _ if text.trim().is_empty() => "write a plain space",
                _ => "Molang is ASCII outside its strings",
            };
            mismatch.with_help(format!("this is `{}`; {advice}", text.escape_unicode()))
        }
        _ if dialect == Dialect::Java => mismatch,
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
