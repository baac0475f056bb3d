//! Verdicts as JUnit XML, and the failed ones as a page with their pictures.

use super::verdict::{Kind, Verdict};
use crate::error::{Error, Result};
use minijinja::value::Serde;
use minijinja::{Environment, context};
use std::path::Path;

/// One `<testcase>` for each verdict. None is ever skipped.
pub fn junit(suite: &Path, verdicts: &[Verdict]) -> Result<String> {
    let xml = fill("junit.xml", include_str!("junit.xml"), suite, verdicts)?;
    // XML 1.0 has no way to write these, not even escaped.
    Ok(xml.replace(|c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}'), " "))
}

/// A self-contained page.
pub fn failure_report(suite: &Path, verdicts: &[Verdict]) -> Result<String> {
    fill("failures.html", include_str!("failures.html"), suite, verdicts)
}

/// The extension of `name` turns escaping on.
fn fill(name: &str, template: &str, suite: &Path, verdicts: &[Verdict]) -> Result<String> {
    let errors = verdicts.iter().filter(|verdict| verdict.has(Kind::BadInput)).count();
    let failures = verdicts.iter().filter(|verdict| !verdict.faults.is_empty()).count() - errors;
    let values = context! { suite => suite.to_string_lossy(), verdicts => Serde(verdicts), failures, errors };
    let filled = Environment::new().render_named_str(name, template, values);
    filled.map_err(|cause| Error::new(format!("cannot write {name}: {cause}")))
}
