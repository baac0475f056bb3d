//! `shadowref schema`: JSON Schemas, generated from the types that read the files.

use super::Outcome;
use super::console::Console;
use crate::error::Result;
use crate::gate::SuiteFile;
use crate::import;

/// Print the JSON Schema of a file format, with which editors complete and check it
#[derive(clap::Args)]
#[command(after_help = "Example:
  shadowref schema scene > scene.schema.json
Then start a scene with the line `#:schema ./scene.schema.json`.")]
pub struct Args {
    /// Which file's schema
    format: Format,
}

#[derive(Clone, clap::ValueEnum)]
enum Format {
    Scene,
    Suite,
}

pub fn run(args: Args, console: &Console) -> Result<Outcome> {
    console.print_json(&match args.format {
        Format::Scene => import::schema(),
        Format::Suite => import::toml_schema::<SuiteFile>(),
    });
    Ok(Outcome::Passed)
}
