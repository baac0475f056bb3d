//! `shadowref render`: one image of a scene, by the reference or by a real-time method.

use super::console::Console;
use super::flags::{self, DisplayFlags, RenderFlags, parse_time};
use super::loops::{LoopFlags, LoopWriter};
use super::refresh::{RefreshFlags, Viewers};
use super::shot_flags::{Frames, TIME, ViewFlags, numbered};
use super::{Outcome, outputs};
use crate::error::{Error, Result};
use crate::images::{self, Bitmap, DisplayTransform, Image, LoopFormat};
use crate::raster::GBufferPass;
use crate::render::provenance::Provenance;
use crate::render::{
    self, Ending, Method, ReferenceRender, ReferenceSpec, Refresh, RenderJob, SavedRender, Shard, is_exr,
};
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
  shadowref render level.toml -o level.exr --time 10m --aovs --tev
  shadowref render tree.glb -o fake.png --method alpha-test:cutoff=0.3")]
pub struct RenderArgs {
    /// A scene (.toml) or a model (glTF, FBX, USD, OBJ, PLY, OpenVDB)
    scene: PathBuf,
    /// The image to write: .exr, .png, .jpg or .hdr; or a loop of --frames: .gif or .apng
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
    loop_flags: LoopFlags,
    #[command(flatten)]
    display: DisplayFlags,
    /// Add albedo and normal layers to the reference's beauty EXR, for a denoiser
    #[arg(long)]
    aovs: bool,
    #[command(flatten)]
    refresh_flags: RefreshFlags,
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
    args.check()?;
    let mut looped = args.loop_flags.writer(std::slice::from_ref(&args.output), args.frames)?;
    let times = args.flags.pose.times(args.frames);
    let is_numbered = args.frames.is_some() && looped.is_none();
    let output = |frame: usize| if is_numbered { numbered(&args.output, frame + 1) } else { args.output.clone() };
    let outputs: Vec<_> = (0..times.len().max(1)).map(output).collect();
    outputs.iter().filter(|_| looped.is_none()).try_for_each(|output| images::check_writable(output))?;
    let loaded = args.flags.load(&args.scene, args.frames, console)?;
    let converges = matches!((&args.method, args.pass), (Method::Reference(_), PassArg::Lit(_)));
    let progress_image = args.refresh_flags.progress_image(&args.output).filter(|_| converges && args.shard.is_none());
    let mut written = outputs.iter().chain(&progress_image);
    written.try_for_each(|output| outputs::refuse_overwrite(output, &loaded.description().sources))?;
    args.method.notes().iter().for_each(|note| console.note(note));
    let viewers = args.refresh_flags.viewers(progress_image, &args.output, console);
    for (frame, output) in outputs.iter().enumerate() {
        let shot = args.view.shot(times.get(frame).copied());
        let scene = if frame == 0 { flags::in_shot(&loaded, &shot, console)? } else { loaded.in_shot(&shot)? };
        let frame = Frame { args: &args, scene: &scene, output, viewers: &viewers, console };
        if let Some(looped) = &mut looped {
            looped.check_size(scene.camera().size)?;
            looped.add(frame.bitmap()?)?;
        } else if matches!(frame.write()?, Outcome::Interrupted) {
            return Ok(Outcome::Interrupted);
        }
    }
    if looped.map(LoopWriter::write).transpose()?.is_some() {
        console.print(format_args!("{}: {} frames", args.output.display(), outputs.len()));
    }
    Ok(Outcome::Passed)
}

impl RenderArgs {
    /// Refuses flags that do not go together.
    fn check(&self) -> Result<()> {
        if self.shard.is_some() && !matches!(self.method, Method::Reference(_)) {
            return Err(Error::new(format!("only the reference is rendered in shards, not `{}`", self.method))
                .with_fix("leave out --shard: a real-time method takes seconds"));
        }
        if matches!(self.pass, PassArg::GBuffer(_)) && (self.shard.is_some() || self.resume) {
            return Err(Error::new("a G-buffer takes one ray a pixel").with_fix("leave out --shard and --resume"));
        }
        if matches!(self.pass, PassArg::GBuffer(_)) && !matches!(self.method, Method::Reference(_)) {
            return Err(Error::new("a G-buffer is the same for every method").with_fix("leave out --method"));
        }
        if self.shard.is_some() && !is_exr(&self.output) {
            return Err(Error::new("a shard must be an EXR").with_fix("end the name with .exr").in_file(&self.output));
        }
        if self.resume && LoopFormat::of(&self.output).is_some() {
            return Err(Error::new("a loop cannot be resumed").with_fix("leave out --resume").in_file(&self.output));
        }
        let is_beauty = matches!((&self.method, self.pass), (Method::Reference(_), PassArg::Lit(Pass::Beauty)));
        if self.aovs && !(is_beauty && is_exr(&self.output)) {
            return Err(Error::new("--aovs adds layers to an EXR of the reference's beauty pass")
                .with_fix("end the name with .exr, and leave out --pass and --method"));
        }
        Ok(())
    }
}

/// One image to render.
#[derive(Clone, Copy)]
struct Frame<'a> {
    args: &'a RenderArgs,
    scene: &'a Scene,
    output: &'a Path,
    viewers: &'a Viewers<'a>,
    console: &'a Console,
}

impl Frame<'_> {
    fn display(&self) -> DisplayTransform {
        match self.args.pass {
            PassArg::Lit(pass) => self.args.display.resolve(pass, self.scene.camera().exposure),
            PassArg::GBuffer(_) => DisplayTransform::default(),
        }
    }

    /// Renders it to its own file.
    fn write(self) -> Result<Outcome> {
        let Self { args, scene, output, .. } = self;
        let (image, name) = match (args.pass, &args.method) {
            (PassArg::Lit(pass), Method::Reference(spec)) => return reference(self, spec, pass),
            (PassArg::Lit(pass), method) => {
                let render::RealTimeRender { image, spp, .. } = real_time(self, pass)?;
                if is_exr(output) {
                    Provenance::new(scene, method.to_string(), pass, args.flags.seed)
                        .stamp(&image, spp)
                        .write(output)?;
                } else {
                    images::write(output, &image, &self.display())?;
                }
                (image, method.to_string())
            }
            (PassArg::GBuffer(pass), _) => {
                let image = gbuffer(self, pass);
                images::write(output, &image, &self.display())?;
                (image, pass.name().to_owned())
            }
        };
        self.console.print(format_args!("{}: {}x{}, {name}", output.display(), image.width, image.height));
        self.viewers.show_finished(image.into());
        Ok(Outcome::Passed)
    }

    /// Renders it for a loop, which keeps no checkpoints. The progress image shows the latest frame.
    fn bitmap(self) -> Result<Bitmap> {
        let Self { args: RenderArgs { flags, pass, method, .. }, scene, console, .. } = self;
        let image = match (*pass, method) {
            (PassArg::Lit(pass), Method::Reference(spec)) => {
                let rendered = render::reference(scene, spec.options(pass, flags.seed), flags.budget(), console)?;
                rendered.warnings.iter().for_each(|warning| console.warn(warning));
                rendered.image
            }
            (PassArg::Lit(pass), _) => real_time(self, pass)?.image.into(),
            (PassArg::GBuffer(pass), _) => gbuffer(self, pass).into(),
        };
        self.viewers.show_unfinished(image.clone(), &self.display());
        Ok(image.to_bitmap(&self.display()))
    }
}

fn reference(frame: Frame, spec: &ReferenceSpec, pass: Pass) -> Result<Outcome> {
    let (Frame { args, scene, output, viewers, console }, display) = (frame, frame.display());
    let refresh =
        Refresh { interval: args.refresh_flags.refresh, show: &|image| viewers.show_unfinished(image, &display) };
    let job = RenderJob {
        scene,
        spec,
        pass,
        seed: args.flags.seed,
        budget: args.flags.budget(),
        shard: args.shard,
        output,
        display,
        checkpoint_interval: args.checkpoint,
        aovs: args.aovs,
        refresh: (!viewers.is_empty()).then_some(refresh),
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
    viewers.show_finished(reference.image);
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

fn real_time(Frame { args, scene, console, .. }: Frame, pass: Pass) -> Result<render::RealTimeRender> {
    if args.flags.budget().is_open_ended() || args.resume {
        console.warn("--noise, --time and --resume apply only to the reference");
    }
    let rendered = render::real_time(scene, &args.method, pass, args.flags.spp, args.flags.seed, console)?;
    rendered.warnings.iter().for_each(|warning| console.warn(warning));
    Ok(rendered)
}

fn gbuffer(Frame { scene, output, console, .. }: Frame, pass: GBufferPass) -> Image {
    let mut image = pass.render(scene);
    if !is_exr(output)
        && let Some(range) = pass.remap(&mut image)
    {
        console.note(format_args!("its codes run from {:.3} to {:.3}; an EXR holds the values", range.min, range.max));
    }
    image
}

/// Prints the warnings of a reference that was written to `path`, and a line about it.
pub fn announce(path: &Path, ReferenceRender { image, spp, noise, warnings, .. }: &ReferenceRender, console: &Console) {
    warnings.iter().for_each(|warning| console.warn(warning));
    let noise = noise.map(|noise| format!(", noise {noise:.4}")).unwrap_or_default();
    console.print(format_args!("{}: {}x{}, {spp} spp{noise}", path.display(), image.width, image.height));
}
