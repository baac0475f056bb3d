//! Summed-area tables (Crow 1984), and the search for the worst patch.

use crate::metrics::Patch;
use crate::parallel;
use glam::{DVec3, Vec3};

/// The sides of the squares in which a change is sought.
pub const PATCH_SIDES: [usize; 6] = [3, 6, 12, 24, 48, 96];

pub struct SummedAreaTable {
    stride: usize,
    sums: Vec<DVec3>,
}

impl SummedAreaTable {
    pub fn new([width, height]: [usize; 2], value: &dyn Fn(usize) -> Vec3) -> Self {
        let stride = width + 1;
        let mut sums = vec![DVec3::ZERO; stride * (height + 1)];
        for y in 0..height {
            let mut row = DVec3::ZERO;
            for x in 0..width {
                row += value(y * width + x).as_dvec3();
                sums[(y + 1) * stride + x + 1] = sums[y * stride + x + 1] + row;
            }
        }
        Self { stride, sums }
    }

    pub fn sum(&self, [x, y]: [usize; 2], [width, height]: [usize; 2]) -> DVec3 {
        let at = |x: usize, y: usize| self.sums[y * self.stride + x];
        at(x + width, y + height) - at(x, y + height) - at(x + width, y) + at(x, y)
    }
}

/// The square of `side` pixels, clipped to an image of size `whole`, for whose corner and size `measure` is highest.
/// Its `flip` holds that measure per pixel.
pub fn worst_patch(whole: [usize; 2], side: usize, measure: &(dyn Fn([usize; 2], [usize; 2]) -> f64 + Sync)) -> Patch {
    let size @ [width, height] = whole.map(|whole| side.min(whole));
    // Of equal measures, the leftmost and then the highest wins.
    let order = |a: &(f64, [usize; 2]), b: &(f64, [usize; 2])| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1));
    let worst_in_row = |y| (0..=whole[0] - width).map(|x| (measure([x, y], size), [x, y])).max_by(order);
    let rows = parallel::tabulate(whole[1] - height + 1, worst_in_row);
    let (most, [x, y]) = rows.into_iter().flatten().max_by(order).unwrap_or_default();
    Patch { x, y, width, height, flip: most / (width * height) as f64 }
}
