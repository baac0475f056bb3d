//! Blessing: storing each case's reference and present picture, all of them or none.

use super::setup::{Gate, Setup};
use super::store::{BLESSED_SUFFIX, Store, Stored};
use super::suite::Case;
use super::verdict::Verdict;
use crate::compare::Evaluator;
use crate::error::{Error, Result};
use crate::images::Exr;
use crate::{files, render};
use std::collections::HashSet;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// New files wait in the system's temporary folder until [`Self::commit`]. Dropping this leaves the suite as it was.
pub struct Blessing<'a> {
    gate: Gate<'a>,
    staging: TempDir,
    /// Each reference comes before the pictures that name it.
    staged: Vec<String>,
}

impl<'a> Blessing<'a> {
    /// Fails now if the suite's folder cannot be written to.
    pub fn new(gate: Gate<'a>) -> Result<Self> {
        drop(draft_folder(&gate.store.folder)?);
        let staging = tempfile::tempdir().map_err(|cause| Error::io("write to", &std::env::temp_dir(), cause))?;
        Ok(Self { gate, staging, staged: Vec::new() })
    }

    /// Renders `case` and stages its files.
    pub fn add(&mut self, case: &Case) -> Result<Verdict> {
        let setup = self.gate.set_up(case)?;
        let (judge, reference_name) = match &case.reference {
            Some(path) => {
                (Evaluator::new(&setup.scene, &setup.terms, render::read_reference(path, &setup.scene)?)?, None)
            }
            None => {
                let name = Store::reference_name(case, &setup.recipe);
                (self.stored_judge(case, &setup, &name)?, Some(name))
            }
        };
        let trial = self.gate.present(case, &judge)?;
        let name = self.gate.store.blessed_name(case);
        let spp = if trial.cost.is_some() { judge.receivers.spp() } else { judge.reference.spp };
        let file = setup.recipe.blessed_file(case, &trial.image, spp, reference_name.as_deref())?;
        // Headers are written in no set order, so rewriting an equal picture would show in version control.
        if !Exr::read(&self.gate.store.folder.join(&name)).is_ok_and(|stored| stored == file) {
            file.write_compressed(&self.staging.path().join(&name))?;
            self.staged.push(name);
        }

        let mut warnings = [setup.warnings, judge.reference.warnings, trial.warnings].concat();
        if let Some(most) = case.max_error.filter(|&most| trial.score.error > most) {
            warnings.push(format!("it will fail all the same, since its error is over its max_error of {most}"));
        }
        Ok(Verdict { error: Some(trial.score.error), warnings, ..Verdict::new(case) })
    }

    /// Judges by the reference called `name`, which is rendered and staged unless a sound one is there.
    fn stored_judge(
        &mut self,
        case: &Case,
        Setup { scene, terms, recipe, .. }: &Setup,
        name: &str,
    ) -> Result<Evaluator> {
        let folders = [self.staging.path(), &self.gate.store.folder];
        if let Some(reference) = folders.iter().find_map(|folder| recipe.read_reference(&folder.join(name)).ok()) {
            return Evaluator::new(scene, terms, reference);
        }
        // A reference under an older version of the scene hash has another name, and needs only a new header.
        let store = &self.gate.store;
        let old_name = Stored::read(&store.folder.join(store.blessed_name(case))).ok().and_then(|old| old.reference);
        let judge = match old_name.and_then(|name| recipe.read_reference(&store.folder.join(name)).ok()) {
            Some(reference) => Evaluator::new(scene, terms, reference)?,
            None => Evaluator::render(scene, terms, self.gate.progress)?,
        };
        recipe.reference_file(&judge.reference).write_compressed(&self.staging.path().join(name))?;
        self.staged.push(name.to_owned());
        Ok(judge)
    }

    /// Moves the new files into place, and removes the references that this leaves unused.
    /// Killed midway, it leaves each case wholly old or wholly new.
    pub fn commit(self) -> Result<()> {
        let folder = &self.gate.store.folder;
        let used_before = references_in_use(folder);
        // Only copying can fill the disk, and it is over before the first file is replaced.
        let drafts = draft_folder(folder)?;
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

/// By the blessed pictures of every suite in `folder`.
fn references_in_use(folder: &Path) -> HashSet<String> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let blessed = paths.filter(|path| path.to_string_lossy().ends_with(BLESSED_SUFFIX));
    blessed.filter_map(|path| Stored::read(&path).ok()?.reference).collect()
}
