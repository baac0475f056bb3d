//! A reference render in progress: batches are added until the budget is spent.

use super::budget::{Budget, FEWEST_BATCHES};
use super::noise::noise;
use super::shard::Share;
use crate::error::Result;
use crate::film::Film;
use crate::images::Image;
use crate::integrator::{Options, ReferenceIntegrator};
use crate::progress::Progress;
use crate::scene::{Pass, Scene};
use std::time::Instant;

/// A finished reference render.
#[derive(Debug, Clone)]
pub struct Reference {
    pub picture: Image,
    pub spp: u32,
    /// As [`Budget::noise`] has it; `None` after a single batch.
    pub noise: Option<f32>,
    /// Samples that were not finite.
    pub discarded: u64,
    pub warnings: Vec<String>,
}

/// All that is needed to go on with a render.
#[derive(Debug, Clone)]
pub struct Run {
    pub batch_spp: u32,
    /// The batches that fall to it, if not all do.
    pub share: Option<Share>,
    pub film: Film,
    /// A finished picture, with its samples a pixel, that this run adds to.
    pub earlier: Option<(Image, u32)>,
    pub discarded: u64,
}

/// Why a run stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Finished,
    Cancelled,
}

impl Run {
    pub fn new(size: [usize; 2], pass: Pass, batch_spp: u32) -> Self {
        Self { batch_spp, share: None, film: Film::new(size, pass), earlier: None, discarded: 0 }
    }

    pub fn spp(&self) -> u32 {
        self.film.spp + self.earlier_spp()
    }

    fn earlier_spp(&self) -> u32 {
        self.earlier.as_ref().map_or(0, |(_, spp)| *spp)
    }

    /// An earlier picture used no index as high as its number of samples.
    fn next_batch(&self) -> u64 {
        let (first, stride) =
            self.share.map_or((self.earlier_spp(), 1), |Share { shard, .. }| (shard.number - 1, shard.count));
        u64::from(first) + u64::from(self.film.batches) * u64::from(stride)
    }

    /// Adds batches until `budget` is spent, and calls `after_batch` with each.
    /// The first batch is always finished, so that there is a picture.
    pub fn advance(
        &mut self,
        scene: &Scene,
        options: Options,
        budget: Budget,
        progress: &dyn Progress,
        after_batch: &mut dyn FnMut(&Self) -> Result<()>,
    ) -> Result<Ending> {
        let deadline = budget.time.and_then(|time| Instant::now().checked_add(time));
        let (first_spp, most_spp) = (self.spp(), budget.most_spp(scene));
        let work = |spp: u32| u64::from(spp.saturating_sub(first_spp)) * scene.sensor().pixel_count() as u64;
        let started = Instant::now();
        progress.begin("reference", work(most_spp));
        let mut integrator = None;
        while self.spp() < most_spp {
            let Some(expected_spp) = self.expected_spp(budget, first_spp, started) else { break };
            progress.expect(work(expected_spp.min(most_spp)));
            let integrator = integrator.get_or_insert_with(|| ReferenceIntegrator::new(scene, options, self.batch_spp));
            let watch = Watch { progress, deadline, may_stop: self.spp() > 0 };
            let spp = self.batch_spp.min(most_spp - self.spp());
            let batch = if watch.cancelled() { None } else { integrator.batch(self.next_batch(), spp, &watch) };
            let Some(batch) = batch else {
                return Ok(if progress.cancelled() { Ending::Cancelled } else { Ending::Finished });
            };
            self.film.add(&batch.light, &batch.unshadowed, spp);
            self.discarded += batch.discarded;
            after_batch(self)?;
        }
        Ok(Ending::Finished)
    }

    /// The picture so far, and how it stands against `budget`.
    pub fn develop(&self, budget: Budget) -> Reference {
        let picture = self.picture();
        let (spp, noise) = (self.spp(), noise(&picture, self.film.pass, &self.film.weights()));
        let mut warnings = Vec::new();
        if self.discarded > 0 {
            warnings.push(format!("{} samples were not finite and were left out", self.discarded));
        }
        if let Some(target) = budget.noise.filter(|&target| noise.is_none_or(|noise| noise > target)) {
            warnings.push(format!("the reference stopped at {spp} spp, before its noise was under {target}"));
        }
        Reference { picture, spp, noise, discarded: self.discarded, warnings }
    }

    pub fn picture(&self) -> Image {
        match &self.earlier {
            None => self.film.develop(),
            Some((earlier, _)) if self.film.spp == 0 => earlier.clone(),
            Some((earlier, spp)) => self.film.develop_onto(earlier, *spp),
        }
    }

    /// A guess, for the progress bar, at the samples that the render will end with. `None` once the noise target is met.
    fn expected_spp(&self, budget: Budget, first_spp: u32, started: Instant) -> Option<u32> {
        let (spp, least) = (self.spp() as f32, self.spp() + self.batch_spp);
        let by_time = budget.time.filter(|_| self.spp() > first_spp).map_or(f32::INFINITY, |time| {
            first_spp as f32 + (spp - first_spp as f32) * time.div_duration_f32(started.elapsed())
        });
        let by_noise = match budget.noise {
            None => f32::INFINITY,
            Some(target) => {
                let trusted = self.film.batches >= FEWEST_BATCHES || (self.earlier.is_some() && self.film.spp == 0);
                match noise(&self.picture(), self.film.pass, &self.film.weights()) {
                    Some(noise) if noise <= target && trusted => return None,
                    noise => {
                        (spp * (noise.unwrap_or(0.0) / target).powi(2)).max((FEWEST_BATCHES * self.batch_spp) as f32)
                    }
                }
            }
        };
        Some((by_time.min(by_noise) as u32).max(least))
    }
}

/// Stops a batch at the deadline as well as when the caller cancels.
struct Watch<'a> {
    progress: &'a dyn Progress,
    deadline: Option<Instant>,
    may_stop: bool,
}

impl Progress for Watch<'_> {
    fn advance(&self, units: u64) {
        self.progress.advance(units);
    }

    fn cancelled(&self) -> bool {
        self.may_stop && (self.progress.cancelled() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline))
    }
}
