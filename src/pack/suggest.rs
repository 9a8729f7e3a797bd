//! Suggests the name that a pack's author meant, at a bounded cost.

use super::{Problem, problem::Quoted};
use crate::syntax::nearest;

/// Only so many problems of one list get a suggestion, each from so many names.
const SUGGESTED_PROBLEMS: usize = 200;
const CANDIDATES: usize = 4000;

/// Identifiers share long prefixes, so a likeness in proportion to length would match strangers.
const MAX_EDITS: usize = 2;

/// Whether the next problem to join `so_far` is worth a search.
pub(super) fn is_affordable(so_far: &[Problem]) -> bool {
    so_far.len() < SUGGESTED_PROBLEMS
}

/// "did you mean ...?", if one of `known`, which are in lower case, is nearly `name`.
pub(super) fn spelling<T: AsRef<str>>(
    name: &str,
    known: impl IntoIterator<Item = T>,
    so_far: &[Problem],
) -> Option<String> {
    let known = known.into_iter().take(if is_affordable(so_far) { CANDIDATES } else { 0 });
    let name = name.to_ascii_lowercase();
    let found = nearest(&name, known.filter(|other| other.as_ref().len().abs_diff(name.len()) <= MAX_EDITS))?;
    let last_part = name.rsplit('.').next().unwrap_or_default();
    let allowed = if last_part.len() > 2 * MAX_EDITS { MAX_EDITS } else { 1 };
    (strsim::osa_distance(&name, found.as_ref()) <= allowed)
        .then(|| format!("did you mean {}?", Quoted(found.as_ref())))
}
