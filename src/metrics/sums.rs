//! Reduces per-pixel metrics to a [`Score`], tile by tile.

use super::plane::{APRON, PaddedPlane, Plane, WIDTH};
use super::score::Score;
use super::ssim;
use super::tile::MetricTile;
use crate::simd::dispatch;
use std::array::from_fn;

/// The PSNR of identical images, so that it is always finite.
const MAX_PSNR: f64 = 200.0;

/// Sums over the scored pixels of part of an image.
#[derive(Clone, Copy, Default)]
struct PartialSums {
    pixels: f64,
    flip: f64,
    weighted_flip: f64,
    ssim: f64,
    squares: f64,
    largest: f64,
}

impl PartialSums {
    fn merge(self, other: Self) -> Self {
        Self {
            pixels: self.pixels + other.pixels,
            flip: self.flip + other.flip,
            weighted_flip: self.weighted_flip + other.weighted_flip,
            ssim: self.ssim + other.ssim,
            squares: self.squares + other.squares,
            largest: self.largest.max(other.largest),
        }
    }
}

/// [`PartialSums`] for each column of a tile, as a structure of arrays, so that adding a row vectorises.
struct ColumnSums([[f64; WIDTH]; 6]);

impl ColumnSums {
    #[inline(always)]
    fn add(
        &mut self,
        weights: &[f32; WIDTH],
        errors: &[f32; WIDTH],
        similarity: &[f32; WIDTH],
        deltas: &[[f64; WIDTH]; 3],
    ) {
        let [pixels, flip, weighted_flip, ssim, squares, largest] = &mut self.0;
        for x in 0..WIDTH {
            let scored = if weights[x] > 0.0 { 1.0 } else { 0.0 };
            let [r, g, b] = [deltas[0][x], deltas[1][x], deltas[2][x]];
            pixels[x] += scored;
            flip[x] += f64::from(errors[x]);
            weighted_flip[x] += f64::from(weights[x]) * f64::from(errors[x]);
            ssim[x] += scored * f64::from(similarity[x]);
            squares[x] += scored * (r * r + g * g + b * b);
            largest[x] = largest[x].max(scored * r.abs().max(g.abs()).max(b.abs()));
        }
    }

    fn part(&self, x: usize) -> PartialSums {
        let [pixels, flip, weighted_flip, ssim, squares, largest] = self.0.each_ref().map(|field| field[x]);
        PartialSums { pixels, flip, weighted_flip, ssim, squares, largest }
    }
}

/// The per-pixel metrics of one tile.
pub struct TileMetrics {
    pub flip: Plane,
    pub ssim: Plane,
    /// What `rmse` is taken over, in the reference and the test. `None` if they are the same.
    pub values: Option<[[PaddedPlane; 3]; 2]>,
}

impl TileMetrics {
    /// The metrics of a tile on which the two images are equal.
    pub fn same(tile: &MetricTile) -> Self {
        Self { flip: tile.filled(0.0), ssim: tile.filled(1.0), values: None }
    }

    /// Its FLIP and its sums. A pixel whose weight is 0 is left out of both; with no `weights`, all are 1.
    pub fn sum(mut self, tile: &MetricTile, weights: Option<&[f32]>) -> (Plane, MetricSums) {
        let in_border = |at: usize, size: usize| at < ssim::RADIUS || at + ssim::RADIUS >= size;
        let [mut inner, mut border] = [(); 2].map(|()| ColumnSums([[0.0; WIDTH]; 6]));
        let mut deltas = [[0.0; WIDTH]; 3];
        let mut row_weights: [f32; WIDTH] = from_fn(|x| f32::from(x < tile.columns.len()));
        dispatch!(_ => for (y, pixels) in tile.pixels().enumerate() {
            if let Some(weights) = weights {
                row_weights[..pixels.len()].copy_from_slice(&weights[pixels]);
            }
            for (deltas, (a, b)) in deltas.iter_mut().zip(self.values.iter().flat_map(|[a, b]| a.iter().zip(b))) {
                let (a, b) = (&a[y + APRON].0[APRON..], &b[y + APRON].0[APRON..]);
                (0..WIDTH).for_each(|x| deltas[x] = f64::from(a[x]) - f64::from(b[x]));
            }
            let errors = &mut self.flip[y].0;
            (0..WIDTH).for_each(|x| errors[x] *= f32::from(row_weights[x] > 0.0));
            let columns = if in_border(tile.rows.start + y, tile.size[1]) { &mut border } else { &mut inner };
            columns.add(&row_weights, errors, &self.ssim[y].0, &deltas);
        });
        let mut sums = MetricSums::default();
        for (x, column) in tile.columns.clone().enumerate() {
            sums.all = sums.all.merge(inner.part(x)).merge(border.part(x));
            if !in_border(column, tile.size[0]) {
                sums.inner = sums.inner.merge(inner.part(x));
            }
        }
        (self.flip, sums)
    }
}

/// Sums over the scored pixels.
#[derive(Clone, Copy, Default)]
pub struct MetricSums {
    all: PartialSums,
    /// Without the border that SSIM leaves out.
    inner: PartialSums,
}

impl MetricSums {
    /// Adds `tiles` in their order, so that the bits do not depend on the threads.
    pub fn of(tiles: Vec<Self>) -> Self {
        tiles.into_iter().fold(Self::default(), |a, b| Self { all: a.all.merge(b.all), inner: a.inner.merge(b.inner) })
    }

    /// `shadow_area` is the weight by which `error` is normalised.
    pub fn score(&self, shadow_area: f64) -> Score {
        let Self { all, inner } = self;
        // SSIM includes the border only if nothing else is scored, as in a tiny image.
        let windowed = if inner.pixels > 0.0 { inner } else { all };
        let rmse = (all.squares / all.pixels / 3.0).sqrt();
        Score {
            error: all.weighted_flip / shadow_area,
            flip: all.flip / all.pixels,
            ssim: windowed.ssim / windowed.pixels,
            rmse,
            psnr: (20.0 * rmse.recip().log10()).min(MAX_PSNR),
            max_abs: all.largest,
            ..Score::default()
        }
    }
}
