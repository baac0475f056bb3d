//! What a rendered EXR says of itself, as text attributes in its header.

use super::fingerprint::scene_hash;
use super::method::ReferenceSpec;
use crate::error::{Error, Result};
use crate::images::{Exr, Image};
use crate::scene::{Pass, Scene};
use std::fmt::Display;
use std::str::FromStr;

/// The version of the attributes and channels of pictures, checkpoints and shards.
const FORMAT: u32 = 1;

/// What made a picture.
#[derive(Debug, Clone, PartialEq)]
pub struct Provenance {
    /// The release that rendered it.
    pub version: String,
    pub scene_hash: String,
    pub method: String,
    pub pass: Pass,
    pub seed: u64,
    /// The camera's, for showing the picture without its scene.
    pub exposure: f32,
}

impl Provenance {
    pub fn new(scene: &Scene, method: String, pass: Pass, seed: u64) -> Self {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Self { version, scene_hash: scene_hash(scene), method, pass, seed, exposure: scene.camera().exposure }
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
            scene_hash: get(exr, "scene_hash")?,
            method: get(exr, "method")?,
            pass: get(exr, "pass")?,
            seed: get(exr, "seed")?,
            exposure: get(exr, "exposure")?,
        })
    }

    /// `picture`, of `spp` samples a pixel, under this header.
    pub fn stamp(&self, picture: &Image, spp: u32) -> Exr {
        let mut stamped = Exr::new(picture);
        let exr = &mut stamped;
        set(exr, "format", FORMAT);
        set(exr, "version", &self.version);
        set(exr, "scene_hash", &self.scene_hash);
        set(exr, "method", &self.method);
        set(exr, "pass", self.pass);
        set(exr, "seed", self.seed);
        set(exr, "exposure", self.exposure);
        set(exr, "spp", spp);
        stamped
    }
}

/// Fails with "its `what` is `found`, not `wanted`" unless they are equal.
pub fn agree<T: PartialEq + Display>(what: &str, found: T, wanted: T) -> Result<()> {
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
