//! The flags that every command that renders takes.

use super::console::Console;
use super::shot_flags::{Frames, PoseFlags};
use crate::error::{Error, Result};
use crate::images::{self, DisplayTransform, ToneMap};
use crate::render::Budget;
use crate::scene::{Pass, Playback, Scene, Shot};
use crate::{import, limits};
use clap::value_parser;
use std::path::Path;
use std::time::Duration;

/// Add with `#[command(flatten)]`.
#[derive(clap::Args)]
pub struct RenderFlags {
    /// Samples per pixel; with --noise or --time, the most to take
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(limits::SPP)))]
    pub spp: Option<u32>,
    /// Render the reference until its RMS standard error is under X, such as 0.01
    #[arg(long, help_heading = HEADING, value_name = "X", value_parser = parse_positive)]
    pub noise: Option<f32>,
    /// Render the reference for this long, such as 90, 90s, 5m or 2h
    #[arg(long, help_heading = HEADING, value_name = "TIME", value_parser = parse_time)]
    pub time: Option<Duration>,
    /// Image size in pixels, in place of the camera's
    #[arg(long, help_heading = HEADING, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[usize; 2]>,
    /// Seed of the random numbers
    #[arg(long, help_heading = HEADING, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Worker threads; the result does not depend on them [default: one per core]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = value_parser!(u16).range(1..=i64::from(limits::THREADS)))]
    pub threads: Option<u16>,
    #[command(flatten)]
    pub pose: PoseFlags,
}

const HEADING: &str = "Rendering";

impl RenderFlags {
    /// What `--spp`, `--noise` and `--time` ask for; `Budget::default()` if none was given.
    pub fn budget(&self) -> Budget {
        Budget { spp: self.spp, noise: self.noise, time: self.time }
    }

    /// Applies `--threads`. Call it before any parallel work; later calls change nothing.
    pub fn start_threads(&self) {
        if let Some(threads) = self.threads {
            let _ = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        }
    }

    /// Starts the threads, and loads the scene at `--size`, ready for `--at` or `frames`.
    pub fn load(&self, path: &Path, frames: Option<Frames>, console: &Console) -> Result<Scene> {
        self.start_threads();
        load(path, self.size, self.pose.playback(frames)?, console)
    }
}

/// Loads the scene at `size`, and prints its notes.
pub fn load(path: &Path, size: Option<[usize; 2]>, playback: Option<Playback>, console: &Console) -> Result<Scene> {
    let scene = import::load_playing(path, size, playback)?;
    scene.description().notes.iter().for_each(|note| console.note(note));
    Ok(scene)
}

/// The `loaded` scene in `shot`, whose warnings are printed.
pub fn in_shot(loaded: &Scene, shot: &Shot, console: &Console) -> Result<Scene> {
    let scene = loaded.in_shot(shot)?;
    import::warnings(&scene).iter().for_each(|warning| console.warn(warning));
    Ok(scene)
}

/// The display transform of a PNG or JPEG. An EXR stays linear.
#[derive(clap::Args)]
pub struct DisplayFlags {
    /// Stops by which to brighten a PNG or JPEG [default: the camera's in beauty, 0 in the shadow pass]
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = parse_stops)]
    exposure: Option<f32>,
    /// The tone-mapping operator for a PNG or JPEG
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    tone_map: ToneMap,
}

impl DisplayFlags {
    /// The shadow pass is a ratio, which the camera's exposure does not change.
    pub fn resolve(&self, pass: Pass, camera_exposure: f32) -> DisplayTransform {
        let exposure = self.exposure.unwrap_or(if pass == Pass::Shadow { 0.0 } else { camera_exposure });
        DisplayTransform { exposure, tone_map: self.tone_map }
    }
}

pub fn parse_stops(text: &str) -> Result<f32> {
    let stops = text.trim().parse().ok().filter(|stops: &f32| stops.abs() <= 64.0);
    stops.ok_or_else(|| Error::new("expected a number from -64 to 64"))
}

pub fn parse_positive(text: &str) -> Result<f32> {
    let number = text.trim().parse().ok().filter(|number: &f32| number.is_finite() && *number > 0.0);
    number.ok_or_else(|| Error::new("expected a number above 0, such as 0.01"))
}

/// Parses a number with a unit. `worth` gives the factor of the unit, which it gets in lower case.
pub fn quantity(text: &str, worth: fn(&str) -> Option<f64>) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    Some(number.trim().parse::<f64>().ok()? * worth(&text[number.len()..])?)
}

/// Seconds, or a number with `s`, `m` or `h`.
pub fn parse_time(text: &str) -> Result<Duration> {
    let seconds = quantity(text, |unit| match unit {
        "" | "s" | "sec" => Some(1.0),
        "ms" => Some(1e-3),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    });
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or_else(|| Error::new("expected a time such as 90, 90s, 5m or 2h"))
}

pub fn parse_size(text: &str) -> Result<[usize; 2]> {
    let sides = text.split_once(['x', 'X', '×']).map(|sides| <[&str; 2]>::from(sides).map(|side| side.trim().parse()));
    let Some([Ok(width @ 1..), Ok(height @ 1..)]) = sides else {
        return Err(Error::new("expected a width and a height above 0, such as 960x540"));
    };
    images::check_size([width, height]).map(|()| [width, height])
}
