//! How long each value of a function is needed, which decides whether it needs a column of its own.

use hashbrown::HashMap;

use super::flow::Flow;
use crate::ir::{Function, LocalId, Op};
use crate::runtime::{Purity, SlotId};

/// What a load reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Memory {
    Slot(SlotId),
    Local(LocalId),
}

pub(super) struct Lifetimes {
    /// By value: the last instruction at which it is needed, or 0 if it is unused.
    needed_until: Vec<usize>,
    /// The positions of the stores to each place, rising.
    stores: HashMap<Memory, Vec<usize>>,
    /// The positions of the calls that may write any slot, rising.
    clobbers: Vec<usize>,
}

impl Lifetimes {
    pub fn new(function: &Function, flow: &Flow) -> Self {
        let (mut stores, mut clobbers) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        let mut needed_until = vec![0; function.insts.len()];
        for (at, inst) in function.insts.iter().enumerate() {
            match inst.op {
                Op::Store(slot) => stores.entry(Memory::Slot(slot)).or_default().push(at),
                Op::StoreLocal(local) => stores.entry(Memory::Local(local)).or_default().push(at),
                op if function.describe(op).is_some_and(|routine| routine.purity == Purity::Writes) => {
                    clobbers.push(at)
                }
                _ => {}
            }
            for value in function.operands(inst).map(|value| value.index()) {
                let mut until = if let Op::Output(_) = inst.op { function.insts.len() } else { at };
                // A value from before a loop is needed in every pass.
                let mut within = flow.blocks[flow.cfg.block_of[at]].within;
                while let Some(header) = within.filter(|&header| flow.cfg.blocks[header].insts.start > value)
                {
                    let last_block = flow.blocks[header].loop_end.map_or(header, |end| end - 1);
                    (until, within) =
                        (until.max(flow.cfg.blocks[last_block].insts.end), flow.outer_loop(header));
                }
                needed_until[value] = until.max(needed_until[value]);
            }
        }
        Lifetimes { needed_until, stores, clobbers }
    }

    pub fn is_used(&self, value: usize) -> bool {
        self.needed_until[value] > 0
    }

    /// Whether a value is needed after the loop that makes it. Lanes leave a loop at different
    /// passes, and each must keep the value of its own last one.
    pub fn outlives_its_loop(&self, value: usize, flow: &Flow) -> bool {
        let end =
            flow.blocks[flow.cfg.block_of[value]].within.and_then(|header| flow.blocks[header].loop_end);
        end.is_some_and(|end| self.needed_until[value] >= flow.cfg.blocks[end - 1].insts.end)
    }

    /// Whether what the instruction `load` reads stays the same for as long as its value is needed.
    pub fn stays(&self, load: usize, memory: Memory) -> bool {
        let none_between = |writes: &[usize]| {
            writes
                .get(writes.partition_point(|&at| at < load))
                .is_none_or(|&next| next > self.needed_until[load])
        };
        self.stores.get(&memory).is_none_or(|stores| none_between(stores))
            && (matches!(memory, Memory::Local(_)) || none_between(&self.clobbers))
    }
}
