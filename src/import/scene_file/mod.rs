//! The TOML scene format.

mod camera;
mod color;
mod filter;
mod keys;
mod light;
mod material;
mod model;
mod object;
mod path;
mod preflight;
mod reader;
mod sky;
#[cfg(test)]
mod tests;
mod value;

use super::context::ImportContext;
use super::document;
use crate::error::Result;
use crate::material::Material;
use crate::scene::Description;
use keys::SceneKeys;
use reader::SceneReader;
use std::path::Path;

/// The scene whose TOML is `text`, with its paths relative to `folder`.
pub fn read(text: &str, folder: &Path, context: ImportContext) -> Result<Description> {
    let text = &document::normalized(text);
    SceneReader::new(text, folder, context).read(&document::parse(text)?)
}

#[cfg(test)]
pub fn schema() -> schemars::Schema {
    document::schema::<SceneKeys>()
}

impl<'a> SceneReader<'a> {
    fn read(mut self, keys: &'a SceneKeys) -> Result<Description> {
        self.preflight(keys)?;
        self.cameras(keys)?;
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
        if let Some(sky) = &keys.sky {
            self.sun_of_sky(sky)?;
        }
        self.check_view_suns(keys)?;
        Ok(self.scene)
    }
}
