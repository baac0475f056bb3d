//! How a case came out.

use super::suite::Case;
use crate::metrics::Patch;
use serde::Serialize;

/// A case passes if it has no faults.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Verdict {
    pub name: String,
    /// Its method, or `image`.
    pub subject: String,
    /// Against the reference, if it came to be scored.
    pub error: Option<f64>,
    pub max_error: Option<f64>,
    pub faults: Vec<Fault>,
    pub warnings: Vec<String>,
    /// What a failed case looks like.
    pub pictures: Vec<Exhibit>,
    pub seconds: f64,
}

#[derive(Debug, Clone, Serialize)]
pub struct Fault {
    pub kind: Kind,
    pub message: String,
    /// Where it is worst.
    pub patch: Option<Patch>,
}

/// Its name in kebab case is the `type` of a JUnit failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    EmptySuite,
    NeverBlessed,
    Stale,
    /// A stored file or a capture cannot be used.
    Damaged,
    OverMaxError,
    Drifted,
    /// The case could not be run, which is no failure of what it tests.
    BadInput,
}

/// A captioned picture.
#[derive(Debug, Clone, Serialize)]
pub struct Exhibit {
    pub caption: &'static str,
    pub size: [usize; 2],
    /// In base 64.
    pub png: String,
}

impl Verdict {
    pub(super) fn new(case: &Case) -> Self {
        Self { name: case.name.clone(), subject: case.subject.label(), max_error: case.max_error, ..Self::default() }
    }

    /// A suite that checks nothing must not pass.
    pub fn of_empty_suite() -> Self {
        let fault = Fault::new(Kind::EmptySuite, "it has no [[case]] tables, so nothing was checked");
        Self { name: "suite".to_owned(), faults: vec![fault], ..Self::default() }
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.faults.iter().any(|fault| fault.kind == kind)
    }
}

impl Fault {
    pub(super) fn new(kind: Kind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string(), patch: None }
    }
}
