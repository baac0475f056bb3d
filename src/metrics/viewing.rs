//! Viewing conditions, and the figures for what a player would notice under them.

use super::error_map::ErrorMap;
use super::flip::PIXELS_PER_DEGREE;
use crate::error::{Error, Result};
use std::str::FromStr;

/// A pixel's FLIP counts as visible above this.
const VISIBLE_FLIP: f32 = 0.2;
/// The side of the worst patch.
const PATCH_DEGREES: f32 = 0.5;
/// A pixel with less than this share of the mean E₀ is too dim for its shadow to be seen.
const DIMMEST: f64 = 0.02;

/// 460 ppi at 30 cm; FLIP's default; 55 inches of 4K at 2.2 m; a common headset.
const DISPLAYS: [(&str, f32); 4] = [("phone", 95.0), ("monitor", PIXELS_PER_DEGREE), ("tv", 120.0), ("headset", 25.0)];

/// How many of the image's pixels span one degree of the viewer's sight.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct PixelsPerDegree(pub f32);

impl Default for PixelsPerDegree {
    fn default() -> Self {
        Self(PIXELS_PER_DEGREE)
    }
}

impl FromStr for PixelsPerDegree {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let folded = text.trim().to_lowercase();
        match folded.trim_end_matches("ppd").trim().parse() {
            Ok(number @ 5.0..=500.0) => Ok(Self(number)),
            Ok(_) => Err(Error::new("a display has from 5 to 500 pixels per degree")),
            Err(_) => (DISPLAYS.iter().find(|(name, _)| *name == folded).map(|&(_, number)| Self(number)))
                .ok_or_else(|| Error::unknown("display", &folded, DISPLAYS.map(|(name, _)| name))),
        }
    }
}

impl PixelsPerDegree {
    /// By how much images are scaled down for FLIP's filters to span them, and the pixels per degree that leaves.
    pub(super) fn reduced(self) -> (usize, Self) {
        let factor = (self.0 / PIXELS_PER_DEGREE).ceil();
        (factor as usize, Self(self.0 / factor))
    }

    /// The share of all pixels whose FLIP is visible, and the mean FLIP of the worst patch.
    pub(super) fn notice(self, map: &ErrorMap, weights: &[f32], least_weight: f32) -> (f64, f64) {
        let visible =
            map.values.iter().zip(weights).filter(|&(&flip, &weight)| flip > VISIBLE_FLIP && weight > least_weight);
        (visible.count() as f64 / weights.len() as f64, map.worst_patch((self.0 * PATCH_DEGREES).round() as usize).flip)
    }
}

/// The E₀ under which a shadow is too dim to be seen.
pub(super) fn least_visible_weight(weights: &[f32]) -> f32 {
    let (sum, count) =
        weights.iter().fold((0.0, 0.0), |(sum, count), &it| (sum + f64::from(it), count + f64::from(it > 0.0)));
    (DIMMEST * sum / f64::max(count, 1.0)) as f32
}
