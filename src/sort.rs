//! Sorting for work that is done once, such as loading and compiling.
//!
//! The standard sort takes some kilobytes of code for each type and order. These share one copy, which
//! matters where the library is downloaded as WebAssembly.

use std::cmp::Ordering;

/// A stable sort.
pub(crate) fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let Some(mut sources) = order(items.len(), &|a, b| compare(&items[a], &items[b])) else { return };
    // Each cycle of the permutation is followed once.
    for start in 0..items.len() {
        let mut at = start;
        while sources[at] != start {
            items.swap(at, sources[at]);
            at = std::mem::replace(&mut sources[at], at);
        }
        sources[at] = at;
    }
}

pub(crate) fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

/// The items in order, each once.
pub(crate) fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    by(&mut items, Ord::cmp);
    items.dedup();
    items
}

/// [`by_key`], for keys that are costly to make.
#[cfg(feature = "pack")]
pub(crate) fn by_cached_key<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let mut keyed = Vec::from_iter(items.drain(..).map(|item| (key(&item), item)));
    by(&mut keyed, |a, b| a.0.cmp(&b.0));
    items.extend(keyed.into_iter().map(|(_, item)| item));
}

/// The index of the item that belongs at each place, unless each is there already.
#[inline(never)]
fn order(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Option<Vec<usize>> {
    (1..len).any(|at| compare(at - 1, at).is_gt()).then(|| {
        let mut order = Vec::from_iter(0..len);
        order.sort_by(|&a, &b| compare(a, b));
        order
    })
}

#[test]
fn it_agrees_with_the_standard_sort() {
    let mut random = fastrand::Rng::with_seed(1);
    for len in 0..200 {
        let mut found = Vec::from_iter((0..len).map(|at| (random.u8(..20), at)));
        let mut expected = found.clone();
        expected.sort_by_key(|item| item.0);
        by_key(&mut found, |item| item.0);
        assert_eq!(found, expected);
    }
}
