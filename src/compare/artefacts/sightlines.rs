//! What lies between a pixel's receiver and its lights, traced when it is first asked for.

use crate::compare::views::pixel_centre;
use crate::geometry::Ray;
use crate::light::{Emitter, LightSample};
use crate::math::luminance;
use crate::scene::{Receiver, Scene};
use glam::Vec2;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

/// A light with less than this share of a pixel's E₀ is not traced.
const LEAST_SHARE: f32 = 0.05;
/// An opaque caster is in contact if it is nearer than this share of the view's height at the receiver.
const CONTACT: f32 = 0.2;
/// The steps in which shares are stored.
const STEPS: u16 = 31;

#[derive(Debug, Clone, Copy, Default)]
pub struct Sightlines {
    /// The shares of E₀ that meet nothing on their way, and that meet something opaque.
    pub clear: f32,
    pub blocked: f32,
    pub is_contact: bool,
    /// Whether a light passes a translucent caster before the receiver, or would after it.
    pub has_filter_before: bool,
    pub has_filter_behind: bool,
}

pub struct SightlineCache(Vec<AtomicU16>);

impl SightlineCache {
    pub fn new(pixels: usize) -> Self {
        Self((0..pixels).map(|_| AtomicU16::new(0)).collect())
    }

    pub(super) fn get(&self, scene: &Scene, pixel: usize) -> Sightlines {
        let mut bits = self.0[pixel].load(Relaxed);
        if bits == 0 {
            let traced = trace(scene, pixel);
            let [clear, blocked] =
                [traced.clear, traced.blocked].map(|share| (share * f32::from(STEPS)).round() as u16);
            let [a, b, c] = [traced.is_contact, traced.has_filter_before, traced.has_filter_behind].map(u16::from);
            bits = 1 | a << 1 | b << 2 | c << 3 | clear << 4 | blocked << 9;
            self.0[pixel].store(bits, Relaxed);
        }
        let [clear, blocked] = [4, 9].map(|shift| f32::from(bits >> shift & STEPS) / f32::from(STEPS));
        let [is_contact, has_filter_before, has_filter_behind] = [1, 2, 3].map(|shift| bits >> shift & 1 == 1);
        Sightlines { clear, blocked, is_contact, has_filter_before, has_filter_behind }
    }
}

/// The mean cosine at which the lights meet the receiver of `pixel`.
pub fn incidence(scene: &Scene, pixel: usize) -> f32 {
    let Some((_, lights)) = arrivals(scene, pixel) else { return 0.0 };
    let (oblique, facing) = lights.iter().fold((0.0, 0.0), |sums, it| (sums.0 + it.irradiance(), sums.1 + it.facing));
    oblique / f32::max(facing, f32::MIN_POSITIVE)
}

struct Arrival<'a> {
    emitter: &'a Emitter,
    sample: LightSample,
    /// The irradiance on a surface that faces the light.
    facing: f32,
    cosine: f32,
}

impl Arrival<'_> {
    fn irradiance(&self) -> f32 {
        self.facing * self.cosine
    }
}

/// The receiver at the centre of `pixel`, and the lights in front of it.
fn arrivals(scene: &Scene, pixel: usize) -> Option<(Receiver, Vec<Arrival<'_>>)> {
    let receiver = scene.receiver(&scene.sensor().ray(pixel_centre(pixel, scene.sensor().width)))?;
    let arrival = |emitter| {
        let sample = Emitter::sample_li(emitter, receiver.position, Vec2::splat(0.5))?;
        let cosine = sample.to_light.dot(receiver.shading_normal);
        (cosine > 0.0).then(|| Arrival { emitter, sample, facing: sample.weight * luminance(emitter.rgb), cosine })
    };
    Some((receiver, scene.emitters().iter().filter_map(arrival).collect()))
}

fn trace(scene: &Scene, pixel: usize) -> Sightlines {
    let (mut lines, sensor) = (Sightlines::default(), scene.sensor());
    let Some((receiver, lights)) = arrivals(scene, pixel) else { return lines };
    let total: f32 = lights.iter().map(Arrival::irradiance).sum();
    for light in lights.iter().filter(|light| light.irradiance() > LEAST_SHARE * total) {
        let (share, LightSample { to_light, distance, .. }) = (light.irradiance() / total, light.sample);
        // Where the face itself turns from the light, the shading normal decides nothing.
        if !light.emitter.casts_shadows || to_light.dot(receiver.geometric_normal) <= 0.0 {
            continue;
        }
        let before = Crossing::of(scene, Ray { origin: receiver.position, direction: to_light }, distance);
        if before.nearest_opaque.is_finite() {
            lines.blocked += share;
            lines.is_contact |=
                before.nearest_opaque < CONTACT * sensor.footprint(receiver.distance) * sensor.height as f32;
        } else if before.has_filter {
            lines.has_filter_before = true;
        } else if !before.has_cutout {
            lines.clear += share;
            let behind = Ray { origin: receiver.position, direction: -to_light };
            lines.has_filter_behind |= Crossing::of(scene, behind, f32::INFINITY).has_filter;
        }
    }
    lines
}

/// The shadow casters on a ray.
struct Crossing {
    nearest_opaque: f32,
    has_filter: bool,
    /// Whether it passes through a hole in an alpha-tested surface.
    has_cutout: bool,
}

impl Crossing {
    fn of(scene: &Scene, ray: Ray, t_max: f32) -> Self {
        let (description, mut crossing) =
            (scene.description(), Self { nearest_opaque: f32::INFINITY, has_filter: false, has_cutout: false });
        scene.for_each_hit(&ray, t_max, &mut |object, point, distance| {
            let (object, material) =
                (&description.objects[object], &description.materials[description.objects[object].material]);
            match material.coverage(point) {
                _ if !object.cast_shadows => {}
                0.0 => crossing.has_cutout = true,
                1.0 if material.glass_share(point) == 0.0 => {
                    crossing.nearest_opaque = crossing.nearest_opaque.min(distance)
                }
                _ => crossing.has_filter = true,
            }
            true
        });
        crossing
    }
}
