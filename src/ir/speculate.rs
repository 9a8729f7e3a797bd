//! Derives, from a function that has no effect, a shorter one for the usual case.
//!
//! Nearly all of animation reads numbers that are set. The *speculative* function guesses so: it has
//! no call of a routine, and none of the checks that lead to one. Where a guess is wrong it bails
//! out, and as nothing has happened yet, the general function can start afresh.

use std::iter::repeat_n;

use smallvec::SmallVec;

use super::draft::NO_ARGS;
use super::*;
use crate::runtime::{Meter, Routine, SlotId, Tag};

/// Whether an optimised function has a speculative form.
pub(crate) fn can_speculate(general: &Function) -> bool {
    let acts = |inst: &Inst| match inst.op {
        Op::Store(slot) => slot != SlotId::BUDGET,
        Op::Call(_) => inst.args[0] == Operand::ONE,
        Op::Spend(_) => true,
        _ => false,
    };
    !general.insts.iter().any(acts)
}

/// The speculative form of a function that [has one](can_speculate).
pub(crate) fn speculate(general: &Function) -> Function {
    let b = Builder::new(Tier::General, general.insts.len(), &Meter::new(usize::MAX));
    let (inspected, zero) = (inspected(general), b.number(0.0));
    let mut values: SmallVec<Operand, 64> = repeat_n(Operand::ZERO, general.insts.len()).collect();
    let locals: Vec<_> = (0..general.locals).map(|_| b.declare(Type::Any)).collect();
    let tables: Vec<_> = general.tables.iter().map(|table| b.table(table)).collect();
    let mut blocks = hashbrown::HashMap::new();
    for (at, inst) in general.insts.iter().enumerate().skip(1) {
        let term = |arg: Operand| {
            Term::new(&b, if arg.as_constant().is_some() { arg } else { values[arg.value.index()] })
        };
        let [first, second, third] = inst.args.map(term);
        let mut block = |id: BlockId| *blocks.entry(id).or_insert_with(|| b.block());
        let value = match inst.op {
            Op::Load(slot) if inspected[at] => b.load(slot, inst.ty),
            Op::Load(slot) => b.with(|draft| draft.numbered(Op::LoadNumber(slot), NO_ARGS, Type::Number, 0)),
            Op::IsNan if is_checked(first) => zero,
            Op::Call(site) => match general.sites[site.index()].routine {
                Routine::Reading if second.ty() == Type::Number => second,
                _ => {
                    bail_if(first);
                    second
                }
            },
            Op::LoadLocal(local) => b.get(locals[local.index()]),
            Op::Lookup(table) => b.lookup(tables[table.index()], first, inst.ty),
            Op::Label => blocks.get(&BlockId(at as u32)).map_or(zero, |&block| b.join(block, zero)),
            op if op.is_pure() => b.pure(op, [first, second, third].map(Term::operand)),
            op => {
                match op {
                    Op::StoreLocal(local) => b.set(locals[local.index()], first),
                    Op::Output(index) => b.output(index, first),
                    Op::Jump(target) => b.jump(block(target), first),
                    Op::BranchIf(target) => b.branch_if(first, block(target), second),
                    Op::BranchUnless(target) => b.branch_if(!first, block(target), second),
                    _ => {}
                }
                zero
            }
        };
        values[at] = as_type(value, inst.ty).operand();
    }
    let speculative = b.finish_as(true).expect("its meter has no limit");
    debug_assert_eq!(speculative.width, general.width);
    speculative
}

/// Which values the source expects not to be numbers: it compares them with a literal string, guards
/// them with `??`, or takes their members.
fn inspected(function: &Function) -> SmallVec<bool, 64> {
    let mut inspected: SmallVec<_, _> = repeat_n(false, function.insts.len()).collect();
    for inst in &function.insts {
        let inspects = match inst.op {
            Op::Has(tag) => tag == Tag::Object,
            Op::Call(site) => matches!(function.sites[site.index()].routine, Routine::Member(_)),
            _ => false,
        };
        if inspects {
            function.operands(inst).for_each(|value| inspected[value.index()] = true);
        }
    }
    inspected
}

/// Whether a value has been checked not to be any kind of NaN.
fn is_checked(value: Term<'_>) -> bool {
    matches!(value.builder().0.borrow().insts[value.operand().value.index()].op, Op::LoadNumber(_))
}

fn bail_if(condition: Term<'_>) {
    if condition.operand() != Operand::ZERO {
        let args = [condition.operand(), Operand::ZERO, Operand::ZERO];
        condition.builder().with(|draft| draft.numbered(Op::Bail, args, Type::Void, 0));
        condition.builder().assume_false(condition);
    }
}

/// A value that is known to be of type `ty` wherever it is used.
fn as_type(value: Term<'_>, ty: Type) -> Term<'_> {
    match (value.ty(), ty) {
        (Type::Any, Type::Number) if value.operand().as_constant().is_some() => value.builder().number(0.0),
        (Type::Any, Type::Number) => {
            value.builder().pure(Op::Copy, [value.operand(), Operand::ZERO, Operand::ZERO])
        }
        _ => value,
    }
}
