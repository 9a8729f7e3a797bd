//! Unset reads, `??`, and the evaluations that they end.
//!
//! Arithmetic on an unset word is harmless, so optimised code puts each check off until
//! something could be seen: an effect, a branch, or the end. An expression with no effect thus
//! becomes straight-line code, and later ones in the function can share its work.

use std::mem;

use super::*;
use crate::runtime::{Tag, Text};

/// More pending checks than this are settled at once, which keeps their handling linear.
const MOST_PENDING: usize = 16;

impl<'b> Lowerer<'_, 'b> {
    /// Lowers a node as the current evaluation, and carries on at its exit.
    pub(super) fn evaluate(&mut self, id: NodeId) -> Term<'b> {
        let mut value = self.value(id, self.evaluation.want);
        if !self.pending.is_empty() {
            value = self.report_pending().select(0.0, value);
            self.pending.clear();
        }
        self.b.join(self.evaluation.exit, value)
    }

    /// Lowers an argument of a query, which an unset read or a `return` ends by itself.
    #[inline(never)]
    pub(super) fn argument(&mut self, id: NodeId, want: Want) -> Term<'b> {
        if self.tree.is_fixed(id) {
            return self.value(id, want);
        }
        self.settle();
        let inner = Evaluation { exit: self.b.block(), want, catch: None, innermost_loop: None };
        let outer = mem::replace(&mut self.evaluation, inner);
        let value = self.evaluate(id);
        self.evaluation = outer;
        value
    }

    /// Deals with `word`, which `node` has read, being unset.
    #[inline(never)]
    pub(super) fn check_set(&mut self, word: Term<'b>, node: NodeId) -> Term<'b> {
        let unset = word.has(Tag::Unset);
        if self.evaluation.catch.is_none() && (self.expression.unset_is_zero || self.tree.language.is_java())
        {
            return unset.select(0.0, word);
        }
        let known = |pending: &Pending<'b>| pending.unset.operand() == unset.operand();
        if unset.operand() != self.zero().operand()
            && !self.pending.iter().rev().take(MOST_PENDING).any(known)
        {
            self.pending.push(Pending { unset, node });
        }
        if self.tier == Tier::Plain || self.pending.len() > MOST_PENDING && !self.is_eager {
            self.settle();
        }
        word
    }

    fn any_pending(&self) -> Term<'b> {
        self.pending.iter().map(|pending| pending.unset).reduce(|a, b| a | b).unwrap_or(self.zero())
    }

    /// Reports the first pending read that is unset, and gives whether there is one.
    #[inline(never)]
    fn report_pending(&mut self) -> Term<'b> {
        let names = self.pending.iter().map(|pending| self.full_name(pending.node)).collect();
        let flags: SmallVec<Term<'b>, 4> = self.pending.iter().map(|pending| pending.unset).collect();
        let any = self.any_pending();
        self.b.call_if(any, Routine::ReportUnset(names), &flags, self.zero(), Type::Number);
        if let Some(observer) = self.expression.on_unset {
            let mut earlier = self.zero();
            for &Pending { unset, node } in &self.pending {
                observer(self.tree[node].span, unset & !earlier);
                earlier = earlier | unset;
            }
        }
        any
    }

    fn full_name(&self, node: NodeId) -> Text {
        let tree = self.tree;
        let name = match &tree[node].kind {
            Kind::Variable { scope, path } => [scope.prefix(), tree.name(*path)].join("."),
            Kind::Query(query) => {
                [tree.namespace(query), tree.name(query.name), tree.name(query.members)].join(".")
            }
            _ => unreachable!("only variables and members of queries can be unset"),
        };
        name.as_str().into()
    }

    /// Makes the pending checks. It comes before every effect and every branch.
    #[inline(never)]
    pub(super) fn settle(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        debug_assert!(!self.is_eager);
        match self.evaluation.catch {
            Some(Catch(Some(fallback))) => self.b.branch_if(self.any_pending(), fallback, self.zero()),
            _ => self.b.branch_if(self.report_pending(), self.evaluation.exit, self.zero()),
        }
        self.pending.drain(..).for_each(|pending| self.b.assume_false(pending.unset));
    }

    /// Calls a routine that spends from the budget, and ends the expression if it passes a limit.
    pub(super) fn fallible(
        &mut self,
        condition: Term<'b>,
        routine: Routine,
        args: &[Term<'b>],
        otherwise: Term<'b>,
    ) -> Term<'b> {
        if condition.operand() == self.zero().operand() {
            return self.b.call_if(condition, routine, args, otherwise, Type::Any);
        }
        self.settle();
        let result = self.b.call_if(condition, routine, args, otherwise, Type::Any);
        self.b.branch_if(result.has(Tag::Fault), self.end, self.zero());
        result
    }

    #[inline(never)]
    pub(super) fn coalesce(&mut self, left: NodeId, right: NodeId, want: Want) -> Term<'b> {
        // The left side may be an entity that was removed, so its kind matters in any case.
        let left_want = if want == Want::Kept { want } else { Want::Inspected };
        let finish = |this: &Self, value| if want == Want::Number { this.reading(value) } else { value };
        let outer = self.evaluation.catch;

        if self.should_be_eager(left, left_want) {
            let (earlier, is_eager) = (mem::take(&mut self.pending), mem::replace(&mut self.is_eager, true));
            self.evaluation.catch = Some(Catch(None));
            let value = self.value(left, left_want);
            let missing = self.any_pending() | self.is_removed(value);
            (self.pending, self.is_eager, self.evaluation.catch) = (earlier, is_eager, outer);
            let eager = self.should_be_eager(right, want);
            let chosen = self.choose(missing, eager, &mut |this| this.value(right, want), &mut |_| value);
            return finish(self, chosen);
        }

        self.settle();
        let (fallback, done) = (self.b.block(), self.b.block());
        self.evaluation.catch = Some(Catch(Some(fallback)));
        let value = self.value(left, left_want);
        self.settle();
        self.evaluation.catch = outer;
        self.b.branch_if(self.is_removed(value), fallback, self.zero());
        self.b.jump(done, finish(self, value));
        self.b.join(fallback, self.zero());
        let value = self.value(right, want);
        self.settle();
        self.b.join(done, value)
    }

    #[inline(never)]
    fn is_removed(&self, value: Term<'b>) -> Term<'b> {
        self.b
            .call_if(value.has(Tag::Object), Routine::IsRemoved, &[value], self.zero(), Type::Number)
            .is_true()
    }
}
