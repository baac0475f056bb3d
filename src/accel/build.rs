//! Builds a large tree in parallel, from pieces small enough to stay in the cache.

use super::bvh8::{Bvh8, Child, Node, STACK, WIDTH};
use super::collapse::{self, BuildItem, Topology};
use super::huge_pages::HugePageSlice;
use crate::error::{Error, Result};
use crate::geometry::Bounds;
use crate::parallel;
use glam::Vec3;

/// The most items that the `bvh` crate is given at once.
const PIECE: usize = 1 << 13;
/// Items that are looked at to place a cut.
const SURVEY: usize = 1 << 11;
const BINS: usize = 32;
/// An item is oversized if its box has this many times the mean share of the whole box's area.
const OVERSIZED: f32 = 8000.0;

/// The tree over `items`, with at most `leaf_size` in a leaf; `pack` makes a leaf of their ids.
pub fn build<Leaf: Copy + Send>(
    mut items: Vec<BuildItem>,
    leaf_size: usize,
    pack: impl Fn(&[u32]) -> Leaf + Sync,
) -> Result<Bvh8<Leaf>> {
    let mut tree = Topology::default();
    if !items.is_empty() {
        let split = TopLevelSplit::of_root(&mut items, leaf_size);
        drop(items);
        let (nodes, leaves) = split.size();
        tree = Topology { nodes: Vec::with_capacity(nodes), leaves: Vec::with_capacity(leaves) };
        split.append_to(&mut tree);
    }
    if stack_needed(&tree.nodes) > STACK {
        return Err(Error::new("the scene's geometry nests over too many scales to trace")
            .with_fix("remove stray vertices that lie very far from the rest"));
    }
    let Topology { nodes, leaves } = tree;
    let nodes = HugePageSlice::tabulate(nodes.len(), move |index| nodes[index]);
    Ok(Bvh8 { nodes, leaves: HugePageSlice::tabulate(leaves.len(), |index| pack(&leaves[index])) })
}

/// The top of the tree, before its pieces are joined.
enum TopLevelSplit {
    Piece(Topology),
    Fork(Vec<TopLevelSplit>),
}

impl TopLevelSplit {
    /// A few oversized items get a subtree of their own. Among small ones, each would inflate all of its ancestors.
    fn of_root(items: &mut [BuildItem], leaf_size: usize) -> Self {
        if items.len() > PIECE {
            let all = items.iter().fold(Bounds::EMPTY, |all, item| all.union(item.bounds));
            let limit = all.half_area() * OVERSIZED / items.len() as f32;
            let oversized = partition(items, |item| item.bounds.half_area() > limit);
            if (1..items.len() / 16).contains(&oversized) {
                let (large, small) = items.split_at_mut(oversized);
                let parts = [large].into_iter().chain(cut_repeatedly(small, WIDTH.ilog2() - 1));
                return Self::fork(parts.collect(), leaf_size);
            }
        }
        Self::of(items, leaf_size)
    }

    fn of(items: &mut [BuildItem], leaf_size: usize) -> Self {
        if items.len() <= PIECE {
            return Self::Piece(collapse::build(items, leaf_size));
        }
        Self::fork(cut_repeatedly(items, WIDTH.ilog2()), leaf_size)
    }

    fn fork(parts: Vec<&mut [BuildItem]>, leaf_size: usize) -> Self {
        Self::Fork(parallel::map(parts, |part| Self::of(part, leaf_size)))
    }

    /// Its nodes and its leaves.
    fn size(&self) -> (usize, usize) {
        match self {
            Self::Piece(piece) => (piece.nodes.len(), piece.leaves.len()),
            Self::Fork(parts) => {
                parts.iter().map(Self::size).fold((1, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1))
            }
        }
    }

    fn append_to(self, tree: &mut Topology) {
        let (first_node, first_leaf) = (tree.nodes.len(), tree.leaves.len());
        match self {
            Self::Piece(piece) => {
                let shift =
                    |child: Child| Child(child.0 + if child.is_leaf() { first_leaf } else { first_node } as u32);
                tree.nodes.extend(piece.nodes.iter().map(|node| Node { children: node.children.map(shift), ..*node }));
                tree.leaves.extend(piece.leaves);
            }
            Self::Fork(parts) => {
                tree.nodes.push(Node::EMPTY);
                for (slot, part) in parts.into_iter().enumerate() {
                    let root = tree.nodes.len();
                    part.append_to(tree);
                    let bounds = tree.nodes[root].slots().fold(Bounds::EMPTY, |all, (bounds, _)| all.union(bounds));
                    tree.nodes[first_node].set(slot, bounds, Child::node(root));
                }
            }
        }
    }
}

fn cut_repeatedly(items: &mut [BuildItem], levels: u32) -> Vec<&mut [BuildItem]> {
    if levels == 0 || items.len() < 2 {
        return vec![items];
    }
    let middle = cut(items);
    let (low, high) = items.split_at_mut(middle);
    let (mut parts, rest) = parallel::join(|| cut_repeatedly(low, levels - 1), || cut_repeatedly(high, levels - 1));
    parts.extend(rest);
    parts
}

/// Reorders `items` about the binned surface-area heuristic's best plane; returns how many lie below it.
fn cut(items: &mut [BuildItem]) -> usize {
    let Some((axis, plane)) = best_plane(items) else { return items.len() / 2 };
    let below = partition(items, |item| item.bounds.centre()[axis] < plane);
    if (1..items.len()).contains(&below) { below } else { items.len() / 2 }
}

/// Moves the items for which `goes_first` holds to the front, and returns their number.
fn partition(items: &mut [BuildItem], goes_first: impl Fn(&BuildItem) -> bool) -> usize {
    let mut count = 0;
    for index in 0..items.len() {
        let is_first = goes_first(&items[index]);
        items.swap(count, index);
        count += usize::from(is_first);
    }
    count
}

fn best_plane(items: &[BuildItem]) -> Option<(usize, f32)> {
    let survey = || items.iter().step_by((items.len() / SURVEY) | 1).map(|item| item.bounds);
    let centres = Bounds::of(survey().map(|bounds| bounds.centre()));
    let bins_per_metre = Vec3::splat(BINS as f32) / centres.size();
    let mut bins = [[(Bounds::EMPTY, 0.0); BINS]; 3];
    for bounds in survey() {
        let place = (bounds.centre() - centres.min) * bins_per_metre;
        for (axis, bins) in bins.iter_mut().enumerate() {
            let bin = &mut bins[(place[axis] as usize).min(BINS - 1)];
            *bin = (bin.0.union(bounds), bin.1 + 1.0);
        }
    }
    let mut best = (f32::INFINITY, None);
    for (axis, bins) in bins.iter().enumerate() {
        let grow = |side: &mut (Bounds, f32), bin: &(Bounds, f32)| {
            *side = (side.0.union(bin.0), side.1 + bin.1);
            Some(if side.1 > 0.0 { side.0.half_area() * side.1 } else { f32::INFINITY })
        };
        let above: Vec<f32> = bins.iter().rev().scan((Bounds::EMPTY, 0.0), grow).collect();
        for (bin, below) in bins[..BINS - 1].iter().scan((Bounds::EMPTY, 0.0), grow).enumerate() {
            let cost = below + above[BINS - 2 - bin];
            if cost < best.0 {
                best = (cost, Some((axis, centres.min[axis] + (bin + 1) as f32 / bins_per_metre[axis])));
            }
        }
    }
    best.1
}

/// The most entries that a traversal can have waiting. Children come after their parent.
fn stack_needed(nodes: &[Node]) -> usize {
    let mut waiting = vec![WIDTH; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for child in node.children.into_iter().filter(|child| !child.is_leaf() && child.index() > index) {
            waiting[child.index()] = waiting[index] + WIDTH - 1;
        }
    }
    waiting.into_iter().max().unwrap_or(0)
}
