//! Shows a render while it converges: in a PNG beside its output, and in tev.

use super::console::Console;
use super::flags::parse_time;
use super::tev::{self, Tev};
use crate::files::Temporary;
use crate::images::{self, DisplayTransform, Image};
use std::cell::Cell;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const HEADING: &str = "Watching";

#[derive(clap::Args)]
pub struct RefreshFlags {
    /// How often to show the image so far, in OUTPUT.progress.png and in tev
    #[arg(long, help_heading = HEADING, value_name = "TIME", default_value = "2s", value_parser = parse_time)]
    pub refresh: Duration,
    /// Write no OUTPUT.progress.png
    #[arg(long, help_heading = HEADING)]
    no_progress_image: bool,
    /// Stream the image to the viewer tev [default address: 127.0.0.1:14158]
    #[arg(long, help_heading = HEADING, value_name = "HOST:PORT", value_parser = tev::parse_address)]
    #[arg(num_args = 0..=1, default_missing_value = tev::DEFAULT_ADDRESS)]
    tev: Option<String>,
}

/// The image so far never goes to the output itself, so a file of that name is always a whole render.
pub struct Viewers<'a> {
    console: &'a Console,
    /// The guard removes the file after Ctrl-C.
    file: Option<(PathBuf, Temporary)>,
    tev: Option<(Tev, &'a str)>,
    /// Of the file, and of tev.
    has_warned: [Cell<bool>; 2],
}

impl RefreshFlags {
    /// The file in which a render to `output` shows.
    pub fn progress_image(&self, output: &Path) -> Option<PathBuf> {
        let mut path = output.as_os_str().to_owned();
        path.push(".progress.png");
        (!self.no_progress_image).then(|| path.into())
    }

    pub fn viewers<'a>(&'a self, file: Option<PathBuf>, output: &Path, console: &'a Console) -> Viewers<'a> {
        let name = || output.display().to_string();
        Viewers {
            console,
            file: file.and_then(|path| Temporary::of(|| Ok(path)).ok()),
            tev: self.tev.as_deref().map(|address| (Tev::new(address.to_owned(), name()), address)),
            has_warned: Default::default(),
        }
    }
}

impl Viewers<'_> {
    pub fn is_empty(&self) -> bool {
        self.file.is_none() && self.tev.is_none()
    }

    pub fn show_unfinished(&self, image: Arc<Image>, display: &DisplayTransform) {
        if let Some(Err(error)) = self.file.as_ref().map(|(path, _)| images::write(path, &image, display)) {
            self.warn_once(0, error);
        }
        self.show_finished(image);
    }

    pub fn show_finished(&self, image: Arc<Image>) {
        if let Some((tev, address)) = &self.tev {
            tev.failure().inspect(|cause| self.warn_of_tev(address, cause));
            tev.show(image);
        }
    }

    fn warn_of_tev(&self, address: &str, cause: &std::io::Error) {
        self.warn_once(1, format_args!("cannot stream to tev at {address}: {cause}"));
    }

    fn warn_once(&self, viewer: usize, warning: impl Display) {
        if !self.has_warned[viewer].replace(true) {
            self.console.warn(warning);
        }
    }
}

impl Drop for Viewers<'_> {
    fn drop(&mut self) {
        if let Some((path, _)) = &self.file {
            let _ = std::fs::remove_file(path);
        }
        if let Some((tev, address)) = self.tev.take() {
            tev.finish().inspect(|cause| self.warn_of_tev(address, cause));
        }
    }
}
