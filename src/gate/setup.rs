//! What checking and blessing share: a case's scene and terms, and its present picture.

use super::store::{Recipe, Store};
use super::suite::{Case, Subject, Suite};
use crate::compare::{EvalSettings, Evaluation, Evaluator, evaluate_capture};
use crate::error::Result;
use crate::import;
use crate::progress::Progress;
use crate::render::{self, Budget, Method};
use crate::scene::{Pass, Scene};
use std::path::PathBuf;

/// Settings that replace those of every case.
#[derive(Debug, Clone, Copy, Default)]
pub struct Overrides {
    pub budget: Budget,
    pub size: Option<[usize; 2]>,
    pub seed: u64,
}

/// A scene's file, and the size asked of it.
type SceneKey = (PathBuf, Option<[usize; 2]>);

/// Runs the cases of one suite.
pub struct Gate<'a> {
    pub(super) store: Store,
    pub(super) progress: &'a dyn Progress,
    overrides: Overrides,
    /// Neighbouring cases mostly share a scene.
    last_scene: Option<(SceneKey, Scene)>,
}

/// A case, ready to render.
pub(super) struct Setup {
    pub scene: Scene,
    pub terms: EvalSettings,
    pub recipe: Recipe,
    /// The scene's, unless the case before gave them.
    pub warnings: Vec<String>,
}

impl<'a> Gate<'a> {
    pub fn new(suite: &Suite, overrides: Overrides, progress: &'a dyn Progress) -> Self {
        Self { store: Store::beside(&suite.path), progress, overrides, last_scene: None }
    }

    pub(super) fn set_up(&mut self, case: &Case) -> Result<Setup> {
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
        let terms = EvalSettings { budget, seed: self.overrides.seed, mask: case.scope.clone() };
        let recipe = Recipe::new(&scene, &terms, case.reference.is_some());
        Ok(Setup { scene, terms, recipe, warnings })
    }

    /// The case's picture as it is now, scored.
    pub(super) fn present(&self, case: &Case, judge: &Evaluator) -> Result<Evaluation> {
        let Evaluator { scene, settings: terms, .. } = judge;
        match &case.subject {
            Subject::Capture(capture) => evaluate_capture(judge, &capture.read(scene.camera().size)?),
            // Traced afresh: the judge would hand back the stored reference, which proves nothing.
            Subject::Method(Method::Reference(spec)) => {
                let traced =
                    render::reference(scene, spec.options(Pass::Shadow, terms.seed), terms.budget, self.progress)?;
                judge.evaluate_image(traced.picture, traced.warnings)
            }
            Subject::Method(method) => judge.evaluate_method(method, self.progress),
        }
    }
}
