//! Code for a tile. It runs a plan's scopes itself, fuses each run of simple steps into one loop (a
//! *phase*), and has the interpreter's wider loops do the rest: sines, powers and routines.
//!
//! Between phases, everything is in the plan's columns. So the interpreter can take over any steps,
//! and nothing stays in a register across a call.

use std::ops::Range;

use cranelift_codegen::ir::SigRef;
use cranelift_codegen::ir::condcodes::IntCC;

use super::*;
use crate::ir::plan::{Action, Column};
use crate::ir::{Plan, Verified};
use crate::runtime::TILE;

/// Lanes are counted in bytes here, and this many make a vector.
const GROUP_BYTES: i64 = (GROUP * WORD_BYTES) as i64;

macro_rules! field {
    ($name:ident) => {
        std::mem::offset_of!(crate::jit::vector::Context<'static, 'static, 'static>, $name) as i32
    };
}

mod output;
mod phase;

pub(in crate::jit) fn kernel(
    isa: &dyn TargetIsa,
    out: &mut ir::Function,
    frontend: &mut FunctionBuilderContext,
    plan: &Verified<'_, Plan>,
) {
    let (mut ops, [context, end]) = Ops::open(isa, out, frontend, Shape::Vector, Some(POINTER));
    ops.constant_offsets =
        plan.constants.iter().map(|group| group[0]).zip((0..).step_by(GROUP_BYTES as usize)).collect();
    let mut helper = Signature::new(isa.default_call_conv());
    helper.params.extend([AbiParam::new(POINTER); 5]);
    helper.returns.push(AbiParam::new(POINTER));
    let (helper, stop, start) =
        (ops.b.import_signature(helper), ops.b.create_block(), ops.b.ins().iconst(POINTER, 0));
    let mut emitter = Emitter { ops, plan, context, helper, stop, windows: Vec::new(), scopes: Vec::new() };
    emitter.set_window(0, [start, end]);
    emitter.body();
    let finished = emitter.ops.b.ins().iconst(POINTER, 0);
    emitter.ops.b.ins().return_(&[finished]);
    emitter.ops.b.switch_to_block(stop);
    let stopped = emitter.ops.b.ins().iconst(POINTER, 1);
    emitter.ops.b.ins().return_(&[stopped]);
    emitter.ops.close(isa);
}

/// A scope that is open.
struct OpenScope {
    /// Its first step after entering.
    body: ir::Block,
    after: ir::Block,
}

struct Emitter<'a> {
    ops: Ops<'a>,
    plan: &'a Plan,
    context: Value,
    helper: SigRef,
    /// Returns early, to bail out or to pass on a panic.
    stop: ir::Block,
    /// By the depth of a scope, the start and end of its window.
    windows: Vec<StackSlot>,
    scopes: Vec<OpenScope>,
}

/// Where the columns are, until the next call of the helper.
#[derive(Clone, Copy)]
struct Bases {
    slots: Value,
    stride: Value,
    scratch: Value,
}

impl Emitter<'_> {
    fn body(&mut self) {
        let (steps, mut at) = (&self.plan.steps, 0);
        // The steps since `interpreted` are left to one call of the helper.
        let (mut interpreted, mut any_lane) = (0, None);
        while let Some(step) = steps.get(at) {
            let phase = phase::extent(self.plan, at);
            let is_control =
                matches!(step.action, Action::Enter { .. } | Action::Repeat { .. } | Action::Leave);
            if !is_control && phase.is_empty() {
                at = if let Action::InTurn { leave } = step.action { leave as usize + 1 } else { at + 1 };
                continue;
            }
            self.interpret_window(interpreted..at);
            match step.action {
                // A scope that is one phase needs no window, and can also skip groups in the middle.
                Action::Enter { leave } if phase::extent(self.plan, at + 1).end == leave as usize => {
                    let after = self.ops.b.create_block();
                    self.skip_if_none(any_lane.take(), after);
                    self.phase(at + 1..leave as usize, Some(step.args[0]));
                    self.ops.b.ins().jump(after, &[]);
                    self.ops.enter(after);
                    at = leave as usize;
                }
                Action::Enter { .. } => {
                    let scope =
                        OpenScope { body: self.ops.b.create_block(), after: self.ops.b.create_block() };
                    self.narrow(
                        (step.args[0], any_lane.take()),
                        self.scopes.len() + 1,
                        scope.body,
                        scope.after,
                    );
                    self.ops.b.switch_to_block(scope.body);
                    self.scopes.push(scope);
                }
                Action::Repeat { .. } => {
                    let (body, done) = (self.scopes[self.scopes.len() - 1].body, self.ops.b.create_block());
                    self.narrow((step.args[0], any_lane.take()), self.scopes.len(), body, done);
                    self.ops.enter(done);
                }
                Action::Leave => {
                    let after = self.scopes.pop().expect("the plan is verified").after;
                    self.ops.b.ins().jump(after, &[]);
                    self.ops.enter(after);
                }
                _ => any_lane = self.phase(phase.clone(), None),
            }
            at = phase.end.max(at + 1);
            interpreted = at;
        }
        self.interpret_window(interpreted..at);
    }

    fn window(&mut self) -> [Value; 2] {
        let slot = self.windows[self.scopes.len()];
        [0, 8].map(|offset| self.ops.b.ins().stack_load(POINTER, POINTER, slot, offset))
    }

    fn set_window(&mut self, depth: usize, [start, end]: [Value; 2]) {
        if self.windows.len() == depth {
            self.windows.push(self.ops.stack_slot(16));
        }
        self.ops.b.ins().stack_store(POINTER, start, self.windows[depth], 0);
        self.ops.b.ins().stack_store(POINTER, end, self.windows[depth], 8);
    }

    fn field(&mut self, offset: i32) -> Value {
        self.ops.b.ins().load(POINTER, PRESENT, self.context, offset)
    }

    fn bases(&mut self) -> Bases {
        let [slots, stride, scratch] =
            [field!(slots), field!(stride), field!(scratch)].map(|at| self.field(at));
        Bases { slots, stride, scratch }
    }

    /// The address of a group in a column that is no constant. `slots` is that of the group in slot 0.
    fn address(&mut self, bases: Bases, column: Column, [lane, slots]: [Value; 2]) -> (Value, i32) {
        let b = &mut self.ops.b;
        match column {
            Column::Scratch(index) => (b.ins().iadd(bases.scratch, lane), offset(index as usize * TILE)),
            Column::Slot(slot) => {
                let distance = b.ins().imul_imm_u(bases.stride, i64::from(slot.0));
                (b.ins().iadd(slots, distance), 0)
            }
            Column::Constant(_) => unreachable!("a constant has no address"),
        }
    }

    /// Something that is not zero if the group at `lane` has a lane of `mask`.
    fn has_lane(&mut self, bases: Bases, mask: Column, lane: Value) -> Value {
        if let Column::Constant(word) = mask {
            return self.ops.b.ins().iconst(types::I32, i64::from(word != Word::ZERO));
        }
        let slots = self.ops.b.ins().iadd(bases.slots, lane);
        let (address, offset) = self.address(bases, mask, [lane, slots]);
        let lanes = self.ops.b.ins().load(types::I32X4, PRESENT, address, offset);
        self.ops.b.ins().vhigh_bits(types::I32, lanes)
    }

    fn skip_if_none(&mut self, any_lane: Option<Value>, none: ir::Block) {
        if let Some(any_lane) = any_lane {
            let some = self.ops.b.create_block();
            self.ops.b.ins().brif(any_lane, some, &[], none, &[]);
            self.ops.enter(some);
        }
    }

    /// Makes the window at `depth` the part of the current one that `mask` spans, and goes to `some`.
    /// If it spans nothing, goes to `none`, and without a search if `any_lane` is 0.
    fn narrow(
        &mut self,
        (mask, any_lane): (Column, Option<Value>),
        depth: usize,
        some: ir::Block,
        none: ir::Block,
    ) {
        self.skip_if_none(any_lane, none);
        let ([start, end], bases) = (self.window(), self.bases());
        let [forward, advance, backward, found] = [(); 4].map(|()| self.ops.b.create_block());
        let [first, past] = [forward, backward].map(|block| self.ops.b.append_block_param(block, POINTER));
        self.ops.b.ins().jump(forward, &[start.into()]);

        self.ops.b.switch_to_block(forward);
        let is_set = self.has_lane(bases, mask, first);
        self.ops.b.ins().brif(is_set, backward, &[end.into()], advance, &[]);
        self.ops.enter(advance);
        let next = self.ops.b.ins().iadd_imm_s(first, GROUP_BYTES);
        let is_inside = self.ops.b.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.ops.b.ins().brif(is_inside, forward, &[next.into()], none, &[]);

        // It stops at `first` if not before.
        self.ops.b.switch_to_block(backward);
        let last = self.ops.b.ins().iadd_imm_s(past, -GROUP_BYTES);
        let is_set = self.has_lane(bases, mask, last);
        self.ops.b.ins().brif(is_set, found, &[], backward, &[last.into()]);
        self.ops.enter(found);
        self.set_window(depth, [first, past]);
        self.ops.b.ins().jump(some, &[]);
    }

    fn interpret_window(&mut self, steps: Range<usize>) {
        if !steps.is_empty() {
            let window = self.window();
            self.interpret(steps, window);
        }
    }

    fn interpret(&mut self, steps: Range<usize>, [start, end]: [Value; 2]) {
        let helper = self.field(field!(helper));
        let b = &mut self.ops.b;
        let [first, past] = [steps.start, steps.end].map(|step| b.ins().iconst(POINTER, step as i64));
        let call = b.ins().call_indirect(self.helper, helper, &[self.context, first, past, start, end]);
        let must_stop = b.inst_results(call)[0];
        self.ops.leave_if(must_stop, self.stop);
    }
}
