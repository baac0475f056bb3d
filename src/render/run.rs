//! A reference render in progress: batches are added until the budget is spent.

use super::budget::{Budget, FEWEST_BATCHES, UNCONVERGED_SPP, grown_batch};
use super::noise::NoiseEstimate;
use super::preview::coarse;
use super::shard::Share;
use super::totals::BatchTotals;
use crate::error::Result;
use crate::film::Film;
use crate::images::Image;
use crate::integrator::{Options, ReferenceIntegrator};
use crate::progress::Progress;
use crate::scene::{Pass, Scene};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// The first batch may run on for this long after it should have stopped, since otherwise there is only a preview.
const GRACE: Duration = Duration::from_millis(600);

/// A finished reference render.
#[derive(Debug, Clone)]
pub struct ReferenceRender {
    pub image: Arc<Image>,
    pub spp: u32,
    /// As [`Budget::noise`] has it; `None` after a single batch.
    pub noise: Option<f32>,
    pub totals: BatchTotals,
    pub warnings: Vec<String>,
}

/// All that is needed to go on with a render.
#[derive(Debug, Clone)]
pub struct Run {
    /// Of the next batch.
    pub batch_spp: u32,
    /// The batches that fall to it, if not all do.
    pub share: Option<Share>,
    pub film: Film,
    /// A finished image, with its samples per pixel, that this run adds to. A preview has 0.
    pub earlier: Option<(Image, u32)>,
    pub totals: BatchTotals,
}

/// Why a run stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Finished,
    Cancelled,
}

impl Run {
    pub fn new(size: [usize; 2], pass: Pass, batch_spp: u32) -> Self {
        Self { batch_spp, share: None, film: Film::new(size, pass), earlier: None, totals: BatchTotals::default() }
    }

    pub fn spp(&self) -> u32 {
        self.film.spp + self.earlier_spp()
    }

    fn earlier_spp(&self) -> u32 {
        self.earlier.as_ref().map_or(0, |(_, spp)| *spp)
    }

    /// An earlier image used no index as high as its number of samples.
    fn next_batch(&self) -> u64 {
        let (first, stride) =
            self.share.map_or((self.earlier_spp(), 1), |Share { shard, .. }| (shard.number - 1, shard.count));
        u64::from(first) + u64::from(self.film.batches) * u64::from(stride)
    }

    /// Adds batches until `budget` is spent, and calls `after_batch` with each.
    pub fn advance(
        &mut self,
        scene: &Scene,
        options: Options,
        budget: Budget,
        progress: &dyn Progress,
        after_batch: &mut dyn FnMut(&Self) -> Result<()>,
    ) -> Result<Ending> {
        let (started, first_spp, most_spp) = (Instant::now(), self.spp(), budget.most_spp(scene));
        let deadline = budget.time.and_then(|time| started.checked_add(time));
        let work = |spp: u32| u64::from(spp.saturating_sub(first_spp)) * scene.sensor().pixel_count() as u64;
        progress.begin("reference", work(most_spp));
        let mut integrator = None;
        while self.spp() < most_spp {
            let Some(by_noise) = self.spp_for_noise(budget) else { break };
            let by_time = budget.time.filter(|_| self.spp() > first_spp).map_or(u32::MAX, |time| {
                (first_spp as f32 + (self.spp() - first_spp) as f32 * time.div_duration_f32(started.elapsed())) as u32
            });
            progress.expect(work(by_noise.min(by_time).max(self.spp() + 1).min(most_spp)));
            // A batch that the deadline cuts off is wasted, so batches shrink toward it.
            let affordable = 1 << by_time.saturating_sub(self.spp()).max(1).ilog2();
            let grown = grown_batch(self.batch_spp, self.film.spp);
            if budget.is_open_ended() && grown > self.batch_spp && 2 * grown <= affordable {
                (self.batch_spp, integrator) = (grown, None);
            }
            let grace = if self.spp() == 0 { GRACE } else { Duration::ZERO };
            let watch = Watch { progress, deadline, grace, stopped_at: OnceLock::new() };
            if integrator.is_none() {
                integrator = ReferenceIntegrator::new(scene, options, self.batch_spp, &watch);
            }
            let spp = self.batch_spp.min(most_spp - self.spp()).min(affordable);
            let batch = integrator.as_ref().and_then(|integrator| integrator.batch(self.next_batch(), spp, &watch));
            let Some(batch) = batch else {
                if self.spp() == 0 {
                    self.earlier = Some((coarse(scene, options), 0));
                }
                return Ok(if progress.cancelled() { Ending::Cancelled } else { Ending::Finished });
            };
            self.earlier.take_if(|(_, spp)| *spp == 0);
            self.film.add(&batch.light, &batch.unshadowed, spp, batch.replicate);
            self.totals.add(&batch, spp);
            after_batch(self)?;
        }
        Ok(Ending::Finished)
    }

    /// The image so far, and how it stands against `budget`.
    pub fn develop(&self, budget: Budget) -> ReferenceRender {
        let (image, estimate, totals) = self.assess();
        let (spp, noise) = (self.spp(), totals.noise.or(estimate.map(|estimate| estimate.rms)));
        let mut warnings = totals.warnings(spp);
        if spp == 0 && self.earlier.is_some() {
            warnings.push(
                "the reference has not converged: it stopped before its first batch, and is only a coarse preview"
                    .into(),
            );
        } else if let Some(target) = budget.noise.filter(|&target| noise.is_none_or(|noise| noise > target)) {
            warnings.push(format!("the reference stopped at {spp} spp, before its noise was under {target}"));
        }
        ReferenceRender { image: image.into(), spp, noise, totals, warnings }
    }

    fn assess(&self) -> (Image, Option<NoiseEstimate>, BatchTotals) {
        let image = match &self.earlier {
            None => self.film.develop(),
            Some((earlier, _)) if self.film.spp == 0 => earlier.clone(),
            Some((earlier, spp)) => self.film.develop_onto(earlier, *spp),
        };
        let (estimate, mut totals) = (NoiseEstimate::new(&image, self.film.pass, &self.film.weights()), self.totals);
        // A finished image keeps its figures, since it does not hold the weights.
        if self.film.spp > 0 {
            totals.noise = estimate.map(|estimate| estimate.rms);
            totals.is_heavy_tailed = estimate.is_some_and(|estimate| estimate.is_heavy_tailed);
        }
        (image, estimate, totals)
    }

    /// A guess, for the progress bar, at the samples that the noise target needs. `None` once it is met.
    fn spp_for_noise(&self, budget: Budget) -> Option<u32> {
        let Some(target) = budget.noise else { return Some(u32::MAX) };
        let batches = self.film.batches + if self.earlier_spp() > 0 { FEWEST_BATCHES } else { 0 };
        if batches < FEWEST_BATCHES {
            return Some(FEWEST_BATCHES * self.batch_spp);
        }
        let (_, estimate, totals) = self.assess();
        let Some(noise) = estimate.map(|estimate| estimate.upper_bound()) else { return Some(0) };
        if noise > target {
            return Some((self.spp() as f32 * (noise / target).powi(2)) as u32);
        }
        (totals.unconverged(self.spp()).is_some() && self.spp() < UNCONVERGED_SPP).then_some(UNCONVERGED_SPP)
    }
}

/// Stops a batch `grace` after the deadline, or after the caller cancels.
struct Watch<'a> {
    progress: &'a dyn Progress,
    deadline: Option<Instant>,
    grace: Duration,
    stopped_at: OnceLock<Instant>,
}

impl Progress for Watch<'_> {
    fn advance(&self, units: u64) {
        self.progress.advance(units);
    }

    fn cancelled(&self) -> bool {
        let should_stop = self.progress.cancelled() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        should_stop && self.stopped_at.get_or_init(Instant::now).elapsed() >= self.grace
    }
}
