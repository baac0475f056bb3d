//! Replaces a set of files in a folder all together, or not at all.

use crate::error::{Error, Result};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// A fixed name, so that the next run removes what a killed one left.
const NAME: &str = ".shadowref-staging";

/// New files wait in a hidden folder until [`Self::commit`]. Dropping this leaves the output folder as it was.
pub struct Staging {
    folder: PathBuf,
    /// Relative to the folder.
    staged: Vec<PathBuf>,
    /// Makes two runs into one folder take turns, where folders can be locked.
    _lock: Option<File>,
}

impl Staging {
    pub fn new(folder: &Path) -> Result<Self> {
        let lock = File::open(folder).ok().filter(|handle| handle.lock().is_ok());
        let _ = fs::remove_dir_all(folder.join(NAME));
        fs::create_dir(folder.join(NAME)).map_err(|cause| Error::io("write", folder, cause))?;
        Ok(Self { folder: folder.to_owned(), staged: Vec::new(), _lock: lock })
    }

    /// Where to write the file that is to become `name`.
    pub fn add(&mut self, name: PathBuf) -> PathBuf {
        let path = self.folder.join(NAME).join(&name);
        self.staged.push(name);
        path
    }

    /// Moves the new files in, and removes the `obsolete` ones and the folders that this empties.
    pub fn commit(self, obsolete: &[PathBuf]) -> Result<()> {
        let mut moves = Vec::new();
        let result = self.swap(obsolete, &mut moves);
        if result.is_err() {
            moves.iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
        }
        let left = if result.is_ok() { obsolete } else { &self.staged };
        for parent in left.iter().filter_map(|name| name.parent()).filter(|parent| *parent != Path::new("")) {
            let _ = fs::remove_dir(self.folder.join(parent));
        }
        result
    }

    /// Old files are moved aside, not overwritten, so that `moves` can be undone.
    fn swap(&self, obsolete: &[PathBuf], moves: &mut Vec<(PathBuf, PathBuf)>) -> Result<()> {
        let staging = self.folder.join(NAME);
        for (index, name) in obsolete.iter().chain(&self.staged).enumerate() {
            let (path, aside) = (self.folder.join(name), staging.join(format!("old-{index}")));
            if path.is_file() {
                fs::rename(&path, &aside).map_err(|cause| Error::io("replace", &path, cause))?;
                moves.push((path, aside));
            }
        }
        for name in &self.staged {
            let (new, path) = (staging.join(name), self.folder.join(name));
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))
                .and_then(|()| fs::rename(&new, &path))
                .map_err(|cause| Error::io("write", &path, cause))?;
            moves.push((new, path));
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.folder.join(NAME));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files;

    #[test]
    fn a_move_that_fails_undoes_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["obsolete", "replaced", "taken"];
        names.iter().for_each(|name| fs::write(folder.path().join(name), "old").unwrap());
        let mut staging = Staging::new(folder.path()).unwrap();
        for name in ["replaced", "view/added", "taken/below"] {
            files::write(&staging.add(name.into()), "new").unwrap();
        }
        assert!(staging.commit(&["obsolete".into()]).is_err());
        assert_eq!(names.map(|name| fs::read(folder.path().join(name)).unwrap()), [b"old"; 3]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), names.len());
    }
}
