//! An edge-avoiding à-trous filter (Dammertz et al. 2010), guided by variance as in SVGF (Schied et al. 2017).
//! It smooths ambient light for display. No reference, and nothing that is scored, goes through it.

use super::beauty::cached_radiance;
use super::gbuffer::{GBuffer, GBufferSample};
use crate::images::Image;
use crate::math::{luminance, mean};
use crate::parallel;
use crate::scene::Scene;
use glam::Vec3;

/// The distance between the taps of each 3×3 pass. The last fills in the pattern that the wide ones leave.
const STRIDES: [isize; 6] = [1, 2, 4, 8, 16, 1];
/// Pixels that differ by more standard errors than this are not mixed.
const MOST_SIGMAS: f32 = 5.0;
/// Gloss and haze give light to a pixel however black its albedo.
const LEAST_ALBEDO: f32 = 0.03;
/// In foliage no neighbour lies in a pixel's plane, so every tap keeps this weight.
const LEAST_WEIGHT: f32 = 0.01;

/// The usual guides of a denoiser, averaged over each pixel. The normal is in world space; both are 0 in the sky.
pub fn albedo_and_normal(scene: &Scene, gbuffer: &GBuffer) -> [Vec<Vec3>; 2] {
    let albedo = cached_radiance(scene, gbuffer).iter().map(|pixel| pixel.albedo.saturate());
    [albedo.collect(), gbuffer.samples.chunks(gbuffer.pattern.count).map(mean_normal).collect()]
}

fn mean_normal(samples: &[GBufferSample]) -> Vec3 {
    samples.iter().map(GBufferSample::shading_normal).sum::<Vec3>() / samples.len() as f32
}

/// The receiver of a pixel.
struct Surface {
    position: Vec3,
    plane_normal: Vec3,
    shading_normal: Vec3,
}

/// Radiance and albedo are filtered alike, and only their ratio is kept, so textures stay sharp.
#[derive(Clone, Copy, Default)]
struct Estimate {
    radiance: Vec3,
    albedo: Vec3,
    /// The luminance of that ratio, and its variance.
    level: f32,
    variance: f32,
}

/// The pixels of `noisy`, an image of `spp` samples of the view in `gbuffer`, smoothed as far as their standard errors call for.
pub fn denoise(scene: &Scene, noisy: &Image, spp: u32, gbuffer: &GBuffer) -> Vec<Vec3> {
    let (albedos, count) = (demodulation(scene, noisy, gbuffer), gbuffer.pattern.count);
    let surfaces = parallel::tabulate(albedos.len(), |pixel| Surface::of(&gbuffer.samples[pixel * count..][..count]));
    let mut estimates = parallel::tabulate(albedos.len(), |pixel| {
        let (radiance, albedo) = (noisy.rgb[pixel], albedos[pixel]);
        // A few samples may agree by chance, so the error is taken to be at least one sample's share.
        let error = noisy.stderr.as_ref().map_or(Vec3::ZERO, |stderr| stderr[pixel]).max(radiance / spp as f32);
        Estimate::new(radiance, albedo, (luminance(error) / luminance(albedo)).powi(2))
    });
    for stride in STRIDES {
        estimates = parallel::tabulate(albedos.len(), |pixel| filtered(&estimates, &surfaces, noisy, pixel, stride));
    }
    let remodulated = |(it, albedo): (&Estimate, Vec3)| (it.radiance / it.albedo * albedo).max(Vec3::ZERO);
    estimates.iter().zip(albedos).map(remodulated).collect()
}

/// Each pixel's albedo. The sky and emitters count as the albedo that would be as bright under the mean light.
fn demodulation(scene: &Scene, noisy: &Image, gbuffer: &GBuffer) -> Vec<Vec3> {
    let pixels = cached_radiance(scene, gbuffer);
    let reflected = pixels.iter().zip(&noisy.rgb).filter(|(pixel, _)| pixel.emitted == Vec3::ZERO);
    let light =
        mean(reflected.map(|(pixel, rgb)| f64::from(luminance(*rgb) / (luminance(pixel.albedo) + LEAST_ALBEDO))));
    let light = (light as f32).max(1e-6);
    pixels.iter().map(|pixel| (pixel.albedo + pixel.emitted / light).max(Vec3::ZERO) + LEAST_ALBEDO).collect()
}

fn filtered(
    estimates: &[Estimate],
    surfaces: &[Option<Surface>],
    image: &Image,
    pixel: usize,
    stride: isize,
) -> Estimate {
    let (own, mut sum, mut total) = (&estimates[pixel], Estimate::default(), 0.0);
    let taps = |at: usize, side: usize| {
        [(-stride, 1.0), (0, 2.0), (stride, 1.0)]
            .map(|(offset, weight)| at.checked_add_signed(offset).filter(|&at| at < side).map(|at| (at, weight)))
    };
    let columns = taps(pixel % image.width, image.width);
    for (y, row_weight) in taps(pixel / image.width, image.height).into_iter().flatten() {
        for (x, column_weight) in columns.into_iter().flatten() {
            let (other, surface) = (&estimates[y * image.width + x], &surfaces[y * image.width + x]);
            let geometry = match (&surfaces[pixel], surface) {
                (Some(own), Some(other)) => own.likeness(other).max(LEAST_WEIGHT),
                (own, other) => f32::from(own.is_none() && other.is_none()),
            };
            let weight = row_weight * column_weight * geometry * own.likeness(other);
            sum.radiance += other.radiance * weight;
            sum.albedo += other.albedo * weight;
            sum.variance += other.variance * weight * weight;
            total += weight;
        }
    }
    Estimate::new(sum.radiance / total, sum.albedo / total, sum.variance / (total * total))
}

impl Surface {
    fn of(samples: &[GBufferSample]) -> Option<Self> {
        let first = samples.iter().find(|sample| sample.object().is_some())?;
        let shading_normal = mean_normal(samples).normalize_or_zero();
        Some(Self { position: first.position, plane_normal: first.geometric_normal(), shading_normal })
    }

    /// 1 if `other` lies in its plane and faces the same way.
    fn likeness(&self, other: &Self) -> f32 {
        let offset = other.position - self.position;
        let sine_squared = offset.dot(self.plane_normal).powi(2) / (offset.length_squared() + f32::MIN_POSITIVE);
        (1.0 - 4.0 * sine_squared).max(0.0) * self.shading_normal.dot(other.shading_normal).max(0.0).powi(8)
    }
}

impl Estimate {
    fn new(radiance: Vec3, albedo: Vec3, variance: f32) -> Self {
        Self { radiance, albedo, level: luminance(radiance) / luminance(albedo), variance }
    }

    /// Both variances count, so that a firefly spreads to its neighbours and its energy is kept.
    fn likeness(&self, other: &Self) -> f32 {
        let limit = MOST_SIGMAS * MOST_SIGMAS * (self.variance + other.variance) + f32::MIN_POSITIVE;
        (1.0 - (self.level - other.level).powi(2) / limit).max(0.0).powi(2)
    }
}
