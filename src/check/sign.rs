//! What the source alone tells of a value's sign, so that lints keep quiet where it cannot matter.

use crate::{
    pack::game::matches_wildcard,
    syntax::{BinaryOp, Kind, MathFunction, NodeId, Scope, Tree},
};

/// From the least that is known to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    Unknown,
    NotNegative,
    Positive,
}

const POSITIVE_VARIABLES: &[&str] = &["particle_lifetime", "emitter_lifetime", "gliding_speed_value"];
const POSITIVE_QUERIES: &[&str] = &["max_health", "model_scale"];
const NOT_NEGATIVE_VARIABLES: &[&str] =
    &["particle_age", "emitter_age", "particle_random_*", "emitter_random_*"];
const NOT_NEGATIVE_QUERIES: &[&str] = &[
    "is_*",
    "has_*",
    "life_time",
    "delta_time",
    "state_time",
    "health",
    "variant",
    "ground_speed",
    "modified_move_speed",
    "distance_from_camera",
    "*max_dura*",
];

/// The value of a number literal, which may be negated or in brackets.
pub(super) fn number(tree: &Tree<'_>, id: NodeId) -> Option<f32> {
    match tree[tree.peel(id)].kind {
        Kind::Number(number) => Some(number),
        Kind::Negate(operand) => number(tree, operand).map(|number| -number),
        _ => None,
    }
}

/// The sign of each node, by its index.
pub(super) fn signs(tree: &Tree<'_>) -> Vec<Sign> {
    use {BinaryOp::*, MathFunction as Math, Sign::*};
    let listed = |name: &str, positive: &[&str], not_negative: &[&str]| {
        if positive.contains(&name) {
            Positive
        } else if not_negative.iter().any(|pattern| matches_wildcard(pattern, name)) {
            NotNegative
        } else {
            Unknown
        }
    };
    let mut signs: Vec<Sign> = Vec::with_capacity(tree.nodes.len());
    // The least that the script so far has assigned to each of its variables.
    let mut assigned = hashbrown::HashMap::new();
    for node in &tree.nodes {
        let of = |id: NodeId| signs[id.index()];
        if let Kind::Assign { target, value } = node.kind
            && let Kind::Variable { scope, path } = tree[tree.peel(target)].kind
        {
            let least = assigned.entry((scope.prefix(), tree.name(path))).or_insert(Positive);
            *least = of(value).min(*least);
        }
        signs.push(match node.kind {
            Kind::Variable { scope, path }
                if let Some(&sign) = assigned.get(&(scope.prefix(), tree.name(path))) =>
            {
                sign
            }
            Kind::Number(number) if number > 0.0 => Positive,
            Kind::Number(_) | Kind::Not(_) => NotNegative,
            Kind::Variable { scope: Scope::Variable, path } => {
                listed(tree.name(path), POSITIVE_VARIABLES, NOT_NEGATIVE_VARIABLES)
            }
            Kind::Query(query) => listed(tree.name(query.name), POSITIVE_QUERIES, NOT_NEGATIVE_QUERIES),
            Kind::Group { inner, .. } => of(inner),
            Kind::Binary(Add, a, b) if of(a).min(of(b)) > Unknown => of(a).max(of(b)),
            Kind::Binary(Add | Subtract | Remainder, ..) => Unknown,
            Kind::Binary(Multiply | Divide, a, b) => of(a).min(of(b)),
            Kind::Binary(..) => NotNegative,
            Kind::Conditional { then, otherwise, .. } => of(then).min(otherwise.map_or(NotNegative, of)),
            Kind::Math(function, args) => match (function, tree.list(args)) {
                (Math::Pi | Math::Exp, _) => Positive,
                (Math::Abs | Math::Sqrt, &[x]) => of(x).max(NotNegative),
                (Math::Pow, &[x, power]) if number(tree, power).is_some_and(|power| power % 2.0 == 0.0) => {
                    of(x).max(NotNegative)
                }
                (Math::Pow, &[x, _]) | (Math::Ceil, &[x]) => of(x),
                (Math::Floor | Math::Round | Math::Trunc, &[x]) => of(x).min(NotNegative),
                (Math::Max, &[a, b]) => of(a).max(of(b)),
                (Math::Min | Math::Random | Math::RandomInteger, &[a, b]) | (Math::Clamp, &[_, a, b]) => {
                    of(a).min(of(b))
                }
                _ => Unknown,
            },
            _ => Unknown,
        });
    }
    signs
}
