//! A case's present result beside its blessed one: what changed, and whether it got worse.

use super::attachments::attachments;
use super::regression::{ScoredPass, worsened_patch};
use super::result::{CaseResult, Failure, FailureKind};
use super::setup::{Gate, Present};
use super::store::StoredImage;
use super::strata::StratumMeans;
use super::suite::Case;
use crate::compare::{Evaluation, Evaluator};
use crate::error::Result;
use crate::images::Image;
use crate::metrics::Scorer;
use crate::render::Manifest;
use crate::scene::Scene;
use glam::Vec3;

/// Against the same reference, `error` may rise by this much.
const LEAST_RISE: f64 = 0.002;
/// Against a new one it may also rise by this share, since aliasing and acne are drawn afresh.
const RESAMPLING: f64 = 0.15;

/// A blessed image, and the reference that it was scored against.
pub struct Baseline {
    pub blessed: StoredImage,
    /// `None` if the present reference serves, the case names its own, or the stored one is gone.
    truth: Option<Image>,
    /// Whether the present reference shows the same shadow.
    is_current: bool,
}

impl Baseline {
    pub fn new(gate: &Gate, blessed: StoredImage, is_current: bool) -> Self {
        let name = blessed.reference.as_ref().filter(|_| !is_current);
        let stored = name.and_then(|name| StoredImage::read(&gate.store.folder.join(name)).ok());
        let truth = stored.map(|stored| stored.image).filter(|truth| same_size(truth, &blessed.image));
        Self { blessed, truth, is_current }
    }

    /// What has changed in `scene` since the blessing, as far as the shadow goes.
    pub fn changes(&self, scene: &Scene) -> Vec<String> {
        let earlier = self.blessed.manifest.as_ref().filter(|_| !self.is_current);
        earlier.map(|earlier| Manifest::of(scene).changes_since(earlier)).unwrap_or_default()
    }

    /// Whether `present` shows the same scene and is within the case's drift limit.
    pub fn is_unchanged(&self, case: &Case, evaluator: &Evaluator, present: &Present) -> bool {
        let blessed = &self.blessed.image;
        self.is_current
            && same_size(blessed, &present.evaluation.image)
            && present.drift(blessed, case, evaluator).is_none()
    }

    /// Records the blessed error in `result`, and returns each way in which `present` is worse: none if it
    /// [is unchanged](Self::is_unchanged).
    pub fn compare(
        &self,
        evaluator: &Evaluator,
        present: &Evaluation,
        is_unchanged: bool,
        result: &mut CaseResult,
    ) -> Result<Vec<Failure>> {
        let (blessed, Evaluation { image, score, .. }) = (&self.blessed.image, present);
        let is_comparable = same_size(blessed, image);
        result.blessed_error = self.error(evaluator, is_comparable)?;
        if is_unchanged {
            return Ok(Vec::new());
        }
        let mut worse = Vec::new();
        if let Some(was) = result.blessed_error {
            let mut limit = was;
            if !self.is_current {
                let noise = evaluator.noise_floor()?.map_or(0.0, |floor| floor.score.error);
                limit = (1.0 + RESAMPLING) * was.max(self.standardised_error(evaluator).unwrap_or_default()) + noise;
            }
            if score.error > limit + LEAST_RISE {
                let message = format!("worse overall: its error rose from {was:.4} to {:.4}", score.error);
                worse.push(Failure::new(FailureKind::Worse, message));
            }
        }
        let truth = &*evaluator.reference.image;
        match if self.is_current { Some(truth) } else { self.truth.as_ref() }.filter(|_| is_comparable) {
            Some(old_truth) => {
                let (before, after) =
                    (ScoredPass { pass: blessed, truth: old_truth }, ScoredPass { pass: image, truth });
                worse.extend(worsened_patch(before, after, &evaluator.weights, !self.is_current).map(|patch| {
                    Failure {
                        kind: FailureKind::Worse,
                        message: format!("worse in a patch: it is now off by {:.2} in {patch}", patch.flip),
                        patch: Some(patch),
                    }
                }));
            }
            None => result.warnings.push(
                "only its overall error is compared with the blessed one, since its size has changed or the old \
                 reference is gone"
                    .to_owned(),
            ),
        }
        result.worse = !worse.is_empty();
        Ok(worse)
    }

    /// Adds the images of before and after to `result`.
    pub fn illustrate(&self, evaluator: &Evaluator, present: &Evaluation, result: &mut CaseResult) -> Result<()> {
        attachments(evaluator, &self.blessed.image, self.truth.as_ref(), present).map(|images| result.images = images)
    }

    /// The `error` of the present view, if each stratum kept its blessed mean FLIP.
    fn standardised_error(&self, evaluator: &Evaluator) -> Option<f64> {
        let truth = &evaluator.reference.image;
        let old_truth = self.truth.as_ref().filter(|old| same_size(old, truth))?;
        let scorer = Scorer::new(old_truth.clone().into(), &evaluator.weights).ok()?;
        let flip = scorer.difference(&self.blessed.image).ok()?.map.values;
        let means = StratumMeans::new(&old_truth.rgb, &scorer.weights(), &|pixel| Vec3::splat(flip[pixel]));
        let terms =
            truth.rgb.iter().zip(&*evaluator.weights).map(|(&truth, weight)| f64::from(weight * means.at(truth).x));
        Some(terms.sum::<f64>() / evaluator.shadow_area())
    }

    /// Release 0.1.0 stored no error, so its image is scored again, with today's weights.
    fn error(&self, evaluator: &Evaluator, is_comparable: bool) -> Result<Option<f64>> {
        let blessed = &self.blessed.image;
        Ok(match (self.blessed.error, &self.truth) {
            _ if self.is_current && is_comparable => Some(evaluator.score(blessed)?.error),
            (None, Some(truth)) => {
                let weights = if is_comparable { &evaluator.weights[..] } else { &truth.alpha[..] };
                let scorer = Scorer::new(truth.clone().into(), weights);
                scorer.and_then(|scorer| scorer.difference(blessed)).ok().map(|it| it.score.error)
            }
            (stored, _) => stored,
        })
    }
}

fn same_size(a: &Image, b: &Image) -> bool {
    [a.width, a.height] == [b.width, b.height]
}
