//! Points that the camera sees through glass or in a mirror. No photon can be joined to the camera
//! from there, so those that land nearby are counted instead (Hachisuka and Jensen 2009).
//! That blurs them over a radius, which shrinks as the render goes on.

use super::draws::Draws;
use super::path::{End, Path};
use super::stage::Stage;
use super::vertex::{Matter, Vertex};
use crate::bsdf::TransportMode;
use crate::geometry::Bounds;
use crate::math::{hash, mix};
use crate::scene::{HitList, Pass};
use crate::spectrum::{SampledSpectrum, SampledWavelengths};
use glam::{IVec3, Vec2, Vec3};
use rayon::prelude::*;
use std::f32::consts::PI;

/// The radius in the first round, in the widths of a pixel's beam.
const FIRST_RADIUS: f32 = 1.5;
/// The brightness under which roulette begins.
const WORTH: f32 = 0.2;

struct Point {
    pixel: u32,
    material: usize,
    position: Vec3,
    /// Zero in a medium.
    normal: Vec3,
    to_camera: Vec3,
    weight: SampledSpectrum,
    /// How far the camera's path has come.
    travelled: f32,
}

/// One round's points, which share its wavelengths, in a hashed grid.
pub struct Gathers {
    /// Every photon of the round must have them too.
    pub wavelengths: &'static SampledWavelengths,
    /// In the order of their buckets, which begin at `starts`.
    points: Vec<Point>,
    starts: Vec<u32>,
    radius: f32,
    bounds: Bounds,
}

/// Which of a batch's rounds it is.
pub struct Round {
    pub batch_seed: u64,
    pub index: u32,
    /// Its number among the rounds of all batches.
    pub overall: u64,
    /// One pixel in this many takes part.
    pub stride: u32,
    /// The number in [0, 1) that picks its wavelengths.
    pub spread: f32,
}

impl Gathers {
    /// `None` if the camera sees nothing that way.
    pub fn new(stage: &Stage, round: &Round) -> Option<Self> {
        (stage.options.pass == Pass::Beauty).then_some(())?;
        let wavelengths =
            if stage.options.spectral { SampledWavelengths::sample(round.spread) } else { SampledWavelengths::rgb() };
        let pixels = (0..stage.scene.sensor().pixel_count() as u32).into_par_iter();
        let found = pixels.fold(Vec::new, |mut points, pixel| {
            follow(stage, (round, wavelengths), pixel, &mut points);
            points
        });
        let mut points: Vec<Point> = found.flatten_iter().collect();
        let mut distances: Vec<f32> =
            points.iter().step_by(points.len() / 1024 + 1).map(|point| point.travelled).collect();
        distances.sort_by(f32::total_cmp);
        // r² ∝ i^(−1/3) balances blur against noise (Knaus and Zwicker 2011).
        let shrink = ((round.overall + 1) as f32).powf(-1.0 / 6.0);
        let radius = FIRST_RADIUS * shrink * stage.scene.sensor().footprint(*distances.get(distances.len() / 2)?);
        let buckets = points.len().next_power_of_two();
        let bucket = |point: &Point| bucket_of(cell_of(point.position, radius), buckets);
        points.par_sort_by_cached_key(bucket);
        let order: Vec<usize> = points.par_iter().map(bucket).collect();
        let starts =
            (0..=buckets).into_par_iter().map(|bucket| order.partition_point(|&other| other < bucket) as u32).collect();
        let bounds =
            points.par_iter().map(|point| Bounds::EMPTY.with(point.position)).reduce(|| Bounds::EMPTY, Bounds::union);
        Some(Self {
            wavelengths,
            points,
            starts,
            radius,
            bounds: Bounds { min: bounds.min - radius, max: bounds.max + radius },
        })
    }

    /// Gives `add` each pixel that sees a point near a photon's `vertex`, and the share of the photon's flux that it sees.
    #[inline]
    pub fn merge(&self, stage: &Stage, vertex: &Vertex, mut add: impl FnMut(usize, SampledSpectrum)) {
        let (position, normal, radius) = (vertex.site.position, vertex.site.normal, self.radius);
        if !self.bounds.contains(position) {
            return;
        }
        let material = stage.scene.world().primitive(vertex.object).material;
        let lowest = cell_of(position - radius, radius);
        for cell in (0..8).map(|corner| lowest.wrapping_add(IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2))) {
            let bucket = bucket_of(cell, self.starts.len() - 1);
            for point in &self.points[self.starts[bucket] as usize..self.starts[bucket + 1] as usize] {
                let near = point.position.distance_squared(position) < radius * radius;
                if !(near && point.material == material && cell_of(point.position, radius) == cell) {
                    continue;
                }
                let facing = point.normal.dot(normal);
                let size = match vertex.matter {
                    Matter::Medium(_) if point.normal == Vec3::ZERO => 4.0 / 3.0 * PI * radius.powi(3),
                    Matter::Surface { .. } if facing.abs() > 0.7 && point.to_camera.dot(normal) * facing > 0.0 => {
                        PI * radius * radius * point.to_camera.dot(normal).abs()
                    }
                    _ => continue,
                };
                let sent = vertex.evaluate(point.to_camera, TransportMode::Importance, |kind, _| {
                    f32::from(!kind.is_near_specular())
                });
                add(point.pixel as usize, sent * point.weight / size);
            }
        }
    }
}

/// Follows one camera path as long as it only bends, and notes where it could scatter.
fn follow(
    stage: &Stage,
    (round, wavelengths): (&Round, &'static SampledWavelengths),
    pixel: u32,
    points: &mut Vec<Point>,
) {
    let (view, seed) = (stage.scene.sensor(), hash([!round.batch_seed, pixel.into()]));
    if !(mix(seed) as u32).wrapping_add(round.index).is_multiple_of(round.stride) {
        return;
    }
    let mut draws = Draws::new(seed, round.index / round.stride);
    let ray = view
        .ray(Vec2::new((pixel as usize % view.width) as f32, (pixel as usize / view.width) as f32) + draws.start().0);
    let (context, solids) = (stage.context(wavelengths), stage.solids_at_camera(&ray));
    let mut path = Path::new(context, TransportMode::Radiance, ray, solids, draws.hero());
    let (mut hits, mut slot, mut travelled) = (HitList::new(), None, 0.0);
    loop {
        let mut leg = draws.leg(path.turns);
        path.find(&mut hits);
        let end = path.fly(&mut hits, (&mut leg, &mut draws.random), &mut slot, |path, vertex, _| {
            if path.turns > 0 && vertex.has(|kind| !kind.is_near_specular()) {
                let mut weight = path.throughput.weight * round.stride as f32;
                if let Matter::Medium(scattering) = vertex.matter {
                    // The photon's weight holds the scattering coefficient too.
                    weight = weight / scattering.at_least(f32::MIN_POSITIVE);
                }
                let (position, normal, to_camera) = (vertex.site.position, vertex.site.normal, -path.ray.direction);
                let (material, travelled) =
                    (context.world.primitive(vertex.object).material, travelled + position.distance(path.ray.origin));
                points.push(Point { pixel, material, position, normal, to_camera, weight, travelled });
            }
        });
        let (End::Turning, Some(vertex)) = (end, &slot) else { return };
        let scatter = vertex.scatter(&mut leg, TransportMode::Radiance, &mut draws.random);
        let Some((kind, scatter)) = scatter.filter(|(kind, _)| kind.is_near_specular()) else { return };
        travelled += vertex.site.position.distance(path.ray.origin);
        path.turn(vertex, kind, &scatter);
        path.pass_covers(vertex);
        if !path.survives(WORTH, &mut draws.random) {
            return;
        }
    }
}

/// Cells are as wide as a ball, so a ball meets at most two on each axis.
#[inline]
fn cell_of(position: Vec3, radius: f32) -> IVec3 {
    (glam::Vec3A::from(position) / (2.0 * radius)).floor().as_ivec3()
}

#[inline]
fn bucket_of(cell: IVec3, buckets: usize) -> usize {
    let [x, y, z] = cell.as_uvec3().to_array().map(u64::from);
    mix(x ^ y << 21 ^ z << 42) as usize & (buckets - 1)
}
