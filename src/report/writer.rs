//! The output folder. Nothing in it changes until the whole comparison has succeeded.

use super::encoded;
use super::names::{self, METRICS, PAGE, REFERENCE};
use super::page::{Block, page};
use super::spool::{Spool, Spooled};
use super::staging::Staging;
use crate::compare::{Evaluator, Record, ResultImages};
use crate::error::{Error, Result};
use crate::files;
use crate::images::{Exr, Image};
use crate::parallel;
use crate::render::{self, ReferenceRender};
use crate::scene::Scene;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Collects a comparison's images, and writes the output folder.
pub struct ReportWriter {
    path: PathBuf,
    views: usize,
    references: ImageSeries,
    candidates: Vec<ImageSeries>,
    exrs: Vec<ReferenceFile>,
    spool: Spool,
    /// The reference's frames of the shimmer path, in the view that is being added.
    truths: Vec<Arc<Image>>,
    /// Canonical paths of files that this run reads.
    inputs: Vec<PathBuf>,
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
    spooled_views: Vec<SpooledView>,
}

struct SpooledView {
    stills: Vec<Spooled>,
    blocks: Vec<(String, Spooled)>,
}

impl ReportWriter {
    /// Fails now if any of its files could not be written later.
    pub fn new(path: &Path, views: usize, candidates: impl Iterator<Item = String>) -> Result<Self> {
        let series = |name: String, stem| ImageSeries { name, stem, spooled_views: Vec::new() };
        files::check_writable(&path.join(PAGE))?;
        files::check_writable(&path.join(METRICS))?;
        let writer = Self {
            path: path.to_owned(),
            views,
            references: series(REFERENCE.to_owned(), REFERENCE.to_owned()),
            candidates: candidates
                .enumerate()
                .map(|(index, name)| series(name.clone(), names::stem(index, &name)))
                .collect(),
            exrs: Vec::new(),
            spool: Spool::new_in(path)?,
            truths: Vec::new(),
            inputs: Vec::new(),
        };
        let stems: Vec<_> = writer.candidates.iter().map(|series| series.stem.as_str()).collect();
        // A view's folder is not made yet, so that a run that fails leaves none.
        let mut images = names::images(&stems, views).into_iter().map(|name| path.join(name));
        images.try_for_each(|path| match path.parent() {
            Some(folder) if folder.exists() => files::check_writable(&path),
            _ => Ok(()),
        })?;
        Ok(writer)
    }

    pub fn page_path(&self) -> PathBuf {
        self.path.join(PAGE)
    }

    /// Never removes `input`, even if an earlier run wrote it.
    pub fn spare(&mut self, input: &Path) {
        self.inputs.extend(input.canonicalize());
    }

    pub fn add(&mut self, images: &ResultImages) -> Result<()> {
        if images.candidate.is_none() {
            self.truths = images.frames.iter().cloned().map(Arc::new).collect();
        }
        let truths = &self.truths;
        let (stills, blocks) = parallel::join(|| encoded::stills(images), || encoded::blocks(images, truths));
        let stills = stills?.iter().map(|png| self.spool.store(png)).collect::<Result<_>>()?;
        let store = |(name, bytes): (String, Vec<u8>)| Ok((name, self.spool.store(&bytes)?));
        let blocks = blocks?.into_iter().map(store).collect::<Result<_>>()?;
        let series = images.candidate.map_or(&mut self.references, |index| &mut self.candidates[index]);
        series.spooled_views.push(SpooledView { stills, blocks });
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

    /// Replaces the earlier run's files with this one's, and notes in `record` what each method's images are called.
    pub fn write(&self, record: &mut Record) -> Result<()> {
        let mut blocks = self.blocks(REFERENCE, &self.references)?;
        for (index, method) in record.methods.iter_mut().enumerate() {
            if let Some(series) = self.candidates.iter().find(|series| series.name == method.name) {
                method.pictures = Some(series.stem.clone());
                blocks.extend(self.blocks(&index.to_string(), series)?);
            }
        }
        let page = page(record, blocks)?;
        let metrics = serde_json::to_string_pretty(record).map_err(|cause| Error::io("write", &self.path, cause))?;

        let mut staging = Staging::new(&self.path)?;
        for (view, exr) in self.exrs.iter().enumerate() {
            exr.write(&staging.add(names::exr(view, self.views)))?;
        }
        for series in [&self.references].into_iter().chain(&self.candidates) {
            for (view, spooled) in series.spooled_views.iter().enumerate() {
                for (name, png) in names::pictures(&series.stem, view, self.views).into_iter().zip(&spooled.stills) {
                    files::write(&staging.add(name), self.spool.load(png)?)?;
                }
            }
        }
        files::write(&staging.add(METRICS.into()), metrics + "\n")?;
        files::write(&staging.add(PAGE.into()), page)?;
        let mut obsolete = names::earlier_images(&self.path);
        obsolete.retain(|name| self.path.join(name).canonicalize().is_ok_and(|path| !self.inputs.contains(&path)));
        staging.commit(&obsolete)
    }

    /// The blocks of `series`, which the page knows as `source`.
    fn blocks(&self, source: &str, series: &ImageSeries) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        for (view, spooled) in series.spooled_views.iter().enumerate() {
            for (name, place) in &spooled.blocks {
                blocks.push(Block { view, name: format!("{source}-{name}"), bytes: self.spool.load(place)? });
            }
        }
        Ok(blocks)
    }
}

impl ReferenceFile {
    fn write(&self, path: &Path) -> Result<()> {
        match self {
            Self::Read(exr) => exr.write(path),
            Self::Rendered(scene, seed, reference) => render::reference_exr(scene, *seed, reference).write(path),
        }
    }
}
