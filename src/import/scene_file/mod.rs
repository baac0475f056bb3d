//! The TOML scene format.

mod claims;
mod color;
mod filter;
mod keys;
mod light;
mod material;
mod model;
mod object;
#[cfg(test)]
mod tests;
mod value;

use super::context::{Context, Options};
use super::document;
use super::spectrum::Role;
use crate::camera::{Camera, Lens};
use crate::error::{Error, Result};
use crate::images::check_size;
use crate::material::{Density, Material};
use crate::scene::Description;
use crate::spectrum::Color;
use glam::DVec3;
use keys::{CameraKeys, DensityKeys, SceneKeys};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use value::{At, Vector};

/// The scene whose TOML is `text`, with its paths relative to `folder`.
pub fn read(text: &str, folder: &Path, options: Options) -> Result<Description> {
    let text = text.trim_start_matches('\u{feff}');
    Reader::new(text, folder, options).read(&document::parse(text)?)
}

pub fn schema() -> schemars::Schema {
    document::schema::<SceneKeys>()
}

/// Turns a file's tables into a description. Whatever is named twice is made once.
struct Reader<'a> {
    text: &'a str,
    folder: &'a Path,
    scene: Description,
    named_materials: BTreeMap<&'a str, usize>,
    context: Context,
    spectra: HashMap<(PathBuf, Role), Color>,
    densities: HashMap<&'a DensityKeys, Arc<Density>>,
    shapes: object::Shapes,
    models: model::Models<'a>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, folder: &'a Path, options: Options) -> Self {
        Self {
            text,
            folder,
            scene: Description::default(),
            named_materials: BTreeMap::new(),
            context: Context::new(options),
            spectra: HashMap::new(),
            densities: HashMap::new(),
            shapes: object::Shapes::default(),
            models: model::Models::default(),
        }
    }

    fn read(mut self, keys: &'a SceneKeys) -> Result<Description> {
        self.check_claims(keys)?;
        self.scene.camera = keys.camera.as_ref().map(|camera| self.camera(camera)).transpose()?;
        self.scene.spp = keys.render.as_ref().and_then(|render| render.spp).map(|spp| spp.0 as u32);
        self.scene.sky = keys.sky.as_ref().map(|sky| self.sky(sky)).transpose()?;
        for light in &keys.light {
            let light = self.light(light)?;
            self.scene.lights.push(light);
        }
        for (name, changes) in &keys.material {
            let material = self.material(Material { name: name.clone(), ..Material::default() }, changes)?;
            self.scene.notes.extend(super::stained::note(&material));
            let index = self.add_material(material);
            self.named_materials.insert(name, index);
        }
        for object in &keys.object {
            self.add_object(object)?;
        }
        Ok(self.scene)
    }

    fn camera(&self, keys: &At<CameraKeys>) -> Result<Camera> {
        let (position, look_at) = (keys.position.vector(), keys.look_at.vector());
        let Some(forward) = (look_at - position).try_normalize() else {
            return Err(self.at(&keys.look_at, Error::new("`look_at` is the camera's own `position`")));
        };
        let lens = match (keys.fov, &keys.ortho_height) {
            (Some(_), Some(height)) => return Err(self.at(height, either("fov", "ortho_height"))),
            (None, Some(height)) => Lens::Orthographic { height: height.0 },
            (fov, None) => Lens::Perspective { fov: fov.map_or(40.0, f64::from) },
        };
        let mut size = super::DEFAULT_SIZE;
        if let Some(stated) = &keys.size {
            size = stated.numbers().map(|side| side as usize);
            check_size(size).map_err(|error| self.at(stated, error))?;
        }
        let exposure = keys.exposure.map_or(0.0, |stops| stops.0 as f32);
        Ok(Camera { position, look_at, up: self.up(keys.up.as_ref(), forward)?, lens, size, exposure })
    }

    /// The `up` of something that faces along the unit vector `forward`.
    fn up(&self, stated: Option<&At<Vector>>, forward: DVec3) -> Result<DVec3> {
        let serves = |up: DVec3| up.normalize_or_zero().cross(forward).length() > 1e-6;
        match stated {
            Some(up) if serves(up.vector()) => Ok(up.vector()),
            Some(up) => {
                let error = Error::new("`up` is zero, or lies along the direction that is faced");
                Err(self.at(up, error.with_fix("leave it out, or write `up = [0, 0, -1]` to face straight down")))
            }
            None => Ok(if serves(DVec3::Y) { DVec3::Y } else { DVec3::NEG_Z }),
        }
    }

    fn add_material(&mut self, material: Material) -> usize {
        self.scene.materials.push(material);
        self.scene.materials.len() - 1
    }

    /// The file that `name` stands for. If there is none, the fault is on the scene's line.
    fn file<T>(&self, name: &str, place: &At<T>) -> Result<PathBuf> {
        let path = self.folder.join(name.replace('\\', "/"));
        if path.is_file() {
            return Ok(path);
        }
        let error = Error::new(format!("there is no file `{}`", path.display()));
        Err(self.at(place, error.with_fix("give its path relative to the scene file")))
    }

    fn at<T>(&self, place: &At<T>, error: Error) -> Error {
        error.at_offset(self.text, place.offset())
    }
}

fn either(first: &str, second: &str) -> Error {
    Error::new(format!("`{first}` and `{second}` are both given")).with_fix("keep one of them")
}
