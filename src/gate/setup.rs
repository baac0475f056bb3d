//! What checking and blessing share: a case's scene and settings, and its present image.

use super::store::{ReferenceKey, SuiteFolder};
use super::suite::{Case, CaseSubject, Suite};
use crate::compare::{EvalSettings, Evaluation, Evaluator, evaluate_capture};
use crate::error::Result;
use crate::import;
use crate::progress::Progress;
use crate::render::{self, Budget, Method};
use crate::scene::{Pass, Playback, Scene, Shot};
use std::path::PathBuf;
use std::sync::Arc;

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
}

/// A case, ready to render.
pub(super) struct PreparedCase {
    pub scene: Scene,
    pub settings: EvalSettings,
    pub key: ReferenceKey,
    /// The scene's warnings, unless the previous case reported them.
    pub warnings: Vec<String>,
}

impl<'a> Gate<'a> {
    pub fn new(suite: &Suite, overrides: CaseOverrides, progress: &'a dyn Progress) -> Self {
        Self { store: SuiteFolder::beside(&suite.path), progress, overrides, last_scene: None }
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

    /// The case's image as it is now, scored.
    pub(super) fn present(&self, case: &Case, evaluator: &Evaluator) -> Result<Evaluation> {
        let Evaluator { scene, settings, .. } = evaluator;
        match &case.subject {
            CaseSubject::Capture(capture) => evaluate_capture(evaluator, &capture.read(scene.camera().size)?),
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
        }
    }
}
