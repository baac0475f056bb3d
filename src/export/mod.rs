//! A scene as one GLB file, for the user's own engine.

mod document;
mod geometry;
mod materials;
mod rig;
mod textures;

use crate::error::Result;
use crate::files;
use crate::scene::Scene;
use document::Document;
use std::path::Path;

/// Writes `scene` to `path`, and returns a sentence for each kind of thing that glTF could not hold.
pub fn write(scene: &Scene, path: &Path) -> Result<Vec<String>> {
    let mut document = Document::default();
    let mut materials = materials::Materials::default();
    geometry::add(&mut document, &mut materials, scene.description());
    materials.textures.encode(&mut document)?;
    rig::add(&mut document, scene);
    let losses = document.losses();
    files::write_with(path, |file| document.write(file).map_err(|error| error.in_file(path)))?;
    Ok(losses)
}
