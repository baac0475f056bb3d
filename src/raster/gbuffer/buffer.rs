//! The G-buffer with each light's unshadowed irradiance. It is built once for a view and shared by all methods.

use super::bounds::ReceiverBounds;
use super::direct_light::{DirectLight, light_weight, pixel_color};
use super::sample::{GBufferSample, ShadingPoints};
use super::sample_pattern::SamplePattern;
use crate::camera::{Camera, Sensor};
use crate::geometry::Bounds;
use crate::math::luminance;
use crate::parallel;
use crate::raster::caster::MipCache;
use crate::scene::{Receiver, Scene};
use glam::Vec3;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

const MAX_SPP: usize = 64;
/// The limit on samples in the whole image, though each pixel gets at least one.
const MAX_SAMPLES: usize = 1 << 24;
/// Lights' irradiance is cached up to this many bytes. That of any others is recomputed for each method.
const CACHED_BYTES: usize = 1 << 27;
/// Lamps are culled by their range against runs of this many pixels.
pub const RUN: usize = 32;

/// The radiance of one pixel of the beauty pass, before shadows.
#[derive(Debug, Clone, Copy, Default)]
pub struct UnshadowedRadiance {
    /// From the lights.
    pub direct: Vec3,
    /// From the sky and from emission.
    pub ambient: Vec3,
    /// The part of `ambient` that the camera sees at its source.
    pub emitted: Vec3,
    /// The receiver's, times the transmittance of the layers in front of it.
    pub albedo: Vec3,
}

/// The receivers at a few samples of each pixel.
pub struct GBuffer {
    pub(in crate::raster) pattern: SamplePattern,
    /// In pixel order.
    pub(in crate::raster) samples: Vec<GBufferSample>,
    pub(in crate::raster) run_bounds: Vec<Bounds>,
    pub(in crate::raster) camera: Camera,
    sensor: Sensor,
    /// For each light, the luminance of its E₀ summed over the image.
    pub(in crate::raster) importance: Vec<f64>,
    cached_lights: Vec<OnceLock<Arc<DirectLight>>>,
    cached_bytes: AtomicUsize,
    /// Each pixel's unshadowed irradiance E₀.
    pub(in crate::raster) unshadowed: Vec<Vec3>,
    pub(in crate::raster) mip_cache: MipCache,
    pub(in crate::raster) radiance: OnceLock<Vec<UnshadowedRadiance>>,
    fixed: OnceLock<Box<Self>>,
}

impl GBuffer {
    pub const DEFAULT_SPP: u32 = 4;

    /// Traces the camera rays. `spp` is rounded down to a power of two, and capped to bound memory.
    pub fn new(scene: &Scene, spp: u32, seed: u64) -> Self {
        let affordable = MAX_SPP.min(MAX_SAMPLES / scene.sensor().pixel_count());
        Self::with_pattern(scene, SamplePattern::new(affordable.min(spp as usize), seed))
    }

    /// The same view of `scene`, sampled at the places where a live engine is.
    pub fn with_fixed_pattern(&self, scene: &Scene) -> &Self {
        self.fixed.get_or_init(|| Self::with_pattern(&scene.with_camera(self.camera), self.pattern.fixed()).into())
    }

    fn with_pattern(scene: &Scene, pattern: SamplePattern) -> Self {
        let (sensor, pixels) = (scene.sensor(), scene.sensor().pixel_count());
        let sample = |receiver: Option<Receiver>| receiver.map_or(GBufferSample::MISS, GBufferSample::new);
        let samples = pattern.map_rays(sensor, |rays| scene.receivers(rays, |_, _| {}).map(sample));
        let run_bounds = parallel::tabulate(pixels.div_ceil(RUN), |run| {
            let own = samples[run * RUN * pattern.count..].iter().take(RUN * pattern.count);
            Bounds::of(own.filter(|sample| sample.object().is_some()).map(|sample| sample.position))
        });
        let mut gbuffer = Self {
            pattern,
            samples,
            run_bounds,
            camera: *scene.camera(),
            sensor: *sensor,
            importance: Vec::new(),
            cached_lights: vec![OnceLock::new(); scene.emitters().len()],
            cached_bytes: AtomicUsize::new(0),
            unshadowed: Vec::new(),
            mip_cache: MipCache::default(),
            radiance: OnceLock::new(),
            fixed: OnceLock::new(),
        };
        (gbuffer.unshadowed, gbuffer.importance) = gbuffer.sum_lights(scene);
        gbuffer
    }

    /// E₀ in each pixel, and each light's importance.
    fn sum_lights(&self, scene: &Scene) -> (Vec<Vec3>, Vec<f64>) {
        const JOBS: usize = 128;
        let (spp, runs, emitters) = (self.pattern.count, self.run_bounds.len().div_ceil(JOBS), scene.emitters());
        let mut unshadowed = vec![Vec3::ZERO; self.sensor.pixel_count()];
        let parts = parallel::map(unshadowed.chunks_mut(runs * RUN).enumerate(), |(job, pixels)| {
            let (mut importance, mut weights) = (vec![0.0; emitters.len()], vec![0.0; spp]);
            for (run, pixels) in (job * runs..).zip(pixels.chunks_mut(RUN)) {
                for (light, emitter) in emitters.iter().enumerate().filter(|it| it.1.may_reach(&self.run_bounds[run])) {
                    for (sum, samples) in pixels.iter_mut().zip(self.samples[run * RUN * spp..].chunks(spp)) {
                        (0..spp).for_each(|index| weights[index] = light_weight(emitter, &samples[index], index, spp));
                        let irradiance = pixel_color(emitter, samples, &weights) * weights.iter().sum::<f32>();
                        *sum += irradiance;
                        importance[light] += f64::from(luminance(irradiance));
                    }
                }
            }
            importance
        });
        (unshadowed, (0..emitters.len()).map(|light| parts.iter().map(|part| part[light]).sum()).collect())
    }

    /// The samples per pixel, after rounding and capping.
    pub fn spp(&self) -> u32 {
        self.pattern.count as u32
    }

    /// Where in its pixel each sample is on average, from the centre, with y down.
    pub fn sample_offsets(&self) -> Vec<[f32; 2]> {
        self.pattern.offsets()
    }

    /// Whether the light with this index reaches any receiver.
    pub fn is_lit_by(&self, light: usize) -> bool {
        self.importance[light] > 0.0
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

    /// Whether `pixel` shows the same object as in `other`, which has the same camera.
    pub fn shares_receiver(&self, other: &Self, pixel: usize) -> bool {
        self.samples[pixel * self.pattern.count].object() == other.samples[pixel * other.pattern.count].object()
    }

    /// Whether all the receivers of `pixel` are in the frame of `sensor`.
    pub fn is_in_frame(&self, pixel: usize, sensor: &Sensor) -> bool {
        let samples = &self.samples[pixel * self.pattern.count..][..self.pattern.count];
        samples.iter().all(|sample| sample.object().is_none() || sensor.project(sample.position).is_some())
    }

    pub(in crate::raster) fn shading_points<'a>(&'a self, light: &'a DirectLight) -> ShadingPoints<'a> {
        let (samples, subset) = match &light.reach {
            Some((pixels, samples)) => {
                (samples, Some((&pixels[..], pixels.len() as f32 / self.unshadowed.len() as f32)))
            }
            None => (&self.samples, None),
        };
        ShadingPoints { samples, weights: &light.weights, per_pixel: self.pattern.count, subset }
    }

    pub(in crate::raster) fn direct_light(&self, scene: &Scene, light: usize) -> Arc<DirectLight> {
        if let Some(cached) = self.cached_lights[light].get() {
            return cached.clone();
        }
        let (emitter, spp) = (&scene.emitters()[light], self.pattern.count);
        let reach = emitter.range.is_finite().then(|| {
            let (mut pixels, mut samples) = (Vec::new(), Vec::new());
            for run in (0..self.run_bounds.len()).filter(|&run| emitter.may_reach(&self.run_bounds[run])) {
                let own = run * RUN..self.unshadowed.len().min((run + 1) * RUN);
                samples.extend_from_slice(&self.samples[own.start * spp..own.end * spp]);
                pixels.extend(own.start as u32..own.end as u32);
            }
            (pixels, samples)
        });
        let samples = reach.as_ref().map_or(&self.samples, |reach| &reach.1);
        let weight = |index| light_weight(emitter, &samples[index], self.pattern.index_in_pixel(index), spp);
        let weights = parallel::tabulate(samples.len(), weight);
        let lit = |index: usize| (weights[index] > 0.0).then(|| samples[index].position);
        let bounds = ReceiverBounds::of(weights.len(), lit, emitter, &self.sensor);
        let direct = Arc::new(DirectLight { weights, bounds, reach });
        let fits = |bytes: usize| Some(bytes + direct.bytes()).filter(|&bytes| bytes <= CACHED_BYTES);
        if self.cached_bytes.fetch_update(Relaxed, Relaxed, fits).is_ok() {
            self.cached_lights[light].get_or_init(|| direct.clone());
        }
        direct
    }
}

/// What one camera's shadow maps are fitted to: the receiver bounds of each light.
#[derive(Clone)]
pub struct FitBounds {
    bounds: Vec<ReceiverBounds>,
    pub(in crate::raster) importance: Vec<f64>,
}

impl FitBounds {
    pub fn new(scene: &Scene, spp: u32, seed: u64) -> Self {
        Self::of(scene, &GBuffer::new(scene, spp, seed))
    }

    pub fn of(scene: &Scene, gbuffer: &GBuffer) -> Self {
        let bounds = (0..scene.emitters().len()).map(|light| gbuffer.direct_light(scene, light).bounds).collect();
        Self { bounds, importance: gbuffer.importance.clone() }
    }

    pub(in crate::raster) fn of_light(&self, light: usize) -> &ReceiverBounds {
        &self.bounds[light]
    }
}
