//! The flags for the picture of the whole scene at the top of a figure.

use super::flags::{parse_positive, parse_size, parse_time};
use crate::error::Result;
use crate::figure::SceneShot;
use crate::images::{DynamicRange, ImageFile};
use crate::limits;
use crate::render::Budget;
use clap::value_parser;
use std::path::PathBuf;
use std::time::Duration;

const HEADING: &str = "The scene's picture";

#[derive(clap::Args, Default, PartialEq)]
pub struct SceneShotFlags {
    /// Its size in pixels [default: the size that is scored]
    #[arg(long, help_heading = HEADING, value_name = "WxH", value_parser = parse_size)]
    scene_size: Option<[usize; 2]>,
    /// Its samples per pixel [default: the budget of the reference]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(limits::SPP)))]
    scene_spp: Option<u32>,
    /// Render it until its RMS standard error is under X
    #[arg(long, help_heading = HEADING, value_name = "X", value_parser = parse_positive)]
    scene_noise: Option<f32>,
    /// Render it for this long
    #[arg(long, help_heading = HEADING, value_name = "TIME", value_parser = parse_time)]
    scene_time: Option<Duration>,
    /// Show this image in its place, such as one from `render` or a denoiser
    #[arg(long, help_heading = HEADING, value_name = "FILE")]
    #[arg(conflicts_with_all = ["scene_size", "scene_spp", "scene_noise", "scene_time", "frames"])]
    pub scene_image: Option<PathBuf>,
}

impl SceneShotFlags {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn shot(&self) -> Result<SceneShot> {
        let Some(path) = &self.scene_image else {
            let budget = Budget { spp: self.scene_spp, noise: self.scene_noise, time: self.scene_time };
            return Ok(SceneShot::Rendered {
                size: self.scene_size,
                budget: (budget != Budget::default()).then_some(budget),
            });
        };
        let ImageFile { image, range, .. } = ImageFile::read(path)?.framed().map_err(|error| error.in_file(path))?;
        Ok(if range == DynamicRange::High { SceneShot::Linear(image) } else { SceneShot::Finished(image) })
    }
}
