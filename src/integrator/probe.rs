//! The reference's transmittance at single points, for figures.

use crate::geometry::Ray;
use crate::sampling::Rng;
use crate::scene::{RayMask, Scene, ShadingContext, ShadowRay, shadow_ratio};
use crate::spectrum::SampledWavelengths;
use glam::{Vec2, Vec3};

/// The share of the light from the centre of emitter `light` that reaches the scene-space `point`
/// unscattered and unrefracted, as the shadow pass would show it. It is the mean over `sets` of wavelengths.
pub fn straight_transmittance(scene: &Scene, light: usize, point: Vec3, sets: usize) -> Vec3 {
    let (geometry, emitter, mut rng) = (scene.geometry(), &scene.emitters()[light], Rng::new(0));
    let Some(sample) = emitter.sample_li(point, Vec2::splat(0.5)) else { return Vec3::ONE };
    let (ray, media) = (Ray { origin: point, direction: sample.to_light }, geometry.media_at(point));
    let (mut received, mut unshadowed) = (Vec3::ZERO, Vec3::ZERO);
    for wavelengths in (0..sets).map(|set| SampledWavelengths::sample(set as f32 / sets as f32)) {
        let context = ShadingContext { geometry, wavelengths, refraction: false, shadow_rr_threshold: 1e-20 };
        let mut shadow = ShadowRay::new(context, ray, sample.distance, media.clone(), RayMask::Shadow);
        shadow.toward(emitter);
        received += wavelengths.to_rgb(emitter.spectrum(sample.to_light, wavelengths) * shadow.transmittance(&mut rng));
        unshadowed += wavelengths.to_rgb(emitter.spectrum(sample.to_light, wavelengths));
    }
    shadow_ratio(received, unshadowed)
}
