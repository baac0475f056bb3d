//! Methods that call back into the host, and the commands and scores that take them.

use crate::api::{Method, Reference};
use crate::cli::{self, MethodList, Transcript};
use crate::error::Result;
use crate::images::{DisplayTransform, Image};
use crate::metrics;
use crate::progress::Progress;
use crate::raster::{Cost, ExternalMethod, FrameInputs, LightMaps};
use crate::render;
use crate::scene::Scene;
use glam::Vec3;
use serde_json::{Value, json};
use std::sync::Arc;

/// A method, or a word such as `all` that stands for several.
pub enum Entry {
    Named(String),
    Made(Method),
}

impl Entry {
    /// A method whose `visibility` gives one light's RGB visibility at each of a frame's samples.
    pub fn external(
        name: String,
        cost: Option<Cost>,
        visibility: impl Fn(&Arc<FrameInputs>, usize) -> Result<Vec<Vec3>> + Send + Sync + 'static,
    ) -> Self {
        let method = ExternalMethod { name, cost, visibility: Box::new(visibility) };
        Self::Made(Method(render::Method::External(method.into())))
    }

    pub fn into_method(self) -> Result<Method> {
        match self {
            Self::Named(text) => text.parse(),
            Self::Made(method) => Ok(method),
        }
    }
}

/// Runs `compare` or `figure` with the arguments `words`, on `scene` and `entries`.
pub fn run_command(
    words: &[String],
    scene: &Scene,
    entries: Vec<Entry>,
    progress: Arc<dyn Progress + Send>,
) -> Result<Transcript> {
    let list = |entry| match entry {
        Entry::Named(text) => text.parse(),
        Entry::Made(method) => Ok(MethodList(vec![method.0])),
    };
    cli::hosted::run(words, scene, entries.into_iter().map(list).collect::<Result<_>>()?, progress)
}

/// All that is known of one shadow pass.
pub struct Assessment {
    /// The score, artefacts, cost and warnings; and `over_limit`, which says where it is worst.
    pub figures: Value,
    pub error_map: Vec<f32>,
}

pub enum Subject {
    Image(Image),
    Method(Method),
}

pub fn assess(
    Reference(evaluator): &Reference,
    subject: Subject,
    max_error: f64,
    progress: &dyn Progress,
) -> Result<Assessment> {
    let evaluation = match subject {
        Subject::Image(image) => evaluator.evaluate_image(image, Vec::new())?,
        Subject::Method(method) => evaluator.evaluate_method(&method.0, progress)?,
    };
    let mut figures = json!(evaluation.score);
    figures["artefacts"] = json!(evaluator.artefacts(&evaluation).shares);
    figures["cost"] = json!(evaluation.cost);
    figures["warnings"] = json!(evaluation.warnings);
    figures["over_limit"] =
        json!(metrics::over_limit(&evaluation.score, &evaluation.error_map, max_error).map(|it| it.0));
    Ok(Assessment { figures, error_map: evaluation.error_map.values })
}

/// The maps of a light under the built-in `method`.
pub fn shadow_maps(frame: &FrameInputs, light: usize, method: &str) -> Result<LightMaps> {
    frame.shadow_maps(light, &method.parse()?)
}

/// An image's colours, alphas and standard errors, without a copy.
pub fn into_planes(image: Image) -> (Vec<Vec3>, Vec<f32>, Option<Vec<Vec3>>) {
    (image.rgb, image.alpha, image.stderr)
}

/// A PNG of `image`, brightened by `exposure` stops.
pub fn displayed_png(image: &Image, exposure: f32) -> Result<Vec<u8>> {
    image.to_png(&DisplayTransform { exposure, ..DisplayTransform::default() })
}
