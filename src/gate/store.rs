//! The files beside a suite: a blessed image for each case, and references, which cases share.

use super::suite::Case;
use crate::compare::{EvalSettings, Evaluation};
use crate::error::{Error, Result};
use crate::images::{Exr, Image};
use crate::raster::PRESET_REVISION;
use crate::render::provenance::{self, Provenance, check_equal};
use crate::render::{BatchTotals, Budget, Manifest, ReferenceRender, SceneMatch};
use crate::scene::{Scene, Shot};
use crate::{files, integrator, limits};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::Xxh3;

pub const BLESSED_SUFFIX: &str = ".blessed.exr";
const REFERENCE_SUFFIX: &str = ".reference.exr";

/// Everything that determines a case's reference. The release is left out, so that later ones accept stored files.
pub struct ReferenceKey {
    scene: Scene,
    provenance: Provenance,
    /// The size, budget and seed, in words. A default is left out, so that it may change.
    settings: String,
    pub hash: String,
}

impl ReferenceKey {
    pub fn new(scene: &Scene, settings: &EvalSettings, given_reference: bool) -> Self {
        let Budget { spp, noise, time } = settings.budget;
        let [width, height] = scene.camera().size;
        let parts = [
            Some(format!("{width}x{height}")),
            spp.or(scene.description().spp.filter(|_| !settings.budget.is_open_ended()))
                .map(|spp| format!("spp {spp}")),
            noise.map(|noise| format!("noise {noise}")),
            time.map(|time| format!("time {}s", time.as_secs_f64())),
            Some(format!("seed {}", settings.seed)),
            given_reference.then(|| "a given reference".to_owned()),
        ];
        let provenance = Provenance::of_true_shadow(scene, settings.seed);
        let settings = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let hash = text_hash(&format!("{} {settings}", provenance.shadow_hash.as_deref().unwrap_or_default()));
        Self { scene: scene.clone(), provenance, settings, hash }
    }

    pub fn reference_file(&self, reference: &ReferenceRender) -> Exr {
        let mut exr = self.stamp(&self.provenance, &reference.image, reference.spp);
        reference.totals.write(&mut exr);
        exr
    }

    /// `reference` is the name of the stored reference, if the case uses one.
    pub fn blessed_file(&self, case: &Case, present: &Evaluation, spp: u32, reference: Option<&str>) -> Result<Exr> {
        let Evaluation { image, score, .. } = present;
        let mut exr = self.stamp(&Provenance { method: case.subject.label(), ..self.provenance.clone() }, image, spp);
        if let Some(name) = reference {
            provenance::set(&mut exr, "reference", name);
        }
        provenance::set(&mut exr, "integrator_revision", integrator::REVISION);
        provenance::set(&mut exr, "preset_revision", PRESET_REVISION);
        provenance::set(&mut exr, "error", format_args!("{:.6}", score.error));
        provenance::set(&mut exr, "manifest", serde_json::json!(Manifest::of(&self.scene)));
        provenance::set(&mut exr, "source_hash", source_hash(&self.scene)?);
        Ok(exr)
    }

    fn stamp(&self, provenance: &Provenance, image: &Image, spp: u32) -> Exr {
        let mut exr = provenance.stamp(image, spp);
        provenance::set(&mut exr, "settings", &self.settings);
        provenance::set(&mut exr, "recipe_hash", &self.hash);
        exr
    }

    pub fn validity(&self, blessed: &StoredImage) -> Validity {
        if blessed.settings != self.settings {
            return Validity::Stale(format!("it was blessed at {}, and is now at {}", blessed.settings, self.settings));
        }
        // This catches what no importer revision records, such as a new image decoder.
        let same_files = || blessed.source_hash.is_some() && blessed.source_hash == source_hash(&self.scene).ok();
        match blessed.provenance.compare(&self.scene, &self.provenance) {
            SceneMatch::Same => Validity::Current,
            SceneMatch::Changed if !same_files() => {
                Validity::Stale("its scene has changed since it was blessed".into())
            }
            SceneMatch::Reinterpreted | SceneMatch::Changed => Validity::Reinterpreted,
        }
    }

    /// The reference in the file at `path`, if it matches this key.
    pub fn read_reference(&self, path: &Path) -> Result<ReferenceRender> {
        let StoredImage { image, spp, settings, provenance, totals, .. } = StoredImage::read(path)?;
        let agreement = check_equal("size, budget and seed", &settings, &self.settings).and(check_equal(
            "method",
            &provenance.method,
            &self.provenance.method,
        ));
        agreement.map_err(|error| error.in_file(path))?;
        if provenance.compare(&self.scene, &self.provenance) != SceneMatch::Same {
            return Err(Error::new("it is the reference of another scene").in_file(path));
        }
        Ok(ReferenceRender { image: image.into(), spp, noise: None, totals, warnings: totals.warnings(spp) })
    }
}

/// Whether a blessed image still applies.
#[derive(Debug, PartialEq)]
pub enum Validity {
    Current,
    /// The scene's files are unchanged, but this release reads them differently.
    Reinterpreted,
    /// With the reason.
    Stale(String),
}

/// A digest of the shot, and of the files that `scene` was read from with CRLF as LF, which version control may change.
fn source_hash(scene: &Scene) -> Result<String> {
    let mut hasher = Xxh3::new();
    for path in &scene.description().sources {
        let (bytes, mut start) = (files::read(path, limits::GLTF_BYTES)?, 0);
        for end in memchr::memmem::find_iter(&bytes, b"\r\n").chain([bytes.len()]) {
            hasher.update(&bytes[std::mem::replace(&mut start, end + 1)..end]);
        }
        hasher.update(&hasher.digest128().to_le_bytes());
    }
    let (Shot { camera, sun, time }, playback) = (scene.shot(), scene.description().playback.clone());
    let parts = [
        camera.map(|it| it.text),
        sun.map(|it| it.text),
        time.map(|it| it.to_string()),
        playback.and_then(|it| it.clip),
    ];
    for (index, part) in parts.into_iter().enumerate() {
        hasher.update(part.map(|text| format!("{index} {text}\n")).unwrap_or_default().as_bytes());
    }
    Ok(format!("{:032x}", hasher.digest128()))
}

/// 32 hexadecimal digits. They are part of stored files' names, so they must not change.
fn text_hash(text: &str) -> String {
    Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A blessed image or a reference, as read back.
pub struct StoredImage {
    pub image: Image,
    pub provenance: Provenance,
    /// The name of a blessed image's stored reference.
    pub reference: Option<String>,
    pub totals: BatchTotals,
    pub preset_revision: u32,
    spp: u32,
    settings: String,
    /// These three are those of a blessed image, unless release 0.1.0 wrote it.
    pub error: Option<f64>,
    pub manifest: Option<Manifest>,
    source_hash: Option<String>,
}

impl StoredImage {
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_exr(&Exr::read(path)?, path)
    }

    /// `exr` was read from `path`.
    pub fn from_exr(exr: &Exr, path: &Path) -> Result<Self> {
        Self::decode(exr).map_err(|error| error.in_file(path))
    }

    fn decode(exr: &Exr) -> Result<Self> {
        let (provenance, image) = (Provenance::read(exr)?, exr.to_image()?);
        image.check_finite()?;
        // A NaN standard error would hide any drift.
        if image.stderr.iter().flatten().any(|stderr| !stderr.is_finite()) {
            return Err(Error::new("its error bars are damaged"));
        }
        let is_plain = |name: &String| name.ends_with(REFERENCE_SUFFIX) && name.chars().all(is_portable);
        Ok(Self {
            image,
            provenance,
            reference: provenance::get(exr, "reference").ok().filter(is_plain),
            totals: BatchTotals::read(exr)?,
            preset_revision: provenance::get(exr, "preset_revision").unwrap_or(1),
            spp: provenance::get(exr, "spp")?,
            settings: provenance::get(exr, "settings")?,
            error: provenance::get(exr, "error").ok(),
            manifest: provenance::get::<String>(exr, "manifest").ok().and_then(|json| serde_json::from_str(&json).ok()),
            source_hash: provenance::get(exr, "source_hash").ok(),
        })
    }
}

/// Where a suite's files are.
pub struct SuiteFolder {
    pub folder: PathBuf,
    /// Keeps apart the cases of suites that share a folder.
    prefix: String,
}

impl SuiteFolder {
    pub fn beside(suite: &Path) -> Self {
        let folder = files::folder_of(suite);
        let prefix = match stem(suite).as_str() {
            "suite" => String::new(),
            other => format!("{other}+"),
        };
        Self { folder: folder.to_owned(), prefix }
    }

    pub fn blessed_name(&self, case: &Case) -> String {
        format!("{}{}{BLESSED_SUFFIX}", self.prefix, file_safe(&case.name))
    }

    pub fn blessed_path(&self, case: &Case) -> PathBuf {
        self.folder.join(self.blessed_name(case))
    }

    pub fn reference_name(case: &Case, key: &ReferenceKey) -> String {
        format!("{}.{}{REFERENCE_SUFFIX}", stem(&case.scene), &key.hash[..8])
    }
}

fn stem(path: &Path) -> String {
    file_safe(&path.file_stem().unwrap_or_default().to_string_lossy())
}

fn is_portable(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}

/// `name` if any file system takes it; else something like it, with a hash that keeps it unique.
fn file_safe(name: &str) -> String {
    const LONGEST: usize = 80;
    let keeps = |(index, c): (usize, char)| if is_portable(c) && (index, c) != (0, '.') { c } else { '_' };
    let mut safe: String = name.chars().enumerate().take(LONGEST).map(keeps).collect();
    if is_windows_device(&safe) {
        safe.insert(0, '_');
    }
    if safe == name { safe } else { format!("{safe}-{}", &text_hash(name)[..8]) }
}

/// Windows keeps these names whatever follows the dot, so a repository that held one could not be checked out there.
fn is_windows_device(name: &str) -> bool {
    let base = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    match base.strip_suffix(|c: char| c.is_ascii_digit()) {
        Some(port) => matches!(port, "com" | "lpt"),
        None => matches!(&*base, "con" | "prn" | "aux" | "nul"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_of_windows_devices_are_changed() {
        for name in ["aux", "NUL", "com1", "con.old"] {
            assert!(file_safe(name).starts_with(&format!("_{name}-")), "{name}");
        }
        for name in ["cone", "aux2", "com", "old.con"] {
            assert_eq!(file_safe(name), name);
        }
    }
}
