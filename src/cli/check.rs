//! `shadowref check`: the regression gate.

use super::console::Console;
use super::flags::RenderFlags;
use super::{Outcome, outputs};
use crate::error::{Error, ErrorKind, Result};
use crate::files;
use crate::gate::{self, Blessing, Case, CaseOverrides, CaseResult, FailureKind, Gate, Suite};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Check each case of a suite against its reference and its blessed image
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shadowref check shadows/suite.toml --bless          store the references and today's images
  shadowref check shadows/suite.toml --junit out.xml  exit 1 if a case has changed

A suite; `shadowref schema suite` has all its keys:
  format = 1
  [[case]]
  name = 'stained glass'
  scene = 'window.toml'
  method = 'colored'
  max_error = 0.2

The rendering flags replace the settings of every case, so give the same ones when you bless and when you check.")]
pub struct CheckArgs {
    /// A file of [[case]] tables
    #[arg(default_value = "reference_images/suite.toml")]
    suite: PathBuf,
    /// Store each case's reference and current image beside the suite
    #[arg(long)]
    bless: bool,
    /// Run only this case; repeat it for more
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The folder for failures.html, which is written if a case fails
    #[arg(short, long, alias = "output", value_name = "DIR", default_value = "shadowref-out")]
    out: PathBuf,
    /// Open failures.html in a browser if a case fails
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    flags: RenderFlags,
}

pub fn run(args: CheckArgs, console: &Console) -> Result<Outcome> {
    args.flags.start_threads();
    let suite = Suite::read(&args.suite).map_err(|error| match error.kind() {
        ErrorKind::NotFound => error.with_fix("name a suite; `shadowref check --help` shows one"),
        _ => error,
    })?;
    let cases = suite.select(&args.cases)?;
    if let Some(path) = &args.junit {
        files::check_writable(path)?;
        outputs::refuse_overwrite(path, cases.iter().map(|case| &case.scene).chain([&suite.path]))?;
    }
    cases.iter().flat_map(|case| case.notes()).collect::<BTreeSet<_>>().iter().for_each(|note| console.note(note));
    let overrides = CaseOverrides {
        budget: args.flags.budget(),
        size: args.flags.size,
        seed: args.flags.seed,
        at: args.flags.pose.at,
        clip: args.flags.pose.clip.clone(),
    };
    let mut gate = Gate::new(&suite, overrides, console);
    let column = cases.iter().map(|case| case.name.chars().count()).max().unwrap_or(0).min(40);
    let show = |result: &CaseResult| show(result, args.bless, column, console);
    let results: Vec<_> = match cases[..] {
        [] => [CaseResult::of_empty_suite()].into_iter().inspect(show).collect(),
        _ if args.bless => bless(gate, &cases, show, console)?,
        _ => cases.iter().map(|case| gate::check(&mut gate, case)).inspect(show).collect(),
    };
    if let Some(path) = &args.junit {
        files::write(path, gate::junit(&suite.path, &results)?)?;
    }
    conclude(&args, &results, console)
}

fn bless(gate: Gate, cases: &[&Case], show: impl Fn(&CaseResult), console: &Console) -> Result<Vec<CaseResult>> {
    let mut blessing = Blessing::new(gate)?;
    let results = cases.iter().map(|case| {
        let result = blessing.add(case).inspect(&show);
        result.map_err(|error| Error::new(format!("nothing was blessed, because of case `{}`: {error}", case.name)))
    });
    let results = results.collect::<Result<_>>()?;
    // Ctrl-C must not fall between one file and the next.
    console.catch_interrupts();
    blessing.commit().map(|()| results)
}

fn show(result: &CaseResult, blessing: bool, column: usize, console: &Console) {
    let CaseResult { name, error, max_error, failures, warnings, .. } = result;
    warnings.iter().for_each(|warning| console.warn(format_args!("{name}: {warning}")));
    let status = match failures[..] {
        [] if blessing => "bless",
        [] => "ok",
        _ if result.has(FailureKind::BadInput) => "ERROR",
        _ => "FAIL",
    };
    let limit = max_error.map(|most| format!(" (max {most})")).unwrap_or_default();
    let score = error.map(|error| format!("error {error:.4}{limit}")).unwrap_or_default();
    console.print(format!("{status:5}  {name:column$}  {score}").trim_end());
    failures
        .iter()
        .flat_map(|failure| failure.message.lines())
        .for_each(|line| console.print(format_args!("       {line}")));
}

fn conclude(args: &CheckArgs, results: &[CaseResult], console: &Console) -> Result<Outcome> {
    let report = args.out.join("failures.html");
    let failed = results.iter().filter(|result| !result.failures.is_empty()).count();
    if failed == 0 {
        console.print(format_args!("{} {}", results.len(), if args.bless { "blessed" } else { "passed" }));
        // An earlier run's report would mislead. Usually there is none to remove.
        let _ = std::fs::remove_file(report);
        return Ok(Outcome::Passed);
    }
    console.print(format_args!("{} passed, {failed} failed", results.len() - failed));
    leave_report(args, &report, results, console);
    if let Some(failure) = results.iter().flat_map(|result| &result.failures).find(|f| f.kind == FailureKind::BadInput)
    {
        return Err(Error::new(&failure.message));
    }
    if results.iter().any(|result| {
        [FailureKind::NeverBlessed, FailureKind::Stale, FailureKind::Drifted].iter().any(|&k| result.has(k))
    }) {
        console.note("to accept the current images, repeat this command with --bless");
    }
    Ok(Outcome::Failed)
}

/// The exit status reports the cases, so a report that cannot be written is only a warning.
fn leave_report(args: &CheckArgs, path: &Path, results: &[CaseResult], console: &Console) {
    if let Err(error) = gate::failure_report(&args.suite, results).and_then(|page| files::write(path, page)) {
        return console.warn(error);
    }
    console.print(format_args!("report: {}", path.display()));
    if args.open {
        console.open(path);
    }
}
