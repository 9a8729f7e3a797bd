//! Finishes a function: drops dead code, and renumbers what is left.

use std::iter::repeat_n;

use smallvec::SmallVec;

use super::draft::Draft;
use super::*;
use crate::runtime::{Purity, SlotId};

/// Marks which instructions' values or effects matter, and which locals are loaded. One backward pass is
/// enough, because uses follow definitions; what a loop carries is simply taken to be live.
fn liveness(draft: &Draft, live: &mut [bool], loaded: &mut [bool]) {
    for inst in draft.insts.iter().filter(|_| draft.has_loop) {
        match inst.op {
            Op::LoadLocal(local) => loaded[local.index()] = true,
            Op::Jump(target) => live[draft.label_of(target).index()] = true,
            _ => {}
        }
    }
    for (at, inst) in draft.insts.iter().enumerate().rev() {
        live[at] = match inst.op {
            Op::Nop => false,
            Op::StoreLocal(local) => loaded[local.index()],
            Op::Call(site) => live[at] || draft.sites[site.index()].routine.describe().purity >= Purity::Acts,
            Op::LoadNumber(_) | Op::Spend(_) => true,
            _ => live[at] || inst.ty == Type::Void,
        };
        if !live[at] {
            continue;
        }
        let unused = inst.op.edge().filter(|edge| !live[draft.label_of(edge.0).index()]).map(|edge| edge.1);
        for (position, arg) in inst.args.iter().enumerate() {
            live[arg.value.index()] |= unused != Some(position);
        }
        match inst.op {
            Op::LoadLocal(local) => loaded[local.index()] = true,
            Op::Call(site) => {
                draft.sites[site.index()].args.iter().for_each(|arg| live[arg.value.index()] = true)
            }
            _ => {}
        }
    }
}

/// The new position of each kept item, 0 for the others, and how many are kept.
fn renumber(count: usize, kept: impl Fn(usize) -> bool) -> (SmallVec<u32, 32>, u32) {
    let (mut positions, mut next): (SmallVec<_, _>, _) = (repeat_n(0, count).collect(), 0);
    for (_, position) in positions.iter_mut().enumerate().filter(|&(at, _)| kept(at)) {
        (*position, next) = (next, next + 1);
    }
    (positions, next)
}

pub(super) fn compact(draft: Draft) -> Function {
    let mut flags: SmallVec<bool, 64> =
        repeat_n(draft.tier == Tier::Plain, draft.insts.len() + draft.local_count()).collect();
    let (live, loaded) = flags.split_at_mut(draft.insts.len());
    liveness(&draft, live, loaded);
    let kept = |at: usize| live[at] || draft.insts[at].op == Op::Label;
    let (positions, count) = renumber(draft.insts.len(), kept);
    let (local_positions, locals) = renumber(loaded.len(), |local| loaded[local]);
    let positions = &*positions;
    let operand = |old: Operand| Operand { value: ValueId(positions[old.value.index()]), ..old };
    let block = |old: BlockId| BlockId(positions[draft.label_of(old).index()]);

    let calls =
        draft.insts.iter().zip(&*live).filter(|(inst, live)| **live && matches!(inst.op, Op::Call(_)));
    let (mut insts, mut sites) = (Vec::with_capacity(count as usize), Vec::with_capacity(calls.count()));
    let (mut last_slot, mut width, mut boxed_outputs) = (SlotId::THIS, 0, false);
    for (_, old) in draft.insts.iter().enumerate().filter(|&(at, _)| kept(at)) {
        let mut inst =
            Inst { args: [operand(old.args[0]), operand(old.args[1]), operand(old.args[2])], ..*old };
        if let Some((_, passed)) = old.op.edge().filter(|edge| !live[draft.label_of(edge.0).index()]) {
            inst.args[passed] = Operand::ZERO;
        }
        match &mut inst.op {
            Op::Load(slot) | Op::LoadNumber(slot) | Op::Store(slot) => last_slot = last_slot.max(*slot),
            Op::LoadLocal(local) | Op::StoreLocal(local) => *local = LocalId(local_positions[local.index()]),
            Op::Jump(target) | Op::BranchIf(target) | Op::BranchUnless(target) => *target = block(*target),
            Op::Output(index) => {
                width = width.max(*index + 1);
                boxed_outputs |= draft.type_of(old.args[0]) == Type::Any;
            }
            Op::Call(id) => {
                let CallSite { routine, args } = &draft.sites[id.index()];
                *id = SiteId(sites.len() as u32);
                sites.push(CallSite {
                    routine: routine.clone(),
                    args: args.iter().copied().map(operand).collect(),
                });
            }
            _ => {}
        }
        insts.push(inst);
    }
    Function {
        is_speculative: false,
        budget: draft.first_budget.unwrap_or(0),
        insts: insts.into(),
        sites: sites.into(),
        tables: draft.tables.into(),
        locals,
        slots: last_slot.0 + 1,
        width,
        has_loop: draft.has_loop,
        boxed_outputs,
    }
}
