//! Checking one case against its stored reference and its blessed image.

use super::drift::{Drift, change_map};
use super::result::{Attachment, CaseResult, Failure, FailureKind};
use super::setup::{Gate, PreparedCase};
use super::store::{StoredImage, Validity};
use super::suite::{Case, CaseSubject};
use crate::compare::{Evaluation, Evaluator, add_new};
use crate::error::{Error, ErrorKind, Result};
use crate::images::{DisplayTransform, Image};
use crate::metrics::{ErrorMap, over_limit};
use crate::raster::PRESET_REVISION;
use crate::render::{self, Method, ReferenceRender};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::time::Instant;

/// Any error becomes a failure in the result, so that the other cases still run.
pub fn check(gate: &mut Gate, case: &Case) -> CaseResult {
    let (started, mut result) = (Instant::now(), CaseResult::new(case));
    if let Err(failure) = run_checks(gate, case, &mut result) {
        result.failures.push(failure);
    }
    CaseResult { seconds: started.elapsed().as_secs_f64(), ..result }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(FailureKind::BadInput, error)
    }
}

fn run_checks(gate: &mut Gate, case: &Case, result: &mut CaseResult) -> Result<(), Failure> {
    let setup = gate.prepare(case)?;
    result.warnings.clone_from(&setup.warnings);
    let (blessed, reference) = stored(gate, case, &setup)?;
    let is_traced = matches!(case.subject, CaseSubject::Method(Method::Reference(_)));
    let (renewal, reference) = match reference {
        None => (Some("this release reads the scene's unchanged files differently"), None),
        Some(_) if is_traced && blessed.totals.is_outdated() => {
            (Some("it was blessed by an earlier integrator revision"), None)
        }
        reference => (None, reference),
    };
    let renewed = renewal.is_some();
    let evaluator = match reference {
        Some(reference) => Evaluator::new(&setup.scene, &setup.settings, reference)?,
        None => Evaluator::render(&setup.scene, &setup.settings, gate.progress)?,
    };
    result.warnings.extend(evaluator.reference.warnings.iter().cloned());
    // A method's image follows the importer. A capture does not, and another method is a change in any case.
    let may_drift = renewed && matches!(case.subject, CaseSubject::Method(_)) && blessed.method == case.subject.label();
    if let Some(cause) = renewal {
        let unchecked = if may_drift { ", and its drift is not checked" } else { "" };
        result.warnings.push(format!(
            "renewed: {cause}, so its reference was rendered again{unchecked}; store the result with --bless"
        ));
    }
    let Evaluation { image, mut score, mut error_map, warnings, .. } =
        gate.present(case, &evaluator).map_err(|error| classify(case, error))?;
    add_new(&mut result.warnings, warnings);

    let drift = Drift::between(&blessed.image, &image, &evaluator.weights, case.max_drift).filter(|_| !may_drift);
    let is_preset = matches!(&case.subject, CaseSubject::Method(Method::RealTime(spec)) if spec.is_preset());
    let is_corrected = is_preset && blessed.preset_revision < PRESET_REVISION && blessed.method == case.subject.label();
    if is_corrected && drift.is_some() {
        let renewal = "renewed: this release has corrected its preset, so its drift is not checked; store the result with --bless";
        result.warnings.push(renewal.to_owned());
    }
    let drift = drift.filter(|_| !is_corrected);
    if drift.is_none() && !renewed && image.stderr.is_some() {
        // They differ by noise at most, and new noise must not carry a case over its limit.
        Evaluation { score, error_map, .. } = evaluator.evaluate_image(blessed.image.clone(), Vec::new())?;
    }
    result.error = Some(score.error);
    if let Some((message, patch)) = case.max_error.and_then(|most| over_limit(&score, &error_map, most)) {
        result.failures.push(Failure { kind: FailureKind::OverMaxError, message, patch: Some(patch) });
    }
    result
        .failures
        .extend(case.noticeable(&score).iter().map(|message| Failure::new(FailureKind::Noticeable, message)));
    if let Some(drift) = drift {
        result.failures.push(drifted(&drift, case, &blessed, evaluator.score(&blessed.image)?.error));
    }
    if !result.failures.is_empty() {
        result.images = attachments(&evaluator, &blessed.image, &image, &error_map)?;
    }
    Ok(())
}

/// The blessed image, unless it is stale, and the stored reference, unless the scene is now read differently.
fn stored(
    gate: &Gate,
    case: &Case,
    PreparedCase { scene, key, .. }: &PreparedCase,
) -> Result<(StoredImage, Option<ReferenceRender>), Failure> {
    let path = gate.store.folder.join(gate.store.blessed_name(case));
    let damaged =
        |error: Error| Failure::new(FailureKind::Damaged, error.with_fix("restore the file, or bless the case again"));
    let blessed = StoredImage::read(&path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            Failure::new(FailureKind::NeverBlessed, format!("never blessed: there is no {}", path.display()))
        }
        _ => damaged(error),
    })?;
    let reference = match (key.validity(&blessed), &case.reference, &blessed.reference) {
        (Validity::Stale(reason), ..) => return Err(Failure::new(FailureKind::Stale, format!("stale: {reason}"))),
        (Validity::Reinterpreted, ..) => None,
        (_, Some(given), _) => Some(render::read_reference(given, scene).map_err(|error| match error.kind() {
            ErrorKind::NotFound => error.into(),
            _ => Failure::new(FailureKind::Damaged, error),
        })?),
        (_, None, Some(name)) => Some(key.read_reference(&gate.store.folder.join(name)).map_err(damaged)?),
        (_, None, None) => return Err(damaged(Error::new("it names no reference").in_file(&path))),
    };
    let fits = |image: &Image| [image.width, image.height] == scene.camera().size;
    if !fits(&blessed.image) || reference.as_ref().is_some_and(|reference| !fits(&reference.image)) {
        return Err(damaged(Error::new("it or its reference has the wrong size").in_file(&path)));
    }
    Ok((blessed, reference))
}

/// A capture is the thing under test, so one that exists but cannot be used fails its case.
fn classify(case: &Case, error: Error) -> Failure {
    if error.kind() != ErrorKind::NotFound && matches!(case.subject, CaseSubject::Capture(_)) {
        Failure::new(FailureKind::Damaged, error)
    } else {
        error.into()
    }
}

fn drifted(drift: &Drift, case: &Case, blessed: &StoredImage, blessed_error: f64) -> Failure {
    let Drift { overall, patch, patch_limit } = drift;
    let mut message = format!(
        "drifted from its blessed image by {overall:.4} overall (limit {}), and by {:.4} (limit {patch_limit:.4}) in {patch}; \
         its error was {blessed_error:.4}",
        case.max_drift, patch.flip,
    );
    if blessed.method != case.subject.label() {
        message += &format!(" with `{}`", blessed.method);
    }
    Failure { kind: FailureKind::Drifted, message, patch: Some(*patch) }
}

fn attachments(
    evaluator: &Evaluator,
    blessed: &Image,
    present: &Image,
    error_map: &ErrorMap,
) -> Result<Vec<Attachment>> {
    let images = [
        ("Blessed", evaluator.masked(blessed), DisplayTransform::SHADOW),
        ("Present", evaluator.masked(present), DisplayTransform::SHADOW),
        (
            "Change from blessed",
            change_map(blessed, present, &evaluator.weights).heat_map(),
            DisplayTransform::default(),
        ),
        ("Reference", evaluator.masked(&evaluator.reference.image), DisplayTransform::SHADOW),
        ("Error against the reference (FLIP)", error_map.heat_map(), DisplayTransform::default()),
    ];
    let attachment = |(caption, image, display): (_, Image, _)| {
        let png = BASE64_STANDARD.encode(image.to_png(&display)?);
        Ok(Attachment { caption, size: [image.width, image.height], png })
    };
    images.into_iter().map(attachment).collect()
}
