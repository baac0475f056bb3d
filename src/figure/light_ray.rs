//! Transmittance along the ray from a light to one receiver: the function that each method tries to store.

use super::line_profile::LineProfile;
use crate::compare::{Candidate, Evaluator};
use crate::error::{Error, Result};
use crate::geometry::Ray;
use crate::light::EmitterShape;
use crate::math::luminance;
use crate::metrics::in_shadow;
use crate::parallel;
use crate::scene::Scene;
use crate::{integrator, raster};
use glam::{Vec2, Vec3};

const STEPS: usize = 400;
/// Transmittance through a heterogeneous medium is a stochastic estimate, which needs this many for a smooth curve.
const SAMPLES: usize = 1024;
/// The search for a pixel tries a grid of this side, with this many steps and samples along each one's ray.
const SEARCH_GRID: usize = 32;
const ROUGH_STEPS: usize = 12;
const ROUGH_SAMPLES: usize = 32;

/// The plotted part of a light's ray: from just before the first occluder to the receiver.
struct LightRaySegment {
    /// From the receiver toward the light.
    to_emitter: Ray,
    length: f32,
}

impl LightRaySegment {
    fn new(scene: &Scene, light: usize, pixel: Vec2) -> Option<Self> {
        let receiver = scene.receiver(&scene.sensor().ray(pixel))?;
        let origin = receiver.position;
        let (direction, to_light) = match scene.emitters().get(light)?.shape {
            EmitterShape::Sun { direction, .. } => (-direction, f32::INFINITY),
            EmitterShape::Sphere { position, .. } | EmitterShape::Rect { position, .. } => {
                ((position - origin).try_normalize()?, position.distance(origin))
            }
        };
        let (to_emitter, mut farthest) = (Ray { origin, direction }, 0f32);
        scene.for_each_hit(&to_emitter, to_light, &mut |_, _, distance| {
            farthest = farthest.max(distance);
            true
        });
        let length = if farthest > 0.0 { 1.15 * farthest } else { receiver.distance };
        Some(Self { to_emitter, length: length.min(0.999 * to_light) }).filter(|segment| segment.length > 0.0)
    }

    /// Evenly spaced points, from the light to the receiver.
    fn points(&self, steps: usize) -> Vec<Vec3> {
        (0..=steps).rev().map(|step| self.to_emitter.at(self.length * step as f32 / steps as f32)).collect()
    }
}

fn true_curve(scene: &Scene, light: usize, points: &[Vec3], samples: usize) -> Vec<Vec3> {
    parallel::map(points, |&point| integrator::straight_transmittance(scene, light, point, samples))
}

/// The transmittance by the reference and by each real-time candidate, from `light` to the receiver in `pixel`.
pub fn profile(evaluator: &Evaluator, candidates: &[Candidate], light: usize, pixel: Vec2) -> Result<LineProfile> {
    let Evaluator { scene, receivers, settings, .. } = evaluator;
    let segment = LightRaySegment::new(scene, light, pixel).ok_or_else(|| {
        Error::new(format!("the pixel ({}, {}) shows no opaque surface", pixel.x.floor(), pixel.y.floor()))
            .with_fix("give --depth a pixel in the shadow")
    })?;
    let points = segment.points(STEPS);
    let mut curves = vec![true_curve(scene, light, &points, SAMPLES)];
    for spec in candidates.iter().map(Candidate::real_time) {
        let curve = spec.map(|spec| raster::probe(scene, spec, receivers, settings.seed, light, &points));
        curves.push(curve.transpose()?.unwrap_or_default());
    }
    Ok(LineProfile {
        title: "Transmittance along the light's ray to P".into(),
        distance_title: "metres along the ray, ending at P",
        value_title: "transmittance",
        length: segment.length,
        curves,
    })
}

/// A scored pixel whose light is attenuated in many steps, away from shadow edges.
pub fn most_layered_pixel(evaluator: &Evaluator, light: usize) -> Vec2 {
    let Evaluator { scene, weights, reference, .. } = evaluator;
    let [width, height] = scene.camera().size;
    let pixel = |cell_index: usize| {
        let along = |cell: usize, side: usize| (2 * cell + 1) * side / (2 * SEARCH_GRID);
        [along(cell_index % SEARCH_GRID, width), along(cell_index / SEARCH_GRID, height)]
    };
    let centre = |[x, y]: [usize; 2]| Vec2::new(x as f32, y as f32) + 0.5;
    let merit = |[x, y]: [usize; 2]| {
        let shade = |x: usize, y: usize| reference.image.rgb[y.min(height - 1) * width + x.min(width - 1)];
        let counts = weights[y * width + x] > 0.0 && in_shadow(&shade(x, y));
        let segment = counts.then(|| LightRaySegment::new(scene, light, centre([x, y])))??;
        let curve = true_curve(scene, light, &segment.points(ROUGH_STEPS), ROUGH_SAMPLES);
        let steps: f32 = curve.windows(2).map(|pair| luminance((pair[0] - pair[1]).abs()).sqrt()).sum();
        // At the edge of a shadow, a method's texel and the ray would see different things.
        let change = (shade(x + 3, y) - shade(x.saturating_sub(3), y)).length()
            + (shade(x, y + 3) - shade(x, y.saturating_sub(3))).length();
        Some((steps / (1.0 + 2.0 * change), centre([x, y])))
    };
    let merits = parallel::map(0..SEARCH_GRID * SEARCH_GRID, |cell_index| merit(pixel(cell_index)));
    let best = merits.into_iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(centre([width / 2, height / 2]), |(_, pixel)| pixel)
}
