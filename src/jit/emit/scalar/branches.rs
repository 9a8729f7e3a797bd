//! Control flow for one entity: the IR's blocks and branches, as they are.

use hashbrown::HashMap;

use super::*;
use crate::ir::{BlockId, schedule};

impl Emitter<'_> {
    pub(super) fn body(&mut self) {
        let mut blocks = HashMap::new();
        let mut block = |this: &mut Self, id: BlockId| {
            *blocks.entry(id).or_insert_with(|| {
                let block = this.ops.b.create_block();
                this.values[id.index()] = this.ops.b.append_block_param(block, types::F32);
                block
            })
        };
        let (function, mut first, mut falls_through) = (self.function, 1, true);
        loop {
            let edge = function
                .insts
                .iter()
                .enumerate()
                .skip(first)
                .find_map(|(at, inst)| Some((at, inst.op.edge()?)));
            if !falls_through {
                let block = block(self, BlockId(first as u32 - 1));
                // A loop's header still lacks an edge.
                if function.has_loop { self.ops.b.switch_to_block(block) } else { self.ops.enter(block) }
            }
            let is_sine = |op| matches!(op, Op::Sin | Op::Cos);
            schedule(
                function,
                first..edge.map_or(function.insts.len(), |edge| edge.0),
                is_sine,
                sines::TOGETHER,
                |run| {
                    if is_sine(function.insts[run[0]].op) {
                        self.sines(run)
                    } else {
                        self.instruction(run[0])
                    }
                },
            );
            let Some((at, (target, passed))) = edge else { break };
            let inst = &function.insts[at];
            first = at + 2;
            self.leave_block();
            let (target, passed) = (block(self, target), [self.word(inst.args[passed]).into()]);
            falls_through = !matches!(inst.op, Op::Jump(_));
            if falls_through {
                let (condition, next) = (self.condition(inst.args[0]), self.ops.b.create_block());
                match inst.op {
                    Op::BranchIf(_) => self.ops.b.ins().brif(condition, target, &passed, next, &[]),
                    _ => self.ops.b.ins().brif(condition, next, &[], target, &passed),
                };
                self.ops.enter(next);
            } else {
                self.ops.b.ins().jump(target, &passed);
            }
        }
        self.leave_block();
        match self.result {
            Some(result) => {
                let result = self.ops.b.use_var(result);
                self.ops.b.ins().return_(&[result]);
            }
            None => self.finish_with(Word::ZERO),
        }
    }
}
