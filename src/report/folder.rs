//! The output folder. Nothing in it changes until the whole comparison has succeeded.

use super::page::page;
use super::sheet::Sheet;
use crate::compare::{Judge, Plate, Record};
use crate::error::{Error, Result};
use crate::images::Exr;
use crate::{files, parallel, render};
use std::path::{Path, PathBuf};

const PAGE: &str = "report.html";
const METRICS: &str = "metrics.json";
const REFERENCE: &str = "reference";
const PICTURES: [&str; 3] = ["shadow", "beauty", "error"];
const LONGEST_STEM: usize = 60;

/// Gathers a comparison's plates, and writes them out.
pub struct Folder {
    path: PathBuf,
    views: usize,
    references: Album,
    entrants: Vec<Album>,
    exrs: Vec<Exr>,
}

/// The sheets of one entrant, view by view.
struct Album {
    name: String,
    /// What its files' names begin with.
    stem: String,
    sheets: Vec<Sheet>,
}

impl Folder {
    /// Fails now if any of its files could not be written later.
    pub fn new(path: &Path, views: usize, entrants: impl Iterator<Item = String>) -> Result<Self> {
        let album = |name: String, stem| Album { name, stem, sheets: Vec::new() };
        let folder = Self {
            path: path.to_owned(),
            views,
            references: album(REFERENCE.to_owned(), REFERENCE.to_owned()),
            entrants: entrants.enumerate().map(|(index, name)| album(name.clone(), stem(index, &name))).collect(),
            exrs: Vec::new(),
        };
        let albums = || folder.albums().flat_map(|album| (0..views).map(move |view| (album, view)));
        let pictures = albums().flat_map(|(album, view)| folder.picture_paths(album, view));
        let others =
            [folder.page_path(), path.join(METRICS)].into_iter().chain((0..views).map(|it| folder.exr_path(it)));
        others.chain(pictures).try_for_each(|path| files::check_writable(&path))?;
        Ok(folder)
    }

    pub fn page_path(&self) -> PathBuf {
        self.path.join(PAGE)
    }

    pub fn keep(&mut self, plate: &Plate) -> Result<()> {
        let album = plate.entrant.map_or(&mut self.references, |index| &mut self.entrants[index]);
        album.sheets.push(Sheet::new(plate)?);
        if self.exrs.len() < self.references.sheets.len() {
            let Judge { scene, terms, reference, .. } = plate.judge;
            self.exrs.push(render::reference_exr(scene, terms.seed, reference));
        }
        Ok(())
    }

    /// Takes `exr` as the next view's reference, in place of one that is made from its plate.
    pub fn keep_exr(&mut self, exr: Exr) {
        self.exrs.push(exr);
    }

    /// Writes every file, and notes in `record` what each method's pictures are called.
    pub fn write(&self, record: &mut Record) -> Result<()> {
        let album_of = |name: &str| self.entrants.iter().find(|album| album.name == name);
        let mut sheets = Vec::new();
        for method in &mut record.methods {
            let album = album_of(&method.name);
            method.pictures = album.map(|album| album.stem.clone());
            sheets.push(album.map_or(&[][..], |album| &album.sheets));
        }
        let page = page(record, &self.references.sheets, &sheets)?;
        let metrics = serde_json::to_string_pretty(record).map_err(|cause| Error::io("write", &self.path, cause))?;

        let (exrs, pictures) = parallel::join(
            || self.exrs.iter().enumerate().try_for_each(|(view, exr)| exr.write(&self.exr_path(view))),
            || parallel::map(self.albums(), |album| self.write_pictures(album)).into_iter().collect::<Result<()>>(),
        );
        exrs.and(pictures)?;
        files::write(&self.path.join(METRICS), metrics + "\n")?;
        files::write(&self.page_path(), page)
    }

    fn write_pictures(&self, album: &Album) -> Result<()> {
        for (view, sheet) in album.sheets.iter().enumerate() {
            for (path, png) in self.picture_paths(album, view).iter().zip([&sheet.shadow, &sheet.beauty, &sheet.heat]) {
                files::write(path, png)?;
            }
        }
        Ok(())
    }

    fn albums(&self) -> impl Iterator<Item = &Album> {
        [&self.references].into_iter().chain(&self.entrants)
    }

    fn view_path(&self, view: usize) -> PathBuf {
        if self.views > 1 { self.path.join(format!("view-{}", view + 1)) } else { self.path.clone() }
    }

    fn exr_path(&self, view: usize) -> PathBuf {
        self.view_path(view).join(format!("{REFERENCE}.exr"))
    }

    fn picture_paths(&self, album: &Album, view: usize) -> [PathBuf; 3] {
        PICTURES.map(|picture| self.view_path(view).join(format!("{}.{picture}.png", album.stem)))
    }
}

/// A file name that is safe on any system. The number keeps it apart from every other, and from Windows' devices.
fn stem(index: usize, name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.fold(format!("{:02}", index + 1), |stem, word| stem + "-" + word);
    stem.truncate(LONGEST_STEM);
    stem
}
