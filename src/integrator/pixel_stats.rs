//! What a pilot measures in each pixel: the variance and the cost of its direct light and of its bounces.

use super::camera::PixelSums;
use crate::math::luminance;
use crate::parallel;
use crate::scene::shadow_ratio;
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

/// Keeps an image without noise evenly sampled.
const EVEN_VARIANCE: f32 = 1e-7;
/// Where E₀ ends, a sliver of lit receiver sets a whole pixel's ratio, if any sample finds it. A pilot seldom sees that.
const SLIVER_VARIANCE: f32 = 0.02;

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
    /// In the shadow pass: the part of its direct light's variance, and of its cost, that is the light sample's.
    light_sample: Vec2,
    /// Whether the pilot found E₀ on all of its samples.
    is_lit_throughout: bool,
    /// Whether the pilot found no E₀ somewhere in it or in a pixel beside it.
    pub may_hold_sliver: bool,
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
fn moments<T>(samples: &[T], value: &dyn Fn(&T) -> Vec3) -> (Vec3, f32) {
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
    /// From a pixel's independent `samples` of the beauty pass.
    pub fn of_radiance(samples: &[PixelSums]) -> Self {
        let direct = moments(samples, &|sums| sums.light[0]);
        let indirect = moments(samples, &|sums| sums.light[1] + sums.reusable);
        let unreusable = moments(samples, &|sums| sums.light[1]);
        let cost = samples.iter().map(|sums| Vec2::from(sums.work).extend(sums.primaries)).sum::<Vec3>();
        Self {
            variance: Vec4::new(direct.1, indirect.1, unreusable.1, indirect.0.length_squared() / 3.0),
            cost: cost / samples.len().max(1) as f32,
            brightness: luminance(direct.0 + indirect.0),
            chroma: direct.0.max_element() - direct.0.min_element(),
            ..Self::default()
        }
    }

    /// The same for the shadow pass, where each sample is followed by a second light sample at its receiver.
    pub fn of_irradiance(sums: &[PixelSums]) -> Self {
        let (samples, count) = (sums.as_chunks::<2>().0, (sums.len() / 2).max(1) as f32);
        let unshadowed = moments(sums, &|sums| sums.unshadowed).0;
        let (ratio, brightness) =
            (shadow_ratio(moments(sums, &|sums| sums.light[0]).0, unshadowed), luminance(unshadowed));
        // A ratio estimator has the variance of its residuals.
        let residual = |sums: &PixelSums| {
            let weight = luminance(sums.unshadowed) / brightness.max(f32::MIN_POSITIVE);
            (shadow_ratio(sums.light[0], sums.unshadowed) - ratio) * weight
        };
        let between = moments(samples, &|[first, second]| residual(first).midpoint(residual(second))).1;
        let within = |[first, second]: &[PixelSums; 2]| {
            Vec2::new(residual(first).distance_squared(residual(second)) / 6.0, second.work[0])
        };
        let light_sample = samples.iter().map(within).sum::<Vec2>() / count;
        let indirect = moments(samples, &|[first, _]| first.light[1]);
        Self {
            variance: Vec4::new(between + light_sample.x / 2.0, indirect.1, 0.0, indirect.0.length_squared() / 3.0),
            cost: (samples.iter().map(|[first, _]| Vec2::from(first.work)).sum::<Vec2>() / count).extend(0.0),
            brightness,
            chroma: ratio.max_element() - ratio.min_element(),
            light_sample,
            is_lit_throughout: sums.iter().all(|sums| luminance(sums.unshadowed) > 0.0),
            may_hold_sliver: false,
        }
    }

    /// The light sample's shares of the direct light's variance and of its cost.
    #[inline]
    pub fn light_sample_shares(&self) -> Vec2 {
        (self.light_sample / Vec2::new(self.variance.x, self.cost.x).max(Vec2::splat(1e-12))).min(Vec2::ONE)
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
    pub fn normalize(pixels: &mut [Self], (width, samples): (usize, u32), brightness: f32, is_beauty: bool) {
        let scale = Vec4::splat(brightness).with_x(if is_beauty { brightness } else { 1.0 }).recip();
        let lit = parallel::tabulate(pixels.len(), |pixel| {
            u8::from(pixels[pixel].brightness > 0.0) + u8::from(pixels[pixel].is_lit_throughout)
        });
        parallel::update(pixels, |index, pixel| {
            // What wavelength sampling adds to a coloured pixel.
            let unseen = 1e-3 * (pixel.chroma * scale.x).powi(2);
            pixel.variance = pixel.variance * scale * scale + Vec4::X * unseen;
            if !is_beauty {
                let columns = (index % width).saturating_sub(1)..width.min(index % width + 2);
                let rows = (index / width).saturating_sub(1)..(lit.len() / width).min(index / width + 2);
                let (mut least, mut most) = (2, 0);
                for row in rows {
                    for &other in &lit[row * width..][columns.clone()] {
                        (least, most) = (other.min(least), other.max(most));
                    }
                }
                pixel.weigh_by_irradiance(brightness, most > 0, least == 2);
            }
            pixel.variance.x += EVEN_VARIANCE;
        });
        smooth(pixels, width, samples);
    }

    /// An error in E / E₀ shows as much as the light that it scales. The flags are of the 3×3 pixels around.
    fn weigh_by_irradiance(&mut self, mean: f32, any_lit: bool, all_lit: bool) {
        let weight = (self.brightness / mean).clamp(0.3, 4.0).powi(2);
        self.variance.x *= weight;
        self.light_sample.x *= weight;
        self.may_hold_sliver = !all_lit;
        if !any_lit {
            // Where E₀ is 0 the pixel is 1, whatever arrives.
            self.variance = Vec4::ZERO;
        } else if !all_lit {
            self.variance.x += SLIVER_VARIANCE;
        }
    }

    pub fn mean_variance(pixels: &[Self]) -> f32 {
        let total = pixels.iter().map(|pixel| f64::from(pixel.variance.x + pixel.variance.y)).sum::<f64>();
        (total / pixels.len() as f64) as f32
    }
}

/// A few samples say little of one pixel, so each borrows from its neighbours: from further off when
/// there were fewer, and for bounced light, which changes slowly and is found rarely.
fn smooth(pixels: &mut [PilotStats], width: usize, samples: u32) {
    let height = pixels.len() / width;
    let blur = |mut plane: Vec<Vec4>, gap| {
        plane = blur_along(&plane, 1, width, gap);
        blur_along(&plane, width, height, gap)
    };
    let near = |pixels: &[PilotStats], of: fn(&PilotStats) -> Vec4| {
        blur(parallel::tabulate(pixels.len(), |pixel| of(&pixels[pixel])), 1)
    };
    let steadied = |near: Vec<Vec4>, prior_samples: Vec4| {
        let (mut far, trust) = (blur(blur(near.clone(), 2), 4), samples as f32 / (samples as f32 + prior_samples));
        parallel::update(&mut far, |pixel, far| *far += (near[pixel] - *far) * trust);
        far
    };
    let plane = steadied(near(pixels, |pixel| pixel.variance), Vec4::new(1.0, 24.0, 24.0, 24.0));
    parallel::update(pixels, move |index, pixel| pixel.variance = plane[index]);
    let plane = near(pixels, |pixel| pixel.cost.extend(pixel.light_sample.y));
    parallel::update(pixels, move |index, pixel| {
        (pixel.cost, pixel.light_sample.y) = (plane[index].xyz(), plane[index].w)
    });
    if pixels.iter().any(|pixel| pixel.light_sample.x > 0.0) {
        let plane = steadied(near(pixels, |pixel| Vec4::X * pixel.light_sample.x), Vec4::ONE);
        parallel::update(pixels, move |index, pixel| pixel.light_sample.x = plane[index].x);
    }
}

/// Five taps `gap` apart, along the axis that has `length` pixels `step` apart.
fn blur_along(plane: &[Vec4], step: usize, length: usize, gap: usize) -> Vec<Vec4> {
    const WEIGHTS: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
    parallel::tabulate(plane.len(), |index| {
        let place = (index as u32 / step as u32 % length as u32) as usize;
        WEIGHTS.iter().enumerate().fold(Vec4::ZERO, |sum, (tap, weight)| {
            sum + plane[index - place * step + (place + tap * gap).saturating_sub(2 * gap).min(length - 1) * step]
                * weight
        })
    })
}
