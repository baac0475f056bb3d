//! The public API: a thin layer that lets everything beneath it change.

use crate::camera::Camera;
use crate::compare::{EvalSettings, Evaluator};
use crate::error::{Error, Result};
use crate::images::{self, DisplayTransform, Image};
use crate::metrics::{self, Score};
use crate::progress::Silent;
use crate::raster::{MethodSpec, ShadowMethod};
use crate::render::{self, Budget, ReferenceSpec};
use crate::scene::{Pass, Scene};
use crate::{import, limits};
use glam::Vec3;
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

impl Scene {
    /// Loads a scene (`.toml`), or a model (`.obj`, `.gltf`, `.glb`) staged with a floor, a sun and a camera.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        import::load(path.as_ref(), None)
    }

    /// Builds the scene whose TOML is `text`. The paths in it are relative to `folder`.
    ///
    /// ```
    /// let error = shadowref::Scene::from_toml("format = 1\n[camra]", ".").unwrap_err();
    /// assert_eq!(error.line(), Some(2));
    /// assert!(error.to_string().contains("did you mean `camera`?"));
    /// ```
    pub fn from_toml(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        import::build(import::read_toml(text, folder.as_ref())?, None)
    }

    /// The same scene at another image size, with the same vertical field of view.
    pub fn with_size(&self, width: usize, height: usize) -> Result<Self> {
        images::check_size([width, height])?;
        Ok(self.with_camera(Camera { size: [width, height], ..*self.camera() }))
    }

    /// Problems that may affect its renders, such as a missing texture or a solid that is not closed.
    pub fn warnings(&self) -> Vec<String> {
        import::warnings(self)
    }

    /// Renders one pass by `method`, on the current rayon thread pool.
    ///
    /// ```
    /// use shadowref::{Method, Pass, Scene, Settings};
    ///
    /// let scene = Scene::load("scenes/starter.toml")?.with_size(64, 36)?;
    /// let rendering = scene.render(&Method::reference(), Pass::Shadow, Settings::default().spp(16))?;
    /// assert_eq!(rendering.picture.pixel(0, 35), [1.0; 3], "this corner is lit");
    /// # Ok::<(), shadowref::Error>(())
    /// ```
    pub fn render(&self, method: &Method, pass: Pass, settings: Settings) -> Result<Rendering> {
        let EvalSettings { budget, seed, .. } = settings.validated()?;
        Ok(match &method.0 {
            render::Method::Reference(spec) => {
                let traced = render::reference(self, spec.options(pass, seed), budget, &Silent)?;
                Rendering { picture: Arc::unwrap_or_clone(traced.image), warnings: traced.warnings }
            }
            method => {
                let (picture, warnings, _) = render::real_time(self, method, pass, budget.spp, seed, &Silent)?;
                Rendering { picture, warnings }
            }
        })
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Scene")
            .field("size", &self.camera().size)
            .field("objects", &self.description().objects.len())
            .field("lights", &self.lights().len())
            .finish_non_exhaustive()
    }
}

/// What [`Scene::render`] gives.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rendering {
    /// The pass that was asked for.
    pub picture: Image,
    /// Problems that may affect it, such as discarded samples or receivers past the shadow distance.
    pub warnings: Vec<String>,
}

/// A way to render a shadow. It parses from what `--method` takes, and displays as that.
///
/// ```
/// let method: shadowref::Method = "colored:filter=pcf,resolution=1024".parse()?;
/// assert!("coloured-ish".parse::<shadowref::Method>().is_err());
/// # Ok::<(), shadowref::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Method(render::Method);

impl Method {
    /// The spectral path tracer.
    pub fn reference() -> Self {
        Self(render::Method::Reference(ReferenceSpec::default()))
    }

    /// A shadow-map method of your own. `text` is its name and any of the options that all maps share.
    ///
    /// ```
    /// use shadowref::{Casting, Method, Reference, Scene, Settings, ShadowMethod, Translucency};
    ///
    /// /// Glass casts nothing, and all else a full shadow.
    /// struct ClearGlass;
    ///
    /// impl ShadowMethod for ClearGlass {
    ///     type Value = ();
    ///
    ///     fn casting(&self, kind: Translucency) -> Casting {
    ///         if kind == Translucency::Glass { Casting::Nothing } else { Casting::Whole }
    ///     }
    /// }
    ///
    /// let scene = Scene::load("scenes/starter.toml")?.with_size(64, 36)?;
    /// let truth = Reference::render(&scene, Settings::default().spp(16))?;
    /// let mine = truth.score_method(&Method::custom("clear-glass:resolution=512", ClearGlass)?)?;
    /// assert!(mine.error > truth.score_method(&"colored".parse()?)?.error);
    /// # Ok::<(), shadowref::Error>(())
    /// ```
    pub fn custom(text: &str, method: impl ShadowMethod + 'static) -> Result<Self> {
        MethodSpec::custom(text, method).map(|spec| Self(render::Method::RealTime(spec)))
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// How long to render, and with which random numbers. The default takes the scene's `spp` and the seed 0.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct Settings {
    budget: Budget,
    seed: u64,
}

impl Settings {
    /// Takes this many samples a pixel; with [`Self::noise`], at most this many.
    pub fn spp(mut self, spp: u32) -> Self {
        self.budget.spp = Some(spp);
        self
    }

    /// Renders the reference until its RMS standard error is under `noise`.
    pub fn noise(mut self, noise: f32) -> Self {
        self.budget.noise = Some(noise);
        self
    }

    /// One seed gives one image, on any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn validated(self) -> Result<EvalSettings> {
        self.budget.check()?;
        Ok(EvalSettings { budget: self.budget, seed: self.seed, ..EvalSettings::default() })
    }
}

/// The true shadow pass of a scene, against which others are scored.
pub struct Reference(Evaluator);

impl fmt::Debug for Reference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Evaluator { scene, reference, .. } = &self.0;
        out.debug_struct("Reference").field("scene", scene).field("spp", &reference.spp).finish_non_exhaustive()
    }
}

impl Reference {
    /// Path-traces the shadow pass. Fails if no lit receiver is in view.
    pub fn render(scene: &Scene, settings: Settings) -> Result<Self> {
        Evaluator::render(scene, &settings.validated()?, &Silent).map(Self)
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

impl Image {
    /// An image of `pixels` in linear sRGB, row by row from the top.
    pub fn from_rgb(width: usize, height: usize, pixels: impl IntoIterator<Item = [f32; 3]>) -> Result<Self> {
        images::check_size([width, height])?;
        let rgb: Vec<_> = pixels.into_iter().take(limits::IMAGE_PIXELS + 1).map(Vec3::from).collect();
        if rgb.len() != width * height {
            return Err(Error::new(format!("{} pixels do not make an image of {width}x{height}", rgb.len())));
        }
        Ok(Self::opaque(width, height, rgb))
    }

    /// Reads an EXR, PNG, JPEG or Radiance HDR file as linear sRGB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        images::read(path.as_ref())
    }

    /// Writes the format that the extension names: `.exr` or `.hdr`, or `.png` or `.jpg`, which clip at white.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        images::write(path.as_ref(), self, &DisplayTransform::default())
    }

    /// The width in pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The colour in column `x` of row `y`. Panics outside the image.
    #[track_caller]
    pub fn pixel(&self, x: usize, y: usize) -> [f32; 3] {
        self.rgb[self.index(x, y)].into()
    }

    /// The standard error of that colour, in a reference of 2 spp or more. Panics outside the image.
    #[track_caller]
    pub fn stderr(&self, x: usize, y: usize) -> Option<[f32; 3]> {
        let index = self.index(x, y);
        self.stderr.as_ref().map(|stderr| stderr[index].into())
    }

    #[track_caller]
    fn index(&self, x: usize, y: usize) -> usize {
        assert!(x < self.width && y < self.height, "({x}, {y}) is outside an image of {}x{}", self.width, self.height);
        y * self.width + x
    }
}
