//! How the names that hosts write, and the queries that programs use, map to a layout's keys.

use std::borrow::Cow;
use std::fmt::Write;

use super::{SlotKind, Value};
use crate::syntax::{
    self, Code, CompileError, Diagnostic, Kind, NodeId, Printable, Query, Scope, Span, Tree, Version,
};

/// The value of a number literal, which may be negated, or of a string literal.
pub(crate) fn literal(tree: &Tree<'_>, id: NodeId) -> Option<Value> {
    match tree[tree.peel(id)].kind {
        Kind::Number(number) => Some(Value::Number(number)),
        Kind::String(text) => Some(tree.source[text.range()].into()),
        Kind::Negate(inner) => match tree[tree.peel(inner)].kind {
            Kind::Number(number) => Some(Value::Number(0.0 - number)),
            _ => None,
        },
        _ => None,
    }
}

/// The arguments of a query, if all are number or string literals.
pub(crate) fn literal_arguments(tree: &Tree<'_>, query: &Query) -> Option<Vec<Value>> {
    tree.list(query.args).iter().map(|&arg| literal(tree, arg)).collect()
}

/// One spelling for each query and list of arguments: `position(0)`, or `ysm.bone('Leg')`.
pub(crate) fn input_key<'t>(tree: &'t Tree<'_>, query: &Query, args: &[Value]) -> Cow<'t, str> {
    let name = if tree.namespace(query) == "query" { query.name } else { query.prefix.to(query.name) };
    let mut key = Cow::Borrowed(tree.name(name));
    for (index, arg) in args.iter().enumerate() {
        let (before, after) =
            (if index == 0 { "(" } else { ", " }, if index + 1 == args.len() { ")" } else { "" });
        let _ = match arg {
            Value::String(text) => write!(key.to_mut(), "{before}'{text}'{after}"),
            _ => write!(key.to_mut(), "{before}{arg}{after}"),
        };
    }
    key
}

/// An [`input_key`], with `query.` put back unless it has a namespace of its own.
pub(crate) fn full_query_name(key: &str) -> String {
    let has_namespace = key.split('(').next().is_some_and(|name| name.contains('.'));
    [if has_namespace { "" } else { "query." }, key].concat()
}

/// A name that a host wrote, in any of Molang's spellings.
#[derive(Debug)]
pub(crate) struct HostName {
    pub kind: SlotKind,
    /// A dotted path, or an [`input_key`].
    pub key: String,
    pub args: Vec<Value>,
}

impl HostName {
    pub fn parse(text: &str) -> Result<HostName, CompileError> {
        const DEPTH: usize = 32;
        let tree = syntax::parse(text, Version::LATEST, DEPTH, &mut Vec::new())?;
        let variable = |kind, path| {
            let key = tree.name(path).to_owned();
            (key.matches('.').count() <= DEPTH).then_some(HostName { kind, key, args: Vec::new() })
        };
        let name = match tree[tree.root()].kind {
            Kind::This => variable(SlotKind::Engine, tree[tree.root()].span),
            Kind::Variable { scope: Scope::Variable, path } => variable(SlotKind::Variable, path),
            Kind::Variable { scope: Scope::Context, path } => variable(SlotKind::Context, path),
            Kind::Query(query) if query.members.is_empty() => literal_arguments(&tree, &query).map(|args| {
                HostName { kind: SlotKind::Input, key: input_key(&tree, &query, &args).into(), args }
            }),
            _ => None,
        };
        name.ok_or_else(|| {
            let message = format!(
                "expected `this`, a `variable.` or `context.` name, or a query with literal arguments, found `{}`",
                Printable(text)
            );
            Diagnostic::error(Code::UnknownName, Span::new(0, text.len()), message).into()
        })
    }
}
