//! Reading users' files within a limit, and writing files whole or not at all.

use crate::error::{Error, Result};
use std::borrow::Cow;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;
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

/// Replaces the file at `path` with `bytes`, or leaves it as it was.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| file.write_all(bytes.as_ref()).map_err(|cause| Error::io("write", path, cause)))
}

/// Replaces the file at `path` with what `fill` writes, or leaves it as it was.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut BufWriter<&fs::File>) -> Result<()>) -> Result<()> {
    let failed = |cause| Error::io("write", path, cause);
    let draft = draft_of(path)?;
    let mut writer = BufWriter::new(draft.as_file());
    fill(&mut writer)?;
    writer.flush().map_err(failed)?;
    drop(writer);
    draft.persist(path).map(drop).map_err(|refusal| failed(refusal.error))
}

/// Fails now if `path` could not be written later, so that no render is wasted.
pub fn check_writable(path: &Path) -> Result<()> {
    draft_of(path).map(drop)
}

/// A temporary file beside `path`, since a rename is atomic only within one file system.
fn draft_of(path: &Path) -> Result<NamedTempFile> {
    if path.exists() && !path.is_file() {
        return Err(Error::io("write", path, "it is not a regular file").with_fix("name a file"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let create = |draft: &Path| fs::File::options().read(true).write(true).create_new(true).open(draft);
    fs::create_dir_all(folder)
        .and_then(|()| tempfile::Builder::new().prefix(".shadowref-").make_in(folder, create))
        .map_err(|cause| Error::io("write", path, cause).with_fix("choose a folder that you can write to"))
}
