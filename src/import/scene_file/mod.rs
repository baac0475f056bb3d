//! The TOML scene format.

mod color;
mod filter;
mod keys;
mod light;
mod material;
mod model;
mod object;
mod preflight;
mod reader;
#[cfg(test)]
mod tests;
mod value;

use super::context::ImportOptions;
use super::defaults::DEFAULT_SIZE;
use super::document;
use crate::camera::{Camera, Lens};
use crate::error::{Error, Result};
use crate::images::check_size;
use crate::import::deserializer::Spanned;
use crate::material::Material;
use crate::scene::Description;
use keys::{CameraKeys, SceneKeys};
use reader::{SceneReader, either};
use std::path::Path;

/// The scene whose TOML is `text`, with its paths relative to `folder`.
pub fn read(text: &str, folder: &Path, options: ImportOptions) -> Result<Description> {
    let text = text.trim_start_matches('\u{feff}');
    SceneReader::new(text, folder, options).read(&document::parse(text)?)
}

#[cfg(test)]
pub fn schema() -> schemars::Schema {
    document::schema::<SceneKeys>()
}

impl<'a> SceneReader<'a> {
    fn read(mut self, keys: &'a SceneKeys) -> Result<Description> {
        self.preflight(keys)?;
        self.scene.camera = keys.camera.as_ref().map(|camera| self.camera(camera)).transpose()?;
        self.scene.spp = keys.render.as_ref().and_then(|render| render.spp).map(|spp| spp.0 as u32);
        self.scene.sky = keys.sky.as_ref().map(|sky| self.sky(sky)).transpose()?;
        for light in &keys.light {
            let light = self.light(light)?;
            self.scene.lights.push(light);
        }
        for (name, changes) in &keys.material {
            let material = self.material(Material { name: name.clone(), ..Material::default() }, changes)?;
            self.scene.notes.extend(super::stained_glass::note(&material));
            let index = self.add_material(material);
            self.named_materials.insert(name, index);
        }
        for object in &keys.object {
            self.add_object(object)?;
        }
        Ok(self.scene)
    }

    fn camera(&self, keys: &Spanned<CameraKeys>) -> Result<Camera> {
        let (position, look_at) = (keys.position.vector(), keys.look_at.vector());
        let Some(forward) = (look_at - position).try_normalize() else {
            return Err(self.at(&keys.look_at, Error::new("`look_at` is the camera's own `position`")));
        };
        let lens = match (keys.fov, &keys.ortho_height) {
            (Some(_), Some(height)) => return Err(self.at(height, either("fov", "ortho_height"))),
            (None, Some(height)) => Lens::Orthographic { height: height.0 },
            (fov, None) => Lens::Perspective { fov: fov.map_or(40.0, f64::from) },
        };
        let mut size = DEFAULT_SIZE;
        if let Some(stated) = &keys.size {
            size = stated.numbers().map(|side| side as usize);
            check_size(size).map_err(|error| self.at(stated, error))?;
        }
        let exposure = keys.exposure.map_or(0.0, |stops| stops.0 as f32);
        Ok(Camera { position, look_at, up: self.up(keys.up.as_ref(), forward)?, lens, size, exposure })
    }
}
