//! The pilot: short renders that learn the guides and the allocation of samples. Their own samples are thrown away.

use super::adaptive::{SampleAllocation, TechniqueStats};
use super::camera::{CameraPass, PathReuse, SampleCounts, TILE};
use super::context::RenderContext;
use super::emission::{EmissionDomains, EmissionGuide, PhotonTarget, effective_count};
use super::guiding::{GuidingField, GuidingSample};
use super::mis::MisStrategies;
use super::photon::{
    Importons, LightTracer, Merging, MergingRounds, PhotonKind, PhotonSearch, PhotonTrial, SearchResult,
};
use super::pixel_stats::{PilotStats, ReuseStats};
use super::sampler::{BatchSequence, WavelengthMode};
use crate::math::hash;

/// A smaller batch is not worth adaptive sampling or path guiding.
const LEAST_PILOTED: u32 = 2;
/// The most camera paths that train the path guide in one pass.
const MOST_TRAINING_PATHS: usize = 1 << 18;
/// If more than this share of the light is hard for camera paths to find, the path guide is trained for several rounds.
const HARD_LIGHT: f32 = 0.05;
const HARD_LIGHT_ROUNDS: u64 = 4;
/// A trial refits its emission guide if the effective number of its photons is at least this.
const LEAST_TRIAL_PHOTONS: f64 = 200.0;
/// Path reuse is tried on about this many tiles. A smaller image is read as one measurement, which reuse does not help.
const REUSE_TRIAL_TILES: usize = 48;

/// What the pilot has learned. It is a pure function of the scene, the options and the batch size.
pub struct Learned {
    pub guiding: GuidingField,
    /// The emission guides of light tracing and of merging, where they are used.
    pub guides: [Option<EmissionGuide>; 2],
    pub allocation: SampleAllocation,
    /// In the mean pixel: light that the photon search aimed into the view, and light that it saw around the view but
    /// could not aim into it.
    pub resolved: f32,
    pub unresolved: f32,
    pub brightness: f32,
}

impl Learned {
    /// With no photons, camera paths need the emission domains only to tell whether they have found the unresolved light.
    pub fn needs_domains(&self) -> bool {
        self.guides.iter().any(Option::is_some) || self.is_in_doubt()
    }

    /// Whether the unresolved light is enough to matter.
    pub fn is_in_doubt(&self) -> bool {
        self.unresolved > 0.02 * self.brightness
    }
}

pub struct Pilot<'a> {
    pub context: &'a RenderContext<'a>,
    pub domains: Option<&'a EmissionDomains>,
    pub seed: u64,
    pub batch_spp: u32,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

/// Tags for deriving independent seeds.
enum PilotSeed {
    Brightness,
    Importons,
    Search,
    Training,
    Statistics,
    Trial,
    Reuse,
}

impl Pilot<'_> {
    /// What is used with no pilot at all.
    pub fn prior(&self) -> Learned {
        let wanted: [fn(&_) -> bool; 2] = [|_| true, |target: &PhotonTarget| target.is_near_specular];
        let guides = wanted.map(|wanted| EmissionGuide::new(self.domains?.prior(wanted)));
        let allocation = SampleAllocation::uniform(
            self.batch_spp,
            self.bounces(),
            guides.each_ref().map(|guide| f32::from(guide.is_some())),
        );
        Learned {
            guiding: GuidingField::default(),
            guides,
            allocation,
            resolved: 0.0,
            unresolved: 0.0,
            brightness: 0.0,
        }
    }

    /// `None` if it was cancelled.
    pub fn run(&self) -> Option<Learned> {
        let (mut learned, mut training, mut needs_merging) = (self.prior(), Vec::new(), false);
        if let Some(domains) = self.domains {
            needs_merging = self.search(domains, &mut learned, &mut training)?;
        }
        if self.batch_spp < LEAST_PILOTED {
            let used = learned.guides.each_ref().map(|guide| f32::from(guide.is_some()));
            return Some(Learned {
                allocation: SampleAllocation::uniform(self.batch_spp, self.bounces(), used),
                ..learned
            });
        }
        let mut pixels = self.train(&mut learned, training)?;
        let (sensor, is_beauty) = (self.context.scene.sensor(), self.context.is_beauty());
        learned.brightness = Some(PilotStats::mean_brightness(&pixels).max(learned.brightness))
            .filter(|&mean| mean > 0.0)
            .unwrap_or(1.0);
        PilotStats::normalize(&mut pixels, (sensor.width, self.samples()), learned.brightness, is_beauty);
        let photons = self.try_photons(&mut learned, PilotStats::mean_variance(&pixels), needs_merging)?;
        let reuse = self.try_reuse(&learned);
        learned.allocation = SampleAllocation::new(self.batch_spp, &pixels, (self.bounces(), reuse), photons);
        Some(learned)
    }

    /// Aims the emission guides, and adds what the camera's guide can learn from their photons to `training`.
    /// Returns whether the camera may see anything that only merging can light.
    fn search(
        &self,
        domains: &EmissionDomains,
        learned: &mut Learned,
        training: &mut Vec<GuidingSample>,
    ) -> Option<bool> {
        let plain = MisStrategies { light_tracing: None, merging: None, ..self.strategies(learned) };
        let stride = self.pixel_count().div_ceil(4096);
        let counts = |pixel: usize| u32::from((hash([pixel as u64]) as usize).is_multiple_of(stride));
        let (pixels, _) = self.camera_pass(&plain, self.seed(PilotSeed::Brightness), &counts, None)?;
        let brightness = PilotStats::mean_brightness(&pixels);
        let photons = self.trial_size() / 2;
        let importons = Importons::trace(
            &self.strategies(learned),
            self.seed(PilotSeed::Importons),
            (photons as usize / 2).min(8192),
        );
        let (unguided, may_see_glass) = (GuidingField::default(), self.may_see_glass(domains));
        let strategies = &MisStrategies { guiding: &unguided, ..self.plain(&unguided) };
        let fields = [(PhotonKind::LightTracing, &importons.visible), (PhotonKind::Merging, &importons.deep)];
        for (slot, (kind, field)) in learned.guides.iter_mut().zip(fields) {
            let Some((guide, field)) = slot.as_mut().zip(field.as_ref()) else {
                // With no deep vertex in thousands of paths, there is nothing to aim merging at.
                *slot = slot.take().filter(|_| kind == PhotonKind::LightTracing || may_see_glass);
                continue;
            };
            let seed = hash([self.seed(PilotSeed::Search), kind as u64]);
            let search =
                PhotonSearch { strategies, domains, kind, field, brightness, seed, photons, most_photons: 8 * photons };
            let SearchResult { energy, unresolved, guiding } = search.run(guide);
            learned.brightness = learned.brightness.max(brightness).max(energy);
            learned.unresolved += unresolved;
            learned.resolved = learned.resolved.max(energy - unresolved);
            training.extend(guiding);
        }
        (!(self.is_cancelled)()).then_some(importons.are_seen_through_glass || may_see_glass)
    }

    /// Importons can miss a small lens or mirror, and camera paths seldom or never find an analytic light through it.
    fn may_see_glass(&self, domains: &EmissionDomains) -> bool {
        let scene = self.context.scene;
        let is_in_view = |target: &PhotonTarget| scene.sensor().may_see(&target.bounds.corners());
        self.context.is_beauty()
            && !scene.emitters().is_empty()
            && domains.targets.clusters.iter().any(|target| target.is_near_specular && is_in_view(target))
    }

    /// Fits the path guide, and returns each pixel's statistics.
    fn train(&self, learned: &mut Learned, mut training: Vec<GuidingSample>) -> Option<Vec<PilotStats>> {
        let (samples, pixels) = (self.samples(), self.pixel_count());
        if !self.bounces() {
            return Some(
                self.camera_pass(&self.strategies(learned), self.seed(PilotSeed::Statistics), &|_| samples, None)?.0,
            );
        }
        let paths = (pixels * samples as usize / 4).clamp(1 << 13, MOST_TRAINING_PATHS);
        let share = |pixel: usize| ((pixel + 1) * paths / pixels - pixel * paths / pixels) as u32;
        let mut rounds = 0;
        if !training.is_empty() {
            // Photons show roughly where hard light comes from, and each round of camera paths sharpens that.
            learned.guiding = GuidingField::fit(&training);
            let is_hard = learned.unresolved + learned.resolved > HARD_LIGHT * learned.brightness;
            rounds = if is_hard { HARD_LIGHT_ROUNDS } else { 0 };
        }
        let mut add = |samples: Vec<GuidingSample>, paths: usize| {
            if 4 * samples.len() > training.len() && rounds > 0 {
                training.clear();
            }
            training.extend(
                samples.into_iter().map(|sample| GuidingSample { moment: sample.moment / paths as f32, ..sample }),
            );
            GuidingField::fit(&training)
        };
        for round in 0..rounds {
            let seed = hash([self.seed(PilotSeed::Training), round]);
            learned.guiding = add(self.camera_pass(&self.strategies(learned), seed, &share, Some(1))?.1, paths);
        }
        let (seed, stride) =
            (self.seed(PilotSeed::Statistics), (pixels * samples as usize).div_ceil(MOST_TRAINING_PATHS));
        let (statistics, recorded) = self.camera_pass(&self.strategies(learned), seed, &|_| samples, Some(stride))?;
        learned.guiding = add(recorded, pixels * samples as usize / stride);
        Some(statistics)
    }

    /// Measures each photon technique, refits its guide to what it really contributed, and drops it if it is not needed.
    fn try_photons(
        &self,
        learned: &mut Learned,
        camera_variance: f32,
        needs_merging: bool,
    ) -> Option<[Option<TechniqueStats>; 2]> {
        let (count, pixels, seed) = (self.trial_size(), self.pixel_count(), self.seed(PilotSeed::Trial));
        // As many camera paths as photons, for each pixel.
        let per_pixel = count as f32 / pixels as f32;
        let (plan, camera_paths) = (MergingRounds::single(count, pixels), &move |_| per_pixel);
        let nominal = MisStrategies { camera_paths, ..self.strategies(learned) };
        let strategies = MisStrategies {
            light_tracing: nominal.light_tracing.map(|(guide, _)| (guide, count as f32)),
            merging: nominal.merging.map(|(guide, pairs)| (guide, pairs * per_pixel)),
            ..nominal
        };
        let trials = [
            LightTracer::new(&strategies, BatchSequence::new(seed)).map(|tracer| tracer.trial()),
            Merging::new(&strategies, !seed, plan).map(|merging| merging.trial()),
        ];
        let has_caustics =
            self.domains.is_some_and(|domains| domains.targets.clusters.iter().any(|target| target.is_near_specular));
        let (scale, mut stats) = (learned.brightness.powi(-2), [None; 2]);
        // A map of more photons than the trial's has less variance for each.
        let corrections = [1.0, (count as f32 / pixels as f32).min(1.0)];
        for (index, trial) in trials.into_iter().enumerate() {
            let Some(PhotonTrial { variance, cost, camera_variance: instead, photons }) = trial else { continue };
            let is_needed = [has_caustics, needs_merging][index] || instead * per_pixel * scale > 0.2 * camera_variance;
            learned.guides[index] = learned.guides[index].take().filter(|_| is_needed);
            let Some(guide) = &mut learned.guides[index] else { continue };
            if effective_count(photons.iter().map(|photon| photon.1)) >= LEAST_TRIAL_PHOTONS {
                guide.learn(photons.into_iter());
            }
            stats[index] = Some(TechniqueStats { variance: variance * corrections[index] * scale, cost });
        }
        (!(self.is_cancelled)()).then_some(stats)
    }

    /// `None` if path reuse does not apply.
    fn try_reuse(&self, learned: &Learned) -> Option<ReuseStats> {
        let (width, stride) = (self.context.scene.sensor().width, self.reuse_trial_stride()?);
        let counts = |pixel: usize| {
            let tile = hash([pixel % width / TILE, pixel / width / TILE].map(|index| index as u64));
            let samples = 4 * u32::from((tile as usize).is_multiple_of(stride));
            SampleCounts::new(samples, samples)
        };
        let domains = self.domains.filter(|_| learned.needs_domains());
        let (strategies, report) = (MisStrategies { domains, ..self.strategies(learned) }, |_| !(self.is_cancelled)());
        let pass = CameraPass {
            reuse: PathReuse::On,
            ..pilot_pass(&strategies, self.seed(PilotSeed::Reuse), &counts, &report)
        };
        ReuseStats::new(
            &pass.render(&|samples, _| ReuseStats::terms(samples, strategies.has_photons()))?.0,
            TILE * TILE,
        )
    }

    /// One tile in this many is tried.
    fn reuse_trial_stride(&self) -> Option<usize> {
        let stride = self.pixel_count() / (REUSE_TRIAL_TILES * TILE * TILE);
        (self.context.is_beauty() && stride > 1).then_some(stride)
    }

    fn camera_pass(
        &self,
        strategies: &MisStrategies,
        seed: u64,
        samples: &(dyn Fn(usize) -> u32 + Sync),
        training_stride: Option<usize>,
    ) -> Option<(Vec<PilotStats>, Vec<GuidingSample>)> {
        let (bounces, is_beauty) = (u32::from(self.bounces()), self.context.is_beauty());
        // A second light sample tells how much of the variance splitting would remove.
        let light_samples = if is_beauty { 1 } else { 2 };
        let counts =
            |pixel| SampleCounts { light_samples, ..SampleCounts::new(samples(pixel), samples(pixel) * bounces) };
        let report = |_| !(self.is_cancelled)();
        let reuse = if self.reuse_trial_stride().is_some() { PathReuse::Measured } else { PathReuse::Off };
        let pass = CameraPass { training_stride, reuse, ..pilot_pass(strategies, seed, &counts, &report) };
        let measure = if is_beauty { PilotStats::of_radiance } else { PilotStats::of_irradiance };
        pass.render(&|samples, _| measure(samples)).map(|(pixels, totals)| (pixels, totals.guiding))
    }

    /// Path tracing alone.
    fn plain<'t>(&'t self, guiding: &'t GuidingField) -> MisStrategies<'t> {
        let (context, domains) = (self.context, self.domains);
        MisStrategies {
            context,
            guiding,
            domains,
            light_tracing: None,
            merging: None,
            radius_scale: radius_scale(4 * self.batch_spp),
            camera_paths: &|_| 1.0,
            is_cancelled: self.is_cancelled,
        }
    }

    /// One sample of each technique for each pixel.
    fn strategies<'t>(&'t self, learned: &'t Learned) -> MisStrategies<'t> {
        let ([light_tracing, merging], pixels) = (learned.guides.each_ref().map(Option::as_ref), self.pixel_count());
        let pairs = MergingRounds::new(self.batch_spp as f32, pixels).pairs() / self.batch_spp as f32;
        MisStrategies {
            light_tracing: light_tracing.map(|guide| (guide, pixels as f32)),
            merging: merging.map(|guide| (guide, pairs)),
            ..self.plain(&learned.guiding)
        }
    }

    /// Whether camera paths can find anything by bouncing.
    fn bounces(&self) -> bool {
        self.context.is_beauty() || self.domains.is_some()
    }

    /// For each pixel, to measure its variance.
    fn samples(&self) -> u32 {
        (self.batch_spp / 4).clamp(2, 12)
    }

    fn trial_size(&self) -> u32 {
        (self.pixel_count() * self.batch_spp as usize / 16).clamp(1 << 14, 1 << 17) as u32
    }

    fn pixel_count(&self) -> usize {
        self.context.scene.sensor().pixel_count()
    }

    fn seed(&self, tag: PilotSeed) -> u64 {
        hash([self.seed, tag as u64])
    }
}

fn pilot_pass<'a>(
    strategies: &'a MisStrategies<'a>,
    seed: u64,
    counts: &'a (dyn Fn(usize) -> SampleCounts + Sync),
    report: &'a (dyn Fn(usize) -> bool + Sync),
) -> CameraPass<'a> {
    CameraPass {
        strategies,
        sequence: BatchSequence::new(seed),
        reuse: PathReuse::Off,
        // The noise of sampling wavelengths is gone after a few samples, and would mislead.
        wavelength_mode: WavelengthMode::Rgb,
        counts,
        is_pilot: true,
        training_stride: None,
        report,
    }
}

/// How far merging radii have shrunk by the time that `spp` samples are taken.
/// r² ∝ n^(−1/3) balances blur against noise (Knaus and Zwicker 2011).
pub fn radius_scale(spp: u32) -> f32 {
    (spp as f32 / 2.0).max(1.0).powf(-1.0 / 6.0)
}
