//! A render's budget and seed.

use crate::compare::EvalSettings;
use crate::error::Result;
use crate::render::Budget;
use std::time::Duration;

/// How long to render, and with which random numbers. The default takes the scene's `spp` and the seed 0.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct Settings {
    budget: Budget,
    seed: u64,
}

impl Settings {
    /// Takes this many samples a pixel; with [`Self::noise`], at most this many.
    pub fn spp(mut self, spp: u32) -> Self {
        self.budget.spp = Some(spp);
        self
    }

    /// Renders the reference until its RMS standard error is under `noise`.
    pub fn noise(mut self, noise: f32) -> Self {
        self.budget.noise = Some(noise);
        self
    }

    /// Renders the reference for at most this long.
    pub fn time(mut self, time: Duration) -> Self {
        self.budget.time = Some(time);
        self
    }

    /// One seed gives one image, on any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(super) fn validated(self) -> Result<EvalSettings> {
        self.budget.check()?;
        Ok(EvalSettings { budget: self.budget, seed: self.seed, ..EvalSettings::default() })
    }
}
