//! Merging: stochastic progressive photon mapping (SPPM; Hachisuka and Jensen 2009, Knaus and Zwicker 2011) at camera
//! vertices of any depth but the first. In media it uses the beam radiance estimate (Jarosz, Zwicker and Jensen 2008).
//!
//! This is the one biased technique. It blurs caustics over a radius, which shrinks as the render goes on.

use super::gather::{Gatherer, trace_gather_path};
use super::map::PhotonMap;
use super::walk::{PhotonBatch, PhotonKind, PhotonTrial};
use crate::bsdf::{LobeFlags, LobeValue, TransportMode};
use crate::geometry::Bounds;
use crate::integrator::emission::EmissionSample;
use crate::integrator::interaction::Interaction;
use crate::integrator::mis::{CameraSubpath, Densities, MisStrategies};
use crate::integrator::path_state::PathState;
use crate::integrator::sampler::BatchSequence;
use crate::integrator::sampler::PathSampler;
use crate::math::{hash, unit_float};
use crate::parallel;
use crate::sampling::Sobol;
use crate::scene::{HitList, RayMask};
use crate::spectrum::{SampledSpectrum, SampledWavelengths};
use glam::Vec3;
use std::f32::consts::PI;

/// Photons, and pixels, in one job.
const CHUNK: usize = 256;
/// The cost of storing a photon, and of a query.
const STORE_COST: f32 = 1.5;
const QUERY_COST: f32 = 1.5;

/// How a batch's merging is cut into rounds. A round has one photon map, and all its paths have the same wavelengths.
#[derive(Debug, Clone, Copy)]
pub struct MergingRounds {
    rounds: u32,
    /// In each round.
    photons: u32,
    /// Gathering paths for each pixel, in all rounds together; a whole number if above 1.
    paths: f32,
}

impl MergingRounds {
    /// For about `paths` gathering paths, and as many photons, for each pixel.
    pub fn new(paths: f32, pixels: usize) -> Self {
        /// With fewer rounds, the wavelengths that they share would tint the whole batch.
        const FEWEST_ROUNDS: u32 = 4;
        const FEWEST_PHOTONS: f32 = 8192.0;
        const MOST_PHOTONS: f32 = (1 << 21) as f32;
        let paths = if paths > 1.0 { paths.round() } else { paths };
        let total = paths * pixels as f32;
        let rounds = ((total / (pixels as f32).clamp(FEWEST_PHOTONS, MOST_PHOTONS)) as u32).max(FEWEST_ROUNDS);
        Self { rounds, photons: (total / rounds as f32).ceil() as u32, paths }
    }

    /// One round of about `photons` photons and paths, for a trial.
    pub fn single(photons: u32, pixels: usize) -> Self {
        let paths = photons as f32 / pixels as f32;
        Self { rounds: 1, photons, paths: if paths > 1.0 { paths.round() } else { paths } }
    }

    /// The pairs of a photon and a gathering path, for each pixel.
    pub fn pairs(&self) -> f32 {
        self.photons as f32 * self.paths
    }
}

pub struct Merging<'a> {
    batch: PhotonBatch<'a>,
    plan: MergingRounds,
}

struct StoredPhoton {
    flux: SampledSpectrum,
    to_light: Vec3,
    /// The geometric normal on its side; zero in a medium.
    normal: Vec3,
    material: u32,
    /// The refractive index on its side.
    ior: f32,
    /// The light's factors of the MIS densities.
    densities: Densities,
    /// Whether it lies on or in an object that it has ignored, as a non-caster.
    is_on_non_caster: bool,
    emission: u32,
}

#[derive(Default)]
struct Round {
    photons: Vec<StoredPhoton>,
    /// On surfaces, and in media.
    maps: [PhotonMap; 2],
    emissions: Vec<EmissionSample>,
    work: f32,
}

/// One pixel's paths in one round.
struct Gathering<'g> {
    strategies: &'g MisStrategies<'g>,
    round: &'g Round,
    radiance: SampledSpectrum,
    work: f32,
    /// If set, takes each photon's emission and contribution, and how much denser merging is than path tracing.
    credits: Option<&'g mut Vec<(u32, f32, f32)>>,
}

impl<'a> Merging<'a> {
    /// `None` if `techniques` has no merging.
    pub fn new(strategies: &'a MisStrategies<'a>, seed: u64, plan: MergingRounds) -> Option<Self> {
        let ((guide, _), domains) = strategies.merging.zip(strategies.domains)?;
        let batch = PhotonBatch {
            strategies,
            domains,
            guide,
            kind: PhotonKind::Merging,
            sequence: BatchSequence::new(seed),
            count: plan.photons,
            wavelengths: None,
        };
        Some(Self { batch, plan })
    }

    /// Adds its rounds to `image`, and returns how many samples were not finite.
    /// `report` is told each share of the work that is done, and returns false to give up.
    pub fn add_to(&self, image: &mut [Vec3], report: &(dyn Fn(f64) -> bool + Sync)) -> Option<u64> {
        let mut discarded = 0;
        for number in 0..self.plan.rounds {
            let u =
                (number as f32 + Sobol::new(self.batch.sequence.seed, 0).evenly_spaced(0)) / self.plan.rounds as f32;
            let is_spectral = self.batch.strategies.context.options.spectral;
            let wavelengths = if is_spectral { SampledWavelengths::sample(u) } else { SampledWavelengths::rgb() };
            let round = self.trace_photons(number, wavelengths);
            let chunks = image.chunks_mut(CHUNK).enumerate().filter(|_| !round.photons.is_empty());
            let counts = parallel::map(chunks, |(chunk, pixels)| {
                let (mut scratch, mut discarded) = (Default::default(), 0);
                for (pixel, rgb) in (chunk * CHUNK..).zip(pixels).take_while(|_| report(0.0)) {
                    let mut gathering = Gathering::new(self.batch.strategies, &round, None);
                    let found = self.gather(number, pixel, wavelengths, &mut scratch, &mut gathering);
                    if found.is_finite() { *rgb += found } else { discarded += 1 }
                }
                discarded
            });
            discarded += counts.into_iter().sum::<u64>();
            report(1.0 / f64::from(self.plan.rounds)).then_some(())?;
        }
        Some(discarded)
    }

    /// Runs its first round for the statistics.
    pub fn trial(&self) -> PhotonTrial {
        let (wavelengths, pixels) =
            (SampledWavelengths::rgb(), self.batch.strategies.context.scene.sensor().pixel_count());
        let round = self.trace_photons(0, wavelengths);
        let chunks = parallel::map(parallel::ranges(pixels, CHUNK), |chunk| {
            let (mut scratch, mut credits, mut moment, mut work) = (Default::default(), Vec::new(), 0.0, 0.0);
            for pixel in self.batch.unless_cancelled(chunk) {
                let mut gathering = Gathering::new(self.batch.strategies, &round, Some(&mut credits));
                let found = self.gather(0, pixel, wavelengths, &mut scratch, &mut gathering);
                (moment, work) = (
                    moment + if found.is_finite() { found.length_squared() / 3.0 } else { 0.0 },
                    work + gathering.work,
                );
            }
            (credits, moment, work)
        });
        let (paths, scale) = (self.plan.paths * pixels as f32, 1.0 / self.plan.pairs());
        let (mut trial, mut values) = (
            PhotonTrial { cost: round.work / self.plan.photons as f32, ..Default::default() },
            vec![0.0; round.emissions.len()],
        );
        for (credits, moment, work) in chunks {
            trial.variance += moment / pixels as f32 * self.plan.paths;
            trial.cost += work / paths;
            for (emission, value, advantage) in credits {
                values[emission as usize] += value;
                trial.camera_variance += (value * scale).powi(2) * advantage / pixels as f32;
            }
        }
        trial.photons = round.emissions.into_iter().zip(values).filter(|(_, value)| *value > 0.0).collect();
        trial
    }

    fn trace_photons(&self, number: u32, wavelengths: &'static SampledWavelengths) -> Round {
        let batch = PhotonBatch {
            sequence: BatchSequence::new(hash([self.batch.sequence.seed, number.into()])),
            wavelengths: Some(wavelengths),
            ..self.batch
        };
        let chunks = parallel::map(parallel::ranges(batch.count as usize, CHUNK), |chunk| {
            let (mut part, mut positions, mut scratch) = (Round::default(), Vec::new(), Default::default());
            for index in batch.unless_cancelled(chunk) {
                let (before, emission) = (part.photons.len(), part.emissions.len() as u32);
                let (sample, work) = batch.trace(index as u32, &mut scratch, &mut |subpath, path, vertex, flux| {
                    if vertex.bsdf.has(LobeFlags::NON_SPECULAR) {
                        let primitive = path.context.geometry.primitive(vertex.object);
                        positions.push(vertex.spawn.position);
                        part.photons.push(StoredPhoton {
                            flux,
                            to_light: -path.ray.direction,
                            normal: vertex.spawn.normal,
                            material: primitive.material as u32,
                            ior: ior_around(path),
                            densities: subpath.densities(batch.strategies, path),
                            is_on_non_caster: !primitive.is_visible_to(path.mask),
                            emission,
                        });
                    }
                });
                part.emissions.extend((part.photons.len() > before).then_some(sample));
                part.work += work + STORE_COST * (part.photons.len() - before) as f32;
            }
            (part, positions)
        });
        let (mut round, mut points) = (Round::default(), [Vec::new(), Vec::new()]);
        for (part, positions) in chunks {
            for (photon, position) in part.photons.into_iter().zip(positions) {
                points[usize::from(photon.normal == Vec3::ZERO)].push((position, round.photons.len() as u32));
                round.photons.push(StoredPhoton { emission: photon.emission + round.emissions.len() as u32, ..photon });
            }
            round.emissions.extend(part.emissions);
            round.work += part.work;
        }
        Round { maps: points.map(PhotonMap::new), ..round }
    }

    /// What `pixel` takes from round `number`. Its paths are dealt out to the rounds in turn.
    fn gather(
        &self,
        number: u32,
        pixel: usize,
        wavelengths: &'static SampledWavelengths,
        scratch: &mut (Interaction, HitList),
        gathering: &mut Gathering,
    ) -> Vec3 {
        let (seed, MergingRounds { rounds, paths, .. }) = (hash([!self.batch.sequence.seed, pixel as u64]), self.plan);
        let count = if paths >= 1.0 { paths as u32 } else { u32::from(unit_float(seed as u32) < paths) };
        for index in ((number + (seed >> 32) as u32 % rounds) % rounds..count).step_by(rounds as usize) {
            let work = trace_gather_path(
                self.batch.strategies,
                (pixel, PathSampler::new(seed, index)),
                wavelengths,
                scratch,
                gathering,
            );
            gathering.work += work;
        }
        wavelengths.to_rgb(gathering.radiance) / self.plan.pairs()
    }
}

fn ior_around(path: &PathState) -> f32 {
    path.media.active(RayMask::All as u8).map_or(1.0, |solid| path.context.geometry.material(solid.object).ior)
}

impl<'g> Gathering<'g> {
    fn new(strategies: &'g MisStrategies<'g>, round: &'g Round, credits: Option<&'g mut Vec<(u32, f32, f32)>>) -> Self {
        Self { strategies, round, radiance: SampledSpectrum::ZERO, work: 0.0, credits }
    }

    /// Adds `photon` at `vertex`, where `weight` is the path's throughput over the kernel's area of this `radius`.
    fn merge(
        &mut self,
        subpath: &CameraSubpath,
        vertex: &Interaction,
        photon: &StoredPhoton,
        radius: f32,
        weight: SampledSpectrum,
    ) {
        let (strategies, mut advantage) = (self.strategies, 0.0f32);
        let has_scattered = subpath.travelled.since_scattering.is_some();
        let reflected = vertex.bsdf.evaluate(photon.to_light, |&LobeValue { lobe, wi, pdf, eta, .. }| {
            // Beyond what the camera sees, a non-caster only reflects diffusely.
            let is_ignored = photon.is_on_non_caster && has_scattered && !lobe.class.intersects(LobeFlags::OPAQUE);
            if is_ignored || !lobe.class.intersects(LobeFlags::NON_SPECULAR) {
                return 0.0;
            }
            let mut camera = subpath.through(vertex, eta);
            let etendue = strategies.kernel_etendue(vertex.object, vertex.is_in_medium(), vertex.bsdf.cosine(wi), pdf);
            camera.merging = PI * radius * radius * etendue;
            camera.light_tracing *= f32::from(!photon.is_on_non_caster);
            let densities = photon.densities.times(&camera);
            advantage = advantage.max(densities.merging / densities.camera);
            densities.weight(densities.merging)
        });
        let light = photon.flux * reflected * weight;
        self.radiance += light;
        if let Some(credits) = self.credits.as_mut().filter(|_| light.mean().is_normal()) {
            credits.push((photon.emission, light.mean(), advantage));
        }
    }
}

impl Gatherer for Gathering<'_> {
    fn takes_segments(&self) -> bool {
        !self.round.maps[1].is_empty()
    }

    fn vertex(&mut self, subpath: &CameraSubpath, path: &mut PathState, vertex: &Interaction) {
        /// A photon counts if the cosine between its surface and the vertex's is at least this.
        const SAME_SURFACE: f32 = 0.7;
        if path.depth == 0 || vertex.is_in_medium() || !vertex.bsdf.has(LobeFlags::NON_SPECULAR) {
            return;
        }
        let (centre, normal, round) = (vertex.spawn.position, vertex.spawn.normal, self.round);
        let radius = self.strategies.merge_radius(vertex.object, false, subpath.travelled.plus(vertex.t));
        let (material, weight) = (path.context.geometry.primitive(vertex.object).material, path.throughput.weight);
        let reaches = |bounds: &Bounds| {
            (centre.clamp(bounds.min, bounds.max).distance_squared(centre) < radius * radius).then_some(radius)
        };
        let ior = ior_around(path);
        self.work += QUERY_COST;
        round.maps[0].query(&mut path.sampler.rng, reaches, &mut |position, index, count| {
            if position.distance_squared(centre) >= radius * radius {
                return;
            }
            let photon = &round.photons[index as usize];
            let facing = photon.normal.dot(normal) * photon.to_light.dot(normal).signum();
            // One floor may run on from under water into the air.
            let is_across_boundary = photon.ior != ior && photon.normal.dot(normal) > 0.0;
            if photon.material as usize == material && facing > SAME_SURFACE && !is_across_boundary {
                // The BSDF's value includes a cosine, which the density of photons already has.
                let area =
                    PI * radius * radius * photon.to_light.dot(normal).abs().max(photon.to_light.dot(photon.normal));
                self.merge(subpath, vertex, photon, radius, weight * (count / area));
            }
        });
    }

    fn segment(&mut self, subpath: &CameraSubpath, path: &mut PathState, span: (f64, f64)) {
        let (geometry, strategies, round) = (path.context.geometry, self.strategies, self.round);
        let segment = geometry.medium_segment(&path.media, path.mask, &path.ray, span);
        let Some(segment) = segment.filter(|segment| segment.medium.mean_scattering > 0.0) else { return };
        let (start, direction, mut rng) = (span.0 as f32, path.ray.direction, path.sampler.rng.fork());
        // Deep in the medium little is left, so the beam ends there by Russian roulette.
        let sure = 2.0 / segment.medium.mean_scattering;
        let survival = |t: f32| (sure / t).powi(2).min(1.0);
        let (origin, length) = (path.ray.at(start), segment.length.min(sure / (1.0 - rng.one()).sqrt()));
        let radius_at = |t: f32| strategies.merge_radius(segment.object, true, subpath.travelled.plus(start + t));
        let (widest, inverse) =
            (radius_at(length), direction.abs().max(Vec3::splat(1e-20)).copysign(direction).recip());
        let reaches = |bounds: &Bounds| {
            let (low, high) = ((bounds.min - widest - origin) * inverse, (bounds.max + widest - origin) * inverse);
            (low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(length)).then_some(widest)
        };
        let (material, mut vertex) = (geometry.primitive(segment.object).material, Interaction::default());
        self.work += 4.0 * QUERY_COST;
        round.maps[1].query(&mut path.sampler.rng, reaches, &mut |position, index, count| {
            let t = (position - origin).dot(direction);
            let distance = (position - origin).cross(direction).length();
            if !(t > 0.0 && t < length && distance < widest) {
                return;
            }
            let (photon, radius) = (&round.photons[index as usize], radius_at(t));
            if distance < radius && photon.material as usize == material {
                vertex.set_in_medium(&path.ray, start, &segment, t, TransportMode::Radiance);
                let weight =
                    path.throughput.weight * segment.truncated(t).transmittance(path.context.wavelengths, &mut rng);
                self.merge(subpath, &vertex, photon, radius, weight * (count / (PI * radius * radius * survival(t))));
            }
        });
    }
}
