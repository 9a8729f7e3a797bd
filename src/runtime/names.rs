//! How the names that hosts write, and the queries that programs use, map to a layout's keys.

use std::borrow::Cow;
use std::fmt::Write;

use super::{SlotKind, Value};
use crate::syntax::{
    self, Code, CompileError, Diagnostic, Excerpt, Kind, Language, NodeId, Query, Scope, Span, Tree,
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

/// One spelling for each query and list of arguments: `position(0)`, or `ysm.bone('Leg')`. So
/// `q.mod.lean` and `mod.lean` are the same query.
pub(crate) fn input_key<'t>(tree: &'t Tree<'_>, query: &Query, args: &[Value]) -> Cow<'t, str> {
    let mut key = match tree.namespace(query) {
        "query" => Cow::Borrowed(tree.name(query.name)),
        namespace if namespace == tree.name(query.prefix) => tree.name(query.prefix.to(query.name)).into(),
        namespace => [namespace, tree.name(query.name)].join(".").into(),
    };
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
        let tree = syntax::parse(text, Language::default(), DEPTH, &mut Vec::new()).or_else(|error| {
            // Only Java mods call a dotted path.
            let mut warnings = Vec::new();
            let tree = syntax::parse(text, Language::JAVA, DEPTH, &mut warnings).ok();
            let is_call = |tree: &Tree<'_>| match tree[tree.root()].kind {
                Kind::Query(query) => tree.name(query.name).contains('.') && warnings.is_empty(),
                _ => false,
            };
            tree.filter(is_call).ok_or(error)
        })?;
        let variable = |kind, path| {
            let key = tree.name(path).to_owned();
            (key.matches('.').count() <= DEPTH).then_some(HostName { kind, key, args: Vec::new() })
        };
        let name = match tree[tree.root()].kind {
            Kind::This => variable(SlotKind::Engine, tree[tree.root()].span),
            Kind::Variable { scope: Scope::Variable, path } => variable(SlotKind::Variable, path),
            Kind::Variable { scope: Scope::Context, path } => variable(SlotKind::Context, path),
            Kind::Query(query) => query.joined().and_then(|query| {
                let args = literal_arguments(&tree, &query)?;
                Some(HostName { kind: SlotKind::Input, key: input_key(&tree, &query, &args).into(), args })
            }),
            _ => None,
        };
        name.ok_or_else(|| {
            let message = format!(
                "expected `this`, a `variable.` or `context.` name, or a query with literal arguments, found `{}`",
                Excerpt(text)
            );
            Diagnostic::error(Code::UnknownName, Span::new(0, text.len()), message).into()
        })
    }
}
