//! A whole comparison: every candidate in every view.

use super::ablation::{Ablation, AblationSteps, ErrorAttribution};
use super::candidate::Candidate;
use super::evaluator::{EvalSettings, Evaluation, Evaluator};
use super::method_result::MethodResult;
use super::record::Record;
use super::shimmer::ShimmerSequence;
use super::views::View;
use crate::error::Result;
use crate::images::Image;
use crate::math::mean;
use crate::metrics::ErrorMap;
use crate::progress::Progress;
use crate::raster::MethodSpec;
use crate::render::ReferenceRender;

/// What is compared, and how.
pub struct Comparison {
    pub views: Vec<View>,
    /// Their names are unique.
    pub candidates: Vec<Candidate>,
    pub settings: EvalSettings,
    /// The reference of the only view, if it was rendered earlier.
    pub reference: Option<ReferenceRender>,
    pub why: bool,
    pub shimmer: bool,
}

/// The images of one candidate, or of the reference, in one view.
pub struct ResultImages<'a> {
    pub evaluator: &'a Evaluator,
    /// An index into the candidates; `None` for the reference.
    pub candidate: Option<usize>,
    pub shadow: &'a Image,
    /// For the reference, the error map of its noise floor, if that is known.
    pub errors: Option<&'a ErrorMap>,
    pub frames: &'a [Image],
}

/// One candidate's results over the views so far.
#[derive(Default)]
struct Accumulator {
    result: MethodResult,
    ablation_steps: Vec<AblationSteps>,
    shimmers: Vec<f64>,
}

impl Comparison {
    /// Fills `record` with the views, and with the candidates in order of rank. Images go to `sink` as they are
    /// rendered, view by view and the reference first, so that only one set is in memory at a time.
    pub fn run(
        mut self,
        record: &mut Record,
        sink: &mut dyn FnMut(ResultImages) -> Result<()>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut accumulators: Vec<_> = self.candidates.iter().map(|_| Accumulator::default()).collect();
        for view in &self.views {
            let evaluator = match self.reference.take() {
                Some(reference) => Evaluator::new(&view.scene, &self.settings, reference)?,
                None => Evaluator::render(&view.scene, &self.settings, progress)?,
            };
            let floor = evaluator.noise_floor()?;
            record.add_view(&view.name, &evaluator, floor.as_ref().map(|floor| floor.score.error));
            let sequence = self.shimmer.then(|| ShimmerSequence::new(&evaluator, progress)).transpose()?;
            let ablation = self.why.then(|| Ablation::new(&evaluator, progress)).transpose()?;
            let (shadow, errors) = (&evaluator.reference.image, floor.as_ref().map(|floor| &floor.map));
            let frames = sequence.as_ref().map_or(&[][..], |sequence| &sequence.truth);
            sink(ResultImages { evaluator: &evaluator, candidate: None, shadow, errors, frames })?;
            drop(floor);

            for (index, (candidate, accumulator)) in self.candidates.iter().zip(&mut accumulators).enumerate() {
                let evaluation = candidate.evaluate(&evaluator, progress)?;
                let frames = accumulator.add(candidate, &evaluation, ablation.as_ref(), sequence.as_ref(), progress)?;
                let (shadow, errors) = (&evaluation.image, Some(&evaluation.error_map));
                sink(ResultImages { evaluator: &evaluator, candidate: Some(index), shadow, errors, frames: &frames })?;
            }
        }
        let noise_floor = record.noise_floor;
        record.methods = self
            .candidates
            .iter()
            .zip(accumulators)
            .map(|(it, accumulator)| accumulator.finish(it, noise_floor))
            .collect();
        record.rank();
        record.mark_pareto_front();
        Ok(())
    }
}

impl Accumulator {
    /// Adds one view's evaluation, and returns the candidate's frames of the shimmer sequence.
    fn add(
        &mut self,
        candidate: &Candidate,
        evaluation: &Evaluation,
        ablation: Option<&Ablation>,
        sequence: Option<&ShimmerSequence>,
        progress: &dyn Progress,
    ) -> Result<Vec<Image>> {
        self.result.add_view(&evaluation.score, evaluation.cost, evaluation.warnings.clone());
        let Some(spec) = candidate.real_time() else { return Ok(Vec::new()) };
        self.ablation_steps.extend(ablation.map(|ablation| ablation.steps(spec, evaluation, progress)).transpose()?);
        let Some(sequence) = sequence else { return Ok(Vec::new()) };
        let shimmer = sequence.shimmer(spec, progress)?;
        self.shimmers.push(shimmer.score);
        Ok(shimmer.frames)
    }

    fn finish(self, candidate: &Candidate, noise_floor: f64) -> MethodResult {
        MethodResult {
            name: candidate.name(),
            custom_code: candidate.real_time().and_then(MethodSpec::custom_code),
            shimmer: (!self.shimmers.is_empty()).then(|| mean(self.shimmers.into_iter())),
            why: ErrorAttribution::new(&self.ablation_steps, noise_floor),
            ..self.result
        }
    }
}
