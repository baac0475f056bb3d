//! The one error type: what went wrong, where, and how to fix it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input or a failed file operation. Its `Display` gives the file, line, excerpt and fix.
#[derive(Debug, Clone)]
pub struct Error(Box<ErrorDetails>);

/// The class of an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or an argument is malformed, unsupported, or does not fit the others.
    InvalidInput,
    /// The input is larger than a limit allows.
    LimitExceeded,
    /// A file that was to be read does not exist.
    NotFound,
    /// A file could not be read or written for another reason.
    Io,
    /// A [`Progress`](crate::Progress) cancelled the job.
    Cancelled,
}

#[derive(Debug, Clone)]
struct ErrorDetails {
    kind: ErrorKind,
    message: String,
    path: Option<PathBuf>,
    line: Option<usize>,
    excerpt: Option<String>,
    fix: Option<String>,
}

const LONGEST_EXCERPT: usize = 120;
const MOST_KNOWN_NAMES: usize = 40;

impl Error {
    /// An [`ErrorKind::InvalidInput`] error that says `message`.
    pub fn new(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::InvalidInput, message.into())
    }

    pub(crate) fn limit(message: String) -> Self {
        Self::of_kind(ErrorKind::LimitExceeded, message)
    }

    /// A binary file that cannot be decoded.
    pub(crate) fn damaged(detail: impl fmt::Display) -> Self {
        Self::new(format!("it is cut off or damaged: {detail}")).with_fix("copy or export it again")
    }

    /// A format that needs a Cargo `feature`, which was turned off.
    #[cfg(not(all(feature = "fbx", feature = "usd", feature = "gpu-textures")))]
    pub(crate) fn without_feature(feature: &str) -> Self {
        Self::new("this build of shadowref cannot read its format")
            .with_fix(format!("build with the feature `{feature}`"))
    }

    pub(crate) fn cancelled() -> Self {
        Self::of_kind(ErrorKind::Cancelled, "it was cancelled".to_owned())
    }

    pub(crate) fn of_kind(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(ErrorDetails { kind, message, path: None, line: None, excerpt: None, fix: None }))
    }

    /// What class of failure it is.
    ///
    /// ```
    /// let error = shadowref::Scene::load("absent.toml").err().unwrap();
    /// assert_eq!(error.kind(), shadowref::ErrorKind::NotFound);
    /// ```
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file at fault, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The line at fault, counted from 1, if there is one.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// A failure to read the file at `path`.
    pub(crate) fn read(path: &Path, cause: io::Error) -> Self {
        let is_missing = matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
        let kind = if is_missing { ErrorKind::NotFound } else { ErrorKind::Io };
        Self::of_kind(kind, format!("cannot read it: {cause}")).in_file(path)
    }

    /// Any other failure to `action` ("write", "remove") the file at `path`.
    pub(crate) fn io(action: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Self::of_kind(ErrorKind::Io, format!("cannot {action} it: {cause}")).in_file(path)
    }

    /// `name` is not a known `noun` ("key", "method"). The fix offers a near miss, or else lists the `known` names.
    pub(crate) fn unknown<'a>(noun: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(format!("unknown {noun} `{name}`")).suggest(name, &Vec::from_iter(known))
    }

    fn suggest(self, name: &str, known: &[&str]) -> Self {
        let mut seen = HashSet::new();
        let distinct = known.iter().filter(|name| !name.is_empty() && seen.insert(**name));
        match (near_miss(name, known), listed_up_to(MOST_KNOWN_NAMES, &mut distinct.map(ToString::to_string))) {
            (Some(near), _) => self.with_fix(format!("did you mean `{near}`?")),
            (None, names) if names.is_empty() => self,
            (None, names) => self.with_fix(format!("use one of {names}")),
        }
    }

    /// Names the file, unless a file that it includes is already named.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.path.get_or_insert_with(|| path.to_owned());
        self
    }

    /// Points at line `number` (from 1), which reads `text`. An error that is already placed stays.
    pub(crate) fn at_line(mut self, number: usize, text: &str) -> Self {
        if self.0.line.is_none() && self.0.path.is_none() {
            let printable = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
            self.0.line = Some(number);
            self.0.excerpt = Some(printable.take(LONGEST_EXCERPT).collect());
        }
        self
    }

    /// Points at the line of `source` that holds the byte `offset`.
    pub(crate) fn at_offset(self, source: &str, offset: usize) -> Self {
        let index = source.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        self.at_line(index + 1, source.lines().nth(index).unwrap_or_default())
    }

    /// Names the `part` of the file ("node 3") in which it went wrong.
    pub(crate) fn within(mut self, part: impl fmt::Display) -> Self {
        self.0.message = format!("{part}: {}", self.0.message);
        self
    }

    /// For text that was generated: its line is quoted, and not numbered.
    pub(crate) fn without_line_number(mut self) -> Self {
        match self.0.excerpt.take_if(|_| self.0.path.is_none()) {
            Some(excerpt) => {
                self.0.line = None;
                self.within(format_args!("`{excerpt}`"))
            }
            None => self,
        }
    }

    pub(crate) fn message_and_fix(&self) -> (String, Option<String>) {
        (self.0.message.clone(), self.0.fix.clone())
    }

    /// Says what the user can do about it.
    pub(crate) fn with_fix(mut self, fix: impl Into<String>) -> Self {
        self.0.fix = Some(fix.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ErrorDetails { message, path, line, excerpt, fix, .. } = &*self.0;
        match (path, line) {
            (Some(path), Some(line)) => write!(out, "{}:{line}: ", path.display())?,
            (Some(path), None) => write!(out, "{}: ", path.display())?,
            (None, Some(line)) => write!(out, "line {line}: ")?,
            (None, None) => {}
        }
        out.write_str(message)?;
        if let (Some(line), Some(excerpt)) = (line, excerpt) {
            write!(out, "\n  {line} | {excerpt}")?;
        }
        match fix {
            Some(fix) => write!(out, "\n  fix: {fix}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// The one of `known` that `name` is a likely misspelling of.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    near_miss(name, &Vec::from_iter(known))
}

/// At most a third of the letters may differ, in any letter case; a swap of two counts as one.
fn near_miss<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let folded = |name: &str| name.chars().take(LONGEST_EXCERPT).collect::<String>().to_lowercase();
    let name = folded(name);
    let candidates = known.iter().filter_map(|&candidate| {
        let other = folded(candidate);
        let distance = strsim::osa_distance(&name, &other);
        (3 * distance <= name.chars().count().max(other.chars().count())).then_some((distance, candidate))
    });
    candidates.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

/// The first few of `names` for a message, and how many more there are.
pub(crate) fn listed(names: impl IntoIterator<Item: ToString>) -> String {
    listed_up_to(8, &mut names.into_iter().map(|name| name.to_string()))
}

fn listed_up_to(most: usize, names: &mut dyn Iterator<Item = String>) -> String {
    let first: Vec<String> = names.take(most).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_miss_is_suggested() {
        let message = |name| Error::unknown("shape", name, ["quad", "box", "sphere", "box"]).to_string();
        for name in ["shpere", "SPHERE", "spheres", "sfere"] {
            assert!(message(name).ends_with("did you mean `sphere`?"), "{name}");
        }
        for name in ["cube", "ball", "s", ""] {
            assert!(message(name).ends_with("use one of `quad`, `box`, `sphere`"), "{name}");
        }
        assert_eq!(Error::unknown("shape", "cube", []).to_string(), "unknown shape `cube`");
    }
}
