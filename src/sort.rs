//! Stable sorts that compile to little code.
//!
//! Each use of a slice's own `sort_by` instantiates the whole algorithm, about 3,000 lines of LLVM IR. The general
//! functions here sort indices through `dyn`, so they share one instance.

use std::cmp::Ordering;

pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() < 2 {
        return;
    }
    for (a, b) in swaps(items.len(), &|a, b| compare(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

/// Insertion sort, for a few items or nearly sorted ones.
pub fn few_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    for next in 1..items.len() {
        let place = items[..next].partition_point(|item| key(item) <= key(&items[next]));
        (place..next).rev().for_each(|index| items.swap(index, index + 1));
    }
}

/// Counting sort, by a `bucket` below `buckets`.
pub fn by_bucket<T: Copy>(items: &[T], buckets: usize, bucket: impl Fn(&T) -> usize) -> Vec<T> {
    let (mut starts, mut sorted) = (vec![0; buckets + 1], items.to_vec());
    items.iter().for_each(|item| starts[bucket(item) + 1] += 1);
    (0..buckets).for_each(|index| starts[index + 1] += starts[index]);
    for item in items {
        sorted[starts[bucket(item)]] = *item;
        starts[bucket(item)] += 1;
    }
    sorted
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
            assert_eq!(by_bucket(&items, 9, |item| item.0 as usize), expected);
            let mut few = items.clone();
            few_by_key(&mut few, |item| item.0);
            by_key(&mut items, |item| item.0);
            assert_eq!([items, few], [expected.clone(), expected]);
        }
        assert_eq!(unique(vec![3, 1, 3, 2, 1]), [1, 2, 3]);
    }
}
