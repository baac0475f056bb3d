//! Local majorants of a density grid, so that one dense voxel does not slow tracking everywhere.

use super::density::Density;
use crate::parallel;
use glam::{DVec3, UVec3};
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
        let mut levels = vec![Level::reduce(size, &density.values, 1, 1)];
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
        max_within(size, &self.density.values, voxel, voxel + 2)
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
        let grid = MajorantGrid::new(Arc::new(Density { size: [19, 7, 33], values }));
        for extinction in [0.0001, 0.01, 1.0, 100.0].repeat(500) {
            let (point, direction) = (rng.four().truncate(), warp::sphere(rng.two()));
            let (max, length) = grid.ahead(point.as_dvec3(), direction.as_dvec3(), extinction);
            let density = grid.density.at(point + direction * (length.min(2.0) as f32 * rng.one()));
            assert!(length > 0.0 && density <= max + 0.01, "{density} over {max}");
        }
    }
}
