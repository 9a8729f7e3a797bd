//! Suggests the name that a pack's author meant, at a bounded cost.

use super::{Problem, problem::Quoted};
use crate::syntax::nearest;

/// Only so many problems of one list get a suggestion, each from so many names.
pub(crate) const SUGGESTED_PROBLEMS: usize = 200;
const CANDIDATES: usize = 4000;

/// Identifiers share long prefixes, so a likeness in proportion to length would match strangers.
const MAX_EDITS: usize = 2;

/// Whether the next problem to join `so_far` is worth a search.
pub(crate) fn is_affordable(so_far: &[Problem]) -> bool {
    so_far.len() < SUGGESTED_PROBLEMS
}

/// "did you mean ...?", if one of `known`, which are in lower case, is nearly `name`.
pub(crate) fn spelling<T: AsRef<str>>(
    name: &str,
    known: impl IntoIterator<Item = T>,
    so_far: &[Problem],
) -> Option<String> {
    let found = is_affordable(so_far).then(|| closest(&name.to_ascii_lowercase(), known))??;
    Some(format!("did you mean {}?", Quoted(found.as_ref())))
}

/// The one of `known` that is nearly `name`. All are in lower case.
pub(crate) fn closest<T: AsRef<str>>(name: &str, known: impl IntoIterator<Item = T>) -> Option<T> {
    let last_part = name.rsplit('.').next().unwrap_or_default();
    let allowed = match last_part.len() {
        0..=2 => return None,
        3..=5 => 1,
        _ => MAX_EDITS,
    };
    let known = known.into_iter().take(CANDIDATES);
    nearest(name, known.filter(|other| other.as_ref().len().abs_diff(name.len()) <= allowed))
        .filter(|found| strsim::osa_distance(name, found.as_ref()) <= allowed)
}
