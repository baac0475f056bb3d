//! Rendering and scoring.

use crate::convert::{Floats, Planes, floats, image_from, planes, raise};
use crate::job::{self, MethodArg, Reporter};
use crate::scene::Scene;
use numpy::PyReadonlyArray3;
use pyo3::prelude::*;
use shadowref::bindings::{self, Subject};
use shadowref::{Error, Result, Settings};
use std::path::PathBuf;
use std::time::Duration;

/// The samples a pixel, the noise, the seconds and the seed.
#[derive(FromPyObject)]
pub struct Budget(Option<u32>, Option<f32>, Option<f64>, u64);

impl Budget {
    fn settings(&self) -> Result<Settings> {
        let time = self.2.map(Duration::try_from_secs_f64).transpose();
        let time = time.map_err(|_| Error::new("`time` must be a number of seconds"))?;
        let settings = self.0.into_iter().fold(Settings::default().seed(self.3), Settings::spp);
        Ok(time.into_iter().fold(self.1.into_iter().fold(settings, Settings::noise), Settings::time))
    }
}

/// The image, its samples a pixel, its cost in JSON, and its warnings.
#[pyfunction]
pub fn render(
    py: Python,
    scene: &Scene,
    method: MethodArg,
    pass_name: &str,
    budget: Budget,
    reporter: Reporter,
) -> PyResult<(Planes, u32, String, Vec<String>)> {
    let rendering = job::run(py, reporter, |job| {
        scene.0.render_with(&job.entry(method)?.into_method()?, pass_name.parse()?, budget.settings()?, &*job.watcher)
    })?;
    Ok((
        planes(py, rendering.picture),
        rendering.spp,
        serde_json::json!(rendering.cost).to_string(),
        rendering.warnings,
    ))
}

#[pyclass(frozen, module = "shadowref._native")]
pub struct Reference(shadowref::Reference);

#[pymethods]
impl Reference {
    #[staticmethod]
    fn render(py: Python, scene: &Scene, budget: Budget, reporter: Reporter) -> PyResult<Self> {
        job::run(py, reporter, |job| shadowref::Reference::render_with(&scene.0, budget.settings()?, &*job.watcher))
            .map(Self)
    }

    #[staticmethod]
    fn load(py: Python, scene: &Scene, path: PathBuf) -> PyResult<Self> {
        py.detach(|| shadowref::Reference::load(&scene.0, path)).map(Self).map_err(raise)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(raise)
    }

    /// The image, its samples a pixel and its warnings.
    fn image(&self, py: Python) -> (Planes, u32, Vec<String>) {
        (planes(py, self.0.picture().clone()), self.0.spp(), self.0.warnings().to_vec())
    }

    /// The figures in JSON, and the error map.
    fn assess_pixels(&self, py: Python, pixels: PyReadonlyArray3<f32>, max_error: f64) -> PyResult<(String, Floats)> {
        let image = image_from(&pixels)?;
        self.assess(py, max_error, None, |_| Ok(Subject::Image(image)))
    }

    fn assess_method(
        &self,
        py: Python,
        method: MethodArg,
        max_error: f64,
        reporter: Reporter,
    ) -> PyResult<(String, Floats)> {
        self.assess(py, max_error, reporter, |job| job.entry(method)?.into_method().map(Subject::Method))
    }
}

impl Reference {
    fn assess(
        &self,
        py: Python,
        max_error: f64,
        reporter: Reporter,
        subject: impl FnOnce(&job::Job) -> Result<Subject> + Send,
    ) -> PyResult<(String, Floats)> {
        let found = job::run(py, reporter, |job| bindings::assess(&self.0, subject(job)?, max_error, &*job.watcher))?;
        Ok((found.figures.to_string(), floats(py, found.error_map)))
    }
}
