//! The index of a sparse grid: nodes of 16³ bricks of 8³ voxels, as in the lower levels of VDB (Museth 2013).

use glam::{IVec3, UVec3};
use std::ops::Range;

pub const BRICK: u32 = 8;
pub const BRICK_VOXELS: usize = 512;
const NODE: u32 = 128;
const NODE_BRICKS: usize = 4096;

/// Node 0 and brick 0 are empty, and stand for all that is not stored. Within a brick, Z runs fastest and X slowest.
#[derive(Debug, Clone, PartialEq)]
pub struct BrickIndex {
    /// The first cell's place in the first node.
    offset: UVec3,
    node_counts: UVec3,
    nodes: Vec<u32>,
    bricks: Vec<u32>,
}

impl BrickIndex {
    /// For the voxels from `first` to `last`, none of which is stored yet.
    pub fn new(first: IVec3, last: IVec3) -> Self {
        let offset = (first & (NODE as i32 - 1)).as_uvec3();
        let node_counts = ((last - first).as_uvec3() + offset) / NODE + 1;
        Self {
            offset,
            node_counts,
            nodes: vec![0; node_counts.element_product() as usize],
            bricks: vec![0; NODE_BRICKS],
        }
    }

    /// The index of `cell` in the grid's values.
    #[inline(always)]
    pub fn position(&self, cell: UVec3) -> usize {
        let voxel = cell + self.offset;
        let brick = self.bricks[self.nodes[self.node_of(voxel)] as usize * NODE_BRICKS + within(voxel / BRICK, 16)];
        brick as usize * BRICK_VOXELS + within(voxel, BRICK)
    }

    /// The values of the brick that holds `cell`, which is added to `values` if it is new.
    pub fn insert<'a>(&mut self, cell: UVec3, values: &'a mut Vec<f32>) -> &'a mut [f32] {
        let (voxel, node) = (cell + self.offset, self.node_of(cell + self.offset));
        if self.nodes[node] == 0 {
            self.nodes[node] = (self.bricks.len() / NODE_BRICKS) as u32;
            self.bricks.resize(self.bricks.len() + NODE_BRICKS, 0);
        }
        let brick = &mut self.bricks[self.nodes[node] as usize * NODE_BRICKS + within(voxel / BRICK, 16)];
        if *brick == 0 {
            *brick = (values.len() / BRICK_VOXELS) as u32;
            values.resize(values.len() + BRICK_VOXELS, 0.0);
        }
        &mut values[*brick as usize * BRICK_VOXELS..][..BRICK_VOXELS]
    }

    /// Each stored brick's first cell, which may lie before the grid's, and the range of its values.
    pub fn bricks(&self) -> impl Iterator<Item = (IVec3, Range<usize>)> {
        let place = |index: usize, counts: UVec3| {
            UVec3::new(index as u32 / counts.z / counts.y, index as u32 / counts.z % counts.y, index as u32 % counts.z)
        };
        self.nodes.iter().enumerate().filter(|(_, node)| **node != 0).flat_map(move |(index, &node)| {
            let bricks = self.bricks[node as usize * NODE_BRICKS..][..NODE_BRICKS].iter().enumerate();
            bricks.filter(|(_, brick)| **brick != 0).map(move |(inner, &brick)| {
                let voxel = place(index, self.node_counts) * NODE + place(inner, UVec3::splat(16)) * BRICK;
                let first = brick as usize * BRICK_VOXELS;
                (voxel.as_ivec3() - self.offset.as_ivec3(), first..first + BRICK_VOXELS)
            })
        })
    }

    #[inline(always)]
    fn node_of(&self, voxel: UVec3) -> usize {
        let node = voxel / NODE;
        ((node.x * self.node_counts.y + node.y) * self.node_counts.z + node.z) as usize
    }
}

#[inline(always)]
fn within(place: UVec3, side: u32) -> usize {
    let place = place & (side - 1);
    ((place.x * side + place.y) * side + place.z) as usize
}
