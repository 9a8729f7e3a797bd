//! The faults that the game finds when it loads an expression, and the binding of its names.

mod forms;
mod lengths;
mod names;

pub(crate) use names::Names;

use super::{Code, Diagnostic, Tree};

/// Binds the queries of `tree`, works out each node's effect, and adds every fault to `found`.
pub(crate) fn check(
    tree: &mut Tree<'_>,
    names: &dyn Names,
    struct_depth: usize,
    name_bytes: usize,
    found: &mut Vec<Diagnostic>,
) {
    lengths::check(tree, name_bytes, found);
    names::bind(tree, names, found);
    forms::check(tree, struct_depth, found);
    if tree.language.is_java() {
        found.retain(|found| !matches!(found.code, Code::Refused | Code::Logged));
    }
    crate::sort::by_key(found, |diagnostic| diagnostic.span.start);
}
