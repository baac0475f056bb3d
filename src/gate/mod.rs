//! The regression gate: a suite of cases, each compared with its reference and its blessed image.

mod bless;
mod check;
mod drift;
mod report;
mod result;
mod setup;
mod store;
mod suite;

pub use bless::Blessing;
pub use check::check;
pub use report::{failure_report, junit};
pub use result::{CaseResult, FailureKind};
pub use setup::{CaseOverrides, Gate};
#[cfg(test)]
pub use suite::SuiteFile;
pub use suite::{Case, Suite};
