//! Checking one case against its stored reference and its blessed image.

use super::before_after::Baseline;
use super::drift::Drift;
use super::result::{CaseResult, Failure, FailureKind};
use super::setup::{Gate, PreparedCase};
use super::store::{StoredImage, Validity};
use super::suite::{Case, CaseSubject};
use crate::compare::{Evaluation, Evaluator, add_new};
use crate::error::{Error, ErrorKind, Result};
use crate::images::Image;
use crate::metrics::over_limit;
use crate::raster::PRESET_REVISION;
use crate::render::{self, Method, ReferenceRender};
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
    let blessed = read_blessed(gate, case)?;
    let reference = match setup.key.validity(&blessed) {
        Validity::Current => Some(stored_reference(gate, case, &setup, &blessed)?),
        Validity::Reinterpreted => None,
        Validity::Stale(reason) => {
            result.failures.push(Failure::new(FailureKind::Stale, format!("stale: {reason}")));
            // It has failed already, and a capture of the old size, say, must not turn that into bad input.
            if let Err(error) = score_stale(gate, case, &setup, blessed, result) {
                result.warnings.push(format!("it could not be scored: {error}"));
            }
            return Ok(());
        }
    };
    let is_same_method = blessed.provenance.method == case.subject.label();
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
        None => gate.fresh_evaluator(&setup)?,
    };
    result.warnings.extend(evaluator.reference.warnings.iter().cloned());
    // A method's image follows the importer. A capture does not, and another method is a change in any case.
    let may_drift = renewed && matches!(case.subject, CaseSubject::Method(_)) && is_same_method;
    if let Some(cause) = renewal {
        let unchecked = if may_drift { ", and its drift is not checked" } else { "" };
        result.warnings.push(format!(
            "renewed: {cause}, so its reference was rendered again{unchecked}; store the result with --bless"
        ));
    }
    let mut present = gate.present(case, &evaluator).map_err(|error| classify(case, error))?;
    add_new(&mut result.warnings, std::mem::take(&mut present.evaluation.warnings));

    let drift = present.drift(&blessed.image, case, &evaluator);
    let is_unchanged = !renewed && drift.is_none();
    let drift = drift.filter(|_| !may_drift);
    let is_preset = matches!(&case.subject, CaseSubject::Method(Method::RealTime(spec)) if spec.is_preset());
    let is_corrected = is_preset && blessed.preset_revision < PRESET_REVISION && is_same_method;
    if is_corrected && drift.is_some() {
        let renewal = "renewed: this release has corrected its preset, so its drift is not checked; store the result with --bless";
        result.warnings.push(renewal.to_owned());
    }
    let drift = drift.filter(|_| !is_corrected);
    if is_unchanged && present.evaluation.image.stderr.is_some() {
        // They differ by noise at most, and new noise must not carry a case over its limit.
        present.evaluation = evaluator.evaluate_image(blessed.image.clone(), Vec::new())?;
    }
    check_limits(case, &present.evaluation, result);
    let baseline = Baseline::new(gate, blessed, !renewed);
    let worse = baseline.compare(&evaluator, &present.evaluation, is_unchanged, result)?;
    if let Some(drift) = drift {
        result.failures.push(drifted(&drift, case, &baseline.blessed, result.blessed_error.unwrap_or_default()));
        result.failures.extend(worse);
    }
    if !result.failures.is_empty() {
        baseline.illustrate(&evaluator, &present.evaluation, result)?;
    }
    Ok(())
}

/// Renders a stale case as a blessing would, and sets it beside its blessed image.
fn score_stale(
    gate: &Gate,
    case: &Case,
    setup: &PreparedCase,
    blessed: StoredImage,
    result: &mut CaseResult,
) -> Result<()> {
    let baseline = Baseline::new(gate, blessed, false);
    result.changes = baseline.changes(&setup.scene);
    let evaluator = match &case.reference {
        Some(given) => Evaluator::new(&setup.scene, &setup.settings, render::read_reference(given, &setup.scene)?)?,
        None => gate.fresh_evaluator(setup)?,
    };
    let present = gate.present(case, &evaluator)?;
    add_new(&mut result.warnings, present.evaluation.warnings.clone());
    let worse = baseline.compare(&evaluator, &present.evaluation, false, result)?;
    result.failures.extend(worse);
    check_limits(case, &present.evaluation, result);
    baseline.illustrate(&evaluator, &present.evaluation, result)
}

fn check_limits(case: &Case, Evaluation { score, error_map, .. }: &Evaluation, result: &mut CaseResult) {
    result.error = Some(score.error);
    if let Some((message, patch)) = case.max_error.and_then(|most| over_limit(score, error_map, most)) {
        result.failures.push(Failure { kind: FailureKind::OverMaxError, message, patch: Some(patch) });
    }
    result.failures.extend(case.noticeable(score).iter().map(|message| Failure::new(FailureKind::Noticeable, message)));
}

fn damaged(error: Error) -> Failure {
    Failure::new(FailureKind::Damaged, error.with_fix("restore the file, or bless the case again"))
}

fn read_blessed(gate: &Gate, case: &Case) -> Result<StoredImage, Failure> {
    let path = gate.store.blessed_path(case);
    StoredImage::read(&path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            Failure::new(FailureKind::NeverBlessed, format!("never blessed: there is no {}", path.display()))
        }
        _ => damaged(error),
    })
}

fn stored_reference(
    gate: &Gate,
    case: &Case,
    PreparedCase { scene, key, .. }: &PreparedCase,
    blessed: &StoredImage,
) -> Result<ReferenceRender, Failure> {
    let blessed_is = |fault: &str| damaged(Error::new(fault).in_file(&gate.store.blessed_path(case)));
    let reference = match (&case.reference, &blessed.reference) {
        (Some(given), _) => render::read_reference(given, scene).map_err(|error| match error.kind() {
            ErrorKind::NotFound => error.into(),
            _ => Failure::new(FailureKind::Damaged, error),
        })?,
        (None, Some(name)) => key.read_reference(&gate.store.folder.join(name)).map_err(damaged)?,
        (None, None) => return Err(blessed_is("it names no reference")),
    };
    let fits = |image: &Image| [image.width, image.height] == scene.camera().size;
    if !fits(&blessed.image) || !fits(&reference.image) {
        return Err(blessed_is("it or its reference has the wrong size"));
    }
    Ok(reference)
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
    if blessed.provenance.method != case.subject.label() {
        message += &format!(" with `{}`", blessed.provenance.method);
    }
    Failure { kind: FailureKind::Drifted, message, patch: Some(*patch) }
}
