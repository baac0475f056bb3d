//! What a comparison scores: a method, or another renderer's capture.

use super::capture::CaptureImages;
use super::capture_checks::diagnose;
use super::evaluator::{Evaluation, Evaluator};
use crate::error::Result;
use crate::progress::Progress;
use crate::raster::MethodSpec;
use crate::render::Method;

pub enum Candidate {
    Method(Method),
    Capture { name: String, captured: Box<CaptureImages> },
}

impl Candidate {
    pub fn name(&self) -> String {
        match self {
            Self::Method(method) => method.to_string(),
            Self::Capture { name, .. } => name.clone(),
        }
    }

    /// Its shadow pass and score in the view of `evaluator`. Each warning begins with the candidate's name.
    pub fn evaluate(&self, evaluator: &Evaluator, progress: &dyn Progress) -> Result<Evaluation> {
        let mut evaluation = match self {
            Self::Method(method) => evaluator.evaluate_method(method, progress)?,
            Self::Capture { captured, .. } => evaluate_capture(evaluator, captured)?,
        };
        // The rasteriser has already named a real-time method in its warnings.
        if self.real_time().is_none() {
            evaluation.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", self.name()));
        }
        Ok(evaluation)
    }

    pub fn real_time(&self) -> Option<&MethodSpec> {
        match self {
            Self::Method(Method::RealTime(spec)) => Some(spec),
            _ => None,
        }
    }
}

/// Scores another renderer's images, and warns if they look misaligned, clipped or tone-mapped.
pub fn evaluate_capture(evaluator: &Evaluator, captured: &CaptureImages) -> Result<Evaluation> {
    captured.check_size(evaluator.scene.camera().size)?;
    let (shadow, mut warnings) = captured.shadow_pass(&evaluator.weights)?;
    warnings.extend(diagnose(evaluator, captured, &shadow));
    evaluator.evaluate_image(shadow, warnings)
}
