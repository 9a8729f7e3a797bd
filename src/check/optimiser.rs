//! Finds the forms that the game's optimiser computes wrongly. This engine computes them as
//! written, so a pack that uses one looks different in the game.

use hashbrown::HashMap;

use super::{
    Lint,
    sign::{Sign, number, signs},
};
use crate::{
    pack::{ProblemCode, problem::Quoted},
    syntax::{BinaryOp, Kind, MathFunction, NodeId, SideEffect, Tree},
};

/// Nodes in the largest operand that is compared with others. It keeps nested sums linear.
const LARGEST_COMPARED: u32 = 64;

/// The share of a literal's value whose loss is worth a warning.
const NOTICEABLE_LOSS: f64 = 1e-3;

const KEEP_APART: &str = "assign it to a `temp.` variable first, and add to that";

pub(super) fn check(lint: &mut Lint<'_>) {
    let tree = lint.tree;
    let mut known = None;
    let mut sign = |id: NodeId| known.get_or_insert_with(|| signs(tree))[id.index()];
    let mut is_summed = vec![false; tree.nodes.len()];
    for id in tree.ids().rev() {
        match tree[id].kind {
            Kind::Number(number) => literal(lint, id, number),
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                [left, right].into_iter().for_each(|operand| nested_logic(lint, op, operand));
            }
            Kind::Binary(BinaryOp::Add | BinaryOp::Subtract, ..) if !tree[id].constant => {
                constant_added(lint, id, &mut sign);
                if !is_summed[id.index()] {
                    let terms = terms(tree, id, &mut is_summed);
                    cancelling(lint, &terms);
                    near_twins(lint, &terms);
                }
            }
            _ => {}
        }
    }
}

/// The `x` of `x + k`, `k + x`, `x - k` or `k - x`, where only `k` is constant and it is not 0.
fn beside_constant(tree: &Tree<'_>, sum: NodeId) -> Option<NodeId> {
    let Kind::Binary(BinaryOp::Add | BinaryOp::Subtract, a, b) = tree[tree.peel(sum)].kind else {
        return None;
    };
    let (other, constant) = if tree[a].constant { (b, a) } else { (a, b) };
    (tree[constant].constant && !tree[other].constant && number(tree, constant) != Some(0.0))
        .then(|| tree.peel(other))
}

fn constant_added(lint: &mut Lint<'_>, sum: NodeId, sign: &mut dyn FnMut(NodeId) -> Sign) {
    let tree = lint.tree;
    let Some(other) = beside_constant(tree, sum) else { return };
    match tree[other].kind {
        Kind::Math(MathFunction::Sign, args) if tree.list(args).iter().any(|&x| sign(x) == Sign::Unknown) => {
            let message = "for a negative argument, the game also negates the constant added to `math.sign`";
            lint.warn(
                ProblemCode::OptimiserSign,
                sum,
                message,
                "write `(x < 0 ? -1 : 1)` for `math.sign(x)`",
            );
        }
        Kind::Binary(BinaryOp::Divide, _, divisor)
            if !tree[divisor].constant && sign(divisor) != Sign::Positive =>
        {
            let message = "if the divisor is 0, the game gives 0 for this whole sum and loses the constant";
            lint.warn(
                ProblemCode::OptimiserDivision,
                sum,
                message,
                "assign the quotient to a `temp.` variable first",
            );
        }
        _ => {}
    }
}

fn nested_logic(lint: &mut Lint<'_>, op: BinaryOp, operand: NodeId) {
    let inner = beside_constant(lint.tree, operand).map(|inner| lint.tree[inner].kind);
    if matches!(inner, Some(Kind::Binary(inner, ..)) if inner == op) {
        let message = format!("the game loses a constant added to an `{0}` inside another `{0}`", op.token());
        lint.warn(ProblemCode::OptimiserLogic, operand, &message, KEEP_APART);
    }
}

/// An operand of a chain of `+` and `-`.
#[derive(Clone, Copy)]
struct Term {
    node: NodeId,
    is_negated: bool,
    /// A constant is added to this term alone.
    has_offset: bool,
}

/// The terms of a sum in source order, looking through brackets and signs.
fn terms(tree: &Tree<'_>, sum: NodeId, is_summed: &mut [bool]) -> Vec<Term> {
    let mut found = Vec::new();
    let mut pending = vec![Term { node: sum, is_negated: false, has_offset: false }];
    while let Some(term) = pending.pop() {
        let node = tree.peel(term.node);
        match tree[node].kind {
            Kind::Negate(node) => pending.push(Term { node, is_negated: !term.is_negated, ..term }),
            Kind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right) => {
                is_summed[node.index()] = true;
                let has_offset = beside_constant(tree, node).is_some();
                let is_negated = term.is_negated != (op == BinaryOp::Subtract);
                pending.push(Term { node: right, is_negated, has_offset });
                pending.push(Term { node: left, has_offset, ..term });
            }
            _ => found.push(Term { node, ..term }),
        }
    }
    found
}

fn cancelling(lint: &mut Lint<'_>, terms: &[Term]) {
    let tree = lint.tree;
    let mut totals = HashMap::new();
    for term in terms {
        if let Kind::Variable { scope, path } = tree[term.node].kind {
            let (count, has_offset, last) =
                totals.entry((scope.prefix(), tree.name(path))).or_insert((0, false, term.node));
            *count += if term.is_negated { -1 } else { 1 };
            *has_offset |= term.has_offset;
            *last = term.node;
        }
    }
    // Where nothing but constants is left, it does not matter which term they were added to.
    let is_constant = |term: &&Term| tree[term.node].constant;
    let is_variable = |term: &Term| matches!(tree[term.node].kind, Kind::Variable { .. });
    let leaves_constant = totals.values().all(|total| total.0 == 0)
        && terms.iter().filter(|term| !is_constant(term)).all(is_variable)
        && terms.iter().filter(is_constant).any(|term| number(tree, term.node) != Some(0.0));
    let last_of_all =
        totals.values().map(|total| total.2).max_by_key(|last| last.index()).filter(|_| leaves_constant);
    for (_, _, last) in totals
        .into_values()
        .filter(|&(count, has_offset, last)| count == 0 && (has_offset || Some(last) == last_of_all))
    {
        let name = Quoted(tree.name(tree[last].span));
        let message = format!("{name} cancels out, and the game drops the constant added to it as well");
        lint.warn(ProblemCode::OptimiserCancel, last, &message, "remove both uses of the variable");
    }
}

/// Finds terms that differ only in the constant of a comparison, `min`, `max` or `pow`.
fn near_twins(lint: &mut Lint<'_>, terms: &[Term]) {
    use {BinaryOp::*, MathFunction::*};
    let tree = lint.tree;
    let mut first_constants = HashMap::new();
    for term in terms.iter().filter(|term| tree[term.node].size <= LARGEST_COMPARED) {
        let (operation, a, b) = match tree[term.node].kind {
            Kind::Binary(op, a, b) if op.is_ordering() || matches!(op, Equal | NotEqual) => {
                (op.token(), a, b)
            }
            Kind::Math(function, args) => match (function, tree.list(args)) {
                (Min, &[a, b]) => ("min", a, b),
                (Max, &[a, b]) => ("max", a, b),
                (Pow, &[a, b]) => ("pow", a, b),
                _ => continue,
            },
            _ => continue,
        };
        if tree[a].constant == tree[b].constant || tree[term.node].effect == SideEffect::External {
            continue;
        }
        let (other, constant) = if tree[a].constant { (b, a) } else { (a, b) };
        let constant = number(tree, constant).map_or_else(|| tree.grouping_of(constant), |k| k.to_string());
        let other = tree.grouping_of(other).replace("variable.", "v.").replace("query.", "q.");
        let key = (operation, other, tree[a].constant, term.is_negated);
        if *first_constants.entry(key).or_insert_with(|| constant.clone()) != constant {
            let message =
                "an earlier term differs from this one only in its constant, so the game adds that one twice";
            lint.warn(ProblemCode::OptimiserTerms, term.node, message, KEEP_APART);
        }
    }
}

fn literal(lint: &mut Lint<'_>, id: NodeId, number: f32) {
    const KEPT_DECIMALS: usize = 8;
    let text = lint.tree.name(lint.tree[id].span);
    let digits = text.split(['e', 'f']).next().unwrap_or_default();
    let Some(value) = Some(digits)
        .filter(|digits| digits.len() > KEPT_DECIMALS)
        .and_then(|digits| digits.parse::<f64>().ok())
    else {
        return;
    };
    let kept = digits.find('.').and_then(|dot| digits.get(..dot + 1 + KEPT_DECIMALS)).unwrap_or(digits);
    let message = if value.trunc() > f64::from(i32::MAX) {
        "the game wraps the whole part of a number at 32 bits"
    } else if kept.parse().is_ok_and(|kept: f64| value - kept > value * NOTICEABLE_LOSS) {
        "the game reads only eight decimals of a number"
    } else {
        return;
    };
    lint.warn(ProblemCode::OptimiserLiteral, id, message, &format!("write `{:e}`", number));
}
