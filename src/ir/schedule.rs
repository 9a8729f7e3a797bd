//! Orders a block's instructions so that costly ones stand side by side.
//!
//! One sine is a chain of some twenty dependent steps, so scalar code gains from interleaving
//! several. Vector code leaves them to a library, and gains from calling that less often.

use std::ops::Range;

use std::iter::repeat_n;

use smallvec::SmallVec;

use super::{Function, Op};
use crate::runtime::{Purity, Reach};

/// How many instructions ahead to look.
const LOOKAHEAD: usize = 160;

/// Visits `insts`, which hold no label or jump, in runs. A run is one instruction, or up to `most`
/// that are `wanted`, pure, and independent of each other. Instructions only ever move forward.
pub(crate) fn schedule(
    function: &Function,
    insts: Range<usize>,
    wanted: impl Fn(Op) -> bool,
    most: usize,
    mut visit: impl FnMut(&[usize]),
) {
    let mut done: SmallVec<bool, 64> = repeat_n(false, insts.len()).collect();
    for first in insts.clone() {
        if done[first - insts.start] {
            continue;
        }
        if !wanted(function.insts[first].op) {
            visit(&[first]);
            continue;
        }

        let (ahead, done) = (first + 1..insts.end.min(first + LOOKAHEAD), &mut done[first - insts.start..]);
        // By distance from `first`: whether an instruction could come before it.
        let (mut early, mut group) = ([false; LOOKAHEAD], SmallVec::<usize, 16>::from([first]));
        let mut memory_changed = false;
        for at in ahead {
            let (inst, routine) = (&function.insts[at], function.describe(function.insts[at].op));
            memory_changed |= matches!(inst.op, Op::Store(_) | Op::StoreLocal(_))
                || routine.is_some_and(|routine| routine.purity == Purity::Writes);
            let movable = match inst.op {
                Op::Load(_) | Op::LoadNumber(_) | Op::LoadLocal(_) => !memory_changed,
                op => {
                    op.is_pure()
                        || routine.is_some_and(|it| it.purity == Purity::Pure && it.reach == Reach::Nothing)
                }
            };
            let is_early = |value: super::ValueId| {
                value.index().checked_sub(first).is_none_or(|distance| early[distance])
            };
            let ready = movable && function.operands(inst).all(is_early);
            early[at - first] = done[at - first] || ready && !wanted(inst.op);
            if ready && !early[at - first] && group.len() < most {
                group.push(at);
            }
        }

        let (mut needed, last) = ([false; LOOKAHEAD], group[group.len() - 1]);
        group.iter().for_each(|&at| needed[at - first] = true);
        for at in (first..=last).rev().filter(|&at| !done[at - first]) {
            if needed[at - first] {
                let later = function
                    .operands(&function.insts[at])
                    .filter_map(|value| value.index().checked_sub(first));
                later.for_each(|distance| needed[distance] = true);
            }
        }
        for at in (first..=last).filter(|&at| needed[at - first]) {
            if !std::mem::replace(&mut done[at - first], true) && early[at - first] {
                visit(&[at]);
            }
        }
        visit(&group);
    }
}
