//! What checking and blessing share: a case's scene and settings, and its present image.

use super::drift::Drift;
use super::store::{ReferenceKey, SuiteFolder};
use super::suite::{Case, CaseSubject, Suite};
use crate::compare::{EvalSettings, Evaluation, Evaluator, evaluate_capture};
use crate::error::Result;
use crate::images::Image;
use crate::import;
use crate::progress::Progress;
use crate::render::{self, Budget, Method, ReferenceRender};
use crate::scene::{Pass, Playback, Scene, Shot};
use glam::Vec3;
use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

/// The pixels of the references that a run keeps for later cases.
const MOST_KEPT_PIXELS: usize = 1 << 24;

/// Settings that replace those of every case.
#[derive(Debug, Clone, Default)]
pub struct CaseOverrides {
    pub budget: Budget,
    pub size: Option<[usize; 2]>,
    pub seed: u64,
    pub at: Option<f64>,
    pub clip: Option<String>,
}

/// A scene's file, the size asked of it, and what plays.
type SceneKey = (PathBuf, Option<[usize; 2]>, Option<Playback>);

/// Runs the cases of one suite.
pub struct Gate<'a> {
    pub(super) store: SuiteFolder,
    pub(super) progress: &'a dyn Progress,
    overrides: CaseOverrides,
    /// Neighbouring cases mostly share a scene.
    last_scene: Option<(SceneKey, Scene)>,
    /// The references that this run has rendered, by their key's hash, the latest last.
    rendered: RefCell<Vec<(String, ReferenceRender)>>,
}

/// A case, ready to render.
pub(super) struct PreparedCase {
    pub scene: Scene,
    pub settings: EvalSettings,
    pub key: ReferenceKey,
    /// The scene's warnings, unless the previous case reported them.
    pub warnings: Vec<String>,
}

/// A case's image as it is now, scored.
pub(super) struct Present {
    pub evaluation: Evaluation,
    /// For an 8-bit capture, how far one code moves each pixel.
    pub quantisation: Option<Vec<Vec3>>,
}

impl Present {
    /// How it has moved from `blessed`, which has its size, if that is by more than `case` allows.
    pub fn drift(&self, blessed: &Image, case: &Case, evaluator: &Evaluator) -> Option<Drift> {
        let images = [blessed, &self.evaluation.image];
        Drift::between(images, &evaluator.weights, self.quantisation.as_deref(), case.max_drift)
    }
}

impl<'a> Gate<'a> {
    pub fn new(suite: &Suite, overrides: CaseOverrides, progress: &'a dyn Progress) -> Self {
        Self {
            store: SuiteFolder::beside(&suite.path),
            progress,
            overrides,
            last_scene: None,
            rendered: RefCell::default(),
        }
    }

    pub(super) fn prepare(&mut self, case: &Case) -> Result<PreparedCase> {
        let shot = Shot { time: self.overrides.at.or(case.shot.time), ..case.shot.clone() };
        let playback = shot.time.map(|_| Playback { clip: self.overrides.clip.clone().or(case.clip.clone()) });
        let wanted = (case.scene.clone(), self.overrides.size.or(case.size), playback);
        let (loaded, is_new) = match self.last_scene.take().filter(|(loaded, _)| *loaded == wanted) {
            Some((_, loaded)) => (loaded, false),
            None => (import::load_playing(&wanted.0, wanted.1, wanted.2.clone())?, true),
        };
        let scene =
            self.last_scene.insert((wanted, loaded)).1.in_shot(&shot).map_err(|error| error.in_file(&case.scene))?;
        let warnings = if is_new { import::warnings(&scene) } else { Vec::new() };
        let budget = if self.overrides.budget == Budget::default() { case.budget } else { self.overrides.budget };
        let settings =
            EvalSettings { budget, seed: self.overrides.seed, mask: case.scope.clone(), display: case.display };
        let key = ReferenceKey::new(&scene, &settings, case.reference.is_some());
        Ok(PreparedCase { scene, settings, key, warnings })
    }

    /// An evaluator whose reference was rendered in this run. Cases of the same view share it.
    pub(super) fn fresh_evaluator(
        &self,
        PreparedCase { scene, settings, key, .. }: &PreparedCase,
    ) -> Result<Evaluator> {
        let mut rendered = self.rendered.borrow_mut();
        if let Some((_, reference)) = rendered.iter().find(|(hash, _)| *hash == key.hash) {
            return Evaluator::new(scene, settings, reference.clone());
        }
        let evaluator = Evaluator::render(scene, settings, self.progress)?;
        rendered.push((key.hash.clone(), evaluator.reference.clone()));
        while rendered.iter().map(|(_, kept)| kept.image.rgb.len()).sum::<usize>() > MOST_KEPT_PIXELS {
            rendered.remove(0);
        }
        Ok(evaluator)
    }

    pub(super) fn present(&self, case: &Case, evaluator: &Evaluator) -> Result<Present> {
        let Evaluator { scene, settings, .. } = evaluator;
        let evaluation = match &case.subject {
            CaseSubject::Capture(capture) => {
                let (evaluation, quantisation) = evaluate_capture(evaluator, &capture.read(scene.camera().size)?)?;
                return Ok(Present { evaluation, quantisation });
            }
            // Rendered again: the evaluator would return the stored reference, which tests nothing.
            CaseSubject::Method(Method::Reference(spec)) => {
                let traced = render::reference(
                    scene,
                    spec.options(Pass::Shadow, settings.seed),
                    settings.budget,
                    self.progress,
                )?;
                evaluator.evaluate_image(Arc::unwrap_or_clone(traced.image), traced.warnings)
            }
            CaseSubject::Method(method) => evaluator.evaluate_method(method, self.progress),
        }?;
        Ok(Present { evaluation, quantisation: None })
    }
}
