//! Adaptive sampling: allocates a batch's work to each pixel's direct light, to its bounces, and to the photon techniques,
//! so as to leave the least variance (Neyman 1934).
//!
//! The allocation comes from a pilot whose samples are thrown away, so it biases neither the image nor its standard
//! error. Everything keeps a floor of samples, in case the pilot missed something.

use super::camera::{PixelSums, SampleCounts};
use crate::math::{luminance, mix, unit_float};
use crate::parallel;
use crate::scene::shadow_ratio;
use glam::{Vec2, Vec3};

/// With stratified samples, variance falls as their number to these powers: direct light, then bounces.
/// They are heuristics between 1, for independent samples, and 1.5, for an edge in two dimensions (Mitchell 1996).
const CONVERGENCE: Vec2 = Vec2::new(1.35, 1.1);
/// A pixel gets at least the batch's samples divided by these, and at most multiplied by the ceiling.
const FLOORS: [u32; 2] = [8, 16];
const CEILING: u32 = 32;
/// The same floor for light tracing and for merging.
const PHOTON_FLOORS: [f32; 2] = [16.0, 64.0];
/// The most paths that bounce from one sample.
const BRANCHES: u16 = 4;
/// What a pixel beside the edge of E₀ is taken to add to the variance of the shadow pass.
const SLIVER_VARIANCE: f32 = 0.1;
/// Pixels that are looked at to fit the budget.
const SURVEY: usize = 4096;

/// The variance of one sample in each pixel, relative to the image's brightness, and its cost.
#[derive(Debug, Clone, Copy)]
pub struct TechniqueStats {
    pub variance: f32,
    pub cost: f32,
}

/// What a pilot has found in one pixel, for its direct light and its bounces.
#[derive(Clone, Copy, Default)]
pub struct PilotStats {
    variance: Vec2,
    cost: Vec2,
    /// Of the pixel, or of its E₀.
    brightness: f32,
    /// The spread of its direct light over the channels.
    chroma: f32,
}

pub struct SampleAllocation {
    /// The batch size for which it is made.
    spp: u32,
    /// Each pixel's samples and bounces. Empty if all get `spp`.
    counts: Vec<[u16; 2]>,
    bounces: bool,
    /// Samples for each pixel, and the share of the work: of light tracing, then of merging.
    photons: [(f32, f64); 2],
}

impl PilotStats {
    /// From a pixel's independent `samples`.
    pub fn new(samples: &[PixelSums], is_beauty: bool) -> Self {
        let count = samples.len().max(1) as f32;
        let value = |sums: &PixelSums| match is_beauty {
            true => sums.light,
            false => [shadow_ratio(sums.light[0], sums.unshadowed), sums.light[1]],
        };
        let mean = |of: &dyn Fn(&PixelSums) -> Vec3| samples.iter().map(of).sum::<Vec3>() / count;
        let means = [0, 1].map(|part| mean(&|sums| value(sums)[part]));
        let squares =
            |part: usize| samples.iter().map(|sums| value(sums)[part].distance_squared(means[part])).sum::<f32>();
        Self {
            variance: Vec2::new(squares(0), squares(1)) / (3.0 * (count - 1.0).max(1.0)),
            cost: samples.iter().map(|sums| Vec2::from(sums.work)).sum::<Vec2>() / count,
            brightness: luminance(if is_beauty { means[0] + means[1] } else { mean(&|sums| sums.unshadowed) }),
            chroma: means[0].max_element() - means[0].min_element(),
        }
    }

    /// The variance and cost of a pixel's bounces without path reuse, and with it.
    pub fn of_reuse(samples: &[PixelSums]) -> [Vec2; 2] {
        let bounces = |light: &dyn Fn(&PixelSums) -> (Vec3, f32)| {
            let with = |sums: &PixelSums| {
                let (light, work) = light(sums);
                PixelSums { light: [Vec3::ZERO, sums.light[1] + light], work: [0.0, sums.work[1] + work], ..*sums }
            };
            let stats = Self::new(&samples.iter().map(with).collect::<Vec<_>>(), true);
            Vec2::new(stats.variance.y, stats.cost.y)
        };
        [bounces(&|sums| (sums.reusable, 0.0)), bounces(&|sums| (sums.received, sums.reuse_work))]
    }

    /// The mean over the pixels that have any.
    pub fn mean_brightness(pixels: &[Self]) -> f32 {
        let lit = || pixels.iter().map(|pixel| f64::from(pixel.brightness)).filter(|&brightness| brightness > 0.0);
        (lit().sum::<f64>() / lit().count().max(1) as f64) as f32
    }

    /// Makes each pixel's variance relative to `brightness`, and steadies it with its neighbours'.
    pub fn normalize(pixels: &mut Vec<Self>, (width, samples): (usize, u32), brightness: f32, is_beauty: bool) {
        let scale = Vec2::new(if is_beauty { brightness } else { 1.0 }, brightness).recip();
        let is_lit = parallel::tabulate(pixels.len(), |pixel| pixels[pixel].brightness > 0.0);
        parallel::update(pixels, |index, pixel| {
            // What wavelength sampling adds to a coloured pixel, and what keeps an image without noise evenly sampled.
            let unseen = Vec2::new(1e-3 * (pixel.chroma * scale.x).powi(2) + 1e-7, 0.0);
            pixel.variance = pixel.variance * scale * scale + unseen;
            // Where E₀ ends, a sliver of lit receiver sets the whole pixel's ratio, if any sample finds it.
            let mut neighbours =
                [index.wrapping_sub(1), index + 1, index.wrapping_sub(width), index + width].into_iter();
            if !is_beauty && neighbours.any(|other| is_lit.get(other).is_some_and(|&other| other != is_lit[index])) {
                pixel.variance.x += SLIVER_VARIANCE;
            }
        });
        *pixels = smooth(pixels, width, samples);
    }

    pub fn mean_variance(pixels: &[Self]) -> f32 {
        (pixels.iter().map(|pixel| f64::from(pixel.variance.element_sum())).sum::<f64>() / pixels.len() as f64) as f32
    }

    /// The samples that it should get when a unit of work is worth a unit of variance.
    fn demand(&self, pixel: usize) -> Vec2 {
        // Without dither, alike pixels would all be rounded the same way, and miss the budget by up to a half.
        let dither = 0.85 + 0.3 * unit_float(mix(pixel as u64) as u32);
        let gain = CONVERGENCE * self.variance / self.cost.max(Vec2::splat(0.1));
        Vec2::new(gain.x.powf(1.0 / (1.0 + CONVERGENCE.x)), gain.y.powf(1.0 / (1.0 + CONVERGENCE.y))) * dither
    }
}

impl SampleAllocation {
    /// `spp` samples in every pixel, and this many of each photon technique for each of those.
    pub fn uniform(spp: u32, bounces: bool, photons: [f32; 2]) -> Self {
        Self {
            spp,
            counts: Vec::new(),
            bounces,
            photons: photons.map(|count| (count * spp as f32, if count > 0.0 { 0.3 } else { 0.0 })),
        }
    }

    /// The work of `spp` camera samples in each pixel, and as many of each photon technique that matters.
    /// Path `reuse`, if any, multiplies the variance and the cost of bounces by these.
    pub fn new(
        spp: u32,
        pixels: &[PilotStats],
        (bounces, reuse): (bool, Option<Vec2>),
        photons: [Option<TechniqueStats>; 2],
    ) -> Self {
        // A round of reuse takes one path from each pixel.
        let (factors, branches) = reuse.map_or((Vec2::ONE, BRANCHES), |factors| (factors, 1));
        let adjusted = |pixel: &PilotStats| PilotStats {
            variance: pixel.variance * Vec2::new(1.0, factors.x),
            cost: pixel.cost * Vec2::new(1.0, factors.y),
            ..*pixel
        };
        let round = |demand: Vec2| round(demand, spp, branches);
        let survey: Vec<_> = pixels
            .iter()
            .step_by((pixels.len() / SURVEY) | 1)
            .enumerate()
            .map(|(index, pixel)| (adjusted(pixel).demand(index), adjusted(pixel).cost))
            .collect();
        let mean = |value: &dyn Fn(&(Vec2, Vec2)) -> f32| survey.iter().map(value).sum::<f32>() / survey.len() as f32;
        let scales = |scale: f32| CONVERGENCE.map(|power| scale.powf(1.0 / (1.0 + power)));
        let camera_work = |scale: f32| {
            let scales = scales(scale);
            mean(&|&(demand, cost)| Vec2::from(round(demand * scales).map(f32::from)).dot(cost))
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
        let budget = spp as f32 * (mean(&|(_, cost)| cost.x + cost.y / factors.y) + earned.sum::<f32>());
        let scale = largest_that(|scale| work(scale) <= budget);
        let (scales, total) = (scales(scale), work(scale));
        Self {
            spp,
            counts: parallel::tabulate(pixels.len(), |pixel| round(adjusted(&pixels[pixel]).demand(pixel) * scales)),
            bounces,
            photons: photon_counts(scale).map(|(count, cost)| (count, f64::from(count * cost / total))),
        }
    }

    /// A pixel's counts in a batch of `spp`.
    #[inline]
    pub fn counts(&self, pixel: usize, spp: u32) -> SampleCounts {
        let scaled =
            |count: u16| if spp == self.spp { count.into() } else { (u32::from(count) * spp).div_ceil(self.spp) };
        let [samples, bounces] = self.counts.get(pixel).map_or([spp; 2], |counts| counts.map(scaled));
        SampleCounts { samples, bounces: bounces * u32::from(self.bounces) }
    }

    /// The samples for each pixel in a batch of `spp`, and the share of the work: of light tracing, then of merging.
    pub fn photons(&self, spp: u32) -> [(f32, f64); 2] {
        self.photons.map(|(count, share)| (count * spp as f32 / self.spp as f32, share))
    }
}

/// The nearest powers of two within the limits, since those are what Sobol points stratify best.
#[inline]
fn round(demand: Vec2, spp: u32, branches: u16) -> [u16; 2] {
    let [samples, bounces] = [(demand.x, FLOORS[0]), (demand.y, FLOORS[1])].map(|(demand, floor)| {
        let count = ((demand * std::f32::consts::SQRT_2) as u32).clamp((spp / floor).max(1), CEILING * spp);
        1 << count.min(u16::MAX.into()).ilog2()
    });
    [samples.max(bounces / branches), bounces]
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

/// A few samples say little of one pixel, so each borrows from its neighbours: from further off when
/// there were fewer, and for bounced light, which changes slowly and is found rarely.
fn smooth(pixels: &[PilotStats], width: usize, samples: u32) -> Vec<PilotStats> {
    let height = pixels.len() / width;
    let blur = |pixels: &[PilotStats], gap| blur_along(&blur_along(pixels, 1, width, gap), width, height, gap);
    let mut near = blur(pixels, 1);
    let far = blur(&blur(&near, 2), 4);
    let trust = Vec2::new(samples as f32 / (samples as f32 + 1.0), samples as f32 / (samples as f32 + 24.0));
    parallel::update(&mut near, |pixel, near| {
        near.variance = far[pixel].variance + (near.variance - far[pixel].variance) * trust
    });
    near
}

/// Five taps `gap` apart, along the axis that has `length` pixels `step` apart.
fn blur_along(pixels: &[PilotStats], step: usize, length: usize, gap: usize) -> Vec<PilotStats> {
    const WEIGHTS: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
    parallel::tabulate(pixels.len(), |index| {
        let place = (index as u32 / step as u32 % length as u32) as usize;
        WEIGHTS.iter().enumerate().fold(PilotStats::default(), |sum, (tap, weight)| {
            let other =
                pixels[index - place * step + (place + tap * gap).saturating_sub(2 * gap).min(length - 1) * step];
            PilotStats { variance: sum.variance + other.variance * weight, cost: sum.cost + other.cost * weight, ..sum }
        })
    })
}
