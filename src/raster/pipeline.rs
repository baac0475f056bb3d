//! One light through one method: find which maps the receivers read, draw each in turn, and filter it.

use super::body::Body;
use super::cost::{Cost, Fragments};
use super::debug::{self, Sink};
use super::draw::{casting_of, draw};
use super::layout::{Face, Layout};
use super::lookup::{Footprint, Kernel, Lookup, Tap};
use super::map::{Demand, Map};
use super::method::{Casting, ShadowMethod};
use super::methods::gradient_noise;
use super::pcss::Pcss;
use super::receivers::Sample;
use super::settings::{Filter, Settings};
use crate::error::Result;
use crate::scene::Scene;
use glam::{Vec2, Vec3};
use rayon::prelude::*;

/// What is the same for every light.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub scene: &'a Scene,
    pub bodies: &'a [Body<'a>],
    pub settings: &'a Settings,
    pub seed: u64,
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
    pub fn pixels(&self) -> impl IndexedParallelIterator<Item = (&'a [Sample], &'a [f32])> + use<'a> {
        self.samples.par_chunks(self.per_pixel).zip(self.weights.par_chunks(self.per_pixel))
    }
}

/// Which map of a layout each point reads.
pub struct Routes {
    faces: Vec<Option<u8>>,
    demands: Vec<Demand>,
    pub tally: Tally,
}

/// Counts over lit points.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    /// Those that read a map.
    pub mapped: u64,
    /// Those that no map reaches.
    pub unmapped: u64,
    /// The sum of the sides of the texels that are read, in metres.
    pub texel_sum: f64,
}

impl Tally {
    pub fn plus(self, other: Self) -> Self {
        let texel_sum = self.texel_sum + other.texel_sum;
        Self { mapped: self.mapped + other.mapped, unmapped: self.unmapped + other.unmapped, texel_sum }
    }
}

impl Routes {
    pub fn new(layout: &Layout, points: Points, filter: Filter) -> Self {
        const CHUNK: usize = 8192;
        // A penumbra may be any width.
        let reads_anywhere = filter == Filter::Pcss && layout.light_size > 0.0;
        let demands: Vec<_> = layout.faces.iter().map(|face| Demand::new(face.projection.side)).collect();
        let mut faces = vec![None; points.samples.len()];
        let chunks = (faces.par_chunks_mut(CHUNK), points.samples.par_chunks(CHUNK), points.weights.par_chunks(CHUNK));
        let route = |(faces, samples, weights): (&mut [Option<u8>], &[Sample], &[f32])| {
            let mut tally = Tally::default();
            for ((route, sample), _) in faces.iter_mut().zip(samples).zip(weights).filter(|(_, weight)| **weight > 0.0)
            {
                let Some(face) = layout.face_of(sample.position).filter(|_| layout.strength(sample.position) > 0.0)
                else {
                    tally.unmapped += 1;
                    continue;
                };
                let projection = &layout.faces[face].projection;
                let local = projection.local(sample.position);
                demands[face].want_around(projection.place(local));
                *route = Some(face as u8);
                tally.mapped += 1;
                tally.texel_sum += f64::from(projection.texel_at(local.z));
            }
            tally
        };
        let tallies: Vec<Tally> = chunks.into_par_iter().map(route).collect();
        demands.iter().filter(|demand| reads_anywhere && !demand.is_empty()).for_each(Demand::want_all);
        Self { faces, demands, tally: tallies.into_iter().fold(Tally::default(), Tally::plus) }
    }
}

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
        debug::show_map(self, &draw(self, job, face, &demand).0, sink)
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
        lost.par_iter_mut().enumerate().for_each(|(pixel, lost)| {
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
        let width = self.task.job.scene.view().width;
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
