//! The reference: spectral light transport, in independent batches.

mod beauty;
mod camera;
mod caustics;
mod draws;
mod gather;
mod glow;
mod guide;
mod lamps;
mod path;
mod photon;
mod plan;
mod sample;
mod shading;
mod shadow;
mod stage;
mod tally;
mod targets;
#[cfg(test)]
mod tests;
mod vertex;
mod wander;

use crate::geometry::Ray;
use crate::math::hash;
use crate::progress::Progress;
use crate::sampling::Rng;
use crate::scene::{Pass, RayMask, Scene, ShadingContext, shadow_ratio};
use crate::spectrum::SampledWavelengths;
use camera::Sweep;
use caustics::{Caustics, Order};
use glam::{Vec2, Vec3};
use plan::Plan;
use rayon::prelude::*;
use stage::Stage;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What the reference computes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    pub pass: Pass,
    pub seed: u64,
    /// If false, light only goes straight.
    pub refraction: bool,
    /// If false, RGB triples multiply in place of spectra.
    pub spectral: bool,
}

/// One independent estimate of every pixel.
pub struct Batch {
    /// Radiance in the beauty pass; E in the shadow pass.
    pub light: Vec<Vec3>,
    /// E₀ in the shadow pass; else empty.
    pub unshadowed: Vec<Vec3>,
    /// Samples left out because they were not finite.
    pub discarded: u64,
}

/// What each seed that is made from the user's is for.
enum Purpose {
    CameraPilot,
    PhotonPilot,
    Camera,
    Photons,
}

pub struct ReferenceIntegrator<'a> {
    stage: Stage<'a>,
    caustics: Option<Caustics>,
    plan: Plan,
}

impl<'a> ReferenceIntegrator<'a> {
    /// Plans batches of about `batch_spp` samples a pixel from a short pilot render.
    /// The plan is a pure function of the arguments.
    pub fn new(scene: &'a Scene, options: Options, batch_spp: u32) -> Self {
        Self::on(Stage::new(scene, options), batch_spp)
    }

    fn on(stage: Stage<'a>, batch_spp: u32) -> Self {
        let seed = |purpose: Purpose| hash([stage.options.seed, purpose as u64]);
        let trials = (stage.scene.sensor().pixel_count() * batch_spp as usize / 8).clamp(1 << 14, 1 << 20);
        let caustics = Caustics::new(&stage, seed(Purpose::PhotonPilot), trials as u32);
        let plan = Plan::new(&stage, caustics.as_ref(), seed(Purpose::CameraPilot), batch_spp);
        Self { stage, caustics, plan }
    }

    /// Batch number `index`, with the work of `spp` samples a pixel: a pure function of the plan and these two.
    /// It advances `progress` by `spp` × pixels in all. `None` if that cancels it.
    pub fn batch(&self, index: u64, spp: u32, progress: &dyn Progress) -> Option<Batch> {
        let (options, pixel_count) = (self.stage.options, self.stage.scene.sensor().pixel_count());
        let seed = |purpose: Purpose| hash([options.seed, purpose as u64, index]);
        let (total, reported) = (u64::from(spp) * pixel_count as u64, AtomicU64::new(0));
        let report = |share: f64| {
            let units = (share * total as f64) as u64;
            reported.fetch_add(units, Relaxed);
            progress.advance(units);
            !progress.cancelled()
        };
        let sweep = Sweep {
            seed: seed(Purpose::Camera),
            palette: self.stage.palette,
            counts: &|pixel| self.plan.counts(pixel, spp),
            report: &|pixels| report((1.0 - self.plan.photon_share) * pixels as f64 / pixel_count as f64),
        };
        let (pixels, mut discarded) = camera::render(&self.stage, &sweep)?;
        let mut light: Vec<Vec3> = pixels.par_iter().map(|pixel| pixel.light[0] + pixel.light[1]).collect();
        if let Some(caustics) = &self.caustics {
            let order = Order { seed: seed(Purpose::Photons), index, spp, photons: self.plan.photons(spp) };
            discarded +=
                caustics.add_to(&mut light, &self.stage, order, &|share| report(share * self.plan.photon_share))?;
        }
        progress.advance(total.saturating_sub(reported.into_inner()));
        let unshadowed = pixels.par_iter().take(if options.pass == Pass::Shadow { pixel_count } else { 0 });
        Some(Batch { light, unshadowed: unshadowed.map(|pixel| pixel.unshadowed).collect(), discarded })
    }
}

/// The share of the light from the centre of source `light` that reaches the scene-space `point`
/// if nothing turns it, as the shadow pass would show it. It is the mean over `sets` of wavelengths.
pub fn straight_transmittance(scene: &Scene, light: usize, point: Vec3, sets: usize) -> Vec3 {
    let (world, source, mut random) = (scene.world(), &scene.emitters()[light], Rng::new(0));
    let Some(incident) = source.sample_li(point, Vec2::splat(0.5)) else { return Vec3::ONE };
    let (ray, solids) = (Ray { origin: point, direction: incident.to_light }, world.solids_at(point));
    let (mut received, mut unshadowed) = (Vec3::ZERO, Vec3::ZERO);
    for wavelengths in (0..sets).map(|set| SampledWavelengths::sample(set as f32 / sets as f32)) {
        let context = ShadingContext { world, wavelengths, refraction: false, shadow_rr_threshold: 1e-20 };
        let through = context.transmittance(&ray, incident.distance, &solids, RayMask::Shadow, &mut random);
        received += wavelengths.to_rgb(source.spectrum.at(wavelengths) * through);
        unshadowed += wavelengths.to_rgb(source.spectrum.at(wavelengths));
    }
    shadow_ratio(received, unshadowed)
}
