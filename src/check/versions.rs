//! Finds expressions whose meaning would change with a newer `min_engine_version`.

use hashbrown::{HashMap, HashSet};

use super::{
    Lint,
    sign::{Sign, signs},
};
use crate::{
    Limits, Version,
    pack::ProblemCode,
    syntax::{self, BinaryOp, Kind, Language, NodeId},
};

/// Nodes in the largest expression whose two groupings a message spells out.
const LARGEST_SHOWN: u32 = 24;

pub(super) fn check(lint: &mut Lint<'_>, limits: &Limits) {
    if lint.tree.language.version < Version::C_PRECEDENCE {
        grouping(lint, limits);
    }
    if lint.tree.language.version < Version::SIGNED_DIVISOR {
        divisors(lint);
    }
}

/// An operator is regrouped if the newer tree has a node for its text, but none for an operand's.
fn grouping(lint: &mut Lint<'_>, limits: &Limits) {
    let old = lint.tree;
    let new = match syntax::parse(old.source, Language::default(), limits.depth, &mut Vec::new()) {
        Ok(new) => new,
        Err(error) => {
            let message = format!("a newer `min_engine_version` makes this an error: {}", error.message());
            return lint.warn(
                ProblemCode::VersionSyntax,
                old.root(),
                &message,
                "fix it before raising the version",
            );
        }
    };
    // Of nodes with one span, the innermost stays.
    let twins: HashMap<_, NodeId> = new.ids().rev().map(|id| (new[id].span.range(), id)).collect();
    for id in old.ids() {
        let Some(&twin) = twins.get(&old[id].span.range()) else { continue };
        let mut since = None;
        old.for_each_child(&old[id].kind, |child| match old[child].kind {
            _ if twins.contains_key(&old[child].span.range()) => {}
            Kind::Conditional { .. } if old.language.version < Version::RIGHT_CONDITIONALS => {
                since = Some(Version::RIGHT_CONDITIONALS);
            }
            _ => since = since.or(Some(Version::C_PRECEDENCE)),
        });
        let Some(since) = since else { continue };
        let message = if old[id].size <= LARGEST_SHOWN {
            let (now, later) = (old.grouping_of(id), new.grouping_of(twin));
            format!("this groups as `{now}`, but from `min_engine_version` {since} as `{later}`")
        } else {
            format!("this groups differently from `min_engine_version` {since}")
        };
        lint.warn(ProblemCode::VersionGrouping, id, &message, "add parentheses to say which is meant");
    }
}

fn divisors(lint: &mut Lint<'_>) {
    let tree = lint.tree;
    let mut known = None;
    // An author who works out a divisor in the same script knows its sign.
    let name = |id: NodeId| {
        if let Kind::Variable { path, .. } = tree[tree.peel(id)].kind { Some(tree.name(path)) } else { None }
    };
    let targets = tree
        .nodes
        .iter()
        .filter_map(|node| if let Kind::Assign { target, .. } = node.kind { name(target) } else { None });
    let assigned = HashSet::<_>::from_iter(targets);
    for node in &tree.nodes {
        if let Kind::Binary(BinaryOp::Divide, _, divisor) = node.kind
            && !tree[divisor].constant
            && name(divisor).is_none_or(|name| !assigned.contains(name))
            && known.get_or_insert_with(|| signs(tree))[divisor.index()] == Sign::Unknown
        {
            let since = Version::SIGNED_DIVISOR;
            let message = format!(
                "if this divisor is negative its sign is dropped, but from `min_engine_version` {since} it is kept"
            );
            lint.warn(
                ProblemCode::VersionDivision,
                divisor,
                &message,
                "wrap it in `math.abs` to keep today's result",
            );
        }
    }
}
