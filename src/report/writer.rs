//! The output folder. Nothing in it changes until the whole comparison has succeeded.

use super::encoded::{EncodedImages, KINDS};
use super::page::page;
use super::spool::{Spool, Spooled};
use crate::compare::{Evaluator, Record, ResultImages};
use crate::error::{Error, Result};
use crate::files;
use crate::images::Exr;
use crate::render::{self, ReferenceRender};
use crate::scene::Scene;
use std::path::{Path, PathBuf};

const PAGE: &str = "report.html";
const METRICS: &str = "metrics.json";
const REFERENCE: &str = "reference";
const MAX_STEM: usize = 60;

/// Collects a comparison's images, and writes the output folder.
pub struct ReportWriter {
    path: PathBuf,
    views: usize,
    references: ImageSeries,
    candidates: Vec<ImageSeries>,
    exrs: Vec<ReferenceFile>,
    spool: Spool,
}

/// A view's reference: as it was read, or as it was rendered from a scene and a seed.
enum ReferenceFile {
    Read(Exr),
    Rendered(Box<Scene>, u64, ReferenceRender),
}

/// The images of one candidate, view by view.
struct ImageSeries {
    name: String,
    /// What its files' names begin with.
    stem: String,
    spooled_views: Vec<EncodedImages<Spooled>>,
}

impl ReportWriter {
    /// Fails now if any of its files could not be written later.
    pub fn new(path: &Path, views: usize, candidates: impl Iterator<Item = String>) -> Result<Self> {
        let series = |name: String, stem| ImageSeries { name, stem, spooled_views: Vec::new() };
        files::check_writable(&path.join(PAGE))?;
        let writer = Self {
            path: path.to_owned(),
            views,
            references: series(REFERENCE.to_owned(), REFERENCE.to_owned()),
            candidates: candidates.enumerate().map(|(index, name)| series(name.clone(), stem(index, &name))).collect(),
            exrs: Vec::new(),
            spool: Spool::new_in(path)?,
        };
        let all_series = || writer.all_series().flat_map(|series| (0..views).map(move |view| (series, view)));
        let images = all_series().flat_map(|(series, view)| writer.image_paths(series, view));
        let others = [path.join(METRICS)].into_iter().chain((0..views).map(|it| writer.exr_path(it)));
        others.chain(images).try_for_each(|path| files::check_writable(&path))?;
        Ok(writer)
    }

    pub fn page_path(&self) -> PathBuf {
        self.path.join(PAGE)
    }

    pub fn add(&mut self, images: &ResultImages) -> Result<()> {
        let series = images.candidate.map_or(&mut self.references, |index| &mut self.candidates[index]);
        series.spooled_views.push(EncodedImages::new(images)?.try_map(&mut |bytes| self.spool.store(bytes))?);
        if self.exrs.len() < self.references.spooled_views.len() {
            let Evaluator { scene, settings, reference, .. } = images.evaluator;
            self.exrs.push(ReferenceFile::Rendered(scene.clone().into(), settings.seed, reference.clone()));
        }
        Ok(())
    }

    /// Uses `exr` as the next view's reference file, rather than encoding one from its images.
    pub fn add_exr(&mut self, exr: Exr) {
        self.exrs.push(ReferenceFile::Read(exr));
    }

    /// Writes every file, and notes in `record` what each method's images are called.
    pub fn write(&self, record: &mut Record) -> Result<()> {
        let load = |series: &ImageSeries| {
            let load =
                |view: &EncodedImages<Spooled>| view.clone().for_page().try_map(&mut |place| self.spool.load(place));
            series.spooled_views.iter().map(load).collect::<Result<Vec<_>>>()
        };
        let mut encoded_views = Vec::new();
        for method in &mut record.methods {
            let series = self.candidates.iter().find(|series| series.name == method.name);
            method.pictures = series.map(|series| series.stem.clone());
            encoded_views.push(series.map_or(Ok(Vec::new()), load)?);
        }
        let page = page(record, &load(&self.references)?, &encoded_views)?;
        drop(encoded_views);
        let metrics = serde_json::to_string_pretty(record).map_err(|cause| Error::io("write", &self.path, cause))?;

        (0..self.exrs.len()).try_for_each(|view| self.write_exr(view))?;
        self.all_series().try_for_each(|series| self.write_images(series))?;
        files::write(&self.path.join(METRICS), metrics + "\n")?;
        files::write(&self.page_path(), page)
    }

    fn write_exr(&self, view: usize) -> Result<()> {
        match &self.exrs[view] {
            ReferenceFile::Read(exr) => exr.write(&self.exr_path(view)),
            ReferenceFile::Rendered(scene, seed, reference) => {
                render::reference_exr(scene, *seed, reference).write(&self.exr_path(view))
            }
        }
    }

    fn write_images(&self, series: &ImageSeries) -> Result<()> {
        for (view, spooled) in series.spooled_views.iter().enumerate() {
            for (path, png) in self.image_paths(series, view).iter().zip(&spooled.stills) {
                files::write(path, self.spool.load(png)?)?;
            }
        }
        Ok(())
    }

    fn all_series(&self) -> impl Iterator<Item = &ImageSeries> {
        [&self.references].into_iter().chain(&self.candidates)
    }

    fn view_path(&self, view: usize) -> PathBuf {
        if self.views > 1 { self.path.join(format!("view-{}", view + 1)) } else { self.path.clone() }
    }

    fn exr_path(&self, view: usize) -> PathBuf {
        self.view_path(view).join(format!("{REFERENCE}.exr"))
    }

    fn image_paths(&self, series: &ImageSeries, view: usize) -> [PathBuf; KINDS.len()] {
        KINDS.map(|kind| self.view_path(view).join(format!("{}.{kind}.png", series.stem)))
    }
}

/// A file name that is safe on any system. The leading number makes it unique, and never a Windows device name.
fn stem(index: usize, name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.fold(format!("{:02}", index + 1), |stem, word| stem + "-" + word);
    stem.truncate(MAX_STEM);
    stem
}
