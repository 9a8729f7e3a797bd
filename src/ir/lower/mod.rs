//! Appends one expression to an open function. Single expressions, fused lists and whole frames
//! are all made this way, so each rule of the language is written here, once.
//!
//! Lowering recurses once for each level of the tree. The methods marked `#[inline(never)]` keep their
//! locals out of the frames that repeat, so that the deepest source fits a small stack.

mod control;
mod cost;
mod operators;
mod queries;
mod unset;
mod variables;

use hashbrown::HashMap;
use smallvec::SmallVec;

pub(crate) use cost::steps;
pub(crate) use queries::hoist_pure_queries;

use super::{Arrays, BlockId, Builder, LocalId, TableId, Term, Tier, Type};
use crate::runtime::{Layout, LayoutFull, Limits, Routine, SlotId, SlotKind, Value, Word};
use crate::syntax::{Diagnostic, Kind, NodeId, Span, Tree};

/// What stays the same for all the expressions of a function.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub layout: &'a Layout,
    pub limits: &'a Limits,
}

/// A checked tree, and what its caller supplies.
pub(crate) struct Expression<'a, 'b> {
    pub tree: &'a Tree<'a>,
    pub arrays: Option<&'a Arrays>,
    /// An unset read that no `??` catches is 0, and the evaluation goes on.
    pub unset_is_zero: bool,
    pub this: This<'b>,
    /// The values of the queries that are bound as `Supplied`.
    pub supplied: &'a [Term<'b>],
    pub computed: Option<Computed<'a, 'b>>,
    /// It is given the value of each variable and query where that is read. Nothing is then read eagerly.
    pub on_read: Option<Observer<'a, 'b>>,
    /// It is given, for each read that may end an evaluation, whether it does.
    pub on_unset: Option<Observer<'a, 'b>>,
}

/// Appends code that tells of a part of the source, for a trace.
pub(crate) type Observer<'a, 'b> = &'a dyn Fn(Span, Term<'b>);

/// Gives the number of a variable that is worked out where it is read, if a name is one.
pub(crate) type Computed<'a, 'b> = &'a dyn Fn(&str) -> Option<Term<'b>>;

#[derive(Clone, Copy)]
pub(crate) enum This<'b> {
    Slot(SlotId),
    #[cfg_attr(not(feature = "pack"), allow(dead_code))]
    Number(Term<'b>),
}

/// What will become of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Want {
    /// Only its numeric reading counts.
    Number,
    /// It is looked at, and then forgotten.
    Inspected,
    /// It is stored or passed on, so a struct must be taken whole out of its slots.
    Kept,
}

/// Lowers `expression` at the end of `builder`, and gives its value: a number if that is wanted.
/// A `return`, an unset read or a spent budget carries on from the same place.
pub(crate) fn lower<'b>(
    builder: &'b Builder,
    environment: Environment<'_>,
    expression: &Expression<'_, 'b>,
    want: Want,
) -> Result<Term<'b>, Diagnostic> {
    let end = builder.block();
    let mut lowerer = Lowerer {
        b: builder,
        tier: builder.tier(),
        environment,
        expression,
        tree: expression.tree,
        end,
        evaluation: Evaluation { exit: end, want, catch: None, innermost_loop: None },
        pending: SmallVec::new(),
        is_eager: false,
        subject: None,
        temps: HashMap::new(),
        arrays: HashMap::new(),
        array_elements: 0,
        error: None,
    };
    if !builder.count(expression.tree.nodes.len() / 8) {
        return Ok(lowerer.zero());
    }
    lowerer.declare_temps();
    let value = lowerer.evaluate(expression.tree.root());
    lowerer.error.map_or(Ok(value), Err)
}

/// The whole expression, or one argument of a query.
#[derive(Clone, Copy)]
struct Evaluation {
    /// Takes its value.
    exit: BlockId,
    want: Want,
    catch: Option<Catch>,
    innermost_loop: Option<Loop>,
}

/// Where an unset read left of `??` goes, which is nowhere if its check stays pending.
#[derive(Clone, Copy)]
struct Catch(Option<BlockId>);

#[derive(Clone, Copy)]
struct Loop {
    next_pass: BlockId,
    done: BlockId,
}

/// A read whose check for being unset has been put off.
#[derive(Clone, Copy)]
struct Pending<'b> {
    unset: Term<'b>,
    node: NodeId,
}

struct Lowerer<'a, 'b> {
    b: &'b Builder,
    tier: Tier,
    environment: Environment<'a>,
    expression: &'a Expression<'a, 'b>,
    tree: &'a Tree<'a>,
    /// The exit of the whole expression.
    end: BlockId,
    evaluation: Evaluation,
    pending: SmallVec<Pending<'b>, 4>,
    /// The code being built runs even where the source would skip it, so it may not branch or act.
    is_eager: bool,
    /// Right of `->`: the entity that `v.` and `q.` mean.
    subject: Option<Term<'b>>,
    temps: HashMap<&'a str, variables::Temp>,
    /// The table, length and element type of each array used so far. An empty one has none.
    arrays: HashMap<&'a str, Option<(TableId, f32, Type)>>,
    array_elements: usize,
    error: Option<Diagnostic>,
}

impl<'b> Lowerer<'_, 'b> {
    fn zero(&self) -> Term<'b> {
        self.b.number(0.0)
    }

    /// The value of a node, which is a number if that is wanted.
    fn value(&mut self, id: NodeId, want: Want) -> Term<'b> {
        let (outer, id) = (id, self.tree.peel(id));
        // Brackets are walked and names are looked up at every use, so both count.
        let text = if self.tree[id].size == 1 { self.tree[id].span.range().len() } else { 0 };
        if !self.b.count(1 + (self.tree[outer].size - self.tree[id].size) as usize + text / 64) {
            return self.zero();
        }
        let value = match &self.tree[id].kind {
            &Kind::Number(number) => self.b.number(number),
            Kind::String(_) | Kind::Resource => self.literal(id),
            Kind::This => self.this(),
            &Kind::Variable { scope, path } => self.variable(id, scope, path, want),
            Kind::Query(query) => self.query(id, query),
            &Kind::Math(function, args) => self.math(function, args),
            &Kind::Element { array, index } => self.element(id, array, index),
            &Kind::Not(operand) => self.number(operand).eq(0.0).to_number(),
            &Kind::Negate(operand) => -self.number(operand),
            &Kind::Binary(op, left, right) => self.binary(op, left, right),
            &Kind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise, want)
            }
            &Kind::Coalesce(left, right) => self.coalesce(left, right, want),
            &Kind::Assign { target, value } => self.assignment(target, value),
            &Kind::Arrow { entity, member } => self.through(entity, &mut |this| this.value(member, want)),
            &Kind::Block { statements, yields_last } => self.block(statements, yields_last, want),
            &Kind::Loop { count, body } => self.repeat(count, body),
            &Kind::ForEach { variable, list, body } => self.for_each(variable, list, body),
            Kind::Break => self.leave(|innermost| innermost.done),
            Kind::Continue => self.leave(|innermost| innermost.next_pass),
            Kind::Return(_) | Kind::Group { .. } => self.zero(),
        };
        if let Some(observer) = self.expression.on_read {
            self.observe(observer, id, value);
        }
        if want == Want::Number { self.reading(value) } else { value }
    }

    #[inline(never)]
    fn observe(&mut self, observer: Observer<'_, 'b>, id: NodeId, value: Term<'b>) {
        let is_read =
            matches!(self.tree[id].kind, Kind::Variable { .. } | Kind::Query(_) | Kind::Arrow { .. });
        if is_read && self.subject.is_none() {
            observer(self.tree[id].span, value);
            self.settle();
        }
    }

    fn number(&mut self, id: NodeId) -> Term<'b> {
        self.value(id, Want::Number)
    }

    #[inline(never)]
    fn reading(&self, value: Term<'b>) -> Term<'b> {
        if value.ty() == Type::Number {
            return value;
        }
        match value.operand().as_constant() {
            Some(word) => {
                self.b.number(self.environment.layout.symbol_value(word).map_or(0.0, Value::to_f32))
            }
            None => self.b.call_if(value.is_nan(), Routine::Reading, &[value], value, Type::Number),
        }
    }

    #[inline(never)]
    fn this(&self) -> Term<'b> {
        match self.expression.this {
            This::Number(number) => number,
            This::Slot(slot) => self.reading(self.b.load(slot, Type::Any)),
        }
    }

    #[inline(never)]
    fn literal(&mut self, id: NodeId) -> Term<'b> {
        let word = match self.tree[id].kind {
            Kind::String(text) => self.symbol(false, &self.tree.source[text.range()], id),
            _ => self.symbol(true, self.tree.name(self.tree[id].span), id),
        };
        self.b.word(word)
    }

    fn symbol(&mut self, resource: bool, text: &str, id: NodeId) -> Word {
        let Environment { layout, limits } = self.environment;
        self.or_full(layout.symbol(resource, text, limits.names), self.tree[id].span).unwrap_or_default()
    }

    fn slot(&mut self, kind: SlotKind, key: &str, args: &[Value], span: Span) -> SlotId {
        let Environment { layout, limits } = self.environment;
        self.or_full(layout.intern(kind, key, args, limits.names), span).unwrap_or(SlotId::THIS)
    }

    /// Keeps the first error. Lowering goes on, and its result is thrown away.
    fn or_full<T>(&mut self, result: Result<T, LayoutFull>, span: Span) -> Option<T> {
        result.map_err(|full| self.error.get_or_insert_with(|| full.at(span))).ok()
    }
}
