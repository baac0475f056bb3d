//! `shadowref check`: the regression gate.

use super::console::Console;
use super::flags::RenderFlags;
use super::{Outcome, outputs};
use crate::error::{Error, ErrorKind, Result};
use crate::files;
use crate::gate::{self, Blessing, Case, CaseOverrides, CaseResult, FailureKind, Gate, Suite};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Check each case of a suite against its reference and its blessed image
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shadowref check shadows/suite.toml --bless          store the references and today's images
  shadowref check shadows/suite.toml --junit out.xml  exit 1 if a case has changed
  shadowref new shadows/suite.toml --suite level.toml write a suite for a scene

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
    /// Refuse to bless if a case has got worse, overall or in a patch
    #[arg(long, requires = "bless")]
    no_worse: bool,
    /// Bless a case that has got worse, although its suite says `no_worse = true`
    #[arg(long, requires = "bless", conflicts_with = "no_worse")]
    allow_worse: bool,
    /// Run only this case; repeat it for more
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a summary for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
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
    for path in args.junit.iter().chain(&args.markdown) {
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
    let output = Output { args: &args, console };
    let show = |result: &CaseResult| output.show(result, column);
    let results: Vec<_> = match cases[..] {
        [] => [CaseResult::of_empty_suite()].into_iter().inspect(show).collect(),
        _ if args.bless => bless(gate, &cases, show, &output)?,
        _ => cases.iter().map(|case| gate::check(&mut gate, case)).inspect(show).collect(),
    };
    let is_stored = args.bless && results.iter().all(|result| result.failures.is_empty());
    if let Some(path) = &args.junit {
        files::write(path, gate::junit(&suite, &results)?)?;
    }
    if let Some(path) = &args.markdown {
        files::write(path, gate::markdown(&suite, &results, is_stored))?;
    }
    if args.json {
        console.print_json(&gate::json(&suite, &results, is_stored));
    }
    output.conclude(&suite, &cases, &results)
}

/// Stores every case, or none if one fails.
fn bless(gate: Gate, cases: &[&Case], show: impl Fn(&CaseResult), output: &Output) -> Result<Vec<CaseResult>> {
    let mut blessing = Blessing::new(gate)?;
    let results = cases.iter().map(|case| {
        let result = blessing.add(case, output.args.refuses_worse(case)).inspect(&show);
        result.map_err(|error| Error::new(format!("nothing was blessed, because of case `{}`: {error}", case.name)))
    });
    let results: Vec<_> = results.collect::<Result<_>>()?;
    if results.iter().all(|result| result.failures.is_empty()) {
        // Ctrl-C must not fall between one file and the next.
        output.console.catch_interrupts();
        blessing.commit()?;
    }
    Ok(results)
}

impl CheckArgs {
    fn refuses_worse(&self, case: &Case) -> bool {
        (self.no_worse || case.no_worse) && !self.allow_worse
    }

    /// The command that accepts `result`, for a POSIX shell; empty if no blessing would help.
    fn bless_command(&self, case: &Case, result: &CaseResult) -> String {
        use FailureKind::{Damaged, Drifted, NeverBlessed, Stale, Worse};
        if ![Damaged, Drifted, NeverBlessed, Stale, Worse].into_iter().any(|kind| result.has(kind)) {
            return String::new();
        }
        let RenderFlags { spp, noise, time, size, seed, pose, .. } = &self.flags;
        let flags = [
            ("case", Some(case.name.clone())),
            ("spp", spp.map(|spp| spp.to_string())),
            ("noise", noise.map(|noise| noise.to_string())),
            ("time", time.map(|time| time.as_secs_f64().to_string())),
            ("size", size.map(|[width, height]| format!("{width}x{height}"))),
            ("seed", (*seed != 0).then(|| seed.to_string())),
            ("at", pose.at.map(|at| at.to_string())),
            ("clip", pose.clip.clone()),
        ];
        let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let flags = flags.into_iter().filter_map(|(flag, value)| Some(format!(" --{flag}={}", quote(&value?))));
        let allow = if result.worse && case.no_worse { " --allow-worse" } else { "" };
        format!("shadowref check {} --bless{allow}{}", quote(&self.suite.to_string_lossy()), flags.collect::<String>())
    }
}

struct Output<'a> {
    args: &'a CheckArgs,
    console: &'a Console,
}

impl Output<'_> {
    /// Under `--json`, stdout holds nothing else.
    fn print(&self, line: impl Display) {
        if !self.args.json {
            self.console.print(line);
        }
    }

    fn show(&self, result: &CaseResult, column: usize) {
        let CaseResult { name, error, blessed_error, max_error, failures, accepted, warnings, .. } = result;
        warnings.iter().for_each(|warning| self.console.warn(format_args!("{name}: {warning}")));
        let status = match failures[..] {
            [] if self.args.bless => "bless",
            [] => "ok",
            _ if result.has(FailureKind::BadInput) => "ERROR",
            _ => "FAIL",
        };
        let limit = max_error.map(|most| format!(" (max {most})")).unwrap_or_default();
        let was = blessed_error.filter(|_| status != "ok").map(|was| format!(", was {was:.4}")).unwrap_or_default();
        let mark = if result.worse && status != "ok" { "  WORSE" } else { "" };
        let score = error.map(|error| format!("error {error:.4}{limit}{was}{mark}")).unwrap_or_default();
        self.print(format!("{status:5}  {name:column$}  {score}").trim_end());
        let changes = result.change_summary();
        let messages = failures.iter().map(|failure| &failure.message).chain(accepted).chain(&changes);
        messages.flat_map(|message| message.lines()).for_each(|line| self.print(format_args!("       {line}")));
    }

    fn conclude(&self, suite: &Suite, cases: &[&Case], results: &[CaseResult]) -> Result<Outcome> {
        let report = self.args.out.join("failures.html");
        let failed = results.iter().filter(|result| !result.failures.is_empty()).count();
        if failed == 0 {
            self.print(format_args!("{} {}", results.len(), if self.args.bless { "blessed" } else { "passed" }));
            remove_report(&report);
            return Ok(Outcome::Passed);
        }
        let any = |kind| results.iter().any(|result| result.has(kind));
        match self.args.bless && any(FailureKind::Worse) {
            true => self.print(format_args!("nothing was blessed: {failed} of {} got worse", results.len())),
            false => self.print(format_args!("{} passed, {failed} failed", results.len() - failed)),
        }
        let commands: Vec<_> = cases.iter().zip(results).map(|(case, it)| self.args.bless_command(case, it)).collect();
        // The exit status reports the cases, so a report that cannot be written is only a warning.
        match gate::failure_report(suite, results, &commands).and_then(|page| files::write(&report, page)) {
            Ok(()) => {
                self.print(format_args!("report: {}", report.display()));
                if self.args.open {
                    self.console.open(&report);
                }
            }
            Err(error) => self.console.warn(error),
        }
        if let Some(failure) = results.iter().flat_map(|it| &it.failures).find(|it| it.kind == FailureKind::BadInput) {
            return Err(Error::new(&failure.message));
        }
        if self.args.bless && any(FailureKind::Worse) {
            let instead = if self.args.no_worse { " in place of --no-worse" } else { "" };
            self.console.note(format!("to accept the regression, bless with --allow-worse{instead}"));
        } else if any(FailureKind::Worse) {
            self.console.note("a case has got worse: look at the report before you --bless");
        } else if [FailureKind::NeverBlessed, FailureKind::Stale, FailureKind::Drifted].into_iter().any(any) {
            self.console.note("to accept the current images, repeat this command with --bless");
        }
        Ok(Outcome::Failed)
    }
}

/// An earlier run's report would mislead. A file of that name from another program stays.
fn remove_report(path: &Path) {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(512).read_to_end(&mut start));
    if read.is_ok() && files::text_of(&start).contains("<title>Failed cases of ") {
        let _ = std::fs::remove_file(path);
    }
}
