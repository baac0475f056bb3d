//! Calibrates standard errors against the difference between two independent replicates.
//!
//! The batches of one replicate continue one Sobol sequence, so their spread overstates the error of their mean.
//! The difference between the replicates does not, but it has only one degree of freedom in each pixel. So the
//! spread gives each pixel's variance, and the difference gives a scale for the pixels around it.

use crate::parallel;
use glam::{DVec2, DVec3};

/// Each block of this many pixels a side takes its scale from itself and the eight around it.
const BLOCK: usize = 8;
/// The scale is drawn toward 1 as if this many more pixels had shown that.
const PRIOR_PIXELS: f64 = 8.0;

pub struct VarianceScales {
    width: usize,
    blocks: Vec<f32>,
}

impl VarianceScales {
    /// `variances` gives a pixel's variance as estimated from the replicates, and from the batches.
    pub fn new([width, height]: [usize; 2], variances: &(dyn Fn(usize) -> DVec2 + Sync)) -> Self {
        let (across, down) = (width.div_ceil(BLOCK), height.div_ceil(BLOCK));
        let sums = parallel::tabulate(across * down, |block| {
            let (left, top) = (block % across * BLOCK, block / across * BLOCK);
            let row = |y: usize| y * width + left..y * width + width.min(left + BLOCK);
            let pixels = (top..height.min(top + BLOCK)).flat_map(row).map(variances);
            pixels.map(|variance| variance.extend(variance.y * variance.y)).sum::<DVec3>()
        });
        let blocks = parallel::tabulate(sums.len(), |block| {
            let around = |middle: usize, count: usize| middle.saturating_sub(1)..count.min(middle + 2);
            let row = |y: usize| sums[y * across..][around(block % across, across)].iter().sum::<DVec3>();
            let [replicates, batches, squares] = around(block / across, down).map(row).sum::<DVec3>().to_array();
            // Kish's effective number of pixels.
            let pixels = batches * batches / squares;
            let scale = (pixels * replicates / batches + PRIOR_PIXELS) / (pixels + PRIOR_PIXELS);
            if scale.is_finite() { scale as f32 } else { 1.0 }
        });
        Self { width, blocks }
    }

    pub fn at(&self, pixel: usize) -> f32 {
        self.blocks[pixel / self.width / BLOCK * self.width.div_ceil(BLOCK) + pixel % self.width / BLOCK]
    }
}
