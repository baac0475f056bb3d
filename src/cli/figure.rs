//! `shadowref figure`: a figure for documentation, and a table of its scores.

use super::candidates::{ImageArg, MethodList, candidates};
use super::console::Console;
use super::eval_flags::{self, EvalFlags, EvalInputs};
use super::figure_order::FlagOrder;
use super::flags::{DisplayFlags, parse_stops};
use super::loops::{LoopFlags, LoopWriter};
use super::scene_shot_flags::SceneShotFlags;
use super::shot_flags::numbered;
use super::{Outcome, outputs};
use crate::compare::{Candidate, Evaluator, ImageLength, Region};
use crate::error::{Error, Result};
use crate::figure::{self, FigureData, FigureFormat, FigureLayout, FigurePart, FigureRequest, ParameterSweep};
use crate::images::{Crop, DisplayTransform, LoopFormat, ToneMap};
use crate::render::Method;
use crate::scene::{Pass, Scene};
use crate::{files, limits};
use clap::value_parser;
use glam::Vec2;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::str::FromStr;

const DEFAULT_METHODS: [&str; 4] = ["opaque", "alpha-test", "transmittance", "colored"];

const CONTENT: &str = "What is shown";
const LAYOUT: &str = "Layout";

/// Lay out the reference and methods as a figure, with insets, error maps, plots and scores
#[derive(clap::Args)]
#[command(mut_arg("camera", |camera| camera.help("A view's name, `turn:DEGREES` or X,Y,Z:X,Y,Z[:FOV] (position, target)")))]
#[command(mut_arg("sun", |sun| sun.help("`turn:DEGREES` or X,Y,Z (the direction of its light)")))]
#[command(mut_arg("rank", |rank| rank.hide(true)), mut_arg("rank_by", |rank| rank.hide(true)), mut_arg("display", |display| display.hide(true)))]
#[command(after_help = "Places are in pixels of the camera's image, or in percent of it, from the top left.

Examples:
  shadowref figure window.toml -o window.png -o window.svg -o scores.md
  shadowref figure smoke.toml -o depth.svg --method fourier --method deep --show shadow,depth
  shadowref figure tree.glb -o sizes.png --method alpha-test --sweep resolution=128,512,2048
  shadowref figure level.toml -o level.pdf --show beauty,scores --scene-size 1600x900 --beauty-tone-map agx")]
pub struct FigureArgs {
    // First, since parsing a field removes its flag from the matches.
    #[command(flatten)]
    order: FlagOrder,
    /// A scene (.toml) or a model (glTF, FBX, USD, OBJ, PLY, OpenVDB)
    pub scene: PathBuf,
    /// The figure (.png, .svg, .pdf), a loop of its --frames (.gif, .apng) or its scores (.md, .csv, .tex); may be repeated
    #[arg(short, long, alias = "output", value_name = "FILE", required = true)]
    out: Vec<PathBuf>,
    /// NAME[:key=value,…]; may be repeated [default: opaque, alpha-test, transmittance and colored]
    #[arg(short, long)]
    pub method: Vec<MethodList>,
    /// Another renderer's shadow pass, or its view with shadows on, with shadows off, and with the lights off
    #[arg(long, value_name = "NAME=FILE[,UNSHADOWED[,UNLIT]]")]
    image: Vec<ImageArg>,
    /// Use this shadow pass, from `render`, `merge` or `compare`, as the reference
    #[arg(long, value_name = "FILE.exr")]
    reference: Option<PathBuf>,
    /// The parts of the figure
    #[arg(long, help_heading = CONTENT, value_name = "PART,…", value_enum, ignore_case = true, value_delimiter = ',')]
    #[arg(default_value = "shadow,insets,error,scores")]
    show: Vec<FigurePart>,
    /// Magnify this rectangle; may be repeated [default: two squares where the error is worst]
    #[arg(long, help_heading = CONTENT, value_name = "X,Y,W,H")]
    inset: Vec<Region>,
    /// Plot the shadow along this line [default: across a penumbra]
    #[arg(long, help_heading = CONTENT, value_name = "X,Y,X,Y")]
    section: Option<PointsArg<2>>,
    /// Plot transmittance along the light's ray to this pixel [default: one behind many layers]
    #[arg(long, help_heading = CONTENT, value_name = "X,Y")]
    depth: Option<PointsArg<1>>,
    /// Which light's ray that is, counted from 1
    #[arg(long, help_heading = CONTENT, value_name = "N", default_value_t = 1)]
    light: usize,
    /// Show the methods at each of these values of an option, and plot their errors
    #[arg(long, help_heading = CONTENT, value_name = "KEY=VALUE,…", requires = "method")]
    sweep: Option<ParameterSweep>,
    /// A heading
    #[arg(long, help_heading = LAYOUT, value_name = "TEXT")]
    title: Option<String>,
    /// A column's name; give one after each --method and --image. What follows a colon is set smaller
    #[arg(long, help_heading = LAYOUT, value_name = "TEXT")]
    label: Vec<String>,
    /// Panels side by side, the reference included [default: up to 5]
    #[arg(long, help_heading = LAYOUT, value_name = "N", value_parser = value_parser!(u8).range(1..=8))]
    columns: Option<u8>,
    /// The width of the PNG, and the most detail that an SVG or PDF keeps
    #[arg(long, help_heading = LAYOUT, value_name = "PIXELS", default_value_t = 1800)]
    #[arg(value_parser = value_parser!(u16).range(300..=8192))]
    width: u16,
    #[command(flatten, next_help_heading = LAYOUT)]
    display: DisplayFlags,
    /// In place of --exposure, for the scene's picture and the beauty row alone
    #[arg(long, help_heading = LAYOUT, value_name = "STOPS", allow_negative_numbers = true, value_parser = parse_stops)]
    beauty_exposure: Option<f32>,
    /// In place of --tone-map, for the scene's picture and the beauty row alone
    #[arg(long, help_heading = LAYOUT, value_name = "TONE_MAP", value_enum, ignore_case = true, hide_possible_values = true)]
    beauty_tone_map: Option<ToneMap>,
    #[command(flatten)]
    scene_shot: SceneShotFlags,
    #[command(flatten)]
    pub eval_flags: EvalFlags,
    #[command(flatten)]
    loop_flags: LoopFlags,
}

/// `N` points of the image, as typed.
#[derive(Clone)]
struct PointsArg<const N: usize>([[ImageLength; 2]; N]);

impl<const N: usize> FromStr for PointsArg<N> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lengths: Vec<_> = text.split(',').map(ImageLength::parse).collect::<Option<_>>().unwrap_or_default();
        let points = lengths.as_chunks().0.try_into().ok().filter(|_| lengths.len() == 2 * N);
        let expected = || format!("expected {}, each in pixels or percent, such as 120 or 40%", ["X,Y"; N].join(","));
        points.map(Self).ok_or_else(|| Error::new(expected()))
    }
}

impl<const N: usize> PointsArg<N> {
    /// The centres of their pixels in an image of `size`, where 100% is the last pixel.
    fn centres(&self, flag: &str, size @ [width, height]: [usize; 2]) -> Result<[Vec2; N]> {
        let size_f32 = Vec2::from(size.map(|side| side as f32));
        let points = self.0.map(|[x, y]| Vec2::new(x.along(width) as f32, y.along(height) as f32));
        if points.iter().any(|point| point.cmpgt(size_f32).any()) {
            let error = Error::new(format!("{flag} reaches outside the {width}x{height} image"));
            return Err(error.with_fix("count from the top left corner; percentages suit any size"));
        }
        Ok(points.map(|point| point.floor().min(size_f32 - 1.0) + 0.5))
    }
}

pub fn run(args: FigureArgs, console: &Console) -> Result<Outcome> {
    args.stills()?;
    let inputs = args.eval_flags.load(&args.scene, console)?;
    run_on(args, inputs, console)
}

pub fn run_on(args: FigureArgs, inputs: EvalInputs, console: &Console) -> Result<Outcome> {
    let (stills, mut loops) = (args.stills()?, args.loop_flags.writer(&args.out, args.eval_flags.frames)?);
    let EvalInputs { mut views, settings, record } = inputs;
    if views.iter().skip(1).any(|view| view.previous.is_none()) {
        return Err(Error::new("a figure shows one view").with_fix("give at most one --camera and one --sun"));
    }
    if views.len() > 1 && !args.image.is_empty() {
        return Err(Error::new("an --image shows one frame").with_fix("give --at in place of --frames"));
    }
    record.notes.iter().for_each(|note| console.note(note));
    args.order.warning().inspect(|warning| console.warn(warning));
    let path = |path: &PathBuf, frame: usize| {
        args.eval_flags.frames.map_or_else(|| path.clone(), |_| numbered(path, frame + 1))
    };
    let still_paths = (0..views.len()).flat_map(|frame| stills.iter().map(move |(out, _)| path(out, frame)));
    for path in still_paths.chain(loops.iter().flat_map(|loops| loops.paths().map(PathBuf::from))) {
        files::check_writable(&path)?;
        let captures = args.image.iter().flat_map(|image| image.capture.paths()).chain(&args.scene_shot.scene_image);
        outputs::refuse_overwrite(&path, views[0].scene.description().sources.iter().chain(captures))?;
    }
    let mut references = eval_flags::references(args.reference.as_deref(), &mut views)?;
    let mut previous: Option<FigureData> = None;
    for (frame, view) in views.iter().enumerate() {
        let mut request = args.request(&view.scene)?;
        previous.take().inspect(|previous| previous.pin(&mut request));
        let methods = request.candidates.iter().filter_map(Candidate::method).filter(|_| frame == 0);
        methods.flat_map(Method::notes).collect::<BTreeSet<_>>().iter().for_each(|note| console.note(note));
        let evaluator = match references.pop() {
            Some(reference) => Evaluator::new(&view.scene, &settings, reference)?,
            None => Evaluator::render(&view.scene, &settings, console)?,
        };
        let data = FigureData::new(&evaluator, request, console)?;
        data.warnings.iter().for_each(|warning| console.warn(warning));

        let layout = args.layout(&view.scene);
        let contents = stills.iter().map(|(_, format)| format.encode(&data, &layout)).collect::<Result<Vec<_>>>()?;
        loops.iter_mut().try_for_each(|loops| loops.add(figure::bitmap(&data, &layout)?))?;
        stills.iter().zip(contents).try_for_each(|((out, _), bytes)| files::write(&path(out, frame), bytes))?;
        let heading = if view.is_frame { format!("{}\n\n", view.name) } else { String::new() };
        console.print(format_args!("{heading}{}", figure::markdown(&data).trim_end()));
        previous = loops.is_some().then_some(data);
    }
    loops.map(LoopWriter::write).transpose()?;
    Ok(Outcome::Passed)
}

impl FigureArgs {
    /// The outputs that are not loops.
    fn stills(&self) -> Result<Vec<(&PathBuf, FigureFormat)>> {
        let stills = self.out.iter().filter(|path| LoopFormat::of(path).is_none());
        stills.map(|path| Ok((path, FigureFormat::of(path)?))).collect()
    }

    /// Checks all that can be checked before anything is rendered.
    fn request(&self, scene: &Scene) -> Result<FigureRequest> {
        let size = scene.camera().size;
        let defaults = if self.method.is_empty() && self.image.is_empty() { &DEFAULT_METHODS[..] } else { &[] };
        let methods = defaults.iter().map(|name| name.parse()).chain(self.method.iter().cloned().map(Ok));
        let candidates = candidates(&methods.collect::<Result<Vec<_>>>()?, &self.image, size)?;
        let candidates = self.order.arrange(candidates, &self.method);
        let (candidates, sweep_groups) = match self.sweep.clone() {
            Some(sweep) => {
                sweep.apply(candidates).map(|(candidates, sweep_groups)| (candidates, Some(sweep_groups)))?
            }
            None => (candidates, None),
        };
        at_most(limits::FIGURE_METHODS, candidates.len(), "methods and images")?;
        at_most(candidates.len(), self.label.len(), "labels, one for each method or image")?;
        at_most(figure::MAX_INSETS, self.inset.len(), "insets")?;
        let crop = |region: &Region| {
            region.pixels(size).map(|[xs, ys]| Crop { corner: [xs.start, ys.start], size: [xs.len(), ys.len()] })
        };
        let section = self.section.as_ref().map(|ends| ends.centres("--section", size)).transpose()?;
        if section.is_some_and(|[from, to]| from == to) {
            return Err(Error::new("--section starts and ends in the same pixel"));
        }
        let lights = scene.lights().len();
        if lights > 0 && !(1..=lights).contains(&self.light) {
            return Err(Error::new(format!(
                "there is no light {}: the scene has {lights}, counted from 1",
                self.light
            )));
        }
        Ok(FigureRequest {
            candidates,
            labels: self.label.clone(),
            sweep_groups,
            parts: self.show.iter().copied().chain(self.scene_shot.is_given().then_some(FigurePart::Scene)).collect(),
            insets: self.inset.iter().map(crop).collect::<Result<_>>()?,
            section,
            depth: self.depth.as_ref().map(|at| at.centres("--depth", size)).transpose()?.map(|[pixel]| pixel),
            light: self.light.saturating_sub(1),
            scene_shot: self.scene_shot.shot()?,
        })
    }

    fn layout(&self, scene: &Scene) -> FigureLayout {
        let [beauty, shadow] =
            [Pass::Beauty, Pass::Shadow].map(|pass| self.display.resolve(pass, scene.camera().exposure));
        FigureLayout {
            title: self.title.clone(),
            columns: self.columns.map(usize::from),
            width: self.width.into(),
            beauty: DisplayTransform {
                exposure: self.beauty_exposure.unwrap_or(beauty.exposure),
                tone_map: self.beauty_tone_map.unwrap_or(beauty.tone_map),
            },
            shadow: DisplayTransform { exposure: shadow.exposure + DisplayTransform::SHADOW.exposure, ..shadow },
        }
    }
}

fn at_most(limit: usize, count: usize, things: &str) -> Result<()> {
    if count > limit {
        return Err(Error::new(format!("this figure takes at most {limit} {things}, not {count}")));
    }
    Ok(())
}
