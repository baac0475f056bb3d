//! Screen-space contact shadows: a short march toward the light through the camera's depth buffer.

use crate::light::Emitter;
use crate::parallel;
use crate::raster::gbuffer::ShadingPoints;
use crate::raster::noise::gradient_noise;
use crate::raster::settings::PipelineSettings;
use crate::scene::Scene;
use glam::{Vec2, Vec3};

/// The view depth of the receiver at each pixel's centre.
pub struct DepthBuffer<'a> {
    scene: &'a Scene,
    depths: Vec<f32>,
}

impl<'a> DepthBuffer<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let sensor = scene.sensor();
        let depths = parallel::tabulate(sensor.pixel_count(), |pixel| {
            let centre = Vec2::new((pixel % sensor.width) as f32, (pixel / sensor.width) as f32) + 0.5;
            let receiver = scene.receiver(&sensor.ray(centre));
            receiver.map_or(f32::INFINITY, |it| (it.position - sensor.position).dot(sensor.forward))
        });
        Self { scene, depths }
    }

    /// For each of `points`, 0 if its march toward `emitter` meets the buffer, and 1 if not.
    pub fn visibility(&self, emitter: &Emitter, points: ShadingPoints, settings: &PipelineSettings) -> Vec<Vec3> {
        let (sensor, contact) = (self.scene.sensor(), settings.contact);
        let depth = |point: Vec3| (point - sensor.position).dot(sensor.forward);
        let is_hidden = |point: Vec3| {
            let behind = sensor.project(point).map(|seen| depth(point) - self.depths[seen.pixel]);
            behind.is_some_and(|behind| behind > 0.0 && behind < contact.thickness)
        };
        parallel::tabulate(points.samples.len(), |index| {
            let (sample, pixel) = (&points.samples[index], points.image_pixel(index / points.per_pixel));
            let light = (points.weights[index] > 0.0).then(|| emitter.sample_li(sample.position, Vec2::splat(0.5)));
            let Some(light) = light.flatten() else { return Vec3::ONE };
            // A pixel's width off the surface, so that the steps of its own depths do not shadow it.
            let start = sample.position + sample.geometric_normal() * sensor.footprint(depth(sample.position));
            let step = light.to_light * (contact.length.min(light.distance) / contact.steps as f32);
            let jitter = (gradient_noise([pixel % sensor.width, pixel / sensor.width]) + settings.taa.jitter).fract();
            Vec3::splat(f32::from(!(0..contact.steps).any(|count| is_hidden(start + step * (count as f32 + jitter)))))
        })
    }
}
