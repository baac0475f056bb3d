//! The scalar metrics of one image against another.

use super::error_map::{ErrorMap, Patch};
use glam::Vec3;

/// Whether a pixel of the true pass counts as shadow: some channel is more than 0.02 from 1.
pub fn in_shadow(pixel: &Vec3) -> bool {
    (pixel - 1.0).abs().max_element() > 0.02
}

/// The error of a shadow pass against the reference. Every value is finite.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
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
    /// The peak signal-to-noise ratio in decibels, for a peak of 1; at most 200.
    pub psnr: f64,
    /// The largest difference in any channel.
    pub max_abs: f64,
    /// The share of the whole image whose FLIP is over 0.2. Umbra that is easy to get right does not dilute it.
    pub visible: f64,
    /// The mean FLIP of the worst patch, half a degree wide.
    pub worst_flip: f64,
}

/// A score, and the per-pixel FLIP behind it.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub score: Score,
    /// 0 where a pixel is not scored.
    pub map: ErrorMap,
}

/// If the error is over `max_error`: a message that says by how much and where, and the worst patch.
pub fn over_limit(score: &Score, map: &ErrorMap, max_error: f64) -> Option<(String, Patch)> {
    const PATCH_SIDE: usize = 8;
    (score.error > max_error || max_error.is_nan()).then(|| {
        let (error, patch) = (score.error, map.worst_patch(PATCH_SIDE));
        (format!("error {error:.4} is over its max_error of {max_error}; it is worst in {patch}"), patch)
    })
}
