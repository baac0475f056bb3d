//! The one error type: what went wrong, where, and how to mend it.

use std::fmt;
use std::path::{Path, PathBuf};

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input or a failed file operation. Its `Display` gives the file, line, excerpt and fix.
#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, Default)]
struct Details {
    message: String,
    path: Option<PathBuf>,
    line: Option<usize>,
    excerpt: Option<String>,
    fix: Option<String>,
}

const LONGEST_EXCERPT: usize = 120;

impl Error {
    /// An error that says `message`.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// The file at fault, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The line at fault, counted from 1, if there is one.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// A failure to `action` ("read", "write") the file at `path`.
    pub(crate) fn io(action: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format!("cannot {action} it: {cause}")).in_file(path)
    }

    /// `name` is not a `kind` ("key", "method"); the fix offers the nearest of `known`.
    pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let error = Self::new(format!("unknown {kind} `{name}`"));
        match nearest(name, known) {
            Some(near) => error.with_fix(format!("did you mean `{near}`?")),
            None => error,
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

    /// Says what the user can do about it.
    pub(crate) fn with_fix(mut self, fix: impl Into<String>) -> Self {
        self.0.fix = Some(fix.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, path, line, excerpt, fix } = &*self.0;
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

/// The one of `known` that is spelled most like `name`.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(LONGEST_EXCERPT).flat_map(char::to_lowercase).collect();
    // One slip of the fingers beats any shared prefix.
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        strsim::jaro_winkler(&name, &other) + f64::from(strsim::osa_distance(&name, &other) <= 1)
    };
    known.into_iter().min_by(|a, b| likeness(b).total_cmp(&likeness(a)))
}
