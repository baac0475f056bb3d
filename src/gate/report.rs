//! Results as JUnit XML, and the failed ones as a page with their images.

use super::result::{CaseResult, FailureKind};
use crate::error::{Error, Result};
use minijinja::value::Serde;
use minijinja::{Environment, context};
use std::path::Path;

/// One `<testcase>` for each result. None is ever skipped.
pub fn junit(suite: &Path, results: &[CaseResult]) -> Result<String> {
    let xml = fill("junit.xml", include_str!("junit.xml"), suite, results)?;
    // XML 1.0 has no way to write these, not even escaped.
    Ok(xml.replace(|c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}'), " "))
}

/// A self-contained page.
pub fn failure_report(suite: &Path, results: &[CaseResult]) -> Result<String> {
    fill("failures.html", include_str!("failures.html"), suite, results)
}

/// The extension of `name` turns escaping on.
fn fill(name: &str, template: &str, suite: &Path, results: &[CaseResult]) -> Result<String> {
    let errors = results.iter().filter(|result| result.has(FailureKind::BadInput)).count();
    let failures = results.iter().filter(|result| !result.failures.is_empty()).count() - errors;
    let values = context! { suite => suite.to_string_lossy(), results => Serde(results), failures, errors };
    let filled = Environment::new().render_named_str(name, template, values);
    filled.map_err(|cause| Error::new(format!("cannot write {name}: {cause}")))
}
