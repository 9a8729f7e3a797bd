//! Reading and assigning variables, temps and struct members, here or through `->`.

use super::control::Arm;
use super::*;
use crate::runtime::{Tag, Text};
use crate::syntax::{Scope, SideEffect};

/// The first name of a dotted path, and the rest.
fn split(path: &str) -> (&str, &str) {
    path.split_once('.').unwrap_or((path, ""))
}

pub(super) fn member_names(path: &str) -> Box<[Text]> {
    path.split('.').filter(|name| !name.is_empty()).map(Text::from).collect()
}

/// Where a temp is kept.
#[derive(Clone, Copy)]
pub(super) enum Temp {
    Local(LocalId),
    Lasting(SlotId),
}

impl Temp {
    fn get(self, b: &Builder) -> Term<'_> {
        match self {
            Temp::Local(local) => b.get(local),
            Temp::Lasting(slot) => b.load(slot, Type::Any),
        }
    }

    fn set(self, value: Term<'_>) {
        match self {
            Temp::Local(local) => value.builder().set(local, value),
            Temp::Lasting(slot) => value.builder().store(slot, value),
        }
    }
}

impl<'b> Lowerer<'_, 'b> {
    /// Gives every temp a local, which starts unset, unless the layout has a slot for it.
    pub(super) fn declare_temps(&mut self) {
        for node in &self.tree.nodes {
            if let Kind::Variable { scope: Scope::Temp, path } = node.kind {
                let name = split(self.tree.name(path)).0;
                let declare = || {
                    if let Some(slot) = self.environment.layout.find(SlotKind::Temp, name) {
                        return Temp::Lasting(slot);
                    }
                    let local = self.b.declare(Type::Any);
                    self.b.set(local, self.b.word(Word::UNSET));
                    Temp::Local(local)
                };
                self.temps.entry(name).or_insert_with(declare);
            }
        }
    }

    #[inline(never)]
    pub(super) fn variable(&mut self, id: NodeId, scope: Scope, path: Span, want: Want) -> Term<'b> {
        let name = self.tree.name(path);
        let (root, members) = split(name);
        let kind = match (scope, self.subject) {
            (Scope::Temp, _) => {
                let word = self.member_of(self.temps[root].get(self.b), members);
                return self.check_set(word, id);
            }
            (Scope::Variable, Some(entity)) => {
                let slot = self.slot(SlotKind::Variable, root, &[], path);
                let whole = self.arrow_get(entity, slot);
                return self.check_set(self.member_of(whole, members), id);
            }
            (Scope::Variable, None) => match self.expression.computed.and_then(|computed| computed(name)) {
                Some(number) => return number,
                None => SlotKind::Variable,
            },
            (Scope::Context, _) => SlotKind::Context,
        };
        let slot = self.slot(kind, name, &[], path);
        let word = self.current_word(slot);
        let word = self.check_set(word, id);
        match want {
            Want::Kept => self.fallible(word.has(Tag::Node), Routine::Snapshot(slot), &[word], word),
            _ => word,
        }
    }

    /// The member at a dotted path of a value that is not in slots. It may be unset.
    pub(super) fn member_of(&self, value: Term<'b>, path: &str) -> Term<'b> {
        if path.is_empty() {
            return value;
        }
        let routine = Routine::GetMember(member_names(path));
        self.b.call_if(value.has(Tag::Object), routine, &[value], self.b.word(Word::UNSET), Type::Any)
    }

    pub(super) fn arrow_get(&mut self, entity: Term<'b>, slot: SlotId) -> Term<'b> {
        self.fallible(self.b.number(1.0), Routine::ArrowGet(slot), &[entity], self.zero())
    }

    fn parent(&self, slot: SlotId) -> Option<SlotId> {
        Some(self.environment.layout.info(slot).member.as_ref()?.0)
    }

    fn current_word(&self, slot: SlotId) -> Term<'b> {
        match self.parent(slot) {
            None => self.b.load(slot, Type::Any),
            Some(parent) => self.member_slot(self.current_word(parent), slot),
        }
    }

    /// A member's slot counts if its struct is a node; if not, or if it is unset, the heap decides.
    fn member_slot(&self, of: Term<'b>, slot: SlotId) -> Term<'b> {
        let own = self.b.load(slot, Type::Any);
        self.b.call_if(!of.has(Tag::Node) | own.has(Tag::Unset), Routine::Member(slot), &[of], own, Type::Any)
    }

    /// Makes nodes of `slot` and of the structs above it, and gives its word.
    fn open(&mut self, slot: SlotId) -> Term<'b> {
        let current = match self.parent(slot) {
            None => self.b.load(slot, Type::Any),
            Some(parent) => {
                let above = self.open(parent);
                self.member_slot(above, slot)
            }
        };
        let node = self.fallible(!current.has(Tag::Node), Routine::Open(slot), &[current], current);
        self.b.assume_node(slot, node);
        node
    }

    #[inline(never)]
    pub(super) fn assignment(&mut self, target: NodeId, value: NodeId) -> Term<'b> {
        let value = self.value(value, Want::Kept);
        self.assign(target, value);
        value
    }

    #[inline(never)]
    pub(super) fn assign(&mut self, target: NodeId, value: Term<'b>) {
        self.settle();
        match self.tree[self.tree.peel(target)].kind {
            Kind::Variable { scope, path } => self.store(scope, path, value),
            Kind::Arrow { entity, member } => {
                self.through(entity, &mut |this| {
                    this.assign(member, value);
                    this.zero()
                });
            }
            _ => unreachable!("the load-time checks allow no other target"),
        }
    }

    #[inline(never)]
    fn store(&mut self, scope: Scope, path: Span, value: Term<'b>) {
        let (name, always) = (self.tree.name(path), self.b.number(1.0));
        let (root, members) = split(name);
        match (scope, self.subject) {
            (Scope::Temp, _) if members.is_empty() => self.temps[root].set(value),
            (Scope::Temp, _) => {
                let (temp, routine) = (self.temps[root], Routine::SetMember(member_names(members)));
                let whole = self.fallible(always, routine, &[temp.get(self.b), value], self.zero());
                temp.set(whole);
            }
            (_, Some(entity)) => {
                let routine =
                    Routine::ArrowSet(self.slot(SlotKind::Variable, root, &[], path), member_names(members));
                self.fallible(always, routine, &[entity, value], self.zero());
            }
            (_, None) => {
                let slot = self.slot(SlotKind::Variable, name, &[], path);
                if let Some(parent) = self.parent(slot) {
                    self.open(parent);
                }
                self.b.store(slot, value);
            }
        }
    }

    /// The value of `right` with `entity` as its subject, or 0 if that is no living entity.
    #[inline(never)]
    pub(super) fn through(&mut self, entity: NodeId, right: Arm<'_, Self, Term<'b>>) -> Term<'b> {
        debug_assert!(!self.is_eager && self.tree[self.tree.root()].effect == SideEffect::External);
        let entity = self.value(entity, Want::Inspected);
        let on_entity = &mut |this: &mut Self| {
            let outer = this.subject.replace(entity);
            let value = right(this);
            this.subject = outer;
            value
        };
        self.choose(self.is_alive(entity), false, on_entity, &mut |this| this.zero())
    }

    #[inline(never)]
    fn is_alive(&self, value: Term<'b>) -> Term<'b> {
        self.b
            .call_if(value.has(Tag::Object), Routine::IsAlive, &[value], self.zero(), Type::Number)
            .is_true()
    }
}
