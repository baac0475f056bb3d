//! `voxel`: translucent casters as a grid of extinction, marched toward the light (Crassin et al. 2011).

mod fill;
mod grid;

use crate::geometry::{Bounds, Ray};
use crate::parallel;
use crate::raster::job::Job;
use crate::raster::layout::Layout;
use crate::raster::options::{self as keys, Options};
use crate::raster::receivers::Points;
use crate::raster::smoke::box_chord;
use glam::Vec3;
use grid::{Grid, Occupancy};

/// Empty voxels around the casters on each side.
const PADDING: f32 = 2.0;
/// Voxels that a march skips, so that a surface does not shade itself.
const HEAD_START: f32 = 1.5;
/// RGBA16F.
const VOXEL_BYTES: u64 = 8;
const PIXELS_PER_JOB: usize = 1024;

/// Lengths in here are in voxels of the finest grid, from its corner.
pub struct Voxels {
    corner: Vec3,
    /// A voxel's side in metres.
    side: f32,
    /// Extinction per voxel length, finest first.
    levels: Vec<Grid>,
    occupancy: Occupancy,
    pub fragments: u64,
}

impl Voxels {
    /// `None` if nothing translucent casts.
    pub fn new(job: &Job, options: &Options) -> Option<Self> {
        let casters = job.bodies.iter().filter(|body| body.casts_translucent());
        let bounds = casters.map(|body| body.placement.bounds).fold(Bounds::EMPTY, Bounds::union);
        let longest = options.number(&keys::GRID);
        let side = Some(bounds.size().max_element() / (longest - 2.0 * PADDING)).filter(|&side| side > 0.0)?;
        let size = (bounds.size() / side + 2.0 * PADDING).ceil().min(Vec3::splat(longest));
        let corner = bounds.centre() - size * side / 2.0;
        let (finest, fragments) = fill::voxelise(job, corner, side, size.as_ivec3());
        let (occupancy, cone) = (Occupancy::of(&finest), options.word(&keys::MARCH) == "cone");
        let levels = std::iter::successors(Some(finest), |grid| if cone { grid.halved() } else { None }).collect();
        Some(Self { corner, side, levels, occupancy, fragments })
    }

    pub fn bytes(&self) -> u64 {
        self.levels.iter().map(|grid| grid.values.len() as u64 * VOXEL_BYTES).sum()
    }

    /// What the grid passes of a light to each of `points`, and the mean reads that a GPU would make for one.
    pub fn tints(&self, layout: &Layout, points: Points) -> (Vec<Vec3>, f32) {
        let mut tints = vec![Vec3::ONE; points.samples.len()];
        let pixel = |(pixel, tints): (usize, &mut [Vec3])| {
            let (samples, weights) = points.pixel(pixel);
            let (mut last, mut totals) = ((Vec3::INFINITY, (Vec3::ONE, 0)), (0, 0));
            for ((tint, sample), _) in tints.iter_mut().zip(samples).zip(weights).filter(|(_, weight)| **weight > 0.0) {
                // The grid is smooth at this scale, so samples this close share a march.
                if last.0.distance(sample.position) > self.side / 2.0 {
                    last = (sample.position, self.march(layout, sample.position));
                }
                *tint = last.1.0;
                totals = (totals.0 + last.1.1, totals.1 + 1);
            }
            totals
        };
        let add = |a: (u64, u64), b: (u64, u64)| (a.0 + b.0, a.1 + b.1);
        let totals = parallel::map(tints.chunks_mut(PIXELS_PER_JOB * points.per_pixel).enumerate(), |(job, tints)| {
            (job * PIXELS_PER_JOB..).zip(tints.chunks_mut(points.per_pixel)).map(pixel).fold((0, 0), add)
        });
        let (reads, marches) = totals.into_iter().fold((0, 0), add);
        (tints, reads as f32 / marches.max(1) as f32)
    }

    /// The transmittance from `point` to the light, and the steps that it takes if none is skipped.
    fn march(&self, layout: &Layout, point: Vec3) -> (Vec3, u64) {
        let (direction, distance) = layout.faces[0].projection.way_to_light(point);
        let ray = Ray { origin: (point - self.corner) / self.side, direction };
        let tangent = if distance.is_finite() { layout.light_size / distance } else { layout.light_size };
        let (size, widest) = (self.levels[0].size.as_vec3(), (1 << (self.levels.len() - 1)) as f32);
        let width_at = |along: f32| (2.0 * tangent * along).max(1.0).min(widest);
        let blur = 2.0 * (width_at(ray.origin.distance(size / 2.0) + size.length() / 2.0) - 1.0);
        let (enter, leave) = box_chord(&Bounds { min: Vec3::splat(-blur), max: size + blur }, &ray);
        // Measured from where the grid begins, so that steps never vanish beside a long distance.
        let start = enter.max(HEAD_START);
        let (ray, length) = (Ray { origin: ray.at(start), direction }, leave.min(distance / self.side) - start);
        let length = length.min(2.0 * (size + blur).length());
        let (mut along, mut absorbance, mut steps) = (0.0, Vec3::ZERO, 0);
        while along < length && leave > start {
            let width = width_at(start + along);
            let (step, here) = (width / 2.0, ray.at(along + width / 4.0));
            let empty = if width < 2.0 { self.occupancy.clearance(here, direction) } else { None };
            let taken = empty.map_or(1, |clear| 1 + (clear.min(length - along) / step) as u64);
            if empty.is_none() {
                absorbance += self.extinction(here, width) * step;
            }
            (along, steps) = (along + step * taken as f32, steps + taken);
        }
        ((-absorbance).exp(), steps)
    }

    /// Blends the two levels whose voxels are nearest to `width`.
    #[inline]
    fn extinction(&self, point: Vec3, width: f32) -> Vec3 {
        let level = (width as u32).ilog2() as usize;
        let scale = ((1 << level) as f32).recip();
        let (finer, share) = (self.levels[level].sample(point * scale), width * scale - 1.0);
        if share > 0.0 { finer.lerp(self.levels[level + 1].sample(point * scale / 2.0), share) } else { finer }
    }

    /// The grid's transmittance straight down, with its width: X runs right and Z down.
    pub fn seen_from_above(&self) -> (usize, Vec<Vec3>) {
        let grid = &self.levels[0];
        let column = |x, z| (-(0..grid.size.y).map(|y| grid.at(glam::IVec3::new(x, y, z))).sum::<Vec3>()).exp();
        (grid.size.x as usize, (0..grid.size.z).flat_map(|z| (0..grid.size.x).map(move |x| column(x, z))).collect())
    }
}
