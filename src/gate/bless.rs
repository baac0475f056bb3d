//! Blessing: storing each case's reference and present image, all of them or none.

use super::before_after::Baseline;
use super::result::CaseResult;
use super::setup::{Gate, PreparedCase};
use super::store::{BLESSED_SUFFIX, StoredImage, SuiteFolder, Validity};
use super::suite::Case;
use crate::compare::Evaluator;
use crate::error::{Error, ErrorKind, Result};
use crate::images::Exr;
use crate::{files, render};
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;
use tempfile::TempDir;

/// New files wait in the system's temporary folder until [`Self::commit`]. Dropping this leaves the suite as it was.
pub struct Blessing<'a> {
    gate: Gate<'a>,
    staging: TempDir,
    _temporary: files::Temporary,
    /// Each reference comes before the images that name it.
    staged: Vec<String>,
}

impl<'a> Blessing<'a> {
    /// Fails now if the suite's folder cannot be written to.
    pub fn new(gate: Gate<'a>) -> Result<Self> {
        drop(draft_folder(&gate.store.folder)?);
        let (staging, _temporary) = files::Temporary::of(|| {
            tempfile::tempdir().map_err(|cause| Error::io("write to", &std::env::temp_dir(), cause))
        })?;
        Ok(Self { gate, staging, _temporary, staged: Vec::new() })
    }

    /// Renders `case` and stages its files. If it has got worse, that is a failure under `no_worse`.
    pub fn add(&mut self, case: &Case, no_worse: bool) -> Result<CaseResult> {
        let (started, setup) = (Instant::now(), self.gate.prepare(case)?);
        let path = self.gate.store.blessed_path(case);
        let (old_file, blessed) = match Exr::read(&path) {
            Ok(exr) => {
                let blessed = StoredImage::from_exr(&exr, &path);
                (Some(exr), blessed)
            }
            Err(error) => (None, Err(error)),
        };
        let old_reference = blessed.as_ref().ok().and_then(|blessed| blessed.reference.clone());
        let (evaluator, reference_name) = match &case.reference {
            Some(path) => {
                (Evaluator::new(&setup.scene, &setup.settings, render::read_reference(path, &setup.scene)?)?, None)
            }
            None => {
                let name = SuiteFolder::reference_name(case, &setup.key);
                (self.stored_evaluator(&setup, &name, old_reference)?, Some(name))
            }
        };
        let present = self.gate.present(case, &evaluator)?;
        let evaluation = &present.evaluation;
        let name = self.gate.store.blessed_name(case);
        let spp = if evaluation.cost.is_some() { evaluator.receivers.spp() } else { evaluator.reference.spp };
        let file = setup.key.blessed_file(case, evaluation, spp, reference_name.as_deref())?;
        if old_file.is_none_or(|old| old != file) {
            file.write_compressed(&self.staging.path().join(&name))?;
            self.staged.push(name);
        }

        let mut warnings = [&setup.warnings[..], &evaluator.reference.warnings, &evaluation.warnings].concat();
        warnings
            .extend(case.noticeable(&evaluation.score).iter().map(|over| format!("`check` will still fail: {over}")));
        if let Some(most) = case.max_error.filter(|&most| evaluation.score.error > most) {
            warnings.push(format!("`check` will still fail: its error is over its max_error of {most}"));
        }
        let mut result = CaseResult { error: Some(evaluation.score.error), warnings, ..CaseResult::new(case) };
        match blessed {
            Ok(blessed) => {
                let is_current = setup.key.validity(&blessed) == Validity::Current;
                let baseline = Baseline::new(&self.gate, blessed, is_current);
                result.changes = baseline.changes(&setup.scene);
                let is_unchanged = baseline.is_unchanged(case, &evaluator, &present);
                let worse = baseline.compare(&evaluator, evaluation, is_unchanged, &mut result)?;
                if no_worse && !worse.is_empty() {
                    result.failures = worse;
                    baseline.illustrate(&evaluator, evaluation, &mut result)?;
                } else {
                    result.accepted = worse.into_iter().map(|failure| failure.message).collect();
                }
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => result.warnings.push(format!("it is not compared with its last blessing: {error}")),
        }
        Ok(CaseResult { seconds: started.elapsed().as_secs_f64(), ..result })
    }

    /// An evaluator with the reference called `name`, which is rendered and staged unless this integrator has made it
    /// already, under that name or as `old_name`.
    fn stored_evaluator(
        &mut self,
        PreparedCase { scene, settings, key, .. }: &PreparedCase,
        name: &str,
        old_name: Option<String>,
    ) -> Result<Evaluator> {
        let folders = [self.staging.path(), &self.gate.store.folder];
        let current = |path: PathBuf| key.read_reference(&path).ok().filter(|stored| !stored.totals.is_outdated());
        if let Some(reference) = folders.iter().find_map(|folder| current(folder.join(name))) {
            return Evaluator::new(scene, settings, reference);
        }
        let evaluator = match old_name.and_then(|name| current(self.gate.store.folder.join(name))) {
            Some(reference) => Evaluator::new(scene, settings, reference)?,
            None => Evaluator::render(scene, settings, self.gate.progress)?,
        };
        key.reference_file(&evaluator.reference).write_compressed(&self.staging.path().join(name))?;
        self.staged.push(name.to_owned());
        Ok(evaluator)
    }

    /// Moves the new files into place, and removes the references that this leaves unused.
    /// Killed midway, it leaves each case wholly old or wholly new.
    pub fn commit(self) -> Result<()> {
        let folder = &self.gate.store.folder;
        let used_before = references_in_use(folder);
        // Only copying can fill the disk, and it is over before the first file is replaced.
        let (drafts, _temporary) = files::Temporary::of(|| draft_folder(folder))?;
        let failed = |name: &str, cause| Error::io("write", &folder.join(name), cause);
        for name in &self.staged {
            files::check_writable(&folder.join(name))?;
            fs::copy(self.staging.path().join(name), drafts.path().join(name)).map_err(|cause| failed(name, cause))?;
        }
        for name in &self.staged {
            fs::rename(drafts.path().join(name), folder.join(name)).map_err(|cause| failed(name, cause))?;
        }
        let unused = &used_before - &references_in_use(folder);
        let mut unused = unused.iter().map(|name| folder.join(name)).filter(|path| path.exists());
        unused.try_for_each(|path| fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause)))
    }
}

/// Within `folder`, since a rename is atomic only within one file system.
fn draft_folder(folder: &Path) -> Result<TempDir> {
    let made = tempfile::Builder::new().prefix(".shadowref-").tempdir_in(folder);
    made.map_err(|cause| Error::io("write to", folder, cause))
}

/// The references that the blessed images of every suite in `folder` name.
fn references_in_use(folder: &Path) -> HashSet<String> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let blessed = paths.filter(|path| path.to_string_lossy().ends_with(BLESSED_SUFFIX));
    blessed.filter_map(|path| StoredImage::read(&path).ok()?.reference).collect()
}
