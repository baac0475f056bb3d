//! The density grid of a heterogeneous medium.

use glam::Vec3;

/// Densities at the centres of equal cells that fill the bounds of a shape, in its own space.
#[derive(Debug, Clone, PartialEq)]
pub struct Density {
    /// Cells along X, Y and Z; at least 1 each.
    pub size: [usize; 3],
    /// Not negative. X runs fastest, then Y, then Z.
    pub values: Vec<f32>,
}

impl Density {
    /// The trilinear density at `point`, which runs from 0 to 1 across the grid.
    #[inline]
    pub fn at(&self, point: Vec3) -> f32 {
        let [(x, across), (y, up), (z, deep)] = [0, 1, 2].map(|axis| {
            let last = self.size[axis] - 1;
            let cell = (point[axis] * self.size[axis] as f32 - 0.5).clamp(0.0, last as f32);
            let low = cell as usize;
            ([low, (low + 1).min(last)], cell - low as f32)
        });
        let blend = |[a, b]: [f32; 2], share: f32| a + (b - a) * share;
        let row = |y: usize, z: usize| blend(x.map(|x| self.values[(z * self.size[1] + y) * self.size[0] + x]), across);
        blend(z.map(|z| blend(y.map(|y| row(y, z)), up)), deep)
    }
}
