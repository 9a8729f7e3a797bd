//! The limit on names and string literals, which keeps the time of a step from depending on them.

use crate::syntax::*;

/// A name is measured without its prefix, so that `v.` and `variable.` are alike, and with its members.
pub(super) fn check(tree: &Tree<'_>, limit: usize, found: &mut Vec<Diagnostic>) {
    if tree.source.len() <= limit {
        return;
    }
    let len = |span: Span| span.range().len();
    for node in &tree.nodes {
        let (what, bytes) = match node.kind {
            Kind::String(text) => ("string", len(text)),
            Kind::Variable { path, .. } | Kind::Element { array: path, .. } => ("name", len(path)),
            Kind::Resource => {
                ("name", tree.name(node.span).split_once('.').map_or(0, |(_, name)| name.len()))
            }
            Kind::Query(Query { prefix, name, members, .. }) => {
                let dot = usize::from(!members.is_empty());
                ("name", len(prefix).max(len(name) + dot + len(members)))
            }
            _ => continue,
        };
        if bytes > limit {
            let message = format!("this {what} has {bytes} bytes, and the limit is {limit} (`name_bytes`)");
            found.push(Diagnostic::error(Code::Limit, node.span, message));
        }
    }
}
