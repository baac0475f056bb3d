//! Path reuse (Bekaert, Sbert and Halton 2002): the light that one pixel's path finds serves its whole tile.
//!
//! A path that leaves a diffuse *primary vertex* and next reflects diffusely, or escapes, is reconnected from there to
//! the primary vertices of the other pixels. Each of those might have sampled it, so they are weighed by the balance
//! heuristic, with the transmittance of each reconnection in its pdf.

use crate::accel::PACKET;
use crate::bsdf::DiffuseProfile;
use crate::geometry::Ray;
use crate::sampling::Rng;
use crate::sampling::warp::power_heuristic;
use crate::scene::ShadingContext;
use crate::simd::dispatch;
use crate::spectrum::SampledSpectrum;
use arrayvec::ArrayVec;
use glam::Vec3;

/// A reconnection stops this share short of its end, which rounding could put behind the surface.
const SHORTFALL: f32 = 4e-6;
/// A path faces Russian roulette if it is dimmer than this many times the mean of its round.
const RR_THRESHOLD: f32 = 1.5;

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
    /// With the pdf of NEE.
    Environment {
        direction: Vec3,
        light_pdf: f32,
    },
}

pub struct ReusablePath {
    pub vertex: ReconnectionVertex,
    /// What leaves `vertex`, less its profile, times the inverse of whatever made this path likelier than a plain one.
    pub radiance: SampledSpectrum,
}

/// One sample from each pixel of a tile. They all have the same wavelengths.
pub struct ReuseRound<'a> {
    pub context: ShadingContext<'a>,
    pub primaries: Vec<PrimaryVertex>,
    pub paths: Vec<ReusablePath>,
}

/// A path's reconnection to one primary vertex.
#[derive(Clone, Copy)]
struct Reconnection {
    primary: usize,
    /// The pdf with which that would sample it if nothing were in the way, and the geometry and BSDF terms.
    density: f32,
    value: f32,
}

impl ReuseRound<'_> {
    /// Gives `output` the light that each primary vertex receives, and how many rays were traced for each.
    pub fn reconnect(&self, rng: &mut Rng, output: &mut dyn FnMut(usize, Vec3, f32)) {
        let count = self.primaries.len();
        let mean = self.paths.iter().map(|path| path.radiance.mean()).sum::<f32>() / count as f32;
        let (mut received, mut passed) = (vec![SampledSpectrum::ZERO; count], Vec::with_capacity(count));
        let (mut due, mut rays) = (rng.one(), 0);
        dispatch!(_ => for path in &self.paths {
            let survival = (path.radiance.mean() / (RR_THRESHOLD * mean)).min(1.0);
            due += survival;
            if due >= 1.0 {
                due -= 1.0;
                let (density, traced) = self.trace(&path.vertex, &mut passed);
                let radiance = path.radiance / (survival * density);
                passed.drain(..).for_each(|(primary, weight)| received[primary] += weight * radiance);
                rays += traced;
            }
        });
        for (primary, light) in self.primaries.iter().zip(received) {
            output(primary.slot, self.context.wavelengths.to_rgb(primary.weight * light), rays as f32 / count as f32);
        }
    }

    /// Adds the primary vertices that `vertex` lights to `passed`, each with its weight. Returns the sum of their
    /// densities, and the number of rays.
    #[inline(always)]
    fn trace(&self, vertex: &ReconnectionVertex, passed: &mut Vec<(usize, SampledSpectrum)>) -> (f32, usize) {
        let (mut total, mut traced) = (0.0, 0);
        for (packet, primaries) in self.primaries.chunks(PACKET).enumerate() {
            let (mut rays, mut t_max) = (ArrayVec::<_, PACKET>::new(), [0.0; PACKET]);
            let mut reconnections = ArrayVec::<_, PACKET>::new();
            for (lane, primary) in primaries.iter().enumerate() {
                if let Some((ray, length, [density, value])) = primary.reconnect(vertex) {
                    t_max[rays.len()] = length;
                    rays.push(ray);
                    reconnections.push(Reconnection { primary: packet * PACKET + lane, density, value });
                }
            }
            traced += rays.len();
            for (reconnection, transmittance) in
                reconnections.iter().zip(&self.context.thin_transmittances(&rays, t_max))
            {
                let density = reconnection.density * transmittance.mean();
                if density > 0.0 {
                    total += density;
                    passed.push((reconnection.primary, *transmittance * reconnection.value));
                }
            }
        }
        (total, traced)
    }
}

impl PrimaryVertex {
    /// The ray between it and `vertex`, its length, and [`Reconnection`]'s density and value. `None` if either faces away.
    #[inline(always)]
    fn reconnect(&self, vertex: &ReconnectionVertex) -> Option<(Ray, f32, [f32; 2])> {
        let own = &self.point;
        match vertex {
            // From their common end, where a packet's frustum is tight.
            ReconnectionVertex::Surface(other) => {
                let offset = own.position - other.position;
                let length = offset.length();
                let direction = offset * length.recip();
                let (cosines, own_cosines) = (other.cosines(direction)?, own.cosines(-direction)?);
                let geometry = own_cosines[1] * cosines[0] / (length * length);
                let value = geometry * own.profile.at(own_cosines[1]) * other.profile.at(cosines[1]);
                let ray = Ray { origin: other.position, direction };
                Some((ray, length * (1.0 - SHORTFALL), [self.paths * geometry, value]))
            }
            &ReconnectionVertex::Environment { direction, light_pdf } => {
                let [_, cosine] = own.cosines(direction)?;
                let pdf = cosine * std::f32::consts::FRAC_1_PI * self.paths_against_nee;
                let value = cosine * own.profile.at(cosine) * power_heuristic(pdf, light_pdf);
                Some((Ray { origin: own.position, direction }, f32::INFINITY, [self.paths * cosine, value]))
            }
        }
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
