//! How far one picture is from another: FLIP, SSIM and plain differences.

use crate::error::Result;
use crate::picture::{Picture, Range};

/// The means of the usual metrics, and the error of each pixel.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub flip: f64,
    pub ssim: f64,
    pub rmse: f64,
    pub psnr: f64,
    pub max_abs: f64,
    pub map: ErrorMap,
}

/// Compares two whole pictures. Fails if their sizes differ or a pixel is not finite.
pub fn diff(_reference: &Picture, _test: &Picture, _range: Range) -> Result<Difference> {
    todo!()
}

/// How wrong a shadow pass is. Every figure is finite.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// FLIP per unit of true shadow, which does not depend on framing. Methods are ranked by it.
    pub error: f64,
    /// The mean FLIP of the scored pixels: 0 is the same, 1 as different as can be.
    pub flip: f64,
    /// The mean structural similarity: 1 is the same.
    pub ssim: f64,
    /// The root mean square difference of the passes.
    pub rmse: f64,
    /// `rmse` in decibels below 1, at most 200.
    pub psnr: f64,
    /// The largest difference in any channel.
    pub max_abs: f64,
    /// The FLIP of each pixel; 0 where it is not scored.
    pub(crate) map: ErrorMap,
}

/// A true shadow pass, ready to score any number of others, from any number of threads.
pub struct Reference {}

impl Reference {
    /// `weights` is the luminance of E₀ in each pixel. A pixel whose weight or alpha is 0 is not scored, so a
    /// region or mask is a matter of zeroing weights. Fails if no pixel is left.
    pub fn new(_picture: &Picture, _weights: &[f32]) -> Result<Self> {
        todo!()
    }

    /// Fails if the size differs or a pixel is not finite.
    pub fn score(&self, _test: &Picture) -> Result<Score> {
        todo!()
    }
}

/// Scores one shadow pass. For several, keep the [`Reference`].
pub fn score(reference: &Picture, test: &Picture, weights: &[f32]) -> Result<Score> {
    Reference::new(reference, weights)?.score(test)
}

/// An error from 0 to 1 for each pixel, row by row.
#[derive(Debug, Clone, PartialEq)]
pub struct ErrorMap {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

/// A square of pixels, cut to the picture, and its mean error.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Patch {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
    pub flip: f64,
}

impl ErrorMap {
    /// The square of `side` pixels whose mean error is highest.
    pub fn worst_patch(&self, _side: usize) -> Patch {
        todo!()
    }

    /// The errors in the colours of [`heat`], to be shown with the default `Display`.
    pub fn heat_map(&self) -> Picture {
        todo!()
    }
}

/// The linear sRGB colour that stands for `error`, from black at 0 to pale yellow at 1.
pub fn heat(_error: f32) -> glam::Vec3 {
    todo!()
}
