//! The regression gate: a suite of cases, each compared with its reference and its blessed image.

mod attachments;
mod before_after;
mod bless;
mod check;
mod drift;
mod regression;
mod report;
mod result;
mod setup;
mod store;
mod strata;
mod suite;
mod suite_file;
mod summed_area;

pub use bless::Blessing;
pub use check::check;
pub use report::{failure_report, json, junit, markdown};
pub use result::{CaseResult, FailureKind};
pub use setup::{CaseOverrides, Gate};
pub use suite::{Case, Suite};
#[cfg(test)]
pub use suite_file::SuiteFile;
