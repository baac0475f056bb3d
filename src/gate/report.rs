//! Results as JUnit XML, JSON and Markdown, and the failed ones as a page with their images.

use super::attachments::scale_bar;
use super::result::{CaseResult, FailureKind, Scale};
use super::suite::Suite;
use crate::error::{Error, Result};
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde_json::json;

/// One `<testcase>` for each result. None is ever skipped.
pub fn junit(suite: &Suite, results: &[CaseResult]) -> Result<String> {
    let xml = fill("junit.xml", include_str!("junit.xml"), suite, results, Value::UNDEFINED)?;
    // XML 1.0 has no way to write these, not even escaped.
    Ok(xml.replace(|c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}'), " "))
}

/// A self-contained page. `commands` holds, for each result, the command that would accept it.
pub fn failure_report(suite: &Suite, results: &[CaseResult], commands: &[String]) -> Result<String> {
    let bars = context! { shadow => scale_bar(Scale::Shadow)?, heat => scale_bar(Scale::Flip)? };
    fill("failures.html", include_str!("failures.html"), suite, results, context! { bars, commands => Serde(commands) })
}

/// The extension of `name` turns escaping on.
fn fill(name: &str, template: &str, suite: &Suite, results: &[CaseResult], page: Value) -> Result<String> {
    let errors = results.iter().filter(|result| result.has(FailureKind::BadInput)).count();
    let failures = results.iter().filter(|result| !result.failures.is_empty()).count() - errors;
    let seconds: f64 = results.iter().map(|result| result.seconds).sum();
    let values = context! { suite => suite.name.as_str(), results => Serde(results), failures, errors, seconds, page };
    let filled = Environment::new().render_named_str(name, template, values);
    filled.map_err(|cause| Error::new(format!("cannot write {name}: {cause}")))
}

/// The type of its first failure, `blessed` if it has been stored, or else `passed`.
fn status(result: &CaseResult, is_stored: bool) -> serde_json::Value {
    match result.failures.first() {
        Some(failure) => json!(failure.kind),
        None => json!(if is_stored { "blessed" } else { "passed" }),
    }
}

/// `is_stored` says whether a blessing has stored the cases.
pub fn json(suite: &Suite, results: &[CaseResult], is_stored: bool) -> serde_json::Value {
    let case = |result: &CaseResult| {
        let CaseResult { name, subject, error, blessed_error, max_error, worse, changes, failures, warnings, .. } =
            result;
        let failures = failures.iter().map(|it| json!({"type": it.kind, "message": it.message})).collect::<Vec<_>>();
        json!({
            "name": name, "status": status(result, is_stored), "subject": subject, "error": error,
            "blessed_error": blessed_error, "max_error": max_error, "worse": worse, "changes": changes,
            "failures": failures, "warnings": warnings, "seconds": result.seconds,
        })
    };
    let failed = results.iter().filter(|result| !result.failures.is_empty()).count();
    json!({"suite": suite.name, "failed": failed, "cases": results.iter().map(case).collect::<Vec<_>>()})
}

/// A summary for a pull request. Failed cases come first, and the others are folded away.
pub fn markdown(suite: &Suite, results: &[CaseResult], is_stored: bool) -> String {
    let number = |value: Option<f64>| value.map(|value| format!("{value:.4}")).unwrap_or_default();
    let row = |result: &&CaseResult| {
        let messages = result.failures.iter().map(|failure| &failure.message).chain(&result.accepted);
        let details = Vec::from_iter(messages.chain(&result.change_summary()).map(|line| escape(line))).join("<br>");
        let (name, status) = (escape(&result.name), status(result, is_stored));
        let (status, was, now) =
            (status.as_str().unwrap_or_default(), number(result.blessed_error), number(result.error));
        format!("| {name} | {status} | {was} | {now} | {details} |\n")
    };
    let table = |results: &[&CaseResult]| {
        let head = "| case | status | blessed error | error | details |\n| --- | --- | ---: | ---: | --- |\n";
        head.to_owned() + &results.iter().map(row).collect::<String>()
    };
    let (quiet, loud): (Vec<_>, Vec<_>) =
        results.iter().partition(|it| it.failures.is_empty() && it.accepted.is_empty());
    let failed = results.iter().filter(|result| !result.failures.is_empty()).count();
    let (outcome, total) = (if is_stored { "blessed" } else { "passed" }, results.len());
    let headline = if failed > 0 { format!("{failed} of {total} failed") } else { format!("{total} {outcome}") };
    let mut text = format!("### Shadows in {}: {headline}\n\n", escape(&suite.name));
    if !loud.is_empty() {
        text += &(table(&loud) + "\n");
    }
    if !quiet.is_empty() {
        text += &format!("<details><summary>{} {outcome}</summary>\n\n{}\n</details>\n", quiet.len(), table(&quiet));
    }
    text
}

/// CommonMark lets a backslash escape any ASCII punctuation. Those that start nothing in a table's cell are left.
fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        _ if c.is_control() => " ".to_owned(),
        _ if c.is_ascii_punctuation() && !".,;()-=/'\"%+".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}
