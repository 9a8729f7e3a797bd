//! Control flow for four entities at once. Every block runs, under a mask of the lanes that reach
//! it, in preorder of the dominator tree. So a block and all that it dominates are adjacent, and one
//! real branch skips them when no lane gets there.

use cranelift_codegen::ir::BlockArg;
use cranelift_codegen::ir::condcodes::IntCC;

use super::*;
use crate::ir::Cfg;

/// Skipping less work than this many simple instructions is not worth a branch.
const WORTH_SKIPPING: usize = 16;

/// What has flowed into a block so far.
#[derive(Clone, Copy, Default, PartialEq)]
struct Inflow {
    mask: Option<Value>,
    passed: Option<Value>,
}

/// A dominator subtree that may be skipped.
struct Region {
    /// The place in the order that follows it.
    end: usize,
    /// Where the branch goes when it skips.
    bypass: ir::Block,
    failed: Option<Value>,
    /// The later blocks that it has edges to, and their inflow before it.
    exits: Vec<(usize, Inflow)>,
}

struct Flow {
    cfg: Cfg,
    /// Every lane of the block's dominator reaches the block, so the two share a mask.
    inherits: Vec<bool>,
    /// Something uses the value of the block's label.
    takes_value: Vec<bool>,
    /// The work in all the blocks before each place in the order.
    work_before: Vec<usize>,
    inflows: Vec<Inflow>,
    masks: Vec<Option<Value>>,
    regions: Vec<Region>,
}

impl Flow {
    fn new(function: &Function) -> Flow {
        let cfg = Cfg::new(function);
        let count = cfg.blocks.len();
        let place = |block: usize| cfg.blocks[block].subtree.start;

        // The furthest place that an edge from each subtree leads to.
        let mut reach = vec![0; count];
        let own_reach = |block: usize| {
            cfg.blocks[block].successors.iter().map(|&next| place(next)).max().unwrap_or(count)
        };
        for block in (0..count).rev() {
            reach[block] = reach[block].max(own_reach(block));
            reach[cfg.blocks[block].dominator] = reach[cfg.blocks[block].dominator].max(reach[block]);
        }
        // A block gets all its dominator's lanes if no edge from between the two goes past it.
        let (mut inherits, mut reach_so_far): (_, Vec<_>) =
            (vec![true; count], (0..count).map(own_reach).collect());
        for block in 1..count {
            let so_far = &mut reach_so_far[cfg.blocks[block].dominator];
            inherits[block] = *so_far <= place(block);
            *so_far = reach[block].max(*so_far);
        }

        let mut takes_value = vec![false; count];
        let site_args = function.sites.iter().flat_map(|site| &site.args);
        for arg in function.insts.iter().flat_map(|inst| &inst.args).chain(site_args) {
            takes_value[cfg.block_of[arg.value.index()]] |= function.insts[arg.value.index()].op == Op::Label;
        }

        let mut work_before = vec![0];
        for &block in &cfg.order {
            let work = function.insts[cfg.blocks[block].insts.clone()].iter().map(|inst| match inst.op {
                Op::Sin | Op::Cos | Op::Mod | Op::Exp | Op::Library(_) => WORTH_SKIPPING,
                Op::Call(_) if inst.args[0] == Operand::ONE => WORTH_SKIPPING,
                Op::Call(_) | Op::Store(_) | Op::StoreLocal(_) | Op::Lookup(_) => 4,
                Op::Label | Op::Jump(_) => 0,
                _ => 1,
            });
            work_before.push(work_before[work_before.len() - 1] + work.sum::<usize>());
        }
        let (inflows, masks) = (vec![Inflow::default(); count], vec![None; count]);
        Flow { cfg, inherits, takes_value, work_before, inflows, masks, regions: Vec::new() }
    }

    /// Notes that the inflow of `block` is about to change from `before`.
    fn note_exit(&mut self, block: usize, before: Inflow) {
        let place = self.cfg.blocks[block].subtree.start;
        if let Some(region) = self.regions.last_mut().filter(|region| place >= region.end)
            && !region.exits.iter().any(|exit| exit.0 == block)
        {
            region.exits.push((block, before));
        }
    }
}

impl Emitter<'_> {
    /// The loop over a tile's groups.
    pub(super) fn masked_body(&mut self) {
        let first = self.b.ins().load(POINTER, PRESENT, self.context, field!(lane));
        let (group, done) = (self.b.create_block(), self.b.create_block());
        self.b.ins().jump(group, &[first.into(), self.out.into()]);
        self.b.switch_to_block(group);
        let lane = self.b.append_block_param(group, POINTER);
        self.out = self.b.append_block_param(group, POINTER);
        self.b.ins().store(PRESENT, lane, self.context, field!(lane));

        self.masked_blocks();
        self.flush_outputs();
        if let Some(failed) = self.guards.failed {
            let any = self.any(failed);
            self.stop_if(any);
        }

        let slots = self.b.use_var(self.slots);
        let slots = self.b.ins().iadd_imm_u(slots, (GROUP * WORD_BYTES) as i64);
        self.b.def_var(self.slots, slots);
        let out =
            self.b.ins().iadd_imm_u(self.out, (GROUP * WORD_BYTES) as i64 * i64::from(self.function.width));
        let lane = self.b.ins().iadd_imm_u(lane, GROUP as i64);
        let end = self.b.ins().load(POINTER, PRESENT, self.context, field!(end));
        let more = self.b.ins().icmp(IntCC::UnsignedLessThan, lane, end);
        self.b.ins().brif(more, group, &[lane.into(), out.into()], done, &[]);
        self.enter(done);
        self.finish_with(Word::ZERO);
    }

    fn masked_blocks(&mut self) {
        let mut flow = Flow::new(self.function);
        for place in 0..flow.cfg.order.len() {
            while let Some(region) = flow.regions.pop_if(|region| region.end == place) {
                self.close(&mut flow, region);
            }
            let block = flow.cfg.order[place];
            let (insts, subtree) =
                (flow.cfg.blocks[block].insts.clone(), flow.cfg.blocks[block].subtree.clone());
            let Inflow { mask, passed } = flow.inflows[block];
            self.mask =
                if flow.inherits[block] { flow.masks[flow.cfg.blocks[block].dominator] } else { mask };
            flow.masks[block] = self.mask;
            if let Some(passed) = passed {
                self.values[insts.start] = passed;
            }
            if let Some(mask) =
                mask.filter(|_| flow.work_before[subtree.end] - flow.work_before[place] >= WORTH_SKIPPING)
            {
                let (any, inside, bypass) = (self.any(mask), self.b.create_block(), self.b.create_block());
                self.b.ins().brif(any, inside, &[], bypass, &[]);
                self.enter(inside);
                flow.regions.push(Region {
                    end: subtree.end,
                    bypass,
                    failed: self.guards.failed,
                    exits: Vec::new(),
                });
            }

            let last = &self.function.insts[insts.end - 1];
            (insts.start + 1..insts.end - usize::from(last.op.edge().is_some()))
                .for_each(|at| self.instruction(at));
            self.leave_block();
            if let Some((target, passed)) = last.op.edge() {
                let (target, passed) = (flow.cfg.block_of[target.index()], last.args[passed]);
                if let Op::Jump(_) = last.op {
                    self.flow_into(&mut flow, target, None, passed);
                } else {
                    let (condition, taken_if) =
                        (self.condition(last.args[0]), matches!(last.op, Op::BranchIf(_)));
                    self.flow_into(&mut flow, target, Some((condition, taken_if)), passed);
                    self.flow_into(&mut flow, block + 1, Some((condition, !taken_if)), Operand::ZERO);
                }
            }
        }
        assert!(flow.regions.is_empty(), "all lanes reach the last block");
    }

    /// Sends to `target` the current lanes in which a condition has a certain truth, or all of them.
    fn flow_into(
        &mut self,
        flow: &mut Flow,
        target: usize,
        condition: Option<(Value, bool)>,
        passed: Operand,
    ) {
        let (wants_mask, wants_value) = (!flow.inherits[target], flow.takes_value[target]);
        if !wants_mask && !wants_value {
            return;
        }
        let lanes = match (condition, self.mask) {
            (None, mask) => mask.unwrap_or_else(|| self.truth_constant(true)),
            (Some((condition, true)), _) => self.masked(condition),
            (Some((condition, false)), Some(mask)) => self.b.ins().band_not(mask, condition),
            (Some((condition, false)), None) => self.not(condition),
        };
        let before = flow.inflows[target];
        flow.note_exit(target, before);
        if wants_mask {
            flow.inflows[target].mask =
                Some(before.mask.map_or(lanes, |earlier| self.b.ins().bor(earlier, lanes)));
        }
        if wants_value {
            let word = self.word(passed);
            flow.inflows[target].passed =
                Some(before.passed.map_or(word, |earlier| self.select(lanes, word, earlier)));
        }
    }

    /// Joins the path through a region with the one around it.
    fn close(&mut self, flow: &mut Flow, region: Region) {
        let after = self.b.create_block();
        let (mut through, mut around) = (Vec::<BlockArg>::new(), Vec::new());
        let mut merge = |this: &mut Self, now: Option<Value>, before: Option<Value>| match now {
            Some(value) if now != before => {
                let ty = this.b.func.dfg.value_type(value);
                through.push(value.into());
                around.push((before, ty));
                Some(this.b.append_block_param(after, ty))
            }
            _ => now,
        };
        self.guards.failed = merge(self, self.guards.failed, region.failed);
        for (block, before) in region.exits {
            let now = flow.inflows[block];
            flow.inflows[block] = Inflow {
                mask: merge(self, now.mask, before.mask),
                passed: merge(self, now.passed, before.passed),
            };
            flow.note_exit(block, before);
        }
        self.b.ins().jump(after, &through);
        self.enter(region.bypass);
        let mut untouched = |(before, ty): (Option<Value>, ir::Type)| {
            before.unwrap_or_else(|| self.vector_constant(ty, &[0])).into()
        };
        let around: Vec<BlockArg> = around.into_iter().map(&mut untouched).collect();
        self.b.ins().jump(after, &around);
        self.enter(after);
    }
}
