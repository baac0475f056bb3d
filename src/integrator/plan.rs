//! Shares a batch's work among the pixels' direct light, their bounces and the photons, so as to
//! leave the least variance (Neyman 1934).
//!
//! The shares come from a pilot whose samples are thrown away, so they bias neither the picture nor
//! its standard error. Everything keeps a floor of samples, in case the pilot missed something.

use super::camera::{self, Sweep};
use super::caustics::Caustics;
use super::draws::Palette;
use super::stage::Stage;
use super::tally::Pixel;
use crate::math::{hash, luminance};
use crate::scene::{Pass, shadow_ratio};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

/// With evenly spread samples, variance falls as their number to these powers: direct light, then bounces.
const CONVERGENCE: Vec2 = Vec2::new(1.35, 1.1);
/// A pixel gets between the batch's samples divided by these, and multiplied by the last.
const FLOORS: [u32; 2] = [8, 16];
const CEILING: u32 = 32;
/// The most paths that bounce from one sample.
const BRANCHES: u16 = 4;
/// A smaller batch is not worth a pilot.
const LEAST_PILOTED: u32 = 2;
/// Pixels that are looked at to fit the budget.
const SURVEY: usize = 4096;

pub struct Plan {
    /// The batch size for which the counts are made.
    spp: u32,
    /// Each pixel's samples, and how many paths bounce. Empty if all get `spp`.
    counts: Vec<[u16; 2]>,
    photons: u64,
    /// The photons' share of the work.
    pub photon_share: f64,
}

/// What the pilot found in one pixel, for its direct light and its bounces.
#[derive(Clone, Copy, Default)]
struct Finding {
    variance: Vec2,
    cost: Vec2,
}

impl Plan {
    pub fn new(stage: &Stage, caustics: Option<&Caustics>, seed: u64, spp: u32) -> Self {
        let pixels = stage.scene.sensor().pixel_count();
        if spp < LEAST_PILOTED {
            let photons = caustics.map_or(0, |_| u64::from(spp) * pixels as u64);
            return Self { spp, counts: Vec::new(), photons, photon_share: caustics.map_or(0.0, |_| 0.7) };
        }
        let samples = (spp / 4).clamp(2, 12);
        let (findings, unit) = pilot(stage, seed, samples);
        let findings = smooth(findings, stage.scene.sensor().width, samples);
        // What each pixel should get when a unit of work is worth a unit of variance.
        let wishes = |finding: &Finding| {
            let gain = CONVERGENCE * finding.variance / finding.cost.max(Vec2::splat(0.1));
            Vec2::new(gain.x.powf(1.0 / (1.0 + CONVERGENCE.x)), gain.y.powf(1.0 / (1.0 + CONVERGENCE.y)))
        };
        let survey: Vec<_> =
            findings.iter().step_by((pixels / SURVEY) | 1).map(|finding| (wishes(finding), finding.cost)).collect();
        let mean = |value: &dyn Fn(&(Vec2, Vec2)) -> f32| survey.iter().map(value).sum::<f32>() / survey.len() as f32;
        // From here on, work and photons are per pixel.
        let photon_cost = caustics.map_or(0.0, |caustics| caustics.cost);
        let photon_wish =
            caustics.map_or(0.0, |caustics| (caustics.variance / caustics.cost).sqrt() / unit / pixels as f32);
        let photons_at = |scale: f32| (photon_wish * scale.sqrt()).max(spp as f32 / FLOORS[1] as f32);
        let scales = |scale: f32| CONVERGENCE.map(|power| scale.powf(1.0 / (1.0 + power)));
        let camera_work = |scale: f32| {
            let scales = scales(scale);
            mean(&|&(wish, cost)| Vec2::from(round(wish * scales, spp).map(f32::from)).dot(cost))
        };
        let budget = spp as f32 * (mean(&|(_, cost)| cost.element_sum()) + photon_cost);
        let scale = largest_that(|scale| camera_work(scale) + photons_at(scale) * photon_cost <= budget);
        let (scales, photon_work) = (scales(scale), photons_at(scale) * photon_cost);
        Self {
            spp,
            counts: findings.par_iter().map(|finding| round(wishes(finding) * scales, spp)).collect(),
            photons: caustics.map_or(0, |_| (photons_at(scale) * pixels as f32) as u64),
            photon_share: f64::from(photon_work / (photon_work + camera_work(scale))),
        }
    }

    /// A pixel's samples in a batch of `spp`, and how many paths bounce.
    #[inline]
    pub fn counts(&self, pixel: usize, spp: u32) -> [u32; 2] {
        self.counts
            .get(pixel)
            .map_or([spp; 2], |counts| counts.map(|count| (u32::from(count) * spp).div_ceil(self.spp)))
    }

    pub fn photons(&self, spp: u32) -> u64 {
        self.photons * u64::from(spp) / u64::from(self.spp)
    }
}

/// The nearest powers of two within the limits, since those are what the sequence spreads best.
#[inline]
fn round(wish: Vec2, spp: u32) -> [u16; 2] {
    let [direct, bouncing] = [(wish.x, FLOORS[0]), (wish.y, FLOORS[1])].map(|(wish, floor)| {
        let count = ((wish * std::f32::consts::SQRT_2) as u32).clamp((spp / floor).max(1), CEILING * spp);
        1 << count.min(u16::MAX.into()).ilog2()
    });
    [direct.max(bouncing / BRANCHES), bouncing]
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

/// Renders `samples` single samples a pixel. It works in RGB, because the noise of one set of
/// wavelengths is gone after a few samples and would mislead. Variances are relative to the unit
/// that is returned too: the mean brightness, or the mean E₀.
fn pilot(stage: &Stage, seed: u64, samples: u32) -> (Vec<Finding>, f32) {
    let shadow = stage.options.pass == Pass::Shadow;
    let mut sums = vec![(Pixel::default(), Vec2::ZERO); stage.scene.sensor().pixel_count()];
    for sample in 0..samples {
        let sweep =
            Sweep { seed: hash([seed, sample.into()]), palette: Palette::Rgb, counts: &|_| [1, 1], report: &|_| true };
        let (pixels, _) = camera::render(stage, &sweep).unwrap_or_default();
        sums.par_iter_mut().zip(pixels).for_each(|((sum, squares), pixel)| {
            let light = if shadow { [shadow_ratio(pixel.light[0], pixel.unshadowed), Vec3::ZERO] } else { pixel.light };
            for (part, light) in light.into_iter().enumerate() {
                sum.light[part] += light;
                sum.work[part] += pixel.work[part];
                squares[part] += light.length_squared();
            }
            sum.unshadowed += pixel.unshadowed;
        });
    }
    let count = samples as f32;
    let brightness = |sum: &Pixel| luminance(if shadow { sum.unshadowed } else { sum.light[0] + sum.light[1] }) / count;
    let lit: Vec<f32> = sums
        .iter()
        .step_by((sums.len() / SURVEY) | 1)
        .map(|(sum, _)| brightness(sum))
        .filter(|&value| value > 0.0)
        .collect();
    let unit = if lit.is_empty() { 1.0 } else { lit.iter().sum::<f32>() / lit.len() as f32 };
    let findings = sums.par_iter().map(|(sum, squares)| {
        let (means, scale) =
            (Vec2::from(sum.light.map(|light| (light / count).length_squared())), if shadow { 1.0 } else { unit });
        let variance = (*squares - means * count).max(Vec2::ZERO) / (3.0 * (count - 1.0));
        // What the wavelengths add to a coloured pixel, and what keeps a picture without any noise evenly sampled.
        let chroma = (sum.light[0].max_element() - sum.light[0].min_element()) / (count * scale);
        let unseen = Vec2::new(1e-3 * chroma * chroma + 1e-7, 0.0);
        Finding { variance: variance / (scale * scale) + unseen, cost: Vec2::from(sum.work) / count }
    });
    (findings.collect(), unit)
}

/// A few samples say little of one pixel, so each borrows from its neighbours: from further off when
/// there were fewer, and for bounced light, which changes slowly and is found rarely.
fn smooth(findings: Vec<Finding>, width: usize, samples: u32) -> Vec<Finding> {
    let height = findings.len() / width;
    let blur = |findings: &[Finding], gap| blur_along(&blur_along(findings, 1, width, gap), width, height, gap);
    let near = blur(&findings, 1);
    let far = blur(&blur(&near, 2), 4);
    let trust = Vec2::new(samples as f32 / (samples as f32 + 1.0), samples as f32 / (samples as f32 + 24.0));
    let mixed = near
        .par_iter()
        .zip(far)
        .map(|(near, far)| Finding { variance: far.variance + (near.variance - far.variance) * trust, ..*near });
    mixed.collect()
}

/// Five taps `gap` apart, along the axis that has `length` pixels `step` apart.
fn blur_along(findings: &[Finding], step: usize, length: usize, gap: usize) -> Vec<Finding> {
    const WEIGHTS: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
    let blurred = (0..findings.len()).into_par_iter().map(|index| {
        let place = index / step % length;
        WEIGHTS.iter().enumerate().fold(Finding::default(), |sum, (tap, weight)| {
            let other =
                findings[index - place * step + (place + tap * gap).saturating_sub(2 * gap).min(length - 1) * step];
            Finding { variance: sum.variance + other.variance * weight, cost: sum.cost + other.cost * weight }
        })
    });
    blurred.collect()
}
