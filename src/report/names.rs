//! The names of the files in the output folder, relative to it.

use super::encoded::KINDS;
use crate::files;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::path::{Path, PathBuf};

pub const PAGE: &str = "report.html";
pub const METRICS: &str = "metrics.json";
pub const REFERENCE: &str = "reference";
const MAX_STEM: usize = 60;
const MAX_METRICS_BYTES: u64 = 1 << 26;

/// A file name that is safe on any system. The leading number makes it unique, and never a Windows device name.
pub fn stem(index: usize, name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.fold(format!("{:02}", index + 1), |stem, word| stem + "-" + word);
    stem.truncate(MAX_STEM);
    stem
}

fn is_stem(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
}

fn view_folder(view: usize, views: usize) -> PathBuf {
    if views > 1 { format!("view-{}", view + 1).into() } else { PathBuf::new() }
}

pub fn exr(view: usize, views: usize) -> PathBuf {
    view_folder(view, views).join(format!("{REFERENCE}.exr"))
}

pub fn pictures(stem: &str, view: usize, views: usize) -> Vec<PathBuf> {
    let kinds = &KINDS[..KINDS.len() - usize::from(stem == REFERENCE)];
    kinds.iter().map(|kind| view_folder(view, views).join(format!("{stem}.{kind}.png"))).collect()
}

/// Every image of a run whose candidates have these `stems`.
pub fn images(stems: &[&str], views: usize) -> Vec<PathBuf> {
    let of_view = |view| {
        let all = [&REFERENCE].into_iter().chain(stems).flat_map(move |stem| pictures(stem, view, views));
        all.chain([exr(view, views)])
    };
    (0..views).flat_map(of_view).collect()
}

/// The images of the run whose `metrics.json` is in `folder`. No other file there is known to be ours.
pub fn earlier_images(folder: &Path) -> Vec<PathBuf> {
    #[derive(Deserialize)]
    struct Run {
        views: Vec<IgnoredAny>,
        methods: Vec<Method>,
    }
    #[derive(Deserialize)]
    struct Method {
        pictures: String,
    }
    let bytes = files::read(&folder.join(METRICS), MAX_METRICS_BYTES).unwrap_or_default();
    let Ok(run) = serde_json::from_slice::<Run>(&bytes) else { return Vec::new() };
    let stems: Vec<_> = run.methods.iter().map(|method| method.pictures.as_str()).collect();
    if !stems.is_empty() && stems.iter().all(|stem| is_stem(stem)) {
        images(&stems, run.views.len())
    } else {
        Vec::new()
    }
}
