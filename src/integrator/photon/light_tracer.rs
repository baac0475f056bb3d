//! Light tracing: each vertex of a photon is connected to the camera (Dutré, Lafortune and Willems 1993).

use super::walk::{LightSubpath, PhotonBatch, PhotonKind, PhotonTrial};
use crate::accel::{CONTINUE, Hit, STOP};
use crate::bsdf::{LobeFlags, LobeValue};
use crate::camera::CameraSample;
use crate::integrator::camera::SHADOW_RAY_COST;
use crate::integrator::emission::EmissionSample;
use crate::integrator::interaction::{Interaction, InteractionKind};
use crate::integrator::mis::{Densities, MisStrategies, Travelled};
use crate::integrator::path_state::PathState;
use crate::integrator::sampler::BatchSequence;
use crate::parallel;
use crate::scene::{HitList, RayMask, ShadowRay};
use crate::simd::dispatch;
use crate::sort;
use crate::spectrum::SampledSpectrum;
use glam::{DVec3, Vec3};
use std::f32::consts::{FRAC_1_PI, PI};
use std::ops::Range;

/// Photons in one job, and jobs whose splats are held at once for each thread.
const CHUNK: usize = 512;
const CHUNKS_PER_THREAD: usize = 128;
/// The image is added to in this many bands at once.
const BANDS: usize = 128;

pub struct LightTracer<'a>(PhotonBatch<'a>);

/// What one vertex adds to one pixel, if its photon were the only one.
struct Splat {
    pixel: usize,
    rgb: Vec3,
    /// The density of light tracing over that of path tracing.
    advantage: f32,
}

impl<'a> LightTracer<'a> {
    /// `None` if `techniques` has no light tracing.
    pub fn new(strategies: &'a MisStrategies<'a>, sequence: BatchSequence) -> Option<Self> {
        let ((guide, count), domains) = strategies.light_tracing.zip(strategies.domains)?;
        let kind = PhotonKind::LightTracing;
        Some(Self(PhotonBatch { strategies, domains, guide, kind, sequence, count: count as u32, wavelengths: None }))
    }

    /// Adds its photons to `image`, and returns how many splats were not finite.
    /// `report` is told each share of the work that is done, and returns false to give up.
    pub fn add_to(&self, image: &mut [Vec3], report: &(dyn Fn(f64) -> bool + Sync)) -> Option<u64> {
        let (count, mut sums, mut discarded) = (self.0.count as usize, vec![DVec3::ZERO; image.len()], 0);
        for wave in parallel::ranges(count, CHUNK * CHUNKS_PER_THREAD * rayon::current_num_threads()) {
            discarded += self.add_wave(&mut sums, wave.clone());
            report(wave.len() as f64 / count as f64).then_some(())?;
        }
        parallel::update(image, |pixel, rgb| *rgb += (sums[pixel] / count as f64).as_vec3());
        Some(discarded)
    }

    /// Each pixel takes its splats in the order of their photons, so no thread count changes the sum.
    fn add_wave(&self, sums: &mut [DVec3], photons: Range<usize>) -> u64 {
        let band = sums.len().div_ceil(BANDS).next_power_of_two();
        let band_of = |splat: &(u32, Vec3)| splat.0 as usize >> band.ilog2();
        let chunks = parallel::map(parallel::ranges(photons.len(), CHUNK), |chunk| {
            let (mut splats, mut discarded, mut scratch) = (Vec::with_capacity(CHUNK), 0, Default::default());
            for index in self.0.unless_cancelled(chunk) {
                self.trace((photons.start + index) as u32, &mut scratch, &mut |Splat { pixel, rgb, .. }| {
                    if rgb.is_finite() { splats.push((pixel as u32, rgb)) } else { discarded += 1 }
                });
            }
            (sort::by_bucket(&splats, BANDS, band_of), discarded)
        });
        parallel::for_each(sums.chunks_mut(band).enumerate(), |(number, sums)| {
            for (splats, _) in &chunks {
                let first = splats.partition_point(|splat| band_of(splat) < number);
                for (pixel, rgb) in splats[first..].iter().take_while(|splat| band_of(splat) == number) {
                    sums[*pixel as usize % band] += rgb.as_dvec3();
                }
            }
        });
        chunks.iter().map(|chunk| chunk.1).sum()
    }

    /// Traces its photons for their statistics.
    pub fn trial(&self) -> PhotonTrial {
        let chunks = parallel::map(parallel::ranges(self.0.count as usize, CHUNK), |chunk| {
            let (mut trial, mut scratch) = (PhotonTrial::default(), Default::default());
            for index in self.0.unless_cancelled(chunk) {
                let mut moment = 0.0;
                let (sample, work) = self.trace(index as u32, &mut scratch, &mut |Splat { rgb, advantage, .. }| {
                    let own = Some(rgb.length_squared() / 3.0).filter(|own| own.is_normal());
                    moment += own.unwrap_or(0.0);
                    trial.camera_variance += own.map_or(0.0, |own| own * advantage);
                });
                (trial.variance, trial.cost) = (trial.variance + moment, trial.cost + work);
                trial.photons.extend((moment > 0.0).then(|| (sample, moment.sqrt())));
            }
            trial
        });
        let (count, pixels) = (self.0.count as f32, self.0.strategies.context.scene.sensor().pixel_count() as f32);
        let mut total = PhotonTrial::default();
        for mut chunk in chunks {
            total.variance += chunk.variance / count / pixels / pixels;
            total.camera_variance += chunk.camera_variance / count / count / pixels;
            total.cost += chunk.cost / count;
            total.photons.append(&mut chunk.photons);
        }
        total
    }

    fn trace(
        &self,
        index: u32,
        scratch: &mut (Interaction, HitList),
        splat: &mut dyn FnMut(Splat),
    ) -> (EmissionSample, f32) {
        let mut connections = 0.0;
        let (sample, work) = self.0.trace(index, scratch, &mut |subpath, path, vertex, flux| {
            dispatch!(_ => connections += f32::from(self.connect_to_camera(subpath, path, vertex, flux, splat)));
        });
        (sample, work + connections * SHADOW_RAY_COST)
    }

    /// Returns whether it traced a ray.
    #[inline(always)]
    fn connect_to_camera(
        &self,
        subpath: &LightSubpath,
        path: &mut PathState,
        vertex: &Interaction,
        flux: SampledSpectrum,
        splat: &mut dyn FnMut(Splat),
    ) -> bool {
        let (strategies, geometry) = (self.0.strategies, path.context.geometry);
        let is_beauty = strategies.context.is_beauty();
        let can_connect = if is_beauty { vertex.bsdf.has(LobeFlags::NON_DELTA) } else { is_lit_receiver(path, vertex) };
        if !(can_connect && geometry.primitive(vertex.object).is_visible_to(RayMask::Camera)) {
            return false;
        }
        let Some(camera) = strategies.context.scene.sensor().project(vertex.spawn.position) else { return false };
        let mut advantage = 0.0f32;
        let mut weigh = |class: LobeFlags, is_guided: bool, reverse_pdf: f32| {
            let densities = self.densities(subpath, path, vertex, &camera, (class, is_guided, reverse_pdf));
            advantage = advantage.max(densities.light_tracing / densities.camera);
            // A highlight that has met a non-caster is the camera path's alone.
            let is_highlight = class.intersects(LobeFlags::NEAR_SPECULAR) && subpath.has_bypassed(strategies, path);
            if is_highlight { 0.0 } else { densities.weight(densities.light_tracing) }
        };
        let bsdf = &vertex.bsdf;
        let scattered = if is_beauty {
            bsdf.evaluate(camera.to_camera, |&LobeValue { lobe, wi, .. }| {
                weigh(lobe.class, lobe.is_guided(), lobe.bxdf.reverse_pdf(bsdf.wo, wi))
            })
        } else {
            let cosine = camera.to_camera.dot(vertex.spawn.normal).max(0.0);
            SampledSpectrum::splat(
                bsdf.shading_cosine_ratio() * cosine * weigh(LobeFlags::NON_SPECULAR, true, bsdf.wo.z * FRAC_1_PI),
            )
        };
        if scattered.is_zero() {
            return false;
        }
        let visible = if is_beauty {
            let (from, to_camera) = ((&vertex.spawn, &path.media), (camera.to_camera, camera.distance));
            ShadowRay::from_vertex(path.context, from, to_camera, RayMask::Camera).transmittance(&mut path.sampler.rng)
        } else {
            SampledSpectrum::splat(f32::from(!is_behind_receiver(path, vertex, &camera)))
        };
        if !visible.is_zero() {
            let rgb = path.context.wavelengths.to_rgb(flux * scattered * visible * camera.pixels_per_area);
            splat(Splat { pixel: camera.pixel, rgb, advantage });
        }
        true
    }

    /// The MIS densities of the path that ends at `vertex`, by a lobe that a camera path would leave with `reverse_pdf`.
    #[inline(always)]
    fn densities(
        &self,
        subpath: &LightSubpath,
        path: &PathState,
        vertex: &Interaction,
        camera: &CameraSample,
        (class, is_guided, reverse_pdf): (LobeFlags, bool, f32),
    ) -> Densities {
        let strategies = self.0.strategies;
        let light = subpath.densities(strategies, path);
        if light.camera == 0.0 && (subpath.merge.is_none() || light.merging == 0.0) {
            return Densities { camera: 0.0, light_tracing: 1.0, merging: 0.0 };
        }
        let guide = strategies.guide_at(vertex).filter(|_| is_guided);
        let pdf = guide.map_or(reverse_pdf, |guide| guide.mix(guide.pdf(-path.ray.direction), reverse_pdf));
        let merging = subpath.merge.map_or(0.0, |merge| {
            let length = merge.travelled.total + vertex.t;
            let since_scattering =
                if class.intersects(LobeFlags::NON_SPECULAR) { Some(length) } else { merge.travelled.since_scattering };
            let travelled = Travelled { total: length + camera.distance, since_scattering };
            PI * strategies.merge_radius(merge.object, merge.is_in_medium, travelled).powi(2) * merge.etendue
        });
        let light_tracing = strategies.pixel_etendue(vertex, vertex.bsdf.cosine(vertex.bsdf.wo), pdf);
        light.times(&Densities { camera: strategies.camera_density(camera.pixel), light_tracing, merging })
    }
}

/// Whether a photon has come to the first receiver of a contact, from above its shading horizon.
#[inline(always)]
pub fn is_lit_receiver(path: &PathState, vertex: &Interaction) -> bool {
    let is_receiver = |hit: &Hit| path.context.geometry.is_receiver(hit);
    matches!(&vertex.kind, InteractionKind::Surface { hit, .. } if is_receiver(hit))
        && vertex.bsdf.wo.z > 0.0
        && !vertex.spawn.skipped(false).iter().any(is_receiver)
}

fn is_behind_receiver(path: &PathState, vertex: &Interaction, camera: &CameraSample) -> bool {
    let (geometry, mut is_hidden) = (path.context.geometry, false);
    let visit: &mut dyn FnMut(usize, &Hit) -> f32 = &mut |_, hit| {
        is_hidden |= geometry.is_receiver(hit);
        if is_hidden { STOP } else { CONTINUE }
    };
    geometry.bvh.traverse_unordered(&vertex.spawn.ray(camera.to_camera, false), camera.distance, visit);
    is_hidden
}
