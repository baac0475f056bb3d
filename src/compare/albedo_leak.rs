//! Keeps albedo out of a capture's anti-aliased pixels.
//!
//! Dividing two captures weighs the parts of a pixel by their albedo, and the shadow pass does not. Where both albedo and
//! shadow vary within a pixel, the quotient only bounds the pass. The value within those bounds that is nearest the
//! reference is taken.

use super::views::pixel_centre;
use crate::images::Image;
use crate::math::luminance;
use crate::parallel;
use crate::scene::Scene;
use crate::sort;
use glam::{Vec2, Vec3};

const SIDE: usize = 8;
/// A pixel whose neighbours differ by less than this has an even shadow.
const EVEN: f32 = 0.02;

/// Corrects `pass` in place, in the pixels that have weight.
pub fn remove(scene: &Scene, pass: &mut Image, (truth, weights): (&Image, &[f32])) {
    let (quotients, width, height) = (pass.rgb.clone(), pass.width, pass.height);
    parallel::update(&mut pass.rgb, |pixel, value| {
        let (x, y) = (pixel % width, pixel / width);
        let rows = y.saturating_sub(1)..height.min(y + 2);
        let around =
            rows.flat_map(|row| (x.saturating_sub(1)..width.min(x + 2)).map(move |column| row * width + column));
        let scored = around.filter(|&other| weights[other] > 0.0).map(|other| quotients[other]);
        let (low, high) = scored.fold((*value, *value), |(low, high), other| (low.min(other), high.max(other)));
        if weights[pixel] == 0.0 || (high - low).max_element() < EVEN || value.abs_diff_eq(truth.rgb[pixel], 1e-3) {
            return;
        }
        let parts = parts(scene, pixel_centre(pixel, width));
        for channel in (0..3).filter(|&channel| high[channel] > low[channel]) {
            let (low, span) = (low[channel], high[channel] - low[channel]);
            let mut parts: Vec<_> = parts.iter().map(|(albedo, light)| (albedo[channel], *light)).collect();
            sort::by(&mut parts, |a, b| a.0.total_cmp(&b.0));
            if parts.first().zip(parts.last()).is_some_and(|(least, most)| most.0 > 1.05 * least.0) {
                let quotient = (value[channel] - low) / span;
                let bounds = [lit_share(parts.iter().rev(), quotient), lit_share(parts.iter(), quotient)];
                let [least, most] = bounds.map(|share| low + span * share);
                value[channel] = truth.rgb[pixel][channel].max(least).min(most);
            }
        }
    });
}

/// The albedo and the unshadowed light at points of a pixel.
fn parts(scene: &Scene, centre: Vec2) -> Vec<(Vec3, f32)> {
    let part = |index: usize| {
        let within = (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32 - 0.5;
        let receiver = scene.receiver(&scene.sensor().ray(centre + within))?;
        let lights = scene.emitters().iter().filter_map(|emitter| {
            let sample = emitter.sample_li(receiver.position, Vec2::splat(0.5))?;
            Some(sample.weight * luminance(emitter.rgb) * sample.to_light.dot(receiver.shading_normal).max(0.0))
        });
        Some((scene.albedo(&receiver), lights.sum())).filter(|(_, light)| *light > 0.0)
    };
    (0..SIDE * SIDE).filter_map(part).collect()
}

/// The share of the light that arrives, if `parts` are lit in this order until they give the share `quotient` of the radiance.
fn lit_share<'a>(parts: impl Iterator<Item = &'a (f32, f32)> + Clone, quotient: f32) -> f32 {
    let mut rest = quotient * parts.clone().map(|(albedo, light)| albedo * light).sum::<f32>();
    let (mut lit, mut all) = (0.0, 0.0);
    for (albedo, light) in parts {
        let share = if *albedo > 0.0 { (rest / (albedo * light)).clamp(0.0, 1.0) } else { f32::from(lit == all) };
        (rest, lit, all) = (rest - share * albedo * light, lit + share * light, all + light);
    }
    lit / all
}
