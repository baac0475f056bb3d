//! What a comparison scores: a method, or another renderer's capture.

use super::albedo_leak;
use super::capture::CaptureImages;
use super::capture_checks::diagnose;
use super::evaluator::{Evaluation, Evaluator};
use crate::error::Result;
use crate::parallel;
use crate::progress::Progress;
use crate::raster::MethodSpec;
use crate::render::Method;
use glam::Vec3;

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
            Self::Capture { captured, .. } => evaluate_capture(evaluator, captured)?.0,
        };
        // The others are already named in their warnings.
        if matches!(self.method(), None | Some(Method::Reference(_))) {
            evaluation.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", self.name()));
        }
        Ok(evaluation)
    }

    pub fn method(&self) -> Option<&Method> {
        if let Self::Method(method) = self { Some(method) } else { None }
    }

    pub fn real_time(&self) -> Option<&MethodSpec> {
        match self {
            Self::Method(Method::RealTime(spec)) => Some(spec),
            _ => None,
        }
    }
}

/// Scores another renderer's images, and warns if they look misaligned, clipped or tone-mapped.
/// It also returns their [`CaptureImages::quantisation`].
pub fn evaluate_capture(evaluator: &Evaluator, captured: &CaptureImages) -> Result<(Evaluation, Option<Vec<Vec3>>)> {
    captured.check_size(evaluator.scene.camera().size)?;
    let (mut shadow, mut warnings) = captured.shadow_pass(&evaluator.weights)?;
    warnings.extend(diagnose(evaluator, captured, &shadow));
    if captured.unshadowed.is_some() {
        albedo_leak::remove(&evaluator.scene, &mut shadow, (&evaluator.reference.image, &evaluator.weights));
    }
    let quantisation = captured.quantisation();
    if let Some(bounds) = &quantisation {
        // Of the passes that the codes allow, the nearest to the truth is scored.
        let truth = &evaluator.reference.image.rgb;
        parallel::update(&mut shadow.rgb, |pixel, value| {
            if evaluator.weights[pixel] > 0.0 {
                *value = truth[pixel].max(*value - bounds[pixel]).min(*value + bounds[pixel]);
            }
        });
    }
    Ok((evaluator.evaluate_image(shadow, warnings)?, quantisation))
}
