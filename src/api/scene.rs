//! Loading and rendering a scene.

use super::method::Method;
use super::settings::Settings;
use crate::compare::EvalSettings;
use crate::error::{Error, Result};
use crate::images::{self, Image};
use crate::import;
use crate::progress::{Progress, Silent};
use crate::raster::Cost;
use crate::render::{self, RealTimeRender};
use crate::scene::{Pass, Playback, Scene, Shot};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

impl Scene {
    /// Loads a scene (`.toml`), or a model (glTF, FBX, USD, OBJ, PLY, OpenVDB), to which auto-framing adds the floor,
    /// sun and camera that it lacks.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        import::load(path.as_ref(), None)
    }

    /// As [`Self::load`], but with the models' animations for [`Self::at`]: the one called `clip`, or all of them.
    pub fn load_animated(path: impl AsRef<Path>, clip: Option<&str>) -> Result<Self> {
        import::load_playing(path.as_ref(), None, Some(Playback { clip: clip.map(str::to_owned) }))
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
        Ok(self.resized([width, height]))
    }

    /// The same scene from the camera that `--camera` would name, such as `arcade` or `4,2,6:0,0,0`.
    pub fn with_view(&self, camera: &str) -> Result<Self> {
        self.in_shot(&Shot { camera: Some(camera.parse()?), ..self.shot() })
    }

    /// The same scene under the sun that `--sun` would name, such as `turn:90` or `1,-0.4,0`.
    pub fn with_sun(&self, sun: &str) -> Result<Self> {
        self.in_shot(&Shot { sun: Some(sun.parse()?), ..self.shot() })
    }

    /// The same scene, posed at a time.
    pub fn at(&self, seconds: f64) -> Result<Self> {
        if !seconds.is_finite() {
            return Err(Error::new(format!("{seconds} is not a time")));
        }
        self.in_shot(&Shot { time: Some(seconds), ..self.shot() })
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
        self.render_with(method, pass, settings, &Silent)
    }

    /// As [`Self::render`], but `progress` watches it and may cancel it.
    ///
    /// ```
    /// use shadowref::{ErrorKind, Method, Pass, Progress, Scene, Settings};
    ///
    /// struct Impatient;
    ///
    /// impl Progress for Impatient {
    ///     fn cancelled(&self) -> bool {
    ///         true
    ///     }
    /// }
    ///
    /// let scene = Scene::load("scenes/starter.toml")?;
    /// let stopped = scene.render_with(&Method::reference(), Pass::Shadow, Settings::default(), &Impatient);
    /// assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    /// # Ok::<(), shadowref::Error>(())
    /// ```
    pub fn render_with(
        &self,
        method: &Method,
        pass: Pass,
        settings: Settings,
        progress: &dyn Progress,
    ) -> Result<Rendering> {
        let EvalSettings { budget, seed, .. } = settings.validated()?;
        let rendering = match &method.0 {
            render::Method::Reference(spec) => {
                let traced = render::reference(self, spec.options(pass, seed), budget, progress)?;
                let picture = Arc::unwrap_or_clone(traced.image);
                Rendering { picture, warnings: traced.warnings, spp: traced.spp, cost: None }
            }
            method => {
                let RealTimeRender { image, cost, warnings, spp } =
                    render::real_time(self, method, pass, budget.spp, seed, progress)?;
                Rendering { picture: image, warnings, spp, cost }
            }
        };
        if progress.cancelled() { Err(Error::cancelled()) } else { Ok(rendering) }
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
    /// The samples a pixel that it took.
    pub spp: u32,
    /// What a real-time method would cost on a GPU.
    pub cost: Option<Cost>,
}
