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
pub struct SchemaArgs {
    /// Which file's schema
    format: SchemaKind,
}

#[derive(Clone, clap::ValueEnum)]
enum SchemaKind {
    Scene,
    Suite,
}

pub fn run(args: SchemaArgs, console: &Console) -> Result<Outcome> {
    console.print_json(&match args.format {
        SchemaKind::Scene => import::schema(),
        SchemaKind::Suite => import::toml_schema::<SuiteFile>(),
    });
    Ok(Outcome::Passed)
}
