//! What a plan needs to know of a function's control flow. Blocks keep the order of the instruction
//! list, in which a loop is a run of blocks that ends with its one jump back.

use crate::ir::cfg::Cfg;
use crate::ir::{Function, Op, Operand};
use crate::runtime::Tag;

/// Skipping less work than this many simple instructions is not worth a scope.
const WORTH_SKIPPING: usize = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct BlockFlow {
    /// An earlier block that exactly the same lanes reach, and whose mask it can therefore use.
    pub same_lanes_as: Option<usize>,
    /// For a loop's first block, the block after the loop.
    pub loop_end: Option<usize>,
    /// The first block of the innermost loop that it is in.
    pub within: Option<usize>,
    /// If it starts a run of blocks that is worth a scope, the block after that run.
    pub skips_to: Option<usize>,
}

pub(super) struct Flow {
    pub cfg: Cfg,
    pub blocks: Vec<BlockFlow>,
}

impl Flow {
    pub fn new(function: &Function) -> Flow {
        let cfg = Cfg::new(function);
        let mut flow = Flow { blocks: vec![BlockFlow::default(); cfg.blocks.len()], cfg };
        flow.find_loops();
        let (run_ends, work_before) = (flow.dominated_runs(), flow.work_before(function));

        // The forward edges that may still go past the current block, latest source last.
        let mut passing: Vec<(usize, usize)> = Vec::new();
        for block in 0..flow.blocks.len() {
            while passing.pop_if(|&mut (_, target)| target <= block).is_some() {}
            // A mask from inside a loop is only that of its last pass.
            let mut above = flow.cfg.blocks[block].dominator;
            while let Some(header) = flow.blocks[above].within.filter(|&header| !flow.loop_has(header, block))
            {
                above = flow.cfg.blocks[header].dominator;
            }
            let is_passed = passing.last().is_some_and(|&(source, _)| source >= above);
            let BlockFlow { loop_end, within, .. } = flow.blocks[block];
            if block > 0 && loop_end.is_none() {
                let end = within
                    .and_then(|header| flow.blocks[header].loop_end)
                    .unwrap_or(usize::MAX)
                    .min(run_ends[block]);
                if !is_passed && block < run_ends[above] {
                    flow.blocks[block].same_lanes_as = Some(above);
                } else if work_before[end] - work_before[block] >= WORTH_SKIPPING
                    && !flow.follows_a_check(function, block)
                {
                    flow.blocks[block].skips_to = Some(end);
                }
            }
            passing.extend(flow.cfg.blocks[block].successors.iter().max().map(|&target| (block, target)));
        }
        flow
    }

    pub fn loop_has(&self, header: usize, block: usize) -> bool {
        self.blocks[header].loop_end.is_some_and(|end| (header..end).contains(&block))
    }

    /// The loop around the one that starts at `header`.
    pub fn outer_loop(&self, header: usize) -> Option<usize> {
        self.blocks[self.cfg.blocks[header].dominator].within.filter(|&outer| self.loop_has(outer, header))
    }

    fn find_loops(&mut self) {
        for (block, node) in self.cfg.blocks.iter().enumerate() {
            for &header in node.successors.iter().filter(|&&target| target <= block) {
                self.blocks[header].loop_end = Some(block + 1);
            }
        }
        let mut open = Vec::new();
        for block in 0..self.blocks.len() {
            while open.pop_if(|header| !self.loop_has(*header, block)).is_some() {}
            open.extend(self.blocks[block].loop_end.map(|_| block));
            self.blocks[block].within = open.last().copied();
        }
    }

    /// For each block, the first later one that it does not dominate.
    fn dominated_runs(&self) -> Vec<usize> {
        let (mut ends, mut open) = (vec![self.blocks.len(); self.blocks.len()], Vec::new());
        for block in 0..self.blocks.len() {
            while let Some(above) = open.pop_if(|above| !self.cfg.dominates(*above, block)) {
                ends[above] = block;
            }
            open.push(block);
        }
        ends
    }

    /// The work in all the blocks before each, and in all.
    fn work_before(&self, function: &Function) -> Vec<usize> {
        let mut sums = vec![0];
        for block in &self.cfg.blocks {
            let work = function.insts[block.insts.clone()].iter().map(|inst| match inst.op {
                op if op.takes_mask() => WORTH_SKIPPING,
                Op::Call(_) if inst.args[0] == Operand::ONE => WORTH_SKIPPING,
                Op::Lookup(_) => 4,
                Op::Call(_) | Op::Store(_) | Op::StoreLocal(_) => 2,
                Op::Label | Op::Jump(_) | Op::Load(_) | Op::LoadLocal(_) => 0,
                _ => 1,
            });
            sums.push(sums[sums.len() - 1] + work.sum::<usize>());
        }
        sums
    }

    /// Whether the only lanes that miss a block are those that have just been reported, or have passed
    /// a limit. There are seldom any, so a scope would skip nothing.
    fn follows_a_check(&self, function: &Function, block: usize) -> bool {
        let [.., before, branch] = &function.insts[..self.cfg.blocks[block].insts.start] else {
            return false;
        };
        let is_checked = matches!(before.op, Op::Call(_)) && before.args[0] == branch.args[0];
        matches!(branch.op, Op::BranchIf(_)) && (is_checked || before.op == Op::Has(Tag::Fault))
    }
}
