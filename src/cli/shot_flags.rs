//! The flags that choose a time, a camera and a sun.

use crate::error::{Error, Result};
use crate::limits;
use crate::scene::{CameraPose, Playback, Shot, SunDirection, ViewOverride};
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub const TIME: &str = "Time";

#[derive(clap::Args, Default)]
pub struct PoseFlags {
    /// Pose an animated scene at this time [default: at rest]
    #[arg(long, help_heading = TIME, value_name = "SECONDS", allow_hyphen_values = true, value_parser = parse_seconds)]
    pub at: Option<f64>,
    /// Play only the animation with this name; `shadowref info` lists them [default: all]
    #[arg(long, help_heading = TIME, value_name = "NAME")]
    pub clip: Option<String>,
}

impl PoseFlags {
    /// The times that are asked for, with `frames` or else with `--at`; none for the scene at rest.
    pub fn times(&self, frames: Option<Frames>) -> Vec<f64> {
        frames.map_or_else(|| Vec::from_iter(self.at), Frames::times)
    }

    pub fn playback(&self, frames: Option<Frames>) -> Result<Option<Playback>> {
        let is_posed = self.at.is_some() || frames.is_some();
        if self.clip.is_some() && !is_posed {
            return Err(Error::new("--clip picks an animation, but no time is given").with_fix("add --at SECONDS"));
        }
        Ok(is_posed.then(|| Playback { clip: self.clip.clone() }))
    }
}

/// One camera and one sun.
#[derive(clap::Args)]
pub struct ViewFlags {
    /// A view's name, `turn:DEGREES` or X,Y,Z:X,Y,Z[:FOV] (position, target) [default: the scene's camera]
    #[arg(long, allow_hyphen_values = true)]
    camera: Option<ViewOverride<CameraPose>>,
    /// `turn:DEGREES` or X,Y,Z (the direction of its light) [default: the scene's sun]
    #[arg(long, allow_hyphen_values = true)]
    sun: Option<ViewOverride<SunDirection>>,
}

impl ViewFlags {
    pub fn shot(&self, time: Option<f64>) -> Shot {
        Shot { camera: self.camera.clone(), sun: self.sun.clone(), time }
    }
}

/// `START:END:COUNT`: evenly spaced times, both ends included.
#[derive(Debug, Clone, Copy)]
pub struct Frames {
    start: f64,
    end: f64,
    pub count: usize,
}

impl Frames {
    /// The seconds from one frame to the next.
    pub fn step(self) -> f64 {
        (self.end - self.start) / (self.count - 1).max(1) as f64
    }

    fn times(self) -> Vec<f64> {
        let at = |frame: usize| self.start + (self.end - self.start) * frame as f64 / (self.count - 1) as f64;
        (0..self.count - 1).map(at).chain([self.end]).collect()
    }
}

impl FromStr for Frames {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let [start, end, count] = text.split(':').collect::<Vec<_>>()[..] else {
            return Err(Error::new("expected START:END:COUNT, such as 0:2:49 for two seconds at 24 frames a second"));
        };
        let (start, end) = (parse_seconds(start)?, parse_seconds(end)?);
        let count = count.trim().parse().ok().filter(|count| (1..=limits::FRAMES).contains(count));
        let count =
            count.ok_or_else(|| Error::new(format!("COUNT must be a whole number from 1 to {}", limits::FRAMES)))?;
        match count {
            _ if end < start => Err(Error::new("END is before START")),
            1 if end > start => Err(Error::new("one frame cannot include both ends; give 2 or more, or use --at")),
            2.. if end == start => Err(Error::new("START and END are the same time; use --at")),
            _ => Ok(Self { start, end, count }),
        }
    }
}

fn parse_seconds(text: &str) -> Result<f64> {
    let seconds = text.trim().trim_end_matches(['s', 'S']).trim().parse().ok();
    let seconds = seconds.filter(|seconds: &f64| seconds.abs() <= limits::COORDINATE);
    seconds.ok_or_else(|| Error::new(format!("`{text}` is not a number of seconds, such as 1.5")))
}

/// The file of frame `number`, counted from 1: that takes the place of the last run of `#`, or goes before the extension.
pub fn numbered(path: &Path, number: usize) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let stem = match stem.rsplit_once('#') {
        Some((before, after)) => {
            let digits = 1 + before.len() - before.trim_end_matches('#').len();
            format!("{}{number:0digits$}{after}", before.trim_end_matches('#'))
        }
        None => format!("{stem}.{number:04}"),
    };
    path.with_file_name(format!("{stem}.{}", path.extension().unwrap_or_default().to_string_lossy()))
}
