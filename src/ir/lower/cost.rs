//! What a pass of a loop takes from the budget.
//!
//! The price is read off the source, so that a spent budget stops every backend at the same point,
//! however the loop was optimised. Each node is priced at the slowest path that it can take: a sine
//! as if its angle were huge, and a variable as if it held a string.

use smallvec::SmallVec;

use crate::syntax::{BinaryOp, Binding, Builtin, Curve, Kind, MathFunction, NodeId, Tree};

/// Costs are in units of about two instructions of the interpreter. This many make a step.
const STEP: u32 = 8;

/// A call of a routine that looks at the heap.
const ROUTINE: u32 = 6;

pub(super) const DIE_ROLL_STEPS: u32 = 2;

/// The steps for evaluating a subtree once. Loops within it pay for their own passes.
pub(crate) fn steps(tree: &Tree<'_>, root: NodeId) -> u32 {
    let (mut total, mut unseen) = (0u32, SmallVec::<NodeId, 16>::from([root]));
    while let Some(id) = unseen.pop() {
        let kind = &tree[id].kind;
        total = total.saturating_add(own_cost(tree, kind));
        let body =
            if let Kind::Loop { body, .. } | Kind::ForEach { body, .. } = *kind { Some(body) } else { None };
        tree.for_each_child(kind, |child| unseen.extend((Some(child) != body).then_some(child)));
    }
    1 + total / STEP
}

/// Finding each member of a dotted path may take a search by name.
fn members(path: &str) -> u32 {
    path.split('.').filter(|name| !name.is_empty()).map(|name| 4 * ROUTINE + name.len() as u32 / 16).sum()
}

fn own_cost(tree: &Tree<'_>, kind: &Kind) -> u32 {
    match *kind {
        Kind::Number(_) | Kind::String(_) | Kind::Resource | Kind::Group { .. } | Kind::Block { .. } => 0,
        Kind::Not(_) | Kind::Negate(_) | Kind::Assign { .. } => 1,
        Kind::Break | Kind::Continue | Kind::Return(_) => 1,
        Kind::This => 2,
        Kind::Variable { path, .. } => {
            2 + tree.name(path).split_once('.').map_or(0, |(_, rest)| members(rest))
        }
        Kind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, ..) => 1,
        Kind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, ..) | Kind::Coalesce(..) => 2 * ROUTINE,
        Kind::Binary(BinaryOp::Remainder, ..) => math_cost(MathFunction::Mod),
        Kind::Binary(..) | Kind::Conditional { .. } => 4,
        Kind::Loop { .. } => 2 * STEP,
        Kind::Element { .. } | Kind::ForEach { .. } => 3 * ROUTINE,
        Kind::Arrow { member, .. } => 5 * ROUTINE + tree[member].span.range().len() as u32 / 32,
        Kind::Math(function, _) => math_cost(function),
        Kind::Query(query) => {
            let own = match query.binding {
                Binding::Input { keyed: false } => 3 * ROUTINE,
                Binding::Zero | Binding::Input { .. } | Binding::Supplied(_) => 2,
                Binding::Callback { .. } | Binding::Builtin(Builtin::CombineEntities) => 3 * ROUTINE,
                Binding::Builtin(_) => ROUTINE,
            };
            let argument = |&arg: &NodeId| match query.binding {
                Binding::Input { keyed: true } => 0,
                _ if tree.is_fixed(arg) => ROUTINE,
                // An unset read ends this argument alone, and is looked for among the reports.
                _ => 6 * ROUTINE,
            };
            own + members(tree.name(query.members)) + tree.list(query.args).iter().map(argument).sum::<u32>()
        }
    }
}

fn math_cost(function: MathFunction) -> u32 {
    use MathFunction::*;
    match function {
        Pi | E => 0,
        Abs | Ceil | Floor | Trunc | Min | Max | Sqrt | ToDegrees | ToRadians => 2,
        Round | Sign | CopySign | Clamp | Lerp | InverseLerp | HermiteBlend => 4,
        Random | RandomInteger | DieRoll | DieRollInteger => 12,
        Sin | Cos | Exp | Ln | Asin | Acos | Atan | Atan2 => 12,
        Pow | Mod | MinAngle | LerpRotate => 20,
        Ease(_, Curve::Elastic) => 40,
        Ease(..) => 20,
    }
}
