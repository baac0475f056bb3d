//! The provenance of a rendered EXR, as text attributes in its header.

use super::fingerprint::{Fingerprint, SceneMatch, shadow_hash};
use super::method::ReferenceSpec;
use crate::error::{Error, Result};
use crate::images::{Exr, Image};
use crate::scene::{Pass, Scene};
use std::fmt::Display;
use std::str::FromStr;

/// The version of the attributes and channels of images, checkpoints and shards.
const FORMAT: u32 = 1;

/// What made an image.
#[derive(Debug, Clone, PartialEq)]
pub struct Provenance {
    /// The release that rendered it.
    pub version: String,
    pub fingerprint: Fingerprint,
    /// Of a shadow pass, unless release 0.1.0 wrote it.
    pub shadow_hash: Option<String>,
    pub method: String,
    pub pass: Pass,
    pub seed: u64,
    /// The camera's, for showing the image without its scene.
    pub exposure: f32,
}

impl Provenance {
    pub fn new(scene: &Scene, method: String, pass: Pass, seed: u64) -> Self {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        let (fingerprint, shadow_hash) = (Fingerprint::of(scene), (pass == Pass::Shadow).then(|| shadow_hash(scene)));
        Self { version, fingerprint, shadow_hash, method, pass, seed, exposure: scene.camera().exposure }
    }

    /// How `scene`, whose provenance is `current`, relates to the stored one. For a shadow pass, only what that sees counts.
    pub fn compare(&self, scene: &Scene, current: &Self) -> SceneMatch {
        if self.shadow_hash.is_some() && self.shadow_hash == current.shadow_hash {
            return SceneMatch::Same;
        }
        self.fingerprint.compare(scene, &current.fingerprint)
    }

    /// Of the shadow pass by the reference, with nothing switched off.
    pub fn of_true_shadow(scene: &Scene, seed: u64) -> Self {
        Self::new(scene, ReferenceSpec::default().canonical(), Pass::Shadow, seed)
    }

    pub fn read(exr: &Exr) -> Result<Self> {
        if !has(exr, "format") {
            return Err(Error::new("its header does not say that `shadowref render` wrote it"));
        }
        let format: u32 = get(exr, "format")?;
        if format > FORMAT {
            return Err(Error::new(format!("it is in format {format}, and this release reads up to {FORMAT}"))
                .with_fix("update shadowref"));
        }
        Ok(Self {
            version: get(exr, "version")?,
            fingerprint: read_fingerprint(exr)?,
            shadow_hash: get(exr, "shadow_hash").ok(),
            method: get(exr, "method")?,
            pass: get(exr, "pass")?,
            seed: get(exr, "seed")?,
            exposure: get(exr, "exposure")?,
        })
    }

    /// An EXR of `image`, which has `spp` samples per pixel, with this header.
    pub fn stamp(&self, image: &Image, spp: u32) -> Exr {
        let mut stamped = Exr::new(image);
        let exr = &mut stamped;
        set(exr, "format", FORMAT);
        set(exr, "version", &self.version);
        write_fingerprint(exr, &self.fingerprint);
        self.shadow_hash.iter().for_each(|hash| set(exr, "shadow_hash", hash));
        set(exr, "method", &self.method);
        set(exr, "pass", self.pass);
        set(exr, "seed", self.seed);
        set(exr, "exposure", self.exposure);
        set(exr, "spp", spp);
        stamped
    }
}

/// Release 0.1.0 wrote only `scene_hash`.
fn read_fingerprint(exr: &Exr) -> Result<Fingerprint> {
    let number = |name| if has(exr, name) { get(exr, name) } else { Ok(1) };
    let (hash, importer_revision) = (Some(get(exr, "scene_hash")?), number("importer_revision")?);
    match number("scene_hash_version")? {
        1 => Ok(Fingerprint { v1: hash, v2: None, importer_revision }),
        2 => Ok(Fingerprint { v1: get(exr, "scene_hash_v1").ok(), v2: hash, importer_revision }),
        version => Err(Error::new(format!("its scene hash is of version {version}, and this release reads up to 2"))
            .with_fix("update shadowref")),
    }
}

fn write_fingerprint(exr: &mut Exr, fingerprint: &Fingerprint) {
    set(exr, "scene_hash", fingerprint);
    set(exr, "scene_hash_version", if fingerprint.v2.is_some() { 2 } else { 1 });
    set(exr, "importer_revision", fingerprint.importer_revision);
    if let (Some(v1), Some(_)) = (&fingerprint.v1, &fingerprint.v2) {
        set(exr, "scene_hash_v1", v1);
    }
}

/// Fails with "its `what` is `found`, not `wanted`" unless they are equal.
pub fn check_equal<T: PartialEq + Display>(what: &str, found: T, wanted: T) -> Result<()> {
    if found == wanted { Ok(()) } else { Err(Error::new(format!("its {what} is {found}, not {wanted}"))) }
}

fn attribute(name: &str) -> String {
    format!("shadowref.{name}")
}

pub fn has(exr: &Exr, name: &str) -> bool {
    exr.attributes.contains_key(&attribute(name))
}

pub fn get<T: FromStr>(exr: &Exr, name: &str) -> Result<T> {
    let value = exr.attributes.get(&attribute(name)).and_then(|text| text.parse().ok());
    value.ok_or_else(|| Error::new(format!("`{}` in its header is missing or damaged", attribute(name))))
}

pub fn set(exr: &mut Exr, name: &str, value: impl Display) {
    exr.attributes.insert(attribute(name), value.to_string());
}
