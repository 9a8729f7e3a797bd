//! Runs a function for one entity, straight from its instruction list.

use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use super::spare::with_spare;
use crate::backend::{Bailed, Kernel};
use crate::ir::{Function, Op, Operand, element, evaluate};
use crate::runtime::{Machine, SlotId, Word};

/// The values and locals of most expressions fit in this many words, on the stack.
const SMALL: usize = 32;

impl Kernel for Function {
    fn run(&self, machine: &mut Machine<'_>, lanes: Range<usize>, out: &mut [f32]) -> Result<(), Bailed> {
        machine.table.reserve(self.slots as usize);
        let size = self.insts.len() + self.locals as usize;
        if size <= SMALL {
            return execute::<true>(self, machine, lanes.start, out, &mut [Word::ZERO; SMALL]);
        }
        with_spare(size, |registers| {
            registers[0] = Word::ZERO;
            execute::<false>(self, machine, lanes.start, out, registers)
        })
    }
}

/// The commonest operations, a bit for each group. These are tested before the jump through a table,
/// which many processors predict poorly.
#[derive(Clone, Copy)]
struct Family(u8);

impl Family {
    const ARITHMETIC: Family = Family(1);
    const LOAD_NUMBER: Family = Family(2);
    const OUTPUT: Family = Family(4);
    const SINE: Family = Family(8);
    const CALL: Family = Family(16);
    const LOAD: Family = Family(32);
    const TEST: Family = Family(64);
    const OTHER_PURE: Family = Family(128);

    #[inline(always)]
    fn of(op: Op) -> Family {
        let family = match op {
            Op::Add | Op::Sub | Op::Mul => Family::ARITHMETIC,
            Op::LoadNumber(_) => Family::LOAD_NUMBER,
            Op::Output(_) => Family::OUTPUT,
            Op::Sin | Op::Cos => Family::SINE,
            Op::Call(_) => Family::CALL,
            Op::Load(_) => Family::LOAD,
            Op::IsNan | Op::Has(_) => Family::TEST,
            // With this many cases, the compiler makes a table of data in place of one of jumps.
            Op::Min | Op::Max | Op::Select | Op::Neg | Op::Abs | Op::Less | Op::NotEqual | Op::Or => {
                Family::OTHER_PURE
            }
            Op::Div | Op::LessOrEqual | Op::Equal | Op::SameBits | Op::Not | Op::And | Op::FromBool => {
                Family::OTHER_PURE
            }
            _ => Family(0),
        };
        // Otherwise the optimiser merges the tests back into the table.
        black_box(family)
    }

    #[inline(always)]
    fn is(self, family: Family) -> bool {
        self.0 & family.0 != 0
    }
}

/// Register `n` holds value `n`, and the locals follow. Register 0 is zero, and stays so.
#[inline(always)]
fn execute<const IS_SMALL: bool>(
    function: &Function,
    machine: &mut Machine<'_>,
    lane: usize,
    out: &mut [f32],
    registers: &mut [Word],
) -> Result<(), Bailed> {
    // Wrapping changes no index, and lets the compiler drop the bounds checks.
    let wrap = |index: usize| if IS_SMALL { index % SMALL } else { index };
    let (insts, stride) = (&*function.insts, machine.table.stride());
    let mut at = 1;
    while let Some(inst) = insts.get(at) {
        let arg = std::convert::identity(
            #[inline(always)]
            |position: usize| {
                let Operand { value, constant } = inst.args[position];
                Word(registers[wrap(value.index())].0 | constant.0)
            },
        );
        let holds = || arg(0) != Word::ZERO;
        let place = |slot: SlotId| slot.index() * stride + lane;
        // A macro, so that a constant operation is sure to be inlined.
        macro_rules! pure {
            ($op:expr) => {
                evaluate($op, arg).unwrap_or_default()
            };
        }
        let family = Family::of(inst.op);
        let result = match inst.op {
            op if family.is(Family::ARITHMETIC) => {
                let sum = select_unpredictable(matches!(op, Op::Add), pure!(Op::Add), pure!(Op::Sub));
                select_unpredictable(matches!(op, Op::Mul), pure!(Op::Mul), sum)
            }
            op if family.is(Family::LOAD_NUMBER) => {
                let Op::LoadNumber(slot) = op else { unreachable!() };
                match machine.table.words()[place(slot)] {
                    word if word.float().is_nan() => return Err(Bailed),
                    word => word,
                }
            }
            op if family.is(Family::OUTPUT) => {
                let Op::Output(index) = op else { unreachable!() };
                out[index as usize] = arg(0).float();
                Word::ZERO
            }
            op if family.is(Family::SINE) => {
                if matches!(op, Op::Sin) {
                    pure!(Op::Sin)
                } else {
                    pure!(Op::Cos)
                }
            }
            op if family.is(Family::LOAD) => {
                let Op::Load(slot) = op else { unreachable!() };
                machine.table.words()[place(slot)]
            }
            op if family.is(Family::TEST) => match op {
                Op::Has(tag) => pure!(Op::Has(tag)),
                _ => pure!(Op::IsNan),
            },
            op if family.is(Family::CALL) => match op {
                Op::Call(site) if holds() => {
                    let site = &function.sites[site.index()];
                    let registers = &*registers;
                    machine.run(&site.routine, lane, &site.args, move |_, arg| {
                        Word(registers[arg.value.index()].0 | arg.constant.0)
                    })
                }
                _ => arg(1),
            },
            Op::Store(slot) => std::mem::replace(&mut machine.table.words()[place(slot)], arg(0)),
            Op::LoadLocal(local) => registers[wrap(insts.len() + local.index())],
            Op::StoreLocal(local) => {
                registers[wrap(insts.len() + local.index())] = arg(0);
                Word::ZERO
            }
            Op::Lookup(table) => element(&function.tables[table.index()], arg(0)),
            Op::Spend(steps) => {
                let budget = &mut machine.table.words()[place(SlotId::BUDGET)];
                *budget = Word(budget.0.wrapping_sub(steps));
                Word::truth((budget.0 as i32) < 0)
            }
            Op::Bail if holds() => return Err(Bailed),
            Op::Jump(target) => {
                at = target.index();
                arg(0)
            }
            Op::BranchIf(target) | Op::BranchUnless(target) => {
                at = if holds() == matches!(inst.op, Op::BranchIf(_)) { target.index() } else { at + 1 };
                arg(1)
            }
            op => pure!(op),
        };
        registers[wrap(at)] = result;
        at += 1;
    }
    Ok(())
}
