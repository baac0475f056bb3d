//! `shadowref merge`: the shards of a render, as one image.

use super::Outcome;
use super::console::Console;
use super::flags::DisplayFlags;
use super::outputs::refuse_overwrite;
use super::render::announce;
use crate::error::Result;
use crate::images;
use crate::render::{self, Budget};
use std::path::PathBuf;

/// Join the shards of `render --shard` into the image of one render
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shadowref render window.toml --shard 1/2 -o part1.exr
  shadowref render window.toml --shard 2/2 -o part2.exr
  shadowref merge part1.exr part2.exr -o window.exr")]
pub struct MergeArgs {
    /// Every shard, in any order
    #[arg(required = true, value_name = "PART.exr")]
    parts: Vec<PathBuf>,
    /// The image to write: .exr, .png, .jpg or .hdr
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    display: DisplayFlags,
}

pub fn run(args: MergeArgs, console: &Console) -> Result<Outcome> {
    images::check_writable(&args.output)?;
    refuse_overwrite(&args.output, &args.parts)?;
    let whole = render::merge(&args.parts, console)?;
    let display = args.display.resolve(whole.provenance.pass, whole.provenance.exposure);
    announce(&args.output, &whole.write(&args.output, &display, Budget::default())?, console);
    Ok(Outcome::Passed)
}
