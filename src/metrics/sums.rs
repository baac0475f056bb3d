//! What each tile adds to the means.

use super::plane::{APRON, Padded, Plane};
use super::ssim;
use super::tile::Tile;
use glam::Vec3;

/// The PSNR of identical pictures, so that it is always a number.
const HIGHEST_PSNR: f64 = 200.0;

/// A weighted sum.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub total: f64,
    weight: f64,
}

impl Sum {
    fn add(&mut self, value: f64, weight: f64) {
        self.total += value * weight;
        self.weight += weight;
    }

    fn merge(self, other: Self) -> Self {
        Self { total: self.total + other.total, weight: self.weight + other.weight }
    }

    pub fn mean(self) -> f64 {
        self.total / self.weight
    }
}

/// Sums over the scored pixels.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    pub flip: Sum,
    pub weighted_flip: Sum,
    /// Within the border that SSIM leaves out, and in it.
    ssim: [Sum; 2],
    squares: Sum,
    pub max_abs: f64,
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

    /// Its FLIP and its sums. A pixel for whose index `weight` gives 0 is left out of both.
    pub fn sum(mut self, tile: &Tile, weight: impl Fn(usize) -> f32) -> (Plane, Sums) {
        let mut sums = Sums::default();
        let in_border = |at: usize, size: usize| at < ssim::RADIUS || at + ssim::RADIUS >= size;
        for (y, pixels) in tile.pixels().enumerate() {
            let border_row = in_border(tile.rows.start + y, tile.size[1]);
            let values =
                self.values.as_ref().map(|pair| pair.each_ref().map(|rgb| rgb.each_ref().map(|c| &c[y + APRON])));
            for (x, weight) in pixels.map(&weight).enumerate() {
                if weight == 0.0 {
                    self.flip[y][x] = 0.0;
                    continue;
                }
                sums.flip.add(self.flip[y][x].into(), 1.0);
                sums.weighted_flip.add(self.flip[y][x].into(), weight.into());
                if border_row || in_border(tile.columns.start + x, tile.size[0]) {
                    sums.ssim[1].add(self.ssim[y][x].into(), 1.0);
                } else {
                    sums.ssim[0].add(self.ssim[y][x].into(), 1.0);
                }
                let pixel = |[r, g, b]: [&[f32; _]; 3]| Vec3::new(r[x + APRON], g[x + APRON], b[x + APRON]).as_dvec3();
                let gap = values.map(|[a, b]| pixel(a) - pixel(b)).unwrap_or_default();
                sums.squares.add(gap.length_squared(), 1.0);
                sums.max_abs = sums.max_abs.max(gap.abs().max_element());
            }
        }
        (self.flip, sums)
    }
}

impl Sums {
    /// Adds `parts` in their order, so that the bits do not depend on the threads.
    pub fn of(parts: Vec<Self>) -> Self {
        parts.into_iter().fold(Self::default(), |a, b| Self {
            flip: a.flip.merge(b.flip),
            weighted_flip: a.weighted_flip.merge(b.weighted_flip),
            ssim: [0, 1].map(|part| a.ssim[part].merge(b.ssim[part])),
            squares: a.squares.merge(b.squares),
            max_abs: a.max_abs.max(b.max_abs),
        })
    }

    /// The border counts only if nothing else is scored, as in a tiny picture.
    pub fn ssim(&self) -> f64 {
        let [inner, border] = self.ssim;
        if inner.weight > 0.0 { inner.mean() } else { border.mean() }
    }

    pub fn rmse(&self) -> f64 {
        (self.squares.mean() / 3.0).sqrt()
    }

    /// Against a peak of 1.
    pub fn psnr(&self) -> f64 {
        (20.0 * self.rmse().recip().log10()).min(HIGHEST_PSNR)
    }
}
