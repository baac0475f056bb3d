//! One channel of a tile, and the two loops that do all the work on it: filtering, and a function of each sample.
//!
//! Both run over blocks of a fixed length, which the compiler turns into the CPU's widest vectors. They use only
//! exactly rounded operations, in one order, so every CPU gives the same bits.

use fearless_simd::{Level, dispatch};
use std::array::from_fn;

const BLOCK: usize = 32;

/// Samples in a row of a tile.
pub const WIDTH: usize = 128;
/// How far around a pixel any filter reads.
pub const APRON: usize = 10;
/// Samples in a row with its apron, rounded up to whole blocks.
pub const SPAN: usize = (WIDTH + 2 * APRON).next_multiple_of(BLOCK);

/// Rows of `N` samples.
pub type Rows<const N: usize> = Vec<[f32; N]>;
/// A tile's own samples.
pub type Plane = Rows<WIDTH>;
/// A tile's samples with [`APRON`] more on every side.
pub type Padded = Rows<SPAN>;

/// One axis of a separable filter.
pub struct Kernel {
    /// From the centre outward, at most [`APRON`] steps.
    taps: Vec<f32>,
    /// Whether the taps before the centre are the negatives of those after it.
    odd: bool,
}

impl Kernel {
    /// The same on both sides of the centre.
    pub fn even(taps: Vec<f32>) -> Self {
        Self { taps, odd: false }
    }

    /// Negated before the centre.
    pub fn odd(taps: Vec<f32>) -> Self {
        Self { taps, odd: true }
    }

    /// A bell curve cut off at `radius`, whose taps sum to 1.
    pub fn gaussian(sigma: f32, radius: usize) -> Self {
        let taps = bell(sigma, radius);
        let sum = even_sum(&taps);
        Self::even(taps.iter().map(|tap| tap / sum).collect())
    }

    /// Filters down the columns, which uses up the apron above and below.
    pub fn down(&self, padded: &[[f32; SPAN]]) -> Rows<SPAN> {
        self.filter(padded.len() - 2 * APRON, padded.as_flattened(), APRON * SPAN, SPAN)
    }

    /// Filters along the rows, which uses up the apron on the left and right.
    pub fn across(&self, rows: &[[f32; SPAN]]) -> Plane {
        self.filter(rows.len(), rows.as_flattened(), APRON, 1)
    }

    /// Filters both ways.
    pub fn blur(&self, padded: &[[f32; SPAN]]) -> Plane {
        self.across(&self.down(padded))
    }

    /// The first result is centred on `samples[first]`, and its taps are `step` apart.
    fn filter<const N: usize>(&self, height: usize, samples: &[f32], first: usize, step: usize) -> Rows<N> {
        let mut rows = vec![[0.0; N]; height];
        dispatch!(Level::new(), _ => {
            for (y, row) in rows.iter_mut().enumerate() {
                for (x, block) in row.as_chunks_mut().0.iter_mut().enumerate() {
                    let centre = first + y * SPAN + x * BLOCK;
                    *block = if self.odd {
                        self.block(samples, centre, step, |after, before| after - before)
                    } else {
                        self.block(samples, centre, step, |after, before| after + before)
                    };
                }
            }
        });
        rows
    }

    #[inline(always)]
    fn block(&self, samples: &[f32], centre: usize, step: usize, pair: impl Fn(f32, f32) -> f32) -> [f32; BLOCK] {
        let at = |start: usize| &samples[start..start + BLOCK];
        let mut sums = [0.0; BLOCK];
        for (sum, sample) in sums.iter_mut().zip(at(centre)) {
            *sum = self.taps[0] * sample;
        }
        for (distance, tap) in self.taps.iter().enumerate().skip(1) {
            let (after, before) = (at(centre + distance * step), at(centre - distance * step));
            for lane in 0..BLOCK {
                sums[lane] += tap * pair(after[lane], before[lane]);
            }
        }
        sums
    }
}

/// A bell curve of height 1, from its centre out to `radius`.
pub fn bell(sigma: f32, radius: usize) -> Vec<f32> {
    (0..=radius).map(|x| (-0.5 * (x as f64 / f64::from(sigma)).powi(2)).exp() as f32).collect()
}

/// The sum over both sides of `taps` that run from the centre outward.
pub fn even_sum(taps: &[f32]) -> f32 {
    2.0 * taps.iter().sum::<f32>() - taps[0]
}

/// `function` of the samples at each place in `inputs`. It must not branch or call, so mark it `#[inline(always)]`.
pub fn map<const N: usize, const IN: usize, const OUT: usize>(
    inputs: [&Rows<N>; IN],
    function: impl Fn([f32; IN]) -> [f32; OUT],
) -> [Rows<N>; OUT] {
    let height = inputs[0].len();
    let mut outputs: [Rows<N>; OUT] = from_fn(|_| Vec::with_capacity(height));
    dispatch!(Level::new(), _ => {
        let mut results = [[0.0; N]; OUT];
        for y in 0..height {
            let rows = inputs.map(|input| &input[y]);
            for x in 0..N {
                for (result, value) in results.iter_mut().zip(function(from_fn(|input| rows[input][x]))) {
                    result[x] = value;
                }
            }
            outputs.iter_mut().zip(&results).for_each(|(output, result)| output.push(*result));
        }
    });
    outputs
}
