//! Infix operators, and how tightly each binds in each language version.

use super::{Language, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

const TOKENS: [(&str, BinaryOp); 13] = {
    use BinaryOp::*;
    [
        ("*", Multiply),
        ("-", Subtract),
        ("+", Add),
        ("/", Divide),
        ("&&", And),
        ("||", Or),
        ("==", Equal),
        ("!=", NotEqual),
        ("<", Less),
        (">", Greater),
        ("<=", LessOrEqual),
        (">=", GreaterOrEqual),
        ("%", Remainder),
    ]
};

impl BinaryOp {
    pub fn token(self) -> &'static str {
        TOKENS.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0)
    }

    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Infix {
    Binary(BinaryOp),
    Arrow,
    Question,
    Colon,
    Coalesce,
    Assign,
    /// `^` of the Java dialect.
    Power,
}

/// Operators of a higher level bind tighter.
pub(super) type Level = u8;

pub(super) const ASSIGN: Level = 1;
pub(super) const CONDITIONAL: Level = 3;
pub(super) const DIVIDE: Level = 14;
const POWER: Level = 15;
pub(super) const UNARY: Level = 16;

impl Infix {
    /// `text` is a token of the grammar's `operator` rule.
    pub fn from_token(text: &[u8]) -> Infix {
        match text {
            b"->" => Infix::Arrow,
            b"?" => Infix::Question,
            b":" => Infix::Colon,
            b"??" => Infix::Coalesce,
            b"=" => Infix::Assign,
            b"^" => Infix::Power,
            _ => Infix::Binary(
                TOKENS
                    .iter()
                    .find(|entry| entry.0.as_bytes() == text)
                    .expect("the grammar has no other operator")
                    .1,
            ),
        }
    }

    pub fn level(self, language: Language) -> Level {
        use BinaryOp::*;
        let op = match self {
            Infix::Colon => return 0,
            Infix::Assign => return ASSIGN,
            Infix::Coalesce => return 2,
            Infix::Question => return CONDITIONAL,
            Infix::Arrow => return UNARY + 1,
            Infix::Power => return POWER,
            Infix::Binary(Multiply | Remainder) if language.is_java() => return DIVIDE,
            Infix::Binary(op) => op,
        };
        let (old, new) = match op {
            And => (4, 5),
            Or => (5, 4),
            NotEqual => (6, 6),
            LessOrEqual => (7, 7),
            Greater => (8, 7),
            GreaterOrEqual => (9, 7),
            Equal => (10, 6),
            Less => (11, 7),
            Add | Subtract => (12, 12),
            Multiply | Remainder => (13, 13),
            Divide => (DIVIDE, DIVIDE),
        };
        if language.version < Version::C_PRECEDENCE { old } else { new }
    }
}
