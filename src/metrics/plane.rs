//! One channel of a tile, and the two SIMD kernels that process it: separable convolution, and a per-sample map.
//!
//! Both run over rows of a fixed length. They use only correctly rounded operations in a fixed order, so every back end
//! gives the same bits.

use crate::simd::dispatch;
use fearless_simd::{Simd, SimdBase, f32x16};
use std::array::from_fn;

const LANES: usize = 16;

/// Samples in a row of a tile.
pub const WIDTH: usize = 128;
/// How far around a pixel any filter reads.
pub const APRON: usize = 10;
/// Samples in a row with its apron, rounded up to whole vectors.
pub const SPAN: usize = (WIDTH + 2 * APRON).next_multiple_of(LANES);

/// `N` samples that start on a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct AlignedRow<const N: usize>(pub [f32; N]);

/// A tile's own samples.
pub type Plane = Vec<AlignedRow<WIDTH>>;
/// A tile's samples with [`APRON`] more on every side.
pub type PaddedPlane = Vec<AlignedRow<SPAN>>;

/// One axis of a separable filter, as `TAPS` from its centre outward. It is antisymmetric if `ODD`, else symmetric.
pub struct SeparableKernel<const TAPS: usize, const ODD: bool = false>(pub [f32; TAPS]);

impl<const TAPS: usize> SeparableKernel<TAPS> {
    /// A Gaussian whose taps sum to 1.
    pub fn gaussian(sigma: f32) -> Self {
        let taps = gaussian_taps(sigma);
        Self(taps.map(|tap| tap / symmetric_sum(taps)))
    }

    /// Filters along both axes.
    pub fn blur(&self, padded: &[AlignedRow<SPAN>]) -> Plane {
        self.horizontal(&self.vertical(padded))
    }
}

impl<const TAPS: usize, const ODD: bool> SeparableKernel<TAPS, ODD> {
    /// Filters down the columns, which uses up the apron above and below.
    pub fn vertical(&self, padded: &[AlignedRow<SPAN>]) -> Vec<AlignedRow<SPAN>> {
        let mut rows = Vec::with_capacity(padded.len() - 2 * APRON);
        dispatch!(simd => for window in padded.windows(2 * APRON + 1) {
            rows.push(self.row(simd, |x, tap| &window[tap].0[x..x + LANES]));
        });
        rows
    }

    /// Filters along the rows, which uses up the apron on the left and right.
    pub fn horizontal(&self, padded: &[AlignedRow<SPAN>]) -> Plane {
        let mut rows = Vec::with_capacity(padded.len());
        dispatch!(simd => for row in padded {
            rows.push(self.row(simd, |x, tap| &row.0[x + tap..x + tap + LANES]));
        });
        rows
    }

    /// `samples(x, tap)` gives the inputs of `tap` for the outputs from `x` on. Tap [`APRON`] is the centre.
    #[inline(always)]
    fn row<'a, const N: usize>(&self, simd: impl Simd, samples: impl Fn(usize, usize) -> &'a [f32]) -> AlignedRow<N> {
        let mut row = AlignedRow([0.0; N]);
        for x in (0..N / LANES).map(|vector| vector * LANES) {
            let mut sum = f32x16::from_slice(simd, samples(x, APRON)) * self.0[0];
            for distance in 1..TAPS {
                let after = f32x16::from_slice(simd, samples(x, APRON + distance));
                let before = f32x16::from_slice(simd, samples(x, APRON - distance));
                sum += if ODD { after - before } else { after + before } * self.0[distance];
            }
            sum.store_slice(&mut row.0[x..x + LANES]);
        }
        row
    }
}

/// A Gaussian of height 1, from its centre outward.
pub fn gaussian_taps<const TAPS: usize>(sigma: f32) -> [f32; TAPS] {
    from_fn(|x| (-0.5 * (x as f64 / f64::from(sigma)).powi(2)).exp() as f32)
}

/// The sum over both sides of `taps` that run from the centre outward.
pub fn symmetric_sum<const TAPS: usize>(taps: [f32; TAPS]) -> f32 {
    2.0 * taps.iter().sum::<f32>() - taps[0]
}

/// `function` of the samples at each place in `inputs`. It vectorises only if all that it calls is inlined.
#[expect(clippy::needless_range_loop, reason = "iterator adaptors would be instantiated for each caller and back end")]
pub fn map<const N: usize, const IN: usize, const OUT: usize>(
    inputs: [&Vec<AlignedRow<N>>; IN],
    function: impl Fn([f32; IN]) -> [f32; OUT],
) -> [Vec<AlignedRow<N>>; OUT] {
    let height = inputs[0].len();
    let mut outputs = [const { Vec::new() }; OUT];
    for output in &mut outputs {
        output.reserve_exact(height);
    }
    dispatch!(_ => {
        let mut results = [AlignedRow([0.0; N]); OUT];
        for y in 0..height {
            let mut rows = [&inputs[0][y].0; IN];
            for input in 1..IN {
                rows[input] = &inputs[input][y].0;
            }
            for x in 0..N {
                let mut samples = [0.0; IN];
                for input in 0..IN {
                    samples[input] = rows[input][x];
                }
                let values = function(samples);
                for output in 0..OUT {
                    results[output].0[x] = values[output];
                }
            }
            for output in 0..OUT {
                outputs[output].push(results[output]);
            }
        }
    });
    outputs
}
