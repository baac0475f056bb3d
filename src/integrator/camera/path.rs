//! The path integrator: one camera sample, from its first hit on.

use super::equiangular::lamp_guide;
use super::reusable::{ReusableLight, ReuseStage, diffuse_point};
use super::reuse::PrimaryVertex;
use super::tile::{FLIGHT_COST, FilmTile, PathPart};
use crate::bsdf::LobeFlags;
use crate::integrator::guiding::{Guides, GuidingSample};
use crate::integrator::interaction::Interaction;
use crate::integrator::mis::{CameraSubpath, LightConnection, MisStrategies};
use crate::integrator::path_state::{Flight, PathState, Scattering};
use crate::scene::HitList;
use crate::simd::dispatch;
use crate::spectrum::SampledSpectrum;
use glam::{Vec2, Vec3};

/// The throughput under which Russian roulette begins, by [`PathPart`].
const RR_THRESHOLDS: [f32; 2] = [0.1, 0.2];

/// One sample of one pixel.
#[derive(Clone, Copy)]
pub struct PixelSample {
    /// Row-major in the image.
    pub pixel: usize,
    /// Where in the tile it is summed, and what it counts for in its pixel.
    pub slot: usize,
    pub weight: f32,
    /// In the shadow pass, the box filter over the pdf of its place in the pixel.
    pub filter_weight: f32,
    /// How many light samples a receiver takes.
    pub light_samples: u32,
    /// The point of the light for its first vertex, stratified together with its place in the pixel.
    pub light_point: Vec2,
    /// How many paths bounce from its non-specular vertex, and the mean of that over its pixel's samples.
    pub splits: u32,
    pub mean_splits: f32,
    /// The sequence of those paths, and the index of the first.
    pub split_sequence: (u64, u32),
    /// With path reuse, the round of samples that share their paths.
    pub round: Option<usize>,
}

/// A path's vertex and hits, which it reuses at each bounce.
#[derive(Default)]
pub struct Scratch {
    pub vertex: Interaction,
    pub hits: HitList,
}

pub struct PathIntegrator<'t, 'a> {
    pub strategies: &'t MisStrategies<'a>,
    pub tile: &'t mut FilmTile<'a>,
    pub sample: &'t PixelSample,
    pub part: PathPart,
    pub subpath: CameraSubpath,
    /// The pdf of the last direction, for MIS against NEE; and its vertex, for MIS against photons.
    pub bsdf_pdf: f32,
    pub connection: Option<LightConnection>,
    /// The last vertex that it left by a lobe that is not a delta. A lamp's range is measured to there.
    pub lit_point: Option<Vec3>,
    /// [`Self::lights_receiver`] of the last lobe.
    pub is_from_receiver: bool,
    /// The light of this part so far, apart from what is reusable.
    pub radiance: SampledSpectrum,
    pub reusable: ReusableLight,
    pub work: f32,
}

/// Where [`PathIntegrator::run`] takes a path up.
#[derive(Clone, Copy)]
pub enum Start<'v> {
    /// Along its camera ray, whose hits are known.
    Traced,
    /// As one of the paths into which it splits at this vertex.
    Split(&'v Interaction),
}

impl<'t, 'a> PathIntegrator<'t, 'a> {
    #[inline(always)]
    pub fn new(strategies: &'t MisStrategies<'a>, tile: &'t mut FilmTile<'a>, sample: &'t PixelSample) -> Self {
        Self {
            strategies,
            tile,
            sample,
            part: PathPart::Direct,
            subpath: CameraSubpath::new(strategies, sample.pixel),
            bsdf_pdf: f32::INFINITY,
            connection: None,
            lit_point: None,
            is_from_receiver: false,
            radiance: SampledSpectrum::ZERO,
            reusable: ReusableLight::new(ReuseStage::None),
            work: 0.0,
        }
    }

    /// Follows `path` to its end, and adds its light to the tile. The direct part follows near-specular lobes;
    /// wherever there are others it splits into indirect parts, which use `spare`.
    pub fn run(&mut self, path: &mut PathState<'a>, start: Start, own: &mut Scratch, spare: Option<&mut Scratch>) {
        dispatch!(path.context.geometry.bvh.backend, _ => {
            self.follow(path, start, own, spare);
            self.finish(path);
        })
    }

    #[inline(always)]
    fn follow(&mut self, path: &mut PathState<'a>, start: Start, own: &mut Scratch, mut spare: Option<&mut Scratch>) {
        let (Scratch { vertex, hits }, mut start) = (own, Some(start));
        loop {
            let (from, classes) = match (start.take(), self.part) {
                (Some(Start::Split(from)), _) => (Some(from), LobeFlags::NON_SPECULAR),
                (Some(Start::Traced), _) => (None, LobeFlags::NONE),
                (None, PathPart::Direct) => (Some(&*vertex), LobeFlags::NEAR_SPECULAR),
                (None, PathPart::Indirect) => (Some(&*vertex), LobeFlags::ALL),
            };
            if let Some(from) = from
                && !(from.bsdf.has(classes) && self.scatter(path, from, classes))
            {
                return;
            }
            match path.next_interaction((hits, from.is_none()), vertex, self) {
                Flight::Scattered if self.reusable.stage == ReuseStage::InFlight => self.reusable.arrive(path, vertex),
                Flight::Scattered => {}
                Flight::Escaped => return self.add_environment(path),
                Flight::Absorbed => return,
            }
            if vertex.bsdf.has(LobeFlags::NON_DELTA) {
                self.next_event_estimation(path, vertex);
            }
            if let Some(spare) = spare.as_deref_mut().filter(|_| vertex.bsdf.has(LobeFlags::NON_SPECULAR)) {
                self.split(path, vertex, spare);
            }
        }
    }

    /// Follows the indirect parts that begin at `vertex`.
    #[inline(always)]
    pub fn split(&mut self, path: &mut PathState<'a>, vertex: &Interaction, scratch: &mut Scratch) {
        let PixelSample { splits, mean_splits, split_sequence: (seed, first), round, .. } = *self.sample;
        let is_primary = round.is_some_and(|round| self.add_primary(round, path, vertex));
        for number in 0..splits {
            let sampler = path.sampler.split(seed, first.wrapping_add(number));
            let mut split = PathState { sampler, media: path.media.clone(), ..*path };
            split.throughput.weight *= 1.0 / mean_splits;
            split.rr_scale /= mean_splits;
            if is_primary {
                split.throughput.restart(split.sampler.hero());
            }
            let mut integrator = PathIntegrator {
                tile: &mut *self.tile,
                part: PathPart::Indirect,
                radiance: SampledSpectrum::ZERO,
                reusable: ReusableLight::new(if is_primary { ReuseStage::AtPrimary } else { ReuseStage::None }),
                work: 0.0,
                ..*self
            };
            integrator.run(&mut split, Start::Split(vertex), scratch, None);
        }
    }

    /// Whether light that comes by a lobe of `class` reaches an opaque first vertex through translucent lobes alone.
    #[inline(always)]
    pub fn lights_receiver(&self, path: &PathState, class: LobeFlags) -> bool {
        let is_opaque = class.intersects(LobeFlags::OPAQUE);
        if path.depth == 0 { is_opaque } else { self.is_from_receiver && !is_opaque }
    }

    /// Makes `vertex` a primary vertex of `round`, if it can be one.
    #[inline(always)]
    fn add_primary(&mut self, round: usize, path: &PathState<'a>, vertex: &Interaction) -> bool {
        let Some((point, lobe)) = diffuse_point(vertex).filter(|_| !path.throughput.secondary_terminated()) else {
            return false;
        };
        let (PixelSample { slot, splits, mean_splits, .. }, bsdf) = (*self.sample, &vertex.bsdf);
        let (albedo, splits) = (lobe.albedo(bsdf.wo), splits as f32);
        let primary = PrimaryVertex {
            point,
            media: path.media.clone(),
            slot,
            weight: path.throughput.weight * lobe.weight * (splits / mean_splits),
            paths: splits * albedo / bsdf.albedo_of(LobeFlags::NON_SPECULAR),
            paths_against_nee: mean_splits * albedo / bsdf.albedo,
        };
        self.tile.add_primary(round, path.context, primary);
        true
    }

    /// Leaves `vertex` by one of the lobes in `classes`. False if the path ends.
    #[inline(always)]
    fn scatter(&mut self, path: &mut PathState<'a>, vertex: &Interaction, classes: LobeFlags) -> bool {
        let strategies = self.strategies;
        let mut guides = Guides::default();
        if classes != LobeFlags::NEAR_SPECULAR {
            guides.learned = strategies.guide_at(vertex);
            guides.lamp = if path.visits_segments { lamp_guide(strategies.context, path, vertex) } else { None };
        }
        let Some(scattering) = path.sample_bsdf(vertex, classes, guides) else { return false };
        let Scattering { lobe, sample, share, .. } = &scattering;
        if self.tile.training.is_some() && lobe.is_guided() {
            self.record(vertex, &scattering);
        }
        let is_split = classes == LobeFlags::NON_SPECULAR;
        self.bsdf_pdf = sample.pdf * share * if is_split { self.sample.mean_splits } else { 1.0 };
        self.connection = self.connection_at(path, vertex, lobe, (sample.pdf, sample.eta));
        path.apply(vertex, &scattering);
        self.reusable.leave(vertex, lobe, sample.wi);
        if lobe.class.intersects(LobeFlags::NON_DELTA) {
            self.lit_point = Some(vertex.spawn.position);
        }
        self.add_lights_hit(path, vertex, &scattering, is_split);
        self.is_from_receiver = self.lights_receiver(path, lobe.class);
        if strategies.has_photons() {
            self.subpath.extend(strategies, path, vertex, &scattering);
        }
        if path.depth == 0 || lobe.class.intersects(LobeFlags::NON_SPECULAR) {
            path.watch_non_casters_from(vertex);
        }
        path.spawn_ray(vertex, sample.wi, strategies.context.bounce_mask);
        if self.reusable.stage == ReuseStage::InFlight {
            self.reusable.factor_out(path, SampledSpectrum::splat(sample.pdf / scattering.pdf));
            (path.rr_scale, path.met_grid) = (path.rr_scale * self.sample.mean_splits, false);
            self.work += FLIGHT_COST;
            return true;
        }
        let survives = path.russian_roulette(RR_THRESHOLDS[self.part as usize]);
        self.work += FLIGHT_COST * f32::from(survives);
        survives
    }

    #[inline(never)]
    fn record(&mut self, vertex: &Interaction, scattering: &Scattering) {
        let sample = GuidingSample {
            position: vertex.spawn.position,
            normal: vertex.spawn.normal,
            direction: scattering.sample.wi,
            moment: 0.0,
            bsdf_pdf: scattering.unlearned_pdf,
            is_from_photon: false,
        };
        let found = self.found();
        self.tile.training.iter_mut().for_each(|path| path.push((sample, found, scattering.pdf)));
    }

    /// All the light of this part so far.
    #[inline(always)]
    fn found(&self) -> f32 {
        (self.radiance + self.reusable.own_weight * self.reusable.radiance).mean()
    }

    #[inline(always)]
    fn finish(&mut self, path: &PathState) {
        self.tile.slots[self.sample.slot].work[self.part as usize] += self.work;
        if !self.radiance.is_zero() {
            self.tile.add_sample(self.sample.slot, self.part, path.context.wavelengths.to_rgb(self.radiance));
        }
        if let Some((round, reusable)) = self.sample.round.zip(self.reusable.finish()) {
            let rgb = path.context.wavelengths.to_rgb(self.reusable.own_weight * self.reusable.radiance);
            self.tile.add_reusable((round, self.sample.slot), reusable, rgb);
        }
        let found = self.found();
        if let Some(vertices) = &mut self.tile.training {
            for (sample, before, pdf) in vertices.drain(..) {
                let moment = (found - before).powi(2) * pdf;
                self.tile.totals.guiding.extend(moment.is_normal().then_some(GuidingSample { moment, ..sample }));
            }
        }
    }
}
