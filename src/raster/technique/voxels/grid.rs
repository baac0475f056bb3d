//! A 3D grid of RGB values with a zero border, its mips, and an occupancy grid for empty-space skipping.

use crate::parallel;
use glam::{IVec3, Vec3, Vec3A};

pub struct VoxelGrid {
    pub size: IVec3,
    /// X runs fastest, then Y, then Z.
    pub values: Vec<Vec3>,
}

#[inline]
fn index_in(size: IVec3, cell: IVec3) -> Option<usize> {
    cell.as_uvec3().cmplt(size.as_uvec3()).all().then(|| ((cell.z * size.y + cell.y) * size.x + cell.x) as usize)
}

fn cell_in(size: IVec3, index: usize) -> IVec3 {
    let index = index as i32;
    IVec3::new(index % size.x, index / size.x % size.y, index / (size.x * size.y))
}

/// The eight cells of a 2×2×2 block.
#[inline]
fn block() -> [IVec3; 8] {
    std::array::from_fn(|corner| (IVec3::splat(corner as i32) >> IVec3::new(0, 1, 2)) & 1)
}

/// `Vec3::floor` is three library calls on baseline x86-64.
#[inline]
fn floor(point: Vec3) -> IVec3 {
    let truncated = point.clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).as_ivec3();
    truncated - IVec3::from(point.cmplt(truncated.as_vec3()))
}

/// Trilinear interpolation between the `corner`s of a cell.
#[inline(always)]
fn trilinear(fraction: Vec3, corner: impl Fn(usize, usize, usize) -> Vec3) -> Vec3 {
    let row = |y, z| Vec3A::from(corner(0, y, z)).lerp(corner(1, y, z).into(), fraction.x);
    row(0, 0).lerp(row(1, 0), fraction.y).lerp(row(0, 1).lerp(row(1, 1), fraction.y), fraction.z).into()
}

impl VoxelGrid {
    #[inline]
    pub fn at(&self, cell: IVec3) -> Vec3 {
        index_in(self.size, cell).map_or(Vec3::ZERO, |index| self.values[index])
    }

    /// Samples trilinearly. `point` is in voxels from the corner.
    #[inline]
    pub fn sample(&self, point: Vec3) -> Vec3 {
        let low = floor(point - 0.5);
        let fraction = point - 0.5 - low.as_vec3();
        let (row, layer) = (self.size.x as usize, (self.size.x * self.size.y) as usize);
        match index_in(self.size, low).filter(|_| (low + 1).cmplt(self.size).all()) {
            Some(first) => trilinear(fraction, |x, y, z| self.values[first + x + y * row + z * layer]),
            None => trilinear(fraction, |x, y, z| self.at(low + IVec3::new(x as i32, y as i32, z as i32))),
        }
    }

    /// The next mip, unless this is the last.
    pub fn downsampled(&self) -> Option<Self> {
        let size = (self.size + 1) / 2;
        let mean = |index| block().iter().map(|offset| self.at(cell_in(size, index) * 2 + offset)).sum::<Vec3>() / 8.0;
        let values = || parallel::tabulate(size.element_product() as usize, mean);
        (self.values.len() > 1).then(|| Self { size, values: values() })
    }
}

/// The bricks of a grid in which a read of its two finest mips can be non-zero.
pub struct Occupancy {
    size: IVec3,
    bricks: Vec<bool>,
}

const BRICK: i32 = 8;
/// The radius in voxels of the filter footprint of those reads.
const SUPPORT: i32 = 3;

impl Occupancy {
    /// Bricks begin one before the grid, because the filter footprint extends past its sides.
    pub fn of(grid: &VoxelGrid) -> Self {
        let size = grid.size / BRICK + 3;
        let mut bricks = vec![false; size.element_product() as usize];
        for (index, _) in grid.values.iter().enumerate().filter(|(_, value)| **value != Vec3::ZERO) {
            let reached = block().map(|side| (cell_in(grid.size, index) + (side * 2 - 1) * SUPPORT + BRICK) / BRICK);
            reached.into_iter().filter_map(|brick| index_in(size, brick)).for_each(|brick| bricks[brick] = true);
        }
        Self { size, bricks }
    }

    /// The distance along `direction` to the end of the empty brick around `point`; `None` if that brick is occupied.
    #[inline]
    pub fn empty_distance(&self, point: Vec3, direction: Vec3) -> Option<f32> {
        let brick = floor(point / BRICK as f32);
        if index_in(self.size, brick + 1).is_some_and(|index| self.bricks[index]) {
            return None;
        }
        let boundary = (brick + IVec3::from(direction.cmpge(Vec3::ZERO))).as_vec3() * BRICK as f32;
        Some(((boundary - point).abs() / direction.abs().max(Vec3::splat(1e-9))).min_element())
    }
}
