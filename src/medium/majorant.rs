//! Local majorants of a density grid, so that one dense voxel does not slow tracking everywhere.

use super::bricks::{BRICK, BrickIndex};
use super::density::Density;
use crate::parallel;
use glam::{DVec3, IVec3, UVec3, Vec3Swizzles};
use std::sync::Arc;

/// Each level's cells are this many times as wide as those of the level below.
const BRANCHING: u32 = 4;
/// A cell is entered at a finer level if more null collisions than this are to be expected in it.
const MOST_COLLISIONS: f64 = 2.0;

/// A pyramid of the greatest density in ever larger cells. The finest cells lie between the grid's values,
/// as trilinear interpolation has them, and are read from the grid itself.
#[derive(Debug)]
pub struct MajorantGrid {
    pub density: Arc<Density>,
    /// Finest first; the last has one cell.
    levels: Vec<Level>,
}

#[derive(Debug)]
struct Level {
    size: UVec3,
    /// In voxels.
    side: u32,
    maxima: Vec<f32>,
}

impl MajorantGrid {
    pub fn new(density: Arc<Density>) -> Self {
        let size = UVec3::from_array(density.size.map(|cells| cells as u32));
        let dense = || Level::reduce(size, &density.values, 1, 1);
        let mut levels =
            vec![density.index.as_ref().map_or_else(dense, |it| Level::of_bricks(size, it, &density.values))];
        while let Some(last) = levels.last().filter(|level| level.maxima.len() > 1) {
            levels.push(Level::reduce(last.size, &last.maxima, last.side, 0));
        }
        Self { density, levels }
    }

    pub fn max(&self) -> f32 {
        self.levels[self.levels.len() - 1].maxima[0]
    }

    /// The greatest density on the ray from `point`, in the grid's unit cube, and the distance for which that holds.
    /// `extinction` is per unit of that distance, at a density of 1.
    pub fn ahead(&self, point: DVec3, direction: DVec3, extinction: f32) -> (f32, f64) {
        let size = DVec3::from_array(self.density.size.map(|cells| cells as f64));
        let (point, direction) = (point * size - 0.5, direction * size);
        let voxel_length = direction.abs().max_element().recip();
        // The nudge puts a point on a cell's face into the cell that the ray enters.
        let voxel = (point + direction.signum() * 1e-7).clamp(DVec3::ZERO, size - 1.0).as_uvec3();
        let is_thin = |max: f32, side: u32| {
            f64::from(max * extinction) * f64::from(side).min(size.max_element()) * voxel_length <= MOST_COLLISIONS
        };
        let mut cells = self.levels.iter().rev().map(|level| (level.max_at(voxel / level.side), level.side));
        let (max, side) = cells.find(|&(max, side)| is_thin(max, side)).unwrap_or_else(|| (self.voxel_max(voxel), 1));
        // The outer cells reach to infinity, as the grid's edge values do.
        let (low, high) = ((voxel / side * side).as_dvec3(), (voxel / side * side + side).as_dvec3());
        let low = DVec3::select(low.cmpeq(DVec3::ZERO), DVec3::NEG_INFINITY, low);
        let high = DVec3::select(high.cmpge(size), DVec3::INFINITY, high);
        let exits = (DVec3::select(direction.cmplt(DVec3::ZERO), low, high) - point) / direction;
        (
            max,
            DVec3::select(direction.cmpeq(DVec3::ZERO), DVec3::INFINITY, exits).min_element().max(1e-7 * voxel_length),
        )
    }

    fn voxel_max(&self, voxel: UVec3) -> f32 {
        let size = UVec3::from_array(self.density.size.map(|cells| cells as u32));
        let Some(index) = &self.density.index else { return max_within(size, &self.density.values, voxel, voxel + 2) };
        let corner = |bits: u32| (voxel + (UVec3::new(bits, bits >> 1, bits >> 2) & 1)).min(size - 1);
        (0..8).map(|bits| self.density.values[index.position(corner(bits))]).fold(0.0, f32::max)
    }
}

impl Level {
    /// The level above `values`, whose cells are `side` voxels wide. Neighbours share `overlap` values.
    fn reduce(below: UVec3, values: &[f32], side: u32, overlap: u32) -> Self {
        let size = (below + BRANCHING - 1) / BRANCHING;
        let maxima = parallel::tabulate(size.element_product() as usize, |index| {
            let index = index as u32;
            let first = UVec3::new(index % size.x, index / size.x % size.y, index / size.x / size.y) * BRANCHING;
            max_within(below, values, first, first + BRANCHING + overlap)
        });
        Self { size, side: side * BRANCHING, maxima }
    }

    /// The finest level of a sparse grid that has no more cells than the grid stores, or than a small grid has.
    fn of_bricks(voxels: UVec3, index: &BrickIndex, values: &[f32]) -> Self {
        let cells = |side: u32| (voxels + side - 1) / side;
        let fits = |side: &u32| cells(*side).as_u64vec3().element_product() <= values.len().max(1 << 21) as u64;
        let side = (1..).map(|level| BRANCHING.pow(level)).find(fits).unwrap_or(BRANCHING);
        let (size, mut maxima) = (cells(side), vec![0.0f32; cells(side).element_product() as usize]);
        for (first, brick) in index.bricks() {
            for octant in (0..8).map(|bits| (UVec3::new(bits, bits >> 1, bits >> 2) & 1) * (BRICK / 2)) {
                let (corner, half) = (octant.zyx(), BRICK / 2);
                let max = max_within(UVec3::splat(BRICK), &values[brick.clone()], corner, corner + half);
                // A value also reaches the interpolation cell before its own.
                let reach = [-1, half as i32 - 1].map(|step| (first + octant.as_ivec3() + step).max(IVec3::ZERO));
                let [low, high] = reach.map(|voxel| (voxel.as_uvec3() / side).min(size - 1));
                for (y, z) in (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (y, z))) {
                    let row = ((z * size.y + y) * size.x) as usize;
                    maxima[row + low.x as usize..=row + high.x as usize].iter_mut().for_each(|it| *it = it.max(max));
                }
            }
        }
        Self { size, side, maxima }
    }

    #[inline]
    fn max_at(&self, cell: UVec3) -> f32 {
        self.maxima[((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize]
    }
}

fn max_within(size: UVec3, values: &[f32], first: UVec3, end: UVec3) -> f32 {
    let (end, mut max) = (end.min(size), 0.0f32);
    for z in first.z..end.z {
        for y in first.y..end.y {
            let row = ((z * size.y + y) * size.x) as usize;
            max = values[row + first.x as usize..row + end.x as usize].iter().copied().fold(max, f32::max);
        }
    }
    max
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampling::{Rng, warp};

    #[test]
    fn a_majorant_bounds_the_density_for_as_far_as_it_says() {
        let mut rng = Rng::new(1);
        let values = (0..19 * 7 * 33).map(|_| if rng.one() < 0.01 { 3000.0 } else { 0.3 * rng.one() }).collect();
        check_bounds(Density::dense([19, 7, 33], values), &mut rng);
    }

    #[test]
    fn so_does_that_of_a_sparse_grid() {
        let (mut rng, first, size) = (Rng::new(2), IVec3::new(-141, 5, 119), UVec3::new(19, 7, 33));
        let (mut index, mut values) = (BrickIndex::new(first, first + size.as_ivec3() - 1), vec![0.0; 512]);
        for cell in Vec::from_iter((0..60).map(|_| (rng.four().truncate() * size.as_vec3()).as_uvec3())) {
            index.insert(cell, &mut values);
            values[index.position(cell)] = 3000.0 * rng.one();
        }
        check_bounds(Density { size: [19, 7, 33], values, index: Some(index) }, &mut rng);
    }

    fn check_bounds(density: Density, rng: &mut Rng) {
        let grid = MajorantGrid::new(Arc::new(density));
        for extinction in [0.0001, 0.01, 1.0, 100.0].repeat(500) {
            let (point, direction) = (rng.four().truncate(), warp::sphere(rng.two()));
            let (max, length) = grid.ahead(point.as_dvec3(), direction.as_dvec3(), extinction);
            let density = grid.density.at(point + direction * (length.min(2.0) as f32 * rng.one()));
            assert!(length > 0.0 && density <= max + 0.01, "{density} over {max}");
        }
    }
}
