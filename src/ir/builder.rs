//! Builds a function, optimising as it goes.

use std::cell::RefCell;

use super::draft::{Block, Draft, Local, NO_ARGS};
use super::*;
use crate::runtime::{Description, Meter, Purity, Routine, SlotId, Tag, Word};

/// An open function. Its methods take `&self`, so that formulas can nest [`Term`]s.
pub(crate) struct Builder(pub(super) RefCell<Draft>);

impl Builder {
    /// `size` is a guess at the number of instructions. `meter` counts every value, instruction,
    /// block, local and word of a table that is asked for, whether or not it is optimised away. Once
    /// it is spent, nothing more is kept.
    pub fn new(tier: Tier, size: usize, meter: &Meter) -> Self {
        Builder(RefCell::new(Draft::new(tier, size, meter.clone())))
    }

    /// The function, unless the meter is spent.
    pub fn finish(self) -> Option<Function> {
        self.finish_as(false)
    }

    pub(super) fn finish_as(self, is_speculative: bool) -> Option<Function> {
        let draft = Some(self.0.into_inner()).filter(|draft| !draft.meter.is_spent())?;
        let function = Function { is_speculative, ..compact::compact(draft) };
        debug_assert_eq!(function.verify().err(), None, "in\n{function}");
        Some(function)
    }

    pub fn tier(&self) -> Tier {
        self.0.borrow().tier
    }

    pub(super) fn with<'b>(&'b self, build: impl FnOnce(&mut Draft) -> Operand) -> Term<'b> {
        let draft = &mut *self.0.borrow_mut();
        Term::new(self, if draft.meter.count(1) { build(draft) } else { Operand::ZERO })
    }

    pub fn number(&self, number: f32) -> Term<'_> {
        Term::new(self, Operand::number(number))
    }

    pub fn word(&self, word: Word) -> Term<'_> {
        Term::new(self, Operand::word(word))
    }

    // Formulas call it hundreds of times, and inlined copies would swell their stack frames.
    #[inline(never)]
    pub(super) fn pure(&self, op: Op, args: [Operand; 3]) -> Term<'_> {
        self.with(|draft| draft.pure(op, args))
    }

    /// The id of a table of constants, which may not be empty. Equal tables share one.
    pub fn table(&self, words: &[Word]) -> TableId {
        assert!(!words.is_empty());
        let Draft { table_ids, tables, meter, .. } = &mut *self.0.borrow_mut();
        if !meter.count(words.len()) {
            return TableId(0);
        }
        *table_ids.entry(words.into()).or_insert_with(|| {
            tables.push(words.into());
            TableId(tables.len() as u32 - 1)
        })
    }

    /// Counts work that asks for no instruction, and gives whether the meter allows more.
    pub fn count(&self, amount: usize) -> bool {
        self.0.borrow().meter.count(amount)
    }

    /// The element at `index`, a whole number in range. `ty` covers every element.
    pub fn lookup(&self, table: TableId, index: Term<'_>, ty: Type) -> Term<'_> {
        self.with(|draft| match index.operand().as_constant() {
            Some(at) => Operand::word(element(&draft.tables[table.index()], at)),
            None => draft.numbered(Op::Lookup(table), [index.operand(), Operand::ZERO, Operand::ZERO], ty, 0),
        })
    }

    /// `ty` is `Number` for a slot that never holds anything else.
    pub fn load(&self, slot: SlotId, ty: Type) -> Term<'_> {
        self.with(|draft| draft.numbered(Op::Load(slot), NO_ARGS, ty, draft.slots_since))
    }

    pub fn store(&self, slot: SlotId, value: Term<'_>) {
        let draft = &mut *self.0.borrow_mut();
        draft.push(Op::Store(slot), [value.operand(), Operand::ZERO, Operand::ZERO], Type::Void);
        draft.remember(Op::Load(slot), NO_ARGS, value.operand());
    }

    /// A new local, which must be set before it is read. `ty` covers all that will be stored in it.
    pub fn declare(&self, ty: Type) -> LocalId {
        let Draft { locals, meter, .. } = &mut *self.0.borrow_mut();
        if meter.count(1) || locals.is_empty() {
            locals.push(Local { ty, unread_store: None });
        }
        LocalId(locals.len() as u32 - 1)
    }

    /// A new local for numbers, which holds `initial`.
    pub fn local_number(&self, initial: Term<'_>) -> LocalId {
        let local = self.declare(Type::Number);
        self.set(local, initial);
        local
    }

    pub fn get(&self, local: LocalId) -> Term<'_> {
        self.with(|draft| {
            draft.recall(Op::LoadLocal(local), NO_ARGS, draft.locals_since).unwrap_or_else(|| {
                draft.locals[local.index()].unread_store = None;
                draft.numbered(
                    Op::LoadLocal(local),
                    NO_ARGS,
                    draft.locals[local.index()].ty,
                    draft.locals_since,
                )
            })
        })
    }

    pub fn set(&self, local: LocalId, value: Term<'_>) {
        let draft = &mut *self.0.borrow_mut();
        if !draft.meter.count(1) || !draft.reachable {
            return;
        }
        let store =
            draft.push(Op::StoreLocal(local), [value.operand(), Operand::ZERO, Operand::ZERO], Type::Void);
        draft.remember(Op::LoadLocal(local), NO_ARGS, value.operand());
        let here = draft.current();
        let earlier = draft.locals[local.index()].unread_store.replace((store.value, here));
        if let Some((dead, _)) = earlier.filter(|earlier| earlier.1 == here && draft.tier != Tier::Plain) {
            draft.insts[dead.index()] = Inst::new(Op::Nop, NO_ARGS, Type::Void);
        }
    }

    /// Every path through the function must write each output that any path does, once.
    pub fn output(&self, index: u32, value: Term<'_>) {
        self.0.borrow_mut().push(
            Op::Output(index),
            [value.operand(), Operand::ZERO, Operand::ZERO],
            Type::Void,
        );
    }

    pub fn call(&self, routine: Routine, args: &[Term<'_>], ty: Type) -> Term<'_> {
        self.call_if(self.number(1.0), routine, args, self.number(0.0), ty)
    }

    /// The result of `routine` where `condition` holds, which should be seldom, else `otherwise`.
    pub fn call_if(
        &self,
        condition: Term<'_>,
        routine: Routine,
        args: &[Term<'_>],
        otherwise: Term<'_>,
        ty: Type,
    ) -> Term<'_> {
        let (condition, otherwise) = (condition.operand(), otherwise.operand());
        self.with(|draft| {
            if !draft.reachable || condition == Operand::ZERO && draft.type_of(otherwise) <= ty {
                return otherwise;
            }
            draft.meter.count(args.len());
            if let Routine::GetMember(names)
            | Routine::SetMember(names)
            | Routine::ArrowSet(_, names)
            | Routine::ReportUnset(names) = &routine
            {
                draft.meter.count(names.iter().map(|name| 1 + name.as_str().len() / 32).sum());
            }
            let Description { purity, spends, .. } = routine.describe();
            if spends {
                draft.use_budget();
            }
            let site = CallSite { routine, args: args.iter().map(|arg| arg.operand()).collect() };
            let fresh = SiteId(draft.sites.len() as u32);
            let id = if purity == Purity::Pure {
                *draft.pure_sites.entry(site.clone()).or_insert(fresh)
            } else {
                fresh
            };
            if id == fresh {
                draft.sites.push(site);
            }
            let result = draft.numbered(Op::Call(id), [condition, otherwise, Operand::ZERO], ty, 0);
            if purity == Purity::Writes {
                draft.forget_slots();
            }
            result
        })
    }

    /// Records that `condition` is false from here on.
    pub fn assume_false(&self, condition: Term<'_>) {
        self.0.borrow_mut().assume_false(condition.operand());
    }

    /// Records that `slot` holds `node`, which is one.
    pub fn assume_node(&self, slot: SlotId, node: Term<'_>) {
        let draft = &mut *self.0.borrow_mut();
        draft.remember(Op::Load(slot), NO_ARGS, node.operand());
        draft.remember(Op::Has(Tag::Node), [node.operand(), Operand::ZERO, Operand::ZERO], Operand::ONE);
    }

    /// Starts a budget of `steps` here. It costs nothing unless something spends from it. The first
    /// is left to the function's caller, so that a nested evaluation can share its caller's.
    pub fn open_budget(&self, steps: u32) {
        let (draft, steps) = (&mut *self.0.borrow_mut(), steps.min(i32::MAX as u32));
        if draft.first_budget.is_none() {
            draft.first_budget = Some(steps);
            return;
        }
        let place = draft.push(Op::Nop, NO_ARGS, Type::Void).value;
        draft.unused_budget = draft.reachable.then_some((place, steps));
    }

    /// Takes `steps` from the budget, and gives whether that overdraws it.
    pub fn spend(&self, steps: u32) -> Term<'_> {
        self.with(|draft| {
            draft.use_budget();
            draft.push(Op::Spend(steps), NO_ARGS, Type::Bool)
        })
    }

    pub fn block(&self) -> BlockId {
        self.0.borrow_mut().new_block()
    }

    pub fn jump(&self, target: BlockId, passed: Term<'_>) {
        self.0.borrow_mut().jump(target, passed.operand());
    }

    /// Goes to `target` if `condition` holds, and otherwise carries on.
    pub fn branch_if(&self, condition: Term<'_>, target: BlockId, passed: Term<'_>) {
        let draft = &mut *self.0.borrow_mut();
        let (condition, passed) = (condition.operand(), passed.operand());
        if !draft.reachable || condition == Operand::ZERO {
            return;
        }
        if condition == Operand::ONE {
            return draft.jump(target, passed);
        }
        let (op, tested) = match draft.insts[condition.value.index()] {
            Inst { op: Op::Not, args, .. } => (Op::BranchUnless(target), args[0]),
            _ => (Op::BranchIf(target), condition),
        };
        let next = draft.new_block();
        draft.add_edge(target, passed);
        draft.add_edge(next, Operand::ZERO);
        draft.push(op, [tested, passed, Operand::ZERO], Type::Void);
        draft.start(next);
        draft.assume_false(condition);
    }

    /// Carries on in `block`, whose edges are all built. The code so far, if it can be reached, also
    /// leads there with `passed`. Gives what was passed.
    pub fn join(&self, block: BlockId, passed: Term<'_>) -> Term<'_> {
        self.with(|draft| {
            if draft.blocks[block.index()].edges == 0 {
                return passed.operand();
            }
            draft.jump(block, passed.operand());
            let Block { edges, passed, .. } = draft.blocks[block.index()];
            let follows = edges == 1 && draft.insts.last().is_some_and(|last| last.op == Op::Jump(block));
            match passed.filter(|_| draft.tier != Tier::Plain) {
                Some(same) if follows => {
                    draft.insts.pop();
                    draft.reachable = true;
                    same
                }
                same => {
                    let label = draft.start(block);
                    same.unwrap_or(label)
                }
            }
        })
    }

    /// Starts a loop whose label is a number, at first `initial`. Jump to the block to repeat it.
    pub fn start_loop(&self, initial: Term<'_>) -> (BlockId, Term<'_>) {
        let header = self.block();
        let counter = self.with(|draft| {
            draft.has_loop |= draft.reachable;
            draft.jump(header, initial.operand());
            let counter = draft.start(header);
            draft.forget_slots();
            draft.locals_since = draft.slots_since;
            counter
        });
        (header, counter)
    }
}

/// Adding this leaves a whole number in the low bits, which is quicker than converting it.
pub(crate) const INDEX_SHIFTER: f32 = (1 << 23) as f32;

/// What [`Op::Lookup`] gives.
#[inline(always)]
pub(crate) fn element(table: &[Word], index: Word) -> Word {
    let whole = (index.float() + INDEX_SHIFTER).to_bits().wrapping_sub(INDEX_SHIFTER.to_bits());
    table[(whole as usize).min(table.len() - 1)]
}
