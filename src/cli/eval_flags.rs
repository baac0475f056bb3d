//! The flags of the commands that score methods: the views, and what is scored in them.

use super::console::Console;
use super::flags::{RenderFlags, load_with_warnings};
use crate::compare::{
    self, CameraPose, EvalSettings, Ranking, Record, Region, ScoreMask, SunDirection, View, ViewOverride,
};
use crate::error::Result;
use crate::render::Budget;
use crate::scene::Scene;
use std::path::Path;
use std::time::Duration;

/// With no budget given, each reference is rendered to this noise, but all together for no longer than this.
const DEFAULT_NOISE: f32 = 0.01;
const DEFAULT_TIME: Duration = Duration::from_secs(30);

const HEADING: &str = "What is scored";

#[derive(clap::Args)]
pub struct EvalFlags {
    /// A camera to score from: `scene`, `turn:DEGREES` or X,Y,Z:X,Y,Z[:FOV] (position, target); may be repeated
    #[arg(long, help_heading = HEADING, allow_hyphen_values = true)]
    camera: Vec<ViewOverride<CameraPose>>,
    /// A sun to score under: `scene`, `turn:DEGREES` or X,Y,Z (the direction of its light); may be repeated
    #[arg(long, help_heading = HEADING, allow_hyphen_values = true)]
    sun: Vec<ViewOverride<SunDirection>>,
    /// How the errors of several views are combined
    #[arg(long, help_heading = HEADING, value_enum, ignore_case = true, default_value_t)]
    rank: Ranking,
    /// Score only this rectangle, in pixels or percent from the top left, such as 25%,50%,50%,50%
    #[arg(long, help_heading = HEADING, value_name = "X,Y,W,H")]
    region: Option<Region>,
    /// Score only the objects or materials with these names
    #[arg(long, help_heading = HEADING, value_name = "NAME,…", value_delimiter = ',')]
    receivers: Vec<String>,
    #[command(flatten)]
    render: RenderFlags,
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
        self.render.start_threads();
        let (scene, warnings) = load_with_warnings(path, self.render.size, console)?;
        let views = compare::views(&scene, &self.camera, &self.sun)?;
        let receivers = self.receivers.iter().map(|name| name.trim().to_owned()).collect();
        let mask = ScoreMask { region: self.region, receivers };
        let settings = EvalSettings { budget: self.budget(&scene, views.len()), seed: self.render.seed, mask };
        Ok(EvalInputs {
            views,
            settings,
            record: Record { warnings, ..Record::new(path.display().to_string(), self.rank) },
        })
    }

    fn budget(&self, scene: &Scene, views: usize) -> Budget {
        let given = self.render.budget();
        if given != Budget::default() {
            return given;
        }
        Budget { spp: scene.description().spp, noise: Some(DEFAULT_NOISE), time: Some(DEFAULT_TIME / views as u32) }
    }
}

/// Prints the warnings of `record` past the first `printed`, and those of its methods.
pub fn warn(record: &Record, printed: usize, console: &Console) {
    let of_methods = record.methods.iter().flat_map(|method| &method.warnings);
    record.warnings.iter().skip(printed).chain(of_methods).for_each(|warning| console.warn(warning));
}
