//! Conditionals, blocks and loops.

use std::mem;

use super::*;
use crate::runtime::Tag;
use crate::syntax::{NodeList, Scope, SideEffect};

/// Computing a subtree of this many nodes for nothing costs less than a mispredicted branch.
const LARGEST_EAGER: u32 = 16;

pub(super) type Arm<'f, L, T> = &'f mut dyn FnMut(&mut L) -> T;

impl<'b> Lowerer<'_, 'b> {
    /// Whether a node may be computed even where the source would skip it.
    pub(super) fn may_be_eager(&self, id: NodeId, want: Want) -> bool {
        let copies = || want == Want::Kept && self.may_yield_a_slot(id);
        self.tier != Tier::Plain
            && self.subject.is_none()
            && self.expression.on_read.is_none()
            && self.tree[id].effect == SideEffect::None
            && !copies()
    }

    /// Whether it may be, and that is worth it.
    pub(super) fn should_be_eager(&self, id: NodeId, want: Want) -> bool {
        self.is_eager || self.tree[id].size <= LARGEST_EAGER && self.may_be_eager(id, want)
    }

    fn may_yield_a_slot(&self, id: NodeId) -> bool {
        match self.tree[self.tree.peel(id)].kind {
            Kind::Variable { scope, .. } => scope != Scope::Temp,
            Kind::Conditional { then: a, otherwise: b, .. } => {
                self.may_yield_a_slot(a) || b.is_some_and(|b| self.may_yield_a_slot(b))
            }
            Kind::Coalesce(a, b) => self.may_yield_a_slot(a) || self.may_yield_a_slot(b),
            _ => false,
        }
    }

    /// The value of `yes` where `condition` holds, else that of `no`: by computing both and selecting
    /// if `eager`, else by a branch.
    pub(super) fn choose(
        &mut self,
        condition: Term<'b>,
        eager: bool,
        yes: Arm<'_, Self, Term<'b>>,
        no: Arm<'_, Self, Term<'b>>,
    ) -> Term<'b> {
        if eager {
            let yes = self.eagerly(condition, yes);
            return condition.select(yes, self.eagerly(!condition, no));
        }
        self.settle();
        let (otherwise, done) = (self.b.block(), self.b.block());
        self.b.branch_if(!condition, otherwise, self.zero());
        let value = yes(self);
        self.settle();
        self.b.jump(done, value);
        self.b.join(otherwise, self.zero());
        let value = no(self);
        self.settle();
        self.b.join(done, value)
    }

    fn eagerly(&mut self, taken: Term<'b>, arm: Arm<'_, Self, Term<'b>>) -> Term<'b> {
        let (earlier, is_eager) = (self.pending.len(), mem::replace(&mut self.is_eager, true));
        let value = arm(self);
        self.is_eager = is_eager;
        for pending in &mut self.pending[earlier..] {
            pending.unset = pending.unset & taken;
        }
        value
    }

    #[inline(never)]
    pub(super) fn conditional(
        &mut self,
        condition: NodeId,
        then: NodeId,
        otherwise: Option<NodeId>,
        want: Want,
    ) -> Term<'b> {
        let condition = self.number(condition).is_true();
        let eager =
            self.should_be_eager(then, want) && otherwise.is_none_or(|arm| self.should_be_eager(arm, want));
        self.choose(condition, eager, &mut |this| this.value(then, want), &mut |this| match otherwise {
            Some(arm) => this.value(arm, want),
            None => this.zero(),
        })
    }

    #[inline(never)]
    pub(super) fn block(&mut self, statements: NodeList, yields_last: bool, want: Want) -> Term<'b> {
        let statements = self.tree.list(statements);
        let mut last = self.zero();
        for (position, &statement) in statements.iter().enumerate() {
            if let Kind::Return(operand) = self.tree[statement].kind {
                let value = self.value(operand, self.evaluation.want);
                self.settle();
                self.b.jump(self.evaluation.exit, value);
            } else if yields_last && position + 1 == statements.len() {
                last = self.value(statement, want);
            } else {
                self.value(statement, Want::Inspected);
            }
        }
        last
    }

    /// `break` or `continue`. Outside a loop they end the evaluation with 0.
    #[inline(never)]
    pub(super) fn leave(&mut self, target: fn(Loop) -> BlockId) -> Term<'b> {
        self.settle();
        self.b.jump(self.evaluation.innermost_loop.map_or(self.evaluation.exit, target), self.zero());
        self.zero()
    }

    /// Runs `pass` while a counter that starts at `count` and falls by 1 is not `<= 0`. Each pass
    /// takes `steps` from the budget.
    pub(super) fn count_down(
        &mut self,
        count: Term<'b>,
        steps: u32,
        pass: &mut dyn FnMut(&mut Self, Term<'b>),
    ) {
        self.settle();
        let this_loop = Loop { next_pass: self.b.block(), done: self.b.block() };
        let (header, counter) = self.b.start_loop(count);
        self.b.branch_if(counter.le(0.0), this_loop.done, self.zero());
        self.spend(steps);

        let outer = self.evaluation.innermost_loop.replace(this_loop);
        pass(self, counter);
        self.settle();
        self.evaluation.innermost_loop = outer;
        self.b.join(this_loop.next_pass, self.zero());
        self.b.jump(header, counter - 1.0);
        self.b.join(this_loop.done, self.zero());
    }

    #[inline(never)]
    fn spend(&mut self, steps: u32) {
        let spent = self.b.spend(steps);
        self.b.call_if(spent, Routine::ReportBudget, &[], self.zero(), Type::Number);
        self.b.branch_if(spent, self.end, self.zero());
    }

    #[inline(never)]
    pub(super) fn repeat(&mut self, count: NodeId, body: NodeId) -> Term<'b> {
        let count = self.number(count);
        self.count_down(count, cost::steps(self.tree, body), &mut |this, _| {
            this.value(body, Want::Inspected);
        });
        self.zero()
    }

    #[inline(never)]
    pub(super) fn for_each(&mut self, variable: NodeId, list: NodeId, body: NodeId) -> Term<'b> {
        let list = self.value(list, Want::Inspected);
        let length = self.length(list, 0.0);
        self.count_down(
            length,
            cost::steps(self.tree, body) + cost::steps(self.tree, variable),
            &mut |this, counter| {
                this.next_entity(variable, list, length - counter);
                this.value(body, Want::Inspected);
            },
        );
        self.zero()
    }

    #[inline(never)]
    fn next_entity(&mut self, variable: NodeId, list: Term<'b>, index: Term<'b>) {
        let entity = self.b.call(Routine::EntityAt, &[list, index], Type::Any);
        let next_pass = self.evaluation.innermost_loop.map_or(self.end, |innermost| innermost.next_pass);
        self.b.branch_if(entity.has(Tag::Unset), next_pass, self.zero());
        self.assign(variable, entity);
    }

    /// The length of an entity list, or `other` for any other value.
    #[inline(never)]
    pub(super) fn length(&self, value: Term<'b>, other: f32) -> Term<'b> {
        let other = self.b.number(other);
        self.b.call_if(value.has(Tag::Object), Routine::Length, &[value, other], other, Type::Number)
    }
}
