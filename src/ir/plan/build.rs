//! Turns a function's blocks into steps. Every value gets a scratch column of its own here, and
//! `allocate` then lets them share.

use std::ops::Range;
use std::sync::Arc;

use super::flow::{BlockFlow, Flow};
use super::values::{Lifetimes, Memory};
use super::{Action, Column, Order, Plan, Step};
use crate::ir::schedule::schedule;
use crate::ir::{Function, Op, Operand, Type};
use crate::runtime::{GROUP, SlotId, Word};

/// A scope that is open.
struct OpenScope {
    /// The block after it.
    end: usize,
    /// The position of its first step.
    enter: usize,
    /// For a loop, its first block.
    header: Option<usize>,
}

/// The lanes that have been sent to a block so far.
#[derive(Clone, Copy)]
struct Inflow {
    mask: Column,
    /// The column is used for nothing else, and so can be added to.
    is_own: bool,
}

struct Planner<'a> {
    function: &'a Function,
    flow: &'a Flow,
    order: &'a Order,
    lifetimes: Lifetimes,
    steps: Vec<Step>,
    /// Steps that go before the one at a position.
    insertions: Vec<(usize, Step)>,
    arguments: Vec<Column>,
    columns: u32,
    /// By value. A block's label gets its column at the first edge to it.
    values: Vec<Option<Column>>,
    locals: Vec<Option<Column>>,
    outputs: Vec<(u32, Column)>,
    /// By block. For a loop's first block, once it is entered, the lanes that go round again.
    inflows: Vec<Option<Inflow>>,
    masks: Vec<Column>,
    /// The current block, and its mask.
    block: usize,
    mask: Column,
    scopes: Vec<OpenScope>,
    /// The steps that entities take turns for. It ends at 0 while an open scope has one of them.
    in_turn: Option<Range<usize>>,
}

pub(super) fn build(function: &Arc<Function>, order: &Order) -> Plan {
    let flow = Flow::new(function);
    let mut planner = Planner {
        function,
        flow: &flow,
        order,
        lifetimes: Lifetimes::new(function, &flow),
        steps: Vec::with_capacity(function.insts.len()),
        insertions: Vec::new(),
        arguments: Vec::new(),
        columns: 0,
        values: vec![None; function.insts.len()],
        locals: vec![None; function.locals as usize],
        outputs: Vec::new(),
        inflows: vec![None; flow.blocks.len()],
        masks: vec![Column::ACTIVE; flow.blocks.len()],
        block: 0,
        mask: Column::ACTIVE,
        scopes: Vec::new(),
        in_turn: None,
    };
    let spends =
        |op| matches!(op, Op::Spend(_)) || function.describe(op).is_some_and(|routine| routine.spends);
    if function.insts.iter().any(|inst| spends(inst.op)) {
        planner.compute(Op::Copy, Column::Slot(SlotId::BUDGET), [Column::Constant(Word(function.budget))]);
    }
    (0..flow.blocks.len()).for_each(|block| planner.add_block(block));
    planner.close_scopes(usize::MAX);
    let steps = planner.finish();
    let (arguments, columns, mut seen) =
        (planner.arguments.into(), planner.columns, hashbrown::HashSet::new());
    let constants = steps.iter().flat_map(|step| step.args).filter_map(|column| match column {
        Column::Constant(word) if word != Word::ZERO && seen.insert(word) => Some([word; GROUP]),
        _ => None,
    });
    Plan { function: function.clone(), constants: constants.collect(), steps, arguments, columns }
}

impl Planner<'_> {
    fn fresh(&mut self) -> Column {
        self.columns += 1;
        Column::Scratch(self.columns - 1)
    }

    fn compute<const N: usize>(&mut self, op: Op, to: Column, args: [Column; N]) {
        self.steps.push(Step::new(Action::Compute(op), to, args));
    }

    fn value_of<const N: usize>(&mut self, op: Op, args: [Column; N]) -> Column {
        let to = self.fresh();
        self.compute(op, to, args);
        to
    }

    fn column(&self, operand: Operand, ty: Type) -> Column {
        match operand.as_constant() {
            Some(word) if ty == Type::Bool => Column::Constant(Word::mask(word != Word::ZERO)),
            Some(word) => Column::Constant(word),
            None => self.values[operand.value.index()].unwrap_or(Column::ZERO),
        }
    }

    /// Assigns in the lanes of `mask`, or in all if the others hold nothing of use.
    fn assign(&mut self, to: Column, value: Column, mask: Option<Column>) {
        match mask {
            Some(mask) => self.compute(Op::Select, to, [mask, value, to]),
            None => self.compute(Op::Copy, to, [value]),
        }
    }

    fn add_block(&mut self, block: usize) {
        self.close_scopes(block);
        let BlockFlow { same_lanes_as, loop_end, skips_to, .. } = self.flow.blocks[block];
        let inflow = self.inflows[block].take().map_or(Column::ACTIVE, |inflow| inflow.mask);
        (self.block, self.mask) = (block, same_lanes_as.map_or(inflow, |other| self.masks[other]));
        if loop_end.is_some() {
            self.mask = self.value_of(Op::Copy, [self.mask]);
        }
        self.masks[block] = self.mask;
        if let Some(end) = loop_end.or(skips_to) {
            self.scopes.push(OpenScope { end, enter: self.steps.len(), header: loop_end.map(|_| block) });
            self.steps.push(Step::new(Action::Enter { leave: 0 }, Column::ZERO, [self.mask]));
        }

        let (function, insts) = (self.function, self.flow.cfg.blocks[block].insts.clone());
        let last = &function.insts[insts.end - 1];
        let body = insts.start + 1..insts.end - usize::from(last.op.edge().is_some());
        schedule(function, body, Op::is_costly, usize::MAX, |run| {
            run.iter().for_each(|&at| self.add_instruction(at))
        });

        let Some((target, passed)) = last.op.edge() else { return };
        let (target, passed) =
            (self.flow.cfg.block_of[target.index()], self.column(last.args[passed], Type::Any));
        let condition = self.column(last.args[0], Type::Bool);
        let [taken, not_taken] = match last.op {
            Op::Jump(_) => return self.add_edge(target, None, passed),
            Op::BranchIf(_) => [Op::And, Op::AndNot],
            _ => [Op::AndNot, Op::And],
        };
        self.add_edge(target, Some((taken, condition)), passed);
        self.add_edge(block + 1, Some((not_taken, condition)), Column::ZERO);
    }

    fn add_instruction(&mut self, at: usize) {
        let (inst, mask, first_step) = (&self.function.insts[at], self.mask, self.steps.len());
        let types = inst.op.signature().0;
        let [a, b, c] = [0, 1, 2]
            .map(|position| self.column(inst.args[position], *types.get(position).unwrap_or(&Type::Any)));
        let is_shared = self.order.shared().binary_search(&at).is_ok();
        let load = |this: &mut Self, from, memory| match !is_shared && this.lifetimes.stays(at, memory) {
            true => from,
            false => this.value_of(Op::Copy, [from]),
        };
        let value = match inst.op {
            Op::Load(slot) => load(self, Column::Slot(slot), Memory::Slot(slot)),
            Op::LoadLocal(local) => {
                load(self, self.locals[local.index()].unwrap_or(Column::ZERO), Memory::Local(local))
            }
            Op::LoadNumber(slot) => {
                self.steps.push(Step::new(Action::ExpectNumber, Column::ZERO, [Column::Slot(slot)]));
                Column::Slot(slot)
            }
            Op::Spend(steps) => {
                let budget = Column::Slot(SlotId::BUDGET);
                self.compute(Op::Debit(steps), budget, [budget, mask]);
                self.value_of(Op::IsOverdrawn, [budget])
            }
            Op::Call(site) => {
                let (to, first) = (self.fresh(), self.arguments.len() as u32);
                for &arg in &self.function.sites[site.index()].args {
                    self.arguments.push(self.column(arg, Type::Any));
                }
                let to = if self.lifetimes.is_used(at) { to } else { Column::ZERO };
                self.steps.push(Step::new(Action::Call { site, first }, to, [a, mask, b]));
                to
            }
            op if op.takes_mask() => self.value_of(op, [a, b, c, mask]),
            op if op.is_pure() => self.value_of(op, [a, b, c]),
            op => {
                self.add_effect(op, a);
                Column::ZERO
            }
        };
        self.values[at] = Some(value);
        if inst.ty != Type::Void && self.lifetimes.outlives_its_loop(at, self.flow) {
            let kept = self.fresh();
            self.assign(kept, value, Some(mask));
            self.values[at] = Some(kept);
        }
        // One instruction that runs once has no other to keep its order with.
        if is_shared && (self.order.shared().len() > 1 || self.flow.blocks[self.block].within.is_some()) {
            let start = self.scopes.first().map_or(first_step, |outermost| outermost.enter);
            self.in_turn.get_or_insert(start..0).end =
                if self.scopes.is_empty() { self.steps.len() } else { 0 };
        }
    }

    /// Adds an instruction that has no value.
    fn add_effect(&mut self, op: Op, operand: Column) {
        match op {
            Op::Store(slot) => self.assign(Column::Slot(slot), operand, Some(self.mask)),
            Op::StoreLocal(local) => {
                let is_first =
                    self.locals[local.index()].is_none() && self.flow.blocks[self.block].within.is_none();
                let to = self.locals[local.index()].unwrap_or_else(|| self.fresh());
                self.locals[local.index()] = Some(to);
                self.assign(to, operand, Some(self.mask).filter(|&mask| !is_first && mask != Column::ACTIVE));
            }
            Op::Output(index) => self.outputs.push((index, operand)),
            Op::Bail => self.steps.push(Step::new(Action::Bail, Column::ZERO, [operand, self.mask])),
            _ => unreachable!("{op:?} ends a block, or has a value"),
        }
    }

    /// Sends to `target` the lanes of this block that `test` picks with its condition, or all.
    fn add_edge(&mut self, target: usize, test: Option<(Op, Column)>, passed: Column) {
        let label = self.flow.cfg.blocks[target].insts.start;
        let (wants_mask, wants_value) =
            (self.flow.blocks[target].same_lanes_as.is_none(), self.lifetimes.is_used(label));
        if !wants_mask && !wants_value {
            return;
        }
        let lanes = test.map_or(self.mask, |(op, condition)| self.value_of(op, [self.mask, condition]));
        // The outermost scope that the edge leaves. It may be skipped, or run more than once.
        let left = match target > self.block {
            true => self.scopes.partition_point(|scope| scope.end > target),
            false => {
                self.scopes.iter().rposition(|scope| scope.header == Some(target)).map_or(0, |own| own + 1)
            }
        };
        let left = self.scopes.get(left).map(|scope| scope.enter);

        if wants_value {
            let is_first = self.values[label].is_none()
                && left.is_none()
                && !self.lifetimes.outlives_its_loop(label, self.flow);
            let to = self.values[label].unwrap_or_else(|| self.fresh());
            self.values[label] = Some(to);
            self.assign(to, passed, (!is_first).then_some(lanes));
        }
        if wants_mask {
            self.inflows[target] = Some(self.widen(self.inflows[target], lanes, left));
        }
    }

    /// An inflow with `lanes` added, from within the scope that is entered at `left`.
    fn widen(&mut self, inflow: Option<Inflow>, lanes: Column, left: Option<usize>) -> Inflow {
        let mask = match (inflow, left) {
            (None, None) => return Inflow { mask: lanes, is_own: false },
            (Some(Inflow { mask, is_own: true }), _) => mask,
            (Some(Inflow { mask, .. }), None) => {
                return Inflow { mask: self.value_of(Op::Or, [mask, lanes]), is_own: true };
            }
            (earlier, Some(enter)) => {
                let (mask, earlier) = (self.fresh(), earlier.map_or(Column::ZERO, |inflow| inflow.mask));
                self.insertions.push((enter, Step::new(Action::Compute(Op::Copy), mask, [earlier])));
                mask
            }
        };
        self.compute(Op::Or, mask, [mask, lanes]);
        Inflow { mask, is_own: true }
    }

    /// Ends the scopes that `block` is not in.
    fn close_scopes(&mut self, block: usize) {
        while let Some(scope) = self.scopes.pop_if(|scope| scope.end <= block) {
            if let Some(header) = scope.header {
                let again = self.inflows[header].map_or(Column::ZERO, |inflow| inflow.mask);
                self.compute(Op::Copy, self.masks[header], [again]);
                self.steps.push(Step::new(Action::Repeat { enter: 0 }, Column::ZERO, [self.masks[header]]));
            }
            self.steps.push(Step::new(Action::Leave, Column::ZERO, []));
            if let Some(in_turn) =
                self.in_turn.as_mut().filter(|range| range.end == 0 && self.scopes.is_empty())
            {
                in_turn.end = self.steps.len();
            }
        }
    }

    /// Inserts the outputs, each four as soon as they are known, so that their columns need not last.
    fn add_outputs(&mut self) {
        let (end, mut depth) = (self.steps.len(), 0);
        // By step, the first place from there on that is in no scope; and by column, where it is final.
        let (mut free_from, mut final_at) = (vec![end; end + 1], vec![0; self.columns as usize]);
        for (at, step) in self.steps.iter().enumerate().rev() {
            depth += isize::from(step.action == Action::Leave);
            depth -= isize::from(matches!(step.action, Action::Enter { .. }));
            let is_in_turn = self.in_turn.as_ref().is_some_and(|turn| turn.start < at && at < turn.end);
            free_from[at] = if depth == 0 && !is_in_turn { at } else { free_from[at + 1] };
            if let Column::Scratch(index) = step.to {
                final_at[index as usize] = final_at[index as usize].max(at + 1);
            }
        }

        let mut outputs = std::mem::take(&mut self.outputs);
        crate::sort::by_key(&mut outputs, |output| output.0);
        for run in outputs.chunk_by(|a, b| a.0 + 1 == b.0).flat_map(|run| run.chunks(GROUP)) {
            let known_at = |&(_, column): &(u32, Column)| match column {
                Column::Scratch(index) => free_from[final_at[index as usize]],
                Column::Slot(_) if !self.function.is_speculative => end,
                _ => 0,
            };
            let at = run.iter().map(known_at).max().unwrap_or(end);
            let mut args = [Column::ZERO; GROUP];
            for (arg, &(_, column)) in args.iter_mut().zip(run) {
                *arg = column;
                if let Column::Constant(_) = column {
                    *arg = self.fresh();
                    self.insertions.push((at, Step::new(Action::Compute(Op::Copy), *arg, [column])));
                }
            }
            let action = Action::Output { first: run[0].0, count: run.len() as u8 };
            self.insertions.push((at, Step::new(action, Column::ZERO, args)));
        }
    }

    /// The steps in their final order, with their scopes linked.
    fn finish(&mut self) -> Box<[Step]> {
        self.add_outputs();
        if let Some(Range { start, end }) = self.in_turn {
            self.insertions.push((start, Step::new(Action::InTurn { leave: 0 }, Column::ZERO, [])));
            self.insertions.insert(0, (end, Step::new(Action::Leave, Column::ZERO, [])));
        }
        crate::sort::by_key(&mut self.insertions, |insertion| insertion.0);

        let (mut steps, mut copied) = (Vec::with_capacity(self.steps.len() + self.insertions.len()), 0);
        for &(position, step) in &self.insertions {
            steps.extend_from_slice(&self.steps[std::mem::replace(&mut copied, position)..position]);
            steps.push(step);
        }
        steps.extend_from_slice(&self.steps[copied..]);

        let mut open = Vec::new();
        for at in 0..steps.len() {
            match &mut steps[at].action {
                Action::Enter { .. } | Action::InTurn { .. } => open.push(at),
                Action::Repeat { enter } => *enter = open[open.len() - 1] as u32,
                Action::Leave => match open.pop().map(|enter| &mut steps[enter].action) {
                    Some(Action::Enter { leave } | Action::InTurn { leave }) => *leave = at as u32,
                    _ => unreachable!("every scope was entered"),
                },
                _ => {}
            }
        }
        steps.into()
    }
}
