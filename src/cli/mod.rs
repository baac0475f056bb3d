//! The command line: flags, progress, printing and the exit status.

mod candidates;
mod check;
mod compare;
mod completions;
mod console;
mod diff;
mod engines;
mod eval_flags;
mod export;
mod figure;
mod figure_order;
mod flags;
pub(crate) mod hosted;
mod info;
mod loops;
mod maps;
mod merge;
mod methods;
mod new;
mod new_suite;
mod outcome;
mod outputs;
mod preview;
mod refresh;
mod render;
mod scene_shot_flags;
mod schema;
mod shot_flags;
mod tev;
mod tune;
mod variants;
mod varyings;

pub use crate::allocation::Allocator;
pub(crate) use candidates::MethodList;
pub use console::Transcript;

use crate::error::Result;
use crate::simd::Backend;
use clap::{CommandFactory, Parser, Subcommand};
use console::Console;
use outcome::Outcome;
use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::LazyLock;

/// Renders the true coloured soft shadow of glass, leaves and smoke, and scores real-time shadow methods against it.
#[derive(Parser)]
#[command(name = "shadowref", version = version(), max_term_width = 120, after_help = FIRST_STEPS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print only results and errors: no progress, notes or warnings
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
}

const FIRST_STEPS: &str = "Examples:
  shadowref new window                   write an example scene
  shadowref compare window.toml --open   score the real-time methods on it
  shadowref compare tree.glb             or on a model of your own

Exit status: 0 is fine, 1 is a failed threshold or check, 2 is bad input or usage, 130 is Ctrl-C.";

fn version() -> &'static str {
    static VERSION: LazyLock<String> =
        LazyLock::new(|| format!("{} ({})", env!("CARGO_PKG_VERSION"), Backend::current().name()));
    &VERSION
}

#[derive(Subcommand)]
enum Command {
    Compare(compare::CompareArgs),
    Tune(tune::TuneArgs),
    Render(render::RenderArgs),
    Preview(preview::PreviewArgs),
    Export(export::ExportArgs),
    Merge(merge::MergeArgs),
    Diff(diff::DiffArgs),
    Figure(Box<figure::FigureArgs>),
    Methods(methods::MethodsArgs),
    Engines(engines::EnginesArgs),
    Maps(maps::MapsArgs),
    Check(check::CheckArgs),
    Info(info::InfoArgs),
    New(new::NewArgs),
    Schema(schema::SchemaArgs),
    Completions(completions::CompletionsArgs),
    Varyings(varyings::VaryingsArgs),
    Variants(variants::VariantsArgs),
}

fn run(command: Command, console: &Console) -> Result<Outcome> {
    match command {
        Command::Compare(args) => compare::run(args, console),
        Command::Tune(args) => tune::run(args, console),
        Command::Render(args) => render::run(args, console),
        Command::Preview(args) => preview::run(args, console),
        Command::Export(args) => export::run(args, console),
        Command::Merge(args) => merge::run(args, console),
        Command::Figure(args) => figure::run(*args, console),
        Command::Diff(args) => diff::run(args, console),
        Command::Methods(args) => methods::run(args, console),
        Command::Engines(args) => engines::run(args, console),
        Command::Maps(args) => maps::run(args, console),
        Command::Check(args) => check::run(args, console),
        Command::Info(args) => info::run(args, console),
        Command::New(args) => new::run(args, console),
        Command::Schema(args) => schema::run(args, console),
        Command::Completions(args) => completions::run(args, Cli::command(), console),
        Command::Varyings(args) => varyings::run(args, console),
        Command::Variants(args) => variants::run(args, console),
    }
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    status_of(std::env::args_os().collect()).into()
}

/// Runs the command in `arguments`, which begin with the program's name: 0 is fine, 1 a failed check, 2 bad input.
pub fn status_of(arguments: Vec<OsString>) -> u8 {
    crate::allocation::release_large_buffers();
    Allocator::exit_when_exhausted();
    let cli = Cli::parse_from(arguments);
    let console = Console::new(cli.quiet);
    console.handle_interrupts();
    match Backend::requested()
        .and_then(|_| run(cli.command, &console))
        .and_then(|outcome| console.check_printed().map(|()| outcome))
    {
        Ok(Outcome::Passed) => 0,
        Ok(Outcome::Failed) => 1,
        Ok(Outcome::Interrupted) => console::INTERRUPTED,
        Err(error) => {
            console.error(&error);
            2
        }
    }
}
