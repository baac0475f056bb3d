//! Stable sorts for lists that are not on a hot path.
//!
//! Each use of a slice's own `sort_by` instantiates the whole algorithm, about 3,000 lines of LLVM IR. These functions
//! sort indices through `dyn`, so they share one instance.

use std::cmp::Ordering;

pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (a, b) in swaps(items.len(), &|a, b| compare(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

/// Sorts `items`, and removes duplicates.
pub fn unique<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    by(&mut items, T::cmp);
    items.dedup();
    items
}

/// The swaps that sort `count` items, found by walking each cycle of the sorting permutation.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    let mut swaps = Vec::new();
    for start in 0..count {
        let mut at = start;
        while sources[at] != start {
            swaps.push((at, sources[at]));
            at = std::mem::replace(&mut sources[at], at);
        }
        sources[at] = at;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::hash;

    #[test]
    fn the_order_is_that_of_the_standard_stable_sort() {
        for count in 0..80 {
            let mut items: Vec<_> = (0..count).map(|index| (hash([count, index]) % 9, index)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
        assert_eq!(unique(vec![3, 1, 3, 2, 1]), [1, 2, 3]);
    }
}
