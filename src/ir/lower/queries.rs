//! Queries: the host's callbacks and inputs, and those that need no host.

use super::variables::member_names;
use super::*;
use crate::runtime::{Tag, input_key, literal_arguments};
use crate::syntax::{Binding, Builtin, Query, axes};

type Terms<'b> = SmallVec<Term<'b>, 4>;

/// Calls, at this point of `builder`, each pure query with literal arguments that `trees` use
/// more than once. Their own calls then find the value there, whatever branches they are in.
pub(crate) fn hoist_pure_queries<'b, 't>(
    builder: &'b Builder,
    environment: Environment<'_>,
    trees: impl Iterator<Item = &'t Tree<'t>>,
) {
    let mut uses = HashMap::new();
    for tree in trees.filter(|tree| !tree.nodes.iter().any(|node| matches!(node.kind, Kind::Arrow { .. }))) {
        for node in &tree.nodes {
            let Kind::Query(query @ Query { binding: Binding::Callback { id, pure: true }, .. }) = &node.kind
            else {
                continue;
            };
            let Some(args) = literal_arguments(tree, query) else { continue };
            let count: &mut u32 = uses.entry(input_key(tree, query, &args)).or_default();
            *count += 1;
            let term = |arg: &Value| match arg {
                Value::String(text) => environment
                    .layout
                    .symbol(false, text, environment.limits.names)
                    .ok()
                    .map(|word| builder.word(word)),
                number => Some(builder.number(number.to_f32())),
            };
            if let (2, Some(args)) = (*count, args.iter().map(term).collect::<Option<Terms<'b>>>()) {
                builder.call(Routine::Query { callback: *id, pure: true, arrow: false }, &args, Type::Any);
            }
        }
    }
}

impl<'b> Lowerer<'_, 'b> {
    #[inline(never)]
    pub(super) fn query(&mut self, id: NodeId, query: &Query) -> Term<'b> {
        let arg_want = match query.binding {
            Binding::Callback { .. } | Binding::Builtin(Builtin::Log | Builtin::SlotBone) => Want::Kept,
            Binding::Builtin(Builtin::ApproxEq) => Want::Number,
            _ => Want::Inspected,
        };
        let mut args = Vec::new();
        if query.binding != (Binding::Input { keyed: true }) {
            for &arg in self.tree.list(query.args) {
                args.push(self.argument(arg, arg_want));
            }
        }
        self.answer(id, query, args)
    }

    #[inline(never)]
    fn answer(&mut self, id: NodeId, query: &Query, mut args: Vec<Term<'b>>) -> Term<'b> {
        let members = self.tree.name(query.members);
        let whole = match (query.binding, self.subject) {
            (Binding::Zero, _) => return self.zero(),
            (Binding::Supplied(index), None) => self.expression.supplied[usize::from(index)],
            (Binding::Builtin(builtin), _) => self.builtin(id, builtin, &args),
            (Binding::Callback { id: callback, pure }, subject) => {
                if !pure {
                    self.settle();
                }
                args.splice(..0, subject);
                self.b.call(Routine::Query { callback, pure, arrow: subject.is_some() }, &args, Type::Any)
            }
            (Binding::Input { .. } | Binding::Supplied(_), subject) => {
                let literals = literal_arguments(self.tree, query)
                    .filter(|_| query.binding == Binding::Input { keyed: true });
                let literals = literals.unwrap_or_default();
                let key = input_key(self.tree, query, &literals);
                self.b.count(literals.len() + key.len() / 32);
                let slot = self.slot(SlotKind::Input, &key, &literals, self.tree[id].span);
                let whole = match subject {
                    _ if query.binding == (Binding::Input { keyed: false }) => {
                        self.add_axes(id, query);
                        args.splice(..0, subject);
                        let routine = Routine::Input { query: slot, arrow: subject.is_some() };
                        self.fallible(self.b.number(1.0), routine, &args, self.zero())
                    }
                    Some(entity) => self.arrow_get(entity, slot),
                    None => self.b.load(slot, Type::Any),
                };
                if members.is_empty() {
                    return whole;
                }
                // An input that the host has not filled is 0, and so are its members.
                let routine = Routine::GetMember(member_names(members));
                let member =
                    self.b.call_if(whole.has(Tag::Object), routine, &[whole], self.zero(), Type::Any);
                return self.check_set(member, id);
            }
        };
        if members.is_empty() { whole } else { self.check_set(self.member_of(whole, members), id) }
    }

    /// Gives a query an input for each of its axes, so that the host learns of them.
    fn add_axes(&mut self, id: NodeId, query: &Query) {
        for axis in 0..axes(&input_key(self.tree, query, &[])) {
            let args = [Value::Number(axis.into())];
            self.slot(SlotKind::Input, &input_key(self.tree, query, &args), &args, self.tree[id].span);
        }
    }

    fn builtin(&mut self, id: NodeId, builtin: Builtin, args: &[Term<'b>]) -> Term<'b> {
        let (always, never) = (self.b.number(1.0), self.zero());
        let (first, rest) = args.split_first().map_or((never, args), |(first, rest)| (*first, rest));
        let holds = match builtin {
            Builtin::All => rest.iter().fold(always, |all, &other| all & self.equal(first, other)),
            Builtin::Any => rest.iter().fold(never, |any, &other| any | self.equal(first, other)),
            Builtin::ApproxEq => {
                rest.iter().fold(always, |all, &other| all & (other - first).abs().le(f32::EPSILON))
            }
            Builtin::InRange => {
                let is_number = |arg: Term<'b>| match arg.ty() {
                    Type::Number => always,
                    _ => self
                        .b
                        .call_if(arg.is_nan(), Routine::IsNumber, &[arg], always, Type::Number)
                        .is_true(),
                };
                let [x, low, high] = [0, 1, 2].map(|position| self.reading(args[position]));
                args.iter().fold(low.le(x) & x.le(high), |all, &arg| all & is_number(arg))
            }
            Builtin::Count => return args.iter().fold(never, |count, &arg| count + self.length(arg, 1.0)),
            Builtin::Log => {
                self.settle();
                self.b.call(Routine::Log, args, Type::Any);
                return first;
            }
            Builtin::SlotBone => {
                return [["main_hand", "rightitem"], ["off_hand", "leftitem"]].into_iter().fold(
                    first,
                    |name, pair| {
                        let [slot, bone] = pair.map(|text| self.b.word(self.symbol(false, text, id)));
                        self.equal(first, slot).select(bone, name)
                    },
                );
            }
            Builtin::CombineEntities => return self.fallible(always, Routine::CombineEntities, args, never),
        };
        holds.to_number()
    }
}
