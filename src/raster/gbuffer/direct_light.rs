//! One light's unshadowed irradiance on the G-buffer's samples.

use super::bounds::ReceiverBounds;
use super::sample::GBufferSample;
use crate::light::{Emitter, EmitterShape};
use crate::raster::noise::lattice;
use glam::{Vec2, Vec3};

/// The points on an area light over which each sample's irradiance is averaged.
const AREA_LIGHT_SAMPLES: usize = 4;

pub struct DirectLight {
    /// Each sample's contribution to its pixel's irradiance, divided by the light's colour.
    pub weights: Vec<f32>,
    pub bounds: ReceiverBounds,
    /// For a lamp with a range: the pixels that it may reach, and their samples. `weights` then go with those.
    pub(super) reach: Option<(Vec<u32>, Vec<GBufferSample>)>,
}

impl DirectLight {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.weights) + self.reach.as_ref().map_or(0, |it| size_of_val(&*it.0) + size_of_val(&*it.1))
    }
}

/// One of [`DirectLight::weights`], for the sample with the number `in_pixel` of `spp`.
#[inline]
pub fn light_weight(emitter: &Emitter, sample: &GBufferSample, in_pixel: usize, spp: usize) -> f32 {
    if sample.object().is_none() {
        return 0.0;
    }
    let points = match emitter.shape {
        EmitterShape::Sun { sine, .. } if sine < 0.05 => 1,
        EmitterShape::Sphere { radius: 0.0, .. } => 1,
        _ => AREA_LIGHT_SAMPLES,
    };
    let random = |point| lattice(point * spp + in_pixel, points * spp, Vec2::splat(0.5));
    let incident = (0..points).filter_map(|point| emitter.sample_li(sample.position, random(point)));
    let cosine = |to_light: Vec3| to_light.dot(sample.shading_normal()).max(0.0);
    let sum: f32 = incident.map(|light| light.weight * cosine(light.to_light)).sum();
    if sum.is_finite() { sum / (points * spp) as f32 } else { 0.0 }
}

/// The colour of `emitter` in one pixel, which only a cookie varies.
#[inline]
pub fn pixel_color(emitter: &Emitter, samples: &[GBufferSample], weights: &[f32]) -> Vec3 {
    if !emitter.has_cookie() {
        return emitter.rgb;
    }
    let colors = samples.iter().zip(weights).map(|(sample, weight)| emitter.rgb_at(sample.position) * weight);
    colors.sum::<Vec3>() / weights.iter().sum::<f32>().max(f32::MIN_POSITIVE)
}
