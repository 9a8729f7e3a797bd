//! Finds the name that a misspelt one was meant to be.

/// The one of `known` that `name` is most likely a misspelling of, for a tool to suggest.
///
/// At most `edits` insertions, deletions, changes and swaps of neighbours may lie between the two. Letter case counts,
/// and a name of more than 80 bytes is near nothing.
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
    const LONGEST: usize = 80;
    // Of two that are equally near, the one that starts more alike is meant: `sin` for `sinn`, not `sign`.
    let unshared =
        |other: &str| name.len() - name.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    known
        .into_iter()
        .filter(|other| name.len() <= LONGEST && other.as_ref().len().abs_diff(name.len()) <= edits)
        .map(|other| (strsim::osa_distance(name, other.as_ref()), other))
        .filter(|(distance, _)| *distance <= edits)
        .min_by(|a, b| {
            (a.0, unshared(a.1.as_ref()), a.1.as_ref()).cmp(&(b.0, unshared(b.1.as_ref()), b.1.as_ref()))
        })
        .map(|(_, other)| other)
}

/// [`nearest_name`] for a word of the language, which may be the further off the longer it is.
pub(crate) fn nearest<T: AsRef<str>>(name: &str, known: impl IntoIterator<Item = T>) -> Option<T> {
    nearest_name(name, known, (name.len() / 3).clamp(1, 4))
}
