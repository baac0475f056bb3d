//! The 8-wide tree: a flat array of nodes whose leaves are numbers.

use super::huge_pages::HugePageSlice;
use crate::geometry::Bounds;
use crate::simd::prefetch;
use glam::Vec3;

pub const WIDTH: usize = 8;

/// Entries on a traversal's stack. The builder refuses a tree that could need more.
pub const STACK: usize = 512;

/// A node's or a leaf's number, and which of the two it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Child(pub u32);

impl Child {
    const LEAF: u32 = 1 << 31;
    pub const ROOT: Self = Self(0);

    pub fn node(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn leaf(index: usize) -> Self {
        Self(index as u32 | Self::LEAF)
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

/// Eight boxes side by side. An unused slot holds an empty box, which no ray hits.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub struct Node {
    /// By axis, then the low and the high plane, then slot.
    pub planes: [[[f32; WIDTH]; 2]; 3],
    pub children: [Child; WIDTH],
}

impl Node {
    pub const EMPTY: Self =
        Self { planes: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3], children: [Child::ROOT; WIDTH] };

    pub fn set(&mut self, slot: usize, bounds: Bounds, child: Child) {
        for (axis, [low, high]) in self.planes.iter_mut().enumerate() {
            (low[slot], high[slot]) = (bounds.min[axis], bounds.max[axis]);
        }
        self.children[slot] = child;
    }

    /// The used slots' boxes and children.
    pub fn slots(&self) -> impl Iterator<Item = (Bounds, Child)> {
        let corner = |side: usize, slot: usize| Vec3::from_array(self.planes.map(|axis| axis[side][slot]));
        (0..WIDTH)
            .map(move |slot| (Bounds { min: corner(0, slot), max: corner(1, slot) }, self.children[slot]))
            .filter(|(bounds, _)| !bounds.is_empty())
    }
}

/// Node 0 is the root. A tree of nothing has no nodes.
pub struct Bvh8<Leaf: Copy> {
    pub nodes: HugePageSlice<Node>,
    pub leaves: HugePageSlice<Leaf>,
}

impl<Leaf: Copy> Bvh8<Leaf> {
    #[inline(always)]
    pub fn prefetch(&self, child: Child) {
        if child.is_leaf() {
            self.leaves.get(child.index()).into_iter().for_each(prefetch);
        } else {
            self.nodes.get(child.index()).into_iter().for_each(prefetch);
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.leaves)
    }
}
