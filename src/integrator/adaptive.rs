//! Adaptive sampling: allocates a batch's work to each pixel's direct light, to its bounces, and to the photon techniques,
//! so as to leave the least variance (Neyman 1934).
//!
//! The allocation comes from a pilot whose samples are thrown away, so it biases neither the image nor its standard
//! error. Everything keeps a floor of samples, in case the pilot missed something.

use super::camera::SampleCounts;
use super::pixel_stats::{PilotStats, ReuseStats};
use crate::math::{mix, unit_float};
use crate::parallel;
use glam::Vec2;

/// With stratified samples, variance falls as their number to these powers: direct light, then bounces.
/// They are heuristics between 1, for independent samples, and 1.5, for an edge in two dimensions (Mitchell 1996).
const CONVERGENCE: Vec2 = Vec2::new(1.35, 1.1);
/// A pixel gets at least the batch's samples divided by these, and at most multiplied by the ceiling.
const FLOORS: [f32; 2] = [8.0, 32.0];
const CEILING: u32 = 32;
/// The same floor for light tracing and for merging.
const PHOTON_FLOORS: [f32; 2] = [16.0, 64.0];
/// The most paths that bounce from one sample.
const BRANCHES: f32 = 4.0;
/// The most light samples that share a camera ray: one packet.
const MOST_LIGHT_SAMPLES: f32 = 16.0;
/// With fewer samples in a batch, crowding them toward a pixel's border costs more than it gains.
const LEAST_BORDER_SAMPLES: u32 = 4;
/// The correlated noise of path reuse is worth having only if it divides the product of variance and cost by this.
const LEAST_REUSE_GAIN: f32 = 1.5;
/// Pixels that are looked at to fit the budget.
const SURVEY: usize = 4096;

/// The variance of one sample in each pixel, relative to the image's brightness, and its cost.
#[derive(Debug, Clone, Copy)]
pub struct TechniqueStats {
    pub variance: f32,
    pub cost: f32,
}

pub struct SampleAllocation {
    /// The batch size for which it is made.
    spp: u32,
    /// Empty if all pixels get `spp`.
    counts: Vec<PixelAllocation>,
    bounces: bool,
    reuses_paths: bool,
    /// Samples for each pixel, and the share of the work: of light tracing, then of merging.
    photons: [(f32, f64); 2],
}

#[derive(Clone, Copy)]
struct PixelAllocation {
    /// Its samples, its bounces, and each sample's light samples, as powers of two.
    powers: [i8; 3],
    reuses_paths: bool,
    may_hold_sliver: bool,
}

/// What one pixel asks for.
struct Demand {
    /// Its samples and bounces when a unit of work is worth a unit of variance, and the cost of each.
    counts: Vec2,
    cost: Vec2,
    /// Its bounces if they are under one a batch, and so left to Russian roulette.
    rare_bounces: f32,
    /// The light sample's shares of the direct light's variance and cost.
    light_shares: Vec2,
    reuses_paths: bool,
}

impl Demand {
    fn new(stats: &PilotStats, pixel: usize, reuse: Option<ReuseStats>) -> Self {
        let [plain, reused] = [None, reuse].map(|reuse| stats.variance_and_cost(reuse));
        let reuses_paths = LEAST_REUSE_GAIN * reused.0.y * reused.1.y < plain.0.y * plain.1.y;
        let (variance, cost) = if reuses_paths { reused } else { plain };
        // Without dither, alike pixels would all be rounded the same way, and miss the budget by up to a half.
        let dither = 0.85 + 0.3 * unit_float(mix(pixel as u64) as u32);
        let gain = CONVERGENCE * variance / cost.max(Vec2::splat(0.1));
        let counts = Vec2::new(gain.x.powf(1.0 / (1.0 + CONVERGENCE.x)), gain.y.powf(1.0 / (1.0 + CONVERGENCE.y)));
        let rare_bounces = ((variance.y + stats.squared_mean()) / cost.y.max(0.1)).powf(1.0 / (1.0 + CONVERGENCE.y));
        Self { counts: counts * dither, cost, rare_bounces, light_shares: stats.light_sample_shares(), reuses_paths }
    }

    /// Its counts times `scales`, as the nearest powers of two within the limits: those are what Sobol points stratify best.
    #[inline]
    fn powers(&self, scales: Vec2, spp: u32) -> [i8; 3] {
        let least = spp as f32 / Vec2::new(FLOORS[0], FLOORS[1]);
        let rare = if self.reuses_paths { 1.0 } else { (2.0 * self.rare_bounces * scales.y).min(1.0) };
        let least = least.max(Vec2::new(1.0, rare));
        let mut counts = self.counts * scales * std::f32::consts::SQRT_2;
        let split = self.splitting(counts.x);
        // Light samples are cheaper when they share a camera ray, so more of them pay.
        let light_samples = counts.x / (self.light_shares.y + (1.0 - self.light_shares.y) / split).sqrt();
        counts.x = light_samples / split;
        let counts = counts.max(least).min(Vec2::splat((CEILING * spp) as f32));
        // A round of reuse takes one path from each pixel.
        let samples = counts.x.max(counts.y / if self.reuses_paths { 1.0 } else { BRANCHES });
        let light_samples = (power_below(light_samples) - power_below(samples)).clamp(0, power_below(split));
        [power_below(samples), power_below(counts.y), light_samples]
    }

    /// How many of `count` light samples may share a camera ray. The wider a penumbra is beside the pixel, the smoother
    /// what is left to the camera rays, whose error falls as their number squared. The fit is to a straight edge.
    #[inline]
    fn splitting(&self, count: f32) -> f32 {
        let root = count.sqrt().sqrt();
        power_of_two(power_below((2.6 * self.light_shares.x * root * root.sqrt()).clamp(1.0, MOST_LIGHT_SAMPLES)))
    }

    #[inline]
    fn work(&self, powers: [i8; 3]) -> f32 {
        let [samples, bounces, light_samples] =
            [power_of_two(powers[0]), power_of_two(powers[1]), power_of_two(powers[2])];
        samples * self.cost.x * (1.0 + (light_samples - 1.0) * self.light_shares.y) + bounces * self.cost.y
    }
}

impl SampleAllocation {
    /// `spp` samples in every pixel, and this many of each photon technique for each of those.
    pub fn uniform(spp: u32, bounces: bool, photons: [f32; 2]) -> Self {
        Self {
            spp,
            counts: Vec::new(),
            bounces,
            reuses_paths: false,
            photons: photons.map(|count| (count * spp as f32, if count > 0.0 { 0.3 } else { 0.0 })),
        }
    }

    /// The work of `spp` camera samples in each pixel, and as many of each photon technique that matters.
    pub fn new(
        spp: u32,
        pixels: &[PilotStats],
        (bounces, reuse): (bool, Option<ReuseStats>),
        photons: [Option<TechniqueStats>; 2],
    ) -> Self {
        let surveyed = || pixels.iter().step_by((pixels.len() / SURVEY) | 1);
        let survey: Vec<_> = surveyed().enumerate().map(|(index, pixel)| Demand::new(pixel, index, reuse)).collect();
        let scales = |scale: f32| CONVERGENCE.map(|power| scale.powf(1.0 / (1.0 + power)));
        let camera_work = |scale: f32| {
            let scales = scales(scale);
            let work = |demand: &Demand| demand.work(demand.powers(scales, spp));
            survey.iter().map(work).sum::<f32>() / survey.len() as f32
        };
        let photon_counts = |scale: f32| {
            let count = |stats: TechniqueStats, floor: f32| {
                (stats.variance / stats.cost * scale).sqrt().clamp(spp as f32 / floor, (CEILING * spp) as f32)
            };
            [0, 1].map(|index| {
                photons[index].map_or((0.0, 0.0), |stats| (count(stats, PHOTON_FLOORS[index]), stats.cost))
            })
        };
        let work = |scale: f32| {
            camera_work(scale) + photon_counts(scale).iter().map(|(count, cost)| count * cost).sum::<f32>()
        };
        let variance =
            PilotStats::mean_variance(pixels) + photons.iter().flatten().map(|stats| stats.variance).sum::<f32>();
        let earned = photons.iter().flatten().map(|stats| stats.cost * (stats.variance / variance).sqrt());
        let plain = surveyed().map(|pixel| pixel.variance_and_cost(None).1.element_sum()).sum::<f32>();
        let budget = spp as f32 * (plain / survey.len() as f32 + earned.sum::<f32>());
        let scale = largest_that(|scale| work(scale) <= budget);
        let (scales, total) = (scales(scale), work(scale));
        let counts = parallel::tabulate(pixels.len(), |pixel| {
            let demand = Demand::new(&pixels[pixel], pixel, reuse);
            let may_hold_sliver = pixels[pixel].may_hold_sliver;
            PixelAllocation { powers: demand.powers(scales, spp), reuses_paths: demand.reuses_paths, may_hold_sliver }
        });
        Self {
            spp,
            reuses_paths: counts.iter().any(|pixel| pixel.reuses_paths),
            counts,
            bounces,
            photons: photon_counts(scale).map(|(count, cost)| (count, f64::from(count * cost / total))),
        }
    }

    /// A pixel's counts in a batch of `spp`.
    #[inline]
    pub fn counts(&self, pixel: usize, spp: u32) -> SampleCounts {
        let Some(&PixelAllocation { powers, reuses_paths, may_hold_sliver }) = self.counts.get(pixel) else {
            return SampleCounts::new(spp, spp * u32::from(self.bounces));
        };
        let [samples, bounces] = [powers[0], powers[1]].map(|power| match 1u32 << power.max(0) {
            count if spp == self.spp => count,
            count => (count * spp).div_ceil(self.spp),
        });
        let bounce_probability = power_of_two(powers[1].min(0));
        let (bounces, light_samples) = (bounces * u32::from(self.bounces), 1 << powers[2]);
        let favours_border = may_hold_sliver && samples >= LEAST_BORDER_SAMPLES;
        SampleCounts { samples, bounces, bounce_probability, reuses_paths, light_samples, favours_border }
    }

    /// Whether any pixel does.
    pub fn reuses_paths(&self) -> bool {
        self.reuses_paths
    }

    #[cfg(test)]
    pub fn with_reuse(self) -> Self {
        Self { reuses_paths: true, ..self }
    }

    /// The samples for each pixel in a batch of `spp`, and the share of the work: of light tracing, then of merging.
    pub fn photons(&self, spp: u32) -> [(f32, f64); 2] {
        self.photons.map(|(count, share)| (count * spp as f32 / self.spp as f32, share))
    }
}

#[inline]
fn power_of_two(power: i8) -> f32 {
    f32::from_bits(((i32::from(power) + 127) as u32) << 23)
}

/// ⌊log₂ `count`⌋, or about −60 for a count of nothing.
#[inline]
fn power_below(count: f32) -> i8 {
    ((count.max(1e-18).to_bits() >> 23) as i32 - 127) as i8
}

/// By bisection of its logarithm.
fn largest_that(fits: impl Fn(f32) -> bool) -> f32 {
    let (mut low, mut high) = (-100f32, 100f32);
    for _ in 0..14 {
        let middle = low.midpoint(high);
        if fits(middle.exp2()) { low = middle } else { high = middle }
    }
    low.exp2()
}
