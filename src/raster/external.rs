//! A technique from outside the crate, and what it is given of a frame.

use super::caster::MipCache;
use super::cost::Cost;
use super::gbuffer::{FitBounds, GBuffer, GBufferPlanes, GBufferSample, SamplePattern, light_weight};
use super::render::resolve;
use super::settings::PipelineSettings;
use super::spec::MethodSpec;
use super::technique::{LightMaps, RasterContext, RayQuery};
use crate::camera::Camera;
use crate::error::{Error, Result};
use crate::geometry::Ray;
use crate::images::Image;
use crate::light::{Emitter, EmitterShape};
use crate::parallel;
use crate::progress::Progress;
use crate::scene::Scene;
use glam::{Vec3, Vec4};
use std::fmt;
use std::sync::Arc;

/// Gives the RGB visibility of one light, by its index, at each of a frame's samples.
pub type VisibilityFn = dyn Fn(&Arc<FrameInputs>, usize) -> Result<Vec<Vec3>> + Send + Sync;

pub struct ExternalMethod {
    pub name: String,
    /// As its author states it.
    pub cost: Option<Cost>,
    pub visibility: Box<VisibilityFn>,
}

impl fmt::Debug for ExternalMethod {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("ExternalMethod").field(&self.name).finish()
    }
}

impl ExternalMethod {
    /// Its shadow pass. Maps are fitted to `fit`, if given, rather than to `gbuffer`.
    pub fn render(
        &self,
        scene: &Scene,
        (gbuffer, fit): (&GBuffer, Option<&FitBounds>),
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Image> {
        progress.begin(&self.name, scene.emitters().len() as u64);
        let frame = Arc::new(FrameInputs::of(scene, (gbuffer, fit), seed));
        let casts = |(light, emitter): (usize, &Emitter)| emitter.casts_shadows && gbuffer.is_lit_by(light);
        let casting: Vec<_> = scene.emitters().iter().enumerate().map(casts).collect();
        resolve(scene, gbuffer, &casting, progress, &mut |light, points, _| {
            let visibility = (self.visibility)(&frame, light).map_err(|error| error.within(&self.name))?;
            if visibility.len() != gbuffer.samples.len() {
                return Err(Error::new("it must give one visibility for each sample").within(&self.name));
            }
            let occlusion = parallel::tabulate(points.pixel_count(), |pixel| {
                let own = visibility[points.image_pixel(pixel) * points.per_pixel..].iter().zip(points.pixel(pixel).1);
                own.filter(|(_, weight)| **weight > 0.0).map(|(visibility, weight)| (1.0 - visibility) * weight).sum()
            });
            let Some(first) = occlusion.iter().position(|pixel: &Vec3| !pixel.is_finite()) else {
                return Ok(occlusion);
            };
            let (pixel, width) = (points.image_pixel(first), scene.sensor().width);
            let place = format!("first in row {} and column {}", pixel / width, pixel % width);
            Err(Error::new(format!("its visibility is NaN or infinite at a lit receiver, {place}")).within(&self.name))
        })
    }
}

/// The receivers to shade, and what the built-in pipeline would fit its maps to.
pub struct FrameInputs {
    /// From the camera that maps are fitted to.
    pub scene: Scene,
    /// The camera that saw the receivers. It stays still while `scene`'s moves, to measure shimmer.
    camera: Camera,
    pattern: SamplePattern,
    samples: Vec<GBufferSample>,
    fit: FitBounds,
    mip_cache: MipCache,
    /// For the technique's random numbers.
    pub seed: u64,
}

impl FrameInputs {
    /// With the samples that a built-in method takes by default, or at `spp`.
    pub fn new(scene: &Scene, spp: Option<u32>, seed: u64) -> Self {
        Self::of(scene, (&GBuffer::new(scene, spp.unwrap_or(GBuffer::DEFAULT_SPP), seed), None), seed)
    }

    fn of(scene: &Scene, (gbuffer, fit): (&GBuffer, Option<&FitBounds>), seed: u64) -> Self {
        Self {
            scene: scene.clone(),
            camera: gbuffer.camera,
            pattern: gbuffer.pattern,
            samples: gbuffer.samples.clone(),
            fit: fit.map_or_else(|| FitBounds::of(scene, gbuffer), FitBounds::clone),
            mip_cache: MipCache::default(),
            seed,
        }
    }

    /// Rows, columns and samples in a pixel.
    pub fn shape(&self) -> [usize; 3] {
        [self.camera.size[1], self.camera.size[0], self.pattern.count]
    }

    /// The receiver of each sample.
    pub fn gbuffer(&self) -> GBufferPlanes {
        GBufferPlanes::with_pattern(&self.scene.with_camera(self.camera), self.pattern)
    }

    /// The light's unshadowed irradiance at each sample.
    pub fn irradiance(&self, light: usize) -> Result<Vec<Vec3>> {
        let (emitter, spp) = (self.emitter(light)?, self.pattern.count);
        Ok(parallel::tabulate(self.samples.len(), |index| {
            let sample = &self.samples[index];
            emitter.rgb_at(sample.position) * light_weight(emitter, sample, index % spp, spp) * spp as f32
        }))
    }

    /// From each sample, the direction and the distance of the light's centre.
    pub fn to_light(&self, light: usize) -> Result<Vec<Vec4>> {
        let emitter = self.emitter(light)?;
        Ok(parallel::tabulate(self.samples.len(), |index| match emitter.shape {
            EmitterShape::Sun { direction, .. } => (-direction).extend(f32::INFINITY),
            EmitterShape::Sphere { position, .. } | EmitterShape::Rect { position, .. } => {
                let offset = position - self.samples[index].position;
                offset.normalize_or(Vec3::Y).extend(offset.length())
            }
        }))
    }

    /// The light's maps as `spec` fits, biases and draws them.
    pub fn shadow_maps(&self, light: usize, spec: &MethodSpec) -> Result<LightMaps> {
        self.emitter(light)?;
        let shared = (&self.fit.importance[..], &self.mip_cache);
        let context = RasterContext::with_importance(&self.scene, spec.settings(), shared, self.seed);
        let maps = spec.technique().prepare(&context).light_maps(light, self.fit.of_light(light), &self.samples);
        let fix = "give `opaque`, `alpha-test` or `colored`, with any of the shared options";
        maps.unwrap_or_else(|| Err(Error::new(format!("`{}` has no plain shadow maps", spec.name())).with_fix(fix)))
    }

    fn emitter(&self, light: usize) -> Result<&Emitter> {
        self.scene.emitters().get(light).ok_or_else(|| Error::new(format!("the scene has no light of index {light}")))
    }
}

/// What `ray-traced` finds along each world-space ray: an origin, a direction that is not zero, and a length in metres.
pub fn transmittances(scene: &Scene, count: usize, ray: impl Fn(usize) -> (Vec3, Vec3, f32) + Sync) -> Vec<Vec3> {
    let (settings, importance) = (PipelineSettings::DEFAULT, vec![0.0; scene.emitters().len()]);
    let context = RasterContext::with_importance(scene, &settings, (&importance, &MipCache::default()), 0);
    let query = RayQuery::new(&context);
    parallel::tabulate(count, |index| {
        let (origin, direction, length) = ray(index);
        let origin = (origin.as_dvec3() - scene.origin()).as_vec3();
        query.transmittance(Ray { origin, direction: direction.as_dvec3().normalize().as_vec3() }, length)
    })
}
