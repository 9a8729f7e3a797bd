//! Finds the name that a misspelt one was meant to be.

use std::cmp::Reverse;

/// The one of `known` that `name` is most likely a misspelling of, for a tool to suggest.
///
/// At most `edits` insertions, deletions, changes and swaps of neighbours may lie between the two. Letter case counts,
/// and the first difference must lie within the last 80 bytes.
///
/// ```
/// use molang_jit::{documented_names, nearest_name};
///
/// assert_eq!(nearest_name("query.is_bayb", documented_names(), 2).unwrap(), "query.is_baby");
/// assert_eq!(nearest_name("query.is_tall", ["query.is_baby"], 2), None);
/// ```
pub fn nearest_name<T: AsRef<str>>(
    name: &str,
    known: impl IntoIterator<Item = T>,
    edits: usize,
) -> Option<T> {
    /// Comparing takes quadratic time.
    const LONGEST: usize = 80;
    let rank = |other: T| {
        let text = other.as_ref();
        (text.len().abs_diff(name.len()) <= edits).then_some(())?;
        let shared =
            name.floor_char_boundary(name.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count());
        let distance = (name.len() - shared <= LONGEST)
            .then(|| strsim::osa_distance(&name[shared..], &text[shared..]))?;
        // Of two that are equally near, the one that starts more alike is meant: `sin` for `sinn`, not `sign`.
        (distance <= edits).then_some(((distance, Reverse(shared)), other))
    };
    let ranked = known.into_iter().filter_map(rank);
    ranked.min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref()))).map(|(_, other)| other)
}

/// [`nearest_name`] for a word of the language, which may be the further off the longer it is.
pub(crate) fn nearest<T: AsRef<str>>(name: &str, known: impl IntoIterator<Item = T>) -> Option<T> {
    nearest_name(name, known, (name.len() / 3).clamp(1, 4))
}
