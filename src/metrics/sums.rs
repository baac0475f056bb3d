//! What each tile adds to the means.

use super::plane::{APRON, Padded, Plane, WIDTH};
use super::ssim;
use super::tile::Tile;
use crate::simd::dispatch;
use std::array::from_fn;

/// The PSNR of identical pictures, so that it is always a number.
const HIGHEST_PSNR: f64 = 200.0;

/// Sums over the scored pixels of some part of a picture.
#[derive(Clone, Copy, Default)]
struct Part {
    pixels: f64,
    flip: f64,
    weighted_flip: f64,
    ssim: f64,
    squares: f64,
    largest: f64,
}

impl Part {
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

/// A [`Part`] for each column of a tile, field by field, so that adding a row vectorises.
struct Columns([[f64; WIDTH]; 6]);

impl Columns {
    #[inline(always)]
    fn add(
        &mut self,
        weights: &[f32; WIDTH],
        errors: &[f32; WIDTH],
        likeness: &[f32; WIDTH],
        gaps: &[[f64; WIDTH]; 3],
    ) {
        let [pixels, flip, weighted_flip, ssim, squares, largest] = &mut self.0;
        for x in 0..WIDTH {
            let scored = if weights[x] > 0.0 { 1.0 } else { 0.0 };
            let [r, g, b] = [gaps[0][x], gaps[1][x], gaps[2][x]];
            pixels[x] += scored;
            flip[x] += f64::from(errors[x]);
            weighted_flip[x] += f64::from(weights[x]) * f64::from(errors[x]);
            ssim[x] += scored * f64::from(likeness[x]);
            squares[x] += scored * (r * r + g * g + b * b);
            largest[x] = largest[x].max(scored * r.abs().max(g.abs()).max(b.abs()));
        }
    }

    fn part(&self, x: usize) -> Part {
        let [pixels, flip, weighted_flip, ssim, squares, largest] = self.0.each_ref().map(|field| field[x]);
        Part { pixels, flip, weighted_flip, ssim, squares, largest }
    }
}

/// The measures of each pixel of one tile.
pub struct Measured {
    pub flip: Plane,
    pub ssim: Plane,
    /// What `rmse` is taken over, in the reference and the test. `None` if they are the same.
    pub values: Option<[[Padded; 3]; 2]>,
}

impl Measured {
    /// Of a tile on which the two pictures agree.
    pub fn same(tile: &Tile) -> Self {
        Self { flip: tile.filled(0.0), ssim: tile.filled(1.0), values: None }
    }

    /// Its FLIP and its sums. A pixel whose weight is 0 is left out of both; with no `weights`, all are 1.
    pub fn sum(mut self, tile: &Tile, weights: Option<&[f32]>) -> (Plane, Sums) {
        let in_border = |at: usize, size: usize| at < ssim::RADIUS || at + ssim::RADIUS >= size;
        let [mut inner, mut border] = [(); 2].map(|()| Columns([[0.0; WIDTH]; 6]));
        let mut gaps = [[0.0; WIDTH]; 3];
        let mut row_weights: [f32; WIDTH] = from_fn(|x| f32::from(x < tile.columns.len()));
        dispatch!(_ => for (y, pixels) in tile.pixels().enumerate() {
            if let Some(weights) = weights {
                row_weights[..pixels.len()].copy_from_slice(&weights[pixels]);
            }
            for (gaps, (a, b)) in gaps.iter_mut().zip(self.values.iter().flat_map(|[a, b]| a.iter().zip(b))) {
                let (a, b) = (&a[y + APRON].0[APRON..], &b[y + APRON].0[APRON..]);
                (0..WIDTH).for_each(|x| gaps[x] = f64::from(a[x]) - f64::from(b[x]));
            }
            let errors = &mut self.flip[y].0;
            (0..WIDTH).for_each(|x| errors[x] *= f32::from(row_weights[x] > 0.0));
            let columns = if in_border(tile.rows.start + y, tile.size[1]) { &mut border } else { &mut inner };
            columns.add(&row_weights, errors, &self.ssim[y].0, &gaps);
        });
        let mut sums = Sums::default();
        for (x, column) in tile.columns.clone().enumerate() {
            sums.all = sums.all.merge(inner.part(x)).merge(border.part(x));
            if !in_border(column, tile.size[0]) {
                sums.inner = sums.inner.merge(inner.part(x));
            }
        }
        (self.flip, sums)
    }
}

/// Sums over the scored pixels, and the figures that they give.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    all: Part,
    /// Without the border that SSIM leaves out.
    inner: Part,
}

impl Sums {
    /// Adds `tiles` in their order, so that the bits do not depend on the threads.
    pub fn of(tiles: Vec<Self>) -> Self {
        tiles.into_iter().fold(Self::default(), |a, b| Self { all: a.all.merge(b.all), inner: a.inner.merge(b.inner) })
    }

    pub fn flip(&self) -> f64 {
        self.all.flip / self.all.pixels
    }

    /// A total, not a mean.
    pub fn weighted_flip(&self) -> f64 {
        self.all.weighted_flip
    }

    /// The border counts only if nothing else is scored, as in a tiny picture.
    pub fn ssim(&self) -> f64 {
        let part = if self.inner.pixels > 0.0 { self.inner } else { self.all };
        part.ssim / part.pixels
    }

    pub fn rmse(&self) -> f64 {
        (self.all.squares / self.all.pixels / 3.0).sqrt()
    }

    /// Against a peak of 1.
    pub fn psnr(&self) -> f64 {
        (20.0 * self.rmse().recip().log10()).min(HIGHEST_PSNR)
    }

    pub fn max_abs(&self) -> f64 {
        self.all.largest
    }
}
