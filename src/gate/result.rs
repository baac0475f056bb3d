//! The result of a case.

use super::suite::Case;
use crate::metrics::Patch;
use serde::Serialize;

/// A case passes if it has no failures.
#[derive(Debug, Clone, Default, Serialize)]
pub struct CaseResult {
    pub name: String,
    /// Its method, or `image`.
    pub subject: String,
    /// The error against the reference, if the case was scored.
    pub error: Option<f64>,
    /// The error of its blessed image, against the reference of that time.
    pub blessed_error: Option<f64>,
    pub max_error: Option<f64>,
    /// Whether it is worse than its blessed image, overall or in a patch.
    pub worse: bool,
    /// What has changed in its scene since it was blessed.
    pub changes: Vec<String>,
    /// The ways in which it is worse, that a blessing has accepted.
    pub accepted: Vec<String>,
    pub failures: Vec<Failure>,
    pub warnings: Vec<String>,
    /// The images of a failed case.
    pub images: Vec<Attachment>,
    pub seconds: f64,
}

#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    /// Where it is worst.
    pub patch: Option<Patch>,
}

/// Its name in kebab case is the `type` of a JUnit failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    EmptySuite,
    NeverBlessed,
    Stale,
    /// A stored file or a capture cannot be used.
    Damaged,
    OverMaxError,
    /// Over `max_visible` or `max_worst_flip`.
    Noticeable,
    Drifted,
    /// Its error has risen since it was blessed.
    Worse,
    /// The case could not be run, which is no failure of what it tests.
    BadInput,
}

/// A captioned image.
#[derive(Debug, Clone, Serialize)]
pub struct Attachment {
    pub caption: &'static str,
    pub size: [usize; 2],
    /// In base 64.
    pub png: String,
    pub scale: Scale,
}

/// What the colours of an image stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// From 0 to 2.
    Shadow,
    /// From 0 to 1, stretched by a square root.
    Change,
    Flip,
}

impl CaseResult {
    pub(super) fn new(case: &Case) -> Self {
        Self { name: case.name.clone(), subject: case.subject.label(), max_error: case.max_error, ..Self::default() }
    }

    /// A suite that checks nothing must not pass.
    pub fn of_empty_suite() -> Self {
        let failure = Failure::new(FailureKind::EmptySuite, "it has no [[case]] tables, so nothing was checked");
        Self { name: "suite".to_owned(), failures: vec![failure], ..Self::default() }
    }

    /// The first few of its `changes`, as one line.
    pub fn change_summary(&self) -> Option<String> {
        const SHOWN: usize = 6;
        let (shown, more) = self.changes.split_at(self.changes.len().min(SHOWN));
        let more = if more.is_empty() { String::new() } else { format!("; and {} more changes", more.len()) };
        (!shown.is_empty()).then(|| shown.join("; ") + &more)
    }

    pub fn has(&self, kind: FailureKind) -> bool {
        self.failures.iter().any(|failure| failure.kind == kind)
    }
}

impl Failure {
    pub(super) fn new(kind: FailureKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string(), patch: None }
    }
}
