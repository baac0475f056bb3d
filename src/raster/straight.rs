//! What a straight ray keeps of its light, by the real-time methods' transmittances.

use super::job::Job;
use super::smoke::Smoke;
use super::surface::Levels;
use crate::geometry::Ray;
use crate::scene::Object;
use glam::Vec3;

pub struct Straight<'a> {
    job: &'a Job<'a>,
    counts: fn(&Object) -> bool,
    smokes: Vec<&'a Smoke<'a>>,
}

impl<'a> Straight<'a> {
    /// Rays pass the objects that `counts` refuses as if they were absent.
    pub fn new(job: &'a Job, counts: fn(&Object) -> bool) -> Self {
        let bodies = job.bodies.iter().filter(|body| counts(body.object));
        Self { job, counts, smokes: bodies.filter_map(|body| body.smoke.as_deref()).collect() }
    }

    pub fn transmittance(&self, ray: Ray, reach: f32) -> Vec3 {
        let mut passed = Vec3::ONE;
        self.job.scene.each_crossing(&ray, reach, &mut |object, point, _| {
            let body = &self.job.bodies[object];
            if (self.counts)(body.object) {
                passed *= body.kind.map_or(Vec3::ZERO, |_| body.face(point, &Levels::default()).transmittance());
            }
            passed != Vec3::ZERO
        });
        let slices = self.smokes.iter().flat_map(|smoke| smoke.slices(ray, reach, self.job.settings.slices));
        slices.fold(passed, |passed, (_, slice)| passed * slice)
    }
}
