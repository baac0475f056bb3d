//! The regression gate: a suite of cases, each held to its true shadow and to its blessed picture.

mod bless;
mod check;
mod drift;
mod report;
mod setup;
mod store;
mod suite;
mod verdict;

pub use bless::Blessing;
pub use check::check;
pub use report::{failure_report, junit};
pub use setup::{Gate, Overrides};
pub use suite::{Case, Suite, SuiteFile};
pub use verdict::{Kind, Verdict};
