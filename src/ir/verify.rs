//! Checks all that the backends assume of a function. Debug builds check every function that is
//! built, and every build checks those that become machine code.

use std::ops::Deref;

use super::cfg::Cfg;
use super::*;
use crate::runtime::SlotId;

/// A function or a plan that has passed its checks. Machine code is made from nothing else.
#[derive(Debug)]
pub(crate) struct Verified<'a, T>(pub(super) &'a T);

impl<T> Deref for Verified<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

impl Function {
    pub fn verify(&self) -> Result<Verified<'_, Function>, String> {
        verify(self).map(|()| Verified(self))
    }
}

fn verify(function: &Function) -> Result<(), String> {
    let fail = |at: usize, problem: &str| Err(format!("instruction {at}: {problem}"));
    let insts = &function.insts;
    for at in 0..insts.len().max(1) {
        let starts_block = at == 0 || insts[at - 1].op.edge().is_some();
        if starts_block != insts.get(at).is_some_and(|inst| inst.op == Op::Label) {
            return fail(at, "labels must be at the start and after jumps, and nowhere else");
        }
        if let Some((target, _)) = insts[at].op.edge() {
            if target.index() == 0 || insts.get(target.index()).is_none_or(|label| label.op != Op::Label) {
                return fail(at, "the target is no label");
            }
            if at + 1 == insts.len() || target.index() <= at && !function.has_loop {
                return fail(at, "the function does not end, or has an undeclared loop");
            }
        }
    }

    let cfg = Cfg::new(function);
    for (at, inst) in insts.iter().enumerate() {
        let passed = match inst.op {
            Op::Call(site) => function.sites.get(site.index()).map_or(&[][..], |site| &site.args),
            _ => &[],
        };
        for arg in inst.args.iter().chain(passed).filter(|arg| arg.as_constant().is_none()) {
            let definition = arg.value.index();
            if definition >= at || !cfg.dominates(cfg.block_of[definition], cfg.block_of[at]) {
                return fail(at, "an operand's definition does not dominate it");
            }
            if arg.constant != Default::default() || insts[definition].ty == Type::Void {
                return fail(at, "an operand is no value");
            }
        }
        if let Err(problem) = check_types(function, inst).and_then(|()| check_references(function, inst.op)) {
            return fail(at, problem);
        }
    }
    Ok(())
}

fn check_types(function: &Function, inst: &Inst) -> Result<(), &'static str> {
    let fits = |arg: Operand, wanted: Type| match (function.type_of(arg), wanted) {
        (found, Type::Bool) => found == Type::Bool || arg == Operand::ZERO || arg == Operand::ONE,
        (found, wanted) => found != Type::Bool && found <= wanted,
    };
    let (parameters, result) = inst.op.signature();
    let (taken, unused) = inst.args.split_at(parameters.len());
    if !taken.iter().zip(parameters).all(|(&arg, &wanted)| fits(arg, wanted))
        || unused.iter().any(|&arg| arg != Operand::ZERO)
    {
        return Err("an operand has the wrong type");
    }
    let flows = match inst.op.edge() {
        Some((target, passed)) => fits(inst.args[passed], function.insts[target.index()].ty),
        None => inst.op != Op::Select || fits(inst.args[1], inst.ty) && fits(inst.args[2], inst.ty),
    };
    if !flows || inst.ty != result && (inst.ty, result) != (Type::Number, Type::Any) {
        return Err("the result has the wrong type");
    }
    Ok(())
}

fn check_references(function: &Function, op: Op) -> Result<(), &'static str> {
    let speculative = function.is_speculative;
    let valid = match op {
        Op::Load(slot) => slot.0 < function.slots,
        Op::LoadNumber(slot) => slot.0 < function.slots && speculative,
        Op::Store(slot) => slot.0 < function.slots && slot != crate::runtime::SlotId::ACTIVE && !speculative,
        Op::LoadLocal(local) | Op::StoreLocal(local) => local.0 < function.locals,
        Op::Output(index) => index < function.width,
        Op::Lookup(table) => function.tables.get(table.index()).is_some_and(|table| !table.is_empty()),
        Op::Call(site) => site.index() < function.sites.len() && !speculative,
        Op::Spend(_) => SlotId::BUDGET.0 < function.slots && !speculative,
        Op::Bail | Op::Copy => speculative,
        Op::Nop | Op::AndNot | Op::Debit(_) | Op::IsOverdrawn => false,
        _ => true,
    };
    valid.ok_or("it names something out of range, or does not belong in this function")
}
