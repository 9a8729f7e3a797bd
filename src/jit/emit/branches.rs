//! Control flow for one entity: the IR's blocks and branches, as they are.

use hashbrown::HashMap;

use super::*;
use crate::ir::BlockId;

impl Emitter<'_> {
    pub(super) fn branching_body(&mut self) {
        if self.function.width == 1 {
            self.result = Some(self.b.declare_var(types::F32));
        }
        let mut blocks = HashMap::new();
        let mut block = |this: &mut Self, id: BlockId| {
            *blocks.entry(id).or_insert_with(|| {
                let block = this.b.create_block();
                this.values[id.index()] = this.b.append_block_param(block, types::F32);
                block
            })
        };
        let mut falls_through = true;
        for (at, inst) in self.function.insts.iter().enumerate().skip(1) {
            let Some((target, passed)) = inst.op.edge() else {
                match inst.op {
                    Op::Label if falls_through => {}
                    Op::Label => {
                        let block = block(self, BlockId(at as u32));
                        // A loop's header still lacks an edge.
                        if self.function.has_loop { self.b.switch_to_block(block) } else { self.enter(block) }
                    }
                    _ => self.instruction(at),
                }
                continue;
            };
            self.leave_block();
            let (target, passed) = (block(self, target), [self.word(inst.args[passed]).into()]);
            falls_through = !matches!(inst.op, Op::Jump(_));
            if falls_through {
                let (condition, next) = (self.condition(inst.args[0]), self.b.create_block());
                match inst.op {
                    Op::BranchIf(_) => self.b.ins().brif(condition, target, &passed, next, &[]),
                    _ => self.b.ins().brif(condition, next, &[], target, &passed),
                };
                self.enter(next);
            } else {
                self.b.ins().jump(target, &passed);
            }
        }
        self.leave_block();
        match self.result {
            Some(result) => {
                let result = self.b.use_var(result);
                self.b.ins().return_(&[result]);
            }
            None => self.finish_with(Word::ZERO),
        }
    }
}
