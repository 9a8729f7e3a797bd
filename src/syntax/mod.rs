//! Source text to a checked syntax tree: the grammar, precedence by version, and load-time faults.

mod ast;
mod check;
mod diagnostic;
mod functions;
mod grammar;
mod grouping;
mod operators;
mod parser;
mod queries;
mod version;

pub(crate) use ast::*;
pub(crate) use check::{Names, check};
pub use diagnostic::{Code, CompileError, Diagnostic, Severity};
pub(crate) use diagnostic::{Grade, Printable, nearest};
pub(crate) use functions::{Curve, Easing, MathFunction};
pub(crate) use operators::BinaryOp;
pub(crate) use parser::parse;
pub(crate) use queries::{Binding, Builtin, CallbackId, DocumentedQuery};
pub use version::{ParseVersionError, Version};
