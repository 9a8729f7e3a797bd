//! Finds the assignments that a script reaches only if the variable has a value already.

use hashbrown::HashSet;

use crate::{
    runtime::literal,
    syntax::{BinaryOp, Kind, NodeId, Scope, Tree},
};

/// The assignments that cannot give a first value, as the variable is always read on the way to them: `v.n = v.n + 1`,
/// or the second of `v.step = q.life_time - v.last; v.last = q.life_time;`.
pub(super) fn late_writes(tree: &Tree<'_>) -> HashSet<NodeId> {
    let variable = |id: NodeId| match tree[tree.peel(id)].kind {
        Kind::Variable { scope: Scope::Variable, path } => Some(tree.name(path)),
        _ => None,
    };
    let assignment = |id: NodeId| match tree[id].kind {
        Kind::Assign { target, value } => Some((variable(target)?, value)),
        _ => None,
    };
    let mut late = HashSet::new();
    let (mut read, mut statements) = (
        HashSet::new(),
        match tree[tree.root()].kind {
            Kind::Block { statements, .. } => tree.list(statements),
            _ => &[],
        },
    );
    // A node comes after its children, and so after all that runs before it.
    for id in tree.ids() {
        if let Some((written, value)) = assignment(id)
            && (read.contains(written)
                || always_evaluated(tree, value).any(|id| variable(id) == Some(written)))
        {
            late.insert(id);
        }
        // Nothing follows the last statement.
        if let [statement, rest @ ..] = statements
            && *statement == id
            && !rest.is_empty()
        {
            let value = if let Kind::Assign { value, .. } = tree[id].kind { value } else { id };
            read.extend(always_evaluated(tree, value).filter_map(variable));
            statements = rest;
        }
    }
    late
}

/// Nodes of an expression that are evaluated whenever it is, and where an unset read ends the script.
fn always_evaluated(tree: &Tree<'_>, root: NodeId) -> impl Iterator<Item = NodeId> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        let id = tree.peel(pending.pop()?);
        match &tree[id].kind {
            Kind::Binary(BinaryOp::And | BinaryOp::Or, first, _)
            | Kind::Conditional { condition: first, .. } => {
                pending.push(*first);
            }
            // A divisor of 0 spares what it divides.
            Kind::Binary(BinaryOp::Divide, _, divisor) if literal(tree, *divisor).is_none() => {
                pending.push(*divisor)
            }
            kind @ (Kind::Binary(..) | Kind::Math(..) | Kind::Negate(_) | Kind::Not(_)) => {
                tree.for_each_child(kind, |child| pending.push(child));
            }
            _ => {}
        }
        Some(id)
    })
}
