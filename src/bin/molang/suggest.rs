//! Suggests what a mistyped argument was meant to be.

use molang_jit::nearest_name;

use crate::diagnostic::head;

/// The most characters of an identifier that are shown.
const LONGEST_ID: usize = 120;

pub fn quoted(id: &str) -> String {
    format!("`{}`", head(id, LONGEST_ID))
}

/// One way to write an identifier.
struct Spelling<'a> {
    text: String,
    id: &'a str,
}

impl AsRef<str> for Spelling<'_> {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// "; did you mean …?" with the one of `known` that is most like `id`, whole or from one of its parts on:
/// `pig` is `minecraft:pig`. It is empty if none is near.
pub fn did_you_mean<T: AsRef<str>>(id: &str, known: impl IntoIterator<Item = T>) -> String {
    let (id, separators) = (id.to_lowercase(), [':', '.', '#']);
    let parts = id.matches(separators).count();
    // Identifiers share long prefixes, so only the last part says how far off one may be.
    let edits = (id.rsplit(separators).next().map_or(0, str::len) / 2).clamp(1, 3);
    // Of those that end alike, the first is found.
    let mut known = Vec::from_iter(known);
    known.sort_by_key(|other| other.as_ref().len());
    let spellings = known.iter().map(T::as_ref).flat_map(|other| {
        let start = other.rmatch_indices(separators).nth(parts).map_or(0, |(at, _)| at + 1);
        [other, &other[start..]].map(|text| Spelling { text: text.to_lowercase(), id: other })
    });
    let near = nearest_name(&id, spellings, edits);
    near.map_or_default(|found| format!("; did you mean {}?", quoted(found.id)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_identifier_is_found_whole_or_by_its_end() {
        let known = ["animation.zombie_pig.walk", "animation.Pig.walk", "minecraft:pig"];
        for (id, meant) in [("PGI", known[2]), ("wlak", known[1]), ("animation.pigwalk", known[1])] {
            assert_eq!(did_you_mean(id, known), format!("; did you mean `{meant}`?"));
        }
        assert_eq!(did_you_mean("minecraft:cow", known), "");
    }
}
