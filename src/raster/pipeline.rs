//! One light through one method: draw each of its maps in turn, and filter it at the receivers.

use super::cost::{Cost, Fragments};
use super::draw::{casting_of, draw};
use super::job::Job;
use super::layout::{Face, Layout};
use super::lookup::{Footprint, Kernel, Lookup, Tap};
use super::map::{Demand, Map};
use super::method::{Casting, ShadowMethod};
use super::noise::gradient_noise;
use super::pcss::Pcss;
use super::readback::{Sink, show_map};
use super::receivers::{Points, Sample};
use super::routes::Routes;
use super::settings::Filter;
use crate::error::Result;
use crate::parallel;
use glam::{Vec2, Vec3};

/// One light's share of a render.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub job: Job<'a>,
    pub layout: &'a Layout,
    pub points: Points<'a>,
    pub routes: &'a Routes,
    /// What each point's visibility is further multiplied by.
    pub tints: Option<&'a [Vec3]>,
}

/// A [`ShadowMethod`] with its types erased. Whole maps cross this boundary, so that nothing is
/// dispatched per fragment or tap.
pub trait Pipeline: Send + Sync {
    fn texel_bytes(&self) -> usize;

    /// For each pixel, the weighted sum of what its points lose of the light. Adds the drawing to `cost`.
    fn lost_light(&self, task: Task, cost: &mut Cost) -> Vec<Vec3>;

    /// Draws all of `face`, and hands `sink` its pictures.
    fn show(&self, job: &Job, face: &Face, sink: Sink) -> Result<()>;
}

impl<M: ShadowMethod> Pipeline for M {
    fn texel_bytes(&self) -> usize {
        self.bytes_per_texel()
    }

    fn lost_light(&self, task: Task, cost: &mut Cost) -> Vec<Vec3> {
        let Task { job, layout, points, routes, .. } = task;
        let blends = job.bodies.iter().any(|body| casting_of(self, body) == Casting::Blended);
        let mut lost = vec![Vec3::ZERO; points.samples.len() / points.per_pixel];
        // One map at a time, so that memory does not grow with cascades, faces or lights.
        for (number, (face, demand)) in (0..).zip(layout.faces.iter().zip(&routes.demands)) {
            let (map, fragments) = draw(self, &job, face, demand);
            cost.fragments = Fragments::plus(cost.fragments, fragments);
            cost.passes += 1 + u32::from(blends);
            if !demand.is_empty() {
                Reader { method: self, map: &map, task, pcss: Pcss::new(layout.light_size) }.read(number, &mut lost);
            }
        }
        lost
    }

    fn show(&self, job: &Job, face: &Face, sink: Sink) -> Result<()> {
        let demand = Demand::new(face.projection.side);
        demand.want_all();
        show_map(self, &draw(self, job, face, &demand).0, sink)
    }
}

struct Reader<'a, M: ShadowMethod> {
    method: &'a M,
    map: &'a Map<M::Value>,
    task: Task<'a>,
    pcss: Pcss,
}

impl<M: ShadowMethod> Reader<'_, M> {
    /// Adds to `lost` for the points that read the map `face`.
    fn read(&self, face: u8, lost: &mut [Vec3]) {
        let Task { points, routes, layout, tints, .. } = self.task;
        parallel::update(lost, |pixel, lost| {
            let indices = pixel * points.per_pixel..(pixel + 1) * points.per_pixel;
            let mut turn = None;
            for index in indices.filter(|&index| routes.faces[index] == Some(face)) {
                let sample = &points.samples[index];
                let seen = self.visibility(sample, || *turn.get_or_insert_with(|| self.turn(pixel)));
                let seen = tints.map_or(seen, |tints| seen * tints[index]);
                *lost += (1.0 - seen) * (points.weights[index] * layout.strength(sample.position));
            }
        });
    }

    /// As in engines, a disc of taps turns from pixel to pixel, so more samples do not hide its grain.
    fn turn(&self, pixel: usize) -> Vec2 {
        let width = self.task.job.scene.sensor().width;
        Vec2::from_angle(std::f32::consts::TAU * gradient_noise([pixel % width, pixel / width]))
    }

    #[inline]
    fn visibility(&self, sample: &Sample, turn: impl FnOnce() -> Vec2) -> Vec3 {
        let projection = &self.map.projection;
        let local = projection.local(sample.position);
        let (place, depth) = (projection.place(local), projection.device_depth(local.z));
        let through = |footprint: Footprint| self.method.visibility(&Lookup::new(self.map, footprint, local.z)).into();
        let hard = || through(Footprint::Taps(&[Tap::new(place, depth, projection.side)]));
        match self.task.job.settings.filter {
            Filter::Hard => hard(),
            Filter::Pcf(width) => through(Footprint::Kernel(&Kernel::new(place, depth, projection.side, width))),
            Filter::Pcss => match self.pcss.taps(self.method, self.map, (local, sample.geometric_normal()), turn()) {
                Some(taps) => through(Footprint::Taps(&taps)),
                None => hard(),
            },
        }
    }
}
