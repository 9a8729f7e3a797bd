//! Arithmetic, comparison, `math.*` and array indexing.

use super::*;
use crate::ir::formulas::{self, PAST_I32};
use crate::runtime::Tag;
use crate::syntax::{BinaryOp, Code, MathFunction, NodeList, Version};

/// The tables of one expression may hold this many arrays of the largest size.
const LARGEST_ARRAYS: usize = 16;

impl<'a, 'b> Lowerer<'a, 'b> {
    #[inline(never)]
    pub(super) fn binary(&mut self, op: BinaryOp, left: NodeId, right: NodeId) -> Term<'b> {
        match op {
            BinaryOp::Divide if self.tree.language.is_java() => {
                let (a, b) = (self.number(left), self.number(right));
                b.eq(0.0).select(0.0, a / b)
            }
            BinaryOp::Divide if !self.tree[right].constant => self.guarded_division(left, right),
            BinaryOp::And | BinaryOp::Or => self.logic(op, left, right),
            BinaryOp::Equal | BinaryOp::NotEqual => {
                let equal = {
                    let a = self.value(left, Want::Inspected);
                    let b = self.value(right, Want::Inspected);
                    self.equal(a, b)
                };
                (if op == BinaryOp::Equal { equal } else { !equal }).to_number()
            }
            _ => {
                let (a, b) = (self.number(left), self.number(right));
                arithmetic(op, a, b, [self.tree[left].constant, self.tree[right].constant])
            }
        }
    }

    /// The divisor goes first, and if it is nearly zero the dividend is not evaluated at all.
    #[inline(never)]
    fn guarded_division(&mut self, left: NodeId, right: NodeId) -> Term<'b> {
        let divisor = self.number(right);
        let size = divisor.abs();
        let divisor = if self.tree.language.version < Version::SIGNED_DIVISOR { size } else { divisor };
        let eager = self.is_eager || self.may_be_eager(left, Want::Number);
        self.choose(size.lt(f32::EPSILON), eager, &mut |this| this.zero(), &mut |this| {
            this.number(left) / divisor
        })
    }

    #[inline(never)]
    fn logic(&mut self, op: BinaryOp, left: NodeId, right: NodeId) -> Term<'b> {
        let first = self.number(left).is_true();
        let eager = self.should_be_eager(right, Want::Number);
        let second = &mut |this: &mut Self| this.number(right).is_true().to_number();
        match op {
            BinaryOp::And => self.choose(first, eager, second, &mut |this| this.zero()),
            _ => self.choose(first, eager, &mut |this| this.b.number(1.0), second),
        }
    }

    /// Molang's `==`. Numbers and literals are compared inline, and the rest by a routine.
    #[inline(never)]
    pub(super) fn equal(&self, a: Term<'b>, b: Term<'b>) -> Term<'b> {
        let literal = |term: Term<'b>| self.environment.layout.symbol_value(term.operand().as_constant()?);
        let (a, b) = if literal(a).is_some() || a.ty() == Type::Number { (b, a) } else { (a, b) };
        let (rare, usual) = match (a.ty(), b.ty(), literal(b)) {
            (Type::Number, Type::Number, _) => return a.eq(b),
            (_, Type::Number, _) => (a.is_nan(), a.eq(b)),
            (_, _, Some(text @ Value::String(_))) => {
                (a.has(Tag::Object), a.same_bits(b) | a.eq(text.to_f32()))
            }
            (_, _, Some(_)) => (a.has(Tag::Object), a.same_bits(b)),
            _ => {
                let symbols = a.has(Tag::Symbol) & b.has(Tag::Symbol);
                ((a.is_nan() | b.is_nan()) & !symbols, a.eq(b) | symbols & a.same_bits(b))
            }
        };
        self.b.call_if(rare, Routine::Equal, &[a, b], usual.to_number(), Type::Number).is_true()
    }

    #[inline(never)]
    pub(super) fn math(&mut self, function: MathFunction, list: NodeList) -> Term<'b> {
        let (mut args, mut constant) = ([self.zero(); 3], [false; 3]);
        for (position, &arg) in self.tree.list(list).iter().enumerate() {
            (args[position], constant[position]) = (self.number(arg), self.tree[arg].constant);
        }
        self.apply(function, &args, constant)
    }

    #[inline(never)]
    fn apply(&mut self, function: MathFunction, args: &[Term<'b>; 3], constant: [bool; 3]) -> Term<'b> {
        if function.is_random() {
            self.settle();
        }
        if !matches!(function, MathFunction::DieRoll | MathFunction::DieRollInteger) {
            return formulas::apply(function, *args, constant);
        }
        let rolls = whole_or_zero(args[0]);
        let sum = self.b.local_number(self.zero());
        self.count_down(rolls, cost::DIE_ROLL_STEPS, &mut |this, _| {
            this.b.set(sum, this.b.get(sum) + formulas::apply(function, *args, constant));
        });
        self.b.get(sum)
    }

    #[inline(never)]
    pub(super) fn element(&mut self, id: NodeId, array: Span, index: NodeId) -> Term<'b> {
        let index = self.number(index);
        self.index(id, self.tree.name(array), index)
    }

    #[inline(never)]
    fn index(&mut self, id: NodeId, name: &'a str, index: Term<'b>) -> Term<'b> {
        if !self.arrays.contains_key(name) {
            let table = self.array_table(id, name).unwrap_or_else(|error| {
                self.error.get_or_insert(error);
                None
            });
            self.arrays.insert(name, table);
        }
        let Some((table, length, ty)) = self.arrays[name] else { return self.zero() };
        let whole = whole_or_zero(index);
        self.b.lookup(table, whole % length, ty)
    }

    fn array_table(&mut self, id: NodeId, name: &str) -> Result<Option<(TableId, f32, Type)>, Diagnostic> {
        let (span, limits) = (self.tree[id].span, self.environment.limits);
        let Some(arrays) = self.expression.arrays.filter(|_| self.error.is_none()) else { return Ok(None) };
        let mut visited = 0;
        let values = arrays.flatten(name, span, limits, &mut visited);
        self.b.count(visited - values.as_ref().map_or(0, Vec::len));
        let values = values?;
        self.array_elements += visited;
        if self.array_elements > limits.array_elements.saturating_mul(LARGEST_ARRAYS) {
            return Err(Diagnostic::error(
                Code::Limit,
                span,
                "this expression's arrays have too many elements in all",
            ));
        }
        let word = |value: &Value| match value {
            Value::String(text) | Value::Resource(text) if !self.b.count(text.as_str().len() / 32) => {
                Word::ZERO
            }
            Value::String(text) => self.symbol(false, text, id),
            Value::Resource(text) => self.symbol(true, text, id),
            number => Word::number(number.to_f32()),
        };
        let words: Vec<Word> = values.iter().map(word).collect();
        let ty = if words.iter().all(|word| word.is_number()) { Type::Number } else { Type::Any };
        Ok((!words.is_empty()).then(|| (self.b.table(&words), words.len() as f32, ty)))
    }
}

/// The operators that evaluate both operands as numbers, left first.
#[inline(never)]
fn arithmetic<'b>(
    op: BinaryOp,
    a: Term<'b>,
    b: Term<'b>,
    [left_constant, right_constant]: [bool; 2],
) -> Term<'b> {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide if left_constant => b.abs().ge(f32::EPSILON).select(a / b, 0.0),
        BinaryOp::Divide => a * b.abs().ge(f32::EPSILON).select(1.0 / b, 0.0),
        BinaryOp::Remainder => {
            formulas::apply(MathFunction::Mod, [a, b, b], [left_constant, right_constant, false])
        }
        BinaryOp::Less => a.lt(b).to_number(),
        BinaryOp::LessOrEqual => a.le(b).to_number(),
        BinaryOp::Greater => a.gt(b).to_number(),
        BinaryOp::GreaterOrEqual => a.ge(b).to_number(),
        BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::And | BinaryOp::Or => {
            unreachable!("{op:?} has its own rule")
        }
    }
}

/// The whole part of a count or an index, or 0 if that is negative or too large.
fn whole_or_zero(number: Term<'_>) -> Term<'_> {
    (number.ge(1.0) & number.lt(PAST_I32)).select(number.trunc(), 0.0)
}
