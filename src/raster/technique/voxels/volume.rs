//! The voxelised translucent casters, and cone tracing through their mips.

use super::grid::{Occupancy, VoxelGrid};
use super::voxelize::voxelize;
use crate::geometry::{Bounds, Ray};
use crate::images::Image;
use crate::parallel;
use crate::raster::caster::intersect_box;
use crate::raster::gbuffer::ShadingPoints;
use crate::raster::technique::context::RasterContext;
use crate::raster::technique::maps::{Attenuation, ShadowSetup};
use glam::{IVec3, Vec3};

/// Empty voxels around the casters on each side.
const PADDING: f32 = 2.0;
/// Voxels that a march skips, so that a surface does not shadow itself.
const START_OFFSET: f32 = 1.5;
/// RGBA16F.
const VOXEL_BYTES: u64 = 8;
const PIXELS_PER_JOB: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum MarchMode {
    /// Reads the mip whose voxels are as wide as the cone toward the light.
    Cone,
    /// Reads the finest level.
    Ray,
}

/// Unless stated otherwise, lengths are in voxels of the finest level, from the grid's corner.
pub struct VoxelVolume {
    corner: Vec3,
    /// A voxel's side in metres.
    side: f32,
    /// Extinction per voxel length, finest first.
    levels: Vec<VoxelGrid>,
    occupancy: Occupancy,
    pub fragments: u64,
}

impl VoxelVolume {
    /// `None` if nothing translucent casts.
    pub fn new(context: &RasterContext, resolution: usize, march: MarchMode) -> Option<Self> {
        let casters = context.casters.iter().filter(|caster| caster.casts_translucent());
        let bounds = casters.map(|caster| caster.placement.bounds).fold(Bounds::EMPTY, Bounds::union);
        let longest = resolution as f32;
        let side = Some(bounds.size().max_element() / (longest - 2.0 * PADDING)).filter(|&side| side > 0.0)?;
        let size = (bounds.size() / side + 2.0 * PADDING).ceil().min(Vec3::splat(longest));
        let corner = bounds.centre() - size * side / 2.0;
        let (finest, fragments) = voxelize(context, corner, side, size.as_ivec3());
        let (occupancy, cone) = (Occupancy::of(&finest), march == MarchMode::Cone);
        let levels = std::iter::successors(Some(finest), |grid| if cone { grid.downsampled() } else { None }).collect();
        Some(Self { corner, side, levels, occupancy, fragments })
    }

    pub fn bytes(&self) -> u64 {
        self.levels.iter().map(|grid| grid.values.len() as u64 * VOXEL_BYTES).sum()
    }

    /// The grid's transmittance from each of `points` to the light of `setup`.
    pub fn attenuation(&self, setup: &ShadowSetup, points: ShadingPoints) -> Attenuation {
        let mut transmittance = vec![Vec3::ONE; points.samples.len()];
        let jobs = transmittance.chunks_mut(PIXELS_PER_JOB * points.per_pixel).enumerate();
        let totals = parallel::map(jobs, |(job, transmittance)| {
            let (mut taps, mut lit_points) = (0, 0_u64);
            for (pixel, transmittance) in (job * PIXELS_PER_JOB..).zip(transmittance.chunks_mut(points.per_pixel)) {
                let (samples, weights) = points.pixel(pixel);
                let (mut marched_from, mut marched) = (Vec3::INFINITY, (Vec3::ONE, 0));
                for index in (0..samples.len()).filter(|&index| weights[index] > 0.0) {
                    // The grid is smooth within half a voxel, so nearby samples share a march.
                    if marched_from.distance(samples[index].position) > self.side / 2.0 {
                        marched_from = samples[index].position;
                        marched = self.march(setup, marched_from);
                    }
                    transmittance[index] = marched.0;
                    (taps, lit_points) = (taps + marched.1, lit_points + 1);
                }
            }
            (taps, lit_points)
        });
        let (taps, lit_points) = totals.into_iter().fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        Attenuation { transmittance, taps: taps as f32 / lit_points.max(1) as f32 }
    }

    /// The transmittance from `point` to the light, and the steps that a GPU would take without empty-space skipping.
    fn march(&self, setup: &ShadowSetup, point: Vec3) -> (Vec3, u64) {
        let (direction, distance) = setup.views[0].projection.to_light(point);
        let ray = Ray { origin: (point - self.corner) / self.side, direction };
        let tangent = if distance.is_finite() { setup.light_size / distance } else { setup.light_size };
        let (size, widest) = (self.levels[0].size.as_vec3(), (1 << (self.levels.len() - 1)) as f32);
        let width_at = |t: f32| (2.0 * tangent * t).max(1.0).min(widest);
        let blur = 2.0 * (width_at(ray.origin.distance(size / 2.0) + size.length() / 2.0) - 1.0);
        let (enter, leave) = intersect_box(&Bounds { min: Vec3::splat(-blur), max: size + blur }, &ray);
        // The ray restarts where it enters the grid, so that a step is never lost to rounding at a large distance.
        let start = enter.max(START_OFFSET);
        let (ray, length) = (Ray { origin: ray.at(start), direction }, leave.min(distance / self.side) - start);
        let length = length.min(2.0 * (size + blur).length());
        let (mut t, mut absorbance, mut steps) = (0.0, Vec3::ZERO, 0);
        while t < length && leave > start {
            let width = width_at(start + t);
            let (step, here) = (width / 2.0, ray.at(t + width / 4.0));
            let empty = if width < 2.0 { self.occupancy.empty_distance(here, direction) } else { None };
            let taken = empty.map_or(1, |clear| 1 + (clear.min(length - t) / step) as u64);
            if empty.is_none() {
                absorbance += self.extinction(here, width) * step;
            }
            (t, steps) = (t + step * taken as f32, steps + taken);
        }
        ((-absorbance).exp(), steps)
    }

    /// Interpolates between the two levels whose voxels are nearest to `width`.
    #[inline]
    fn extinction(&self, point: Vec3, width: f32) -> Vec3 {
        let level = (width as u32).ilog2() as usize;
        let scale = ((1 << level) as f32).recip();
        let (finer, fraction) = (self.levels[level].sample(point * scale), width * scale - 1.0);
        if fraction > 0.0 { finer.lerp(self.levels[level + 1].sample(point * scale / 2.0), fraction) } else { finer }
    }

    /// The grid's transmittance along Y, as an image in which X runs right and Z down.
    pub fn top_view(&self) -> Image {
        let grid = &self.levels[0];
        let column = |x, z| (-(0..grid.size.y).map(|y| grid.at(IVec3::new(x, y, z))).sum::<Vec3>()).exp();
        let rgb = (0..grid.size.z).flat_map(|z| (0..grid.size.x).map(move |x| column(x, z))).collect();
        Image::opaque(grid.size.x as usize, grid.size.z as usize, rgb)
    }
}
