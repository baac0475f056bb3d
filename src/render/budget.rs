//! When a reference render stops, and how it is cut into batches.

use crate::error::{Error, Result};
use crate::limits;
use crate::scene::Scene;
use std::time::Duration;

/// Samples per pixel when neither the caller nor the scene says.
pub const DEFAULT_SPP: u32 = 256;
/// With fewer batches than this, their spread is too uncertain to stop by.
pub const FEWEST_BATCHES: u32 = 4;
/// A render that has met its noise target but has not converged goes on up to this.
pub const UNCONVERGED_SPP: u32 = 4096;
/// A render of known length has this many batches, unless they would be too small or too large.
const USUAL_BATCHES: u32 = 8;
const LARGEST_BATCH: u32 = 64;
/// The first batch size of a render whose length is not known beforehand.
const OPEN_ENDED_BATCH: u32 = 4;
/// A cautious guess, which only sizes batches under a deadline.
const SAMPLES_PER_SECOND: f64 = 1e6;

/// A render stops at the first of these that it reaches. With none, it takes the scene's `spp`, or the default.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Budget {
    pub spp: Option<u32>,
    /// The RMS standard error: over the true shadow in the shadow pass, over every pixel in beauty.
    pub noise: Option<f32>,
    pub time: Option<Duration>,
}

impl Budget {
    pub fn spp(spp: u32) -> Self {
        Self { spp: Some(spp), ..Self::default() }
    }

    /// Fails if a value is out of range.
    pub fn check(&self) -> Result<()> {
        if self.spp.is_some_and(|spp| !(1..=limits::SPP).contains(&spp)) {
            return Err(Error::new(format!("`spp` must be from 1 to {}", limits::SPP)));
        }
        if self.noise.is_some_and(|noise| !noise.is_finite() || noise <= 0.0) {
            return Err(Error::new("`noise` must be a number above 0"));
        }
        Ok(())
    }

    /// The most samples a pixel that a render of `scene` takes.
    pub fn most_spp(&self, scene: &Scene) -> u32 {
        let otherwise = if self.is_open_ended() { Some(limits::SPP) } else { scene.description().spp };
        self.spp.or(otherwise).unwrap_or(DEFAULT_SPP).min(limits::SPP)
    }

    /// Whether the number of samples is known only afterwards.
    pub fn is_open_ended(&self) -> bool {
        self.noise.is_some() || self.time.is_some()
    }

    /// The samples a pixel in the first batch, when at most `spp` are to be taken.
    pub fn batch_spp(&self, spp: u32, pixels: usize) -> u32 {
        let affordable = self.time.map(|time| (time.as_secs_f64() * SAMPLES_PER_SECOND / pixels as f64) as u32);
        let batch = batch_for(affordable.map_or(spp, |affordable| affordable.min(spp)));
        if self.is_open_ended() { batch.min(OPEN_ENDED_BATCH) } else { batch }
    }
}

/// The next batch of an open-ended render: it grows fourfold once `done` samples per pixel make sixteen of them.
pub fn grown_batch(batch: u32, done: u32) -> u32 {
    if done >= 16 * batch { (4 * batch).min(LARGEST_BATCH).max(batch) } else { batch }
}

/// Large batches can be shared out among the pixels more freely; the error bar needs several.
/// A short render makes do with two or four, since it has the most to gain.
fn batch_for(spp: u32) -> u32 {
    match spp {
        ..8 => 1,
        8..32 => 4,
        _ => 1 << (spp / USUAL_BATCHES).clamp(8, LARGEST_BATCH).ilog2(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_are_powers_of_two_and_at_least_eight_from_64_spp() {
        assert_eq!([1, 2, 15, 16, 64, 256, 511, 512, 100_000].map(batch_for), [1, 1, 4, 4, 8, 32, 32, 64, 64]);
    }

    #[test]
    fn a_short_deadline_on_a_big_image_takes_small_batches() {
        let budget = Budget { time: Some(Duration::from_secs(5)), ..Budget::default() };
        assert_eq!([3840 * 2160, 64 * 64].map(|pixels| budget.batch_spp(limits::SPP, pixels)), [1, OPEN_ENDED_BATCH]);
    }
}
