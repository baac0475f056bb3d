//! A scene as one GLB file, for the user's own engine.

mod camera_and_lights;
mod geometry;
mod glb;
mod materials;
mod textures;

use crate::error::Result;
use crate::files;
use crate::scene::{Description, Scene};
use glb::GlbBuilder;
use std::path::Path;

/// Writes `scene` to `path`, and returns a sentence for each kind of thing that glTF could not hold.
pub fn write(scene: &Scene, path: &Path) -> Result<Vec<String>> {
    let mut glb = of_objects(scene.description())?;
    camera_and_lights::add(&mut glb, scene)?;
    save(glb, path)
}

/// The same with no camera, lights or sky.
pub fn write_objects(description: &Description, path: &Path) -> Result<Vec<String>> {
    save(of_objects(description)?, path)
}

fn of_objects(description: &Description) -> Result<GlbBuilder> {
    let (mut glb, mut materials) = (GlbBuilder::default(), materials::MaterialTable::default());
    geometry::add(&mut glb, &mut materials, description);
    materials.textures.encode(&mut glb).map(|()| glb)
}

fn save(glb: GlbBuilder, path: &Path) -> Result<Vec<String>> {
    let losses = glb.losses();
    files::write_with(path, |file| glb.write(file).map_err(|error| error.in_file(path))).map(|()| losses)
}
