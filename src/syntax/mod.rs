//! Source text to a checked syntax tree: the grammar, precedence by version, and load-time faults.

mod ast;
mod check;
mod diagnostic;
mod dialect;
mod functions;
mod grammar;
mod grouping;
mod operators;
mod parser;
mod printable;
mod queries;
mod spelling;
mod version;

pub(crate) use ast::*;
pub(crate) use check::{Names, check};
pub(crate) use diagnostic::Grade;
pub use diagnostic::{Code, CompileError, Diagnostic, Severity};
pub use dialect::Dialect;
pub(crate) use dialect::Language;
pub(crate) use functions::{Curve, Easing, MathFunction};
pub(crate) use operators::BinaryOp;
pub(crate) use parser::parse;
pub(crate) use printable::Excerpt;
pub use printable::Printable;
pub(crate) use queries::{Binding, Builtin, CallbackId, DocumentedQuery, axes};
pub(crate) use spelling::nearest;
pub use spelling::nearest_name;
pub use version::{ParseVersionError, Version};

/// Every `math.*` name and documented query, with its prefix and in no order, for an editor to offer.
///
/// ```
/// assert!(molang_jit::documented_names().any(|name| name == "query.is_baby"));
/// ```
pub fn documented_names() -> impl Iterator<Item = String> {
    let queries = DocumentedQuery::names().map(|name| format!("query.{name}"));
    MathFunction::names().map(|name| format!("math.{name}")).chain(queries)
}
