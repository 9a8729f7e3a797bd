//! Finds values that a final `;` throws away.

use super::{Lint, sign::number};
use crate::{
    pack::ProblemCode,
    syntax::{Binding, Builtin, Kind, NodeId, Tree},
};

/// Checks a script whose value is used.
pub(super) fn check(lint: &mut Lint<'_>) {
    let tree = lint.tree;
    let Kind::Block { statements, yields_last: false } = tree[tree.root()].kind else { return };
    let Some((&last, earlier)) = tree.list(statements).split_last() else { return };
    let has_returned = earlier.iter().any(|&statement| matches!(tree[statement].kind, Kind::Return(_)));
    if !has_returned && is_only_a_value(tree, last) && number(tree, last) != Some(0.0) {
        let help = if earlier.is_empty() { "remove the `;`" } else { "put `return` before it" };
        let message = "the `;` throws this value away, so the result is 0";
        lint.warn(ProblemCode::LostValue, last, message, help);
    }
}

/// Whether a statement can only have been written for its value.
fn is_only_a_value(tree: &Tree<'_>, statement: NodeId) -> bool {
    let mut pending = vec![statement];
    while let Some(id) = pending.pop() {
        match tree[tree.peel(id)].kind {
            Kind::Conditional { then, otherwise, .. } => pending.extend([then].into_iter().chain(otherwise)),
            Kind::Coalesce(_, right) | Kind::Binary(_, _, right) => pending.push(right),
            Kind::Query(query) if query.binding == Binding::Builtin(Builtin::Log) => return false,
            Kind::Assign { .. } | Kind::Block { .. } | Kind::Loop { .. } | Kind::ForEach { .. } => {
                return false;
            }
            Kind::Return(_) | Kind::Break | Kind::Continue => return false,
            _ => {}
        }
    }
    true
}
