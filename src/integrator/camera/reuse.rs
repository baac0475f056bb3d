//! Path reuse (Bekaert, Sbert and Halton 2002): the light that one pixel's path finds serves its whole tile.
//!
//! A path leaves a diffuse *primary vertex*, and next reflects diffusely, scatters in a medium or escapes. From that
//! *reconnection vertex* it is joined to the primary vertices of the other pixels. Each of those might have sampled
//! it, so they are weighed by the balance heuristic, with each reconnection's transmittance in its pdf.

use crate::accel::PACKET;
use crate::bsdf::DiffuseProfile;
use crate::bsdf::phase::henyey_greenstein;
use crate::geometry::Ray;
use crate::medium::MediumStack;
use crate::sampling::Rng;
use crate::sampling::warp::power_heuristic;
use crate::scene::{RayMask, ShadingContext, ShadowRay};
use crate::simd::dispatch;
use crate::spectrum::SampledSpectrum;
use arrayvec::ArrayVec;
use glam::Vec3;
use smallvec::SmallVec;

/// A reconnection stops this share short of its end, which rounding could put behind the surface.
const SHORTFALL: f32 = 4e-6;
/// A path faces Russian roulette if it is dimmer than this many times the mean of its round.
const RR_THRESHOLD: f32 = 3.0;

/// A point just off a diffuse surface.
#[derive(Clone, Copy)]
pub struct DiffusePoint {
    pub position: Vec3,
    pub geometric_normal: Vec3,
    pub shading_normal: Vec3,
    pub profile: DiffuseProfile,
}

pub struct PrimaryVertex {
    pub point: DiffusePoint,
    pub media: MediumStack,
    pub slot: usize,
    /// The path's throughput times the diffuse albedo.
    pub weight: SampledSpectrum,
    /// The expected number of paths that leave it by its diffuse lobe, and that number as MIS against NEE counts it.
    pub paths: f32,
    pub paths_against_nee: f32,
}

#[derive(Clone, Copy)]
pub enum ReconnectionVertex {
    Surface(DiffusePoint),
    Medium {
        position: Vec3,
        g: f32,
    },
    /// With the pdf of NEE.
    Environment {
        direction: Vec3,
        light_pdf: f32,
    },
}

pub struct ReusablePath {
    pub vertex: ReconnectionVertex,
    pub media: MediumStack,
    /// The scattering coefficient there over its mean; 1 if it is not in a medium.
    pub tint: SampledSpectrum,
    /// What leaves `vertex`, without its profile or phase function, times the path's weight against a plain one.
    /// In a medium there is a term for each direction that light comes from.
    pub terms: SmallVec<[(Vec3, SampledSpectrum); 2]>,
    /// What reaches its own primary vertex, by which it faces Russian roulette.
    pub brightness: f32,
}

/// One sample from each pixel of a tile. They all have the same wavelengths.
pub struct ReuseRound<'a> {
    pub context: ShadingContext<'a>,
    pub primaries: Vec<PrimaryVertex>,
    pub paths: Vec<ReusablePath>,
}

/// A path's reconnection to one primary vertex.
struct Reconnection {
    ray: Ray,
    length: f32,
    /// If nothing were in the way: the pdf with which that vertex would sample it, and the light that it would bring.
    density: f32,
    light: SampledSpectrum,
}

impl<'a> ReuseRound<'a> {
    /// Gives `output` the light that each primary vertex receives, and how many rays were traced for each.
    pub fn reconnect(&self, rng: &mut Rng, output: &mut dyn FnMut(usize, Vec3, f32)) {
        let count = self.primaries.len();
        let threshold = RR_THRESHOLD * self.paths.iter().map(|path| path.brightness).sum::<f32>() / count as f32;
        let (mut received, mut passed) = (vec![SampledSpectrum::ZERO; count], Vec::with_capacity(count));
        let (mut due, mut rays, mut shadows) = (rng.one(), 0, Vec::with_capacity(PACKET));
        dispatch!(_ => for path in &self.paths {
            let survival = (path.brightness / threshold).min(1.0);
            due += survival;
            if due >= 1.0 {
                due -= 1.0;
                let (density, traced) = self.trace(path, (&mut shadows, rng), &mut passed);
                let weight = (survival * density).recip();
                passed.drain(..).for_each(|(primary, light)| received[primary] += light * weight);
                rays += traced;
            }
        });
        for (primary, light) in self.primaries.iter().zip(received) {
            output(primary.slot, self.context.wavelengths.to_rgb(primary.weight * light), rays as f32 / count as f32);
        }
    }

    /// Adds the primary vertices that `path` lights to `passed`, each with its light. Returns the sum of their
    /// densities, and the number of rays.
    #[inline(always)]
    fn trace(
        &self,
        path: &ReusablePath,
        (shadows, rng): (&mut Vec<ShadowRay<'a>>, &mut Rng),
        passed: &mut Vec<(usize, SampledSpectrum)>,
    ) -> (f32, usize) {
        // The weights need each transmittance exactly.
        let (context, mut total, mut traced) = (ShadingContext { shadow_rr_threshold: 0.0, ..self.context }, 0.0, 0);
        let is_environment = matches!(path.vertex, ReconnectionVertex::Environment { .. });
        for (packet, primaries) in self.primaries.chunks(PACKET).enumerate() {
            let mut lanes = ArrayVec::<_, PACKET>::new();
            for (lane, primary) in primaries.iter().enumerate() {
                if let Some(Reconnection { ray, length, density, light }) = primary.reconnect(path) {
                    let media = if is_environment { &primary.media } else { &path.media };
                    shadows.push(ShadowRay::new(context, ray, length, media.clone(), RayMask::All));
                    lanes.push((packet * PACKET + lane, density, light));
                }
            }
            ShadowRay::trace_packet(shadows, rng);
            for (shadow, &(primary, density, light)) in shadows.iter_mut().zip(&lanes) {
                let transmittance = shadow.finish(rng);
                let density = density * (transmittance * path.tint).mean();
                if density > 0.0 && !shadow.state.met_grid {
                    total += density;
                    passed.push((primary, transmittance * light));
                }
            }
            traced += lanes.len();
            shadows.clear();
        }
        (total, traced)
    }
}

impl PrimaryVertex {
    /// `None` if either end faces away.
    #[inline(always)]
    fn reconnect(&self, path: &ReusablePath) -> Option<Reconnection> {
        let (own, first) = (&self.point, path.terms[0].1);
        // Rays start at their common end, where a packet's frustum is tight.
        let from = |origin: Vec3| {
            let offset = own.position - origin;
            let length = offset.length();
            (Ray { origin, direction: offset * length.recip() }, length)
        };
        let (ray, length, cosine, geometry, light) = match path.vertex {
            ReconnectionVertex::Surface(other) => {
                let (ray, length) = from(other.position);
                let ([geometric, shading], [_, cosine]) = (other.cosines(ray.direction)?, own.cosines(-ray.direction)?);
                (ray, length, cosine, geometric / (length * length), first * other.profile.at(shading))
            }
            ReconnectionVertex::Medium { position, g } => {
                let ((ray, length), mut light) = (from(position), SampledSpectrum::ZERO);
                let [_, cosine] = own.cosines(-ray.direction)?;
                for &(to_light, term) in &path.terms {
                    light += term * henyey_greenstein(g, -ray.direction.dot(to_light));
                }
                (ray, length, cosine, (length * length).recip(), light)
            }
            ReconnectionVertex::Environment { direction, light_pdf } => {
                let [_, cosine] = own.cosines(direction)?;
                let weight = power_heuristic(cosine * std::f32::consts::FRAC_1_PI * self.paths_against_nee, light_pdf);
                (Ray { origin: own.position, direction }, f32::INFINITY, cosine, 1.0, first * weight)
            }
        };
        Some(Reconnection {
            ray,
            length: length * (1.0 - SHORTFALL),
            density: self.paths * cosine * geometry,
            light: light * (cosine * geometry * own.profile.at(cosine)),
        })
    }
}

impl DiffusePoint {
    /// Of `direction` to the geometric and the shading normal, if both are positive.
    #[inline(always)]
    fn cosines(&self, direction: Vec3) -> Option<[f32; 2]> {
        let cosines = [self.geometric_normal.dot(direction), self.shading_normal.dot(direction)];
        (cosines[0] > 0.0 && cosines[1] > 0.0).then_some(cosines)
    }
}
