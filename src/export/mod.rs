//! A scene as one GLB file, for the user's own engine.

mod camera_and_lights;
mod geometry;
mod glb;
mod materials;
mod textures;

use crate::error::Result;
use crate::files;
use crate::scene::Scene;
use glb::GlbBuilder;
use std::path::Path;

/// Writes `scene` to `path`, and returns a sentence for each kind of thing that glTF could not hold.
pub fn write(scene: &Scene, path: &Path) -> Result<Vec<String>> {
    let mut glb = GlbBuilder::default();
    let mut materials = materials::MaterialTable::default();
    geometry::add(&mut glb, &mut materials, scene.description());
    materials.textures.encode(&mut glb)?;
    camera_and_lights::add(&mut glb, scene)?;
    let losses = glb.losses();
    files::write_with(path, |file| glb.write(file).map_err(|error| error.in_file(path)))?;
    Ok(losses)
}
