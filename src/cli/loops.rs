//! The frames of `--frames` as one animated file.

use super::flags::parse_positive;
use super::shot_flags::{Frames, TIME};
use crate::error::{Error, Result};
use crate::files;
use crate::images::{Bitmap, LoopFormat};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct LoopFlags {
    /// Frames a second in a .gif or .apng, up to 50 [default: the scene's own speed]
    #[arg(long, help_heading = TIME, value_name = "N", requires = "frames", value_parser = parse_positive)]
    fps: Option<f32>,
}

/// Collects frames, and writes them when all are there.
pub struct LoopWriter {
    files: Vec<(PathBuf, LoopFormat)>,
    frames: Vec<Bitmap>,
    count: usize,
    seconds_per_frame: f64,
}

impl LoopFlags {
    /// A writer for those `outputs` that name a loop, if any does.
    pub fn writer(&self, outputs: &[PathBuf], frames: Option<Frames>) -> Result<Option<LoopWriter>> {
        let files: Vec<_> = outputs.iter().filter_map(|path| Some((path.clone(), LoopFormat::of(path)?))).collect();
        let Some((first, _)) = files.first() else {
            let error =
                || Error::new("--fps sets the speed of a loop").with_fix("end an output's name with .gif or .apng");
            return self.fps.map_or(Ok(None), |_| Err(error()));
        };
        let Some(frames) = frames else {
            return Err(Error::new("a loop needs frames").with_fix("add --frames START:END:COUNT").in_file(first));
        };
        files.iter().try_for_each(|(path, _)| files::check_writable(path))?;
        let seconds_per_frame = self.fps.map_or(frames.step(), |fps| 1.0 / f64::from(fps));
        Ok(Some(LoopWriter { files, frames: Vec::new(), count: frames.count, seconds_per_frame }))
    }
}

impl LoopWriter {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|(path, _)| path.as_path())
    }

    /// Refuses frames of `size` if they would be too many pixels in all.
    pub fn check_size(&self, size: [usize; 2]) -> Result<()> {
        LoopFormat::check_size(size, self.count)
    }

    pub fn add(&mut self, frame: Bitmap) -> Result<()> {
        self.check_size([frame.width, frame.height]).map(|()| self.frames.push(frame))
    }

    pub fn write(mut self) -> Result<()> {
        let encode = |(_, format): &(_, LoopFormat)| format.encode(&mut self.frames, self.seconds_per_frame);
        let contents = self.files.iter().map(encode).collect::<Result<Vec<_>>>()?;
        self.paths().zip(contents).try_for_each(|(path, bytes)| files::write(path, bytes))
    }
}
