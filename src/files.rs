//! Reading users' files within a limit, and writing files whole or not at all.

use crate::error::{Error, Result};
use std::borrow::Cow;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::NamedTempFile;

/// The bytes of a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let failed = |cause| Error::read(path, cause);
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err(Error::io("read", path, "it is not a regular file"));
    }
    if metadata.len() > limit {
        let message = format!("it holds {} bytes, and the limit is {limit}", metadata.len());
        return Err(Error::limit(message).in_file(path));
    }
    fs::read(path).map_err(failed)
}

/// The text of a regular file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    Ok(text_of(&read(path, limit)?).into_owned())
}

/// UTF-8, or what the byte order mark says.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lower-case extension of `path`, or "".
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The folder that holds `path`, which for a bare name is `.`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Replaces the file at `path` with `bytes`, or leaves it as it was.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| file.write_all(bytes.as_ref()).map_err(|cause| Error::io("write", path, cause)))
}

/// Replaces the file at `path` with what `fill` writes, or leaves it as it was.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut BufWriter<&fs::File>) -> Result<()>) -> Result<()> {
    let failed = |cause| Error::io("write", path, cause);
    let (draft, _temporary) = Temporary::of(|| draft_of(path))?;
    let mut writer = BufWriter::new(draft.as_file());
    fill(&mut writer)?;
    writer.flush().map_err(failed)?;
    drop(writer);
    draft.persist(path).map(drop).map_err(|refusal| failed(refusal.error))
}

/// Fails now if `path` could not be written later, so that no render is wasted.
pub fn check_writable(path: &Path) -> Result<()> {
    Temporary::of(|| draft_of(path)).map(drop)
}

/// While this lives, its file or folder goes with [`remove_temporaries`], since no destructor runs after Ctrl-C.
pub struct Temporary(PathBuf);

fn temporaries() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Temporary {
    /// What `create` makes, and its guard. Ctrl-C cannot fall between the two.
    pub fn of<T: AsRef<Path>>(create: impl FnOnce() -> Result<T>) -> Result<(T, Self)> {
        let mut paths = temporaries();
        let made = create()?;
        let guard = Self(made.as_ref().to_owned());
        paths.push(guard.0.clone());
        Ok((made, guard))
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        temporaries().retain(|path| *path != self.0);
    }
}

/// Removes every [`Temporary`], and ends the process before another thread can start one.
#[cfg(feature = "cli")]
pub fn remove_temporaries(exit: impl FnOnce()) {
    let paths = temporaries();
    for path in paths.iter() {
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    }
    exit();
}

/// A temporary file beside `path`, since a rename is atomic only within one file system.
fn draft_of(path: &Path) -> Result<NamedTempFile> {
    if path.exists() && !path.is_file() {
        return Err(Error::io("write", path, "it is not a regular file").with_fix("name a file"));
    }
    let folder = folder_of(path);
    let create = |draft: &Path| fs::File::options().read(true).write(true).create_new(true).open(draft);
    fs::create_dir_all(folder)
        .and_then(|()| tempfile::Builder::new().prefix(".shadowref-").make_in(folder, create))
        .map_err(|cause| Error::io("write", path, cause).with_fix("choose a folder that you can write to"))
}
