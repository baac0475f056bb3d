//! Ray-traced shadows: stochastic sampling of each light (Cook, Porter and Carpenter 1984) with straight rays.

use super::context::RasterContext;
use super::interface::{ShadowRenderer, Technique};
use crate::geometry::Ray;
use crate::light::{Emitter, EmitterShape};
use crate::math::hash;
use crate::parallel;
use crate::raster::caster::{MipLevels, SlicedVolume};
use crate::raster::cost::Cost;
use crate::raster::gbuffer::{ReceiverBounds, ShadingPoints};
use crate::raster::noise::{lattice, random_pair};
use glam::Vec3;

pub struct RayTechnique {
    /// Points on each light for each pixel. A pixel's sub-pixel samples share them, so that antialiasing cannot hide
    /// the noise.
    pub samples: usize,
}

impl Technique for RayTechnique {
    fn own_texel_bytes(&self) -> Option<usize> {
        None
    }

    fn prepare<'a>(&'a self, context: &'a RasterContext<'a>) -> Box<dyn ShadowRenderer + 'a> {
        Box::new(RayRenderer { context, query: RayQuery::new(context), samples: self.samples, rays_per_pixel: 0.0 })
    }
}

struct RayRenderer<'a> {
    context: &'a RasterContext<'a>,
    query: RayQuery<'a>,
    samples: usize,
    rays_per_pixel: f32,
}

impl ShadowRenderer for RayRenderer<'_> {
    fn occlusion(&mut self, light: usize, points: ShadingPoints, _: &ReceiverBounds) -> Vec<Vec3> {
        self.rays_per_pixel += self.samples as f32 * points.screen_share();
        let emitter = &self.context.scene.emitters()[light];
        let samples = if is_delta(emitter) { 1 } else { self.samples };
        let rays_per_point = samples >> samples.trailing_zeros().min(points.per_pixel.trailing_zeros());
        parallel::tabulate(points.pixel_count(), |pixel| {
            let (receivers, weights) = points.pixel(pixel);
            let shift = random_pair(hash([self.context.seed, light as u64, points.image_pixel(pixel) as u64]));
            let (mut blocked, mut total) = (Vec3::ZERO, 0.0);
            for (index, receiver) in receivers.iter().enumerate().filter(|(index, _)| weights[*index] > 0.0) {
                let random = |ray| lattice((index * rays_per_point + ray) % samples, samples, shift);
                for sample in (0..rays_per_point).filter_map(|ray| emitter.sample_li(receiver.position, random(ray))) {
                    let weight = sample.weight * sample.to_light.dot(receiver.shading_normal());
                    if weight > 0.0 {
                        let ray = Ray { origin: receiver.position, direction: sample.to_light };
                        blocked += (1.0 - self.query.transmittance(ray, sample.distance)) * weight;
                        total += weight;
                    }
                }
            }
            if total > 0.0 { blocked / total * weights.iter().sum::<f32>() } else { Vec3::ZERO }
        })
    }

    fn cost(&self) -> Cost {
        let tree_bytes = self.context.scene.tree_bytes() as u64;
        Cost { bytes: tree_bytes, tree_bytes, rays_per_pixel: self.rays_per_pixel, ..Cost::default() }
    }
}

/// Traces straight rays through the casters, as the real-time methods see them.
pub struct RayQuery<'a> {
    context: &'a RasterContext<'a>,
    volumes: Vec<&'a SlicedVolume<'a>>,
}

impl<'a> RayQuery<'a> {
    pub fn new(context: &'a RasterContext<'a>) -> Self {
        Self { context, volumes: context.shadow_casters().filter_map(|caster| caster.volume.as_deref()).collect() }
    }

    /// The transmittance along `ray` up to `t_max`, through the casters' surfaces and the slices of their media.
    pub fn transmittance(&self, ray: Ray, t_max: f32) -> Vec3 {
        let RasterContext { scene, casters, settings, .. } = self.context;
        let mut transmittance = Vec3::ONE;
        scene.for_each_hit(&ray, t_max, &mut |object, point, _| {
            let caster = &casters[object];
            if caster.object.cast_shadows {
                let sample = |_| caster.sample(point, &MipLevels::default()).transmittance();
                transmittance *= caster.translucency.map_or(Vec3::ZERO, sample);
            }
            transmittance != Vec3::ZERO
        });
        let slices = self.volumes.iter().flat_map(|volume| volume.slices(ray, t_max, settings.casters.slices));
        slices.fold(transmittance, |product, (_, slice)| product * slice)
    }
}

/// Whether the light has no extent, so that every sample of it gives the same ray.
fn is_delta(emitter: &Emitter) -> bool {
    matches!(emitter.shape, EmitterShape::Sun { sine: 0.0, .. } | EmitterShape::Sphere { radius: 0.0, .. })
}
