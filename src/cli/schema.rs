//! `shadowref schema`. A test generates the JSON Schemas from the types that read the files, so a build need not.

use super::Outcome;
use super::console::Console;
use crate::error::Result;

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
    let schema = match args.format {
        SchemaKind::Scene => include_str!("schemas/scene.json"),
        SchemaKind::Suite => include_str!("schemas/suite.json"),
    };
    console.print(schema.trim_end());
    Ok(Outcome::Passed)
}

#[cfg(test)]
mod tests {
    use crate::gate::SuiteFile;
    use crate::import;

    #[test]
    fn the_stored_schemas_describe_the_types() {
        for (name, schema) in [("scene", import::schema()), ("suite", import::toml_schema::<SuiteFile>())] {
            let path = format!("{}/src/cli/schemas/{name}.json", env!("CARGO_MANIFEST_DIR"));
            if std::env::var_os("SHADOWREF_BLESS").is_some() {
                std::fs::write(&path, serde_json::to_string_pretty(&schema).unwrap() + "\n").unwrap();
            }
            let stored: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            assert!(stored == *schema.as_value(), "{path} is outdated: run this test with SHADOWREF_BLESS=1");
        }
    }
}
