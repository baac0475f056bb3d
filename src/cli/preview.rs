//! `shadowref preview`: a quick look at a view, or a contact sheet of several.

use super::console::Console;
use super::flags::{DisplayFlags, RenderFlags};
use super::shot_flags::{Frames, TIME};
use super::{Outcome, outputs};
use crate::camera::Camera;
use crate::compare::{self, View};
use crate::error::{Error, Result};
use crate::figure::{self, PageFormat, Thumbnail};
use crate::render::{self, Budget};
use crate::scene::{CameraPose, Pass, SunDirection, ViewOverride};
use crate::{files, import, limits};
use clap::value_parser;
use std::path::PathBuf;
use std::time::Duration;

const DEFAULT_TIME: Duration = Duration::from_secs(1);
/// A simple scene need not take all its time.
const DEFAULT_SPP: u32 = 64;

/// Show a view in about a second, or make a contact sheet of several
#[derive(clap::Args)]
#[command(
    mut_arg("noise", |noise| noise.hide(true)),
    mut_arg("spp", |spp| spp.help("Samples per pixel; with --time, the most to take")),
    mut_arg("time", |time| time.help("The time for each view [default: 1s]")),
    mut_arg("size", |size| size.help("The size of each view [default: the camera's, scaled down to fit the time, to 480x270 at most]")),
)]
#[command(after_help = "Examples:
  shadowref preview window.toml
  shadowref preview level.toml --camera all -o views.png
  shadowref preview level.toml --camera walk --frames 0:8:9 -o walk.pdf")]
pub struct PreviewArgs {
    /// A scene (.toml) or a model (glTF, FBX, USD, OBJ, PLY, OpenVDB)
    scene: PathBuf,
    /// The picture to write: .png, .svg or .pdf
    #[arg(short, long, alias = "out", value_name = "FILE", default_value = "preview.png")]
    output: PathBuf,
    /// A view's name, `all` of those, `scene`, `turn:DEGREES` or X,Y,Z:X,Y,Z[:FOV] (position, target); may be repeated
    #[arg(long, allow_hyphen_values = true)]
    camera: Vec<ViewOverride<CameraPose>>,
    /// `scene`, `turn:DEGREES` or X,Y,Z (the direction of its light); may be repeated
    #[arg(long, allow_hyphen_values = true)]
    sun: Vec<ViewOverride<SunDirection>>,
    /// Views side by side [default: a square grid]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=8))]
    columns: Option<u8>,
    #[command(flatten)]
    display: DisplayFlags,
    #[command(flatten)]
    flags: RenderFlags,
    /// Show COUNT evenly spaced times, in seconds, both ends included
    #[arg(long, help_heading = TIME, value_name = "START:END:COUNT", allow_hyphen_values = true, conflicts_with = "at")]
    frames: Option<Frames>,
}

pub fn run(args: PreviewArgs, console: &Console) -> Result<Outcome> {
    let PreviewArgs { output, flags, .. } = &args;
    let format = PageFormat::of(output).ok_or_else(|| {
        let error = Error::new("its extension names no format of a preview");
        error.with_fix("end the name with .png, .svg or .pdf").in_file(output)
    })?;
    if flags.noise.is_some() {
        return Err(Error::new("a preview has no noise target").with_fix("give --time or --spp"));
    }
    files::check_writable(output)?;
    let loaded = flags.load(&args.scene, args.frames, console)?;
    outputs::refuse_overwrite(output, &loaded.description().sources)?;
    let views = compare::views(&loaded, &args.camera, &args.sun, &flags.pose.times(args.frames))?;
    limits::check(views.len(), limits::VIEWS, "pictures on one sheet")?;
    let first = &views[0].scene;
    let warnings = if views.len() > 1 { import::scene_warnings(&loaded) } else { import::warnings(first) };
    warnings.iter().for_each(|warning| console.warn(warning));

    let default = Budget { time: Some(DEFAULT_TIME), ..Budget::spp(DEFAULT_SPP) };
    let budget = Some(flags.budget()).filter(|given| *given != Budget::default()).unwrap_or(default);
    let fitted = || render::preview_size(&Vec::from_iter(views.iter().map(|view| &view.scene)), budget.time);
    let size @ [width, height] = flags.size.map_or_else(fitted, Ok)?;
    limits::check(views.len() * width * height, limits::IMAGE_PIXELS, "pixels on one sheet")?;
    let thumbnail = |View { name, scene, .. }: View| {
        let scene = scene.with_camera(Camera { size, ..*scene.camera() });
        let image = render::preview(&scene, budget, flags.seed, console)?;
        Ok(Thumbnail { name, image, display: args.display.resolve(Pass::Beauty, scene.camera().exposure) })
    };
    let thumbnails = views.into_iter().map(thumbnail).collect::<Result<Vec<_>>>()?;
    let bytes = match (&thumbnails[..], format) {
        ([only], PageFormat::Png) => only.image.to_png(&only.display)?,
        _ => figure::contact_sheet(&thumbnails, args.columns.map(usize::from), format)?,
    };
    files::write(output, bytes)?;
    let count = if thumbnails.len() > 1 { format!("{} views of ", thumbnails.len()) } else { String::new() };
    console.print(format_args!("{}: {count}{width}x{height}", output.display()));
    Ok(Outcome::Passed)
}
