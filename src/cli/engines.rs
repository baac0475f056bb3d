//! `shadowref engines`: which real engines can be run here.

use super::Outcome;
use super::console::Console;
use crate::error::Result;
use crate::live::{DRIVERS, write_sources};
use crate::parallel;
use serde::Serialize;
use std::path::PathBuf;

/// List the engines that `--method PRESET:live=true` can run, and how to install the others. Nothing is downloaded
#[derive(clap::Args)]
#[command(
    after_help = "Engines are looked for in $SHADOWREF_ENGINES (default ~/.shadowref/engines), in node_modules and on PATH.
CHROMIUM, GODOT, BLENDER and SHADOWREF_BEVY name their programs.

For any other engine, set SHADOWREF_ENGINE_NAME to a command, and give --method NAME:live=true. In the command, {job} is a
JSON file with the GLB, the view, the lights and where to write. The drivers that --write saves are examples.

Example:
  shadowref engines
  shadowref compare window.toml --method godot --method godot:live=true"
)]
pub struct EnginesArgs {
    /// Save each driver's source in a folder of its own under DIR
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct EngineStatus {
    preset: &'static str,
    found: bool,
    version: Option<String>,
    checked_version: &'static str,
    program: Option<String>,
    /// Why it cannot be run, and how to install it.
    problem: Option<String>,
    install: Option<String>,
}

pub fn run(args: EnginesArgs, console: &Console) -> Result<Outcome> {
    if let Some(folder) = &args.write {
        DRIVERS.iter().try_for_each(|driver| write_sources(driver, &folder.join(driver.preset)))?;
        console.print(format_args!("wrote {} drivers to {}", DRIVERS.len(), folder.display()));
        return Ok(Outcome::Passed);
    }
    let statuses = parallel::map(&DRIVERS, |driver| {
        let found = driver.find().and_then(|found| Ok((driver.version(&found)?, found.program.display().to_string())));
        let (version, program) = found.as_ref().ok().cloned().unzip();
        let (problem, install) = found.as_ref().err().map(|error| error.message_and_fix()).unzip();
        let (preset, checked_version) = (driver.preset, driver.checked);
        EngineStatus {
            preset,
            found: found.is_ok(),
            version,
            checked_version,
            program,
            problem,
            install: install.flatten(),
        }
    });
    if args.json {
        console.print_json(&serde_json::json!({"format": 1, "engines": statuses}));
        return Ok(Outcome::Passed);
    }
    for EngineStatus { preset, version, program, problem, install, .. } in statuses {
        let (version, place) = (version.unwrap_or("missing".into()), program.or(problem).unwrap_or_default());
        console.print(format_args!("{preset:<16}{version:<10}{place}"));
        install.iter().for_each(|install| console.print(format_args!("{:<26}{install}", "")));
    }
    Ok(Outcome::Passed)
}
