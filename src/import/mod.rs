//! Importers for scenes and models: TOML, OBJ and glTF.

mod auto_frame;
mod bitmaps;
mod bounds;
mod budget;
mod context;
mod defaults;
mod density;
mod deserializer;
mod document;
mod gltf;
mod inspect;
mod locate;
mod material_sampling;
mod model;
mod obj;
mod parts;
mod scene_file;
mod spectrum;
mod stained_glass;
mod summary;
#[cfg(test)]
mod tests;

pub use context::{ImportOptions, REVISION};
pub use deserializer::Spanned;
#[cfg(feature = "cli")]
pub use document::parse as parse_toml;
pub use summary::Summary;
#[cfg(test)]
pub use {document::schema as toml_schema, scene_file::schema};

use crate::error::{Error, Result};
use crate::images::check_size;
use crate::scene::{CompiledMaterial, Description, Object, Scene};
use crate::{files, limits};
use context::ImportContext;
use defaults::DEFAULT_SIZE;
use glam::DVec3;
use inspect::inspect;
use model::read_model;
use std::path::Path;

/// What the scene or model at `path` holds, before auto-framing.
pub fn read(path: &Path) -> Result<Description> {
    read_with(path, ImportOptions::default())
}

pub fn read_with(path: &Path, options: ImportOptions) -> Result<Description> {
    if files::extension(path) == "toml" {
        let text = files::read_text(path, limits::SCENE_FILE)?;
        let mut scene = scene_file::read(&text, path.parent().unwrap_or(Path::new("")), options)
            .map_err(|error| error.in_file(path))?;
        scene.sources.insert(0, path.to_owned());
        return Ok(scene);
    }
    let mut model = read_model(path, &mut ImportContext::new(options))?;
    model.objects = parts::MeshMerger::default().join_solids(std::mem::take(&mut model.objects), &model.materials);
    model.warnings.extend(stained_glass::model_warning(&model, path));
    Ok(model)
}

/// The scene whose TOML is `text`, with its paths relative to `folder`.
pub fn read_toml(text: &str, folder: &Path) -> Result<Description> {
    scene_file::read(text, folder, ImportOptions::default())
}

/// The importers' warnings, and those about the built scene.
pub fn warnings(scene: &Scene) -> Vec<String> {
    [scene.description().warnings.clone(), inspect(scene)].concat()
}

/// Reads, auto-frames and builds the scene or model at `path`. `size` replaces the camera's.
pub fn load(path: &Path, size: Option<[usize; 2]>) -> Result<Scene> {
    build(read(path)?, size).map_err(|error| error.in_file(path))
}

/// What `info` prints: the contents of `description` before auto-framing, and the warnings of the scene built from it.
pub fn summarize(description: &Description) -> Result<Summary> {
    let extent = bounds::WorldBounds::exact(&description.objects);
    if extent.is_none() {
        let materials: Vec<_> = description.materials.iter().map(CompiledMaterial::new).collect();
        let mut summary = Summary::new(description, &materials, extent);
        summary.warnings.push("it holds no surface to render".to_owned());
        return Ok(summary);
    }
    let scene = build(description.clone(), None)?;
    let mut summary = Summary::new(description, &scene.geometry().materials, extent);
    (summary.notes, summary.warnings) = (scene.description().notes.clone(), warnings(&scene));
    Ok(summary)
}

/// The files of `scene` as an earlier `revision` of the importers reads them. `None` if it cannot.
pub fn reload(scene: &Scene, revision: usize) -> Option<Scene> {
    let description = read_with(scene.description().sources.first()?, ImportOptions::of_revision(revision)?).ok()?;
    build(description, Some(scene.camera().size)).ok()
}

/// Auto-frames a bare model, or a scene without a camera, and builds it. `size` replaces the camera's.
pub fn build(mut description: Description, size: Option<[usize; 2]>) -> Result<Scene> {
    size.map(check_size).transpose()?;
    check_coordinates(&description.objects)?;
    if description.bare || description.camera.is_none() {
        auto_frame::auto_frame(&mut description, size.unwrap_or(DEFAULT_SIZE))?;
    }
    if let Some((camera, size)) = description.camera.as_mut().zip(size) {
        camera.size = size;
    }
    Scene::new(description)
}

/// A model and its transform may each be in range while their product is not.
fn check_coordinates(objects: &[Object]) -> Result<()> {
    let within = |corner: &DVec3| corner.abs().cmple(DVec3::splat(limits::COORDINATE)).all();
    match objects.iter().zip(bounds::box_corners(objects)).find(|(_, corners)| !corners.iter().all(within)) {
        Some((object, _)) => {
            let message =
                format!("`{}` reaches past the limit of {:e} m from the origin", object.name, limits::COORDINATE);
            Err(Error::limit(message).with_fix("scale it down, or move it nearer"))
        }
        None => Ok(()),
    }
}
