//! The flags of the commands that score methods: the views, and what is scored in them.

use super::console::Console;
use super::flags::RenderFlags;
use super::shot_flags::{Frames, TIME};
use crate::compare::{self, Aggregate, EvalSettings, Evaluator, Metric, Ranking, Record, Region, ScoreMask, View};
use crate::error::{Error, Result};
use crate::import;
use crate::metrics::PixelsPerDegree;
use crate::render::{self, Budget, ReferenceRender};
use crate::scene::{CameraPose, Scene, Shot, SunDirection, ViewOverride};
use std::path::Path;
use std::time::Duration;

/// With no budget given, each reference is rendered to this noise, but all together for no longer than this.
const DEFAULT_NOISE: f32 = 0.01;
const DEFAULT_TIME: Duration = Duration::from_secs(30);
/// Each of the frames of `--frames` may take this long, however many there are.
const LEAST_FRAME_TIME: Duration = Duration::from_secs(3);

const HEADING: &str = "What is scored";

#[derive(clap::Args)]
pub struct EvalFlags {
    /// A camera to score from: a view's name, `all` of those, `scene`, `turn:DEGREES` or X,Y,Z:X,Y,Z[:FOV] (position, target); may be repeated
    #[arg(long, help_heading = HEADING, allow_hyphen_values = true)]
    camera: Vec<ViewOverride<CameraPose>>,
    /// A sun to score under: `scene`, `turn:DEGREES` or X,Y,Z (the direction of its light); may be repeated
    #[arg(long, help_heading = HEADING, allow_hyphen_values = true)]
    sun: Vec<ViewOverride<SunDirection>>,
    /// How the errors of several views are combined
    #[arg(long, help_heading = HEADING, value_enum, ignore_case = true, default_value_t)]
    rank: Aggregate,
    /// The figure by which methods are ranked
    #[arg(long, help_heading = HEADING, value_name = "FIGURE", value_enum, ignore_case = true, default_value_t)]
    rank_by: Metric,
    /// The viewing conditions of `visible` and `worst-flip`: phone, monitor, tv, headset, or pixels per degree
    #[arg(long, help_heading = HEADING, value_name = "DISPLAY", default_value = "monitor")]
    display: PixelsPerDegree,
    /// Score only this rectangle, in pixels or percent from the top left, such as 25%,50%,50%,50%
    #[arg(long, help_heading = HEADING, value_name = "X,Y,W,H")]
    region: Option<Region>,
    /// Score only the objects or materials with these names
    #[arg(long, help_heading = HEADING, value_name = "NAME,…", value_delimiter = ',')]
    receivers: Vec<String>,
    #[command(flatten)]
    render: RenderFlags,
    /// Score COUNT evenly spaced times, in seconds, both ends included
    #[arg(long, help_heading = TIME, value_name = "START:END:COUNT", allow_hyphen_values = true, conflicts_with = "at")]
    pub frames: Option<Frames>,
}

/// A loaded scene's views, and the settings for scoring them.
pub struct EvalInputs {
    pub views: Vec<View>,
    pub settings: EvalSettings,
    /// So far it holds only the scene's own warnings, which have been printed.
    pub record: Record,
}

impl EvalFlags {
    pub fn load(&self, path: &Path, console: &Console) -> Result<EvalInputs> {
        self.inputs(&self.render.load(path, self.frames, console)?, path, console)
    }

    /// Of a `scene` that was loaded from `path`. Its own shot stands in for the flags that are not given.
    pub fn inputs(&self, scene: &Scene, path: &Path, console: &Console) -> Result<EvalInputs> {
        fn or_own<T>(given: Vec<T>, own: Option<T>) -> Vec<T> {
            if given.is_empty() { Vec::from_iter(own) } else { given }
        }
        let Shot { camera, sun, time } = scene.shot();
        let (cameras, suns) = (or_own(self.camera.clone(), camera), or_own(self.sun.clone(), sun));
        let views = compare::views(scene, &cameras, &suns, &or_own(self.render.pose.times(self.frames), time))?;
        let receivers = self.receivers.iter().map(|name| name.trim().to_owned()).collect();
        let (mask, budget) = (ScoreMask { region: self.region, receivers }, self.budget(scene, views.len()));
        let settings = EvalSettings { budget, seed: self.render.seed, mask, display: self.display };
        let mut record =
            Record::new(path.display().to_string(), Ranking { aggregate: self.rank, metric: self.rank_by });
        let views = scorable(views, &settings, &mut record.notes)?;
        record.warnings =
            if views.len() > 1 { import::scene_warnings(scene) } else { import::warnings(&views[0].scene) };
        record.warnings.iter().for_each(|warning| console.warn(warning));
        Ok(EvalInputs { views, settings, record })
    }

    fn budget(&self, scene: &Scene, views: usize) -> Budget {
        let given = self.render.budget();
        if given != Budget::default() {
            return given;
        }
        let time = (DEFAULT_TIME / views as u32).max(LEAST_FRAME_TIME * u32::from(self.frames.is_some()));
        Budget { spp: scene.description().spp, noise: Some(DEFAULT_NOISE), time: Some(time) }
    }
}

/// Those of several `views` that have something to score. If none has, the first is left to say why.
fn scorable(views: Vec<View>, settings: &EvalSettings, notes: &mut Vec<String>) -> Result<Vec<View>> {
    if views.len() == 1 {
        return Ok(views);
    }
    let mut kept = Vec::new();
    for view in &views {
        if Evaluator::check_view(&view.scene, settings)? {
            kept.push(view.clone());
        } else {
            notes.push(format!("nothing is lit in the view `{}`, so it is left out", view.name));
        }
    }
    Ok(if kept.is_empty() { views[..1].to_vec() } else { kept })
}

/// What `--reference` gives: one for the only view, or none.
pub fn references(path: Option<&Path>, views: &mut [View]) -> Result<Vec<ReferenceRender>> {
    match (path, views) {
        (None, _) => Ok(Vec::new()),
        (Some(path), [view]) => Ok(vec![render::adopt_reference(path, &mut view.scene)?]),
        (Some(_), _) => Err(Error::new("one --reference cannot serve several views").with_fix("give one view")),
    }
}

/// Prints the notes of `record`, its warnings past the first `printed`, and those of its methods.
pub fn warn(record: &Record, printed: usize, console: &Console) {
    record.notes.iter().for_each(|note| console.note(note));
    let of_methods = record.methods.iter().flat_map(|method| &method.warnings);
    record.warnings.iter().skip(printed).chain(of_methods).for_each(|warning| console.warn(warning));
}
