//! One loop over the window's groups, for a run of simple steps.
//!
//! Values stay in registers, and only those that later steps need are stored. A phase calls nothing:
//! if a lane needs a routine after all, the interpreter runs the same steps from that group on. For
//! that, nothing is stored until a group has passed all its checks, but for outputs, which are then
//! written again. A speculative plan bails out instead.

use cranelift_codegen::ir::condcodes::FloatCC;
use hashbrown::{HashMap, HashSet};

use super::super::ops::{Input, Offsets};
use super::*;
use crate::ir::plan::Step;
use crate::math;

/// Longer phases make the register allocator slow, and its spills many.
const LONGEST: usize = 600;

/// Results that wait for a check take up registers, so this many end a phase at its next check.
const MOST_WAITING: usize = 8;

/// A result that is needed this many steps later most likely outlasts the phase.
const FAR: usize = 24;

/// Whether a step may send the phase to the interpreter. `None` if it cannot be part of one.
fn is_check(plan: &Plan, step: &Step) -> Option<bool> {
    match step.action {
        Action::Compute(op) => (!op.is_costly()).then_some(op == Op::Mod),
        Action::ExpectNumber | Action::Bail => Some(true),
        Action::Output { .. } => Some(false),
        Action::Call { site, .. } => {
            let is_conditional = !matches!(step.args[0], Column::Constant(word) if word != Word::ZERO);
            (is_conditional && plan.function.sites[site.index()].routine.describe().is_rare).then_some(true)
        }
        _ => None,
    }
}

/// The steps from `first` on that make one phase. There may be none.
pub(super) fn extent(plan: &Plan, first: usize) -> Range<usize> {
    let mut waiting = 0;
    let fits = |&(at, step): &(usize, &Step)| {
        let fits = is_check(plan, step).is_some_and(|is_check| !is_check || waiting < MOST_WAITING);
        waiting +=
            usize::from(matches!(step.action, Action::Compute(_)) && step.needed_until as usize > at + FAR);
        // Nothing of a speculative function is run again, so none of its results has to wait.
        fits || plan.function.is_speculative && is_check(plan, step).is_some()
    };
    first..first + plan.steps.iter().enumerate().skip(first).take(LONGEST).take_while(fits).count()
}

/// The state of the loop's body.
struct Group {
    bases: Bases,
    lane: Value,
    /// Its address in slot 0.
    slots: Value,
    /// Where each lane's outputs go, once that has been worked out.
    rows: Option<[Value; GROUP]>,
    /// The columns that have been computed, and the slots that have been loaded.
    values: HashMap<Column, Input>,
    offsets: HashMap<(Value, usize), Offsets>,
    /// A word that waits for a second, as one comparison checks two for NaN.
    unchecked: Option<Value>,
    /// For each mask in turn, or for none, the lanes in which a check has failed.
    failed: Vec<(Option<Value>, Value)>,
    /// Conditions that the checks have ruled out, each under a mask.
    ruled_out: HashSet<(Value, Value)>,
}

impl Emitter<'_> {
    /// Passes over each group that has no lane of `guard`, which only a whole scope may do.
    /// If the next step narrows the window, gives something that is 0 if that will leave no lane.
    pub(super) fn phase(&mut self, range: Range<usize>, guard: Option<Column>) -> Option<Value> {
        let (plan, [start, end], bases) = (self.plan, self.window(), self.bases());
        self.ops.constants = Some(self.field(field!(constants)));
        let [body, fallback, done] = [(); 3].map(|()| self.ops.b.create_block());
        let lane = self.ops.b.append_block_param(body, POINTER);
        let next_mask = plan
            .steps
            .get(range.end)
            .filter(|next| matches!(next.action, Action::Enter { .. } | Action::Repeat { .. }));
        let (seen, nothing) =
            (self.ops.b.append_block_param(body, types::I32X4), self.ops.truth_constant(false));
        let any = self.ops.b.append_block_param(done, types::I32X4);
        self.ops.b.ins().jump(body, &[start.into(), nothing.into()]);
        self.ops.b.switch_to_block(body);

        let latch = self.ops.b.create_block();
        if let Some(guard) = guard {
            let (has_lane, work) = (self.has_lane(bases, guard, lane), self.ops.b.create_block());
            self.ops.b.ins().brif(has_lane, work, &[], latch, &[]);
            self.ops.enter(work);
        }

        let steps = &plan.steps[range.clone()];
        let last_check = steps.iter().rposition(|step| is_check(plan, step) == Some(true));
        let last_writes: HashMap<_, _> = steps.iter().enumerate().map(|(at, step)| (step.to, at)).collect();
        let (rows, values, offsets, unchecked, failed, ruled_out) = Default::default();
        let slots = self.ops.b.ins().iadd(bases.slots, lane);
        let group = &mut Group { bases, lane, slots, rows, values, offsets, unchecked, failed, ruled_out };
        let (mut waiting, mut may_fail) = (Vec::new(), false);
        for (at, step) in steps.iter().enumerate() {
            let result = self.step(group, step);
            if let Some(result) = result.filter(|_| step.to != Column::ZERO) {
                group.values.insert(step.to, result);
                if last_writes[&step.to] == at && step.needed_until as usize >= range.end {
                    waiting.push((step.to, result));
                }
            }
            if Some(at) == last_check {
                may_fail = self.check(group, if plan.function.is_speculative { self.stop } else { fallback });
            }
            if plan.function.is_speculative || last_check.is_none_or(|check| at >= check) {
                waiting.drain(..).for_each(|(column, result)| self.store(group, column, result));
            }
        }
        let seen = next_mask.map_or(seen, |next| {
            let mask = self.input(group, next.args[0]);
            let mask = self.ops.condition(mask);
            self.ops.b.ins().bor(seen, mask)
        });
        self.ops.b.ins().jump(latch, &[]);
        self.ops.enter(latch);
        let next = self.ops.b.ins().iadd_imm_s(lane, GROUP_BYTES);
        let is_inside = self.ops.b.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.ops.b.ins().brif(is_inside, body, &[next.into(), seen.into()], done, &[seen.into()]);

        if may_fail && !plan.function.is_speculative {
            self.ops.enter(fallback);
            self.interpret(range, [lane, end]);
            self.ops.b.current_block().inspect(|&block| self.ops.b.set_cold_block(block));
            let unknown = self.ops.truth_constant(true);
            self.ops.b.ins().jump(done, &[unknown.into()]);
        }
        self.ops.enter(done);
        self.ops.constants = None;
        next_mask.map(|_| self.ops.b.ins().vhigh_bits(types::I32, any))
    }

    fn input(&mut self, group: &mut Group, column: Column) -> Input {
        if let Column::Constant(word) = column {
            return Input::Constant(word);
        }
        group.values.get(&column).copied().unwrap_or_else(|| {
            let (address, offset) = self.address(group.bases, column, [group.lane, group.slots]);
            let input = Input::Value(self.ops.b.ins().load(types::F32X4, PRESENT, address, offset));
            group.values.insert(column, input);
            input
        })
    }

    fn store(&mut self, group: &Group, column: Column, input: Input) {
        let (word, (address, offset)) =
            (self.ops.word(input), self.address(group.bases, column, [group.lane, group.slots]));
        self.ops.b.ins().store(PRESENT, word, address, offset);
    }

    /// Emits a step, and gives its result.
    fn step(&mut self, group: &mut Group, step: &Step) -> Option<Input> {
        let [a, b, c] = [0, 1, 2].map(|position| self.input(group, step.args[position]));
        let op = match step.action {
            Action::Compute(op) => op,
            Action::Output { first, count } => {
                let d = self.input(group, step.args[3]);
                let columns = [a, b, c, d].map(|column| self.ops.word(column));
                let active = self.address(group.bases, Column::ACTIVE, [group.lane, group.slots]);
                self.output((group.lane, active), &mut group.rows, first, &columns[..count.into()]);
                return None;
            }
            Action::ExpectNumber => {
                let word = self.ops.word(a);
                match group.unchecked.take() {
                    Some(other) => self.fail_if_nan(group, word, other),
                    None => group.unchecked = Some(word),
                }
                return None;
            }
            _ => {
                let condition = self.ops.condition(a);
                self.fail_if(group, condition, Some(b));
                if let (Input::Value(condition), Input::Value(mask)) = (a, b) {
                    group.ruled_out.insert((mask, condition));
                }
                return Some(c);
            }
        };
        Some(Input::Value(match (op, a, b) {
            (Op::Copy, ..) => return Some(a),
            (Op::Or, Input::Constant(Word::ZERO), other) | (Op::Or, other, Input::Constant(Word::ZERO)) => {
                return Some(other);
            }
            (Op::Select, Input::Constant(Word::ZERO), _) => return Some(c),
            (Op::And | Op::AndNot, Input::Value(mask), Input::Value(condition))
                if group.ruled_out.contains(&(mask, condition)) =>
            {
                return Some(if op == Op::And { Input::Constant(Word::ZERO) } else { a });
            }
            (Op::Lookup(table), ..) => {
                let (table, index) = (&self.plan.function.tables[table.index()], self.ops.word(a));
                let offsets = group
                    .offsets
                    .entry((index, table.len()))
                    .or_insert_with(|| self.ops.offsets(Input::Value(index), table.len()));
                self.ops.gather(table, offsets)
            }
            (Op::Mod, ..) => {
                let (dividend, divisor, mask) =
                    (self.ops.word(a), self.ops.word(b), self.input(group, step.args[3]));
                let is_rare = math::quotient_is_large(&mut self.ops, dividend, divisor, b.known());
                self.fail_if(group, is_rare, Some(mask));
                self.ops.pure(op, [a, b, c])
            }
            _ => self.ops.pure(op, [a, b, c]),
        }))
    }

    fn fail_if_nan(&mut self, group: &mut Group, a: Value, b: Value) {
        let either = self.ops.b.ins().fcmp(FloatCC::Unordered, a, b);
        self.fail_if(group, either, None);
    }

    fn fail_if(&mut self, group: &mut Group, condition: Value, mask: Option<Input>) {
        let mask = match mask {
            Some(Input::Constant(Word::ZERO)) => return,
            Some(Input::Value(mask)) => Some(mask),
            _ => None,
        };
        match group.failed.last_mut() {
            Some((same, lanes)) if *same == mask => *lanes = self.ops.b.ins().bor(*lanes, condition),
            _ => {
                let so_far = self.failed_lanes(group).map(|lanes| (None, lanes));
                group.failed.extend(so_far.into_iter().chain([(mask, condition)]));
            }
        }
    }

    /// Takes the lanes that have failed so far.
    fn failed_lanes(&mut self, group: &mut Group) -> Option<Value> {
        group.failed.drain(..).fold(None, |so_far, (mask, mut lanes)| {
            if let Some(mask) = mask {
                let mask = self.ops.condition(Input::Value(mask));
                lanes = self.ops.b.ins().band(lanes, mask);
            }
            Some(so_far.map_or(lanes, |so_far| self.ops.b.ins().bor(so_far, lanes)))
        })
    }

    /// Goes to `fallback` if a lane has failed a check. Gives whether one can have.
    fn check(&mut self, group: &mut Group, fallback: ir::Block) -> bool {
        if let Some(word) = group.unchecked.take() {
            self.fail_if_nan(group, word, word);
        }
        let any = self.failed_lanes(group).map(|lanes| self.ops.b.ins().vhigh_bits(types::I32, lanes));
        any.inspect(|&any| self.ops.leave_if(any, fallback)).is_some()
    }
}
