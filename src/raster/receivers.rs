//! The camera's side of a shadow pass, which all methods share.

use super::beauty::Terms;
use super::mips::MipCache;
use super::noise::lattice;
use super::pattern::Pattern;
use super::reach::Reach;
use crate::light::EmitterShape;
use crate::math::luminance;
use crate::parallel;
use crate::scene::{Receiver, Scene};
use glam::{I16Vec3, Vec2, Vec3};
use std::borrow::Cow;
use std::sync::OnceLock;

const MOST_SPP: usize = 64;
/// Samples in all, unless that is less than one a pixel.
const MOST_SAMPLES: usize = 1 << 24;
/// Lights whose irradiance is kept. That of any others is worked out again for each method.
const KEPT_LIGHTS: usize = 4;
/// Points of a large light that each sample's irradiance is averaged over.
const LIGHT_POINTS: usize = 4;

/// What one camera ray met.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub position: Vec3,
    shading_normal: I16Vec3,
    geometric_normal: I16Vec3,
    object: u32,
}

impl Sample {
    const MISS: Self =
        Self { position: Vec3::ZERO, shading_normal: I16Vec3::ZERO, geometric_normal: I16Vec3::ZERO, object: u32::MAX };

    #[inline]
    fn on(receiver: Receiver) -> Self {
        let (shading_normal, geometric_normal) = (pack(receiver.shading_normal), pack(receiver.geometric_normal));
        Self { position: receiver.position, shading_normal, geometric_normal, object: receiver.object as u32 }
    }

    /// A point in the air that faces `normal`.
    pub fn facing(position: Vec3, normal: Vec3) -> Self {
        Self { position, shading_normal: pack(normal), geometric_normal: pack(normal), object: 0 }
    }

    #[inline]
    pub fn shading_normal(&self) -> Vec3 {
        self.shading_normal.as_vec3() / f32::from(i16::MAX)
    }

    #[inline]
    pub fn geometric_normal(&self) -> Vec3 {
        self.geometric_normal.as_vec3() / f32::from(i16::MAX)
    }

    pub fn object(&self) -> Option<usize> {
        (self.object != Self::MISS.object).then_some(self.object as usize)
    }
}

fn pack(normal: Vec3) -> I16Vec3 {
    (normal * f32::from(i16::MAX)).as_i16vec3()
}

/// Where one light's visibility is wanted.
#[derive(Clone, Copy)]
pub struct Points<'a> {
    pub samples: &'a [Sample],
    /// What each sample counts for. Those with none are skipped.
    pub weights: &'a [f32],
    pub per_pixel: usize,
}

impl<'a> Points<'a> {
    pub fn pixel_count(&self) -> usize {
        self.samples.len() / self.per_pixel
    }

    /// The samples of one pixel, and their weights.
    #[inline]
    pub fn pixel(&self, pixel: usize) -> (&'a [Sample], &'a [f32]) {
        let indices = pixel * self.per_pixel..(pixel + 1) * self.per_pixel;
        (&self.samples[indices.clone()], &self.weights[indices])
    }
}

/// What one camera's maps are fitted to: a reach for each light.
pub struct Framing(pub(super) Vec<Reach>);

impl Framing {
    pub fn new(scene: &Scene, spp: u32, seed: u64) -> Self {
        let receivers = Receivers::new(scene, spp, seed);
        Self((0..scene.emitters().len()).map(|light| receivers.lighting(scene, light).reach).collect())
    }
}

/// One light on the receivers, with nothing in the way.
#[derive(Clone)]
pub struct Lighting {
    /// Each sample's part in its pixel's irradiance, over the light's colour.
    pub weights: Vec<f32>,
    pub reach: Reach,
}

/// What the camera sees, at a few points of each pixel.
pub struct Receivers {
    pub(super) pattern: Pattern,
    /// Pixel by pixel.
    pub(super) samples: Vec<Sample>,
    kept: Vec<Lighting>,
    /// E₀.
    pub(super) unshadowed: Vec<Vec3>,
    weights: Vec<f32>,
    pub(super) mips: MipCache,
    pub(super) terms: OnceLock<Vec<Terms>>,
}

impl Receivers {
    /// Sub-pixel samples for when the user names no number.
    pub const DEFAULT_SPP: u32 = 4;

    /// Finds what the camera sees. `spp` is rounded down to a power of two, and capped to bound memory.
    pub fn new(scene: &Scene, spp: u32, seed: u64) -> Self {
        let (view, pixels) = (scene.sensor(), scene.sensor().pixel_count());
        let pattern = Pattern::new((spp as usize).min(MOST_SPP).min(MOST_SAMPLES / pixels), seed);
        let sample = |receiver: Option<Receiver>| receiver.map_or(Sample::MISS, Sample::on);
        let samples = pattern.map_rays(view, |rays| scene.receivers(rays, |_, _| {}).map(sample));
        let (kept, unshadowed, weights) = (Vec::new(), Vec::new(), Vec::new());
        let (mips, terms) = Default::default();
        let mut receivers = Self { pattern, samples, kept, unshadowed, weights, mips, terms };
        let mut unshadowed = vec![Vec3::ZERO; pixels];
        for (light, source) in scene.emitters().iter().enumerate() {
            let lighting = receivers.lighting(scene, light).into_owned();
            parallel::update(&mut unshadowed, |pixel, sum| {
                *sum += source.rgb * lighting.weights[pixel * pattern.count..][..pattern.count].iter().sum::<f32>();
            });
            receivers.kept.extend((light < KEPT_LIGHTS).then_some(lighting));
        }
        let weights = parallel::tabulate(pixels, |pixel| luminance(unshadowed[pixel]).max(0.0));
        Self { unshadowed, weights, ..receivers }
    }

    /// The samples that each pixel really has.
    pub fn spp(&self) -> u32 {
        self.pattern.count as u32
    }

    /// The luminance of E₀ in each pixel.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// For each pixel, the share of its samples whose receiver is an object that `wanted` accepts.
    pub fn share_of(&self, wanted: impl Fn(usize) -> bool + Sync) -> Vec<f32> {
        let count = |samples: &[Sample]| samples.iter().filter_map(Sample::object).filter(|&o| wanted(o)).count();
        let spp = self.pattern.count;
        parallel::tabulate(self.weights.len(), |pixel| count(&self.samples[pixel * spp..][..spp]) as f32 / spp as f32)
    }

    pub(super) fn lighting(&self, scene: &Scene, light: usize) -> Cow<'_, Lighting> {
        if let Some(kept) = self.kept.get(light) {
            return Cow::Borrowed(kept);
        }
        let (source, count) = (&scene.emitters()[light], self.pattern.count);
        let points = match source.shape {
            EmitterShape::Sun { sine, .. } if sine < 0.05 => 1,
            EmitterShape::Sphere { radius: 0.0, .. } => 1,
            _ => LIGHT_POINTS,
        };
        let weight = |index: usize| {
            let sample = &self.samples[index];
            if sample.object().is_none() {
                return 0.0;
            }
            let place = self.pattern.place_in_pixel(index);
            let random = |point| lattice(point * count + place, points * count, Vec2::splat(0.5));
            let arrivals = (0..points).filter_map(|point| source.sample_li(sample.position, random(point)));
            let cosine = |to_light: Vec3| to_light.dot(sample.shading_normal()).max(0.0);
            let sum: f32 = arrivals.map(|arrival| arrival.weight * cosine(arrival.to_light)).sum();
            if sum.is_finite() { sum / (points * count) as f32 } else { 0.0 }
        };
        let weights = parallel::tabulate(self.samples.len(), weight);
        let lit = |index: usize| (weights[index] > 0.0).then(|| self.samples[index].position);
        let reach = Reach::of(weights.len(), lit, source, scene.sensor());
        Cow::Owned(Lighting { weights, reach })
    }
}
