//! A value of an open function, with operators, so that formulas read as they do on paper.

use std::ops;

use super::{Builder, Op, Operand, Type};
use crate::math::Library;
use crate::runtime::Tag;

#[derive(Clone, Copy)]
pub(crate) struct Term<'b> {
    builder: &'b Builder,
    operand: Operand,
}

impl From<Term<'_>> for Operand {
    fn from(term: Term<'_>) -> Operand {
        term.operand
    }
}

impl From<f32> for Operand {
    fn from(number: f32) -> Operand {
        Operand::number(number)
    }
}

macro_rules! methods {
    (unary: $($unary:ident = $unary_op:expr),*; binary: $($binary:ident = $binary_op:expr),*) => {
        $(pub fn $unary(self) -> Self {
            self.apply($unary_op, Operand::ZERO)
        })*
        $(pub fn $binary(self, other: impl Into<Operand>) -> Self {
            self.apply($binary_op, other.into())
        })*
    };
}

impl<'b> Term<'b> {
    pub(super) fn new(builder: &'b Builder, operand: Operand) -> Self {
        Self { builder, operand }
    }

    pub fn builder(self) -> &'b Builder {
        self.builder
    }

    /// Its number, if that is known now.
    pub fn constant(self) -> Option<f32> {
        Some(self.operand.as_constant()?.float())
    }

    pub fn operand(self) -> Operand {
        self.operand
    }

    pub fn ty(self) -> Type {
        self.builder.0.borrow().type_of(self.operand)
    }

    fn apply(self, op: Op, other: Operand) -> Self {
        self.builder.pure(op, [self.operand, other, Operand::ZERO])
    }

    methods! {
        unary: abs = Op::Abs, sqrt = Op::Sqrt, floor = Op::Floor, ceil = Op::Ceil, trunc = Op::Trunc,
            sin = Op::Sin, cos = Op::Cos, exp = Op::Exp, is_nan = Op::IsNan, to_number = Op::FromBool, is_true = Op::NotEqual,
            next_random = Op::NextRandom, random_unit = Op::RandomUnit;
        binary: min = Op::Min, max = Op::Max, copy_sign = Op::CopySign, lt = Op::Less, le = Op::LessOrEqual,
            eq = Op::Equal, same_bits = Op::SameBits
    }

    pub fn gt(self, other: impl Into<Operand>) -> Self {
        Term::new(self.builder, other.into()).lt(self)
    }

    pub fn ge(self, other: impl Into<Operand>) -> Self {
        Term::new(self.builder, other.into()).le(self)
    }

    pub fn has(self, tag: Tag) -> Self {
        self.apply(Op::Has(tag), Operand::ZERO)
    }

    pub fn library(self, function: Library, second: impl Into<Operand>) -> Self {
        self.apply(Op::Library(function), second.into())
    }

    /// `yes` where this condition holds, else `no`.
    pub fn select(self, yes: impl Into<Operand>, no: impl Into<Operand>) -> Self {
        self.builder.pure(Op::Select, [self.operand, yes.into(), no.into()])
    }
}

macro_rules! operators {
    ($($name:ident::$method:ident = $op:expr),*) => {$(
        impl<T: Into<Operand>> ops::$name<T> for Term<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.apply($op, other.into())
            }
        }

        impl<'b> ops::$name<Term<'b>> for f32 {
            type Output = Term<'b>;

            fn $method(self, other: Term<'b>) -> Term<'b> {
                other.builder.number(self).apply($op, other.operand)
            }
        }
    )*};
}

operators!(
    Add::add = Op::Add,
    Sub::sub = Op::Sub,
    Mul::mul = Op::Mul,
    Div::div = Op::Div,
    Rem::rem = Op::Mod,
    BitAnd::bitand = Op::And,
    BitOr::bitor = Op::Or
);

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Op::Neg, Operand::ZERO)
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.apply(Op::Not, Operand::ZERO)
    }
}
