//! The G-buffer with each light's unshadowed irradiance. It is built once for a view and shared by all methods.

use super::bounds::ReceiverBounds;
use super::sample::{GBufferSample, ShadingPoints};
use super::sample_pattern::SamplePattern;
use crate::light::EmitterShape;
use crate::math::luminance;
use crate::parallel;
use crate::raster::caster::MipCache;
use crate::raster::noise::lattice;
use crate::scene::{Receiver, Scene};
use glam::{Vec2, Vec3};
use std::borrow::Cow;
use std::sync::OnceLock;

const MAX_SPP: usize = 64;
/// The limit on samples in the whole image, though each pixel gets at least one.
const MAX_SAMPLES: usize = 1 << 24;
/// The irradiance of this many lights is cached. That of any others is recomputed for each method.
const CACHED_LIGHTS: usize = 4;
/// The points on an area light over which each sample's irradiance is averaged.
const AREA_LIGHT_SAMPLES: usize = 4;

/// One light's unshadowed irradiance on the G-buffer.
#[derive(Clone)]
pub struct DirectLight {
    /// Each sample's contribution to its pixel's irradiance, divided by the light's colour.
    pub weights: Vec<f32>,
    pub bounds: ReceiverBounds,
}

/// The radiance of one pixel of the beauty pass, before shadows.
#[derive(Debug, Clone, Copy, Default)]
pub struct UnshadowedRadiance {
    /// From the lights.
    pub direct: Vec3,
    /// From the sky and from emission.
    pub ambient: Vec3,
}

/// The receivers at a few samples of each pixel.
pub struct GBuffer {
    pub(in crate::raster) pattern: SamplePattern,
    /// In pixel order.
    pub(in crate::raster) samples: Vec<GBufferSample>,
    cached_lights: Vec<DirectLight>,
    /// Each pixel's unshadowed irradiance E₀.
    pub(in crate::raster) unshadowed: Vec<Vec3>,
    pub(in crate::raster) mip_cache: MipCache,
    pub(in crate::raster) radiance: OnceLock<Vec<UnshadowedRadiance>>,
}

impl GBuffer {
    pub const DEFAULT_SPP: u32 = 4;

    /// Traces the camera rays. `spp` is rounded down to a power of two, and capped to bound memory.
    pub fn new(scene: &Scene, spp: u32, seed: u64) -> Self {
        let (sensor, pixels) = (scene.sensor(), scene.sensor().pixel_count());
        let pattern = SamplePattern::new((spp as usize).min(MAX_SPP).min(MAX_SAMPLES / pixels), seed);
        let sample = |receiver: Option<Receiver>| receiver.map_or(GBufferSample::MISS, GBufferSample::new);
        let samples = pattern.map_rays(sensor, |rays| scene.receivers(rays, |_, _| {}).map(sample));
        let (cached_lights, unshadowed, mip_cache, radiance) = Default::default();
        let mut gbuffer = Self { pattern, samples, cached_lights, unshadowed, mip_cache, radiance };
        let mut unshadowed = vec![Vec3::ZERO; pixels];
        for (light, emitter) in scene.emitters().iter().enumerate() {
            let direct = gbuffer.direct_light(scene, light).into_owned();
            let points = gbuffer.shading_points(&direct);
            parallel::update(&mut unshadowed, |pixel, sum| {
                *sum += emitter.rgb * points.pixel(pixel).1.iter().sum::<f32>()
            });
            gbuffer.cached_lights.extend((light < CACHED_LIGHTS).then_some(direct));
        }
        Self { unshadowed, ..gbuffer }
    }

    /// The samples per pixel, after rounding and capping.
    pub fn spp(&self) -> u32 {
        self.pattern.count as u32
    }

    /// The luminance of E₀ in each pixel.
    pub fn weights(&self) -> Vec<f32> {
        self.unshadowed.iter().map(|&irradiance| luminance(irradiance).max(0.0)).collect()
    }

    /// For each pixel, the fraction of its samples that lie on an object that `selected` accepts.
    pub fn coverage(&self, selected: impl Fn(usize) -> bool + Sync) -> Vec<f32> {
        let spp = self.pattern.count;
        parallel::tabulate(self.unshadowed.len(), |pixel| {
            let objects = self.samples[pixel * spp..][..spp].iter().filter_map(GBufferSample::object);
            objects.filter(|&object| selected(object)).count() as f32 / spp as f32
        })
    }

    pub(in crate::raster) fn shading_points<'a>(&'a self, light: &'a DirectLight) -> ShadingPoints<'a> {
        ShadingPoints { samples: &self.samples, weights: &light.weights, per_pixel: self.pattern.count }
    }

    pub(in crate::raster) fn direct_light(&self, scene: &Scene, light: usize) -> Cow<'_, DirectLight> {
        if let Some(cached) = self.cached_lights.get(light) {
            return Cow::Borrowed(cached);
        }
        let weights = parallel::tabulate(self.samples.len(), |index| self.light_weight(scene, light, index));
        let lit = |index: usize| (weights[index] > 0.0).then(|| self.samples[index].position);
        let bounds = ReceiverBounds::of(weights.len(), lit, &scene.emitters()[light], scene.sensor());
        Cow::Owned(DirectLight { weights, bounds })
    }

    /// One of [`DirectLight::weights`].
    #[inline]
    pub(in crate::raster) fn light_weight(&self, scene: &Scene, light: usize, index: usize) -> f32 {
        if let Some(cached) = self.cached_lights.get(light) {
            return cached.weights[index];
        }
        let (emitter, sample, spp) = (&scene.emitters()[light], &self.samples[index], self.pattern.count);
        if sample.object().is_none() {
            return 0.0;
        }
        let points = match emitter.shape {
            EmitterShape::Sun { sine, .. } if sine < 0.05 => 1,
            EmitterShape::Sphere { radius: 0.0, .. } => 1,
            _ => AREA_LIGHT_SAMPLES,
        };
        let in_pixel = self.pattern.index_in_pixel(index);
        let random = |point| lattice(point * spp + in_pixel, points * spp, Vec2::splat(0.5));
        let incident = (0..points).filter_map(|point| emitter.sample_li(sample.position, random(point)));
        let cosine = |to_light: Vec3| to_light.dot(sample.shading_normal()).max(0.0);
        let sum: f32 = incident.map(|light| light.weight * cosine(light.to_light)).sum();
        if sum.is_finite() { sum / (points * spp) as f32 } else { 0.0 }
    }
}

/// What one camera's shadow maps are fitted to: the receiver bounds of each light.
pub struct FitBounds(Vec<ReceiverBounds>);

impl FitBounds {
    pub fn new(scene: &Scene, spp: u32, seed: u64) -> Self {
        let gbuffer = GBuffer::new(scene, spp, seed);
        Self((0..scene.emitters().len()).map(|light| gbuffer.direct_light(scene, light).bounds).collect())
    }

    pub(in crate::raster) fn of_light(&self, light: usize) -> &ReceiverBounds {
        &self.0[light]
    }
}
