//! `shadowref render`: one image of a scene, by the reference or by a real-time method.

use super::console::Console;
use super::flags::{self, DisplayFlags, RenderFlags, parse_time};
use super::shot_flags::{Frames, TIME, ViewFlags, numbered};
use super::{Outcome, outputs};
use crate::error::{Error, Result};
use crate::images::{self, DisplayTransform};
use crate::raster::GBufferPass;
use crate::render::provenance::Provenance;
use crate::render::{self, Ending, Method, ReferenceRender, ReferenceSpec, RenderJob, SavedRender, Shard, is_exr};
use crate::scene::{Pass, Scene};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

/// Render one image of a scene, by the reference or by a real-time method
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shadowref render window.toml -o window.png
  shadowref render window.toml -o truth.exr --pass shadow --noise 0.005
  shadowref render level.toml -o walk-###.png --camera arcade --frames 0:2:49
  shadowref render tree.glb -o fake.png --method alpha-test:cutoff=0.3")]
pub struct RenderArgs {
    /// A scene (.toml) or a model (glTF, FBX, USD, OBJ, PLY, OpenVDB)
    scene: PathBuf,
    /// The image to write: .exr, .png, .jpg or .hdr
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: PathBuf,
    /// NAME[:key=value,…]; `shadowref methods` lists them
    #[arg(short, long, default_value = "reference")]
    method: Method,
    /// `beauty` is all light; `shadow` is the fraction of the lights' irradiance that arrives; `position`, `normal` and `albedo` are the G-buffer
    #[arg(long, default_value = "beauty")]
    pass: PassArg,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    flags: RenderFlags,
    /// Render COUNT evenly spaced times, both ends included. Files are numbered from 1, in place of any `#` in the name
    #[arg(long, help_heading = TIME, value_name = "START:END:COUNT", allow_hyphen_values = true, conflicts_with = "at")]
    frames: Option<Frames>,
    #[command(flatten)]
    display: DisplayFlags,
    /// Resume from the output's checkpoint, or add samples to a finished EXR
    #[arg(long, help_heading = LONG)]
    resume: bool,
    /// How often to save a checkpoint beside the output
    #[arg(long, help_heading = LONG, value_name = "TIME", default_value = "30s", value_parser = parse_time)]
    checkpoint: Duration,
    /// Render only part I of N, counted from 1, for `shadowref merge`
    #[arg(long, help_heading = LONG, value_name = "I/N", conflicts_with_all = ["noise", "time"])]
    shard: Option<Shard>,
}

#[derive(Clone, Copy)]
enum PassArg {
    Lit(Pass),
    GBuffer(GBufferPass),
}

impl FromStr for PassArg {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plane = GBufferPass::ALL.into_iter().find(|pass| text.eq_ignore_ascii_case(pass.name()));
        let known = ["beauty", "shadow"].into_iter().chain(GBufferPass::ALL.map(GBufferPass::name));
        (plane.map(Self::GBuffer).or(text.parse().ok().map(Self::Lit)))
            .ok_or_else(|| Error::unknown("pass", text, known))
    }
}

const LONG: &str = "Long renders";

pub fn run(args: RenderArgs, console: &Console) -> Result<Outcome> {
    if args.shard.is_some() && !matches!(args.method, Method::Reference(_)) {
        return Err(Error::new(format!("only the reference is rendered in shards, not `{}`", args.method))
            .with_fix("leave out --shard: a real-time method takes seconds"));
    }
    if matches!(args.pass, PassArg::GBuffer(_)) && (args.shard.is_some() || args.resume) {
        return Err(Error::new("a G-buffer takes one ray a pixel").with_fix("leave out --shard and --resume"));
    }
    if args.shard.is_some() && !is_exr(&args.output) {
        return Err(Error::new("a shard must be an EXR").with_fix("end the name with .exr").in_file(&args.output));
    }
    let times = args.flags.pose.times(args.frames);
    let output = |frame: usize| args.frames.map_or_else(|| args.output.clone(), |_| numbered(&args.output, frame + 1));
    let outputs: Vec<_> = (0..times.len().max(1)).map(output).collect();
    outputs.iter().try_for_each(|output| images::check_writable(output))?;
    let loaded = args.flags.load(&args.scene, args.frames, console)?;
    outputs.iter().try_for_each(|output| outputs::refuse_overwrite(output, &loaded.description().sources))?;
    args.method.notes().iter().for_each(|note| console.note(note));
    for (frame, output) in outputs.iter().enumerate() {
        let shot = args.view.shot(times.get(frame).copied());
        let scene = if frame == 0 { flags::in_shot(&loaded, &shot, console)? } else { loaded.in_shot(&shot)? };
        let outcome = match (args.pass, &args.method) {
            (PassArg::GBuffer(pass), _) => gbuffer((&scene, output), pass, console)?,
            (PassArg::Lit(pass), Method::Reference(spec)) => reference(&args, (&scene, output), (spec, pass), console)?,
            (PassArg::Lit(pass), method) => real_time(&args, (&scene, output), (method, pass), console)?,
        };
        if matches!(outcome, Outcome::Interrupted) {
            return Ok(outcome);
        }
    }
    Ok(Outcome::Passed)
}

fn reference(
    args: &RenderArgs,
    (scene, output): (&Scene, &Path),
    (spec, pass): (&ReferenceSpec, Pass),
    console: &Console,
) -> Result<Outcome> {
    let job = RenderJob {
        scene,
        spec,
        pass,
        seed: args.flags.seed,
        budget: args.flags.budget(),
        shard: args.shard,
        output,
        display: args.display.resolve(pass, scene.camera().exposure),
        checkpoint_interval: args.checkpoint,
    };
    let stored = job.resume_point().filter(|_| args.resume).and_then(|path| SavedRender::read(&path).ok());
    let earlier = stored.and_then(|saved| saved.provenance.fingerprint.earlier_reading(scene));
    let job = RenderJob { scene: earlier.as_ref().unwrap_or(scene), ..job };
    earlier.iter().for_each(|_| console.warn(format_args!("{}: {}", output.display(), render::EARLIER_READING)));
    let start = if args.resume { resumed(&job, console)? } else { job.fresh()? };
    if !args.resume && job.checkpoint().is_file() {
        console.warn(format_args!("{} will be replaced; --resume goes on from it", job.checkpoint().display()));
    }
    if !start.partial_fits() {
        console.warn("at this size a checkpoint would be too large to read, so none is kept");
    }
    console.catch_interrupts();
    let (reference, ending) = job.finish(start, console, &|warning| console.warn(warning))?;
    if args.shard.is_some() && reference.spp == 0 && ending == Ending::Finished {
        console.warn("this shard is empty, since there are more shards than batches; more --spp makes more batches");
    }
    announce(output, &reference, console);
    if ending == Ending::Cancelled {
        console.warn("interrupted: repeat the command with --resume to go on");
        return Ok(Outcome::Interrupted);
    }
    Ok(Outcome::Passed)
}

fn resumed(job: &RenderJob, console: &Console) -> Result<SavedRender> {
    let Some(path) = job.resume_point() else {
        console.note("there is no checkpoint or EXR to resume, so the render starts from the beginning");
        return job.fresh();
    };
    let saved = job.resume(&path)?;
    console.note(format_args!("resuming from the {} spp in {}", saved.run.spp(), path.display()));
    Ok(saved)
}

fn real_time(
    args: &RenderArgs,
    (scene, output): (&Scene, &Path),
    (spec, pass): (&Method, Pass),
    console: &Console,
) -> Result<Outcome> {
    let RenderFlags { spp, seed, .. } = args.flags;
    if args.flags.budget().is_open_ended() || args.resume {
        console.warn("--noise, --time and --resume apply only to the reference");
    }
    let render::RealTimeRender { image, warnings, spp, .. } = render::real_time(scene, spec, pass, spp, seed, console)?;
    warnings.iter().for_each(|warning| console.warn(warning));
    if is_exr(output) {
        Provenance::new(scene, spec.to_string(), pass, seed).stamp(&image, spp).write(output)?;
    } else {
        images::write(output, &image, &args.display.resolve(pass, scene.camera().exposure))?;
    }
    let path = output.display();
    console.print(format_args!("{path}: {}x{}, {spec}", image.width, image.height));
    Ok(Outcome::Passed)
}

fn gbuffer((scene, output): (&Scene, &Path), pass: GBufferPass, console: &Console) -> Result<Outcome> {
    let mut image = pass.render(scene);
    if !is_exr(output)
        && let Some(range) = pass.remap(&mut image)
    {
        console.note(format_args!("its codes run from {:.3} to {:.3}; an EXR holds the values", range.min, range.max));
    }
    images::write(output, &image, &DisplayTransform::default())?;
    console.print(format_args!("{}: {}x{}, {}", output.display(), image.width, image.height, pass.name()));
    Ok(Outcome::Passed)
}

/// Prints the warnings of a reference that was written to `path`, and a line about it.
pub fn announce(path: &Path, ReferenceRender { image, spp, noise, warnings, .. }: &ReferenceRender, console: &Console) {
    warnings.iter().for_each(|warning| console.warn(warning));
    let noise = noise.map(|noise| format!(", noise {noise:.4}")).unwrap_or_default();
    console.print(format_args!("{}: {}x{}, {spp} spp{noise}", path.display(), image.width, image.height));
}
