//! What a pilot measures in each pixel: the variance and the cost of its direct light and of its bounces.

use super::camera::PixelSums;
use crate::math::luminance;
use crate::parallel;
use crate::scene::shadow_ratio;
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

/// What a pixel beside the edge of E₀ is taken to add to the variance of the shadow pass.
const SLIVER_VARIANCE: f32 = 0.1;

#[derive(Clone, Copy, Default)]
pub struct PilotStats {
    /// Of its direct light, of its bounces, and of the part of those that is not reusable; and the bounces' squared mean.
    variance: Vec4,
    /// Of the first two; and the primary vertices of a sample.
    cost: Vec3,
    /// Of the pixel, or of its E₀.
    brightness: f32,
    /// The spread of its direct light over the channels.
    chroma: f32,
}

/// What path reuse was found to do.
#[derive(Debug, Clone, Copy)]
pub struct ReuseStats {
    /// The share of the reusable variance that remains.
    variance: f32,
    /// The work for each primary vertex.
    cost: f32,
}

/// The mean of `value` over independent `samples`, and the mean of its channels' variances.
fn moments(samples: &[PixelSums], value: &dyn Fn(&PixelSums) -> Vec3) -> (Vec3, f32) {
    let count = samples.len().max(1) as f32;
    let mean = samples.iter().map(value).sum::<Vec3>() / count;
    (mean, samples.iter().map(|sums| value(sums).distance_squared(mean)).sum::<f32>() / (3.0 * (count - 1.0).max(1.0)))
}

impl ReuseStats {
    /// One pixel's terms for [`Self::new`]. If photons are traced, less is reusable than [`PilotStats`] counts.
    pub fn terms(samples: &[PixelSums], has_photons: bool) -> [Vec2; 2] {
        let variance = |reusable: fn(&PixelSums) -> Vec3| moments(samples, &|sums| sums.light[1] + reusable(sums)).1;
        let variances = Vec2::new(variance(|sums| sums.received), variance(|sums| sums.reusable));
        [
            variances - if has_photons { 0.0 } else { variance(|_| Vec3::ZERO) },
            samples.iter().map(|sums| Vec2::new(sums.reuse_work, sums.primaries)).sum(),
        ]
    }

    /// From a trial in which at most this many pixels shared their paths. `None` if nothing was reusable.
    pub fn new(pixels: &[[Vec2; 2]], sharers: usize) -> Option<Self> {
        let [variances, costs] = [0, 1].map(|term| pixels.iter().map(|pixel| pixel[term]).sum::<Vec2>());
        let variance = (variances.x / variances.y).max(1.0 / sharers as f32);
        (variances.y > 0.0).then(|| Self { variance, cost: costs.x / costs.y })
    }
}

impl PilotStats {
    /// From a pixel's independent `samples`.
    pub fn new(samples: &[PixelSums], is_beauty: bool) -> Self {
        let direct = moments(samples, &|sums| match is_beauty {
            true => sums.light[0],
            false => shadow_ratio(sums.light[0], sums.unshadowed),
        });
        let indirect = moments(samples, &|sums| sums.light[1] + sums.reusable);
        let unreusable = moments(samples, &|sums| sums.light[1]);
        let cost = samples.iter().map(|sums| Vec2::from(sums.work).extend(sums.primaries)).sum::<Vec3>();
        let mean = if is_beauty { direct.0 + indirect.0 } else { moments(samples, &|sums| sums.unshadowed).0 };
        Self {
            variance: Vec4::new(direct.1, indirect.1, unreusable.1, indirect.0.length_squared() / 3.0),
            cost: cost / samples.len().max(1) as f32,
            brightness: luminance(mean),
            chroma: direct.0.max_element() - direct.0.min_element(),
        }
    }

    /// The variance and the cost of one sample of its direct light and of its bounces, with `reuse` if there is any.
    #[inline]
    pub fn variance_and_cost(&self, reuse: Option<ReuseStats>) -> (Vec2, Vec2) {
        let (variance, cost) = (self.variance.xy(), self.cost.xy());
        let Some(reuse) = reuse else { return (variance, cost) };
        let reusable = (variance.y - self.variance.z).max(0.0);
        (variance - Vec2::Y * reusable * (1.0 - reuse.variance), cost + Vec2::Y * self.cost.z * reuse.cost)
    }

    /// What skipping its bounces at random adds to their variance.
    pub fn squared_mean(&self) -> f32 {
        self.variance.w
    }

    /// The mean over the pixels that have any.
    pub fn mean_brightness(pixels: &[Self]) -> f32 {
        let lit = || pixels.iter().map(|pixel| f64::from(pixel.brightness)).filter(|&brightness| brightness > 0.0);
        (lit().sum::<f64>() / lit().count().max(1) as f64) as f32
    }

    /// Makes each pixel's variance relative to `brightness`, and steadies it with its neighbours'.
    pub fn normalize(pixels: &mut Vec<Self>, (width, samples): (usize, u32), brightness: f32, is_beauty: bool) {
        let scale = Vec4::splat(brightness).with_x(if is_beauty { brightness } else { 1.0 }).recip();
        let is_lit = parallel::tabulate(pixels.len(), |pixel| pixels[pixel].brightness > 0.0);
        parallel::update(pixels, |index, pixel| {
            // What wavelength sampling adds to a coloured pixel, and what keeps an image without noise evenly sampled.
            let unseen = Vec4::X * (1e-3 * (pixel.chroma * scale.x).powi(2) + 1e-7);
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
        let total = pixels.iter().map(|pixel| f64::from(pixel.variance.x + pixel.variance.y)).sum::<f64>();
        (total / pixels.len() as f64) as f32
    }
}

/// A few samples say little of one pixel, so each borrows from its neighbours: from further off when
/// there were fewer, and for bounced light, which changes slowly and is found rarely.
fn smooth(pixels: &[PilotStats], width: usize, samples: u32) -> Vec<PilotStats> {
    let height = pixels.len() / width;
    let blur = |pixels: &[PilotStats], gap| blur_along(&blur_along(pixels, 1, width, gap), width, height, gap);
    let mut near = blur(pixels, 1);
    let far = blur(&blur(&near, 2), 4);
    let trust = samples as f32 / (samples as f32 + Vec4::new(1.0, 24.0, 24.0, 24.0));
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
