//! `shadowref export`: a scene as a GLB, for the user's own engine.

use super::Outcome;
use super::console::Console;
use super::shot_flags::{PoseFlags, ViewFlags};
use super::{flags, outputs};
use crate::error::{Error, Result};
use crate::{export, files};
use std::path::PathBuf;

/// Write a scene as a GLB, with its materials, lights and camera, to load in your own engine
#[derive(clap::Args)]
#[command(after_help = "Example:
  shadowref export window.toml -o window.glb")]
pub struct ExportArgs {
    /// A scene (.toml) or a bare model (glTF, FBX, USD, OBJ, PLY, OpenVDB), which is auto-framed as in `compare`
    scene: PathBuf,
    /// The .glb file to write
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: PathBuf,
    /// Image size in pixels, in place of the camera's; it sets the camera's aspect ratio
    #[arg(long, value_name = "WxH", value_parser = flags::parse_size)]
    size: Option<[usize; 2]>,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    pose: PoseFlags,
}

pub fn run(args: ExportArgs, console: &Console) -> Result<Outcome> {
    if files::extension(&args.output) != "glb" {
        return Err(Error::new("only GLB can be exported").with_fix("end the name in .glb").in_file(&args.output));
    }
    files::check_writable(&args.output)?;
    let loaded = flags::load(&args.scene, args.size, args.pose.playback(None)?, console)?;
    let scene = flags::in_shot(&loaded, &args.view.shot(args.pose.at), console)?;
    outputs::refuse_overwrite(&args.output, &scene.description().sources)?;
    export::write(&scene, &args.output)?.iter().for_each(|loss| console.warn(loss));
    let [width, height] = scene.camera().size;
    console.print(format_args!("wrote {}; capture it at {width}x{height}", args.output.display()));
    Ok(Outcome::Passed)
}
