//! The random walk of one photon.

use crate::bsdf::{LobeFlags, TransportMode};
use crate::integrator::camera::FLIGHT_COST;
use crate::integrator::emission::{EmissionDomains, EmissionGuide, EmissionSample, EmittedRay, LightId};
use crate::integrator::guiding::Guides;
use crate::integrator::interaction::Interaction;
use crate::integrator::mis::{Densities, MisStrategies, Travelled};
use crate::integrator::path_state::{Flight, PathState, PathVisitor, Scattering};
use crate::integrator::sampler::{BatchSequence, PathSampler, STRATIFIED_BATCHES};
use crate::scene::{HitList, RayMask};
use crate::simd::dispatch;
use crate::spectrum::{SampledSpectrum, SampledWavelengths};
use glam::Vec2;
use std::ops::Range;

/// The throughput under which Russian roulette begins. Light that has bounced off something opaque is
/// spread thin, so a few bright photons will do for it.
const RR_THRESHOLD: f32 = 0.25;
const EXPLORING_RR_THRESHOLD: f32 = 0.03;
const BOUNCED_RR_THRESHOLD: f32 = 3.0;
/// The cost of a photon that misses its target, and of launching one that does not.
const EMISSION_COST: f32 = 0.4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PhotonKind {
    LightTracing,
    /// It follows near-specular lobes only.
    Merging,
}

/// The widest lobe on a photon's way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum WidestLobe {
    Delta,
    Glossy,
    Diffuse,
}

impl WidestLobe {
    pub const ALL: [Self; 3] = [Self::Delta, Self::Glossy, Self::Diffuse];

    #[inline(always)]
    fn of(class: LobeFlags) -> Self {
        Self::ALL[usize::from(class.intersects(LobeFlags::NON_DELTA))
            + usize::from(class.intersects(LobeFlags::NON_SPECULAR))]
    }
}

/// Photons that are emitted together, stratified over their guide.
#[derive(Clone, Copy)]
pub struct PhotonBatch<'a> {
    pub strategies: &'a MisStrategies<'a>,
    pub domains: &'a EmissionDomains,
    pub guide: &'a EmissionGuide,
    pub kind: PhotonKind,
    pub sequence: BatchSequence,
    pub count: u32,
    /// If not set, each samples its own.
    pub wavelengths: Option<&'static SampledWavelengths>,
}

/// What a trial of a technique has measured. Its variance and cost are for one sample in each pixel.
#[derive(Default)]
pub struct PhotonTrial {
    /// The mean over the pixels.
    pub variance: f32,
    pub cost: f32,
    /// The variance that path tracing would have on the same light; infinite if it cannot find some.
    pub camera_variance: f32,
    /// Each photon that counted, with the size of its contribution.
    pub photons: Vec<(EmissionSample, f32)>,
}

/// A photon after its first vertex.
pub struct LightSubpath {
    /// What it set out with, if it were the only photon.
    pub flux: SampledSpectrum,
    /// The light's factors of the MIS densities.
    densities: Densities,
    pub widest_lobe: WidestLobe,
    /// The vertex at which it could have been merged.
    pub merge: Option<MergeVertex>,
}

#[derive(Clone, Copy)]
pub struct MergeVertex {
    pub object: u32,
    pub is_in_medium: bool,
    pub etendue: f32,
    /// The length of a camera path from the photon's last vertex to this one.
    pub travelled: Travelled,
}

/// Takes each vertex of a photon after its first. `flux` is what arrives there.
pub type Deposit<'d> = dyn FnMut(&LightSubpath, &mut PathState, &Interaction, SampledSpectrum) + 'd;

impl LightSubpath {
    /// Whether all its vertices so far are near-specular.
    #[inline(always)]
    fn is_specular(&self) -> bool {
        self.widest_lobe < WidestLobe::Diffuse
    }

    /// Whether it has passed through a non-caster that camera paths would hit.
    #[inline]
    pub fn has_bypassed(&self, strategies: &MisStrategies, path: &PathState) -> bool {
        self.is_specular() && path.met_non_caster && path.mask == RayMask::Shadow && strategies.context.is_beauty()
    }

    /// The light's factors of the MIS densities.
    #[inline]
    pub fn densities(&self, strategies: &MisStrategies, path: &PathState) -> Densities {
        Densities {
            camera: if self.has_bypassed(strategies, path) { 0.0 } else { self.densities.camera },
            ..self.densities
        }
    }
}

struct Photon<'p, 'a> {
    batch: &'p PhotonBatch<'a>,
    light: LightId,
    subpath: LightSubpath,
    deposit: &'p mut Deposit<'p>,
}

impl PhotonBatch<'_> {
    /// The photons of one job, or none.
    pub fn unless_cancelled(&self, photons: Range<usize>) -> Range<usize> {
        if (self.strategies.is_cancelled)() { 0..0 } else { photons }
    }

    /// Where photon `index` is emitted, its sampler, and its point of the light.
    #[inline(always)]
    fn start(&self, index: u32) -> (EmissionSample, PathSampler, Vec2) {
        let (BatchSequence { seed, position }, count) = (self.sequence, f64::from(self.count));
        let shift = self.sequence.own_seed() as f64 / 2f64.powi(64);
        let (mut sampler, mut light_point) = (PathSampler::new(seed, index), Vec2::ZERO);
        let sample = self.guide.sample(
            (f64::from(index) + shift) / count,
            #[inline(always)]
            |[start, width]| {
                // Each stratum has a run of the sequence, which successive batches continue.
                let (before, run) = ((start * count - shift).ceil() as u32, (width * count).ceil() as u32);
                let taken =
                    ((start * count) as u32).wrapping_mul(STRATIFIED_BATCHES).wrapping_add(position.wrapping_mul(run));
                sampler = PathSampler::new(seed, taken.wrapping_add(index.saturating_sub(before)));
                let within;
                (within, light_point) = sampler.start();
                within
            },
        );
        (sample, sampler, light_point)
    }

    /// Traces photon `index`. Returns where it was emitted, and the work done.
    pub fn trace(
        &self,
        index: u32,
        scratch: &mut (Interaction, HitList),
        deposit: &mut Deposit,
    ) -> (EmissionSample, f32) {
        dispatch!(_ => {
            let (context, (sample, mut sampler, light_point)) = (self.strategies.context, self.start(index));
            let (own, hero) = sampler.wavelengths(context.wavelength_mode);
            let shading = context.shading(self.wavelengths.unwrap_or(own));
            let emitted = self.domains.emit(context, (sample.domain, sample.point), light_point, &shading, &mut sampler.rng);
            let Some(EmittedRay { ray, media, mask, flux }) = emitted else { return (sample, EMISSION_COST) };
            let ((light, target), mut path) = (self.domains.ends(sample.domain), PathState::new(shading, sampler, hero, ray, media));
            let first_lobes = if self.kind == PhotonKind::Merging { LobeFlags::NEAR_SPECULAR } else { EmissionDomains::FIRST_LOBES };
            (path.mode, path.mask, path.lobes) = (TransportMode::Importance, mask, context.lobes.and(first_lobes));
            // Such a photon is very bright, and reaches the view by an unlikely lobe if at all.
            path.explores = self.guide.is_defensive(&sample);
            path.target = Some((&self.domains.targets.of_object, target));
            let densities = Densities { camera: 0.0, light_tracing: 0.0, merging: 0.0 };
            let subpath = LightSubpath { flux: flux / sample.pdf, densities, widest_lobe: WidestLobe::Delta, merge: None };
            (sample, EMISSION_COST + Photon { batch: self, light, subpath, deposit }.walk(&mut path, scratch))
        })
    }
}

impl Photon<'_, '_> {
    /// Returns the work done.
    #[inline(always)]
    fn walk(&mut self, path: &mut PathState, (vertex, hits): &mut (Interaction, HitList)) -> f32 {
        let context = self.batch.strategies.context;
        let classes = if self.batch.kind == PhotonKind::Merging { LobeFlags::NEAR_SPECULAR } else { LobeFlags::ALL };
        let (mut work, mut threshold) = (0.0, if path.explores { EXPLORING_RR_THRESHOLD } else { RR_THRESHOLD });
        loop {
            work += FLIGHT_COST;
            if path.next_interaction((hits, false), vertex, self) != Flight::Scattered {
                return work;
            }
            let Some(scattering) = path.sample_bsdf(vertex, classes, Guides::default()) else { return work };
            self.extend(path, vertex, &scattering);
            path.apply(vertex, &scattering);
            if path.depth == 0 {
                path.watch_non_casters_from(vertex);
                (path.lobes, path.target, path.visits_vertices) = (context.lobes, None, true);
            }
            let mask = if self.subpath.is_specular() { path.mask } else { context.bounce_mask };
            path.spawn_ray(vertex, scattering.sample.wi, mask);
            path.visits_segments =
                mask == RayMask::Shadow && context.is_beauty() && path.context.geometry.has_non_casters;
            if scattering.lobe.class == LobeFlags::OPAQUE.and(LobeFlags::NON_SPECULAR) {
                threshold = BOUNCED_RR_THRESHOLD;
            }
            if self.subpath.flux.is_zero() || !path.russian_roulette(threshold) {
                return work;
            }
        }
    }

    /// A lamp's range is measured to the first vertex that spreads its light, which `vertex` may be.
    #[inline(always)]
    fn range_window(&self, vertex: &Interaction) -> f32 {
        match (self.light, self.subpath.widest_lobe) {
            (LightId::Analytic(index), WidestLobe::Delta) => {
                self.batch.strategies.context.scene.emitters()[index].range_window(vertex.spawn.position)
            }
            _ => 1.0,
        }
    }

    /// Adds `vertex`, which `path` is about to leave by `scattering`, to the MIS densities.
    #[inline(always)]
    fn extend(&mut self, path: &PathState, vertex: &Interaction, scattering: &Scattering) {
        let window = self.range_window(vertex);
        let (strategies, subpath, lobe) = (self.batch.strategies, &mut self.subpath, scattering.lobe);
        let reverse_pdf = || lobe.bxdf.reverse_pdf(vertex.bsdf.wo, vertex.bsdf.to_local(scattering.sample.wi));
        let is_non_specular = lobe.class.intersects(LobeFlags::NON_SPECULAR);
        if path.depth == 0 {
            let origin = self.batch.domains.origin(
                strategies.context,
                self.light,
                vertex.object,
                vertex.spawn.position,
                -path.ray.direction,
            );
            if let Some(origin) = origin {
                subpath.densities = strategies.light_densities(&origin, lobe.class, reverse_pdf());
            }
        } else if let Some(MergeVertex { travelled, .. }) = &mut subpath.merge {
            travelled.total += vertex.t;
            travelled.since_scattering =
                if is_non_specular { Some(travelled.total) } else { travelled.since_scattering };
        } else if subpath.is_specular() && is_non_specular {
            let (object, is_in_medium) = (vertex.object, vertex.is_in_medium());
            let etendue =
                strategies.kernel_etendue(object, is_in_medium, vertex.bsdf.cosine(vertex.bsdf.wo), reverse_pdf());
            subpath.densities = subpath.densities(strategies, path);
            subpath.merge = Some(MergeVertex { object, is_in_medium, etendue, travelled: Travelled::default() });
        }
        subpath.flux *= if lobe.class.intersects(LobeFlags::NON_DELTA) { window } else { 1.0 };
        subpath.widest_lobe = subpath.widest_lobe.max(WidestLobe::of(lobe.class));
        // n² × étendue is what refraction conserves.
        let scale = scattering.sample.eta.powi(2);
        subpath.densities.light_tracing *= scale;
        subpath.densities.merging *= if subpath.is_specular() { scale } else { 1.0 };
    }
}

impl PathVisitor for Photon<'_, '_> {
    fn vertex(&mut self, path: &mut PathState, vertex: &Interaction) {
        let window = self.range_window(vertex);
        if path.depth > 0 && window > 0.0 {
            (self.deposit)(&self.subpath, path, vertex, self.subpath.flux * path.throughput.weight * window);
        }
    }

    /// Lights smoke that casts no shadow, at one point of the segment, and goes on as if it were absent.
    fn segment(&mut self, path: &mut PathState, span: (f64, f64)) {
        let (geometry, wavelengths) = (path.context.geometry, path.context.wavelengths);
        let smoke = geometry.medium_segment(&path.media, RayMask::All, &path.ray, span);
        let is_lit = |object| !geometry.primitive(object).is_visible_to(RayMask::Shadow);
        let Some(smoke) = smoke.filter(|smoke| smoke.medium.mean_scattering > 0.0 && is_lit(smoke.object)) else {
            return;
        };
        let (t, mut vertex) = (smoke.length * path.sampler.rng.one(), Interaction::default());
        let mut flux = self.subpath.flux * path.throughput.weight * smoke.scattering_at(t, wavelengths) * smoke.length;
        if let Some(real) = geometry.medium_segment(&path.media, RayMask::Shadow, &path.ray, span) {
            flux *= real.truncated(t).transmittance(wavelengths, &mut path.sampler.rng);
        }
        vertex.set_in_medium(&path.ray, span.0 as f32, &smoke, t, TransportMode::Importance);
        flux *= self.range_window(&vertex);
        (self.deposit)(&self.subpath, path, &vertex, flux);
    }
}
