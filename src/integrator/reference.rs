//! The reference integrator: a pilot, and then batches.

use super::camera::{CameraPass, PathReuse, PixelSums, SampleCounts};
use super::context::{Options, RenderContext};
use super::emission::EmissionDomains;
use super::mis::MisStrategies;
use super::photon::{LightTracer, Merging, MergingRounds};
use super::pilot::{Learned, Pilot, radius_scale};
use super::sampler::{BatchSequence, STRATIFIED_BATCHES};
use crate::math::{hash, luminance};
use crate::parallel;
use crate::progress::Progress;
use crate::scene::Scene;
use glam::Vec3;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Stored renders record this. It rises whenever what a render converges to, or its estimator's flaws, change.
pub const REVISION: u32 = 2;

/// One estimate of every pixel.
pub struct Batch {
    /// Radiance in the beauty pass; E in the shadow pass.
    pub light: Vec<Vec3>,
    /// E₀ in the shadow pass; else empty.
    pub unshadowed: Vec<Vec3>,
    /// Batches go to two independent replicates in turn.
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
            domains: self.domains.as_ref().filter(|_| learned.needs_domains()),
            light_tracing: learned.guides[0].as_ref().map(|guide| (guide, photons)),
            merging: learned.guides[1].as_ref().map(|guide| (guide, rounds.pairs())),
            radius_scale: radius_scale((index as u32 + 1).saturating_mul(self.batch_spp)),
            camera_paths: &|pixel| learned.allocation.counts(pixel, spp).mean_bounces(),
            is_cancelled: &|| progress.cancelled(),
        };
        let (replicate, length) = (index % 2, u64::from(STRATIFIED_BATCHES));
        let sequence = |tag: RenderSeed| BatchSequence {
            seed: hash([
                context.options.seed,
                tag as u64,
                replicate,
                index / 2 / length,
                spp.into(),
                self.batch_spp.into(),
            ]),
            position: (index / 2 % length) as u32,
        };
        let pass = CameraPass {
            strategies,
            sequence: sequence(RenderSeed::Camera),
            reuse: if learned.allocation.reuses_paths() { PathReuse::On } else { PathReuse::Off },
            wavelength_mode: context.wavelength_mode,
            counts: &|pixel| learned.allocation.counts(pixel, spp),
            is_pilot: false,
            training_stride: None,
            report: &|done| report((1.0 - photon_share - merging_share) * done as f64 / pixels as f64),
        };
        let mean = |sums: &[PixelSums], SampleCounts { samples, .. }| {
            [sums[0].light[0] + sums[0].light[1] + sums[0].received, sums[0].unshadowed].map(|sum| sum / samples as f32)
        };
        // Photons go first, so that their buffers are freed before the camera's are made.
        let (mut light, mut discarded) = (vec![Vec3::ZERO; pixels], 0);
        if let Some(tracer) = LightTracer::new(strategies, sequence(RenderSeed::LightTracing)) {
            discarded += tracer.add_to(&mut light, &|share| report(share * photon_share))?;
        }
        if let Some(merging) = Merging::new(strategies, sequence(RenderSeed::Merging).own_seed(), rounds) {
            discarded += merging.add_to(&mut light, &|share| report(share * merging_share))?;
        }
        let (means, totals) = pass.render(&mean)?;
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
        let mut unshadowed: Vec<_> = means.into_iter().filter(|_| !context.is_beauty()).map(|mean| mean[1]).collect();
        unshadowed.shrink_to_fit();
        Some(Batch { light, unshadowed, replicate, discarded: discarded + totals.discarded, missing })
    }
}
