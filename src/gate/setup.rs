//! What checking and blessing share: a case's scene and settings, and its present image.

use super::store::{ReferenceKey, SuiteFolder};
use super::suite::{Case, CaseSubject, Suite};
use crate::compare::{EvalSettings, Evaluation, Evaluator, evaluate_capture};
use crate::error::Result;
use crate::import;
use crate::progress::Progress;
use crate::render::{self, Budget, Method};
use crate::scene::{Pass, Scene};
use std::path::PathBuf;
use std::sync::Arc;

/// Settings that replace those of every case.
#[derive(Debug, Clone, Copy, Default)]
pub struct CaseOverrides {
    pub budget: Budget,
    pub size: Option<[usize; 2]>,
    pub seed: u64,
}

/// A scene's file, and the size asked of it.
type SceneKey = (PathBuf, Option<[usize; 2]>);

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
        let wanted = (case.scene.clone(), self.overrides.size.or(case.size));
        let (scene, warnings) = match self.last_scene.take().filter(|(loaded, _)| *loaded == wanted) {
            Some((_, scene)) => (scene, Vec::new()),
            None => {
                let scene = import::load(&wanted.0, wanted.1)?;
                let warnings = import::warnings(&scene);
                (scene, warnings)
            }
        };
        self.last_scene = Some((wanted, scene.clone()));
        let budget = if self.overrides.budget == Budget::default() { case.budget } else { self.overrides.budget };
        let settings = EvalSettings { budget, seed: self.overrides.seed, mask: case.scope.clone() };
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
