//! The blocks of a finished function, and its dominator tree.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Function, Op};

#[derive(Clone, Debug, Default)]
pub(crate) struct CfgBlock {
    /// Its instructions, label first.
    pub insts: Range<usize>,
    pub successors: SmallVec<usize, 2>,
    /// The entry is its own.
    pub dominator: usize,
    /// Its place in a preorder of the dominator tree. The blocks that it dominates fill the range.
    subtree: Range<usize>,
}

/// Blocks are numbered in the order of the instruction list.
pub(crate) struct Cfg {
    pub blocks: Vec<CfgBlock>,
    /// The block of each instruction.
    pub block_of: Vec<usize>,
}

impl Cfg {
    /// `function` starts with a label, and its edges lead to labels.
    pub fn new(function: &Function) -> Cfg {
        let (mut blocks, mut block_of) = (Vec::<CfgBlock>::new(), Vec::new());
        for (at, inst) in function.insts.iter().enumerate() {
            if inst.op == Op::Label {
                blocks.push(CfgBlock { insts: at..at, ..CfgBlock::default() });
            }
            let last = blocks.len() - 1;
            blocks[last].insts.end += 1;
            block_of.push(last);
        }

        let mut predecessors = vec![SmallVec::<usize, 2>::new(); blocks.len()];
        for index in 0..blocks.len() {
            let last = function.insts[blocks[index].insts.end - 1].op;
            let next = matches!(last, Op::BranchIf(_) | Op::BranchUnless(_)).then_some(index + 1);
            blocks[index].successors =
                last.edge().map(|edge| block_of[edge.0.index()]).into_iter().chain(next).collect();
            for &successor in blocks[index].successors.iter().filter(|&&successor| successor > index) {
                predecessors[successor].push(index);
            }
            // A dominator comes before its block, so the later of two candidates is the one to lift.
            let meet = |mut a: usize, mut b: usize| {
                while a != b {
                    (a, b) = (a.min(b), blocks[a.max(b)].dominator);
                }
                a
            };
            blocks[index].dominator = predecessors[index].iter().rev().copied().reduce(meet).unwrap_or(0);
        }

        let mut sizes = vec![1; blocks.len()];
        for index in (1..blocks.len()).rev() {
            sizes[blocks[index].dominator] += sizes[index];
        }
        let mut next_child = vec![0; blocks.len()];
        for (index, block) in blocks.iter_mut().enumerate() {
            let start = next_child[block.dominator];
            block.subtree = start..start + sizes[index];
            next_child[block.dominator] = block.subtree.end;
            next_child[index] = start + 1;
        }
        Cfg { blocks, block_of }
    }

    pub fn dominates(&self, a: usize, b: usize) -> bool {
        self.blocks[a].subtree.contains(&self.blocks[b].subtree.start)
    }
}
