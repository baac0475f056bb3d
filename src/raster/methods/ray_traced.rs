//! `ray-traced`: a few straight shadow rays per pixel, each tinted by what it crosses.

use crate::geometry::Ray;
use crate::light::{Emitter, EmitterShape};
use crate::math::hash;
use crate::parallel;
use crate::raster::job::Job;
use crate::raster::noise::{lattice, random_pair};
use crate::raster::receivers::Points;
use crate::raster::smoke::Smoke;
use crate::raster::surface::Levels;
use glam::Vec3;

/// For each pixel, the weighted sum of what its points lose of light number `light`.
///
/// A pixel has `samples` points of the light whatever its sub-pixel samples, which share them out, so
/// that antialiasing cannot hide the noise.
pub fn lost_light(job: &Job, light: usize, points: Points, samples: usize) -> Vec<Vec3> {
    let (source, casters) = (&job.scene.emitters()[light], job.bodies.iter().filter(|body| body.object.cast_shadows));
    let smokes: Vec<_> = casters.filter_map(|body| body.smoke.as_deref()).collect();
    let samples = if is_hard(source) { 1 } else { samples };
    let rays_each = samples >> samples.trailing_zeros().min(points.per_pixel.trailing_zeros());
    let lost = |pixel: usize| {
        let (receivers, weights) = points.pixel(pixel);
        let shift = random_pair(hash([job.seed, light as u64, pixel as u64]));
        let (mut blocked, mut all) = (Vec3::ZERO, 0.0);
        for (index, receiver) in receivers.iter().enumerate().filter(|(index, _)| weights[*index] > 0.0) {
            let randoms = (0..rays_each).map(|ray| lattice((index * rays_each + ray) % samples, samples, shift));
            for arrival in randoms.filter_map(|random| source.sample_li(receiver.position, random)) {
                let weight = arrival.weight * arrival.to_light.dot(receiver.shading_normal());
                if weight > 0.0 {
                    let ray = Ray { origin: receiver.position, direction: arrival.to_light };
                    blocked += (1.0 - transmittance(job, &smokes, ray, arrival.distance)) * weight;
                    all += weight;
                }
            }
        }
        if all > 0.0 { blocked / all * weights.iter().sum::<f32>() } else { Vec3::ZERO }
    };
    parallel::tabulate(points.pixel_count(), lost)
}

/// What `ray` keeps of its light within `reach`, through the casters' faces and the slices of `smokes`.
fn transmittance(job: &Job, smokes: &[&Smoke], ray: Ray, reach: f32) -> Vec3 {
    let mut passed = Vec3::ONE;
    job.scene.for_each_hit(&ray, reach, &mut |object, point, _| {
        let body = &job.bodies[object];
        if body.object.cast_shadows {
            passed *= body.kind.map_or(Vec3::ZERO, |_| body.face(point, &Levels::default()).transmittance());
        }
        passed != Vec3::ZERO
    });
    let slices = smokes.iter().flat_map(|smoke| smoke.slices(ray, reach, job.settings.slices));
    slices.fold(passed, |passed, (_, slice)| passed * slice)
}

/// Whether every point of it gives the same ray.
fn is_hard(source: &Emitter) -> bool {
    matches!(source.shape, EmitterShape::Sun { sine: 0.0, .. } | EmitterShape::Sphere { radius: 0.0, .. })
}
