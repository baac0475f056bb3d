//! `shadowref methods`.

use super::Outcome;
use super::console::Console;
use crate::error::Result;
use crate::raster::RegistryListing;

/// List the real-time methods and engine presets, with their options and defaults
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shadowref methods --json")]
pub struct MethodsArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: MethodsArgs, console: &Console) -> Result<Outcome> {
    let listing = RegistryListing::new();
    if args.json {
        console.print_json(&listing);
    } else {
        console.print(listing);
    }
    Ok(Outcome::Passed)
}
