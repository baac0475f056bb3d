//! Packs vectors into the fewest slots.

use super::layout::{Interpolation, Varying};
use crate::sort;
use std::cmp::Reverse;
use std::ops::Range;

pub const LANES: usize = 4;

/// A run of one vector's components.
#[derive(Debug, Clone, PartialEq)]
pub struct ComponentRange {
    /// An index into the layout's vectors.
    pub vector: usize,
    pub components: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Slot {
    pub mode: Interpolation,
    /// From lane x on, without gaps.
    pub pieces: Vec<ComponentRange>,
}

impl Slot {
    pub fn lanes(&self) -> usize {
        self.pieces.iter().map(|piece| piece.components.len()).sum()
    }
}

/// One slot for each vector, as the struct is written.
pub fn unpacked(vectors: &[Varying]) -> Vec<Slot> {
    let alone = |(index, vector): (usize, &Varying)| Slot {
        mode: vector.mode,
        pieces: vec![ComponentRange { vector: index, components: 0..vector.lanes }],
    };
    vectors.iter().enumerate().map(alone).collect()
}

/// The fewest slots that hold `vectors`, with the fewest vectors split, or with none if `split` is off.
pub fn pack(vectors: &[Varying], split: bool) -> Vec<Slot> {
    let mut order: Vec<usize> = (0..vectors.len()).collect();
    // Like types go together, so that fewer halves widen.
    sort::by_key(&mut order, |&index| (vectors[index].mode, Reverse(vectors[index].lanes), vectors[index].scalar));
    order
        .chunk_by(|&a, &b| vectors[a].mode == vectors[b].mode)
        .flat_map(|group| pack_mode(vectors, group, split))
        .collect()
}

/// First-fit decreasing, which is optimal for bins of four. `group` is sorted from the longest vector down.
fn pack_mode(vectors: &[Varying], group: &[usize], split: bool) -> Vec<Slot> {
    let having = |lanes| group.iter().filter(|&&index| vectors[index].lanes == lanes).count();
    let fewest = group.iter().map(|&index| vectors[index].lanes).sum::<usize>().div_ceil(LANES);
    // Scalars fit anywhere, so only the longer vectors can force slots beyond the fewest. Splitting a
    // 3-vector frees one such slot, and no split frees more.
    let long = having(4) + having(3);
    let excess = if split { (long + having(2).div_ceil(2)).saturating_sub(fewest) } else { 0 };
    let (whole, divided) = ([&group[..long - excess], &group[long..]].concat(), &group[long - excess..long]);

    let mut slots = vec![Slot { mode: vectors[group[0]].mode, pieces: Vec::new() }; group.len()];
    let mut place = |vector, components: Range<usize>, least: usize| {
        let slot = slots.iter_mut().find(|slot| slot.lanes() + least <= LANES)?;
        let end = components.end.min(components.start + LANES - slot.lanes());
        slot.pieces.push(ComponentRange { vector, components: components.start..end });
        (end < components.end).then_some(end..components.end)
    };
    for vector in whole {
        place(vector, 0..vectors[vector].lanes, vectors[vector].lanes);
    }
    for &vector in divided {
        let mut left = Some(0..vectors[vector].lanes);
        while let Some(components) = left {
            left = place(vector, components, 1);
        }
    }
    slots.retain(|slot| !slot.pieces.is_empty());
    slots
}

/// The vectors that lie in more than one slot.
pub fn split_vectors(slots: &[Slot]) -> Vec<usize> {
    let later_pieces = slots.iter().flat_map(|slot| &slot.pieces).filter(|piece| piece.components.start > 0);
    let mut vectors: Vec<usize> = later_pieces.map(|piece| piece.vector).collect();
    vectors.dedup();
    vectors
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unity::varyings::syntax::ScalarType;

    /// Tries every way to put each vector whole into one of the slots with `room`, or to split it.
    fn fewest_splits(lanes: &[usize], room: &mut [usize]) -> usize {
        let [first, rest @ ..] = lanes else { return 0 };
        let mut best = 1 + fewest_splits(rest, room);
        for slot in 0..room.len() {
            if room[slot] >= *first && !room[..slot].contains(&room[slot]) {
                room[slot] -= first;
                best = best.min(fewest_splits(rest, room));
                room[slot] += first;
            }
        }
        best
    }

    #[test]
    fn slots_and_splits_match_an_exhaustive_search() {
        for counts in 0..4 * 4 * 7 * 2 {
            let counts = [(1, counts % 4), (2, counts / 4 % 4), (3, counts / 16 % 7), (4, counts / 112)];
            let lanes: Vec<usize> = counts.into_iter().flat_map(|(lanes, count)| vec![lanes; count]).rev().collect();
            let vector = |&lanes| Varying {
                path: String::new(),
                column: None,
                scalar: ScalarType("float"),
                lanes,
                mode: Interpolation(""),
            };
            let vectors: Vec<Varying> = lanes.iter().map(vector).collect();
            let bound = lanes.iter().sum::<usize>().div_ceil(LANES);

            let slots = pack(&vectors, true);
            assert_eq!(slots.len(), bound, "{lanes:?}");
            assert_eq!(split_vectors(&slots).len(), fewest_splits(&lanes, &mut vec![LANES; bound]), "{lanes:?}");

            let slots = pack(&vectors, false);
            assert_eq!(Some(slots.len()), (bound..).find(|&count| fewest_splits(&lanes, &mut vec![LANES; count]) == 0));
            assert!(split_vectors(&slots).is_empty());
        }
    }
}
