//! Finds the photons that matter, however small the view is beside the casters.
//!
//! Photons are scored by the density of camera vertices where they land, under a kernel that starts as wide as the
//! scene. Each round refits the emission guide, and narrows the kernel as far as enough photons still score: population
//! Monte Carlo with annealing. Only light that camera paths find with difficulty counts.

use super::importance::{Importance, ImportanceField, Importon};
use super::light_tracer::is_lit_receiver;
use super::walk::{PhotonBatch, PhotonKind, WidestLobe};
use crate::accel::{CONTINUE, Hit, STOP};
use crate::bsdf::LobeFlags;
use crate::geometry::Ray;
use crate::integrator::emission::{EmissionDomains, EmissionGuide, EmissionSample, NO_TARGET, effective_count};
use crate::integrator::guiding::GuidingSample;
use crate::integrator::mis::MisStrategies;
use crate::integrator::sampler::BatchSequence;
use crate::math::hash;
use crate::parallel;
use crate::sampling::{Rng, clipping_level};
use crate::scene::SurfaceClass;
use crate::spectrum::SampledWavelengths;
use glam::Vec3;
use std::f32::consts::{FRAC_1_PI, PI};

const MOST_ROUNDS: u64 = 32;
/// The kernel narrows while the effective number of photons that score is at least this.
const ENOUGH: f64 = 100.0;
/// A guide cannot be fitted to fewer photons, so the next round is larger.
const FEWEST_SCORED: usize = 64;
/// A kernel that has not narrowed for this many rounds is left as it is.
const PATIENCE: u32 = 2;
/// A view is tiny if its finest detail is under this share of the distance from which its light comes.
const TINY_VIEW: f32 = 1e-3;
/// A path is difficult if one camera sample of it would be this many times as bright as the image.
const DIFFICULT: f32 = 4.0;

#[derive(Clone, Copy)]
pub struct PhotonSearch<'a> {
    /// With no photon technique in it.
    pub strategies: &'a MisStrategies<'a>,
    pub domains: &'a EmissionDomains,
    pub kind: PhotonKind,
    pub field: &'a ImportanceField,
    /// The image's mean brightness, or mean E₀.
    pub brightness: f32,
    pub seed: u64,
    /// In each round, and in one that follows a round in which too few scored.
    pub photons: u32,
    pub most_photons: u32,
}

#[derive(Default)]
pub struct SearchResult {
    /// Estimates of the difficult light in the mean pixel: all of it, and what photons could not be aimed into the view for.
    pub energy: f32,
    pub unresolved: f32,
    /// Where hard light comes from, so that camera paths can find it.
    pub guiding: Vec<GuidingSample>,
}

/// A photon's vertex.
struct PhotonHit {
    /// Its photon's place in the round's list.
    photon: usize,
    widest_lobe: WidestLobe,
    position: Vec3,
    is_in_medium: bool,
    to_light: Vec3,
    /// From its last vertex.
    distance: f32,
    cosine_pdf: f32,
    /// The radiance that it sends on, times area or volume, if it were the only photon.
    value: f32,
    /// What one camera sample of its path would add to a pixel.
    camera_sample: f32,
}

/// The annealing of the photons of one [`WidestLobe`]. Blurred light cannot be aimed as finely as sharp light,
/// and must not hold that back.
struct Kernel {
    radius: f64,
    /// The best effective number of photons at this radius, and the rounds since that last rose.
    best: f64,
    stalls: u32,
}

impl PhotonSearch<'_> {
    pub fn run(&self, guide: &mut EmissionGuide) -> SearchResult {
        let mut kernels = WidestLobe::ALL.map(|_| Kernel { radius: self.field.widest, best: 0.0, stalls: 0 });
        let mut search = *self;
        for round in 1.. {
            let (photons, hits) = search.trace(guide, round);
            let (mut targets, mut is_done) = (vec![0.0; photons.len()], true);
            for (kernel, hits) in kernels.iter_mut().zip(&hits) {
                is_done &= search.anneal(kernel, hits, &mut targets);
            }
            let scored = targets.iter().filter(|&&target| target > 0.0).count();
            guide.learn(photons.into_iter().zip(targets));
            let needs_more = scored < FEWEST_SCORED && search.photons < self.most_photons;
            if (is_done && !needs_more) || round == MOST_ROUNDS || (self.strategies.is_cancelled)() {
                let mut result = SearchResult::default();
                kernels.iter().zip(&hits).for_each(|(kernel, hits)| search.conclude(kernel, hits, &mut result));
                return result;
            }
            if needs_more {
                search.photons = (4 * search.photons).min(self.most_photons);
                kernels.iter_mut().for_each(|kernel| kernel.stalls = 0);
            } else if scored > 16 * FEWEST_SCORED {
                search.photons = (search.photons / 2).max(self.photons);
            }
        }
        SearchResult::default()
    }

    /// Narrows `kernel`, and adds what each photon is worth to `targets`. Returns whether more rounds would gain nothing.
    fn anneal(&self, kernel: &mut Kernel, hits: &[PhotonHit], targets: &mut [f32]) -> bool {
        let (before, finest) = (kernel.radius, self.field.finest);
        let scores_at =
            |radius: f64, only_fine| clipped(self.scores(hits, targets.len(), radius.max(finest), only_fine));
        // Importons that are spread widely score under any kernel, and would hide that a small cluster has no photons.
        let mut narrower = scores_at(before / 2.0, true);
        while kernel.radius > finest && effective_count(narrower.iter().copied()) >= ENOUGH {
            kernel.radius /= 2.0;
            narrower = scores_at(kernel.radius / 2.0, true);
        }
        let (scores, fine) = (scores_at(kernel.radius, false), scores_at(kernel.radius, true));
        let (count, has_narrowed) = (effective_count(fine.iter().copied()), kernel.radius < before);
        kernel.stalls = if has_narrowed || count > 1.5 * kernel.best.max(2.0) { 0 } else { kernel.stalls + 1 };
        kernel.best = if has_narrowed { count } else { count.max(kernel.best) };
        let energy = scores.iter().sum::<f32>() / self.photons as f32;
        // The three are weighted equally, or a bright caustic just beside the view would take all the photons.
        // The square root of the energy keeps dim kinds of path in the search.
        let share = |scores: &[f32]| Some(energy.sqrt() / scores.iter().sum::<f32>()).filter(|share| share.is_finite());
        let [all, wide, narrow] = [&scores, &fine, &narrower].map(|scores| share(scores).unwrap_or(0.0));
        let narrow = narrow * (effective_count(narrower.iter().copied()) as f32 / 16.0).min(1.0);
        for (photon, target) in targets.iter_mut().enumerate() {
            *target += scores[photon] * all + fine[photon] * wide + narrower[photon] * narrow;
        }
        let is_focused = kernel.radius <= finest && (!has_narrowed || count > 8.0 * ENOUGH);
        // A kernel much wider than the view dilutes the energy, which then says little.
        let is_faint = energy * ((kernel.radius / finest).max(1.0).powi(2) as f32) < 1e-4 * self.brightness;
        is_focused || is_faint || kernel.stalls >= PATIENCE
    }

    fn conclude(&self, kernel: &Kernel, hits: &[PhotonHit], result: &mut SearchResult) {
        // A smaller radius distinguishes diffuse light in the view from light just outside an umbra.
        let (finest, count) = (self.field.finest, self.photons as f32);
        let radius = (kernel.radius / 2.0).max(finest);
        let energy = clipped(self.scores(hits, self.photons as usize, radius, false)).iter().sum::<f32>() / count;
        result.energy += energy;
        let is_resolved = kernel.radius <= finest;
        let could_arrive = |index: usize| {
            let scored = hits[index].score(self.field, self.brightness, radius, index);
            scored
                .filter(|(_, at)| at.is_fine && self.could_reach(&hits[index], at.importon))
                .map_or(0.0, |(score, _)| score)
        };
        if !is_resolved {
            result.unresolved += clipped(parallel::tabulate(hits.len(), could_arrive)).iter().sum::<f32>() / count;
        }
        // In a tiny view all pixels take their light from the same directions, so camera paths may beat even aimed photons.
        let guides = |(_, hit): &(usize, &PhotonHit)| !is_resolved || (finest as f32) < TINY_VIEW * hit.distance;
        for (index, photon_hit) in hits.iter().enumerate().filter(guides) {
            let Some((score, Importance { importon, is_fine: true, .. })) =
                photon_hit.score(self.field, self.brightness, kernel.radius, index)
            else {
                continue;
            };
            let (&Importon { position, normal, .. }, direction) = (importon, photon_hit.to_light);
            let moment = score / count * photon_hit.camera_sample * photon_hit.cosine_pdf;
            if moment.is_normal() && photon_hit.is_in_medium == (normal == Vec3::ZERO) && normal.dot(direction) >= 0.0 {
                let bsdf_pdf = photon_hit.cosine_pdf;
                result.guiding.push(GuidingSample {
                    position,
                    normal,
                    direction,
                    moment,
                    bsdf_pdf,
                    is_from_photon: true,
                });
            }
        }
    }

    /// Whether the last segment of a photon could end at `importon` instead. In an umbra it is blocked.
    fn could_reach(&self, photon_hit: &PhotonHit, importon: &Importon) -> bool {
        let (context, mut is_blocked) = (self.strategies.context, importon.normal.dot(photon_hit.to_light) < 0.0);
        let geometry = context.scene.geometry();
        let ray = Ray {
            origin: importon.position + importon.normal * geometry.contact_distance,
            direction: photon_hit.to_light,
        };
        let visit: &mut dyn FnMut(usize, &Hit) -> f32 = &mut |_, hit| {
            let primitive = geometry.primitive(hit.object);
            is_blocked |= primitive.class == SurfaceClass::Opaque
                && primitive.is_visible_to(context.bounce_mask)
                && self.domains.targets.of_object[hit.object as usize] == NO_TARGET;
            if is_blocked { STOP } else { CONTINUE }
        };
        geometry.bvh.traverse_unordered(&ray, 1.01 * photon_hit.distance, visit);
        !is_blocked
    }

    /// The photons that landed, and their hits by [`WidestLobe`].
    fn trace(&self, guide: &EmissionGuide, round: u64) -> (Vec<EmissionSample>, [Vec<PhotonHit>; 3]) {
        let strategies = &MisStrategies { light_tracing: Some((guide, 1.0)), ..*self.strategies };
        let (seed, wavelengths) = (hash([self.seed, round]), Some(SampledWavelengths::rgb()));
        let batch = PhotonBatch {
            strategies,
            domains: self.domains,
            guide,
            kind: self.kind,
            sequence: BatchSequence::new(seed),
            count: self.photons,
            wavelengths,
        };
        let (kind, is_beauty) = (self.kind, strategies.context.is_beauty());
        let chunks = parallel::map(parallel::ranges(self.photons as usize, 256), |chunk| {
            let (mut photons, mut hits, mut scratch) = (Vec::new(), Vec::new(), Default::default());
            for index in batch.unless_cancelled(chunk) {
                let before = hits.len();
                let (sample, _) = batch.trace(index as u32, &mut scratch, &mut |subpath, path, vertex, flux| {
                    let albedo = match kind {
                        PhotonKind::Merging => vertex.bsdf.albedo * f32::from(vertex.bsdf.has(LobeFlags::NON_SPECULAR)),
                        PhotonKind::LightTracing if is_beauty => {
                            vertex.bsdf.albedo * f32::from(vertex.bsdf.has(LobeFlags::NON_DELTA))
                        }
                        PhotonKind::LightTracing => PI * f32::from(is_lit_receiver(path, vertex)),
                    };
                    let (densities, reflected) = (subpath.densities(strategies, path), flux.mean() * albedo);
                    let per_steradian = if vertex.is_in_medium() { FRAC_1_PI / 4.0 } else { FRAC_1_PI };
                    hits.extend(reflected.is_normal().then(|| PhotonHit {
                        photon: photons.len(),
                        widest_lobe: subpath.widest_lobe,
                        position: vertex.spawn.position,
                        is_in_medium: vertex.is_in_medium(),
                        to_light: -path.ray.direction,
                        distance: vertex.t,
                        cosine_pdf: per_steradian * vertex.bsdf.cosine(vertex.bsdf.wo),
                        value: reflected * per_steradian,
                        camera_sample: reflected * densities.light_tracing / densities.camera,
                    }));
                });
                photons.extend((hits.len() > before).then_some(sample));
            }
            (photons, hits)
        });
        let (mut photons, mut hits) = (Vec::new(), <[Vec<PhotonHit>; 3]>::default());
        for (own, landed) in chunks {
            for photon_hit in landed {
                hits[photon_hit.widest_lobe as usize]
                    .push(PhotonHit { photon: photon_hit.photon + photons.len(), ..photon_hit });
            }
            photons.extend(own);
        }
        (photons, hits)
    }

    /// Each photon's estimate of the difficult light in the mean pixel.
    fn scores(&self, hits: &[PhotonHit], photons: usize, radius: f64, only_fine: bool) -> Vec<f32> {
        let (field, brightness, mut scores) = (self.field, self.brightness, vec![0.0; photons]);
        let score = |index: usize| {
            hits[index]
                .score(field, brightness, radius, index)
                .filter(|(_, at)| at.is_fine || !only_fine)
                .map_or(0.0, |(score, _)| score)
        };
        hits.iter()
            .zip(parallel::tabulate(hits.len(), score))
            .for_each(|(photon_hit, score)| scores[photon_hit.photon] += score);
        scores
    }
}

fn clipped(scores: Vec<f32>) -> Vec<f32> {
    let ceiling = clipping_level(scores.clone());
    scores.into_iter().map(|score| score.min(ceiling)).collect()
}

impl PhotonHit {
    /// Its score, and the importance that it comes from.
    fn score<'f>(
        &self,
        field: &'f ImportanceField,
        brightness: f32,
        radius: f64,
        seed: usize,
    ) -> Option<(f32, Importance<'f>)> {
        let importance =
            field.density(self.position, self.is_in_medium, radius, Rng::new(hash([seed as u64])).four())?;
        let difficulty = 1.0 / (1.0 + (DIFFICULT * brightness / self.camera_sample).powi(2));
        Some((self.value * importance.density * difficulty, importance)).filter(|(score, _)| score.is_normal())
    }
}
