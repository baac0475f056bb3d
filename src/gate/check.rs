//! Checking one case against its stored reference and its blessed picture.

use super::drift::{Drift, change_map};
use super::setup::{Gate, Setup};
use super::store::{Stored, Validity};
use super::suite::{Case, Subject};
use super::verdict::{Exhibit, Fault, Kind, Verdict};
use crate::compare::{Evaluation, Evaluator};
use crate::error::{Error, ErrorKind, Result};
use crate::images::{Display, Image};
use crate::metrics::{ErrorMap, over_limit};
use crate::render::{self, Reference};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::time::Instant;

/// Whatever goes wrong is a fault in the verdict, so that the other cases still run.
pub fn check(gate: &mut Gate, case: &Case) -> Verdict {
    let (started, mut verdict) = (Instant::now(), Verdict::new(case));
    if let Err(fault) = examine(gate, case, &mut verdict) {
        verdict.faults.push(fault);
    }
    Verdict { seconds: started.elapsed().as_secs_f64(), ..verdict }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::new(Kind::BadInput, error)
    }
}

fn examine(gate: &mut Gate, case: &Case, verdict: &mut Verdict) -> Result<(), Fault> {
    let setup = gate.set_up(case)?;
    verdict.warnings.clone_from(&setup.warnings);
    let (blessed, reference) = stored(gate, case, &setup)?;
    let renewed = reference.is_none();
    let judge = match reference {
        Some(reference) => Evaluator::new(&setup.scene, &setup.terms, reference)?,
        None => Evaluator::render(&setup.scene, &setup.terms, gate.progress)?,
    };
    // A method's image follows the importer. A capture does not, and another method is a change in any case.
    let may_drift = renewed && matches!(case.subject, Subject::Method(_)) && blessed.method == case.subject.label();
    if renewed {
        let unchecked = if may_drift { ", and its drift is not checked" } else { "" };
        verdict.warnings.push(format!(
            "renewed: this release reads the scene's unchanged files differently, so its reference was rendered \
             again{unchecked}; store the result with --bless"
        ));
    }
    let Evaluation { image: picture, mut score, mut error_map, warnings, .. } =
        gate.present(case, &judge).map_err(|error| blame(case, error))?;
    verdict.warnings.extend(warnings);

    let drift = Drift::between(&blessed.picture, &picture, &judge.weights, case.max_drift).filter(|_| !may_drift);
    if drift.is_none() && !renewed && picture.stderr.is_some() {
        // They differ by noise at most, and new noise must not carry a case over its limit.
        Evaluation { score, error_map, .. } = judge.evaluate_image(blessed.picture.clone(), Vec::new())?;
    }
    verdict.error = Some(score.error);
    if let Some((message, patch)) = case.max_error.and_then(|most| over_limit(&score, &error_map, most)) {
        verdict.faults.push(Fault { kind: Kind::OverMaxError, message, patch: Some(patch) });
    }
    if let Some(drift) = drift {
        verdict.faults.push(drifted(&drift, case, &blessed, judge.score(&blessed.picture)?.error));
    }
    if !verdict.faults.is_empty() {
        verdict.pictures = exhibits(&judge, &blessed.picture, &picture, &error_map)?;
    }
    Ok(())
}

/// The blessed image, unless it is stale, and the stored reference, unless the scene is now read differently.
fn stored(gate: &Gate, case: &Case, Setup { scene, recipe, .. }: &Setup) -> Result<(Stored, Option<Reference>), Fault> {
    let path = gate.store.folder.join(gate.store.blessed_name(case));
    let damaged = |error: Error| Fault::new(Kind::Damaged, error.with_fix("restore the file, or bless the case again"));
    let blessed = Stored::read(&path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Fault::new(Kind::NeverBlessed, format!("never blessed: there is no {}", path.display())),
        _ => damaged(error),
    })?;
    let reference = match (recipe.validity(&blessed), &case.reference, &blessed.reference) {
        (Validity::Stale(reason), ..) => return Err(Fault::new(Kind::Stale, format!("stale: {reason}"))),
        (Validity::Reinterpreted, ..) => None,
        (_, Some(given), _) => Some(render::read_reference(given, scene).map_err(|error| match error.kind() {
            ErrorKind::NotFound => error.into(),
            _ => Fault::new(Kind::Damaged, error),
        })?),
        (_, None, Some(name)) => Some(recipe.read_reference(&gate.store.folder.join(name)).map_err(damaged)?),
        (_, None, None) => return Err(damaged(Error::new("it names no reference").in_file(&path))),
    };
    let fits = |image: &Image| [image.width, image.height] == scene.camera().size;
    if !fits(&blessed.picture) || reference.as_ref().is_some_and(|reference| !fits(&reference.picture)) {
        return Err(damaged(Error::new("it or its reference has the wrong size").in_file(&path)));
    }
    Ok((blessed, reference))
}

/// A capture is the thing under test, so one that is there but holds NaN or nonsense fails its case.
fn blame(case: &Case, error: Error) -> Fault {
    if error.kind() != ErrorKind::NotFound && matches!(case.subject, Subject::Capture(_)) {
        Fault::new(Kind::Damaged, error)
    } else {
        error.into()
    }
}

fn drifted(drift: &Drift, case: &Case, blessed: &Stored, blessed_error: f64) -> Fault {
    let Drift { overall, patch, patch_limit } = drift;
    let mut message = format!(
        "drifted from its blessed picture by {overall:.4} overall (limit {}), and by {:.4} (limit {patch_limit:.4}) in {patch}; \
         its error was {blessed_error:.4}",
        case.max_drift, patch.flip,
    );
    if blessed.method != case.subject.label() {
        message += &format!(" with `{}`", blessed.method);
    }
    Fault { kind: Kind::Drifted, message, patch: Some(*patch) }
}

fn exhibits(judge: &Evaluator, blessed: &Image, present: &Image, error_map: &ErrorMap) -> Result<Vec<Exhibit>> {
    let pictures = [
        ("Blessed", judge.masked(blessed), Display::SHADOW),
        ("Present", judge.masked(present), Display::SHADOW),
        ("Change from blessed", change_map(blessed, present, &judge.weights).heat_map(), Display::default()),
        ("Reference", judge.masked(&judge.reference.picture), Display::SHADOW),
        ("Error against the reference (FLIP)", error_map.heat_map(), Display::default()),
    ];
    let exhibit = |(caption, picture, display): (_, Image, _)| {
        let png = BASE64_STANDARD.encode(picture.to_png(&display)?);
        Ok(Exhibit { caption, size: [picture.width, picture.height], png })
    };
    pictures.into_iter().map(exhibit).collect()
}
