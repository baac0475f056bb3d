//! The density grid of a heterogeneous medium.

use super::bricks::BrickIndex;
use glam::{UVec3, Vec3};

/// Densities at the centres of equal cells that fill the bounds of a shape, in its own space.
#[derive(Debug, Clone, PartialEq)]
pub struct Density {
    /// Cells along X, Y and Z; at least 1 each.
    pub size: [usize; 3],
    /// Not negative. X runs fastest, then Y, then Z, unless there is an `index`.
    pub values: Vec<f32>,
    /// Where a sparse grid keeps each cell in `values`.
    pub index: Option<BrickIndex>,
}

impl Density {
    pub fn dense(size: [usize; 3], values: Vec<f32>) -> Self {
        Self { size, values, index: None }
    }

    /// The trilinear density at `point`, which runs from 0 to 1 across the grid.
    #[inline]
    pub fn at(&self, point: Vec3) -> f32 {
        match &self.index {
            None => self.interpolate(point, |x, y, z| self.values[(z * self.size[1] + y) * self.size[0] + x]),
            Some(index) => self.sparse_at(index, point),
        }
    }

    #[inline(never)]
    fn sparse_at(&self, index: &BrickIndex, point: Vec3) -> f32 {
        self.interpolate(point, |x, y, z| self.values[index.position(UVec3::new(x as u32, y as u32, z as u32))])
    }

    #[inline(always)]
    fn interpolate(&self, point: Vec3, value: impl Fn(usize, usize, usize) -> f32) -> f32 {
        let [(x, across), (y, up), (z, deep)] = [0, 1, 2].map(|axis| {
            let last = self.size[axis] - 1;
            let cell = (point[axis] * self.size[axis] as f32 - 0.5).clamp(0.0, last as f32);
            let low = cell as usize;
            ([low, (low + 1).min(last)], cell - low as f32)
        });
        let blend = |[a, b]: [f32; 2], share: f32| a + (b - a) * share;
        let row = |y: usize, z: usize| blend(x.map(|x| value(x, y, z)), across);
        blend(z.map(|z| blend(y.map(|y| row(y, z)), up)), deep)
    }

    pub fn mean(&self) -> f32 {
        let sum = |values: &[f32]| values.iter().copied().map(f64::from).sum::<f64>();
        let total = match &self.index {
            None => sum(&self.values),
            Some(index) => index.bricks().map(|(_, brick)| sum(&self.values[brick])).sum(),
        };
        (total / self.size.iter().map(|&cells| cells as f64).product::<f64>()) as f32
    }
}
