//! A whole comparison: every candidate in every view.

use super::ablation::{Ablation, AblationSteps, ErrorAttribution};
use super::artefacts::{Artefact, ArtefactMap};
use super::candidate::Candidate;
use super::evaluator::{EvalSettings, Evaluation, Evaluator};
use super::method_result::{MethodResult, ViewResult, add_new};
use super::motion::FrameSequence;
use super::record::Record;
use super::views::View;
use crate::error::{Result, listed};
use crate::images::Image;
use crate::math::mean;
use crate::metrics::ErrorMap;
use crate::progress::Progress;
use crate::raster::{Lighting, MethodSpec};
use crate::render::{Method, ReferenceRender};
use crate::scene::Scene;

/// The paths for the ambient light of each view: one a pixel at the default size.
const AMBIENT_PATHS: usize = 1 << 19;

/// What is compared, and how.
pub struct Comparison {
    pub views: Vec<View>,
    /// Their names are unique.
    pub candidates: Vec<Candidate>,
    pub settings: EvalSettings,
    /// One for each view if they were rendered earlier, and else none.
    pub references: Vec<ReferenceRender>,
    pub why: bool,
    pub shimmer: bool,
}

/// The images of one candidate, or of the reference, in one view.
pub struct ResultImages<'a> {
    pub evaluator: &'a Evaluator,
    pub lighting: &'a Lighting,
    /// An index into the candidates; `None` for the reference.
    pub candidate: Option<usize>,
    pub shadow: &'a Image,
    /// For the reference, the error map of its noise floor, if that is known.
    pub errors: Option<&'a ErrorMap>,
    /// Empty for the reference.
    pub artefacts: &'a [Option<Artefact>],
    /// Whether the view is one of the frames of `--frames`.
    pub is_frame: bool,
    /// The shimmer path.
    pub frames: &'a [Image],
}

/// One candidate's results over the views so far.
#[derive(Default)]
struct Accumulator {
    result: MethodResult,
    ablation_steps: Vec<AblationSteps>,
    /// On the shimmer path, and on the turning one.
    shimmers: Vec<[f64; 2]>,
}

/// What one view is measured by, beside its reference.
struct Probes<'a> {
    ablation: Option<Ablation<'a>>,
    /// The shimmer path and the turning one.
    paths: Option<[FrameSequence<'a>; 2]>,
    /// From the frame before.
    step: Option<FrameSequence<'a>>,
}

impl Comparison {
    /// The methods' own notes, and those about what cannot be measured of an entry.
    fn notes(&self) -> Vec<String> {
        let mut notes: Vec<_> = self.candidates.iter().filter_map(Candidate::method).flat_map(Method::notes).collect();
        let asked = [(self.why, "--why"), (self.shimmer, "--shimmer"), (self.views[0].is_frame, "flicker")];
        let others = self.candidates.iter().filter(|it| it.real_time().is_none());
        let (external, images): (Vec<_>, Vec<_>) = others.partition(|it| it.method().is_some_and(FrameSequence::takes));
        for (entries, asked) in [(images, &asked[..]), (external, &asked[..1])] {
            let asked: Vec<_> = asked.iter().filter_map(|&(is_asked, name)| is_asked.then_some(name)).collect();
            if !asked.is_empty() && !entries.is_empty() {
                let names = listed(entries.into_iter().map(Candidate::name));
                notes.push(format!("our rasteriser does not draw {names}, so {} cannot apply", asked.join(" and ")));
            }
        }
        notes
    }

    /// Fills `record` with the views, and with the candidates in order of rank. Images go to `sink` as they are
    /// rendered, view by view and the reference first, so that only one set is in memory at a time.
    pub fn run(
        self,
        record: &mut Record,
        sink: &mut dyn FnMut(ResultImages) -> Result<()>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut accumulators: Vec<_> = self.candidates.iter().map(|_| Accumulator::default()).collect();
        add_new(&mut record.notes, self.notes());
        let mut references = self.references.into_iter();
        for view @ &View { ref scene, is_frame, .. } in &self.views {
            let evaluator = &match references.next() {
                Some(reference) => Evaluator::new(scene, &self.settings, reference)?,
                None => Evaluator::render(scene, &self.settings, progress)?,
            };
            let floor = evaluator.noise_floor()?;
            record.add_view(view, evaluator, floor.as_ref().map(|floor| &floor.score));
            let paths = || -> Result<_> {
                Ok([FrameSequence::shimmer(evaluator, progress)?, FrameSequence::turning(evaluator, progress)?])
            };
            // Flicker is relative to the light in view.
            let is_all_umbra = evaluator.is_all_umbra();
            let step = |previous: &Scene| FrameSequence::step_from(previous, evaluator, progress);
            let probes = Probes {
                paths: self.shimmer.then(paths).transpose()?,
                ablation: self.why.then(|| Ablation::new(evaluator, progress)).transpose()?,
                step: view.previous.as_ref().filter(|_| !is_all_umbra).map(step).transpose()?,
            };
            let lighting = &evaluator.lighting(AMBIENT_PATHS, progress)?;
            let (shadow, errors) = (&evaluator.reference.image, floor.as_ref().map(|floor| &floor.map));
            let frames = probes.paths.as_ref().map(|paths| paths[0].truth()).unwrap_or_default();
            sink(ResultImages {
                evaluator,
                lighting,
                candidate: None,
                shadow,
                errors,
                artefacts: &[],
                is_frame,
                frames: &frames,
            })?;
            drop((floor, frames));

            for (index, (candidate, accumulator)) in self.candidates.iter().zip(&mut accumulators).enumerate() {
                let evaluation = candidate.evaluate(evaluator, progress)?;
                let ArtefactMap { pixels, shares: artefacts } = evaluator.artefacts(&evaluation);
                let (score, name) = (evaluation.score, view.name.clone());
                let result = ViewResult { score, artefacts, name, is_all_umbra, ..ViewResult::default() };
                let frames = &accumulator.add(candidate, (&evaluation, result), &probes, progress)?;
                let (shadow, errors) = (&evaluation.image, Some(&evaluation.error_map));
                sink(ResultImages {
                    evaluator,
                    lighting,
                    candidate: Some(index),
                    shadow,
                    errors,
                    artefacts: &pixels,
                    is_frame,
                    frames,
                })?;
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
        (evaluation, mut result): (&Evaluation, ViewResult),
        Probes { ablation, paths, step }: &Probes,
        progress: &dyn Progress,
    ) -> Result<Vec<Image>> {
        let mut frames = Vec::new();
        if let Some(spec) = candidate.real_time() {
            self.ablation_steps.extend(ablation.as_ref().map(|it| it.steps(spec, evaluation, progress)).transpose()?);
        }
        if let Some(method) = candidate.method().filter(|method| FrameSequence::takes(method)) {
            if let Some(step) = step.as_ref().map(|step| step.measure(method, progress)).transpose()? {
                (result.flicker, result.pop) = (Some(step.flicker), Some(step.pop));
            }
            if let Some([shimmer, turning]) = paths {
                let shimmer = shimmer.measure(method, progress)?;
                self.shimmers.push([shimmer.flicker, turning.measure(method, progress)?.flicker]);
                frames = shimmer.frames;
            }
        }
        self.result.add_view(result, evaluation.cost, evaluation.warnings.clone());
        Ok(frames)
    }

    fn finish(self, candidate: &Candidate, noise_floor: f64) -> MethodResult {
        let shimmer = |path: usize| (!self.shimmers.is_empty()).then(|| mean(self.shimmers.iter().map(|it| it[path])));
        MethodResult {
            name: candidate.name(),
            custom_code: candidate.real_time().and_then(MethodSpec::custom_code),
            basis: candidate.method().and_then(Method::basis),
            shimmer: shimmer(0),
            turn_shimmer: shimmer(1),
            why: ErrorAttribution::new(&self.ablation_steps, noise_floor),
            ..self.result
        }
    }
}
