//! The reference integrator: a pilot, and then batches.

use super::camera::{CameraPass, PixelSums, SampleCounts};
use super::context::{Options, RenderContext};
use super::emission::EmissionDomains;
use super::mis::MisStrategies;
use super::photon::{LightTracer, Merging, MergingRounds};
use super::pilot::{Learned, Pilot, radius_scale};
use crate::math::{hash, luminance};
use crate::parallel;
use crate::progress::Progress;
use crate::scene::Scene;
use glam::Vec3;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Stored renders record this. It rises whenever what a render converges to, or its estimator's flaws, change.
pub const REVISION: u32 = 2;

/// Batches go to two independent replicates in turn. This many of a replicate continue one Sobol sequence.
const STRATIFIED_BATCHES: u64 = 8;

/// One estimate of every pixel.
pub struct Batch {
    /// Radiance in the beauty pass; E in the shadow pass.
    pub light: Vec<Vec3>,
    /// E₀ in the shadow pass; else empty.
    pub unshadowed: Vec<Vec3>,
    /// 0 or 1.
    pub replicate: u64,
    /// Samples left out because they were not finite.
    pub discarded: u64,
    /// The pilot's unresolved light, less what this batch found of it, as a share of the image's brightness.
    /// A mean well above 0 is light that no technique has sampled.
    pub missing: f32,
}

/// Tags for deriving independent seeds.
enum RenderSeed {
    Pilot,
    Camera,
    LightTracing,
    Merging,
}

pub struct ReferenceIntegrator<'a> {
    pub(super) context: RenderContext<'a>,
    pub(super) domains: Option<EmissionDomains>,
    pub(super) learned: Learned,
    batch_spp: u32,
}

impl<'a> ReferenceIntegrator<'a> {
    /// Runs the pilot for batches of about `batch_spp` samples a pixel. `None` if `progress` cancels it.
    pub fn new(scene: &'a Scene, options: Options, batch_spp: u32, progress: &dyn Progress) -> Option<Self> {
        let context = RenderContext::new(scene, options);
        let (domains, seed) = (EmissionDomains::new(&context), hash([options.seed, RenderSeed::Pilot as u64]));
        let pilot = Pilot {
            context: &context,
            domains: domains.as_ref(),
            seed,
            batch_spp,
            is_cancelled: &|| progress.cancelled(),
        };
        let learned = pilot.run()?;
        Some(Self { context, domains, learned, batch_spp })
    }

    /// For a quick look: every pixel and technique gets the same samples, and nothing is guided.
    pub fn without_pilot(scene: &'a Scene, options: Options) -> Self {
        let context = RenderContext::new(scene, options);
        let domains = EmissionDomains::new(&context);
        let learned =
            Pilot { context: &context, domains: domains.as_ref(), seed: 0, batch_spp: 1, is_cancelled: &|| false }
                .prior();
        Self { context, domains, learned, batch_spp: 1 }
    }

    /// Batch number `index`, with the work of `spp` samples a pixel: a pure function of the pilot and these two.
    /// It advances `progress` by `spp` × pixels in all. `None` if that cancels it.
    pub fn batch(&self, index: u64, spp: u32, progress: &dyn Progress) -> Option<Batch> {
        let (Self { context, learned, .. }, pixels) = (self, self.context.scene.sensor().pixel_count());
        let seed = |tag: RenderSeed| hash([context.options.seed, tag as u64, index]);
        let (total, reported) = (u64::from(spp) * pixels as u64, AtomicU64::new(0));
        let report = |share: f64| {
            let units = (share * total as f64) as u64;
            if units > 0 {
                reported.fetch_add(units, Relaxed);
                progress.advance(units);
            }
            !progress.cancelled()
        };
        let [(photons, photon_share), (gathers, merging_share)] = learned.allocation.photons(spp);
        let (photons, rounds) =
            ((photons * pixels as f32).ceil().min(2f32.powi(31)), MergingRounds::new(gathers, pixels));
        let strategies = &MisStrategies {
            context,
            guiding: &learned.guiding,
            // With no photons, camera paths need these only to tell whether they have found the unresolved light.
            domains: self
                .domains
                .as_ref()
                .filter(|_| learned.guides.iter().any(Option::is_some) || learned.is_in_doubt()),
            light_tracing: learned.guides[0].as_ref().map(|guide| (guide, photons)),
            merging: learned.guides[1].as_ref().map(|guide| (guide, rounds.pairs())),
            radius_scale: radius_scale((index as u32 + 1).saturating_mul(self.batch_spp)),
            camera_paths: &|pixel| learned.allocation.counts(pixel, spp).bounces as f32,
            is_cancelled: &|| progress.cancelled(),
        };
        let (replicate, run) = (index % 2, index / 2 / STRATIFIED_BATCHES);
        let sizes = u64::from(spp) << 32 | u64::from(self.batch_spp);
        let pass = CameraPass {
            strategies,
            seed: hash([context.options.seed, RenderSeed::Camera as u64, replicate, run, sizes]),
            position: (index / 2 % STRATIFIED_BATCHES) as u32,
            reuses_paths: learned.reuses_paths,
            wavelength_mode: context.wavelength_mode,
            counts: &|pixel| learned.allocation.counts(pixel, spp),
            is_pilot: false,
            training_stride: None,
            report: &|done| report((1.0 - photon_share - merging_share) * done as f64 / pixels as f64),
        };
        let mean = |sums: &[PixelSums], SampleCounts { samples, .. }| {
            [sums[0].light[0] + sums[0].light[1] + sums[0].received, sums[0].unshadowed].map(|sum| sum / samples as f32)
        };
        let (means, totals) = pass.render(&mean)?;
        let (mut light, mut discarded) = (vec![Vec3::ZERO; pixels], totals.discarded);
        if let Some(tracer) = LightTracer::new(strategies, seed(RenderSeed::LightTracing)) {
            discarded += tracer.add_to(&mut light, &|share| report(share * photon_share))?;
        }
        if let Some(merging) = Merging::new(strategies, seed(RenderSeed::Merging), rounds) {
            discarded += merging.add_to(&mut light, &|share| report(share * merging_share))?;
        }
        let missing = if learned.is_in_doubt() {
            let found = totals.via_targets + light.iter().map(|&rgb| f64::from(luminance(rgb))).sum::<f64>();
            // The pilot's estimates are rough, so each is given the benefit of the doubt.
            let beyond_resolved = (found / pixels as f64) as f32 - 0.7 * learned.resolved;
            (learned.unresolved - 2.0 * beyond_resolved) / learned.brightness
        } else {
            0.0
        };
        parallel::update(&mut light, |pixel, rgb| *rgb += means[pixel][0]);
        progress.advance(total.saturating_sub(reported.into_inner()));
        let unshadowed = parallel::tabulate(if context.is_beauty() { 0 } else { pixels }, |pixel| means[pixel][1]);
        Some(Batch { light, unshadowed, replicate, discarded, missing })
    }
}
