//! Suggests what a mistyped argument was meant to be.

use crate::diagnostic::head;

/// The most characters of an identifier that are shown or compared.
const LONGEST_ID: usize = 120;

pub fn quoted(id: &str) -> String {
    format!("`{}`", head(id, LONGEST_ID))
}

/// "; did you mean …?" with the one of `known` that is most like `id`, whole or from one of its parts on:
/// `pig` is `minecraft:pig`. It is empty if none is near.
pub fn did_you_mean<T: AsRef<str>>(id: &str, known: impl IntoIterator<Item = T>) -> String {
    let comparable = |id: &str| head(id, LONGEST_ID).to_lowercase();
    let (id, separators) = (comparable(id), [':', '.', '#']);
    let parts = id.matches(separators).count();
    let tolerance = (id.rsplit(separators).next().map_or(0, str::len) / 2).clamp(1, 3);
    let rank = |known: &T| {
        let other = comparable(known.as_ref());
        let start = other.rmatch_indices(separators).nth(parts).map_or(0, |(at, _)| at + 1);
        (strsim::osa_distance(&id, &other[start..]).min(strsim::osa_distance(&id, &other)), other.len())
    };
    let near = known.into_iter().min_by_key(rank).filter(|found| rank(found).0 <= tolerance);
    near.map(|found| format!("; did you mean {}?", quoted(found.as_ref()))).unwrap_or_default()
}
