//! Where an asset path leads: to a file, or to one within a `.usdz`.

use crate::error::{Error, Result};
use crate::{files, limits};
use openusd::ar::{DefaultResolver, ResolvedPath, Resolver};
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use zip::ZipArchive;

/// The crate takes any bracket for that of `archive.usdz[inner]`, so it is given private-use characters in a name's.
const STAND_INS: [(&str, &str); 2] = [("[", "\u{f05b}"), ("]", "\u{f05d}")];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: PathBuf,
    /// The name within `file`, if that is an archive.
    pub inner: Option<String>,
}

impl Location {
    /// Of an asset path, or of an identifier.
    pub fn new(path: &str) -> Self {
        let path = unescaped(path.to_owned());
        match path.to_ascii_lowercase().find(".usdz[").filter(|_| path.ends_with(']')).map(|at| at + ".usdz".len()) {
            Some(end) => Self { file: path[..end].into(), inner: Some(path[end + 1..path.len() - 1].to_owned()) },
            None => Self { file: path.into(), inner: None },
        }
    }

    /// What the layer with the identifier `anchor` means by `path`.
    pub fn anchored(path: &str, anchor: Option<&ResolvedPath>) -> Self {
        let own = Self::new(&DefaultResolver::new().create_identifier(&Self::new(path).identifier(), anchor));
        Self { file: own.file.canonicalize().unwrap_or(own.file), ..own }
    }

    /// What the crate knows it by.
    pub fn identifier(&self) -> String {
        let escaped = |name: &str| STAND_INS.iter().fold(name.to_owned(), |name, it| name.replace(it.0, it.1));
        let inner = self.inner.as_ref().map(|inner| format!("[{}]", escaped(inner)));
        escaped(&self.file.to_string_lossy()) + &inner.unwrap_or_default()
    }

    /// An archive that cannot be opened is taken to hold it, so that reading it says why.
    pub fn exists(&self) -> bool {
        let lacks = |inner: &String| self.archive().is_ok_and(|archive| archive.index_for_name(inner).is_none());
        self.file.is_file() && !self.inner.as_ref().is_some_and(lacks)
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let Some(inner) = &self.inner else { return files::read(&self.file, limits::MODEL_FILE) };
        let (mut archive, mut bytes) = (self.archive()?, Vec::new());
        let entry = archive.by_name(inner).map_err(Error::damaged)?;
        let size = entry.size();
        limits::check(size, limits::MODEL_FILE, "bytes once it is unpacked")?;
        entry.take(size).read_to_end(&mut bytes).map_err(Error::damaged)?;
        Ok(bytes)
    }

    fn archive(&self) -> Result<ZipArchive<File>> {
        ZipArchive::new(File::open(&self.file).map_err(|cause| Error::read(&self.file, cause))?).map_err(Error::damaged)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.file.display())?;
        self.inner.iter().try_for_each(|inner| write!(out, "[{inner}]"))
    }
}

/// A path or a message of the crate's, with its brackets back.
pub fn unescaped(message: String) -> String {
    STAND_INS.iter().fold(message, |message, (bracket, stand_in)| message.replace(stand_in, bracket))
}
