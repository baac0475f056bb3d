//! `shadowref maps`.

use super::Outcome;
use super::console::Console;
use super::flags::{self, RenderFlags};
use super::shot_flags::ViewFlags;
use crate::error::Result;
use crate::images::{self, DisplayTransform};
use crate::raster::{self, DebugViews, GBuffer, MethodSpec};
use std::path::PathBuf;

/// Draw a method's shadow maps as images, as a frame debugger shows them
#[derive(clap::Args)]
#[command(mut_arg("noise", |noise| noise.hide(true)), mut_arg("time", |time| time.hide(true)))]
#[command(mut_arg("spp", |spp| spp.help("Sub-pixel samples of the view that the maps are fitted to")))]
#[command(after_help = "Example:\n  shadowref maps window.toml --method colored:cascades=4 --out maps")]
pub struct MapsArgs {
    /// A scene (.toml) or a model (glTF, FBX, USD, OBJ, PLY, OpenVDB)
    scene: PathBuf,
    /// The method or preset whose maps are drawn; see `shadowref methods`
    #[arg(short, long, value_name = "METHOD", default_value = "colored")]
    method: MethodSpec,
    /// The folder for the images
    #[arg(short, long, alias = "output", value_name = "DIR", default_value = "maps")]
    out: PathBuf,
    /// The images' format; an EXR holds the stored values exactly
    #[arg(long, default_value = "png", value_parser = ["png", "exr"], ignore_case = true)]
    format: String,
    /// Print the files, each map's projection, and the method's cost, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    flags: RenderFlags,
}

pub fn run(args: MapsArgs, console: &Console) -> Result<Outcome> {
    let path_of = |name: &str| args.out.join(name).with_extension(&args.format);
    let loaded = args.flags.load(&args.scene, None, console)?;
    let scene = flags::in_shot(&loaded, &args.view.shot(args.flags.pose.at), console)?;
    images::check_writable(&path_of("light1-view"))?;
    let gbuffer = GBuffer::new(&scene, args.flags.spp.unwrap_or(GBuffer::DEFAULT_SPP), args.flags.seed);
    let mut files = Vec::new();
    let DebugViews { maps, output } =
        raster::debug_views(&scene, &args.method, &gbuffer, args.flags.seed, &mut |name, image| {
            files.push(path_of(name).display().to_string());
            images::write(&path_of(name), &image, &DisplayTransform::default())
        })?;
    output.warnings.iter().for_each(|warning| console.warn(warning));
    if maps.is_empty() {
        console.warn("no shadow-casting light reaches anything in view, so there are no maps");
    }
    if args.json {
        console.print_json(&serde_json::json!({ "files": files, "maps": maps, "cost": output.cost }));
    } else {
        files.iter().for_each(|file| console.print(file));
    }
    Ok(Outcome::Passed)
}
