//! Runs any IR, one entity at a time, straight from its instruction list.

mod linear;

use std::cell::RefCell;
use std::hint::select_unpredictable;

pub(crate) use linear::Linear;

use crate::ir::{Family, Function, Op, Operand, element, evaluate};
use crate::runtime::{Machine, SlotId, Table, Word};

/// The values and locals of most expressions fit in this many words, on the stack.
const SMALL: usize = 32;

thread_local! {
    /// Registers for larger functions, kept between runs: one set for each nested evaluation.
    static SPARE: RefCell<Vec<Vec<Word>>> = const { RefCell::new(Vec::new()) };
}

/// A speculative function's guess was wrong.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bailed {
    /// The first lane that has no result.
    pub lane: usize,
}

/// Runs `function` on one lane of the machine's table, and writes its outputs as raw words.
#[inline]
pub(crate) fn run(
    function: &Function,
    machine: &mut Machine<'_>,
    lane: usize,
    out: &mut [f32],
) -> Result<(), Bailed> {
    machine.table.reserve(function.slots as usize);
    let size = function.insts.len() + function.locals as usize;
    if size <= SMALL {
        return execute::<true>(function, machine, lane, out, &mut [Word::ZERO; SMALL]);
    }
    let mut registers = SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten().unwrap_or_default();
    registers.resize(size.max(registers.len()), Word::ZERO);
    let result = execute::<false>(function, machine, lane, out, &mut registers);
    let _ = SPARE.try_with(|spare| spare.borrow_mut().push(registers));
    result
}

/// The one output of a speculative function on a state's table, unless it bails out.
pub(crate) fn speculate(function: &Function, table: &mut Table) -> Option<f32> {
    let mut out = [0.0];
    run(function, &mut Machine::without_host(table), 0, &mut out).ok().map(|()| out[0])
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
        let read = |operand: Operand| Word(registers[wrap(operand.value.index())].0 | operand.constant.0);
        let arg = |position: usize| read(inst.args[position]);
        let holds = || arg(0) != Word::ZERO;
        let place = |slot: SlotId| slot.index() * stride + lane;
        // A macro, so that a constant operation is sure to be inlined.
        macro_rules! pure {
            ($op:expr) => {
                evaluate($op, arg).unwrap_or_default()
            };
        }
        let result = match inst.op {
            op if inst.family.is(Family::ARITHMETIC) => {
                let sum = select_unpredictable(op == Op::Add, pure!(Op::Add), pure!(Op::Sub));
                select_unpredictable(op == Op::Mul, pure!(Op::Mul), sum)
            }
            op if inst.family.is(Family::LOAD_NUMBER) => {
                let Op::LoadNumber(slot) = op else { unreachable!() };
                match machine.table.words[place(slot)] {
                    word if word.float().is_nan() => return Err(Bailed { lane }),
                    word => word,
                }
            }
            op if inst.family.is(Family::OUTPUT) => {
                let Op::Output(index) = op else { unreachable!() };
                out[index as usize] = arg(0).float();
                Word::ZERO
            }
            op if inst.family.is(Family::WAVE) => {
                if op == Op::Sin {
                    pure!(Op::Sin)
                } else {
                    pure!(Op::Cos)
                }
            }
            Op::Load(slot) => machine.table.words[place(slot)],
            Op::Store(slot) => std::mem::replace(&mut machine.table.words[place(slot)], arg(0)),
            Op::LoadLocal(local) => registers[wrap(insts.len() + local.index())],
            Op::StoreLocal(local) => {
                registers[wrap(insts.len() + local.index())] = arg(0);
                Word::ZERO
            }
            Op::Lookup(table) => element(&function.tables[table.index()], arg(0)),
            Op::Call(site) if holds() => {
                let site = &function.sites[site.index()];
                machine.run(&site.routine, lane, site.args.iter().map(|&arg| read(arg)))
            }
            Op::Call(_) => arg(1),
            Op::Spend(steps) => {
                let budget = &mut machine.table.words[place(SlotId::BUDGET)];
                *budget = Word(budget.0.wrapping_sub(steps));
                Word::truth((budget.0 as i32) < 0)
            }
            Op::Bail if holds() => return Err(Bailed { lane }),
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
