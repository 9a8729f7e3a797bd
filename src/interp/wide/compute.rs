//! The steps that compute or check.

use super::columns::{Columns, HALF, Lanes, Source, WIDE, for_lanes};
use crate::backend::Bailed;
use crate::ir::plan::{Action, Column, Step};
use crate::ir::{Op, element, evaluate_with};
use crate::math::{self, Library, Scalar};
use crate::runtime::{GROUP, Word};

const NONE: Word = Word::ZERO;

#[inline(always)]
fn apply(op: Op, args: [Word; 3]) -> Word {
    evaluate_with(Word::mask(true), op, |position| args[position]).unwrap_or_default()
}

#[inline(always)]
fn number(value: f32) -> Word {
    Word(value.to_bits())
}

/// See [`Width::compute`](super::Width::compute).
#[inline(always)]
pub(super) fn run(steps: &[Step], columns: &Columns<'_>) -> Result<usize, Bailed> {
    let len = columns.window.end - columns.window.start;
    for (at, step) in steps.iter().enumerate() {
        let [a, b, ..] = step.args;
        let fails = match (step.action, columns.get(step.to), columns.get(a)) {
            (Action::Compute(op), Ok(to), a) => {
                compute(op, step, to, a, columns);
                false
            }
            (Action::ExpectNumber, _, Ok(a)) => for_lanes::<WIDE>(
                len,
                None,
                (a, NONE, NONE),
                #[inline(always)]
                |args| (NONE, apply(Op::IsNan, args).0),
            ),
            (Action::Bail, _, a) => for_lanes::<WIDE>(
                len,
                None,
                (a, columns.get(b), NONE),
                #[inline(always)]
                |[a, b, _]| (NONE, a.0 & b.0),
            ),
            _ => return Ok(at),
        };
        if fails {
            return Err(Bailed);
        }
    }
    Ok(steps.len())
}

#[inline(always)]
fn compute(op: Op, step: &Step, to: Lanes<'_>, a: Result<Lanes<'_>, Word>, columns: &Columns<'_>) {
    // Macros, so that each loop is compiled for one operation, and one kind of operands.
    macro_rules! each {
        ($sources:expr, |$args:pat_param| $result:expr, $rare:expr) => {
            each!(WIDE; $sources, |$args| $result, $rare)
        };
        ($lanes:ident; $sources:expr, |$args:pat_param| $result:expr, $rare:expr) => {
            for_lanes::<$lanes>(
                to.len(),
                Some(to),
                $sources,
                #[inline(always)]
                |$args| ($result, Word::mask($rare).0),
            )
        };
        ($op:expr, $sources:expr) => {{
            each!($sources, |args| apply($op, args), false);
        }};
    }
    macro_rules! unary {
        ($op:expr) => {
            match a {
                Ok(a) => each!($op, (a, NONE, NONE)),
                Err(a) => each!(Op::Copy, (apply($op, [a, NONE, NONE]), NONE, NONE)),
            }
        };
    }
    macro_rules! binary {
        ($op:expr) => {
            match (a, columns.get(step.args[1])) {
                (Ok(a), Ok(b)) => each!($op, (a, b, NONE)),
                (Ok(a), Err(b)) => each!($op, (a, b, NONE)),
                (Err(a), Ok(b)) => each!($op, (a, b, NONE)),
                (Err(_), Err(_)) => lane_by_lane(op, step, columns, None),
            }
        };
    }
    macro_rules! sine {
        ($a:expr, $cosine:expr) => {{
            // Two short loops keep more lanes in flight than one long one.
            let is_rare = each!(
                ($a, NONE, NONE),
                |[a, ..]| number(math::reduce_angle(&mut Scalar, a.float(), $cosine)),
                math::angle_is_large(&mut Scalar, a.float())
            );
            each!((to, NONE, NONE), |[u, ..]| number(math::sine_of_quarters(&mut Scalar, u.float())), false);
            if is_rare {
                lane_by_lane(op, step, columns, Some(step.args[3]));
            }
        }};
    }

    match (op, a) {
        (Op::Mul, _) => binary!(Op::Mul),
        (Op::Add, _) => binary!(Op::Add),
        (Op::Sub, _) => binary!(Op::Sub),
        (Op::Div, _) => binary!(Op::Div),
        (Op::Min, _) => binary!(Op::Min),
        (Op::Max, _) => binary!(Op::Max),
        (Op::CopySign, _) => binary!(Op::CopySign),
        (Op::Less, _) => binary!(Op::Less),
        (Op::LessOrEqual, _) => binary!(Op::LessOrEqual),
        (Op::Equal, _) => binary!(Op::Equal),
        (Op::NotEqual, _) => binary!(Op::NotEqual),
        (Op::SameBits, _) => binary!(Op::SameBits),
        (Op::And, _) => binary!(Op::And),
        (Op::Or, _) => binary!(Op::Or),
        (Op::AndNot, _) => binary!(Op::AndNot),
        (Op::Debit(steps), _) => binary!(Op::Debit(steps)),
        (Op::Copy, _) => unary!(Op::Copy),
        (Op::Neg, _) => unary!(Op::Neg),
        (Op::Abs, _) => unary!(Op::Abs),
        (Op::Sqrt, _) => unary!(Op::Sqrt),
        (Op::Floor, _) => unary!(Op::Floor),
        (Op::Ceil, _) => unary!(Op::Ceil),
        (Op::Trunc, _) => unary!(Op::Trunc),
        (Op::Exp, Ok(a)) => _ = each!(HALF; (a, NONE, NONE), |args| apply(Op::Exp, args), false),
        (Op::IsNan, _) => unary!(Op::IsNan),
        (Op::Not, _) => unary!(Op::Not),
        (Op::FromBool, _) => unary!(Op::FromBool),
        (Op::NextRandom, _) => unary!(Op::NextRandom),
        (Op::RandomUnit, _) => unary!(Op::RandomUnit),
        (Op::IsOverdrawn, _) => unary!(Op::IsOverdrawn),
        (Op::Has(tag), Ok(a)) => {
            let (mask, bits) = tag.mask_and_bits();
            each!((a, NONE, NONE), |[a, ..]| Word::mask(a.0 & mask == bits), false);
        }
        (Op::Select, Ok(mask)) => match (columns.get(step.args[1]), columns.get(step.args[2])) {
            (Ok(yes), Ok(no)) => each!(Op::Select, (mask, yes, no)),
            (Ok(yes), Err(no)) => each!(Op::Select, (mask, yes, no)),
            (Err(yes), Ok(no)) => each!(Op::Select, (mask, yes, no)),
            (Err(yes), Err(no)) => each!(Op::Select, (mask, yes, no)),
        },
        (Op::Sin, Ok(a)) => sine!(a, false),
        (Op::Cos, Ok(a)) => sine!(a, true),
        (Op::Mod, Ok(a)) => {
            let is_rare = each!(
                HALF; (a, columns.get(step.args[1]), NONE),
                |[a, b, _]| number(math::remainder(&mut Scalar, a.float(), b.float())),
                math::quotient_is_large(&mut Scalar, a.float(), b.float(), None)
            );
            if is_rare {
                lane_by_lane(op, step, columns, Some(step.args[3]));
            }
        }
        (Op::Library(Library::PowerOf), Err(base))
            if let Some(log2) = math::exponential_base(base.float()) =>
        {
            let exponent = columns.get(step.args[1]);
            each!(
                HALF; (exponent, NONE, NONE),
                |[x, ..]| number(math::exponential(&mut Scalar, x.float(), log2)),
                false
            );
        }
        (Op::Lookup(table), Ok(index)) => {
            let table = &*columns.tables[table.index()];
            each!((index, NONE, NONE), |[index, ..]| element(table, index), false);
        }
        (Op::Library(library), _) => call_library(library, step, columns),
        _ => lane_by_lane(op, step, columns, None),
    }
}

/// For functions that have no vector form.
#[inline(never)]
fn call_library(library: Library, step: &Step, columns: &Columns<'_>) {
    let [a, b, _, mask] = step.args.map(|arg| columns.get(arg));
    for (lane, to) in columns.get(step.to).unwrap_or_default().iter().enumerate() {
        let [[a], [b], [mask]] = [a.load(lane), b.load(lane), mask.load(lane)];
        to.set(if mask == Word::ZERO { mask } else { number(library.function()(a.float(), b.float())) });
    }
}

/// Computes any step in the lanes of `mask`, or in all. It is out of line so that there is one copy.
#[inline(never)]
fn lane_by_lane(op: Op, step: &Step, columns: &Columns<'_>, mask: Option<Column>) {
    let [a, b, c, mask] =
        [step.args[0], step.args[1], step.args[2], mask.unwrap_or(Column::Constant(Word::ONE))]
            .map(|arg| columns.get(arg));
    for (lane, to) in columns.get(step.to).unwrap_or_default().iter().enumerate() {
        let [[a], [b], [c], [mask]] = [a.load(lane), b.load(lane), c.load(lane), mask.load(lane)];
        match op {
            _ if mask == Word::ZERO => {}
            Op::Lookup(table) => to.set(element(&columns.tables[table.index()], a)),
            _ => to.set(apply(op, [a, b, c])),
        }
    }
}

/// [`run`] for a window of one lane, in which entities take turns. A speculative function has none.
pub(super) fn run_one_lane(steps: &[Step], columns: &Columns<'_>) -> Result<usize, Bailed> {
    for (at, step) in steps.iter().enumerate() {
        let Action::Compute(op) = step.action else { return Ok(at) };
        lane_by_lane(op, step, columns, None);
    }
    Ok(steps.len())
}

/// See [`Width::prepare_call`](super::Width::prepare_call).
#[inline(always)]
pub(super) fn prepare_call(step: &Step, columns: &Columns<'_>) -> u128 {
    let [condition, mask, default] =
        [columns.get(step.args[0]), columns.get(step.args[1]), columns.get(step.args[2])];
    let (to, window) = (columns.get(step.to).ok(), columns.window.clone());
    let is_called = |lane| {
        let [[condition], [mask]] = [condition.load(lane), mask.load(lane)];
        u128::from(condition.0 & mask.0 != 0)
    };
    let is_any = match to {
        _ if window.len() < GROUP => {
            to.inspect(|to| to[0].set(columns.word(step.args[2], 0)));
            true
        }
        Some(_) => for_lanes::<WIDE>(
            window.len(),
            to,
            (condition, mask, default),
            #[inline(always)]
            |[a, b, c]| (c, a.0 & b.0),
        ),
        None => for_lanes::<WIDE>(
            window.len(),
            None,
            (condition, mask, NONE),
            #[inline(always)]
            |[a, b, _]| (NONE, a.0 & b.0),
        ),
    };
    if is_any {
        (0..window.len()).rev().fold(0, |bits, lane| bits << 1 | is_called(lane)) << window.start
    } else {
        0
    }
}
