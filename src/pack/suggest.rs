//! Suggests the name that a pack's author meant, at a bounded cost.

use super::{Problem, problem::Quoted};
use crate::syntax::nearest;

/// Only so many problems of one list get a suggestion, each from so many names.
pub(crate) const SUGGESTED_PROBLEMS: usize = 200;
pub(crate) const CANDIDATES: usize = 4000;

/// Of names that are equally near, only so many are ranked, which takes quadratic time in their length.
const FINALISTS: usize = 8;

/// Identifiers share long prefixes, so a likeness in proportion to length would match strangers.
pub(crate) const MAX_EDITS: usize = 2;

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
    Some(did_you_mean(found.as_ref()))
}

/// The one of a few keys or words that `written` is most likely meant as, in any letter case.
pub(crate) fn keyword<'a>(written: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let written = written.to_ascii_lowercase();
    let is_start = |word: &&str| {
        written.len() > 5 && word.starts_with(&written)
            || word.len() > 3 && matches!(written.strip_prefix(word), Some("s" | "ing"))
    };
    let near = nearest(&written, known.clone().map(str::to_ascii_lowercase)).filter(|_| written.len() > 2);
    let is_meant = |word: &&str| word.eq_ignore_ascii_case(near.as_ref().unwrap_or(&written));
    known.clone().find(is_meant).or_else(|| known.clone().find(is_start))
}

pub(crate) fn did_you_mean(meant: &str) -> String {
    format!("did you mean {}?", Quoted(meant))
}

/// The one of `known` that is nearly `name`. All are in lower case.
pub(crate) fn closest<T: AsRef<str>>(name: &str, known: impl IntoIterator<Item = T>) -> Option<T> {
    let last_part = name.rsplit(['.', '/', ':']).next().unwrap_or_default();
    let allowed = match last_part.len() {
        0..=2 => return None,
        3..=5 => 1,
        _ => MAX_EDITS,
    };
    let (mut variant, mut compared, mut near) = (None, 0..CANDIDATES, [const { Vec::new() }; MAX_EDITS]);
    for other in known.into_iter().take(4 * CANDIDATES) {
        let is_within = |edits| is_within_edits(name, other.as_ref(), edits);
        if other.as_ref().len().abs_diff(name.len()) <= allowed
            && compared.next().is_some()
            && is_within(allowed)
        {
            let equals = &mut near[usize::from(!is_within(1))];
            equals.extend((equals.len() < FINALISTS).then_some(other));
        } else if variant.is_none() && is_variant(name, other.as_ref()) {
            variant = Some(other);
        }
    }
    near.into_iter().find(|equals| !equals.is_empty()).and_then(|equals| nearest(name, equals)).or(variant)
}

/// Whether one name is the other with a usual ending, or with a namespace or a path before it.
fn is_variant(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    matches!(long.strip_prefix(short), Some("ing" | "_particle"))
        || long.strip_suffix(short).is_some_and(|start| start.ends_with([':', '.', '/']))
}

/// Whether so many insertions, deletions, changes and swaps of neighbours turn `a` into `b`. Unlike
/// finding the distance, it takes time linear in their length.
fn is_within_edits(a: &str, b: &str, edits: usize) -> bool {
    fn without_first(text: &str) -> &str {
        &text[text.ceil_char_boundary(1)..]
    }
    let common = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count());
    let (a, b) = (&a[common..], &b[common..]);
    let Some(edits) = edits.checked_sub(1) else { return a.is_empty() && b.is_empty() };
    let (a_rest, b_rest) = (without_first(a), without_first(b));
    let is_swap = a.chars().next() == b_rest.chars().next() && b.chars().next() == a_rest.chars().next();
    [(a_rest, b_rest), (a_rest, b), (a, b_rest)].into_iter().any(|(a, b)| is_within_edits(a, b, edits))
        || is_swap && is_within_edits(without_first(a_rest), without_first(b_rest), edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_edits_agree_with_the_distance() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || (0..random.usize(..7)).map(|_| ['a', 'b', 'é', 'è'][random.usize(..4)]).collect();
        for _ in 0..20_000 {
            let (a, b): (String, String) = (word(), word());
            for edits in 0..=MAX_EDITS {
                assert_eq!(is_within_edits(&a, &b, edits), strsim::osa_distance(&a, &b) <= edits, "{a} {b}");
            }
        }
    }
}
