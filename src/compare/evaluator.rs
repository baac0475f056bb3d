//! Scores shadow passes against the reference of one view.

use super::artefacts::{ArtefactMap, Passes, SightlineCache, incidence};
use super::mask::ScoreMask;
use crate::error::{Error, Result};
use crate::images::Image;
use crate::math::{hash, luminance, unit_float};
use crate::metrics::{Difference, ErrorMap, PixelsPerDegree, Score, Scorer};
use crate::parallel;
use crate::progress::Progress;
use crate::raster::{Basis, Cost, GBuffer, Lighting};
use crate::render::{self, Budget, Method, ReferenceRender, ReferenceSpec};
use crate::scene::{Pass, Scene};
use glam::Vec3;
use std::borrow::Cow;
use std::f32::consts::TAU;
use std::sync::Arc;

/// The G-buffer of a larger image is built again after the reference, rather than held beside its film.
const MOST_HELD_PIXELS: usize = 1 << 22;

/// How images are rendered, and which pixels are scored.
#[derive(Debug, Clone, Default)]
pub struct EvalSettings {
    /// The reference's budget. Real-time methods use its `spp` too, up to their own cap.
    pub budget: Budget,
    pub seed: u64,
    pub mask: ScoreMask,
    pub display: PixelsPerDegree,
}

/// One view's reference, and the G-buffer and filtered tiles that all evaluations in that view share.
pub struct Evaluator {
    pub scene: Scene,
    pub settings: EvalSettings,
    pub reference: ReferenceRender,
    pub receivers: GBuffer,
    /// The luminance of E₀ in each pixel, and 0 where it is not scored.
    pub weights: Arc<[f32]>,
    scorer: Scorer,
    sightlines: SightlineCache,
}

/// A shadow pass and its score.
pub struct Evaluation {
    pub image: Image,
    pub score: Score,
    /// Per-pixel FLIP; 0 where a pixel is not scored.
    pub error_map: ErrorMap,
    /// `None` unless it is a real-time method.
    pub cost: Option<Cost>,
    pub warnings: Vec<String>,
    /// See [`Evaluator::slivers`].
    slivers: Vec<usize>,
}

impl Evaluator {
    /// Renders the reference, once it is known that there is something to score.
    pub fn render(scene: &Scene, settings: &EvalSettings, progress: &dyn Progress) -> Result<Self> {
        let options = ReferenceSpec::default().options(Pass::Shadow, settings.seed);
        Self::prepare(scene, settings, || {
            let reference = render::reference(scene, options, settings.budget, progress)?;
            if progress.cancelled() { Err(Error::cancelled()) } else { Ok(reference) }
        })
    }

    /// Uses a reference of `scene` that was rendered earlier.
    pub fn new(scene: &Scene, settings: &EvalSettings, reference: ReferenceRender) -> Result<Self> {
        Self::prepare(scene, settings, || Ok(reference))
    }

    fn prepare(
        scene: &Scene,
        settings: &EvalSettings,
        reference: impl FnOnce() -> Result<ReferenceRender>,
    ) -> Result<Self> {
        // The weights do not depend on the budget, so neither does the score of a given image.
        let receivers = GBuffer::new(scene, GBuffer::DEFAULT_SPP, settings.seed);
        let weights = settings.mask.weights(scene, &receivers)?;
        let spp = settings.budget.spp.unwrap_or(GBuffer::DEFAULT_SPP);
        let receivers = (spp == GBuffer::DEFAULT_SPP && weights.len() <= MOST_HELD_PIXELS).then_some(receivers);
        let (reference, probed) = (reference()?, scene.clone());
        let scorer =
            Scorer::new(reference.image.clone(), &weights)?.with_incidence(move |pixel| incidence(&probed, pixel));
        Ok(Self {
            scene: scene.clone(),
            settings: settings.clone(),
            reference,
            receivers: receivers.unwrap_or_else(|| GBuffer::new(scene, spp, settings.seed)),
            weights: scorer.weights(),
            scorer: scorer.on_display(settings.display)?,
            sightlines: SightlineCache::new(weights.len()),
        })
    }

    /// Whether a view has anything to score. It renders no reference.
    pub fn check_view(scene: &Scene, settings: &EvalSettings) -> Result<bool> {
        settings.mask.reaches(scene, &GBuffer::new(scene, GBuffer::DEFAULT_SPP, settings.seed))
    }

    /// Whether no light reaches any scored receiver.
    pub fn is_all_umbra(&self) -> bool {
        const UMBRA: f64 = 1e-4;
        let above = |(rgb, weight): (&Vec3, &f32)| f64::from(*weight) * (f64::from(luminance(*rgb).min(1.0)) - UMBRA);
        self.reference.image.rgb.iter().zip(self.weights.iter()).map(above).sum::<f64>() < 0.0
    }

    /// Names the artefacts of a shadow pass that has been scored.
    pub fn artefacts(&self, evaluation: &Evaluation) -> ArtefactMap {
        let (truth, least_weight) = (&*self.reference.image, self.least_visible_weight());
        let test = &*self.excused(&evaluation.image, &evaluation.slivers);
        ArtefactMap::new(&self.scene, &Passes { truth, test, weights: &self.weights, least_weight }, &self.sightlines)
    }

    pub(super) fn least_visible_weight(&self) -> f32 {
        self.scorer.least_visible_weight()
    }

    /// Scores any shadow pass of this view.
    pub fn score(&self, shadow: &Image) -> Result<Score> {
        self.scorer.difference(&self.excused(shadow, &self.slivers(shadow))).map(|difference| difference.score)
    }

    /// The scored pixels in which `shadow` has no ratio, because none of its samples found a lit receiver.
    fn unsampled(&self, shadow: &Image) -> Vec<usize> {
        let pixels = shadow.alpha.iter().zip(&*self.weights).enumerate();
        pixels.filter(|(_, (alpha, weight))| **alpha == 0.0 && **weight > 0.0).map(|(pixel, _)| pixel).collect()
    }

    /// Those of them at the edge of E₀, where it has only missed a sliver. Elsewhere, alpha must not hide its errors.
    fn slivers(&self, shadow: &Image) -> Vec<usize> {
        let [width, height] = self.scene.camera().size;
        let around = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
        let is_at_edge = |pixel: usize| {
            around(pixel / width, height)
                .any(|y| around(pixel % width, width).any(|x| incidence(&self.scene, y * width + x) == 0.0))
        };
        parallel::map(self.unsampled(shadow), |pixel| is_at_edge(pixel).then_some(pixel))
            .into_iter()
            .flatten()
            .collect()
    }

    /// `shadow`, with the reference's value in `pixels`.
    fn excused<'i>(&self, shadow: &'i Image, pixels: &[usize]) -> Cow<'i, Image> {
        let mut shadow = Cow::Borrowed(shadow);
        pixels.iter().for_each(|&pixel| shadow.to_mut().rgb[pixel] = self.reference.image.rgb[pixel]);
        shadow
    }

    /// Scores a shadow pass that has no real-time cost, and keeps its error map.
    pub fn evaluate_image(&self, image: Image, warnings: Vec<String>) -> Result<Evaluation> {
        let slivers = self.slivers(&image);
        let Difference { score, map } = self.scorer.difference(&self.excused(&image, &slivers))?;
        Ok(Evaluation { image, score, error_map: map, cost: None, warnings, slivers })
    }

    /// The sum of the weights in the true shadow.
    pub fn shadow_area(&self) -> f64 {
        self.scorer.shadow_area()
    }

    /// Renders and scores a real-time method, a live engine, or the reference with something switched off.
    pub fn evaluate_method(&self, method: &Method, progress: &dyn Progress) -> Result<Evaluation> {
        let (mut image, cost, warnings) = match method {
            Method::RealTime(_) | Method::Live(_) | Method::External(_) => {
                render::draw(&self.scene, method, &self.receivers, self.settings.seed, progress)?
            }
            Method::Reference(spec) if spec.refraction && spec.spectral => {
                (Image::clone(&self.reference.image), None, Vec::new())
            }
            Method::Reference(spec) => {
                let variant = self.trace(&self.scene, spec, progress)?;
                (Arc::unwrap_or_clone(variant.image), None, variant.warnings)
            }
        };
        if matches!(method.basis(), Some(Basis::Checked | Basis::Live)) {
            // An engine's alpha is of our own making, so it is trusted everywhere.
            image = self.excused(&image, &self.unsampled(&image)).into_owned();
        }
        Ok(Evaluation { cost, ..self.evaluate_image(image, warnings)? })
    }

    /// The light under which shadow passes are shown. Its ambient part takes about `paths` paths, at least one in
    /// each pixel, and no more samples than the reference took.
    pub fn lighting(&self, paths: usize, progress: &dyn Progress) -> Result<Lighting> {
        let spp = ((paths / self.weights.len()) as u32).min(self.reference.spp).max(1);
        render::lighting(&self.scene, &self.receivers, Budget::spp(spp), self.settings.seed, progress)
    }

    /// `shadow` for display, dimmed where it is not scored.
    pub fn masked(&self, shadow: &Image) -> Image {
        let pixels = parallel::tabulate(shadow.rgb.len(), |pixel| self.masked_pixel(shadow, pixel));
        Image::opaque(shadow.width, shadow.height, pixels)
    }

    pub fn masked_pixel(&self, shadow: &Image, pixel: usize) -> Vec3 {
        const DIMMED: f32 = 0.3;
        shadow.rgb[pixel] * if self.weights[pixel] > 0.0 { 1.0 } else { DIMMED }
    }

    /// The score that noise alone would give: that of the reference with Gaussian noise of its standard error added.
    /// `None` if it has too few samples for a standard error.
    pub fn noise_floor(&self) -> Result<Option<Difference>> {
        let truth = &self.reference.image;
        let Some(stderr) = &truth.stderr else { return Ok(None) };
        // The channels share one draw, since the same paths produced them.
        let rgb =
            parallel::tabulate(stderr.len(), |pixel| truth.rgb[pixel] + stderr[pixel] * standard_normal(pixel as u64));
        self.scorer.difference(&Image::opaque(truth.width, truth.height, rgb)).map(Some)
    }

    /// A path-traced shadow pass that shares the reference's seed and takes no more samples than it did.
    pub(super) fn trace(
        &self,
        scene: &Scene,
        spec: &ReferenceSpec,
        progress: &dyn Progress,
    ) -> Result<ReferenceRender> {
        let budget = Budget { spp: Some(self.reference.spp), ..self.settings.budget };
        render::reference(scene, spec.options(Pass::Shadow, self.settings.seed), budget, progress)
    }
}

/// A standard normal variate (Box and Muller 1958).
fn standard_normal(index: u64) -> f32 {
    let bits = hash([index]);
    let [radial, turn] = [bits as u32, (bits >> 32) as u32].map(unit_float);
    (-2.0 * (1.0 - radial).ln()).sqrt() * (TAU * turn).cos()
}
