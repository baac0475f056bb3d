//! Scoring against the truth.

use super::method::Method;
use super::settings::Settings;
use crate::compare::{EvalSettings, Evaluator};
use crate::error::{Error, Result};
use crate::images::Image;
use crate::metrics::{self, Score};
use crate::progress::{Progress, Silent};
use crate::render;
use crate::scene::Scene;
use std::fmt;
use std::path::Path;

/// The true shadow pass of a scene, against which others are scored.
pub struct Reference(pub(crate) Evaluator);

impl fmt::Debug for Reference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Evaluator { scene, reference, .. } = &self.0;
        out.debug_struct("Reference").field("scene", scene).field("spp", &reference.spp).finish_non_exhaustive()
    }
}

impl Reference {
    /// Path-traces the shadow pass. Fails if no lit receiver is in view.
    pub fn render(scene: &Scene, settings: Settings) -> Result<Self> {
        Self::render_with(scene, settings, &Silent)
    }

    /// As [`Self::render`], but `progress` watches it and may cancel it.
    pub fn render_with(scene: &Scene, settings: Settings, progress: &dyn Progress) -> Result<Self> {
        Evaluator::render(scene, &settings.validated()?, progress).map(Self)
    }

    /// Writes an EXR that [`Self::load`] and `--reference` read.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (Evaluator { scene, settings, reference, .. }, path) = (&self.0, path.as_ref());
        if !render::is_exr(path) {
            return Err(Error::new("a reference must be an EXR").with_fix("end the name with .exr").in_file(path));
        }
        render::reference_exr(scene, settings.seed, reference).write(path)
    }

    /// Reads an EXR of `shadowref render --pass shadow` or `shadowref merge`. One of another scene or size is refused.
    pub fn load(scene: &Scene, path: impl AsRef<Path>) -> Result<Self> {
        let mut scene = scene.clone();
        let reference = render::adopt_reference(path.as_ref(), &mut scene)?;
        Evaluator::new(&scene, &EvalSettings::default(), reference).map(Self)
    }

    /// The true shadow pass.
    pub fn picture(&self) -> &Image {
        &self.0.reference.image
    }

    /// The samples a pixel that it took.
    pub fn spp(&self) -> u32 {
        self.0.reference.spp
    }

    /// Problems that may affect it, such as discarded samples.
    pub fn warnings(&self) -> &[String] {
        &self.0.reference.warnings
    }

    /// Scores a shadow pass of the same view. Fails if its size differs or a pixel is not finite.
    pub fn score(&self, shadow: &Image) -> Result<Score> {
        self.0.score(shadow)
    }

    /// Renders and scores `method`, as `shadowref compare` does.
    pub fn score_method(&self, method: &Method) -> Result<Score> {
        self.0.evaluate_method(&method.0, &Silent).map(|evaluation| evaluation.score)
    }

    /// For a `#[test]`: asserts that the [`Score::error`] of the shadow pass `shadow` is at most `max_error`.
    ///
    /// # Panics
    ///
    /// If it is not, saying by how much and where; or if `shadow` cannot be scored.
    ///
    /// ```should_panic
    /// use shadowref::{Image, Reference, Scene, Settings};
    ///
    /// let scene = Scene::load("scenes/starter.toml")?.with_size(64, 36)?;
    /// let truth = Reference::render(&scene, Settings::default().spp(16))?;
    /// let no_shadow = Image::from_rgb(64, 36, vec![[1.0; 3]; 64 * 36])?;
    /// truth.assert_shadow(&no_shadow, 0.1);
    /// # Ok::<(), shadowref::Error>(())
    /// ```
    #[track_caller]
    pub fn assert_shadow(&self, shadow: &Image, max_error: f64) {
        let evaluation = self.0.evaluate_image(shadow.clone(), Vec::new());
        match evaluation.map(|it| metrics::over_limit(&it.score, &it.error_map, max_error)) {
            Ok(None) => {}
            Ok(Some((message, _))) => panic!("the shadow's {message}"),
            Err(error) => panic!("the shadow cannot be scored: {error}"),
        }
    }
}
