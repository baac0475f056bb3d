//! Has the `bvh` crate build a binary tree, and collapses it to the 8-wide tree of least
//! surface-area cost (Ylitie, Karras and Laine 2017). The crate's types stay in this file.

use super::bvh8::{Child, Node, WIDTH};
use crate::geometry::Bounds;
use crate::sort;
use arrayvec::ArrayVec;
use bvh::aabb::{Aabb, Bounded};
use bvh::bounding_hierarchy::BHShape;
use bvh::bvh::{Bvh as BinaryBvh, BvhNode};

/// The most items in a leaf.
pub const LEAF_SIZE: usize = 4;

/// The cost of visiting a leaf, with a node's as 1.
const LEAF_COST: f32 = 1.0;

/// Items that fit in one leaf are spread over several only if that cuts their cost to this share, since leaves take memory.
const LEAF_SPLIT_COST: f32 = 0.7;

/// A tree whose leaves are still the ids of their items.
#[derive(Default)]
pub struct Topology {
    pub nodes: Vec<Node>,
    pub leaves: Vec<ArrayVec<u32, LEAF_SIZE>>,
}

/// Something to be found by its box, which is finite.
#[derive(Debug, Clone, Copy)]
pub struct BuildItem {
    pub bounds: Bounds,
    pub id: u32,
}

impl Bounded<f32, 3> for BuildItem {
    #[inline]
    fn aabb(&self) -> Aabb<f32, 3> {
        Aabb::with_bounds(self.bounds.min.to_array().into(), self.bounds.max.to_array().into())
    }
}

// The crate needs an item's node only to update a tree, which we never do.
impl BHShape<f32, 3> for BuildItem {
    fn set_bh_node_index(&mut self, _: usize) {}

    fn bh_node_index(&self) -> usize {
        0
    }
}

/// The best ways to lay out one binary node's subtree.
#[derive(Clone, Copy)]
struct CollapseCost {
    bounds: Bounds,
    items: usize,
    /// The least cost when the subtree may fill up to `index + 1` slots of its parent.
    cost: [f32; WIDTH],
    /// How many of those slots go to the left child; 0 if the subtree takes just one.
    left_slots: [u8; WIDTH],
    /// The same when it is a node of its own, with all slots to fill.
    own_left_slots: u8,
}

impl CollapseCost {
    fn leaf(bounds: Bounds, items: usize) -> Self {
        Self { bounds, items, cost: [bounds.half_area() * LEAF_COST; WIDTH], left_slots: [0; WIDTH], own_left_slots: 0 }
    }
}

struct Collapse<'a> {
    items: &'a [BuildItem],
    binary: Vec<BvhNode<f32, 3>>,
    choices: Vec<CollapseCost>,
    leaf_size: usize,
    tree: Topology,
}

/// The tree over `items`, which are not none, with at most `leaf_size` in a leaf.
pub fn build(items: &mut [BuildItem], leaf_size: usize) -> Topology {
    let binary = BinaryBvh::build(items).nodes;
    let mut collapse = Collapse { items, binary, choices: Vec::new(), leaf_size, tree: Topology::default() };
    collapse.choose();
    collapse.emit_node(0);
    collapse.tree
}

impl Collapse<'_> {
    /// The crate stores children after their parent, so one backward sweep sees them first.
    fn choose(&mut self) {
        self.choices = vec![CollapseCost::leaf(Bounds::EMPTY, 0); self.binary.len()];
        for index in (0..self.binary.len()).rev() {
            self.choices[index] = match self.binary[index] {
                BvhNode::Leaf { shape_index, .. } => CollapseCost::leaf(self.items[shape_index].bounds, 1),
                BvhNode::Node { child_l_index, child_r_index, .. } => {
                    let (left, right) = (&self.choices[child_l_index], &self.choices[child_r_index]);
                    let joined = CollapseCost::leaf(left.bounds.union(right.bounds), left.items + right.items);
                    let shared = share_slots(joined, left, right);
                    if joined.items <= self.leaf_size { one_leaf_or_several(joined, &shared) } else { shared }
                }
            };
        }
    }

    fn emit_node(&mut self, binary: usize) -> Child {
        let mut members = ArrayVec::new();
        self.spread(binary, self.choices[binary].own_left_slots.into(), WIDTH, &mut members);
        // Of nested boxes around a ray's origin, the innermost is then entered first, and its hit culls the rest.
        sort::few_by_key(&mut members, |&member| self.choices[member].bounds.half_area().to_bits());
        let index = self.tree.nodes.len();
        self.tree.nodes.push(Node::EMPTY);
        for (slot, member) in members.into_iter().enumerate() {
            let CollapseCost { bounds, items, .. } = self.choices[member];
            let child = if items <= self.leaf_size { self.emit_leaf(member, items) } else { self.emit_node(member) };
            self.tree.nodes[index].set(slot, bounds, child);
        }
        Child::node(index)
    }

    /// A subtree of n items is the 2n − 1 nodes from its root on.
    fn emit_leaf(&mut self, binary: usize, items: usize) -> Child {
        let ids = self.binary[binary..binary + 2 * items - 1].iter().filter_map(|node| match node {
            BvhNode::Leaf { shape_index, .. } => Some(self.items[*shape_index].id),
            BvhNode::Node { .. } => None,
        });
        self.tree.leaves.push(ids.collect());
        Child::leaf(self.tree.leaves.len() - 1)
    }

    /// Lists the binary nodes that fill `slots`, of which `left_slots` go to the left child.
    fn spread(&self, binary: usize, left_slots: usize, slots: usize, members: &mut ArrayVec<usize, WIDTH>) {
        match self.binary[binary] {
            BvhNode::Node { child_l_index, child_r_index, .. } if left_slots > 0 => {
                for (child, slots) in [(child_l_index, left_slots), (child_r_index, slots - left_slots)] {
                    self.spread(child, self.choices[child].left_slots[slots - 1].into(), slots, members);
                }
            }
            _ => members.push(binary),
        }
    }
}

/// The cheaper, for each number of slots, of `leaf` and of its items `shared` among those.
fn one_leaf_or_several(mut leaf: CollapseCost, shared: &CollapseCost) -> CollapseCost {
    for slot in 1..WIDTH {
        if shared.left_slots[slot] > 0 && shared.cost[slot] < LEAF_SPLIT_COST * leaf.cost[slot] {
            (leaf.cost[slot], leaf.left_slots[slot]) = (shared.cost[slot], shared.left_slots[slot]);
        }
    }
    leaf
}

/// Finds the best share of each number of slots between two children.
fn share_slots(mut choice: CollapseCost, left: &CollapseCost, right: &CollapseCost) -> CollapseCost {
    for slots in 2..=WIDTH {
        let (mut least, mut best) = (f32::INFINITY, 1);
        for on_left in 1..slots {
            let cost = left.cost[on_left - 1] + right.cost[slots - on_left - 1];
            (least, best) = if cost < least { (cost, on_left) } else { (least, best) };
        }
        (choice.cost[slots - 1], choice.left_slots[slots - 1]) = (least, best as u8);
    }
    choice.own_left_slots = choice.left_slots[WIDTH - 1];
    let as_node = choice.cost[WIDTH - 1] + choice.bounds.half_area();
    for slot in 0..WIDTH {
        if slot == 0 || as_node < choice.cost[slot] {
            (choice.cost[slot], choice.left_slots[slot]) = (as_node, 0);
        }
    }
    choice
}
