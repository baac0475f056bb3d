//! Importers for scenes and models.

mod alpha;
mod assembly;
mod auto_frame;
mod bitmaps;
mod bounds;
mod budget;
mod bump;
mod context;
mod defaults;
mod density;
mod deserializer;
mod document;
#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
mod ies;
mod inspect;
mod locate;
mod material_sampling;
mod model;
mod numbers;
mod obj;
mod options;
mod parts;
mod ply;
mod polygons;
mod scene_file;
mod sky_map;
mod sky_sun;
mod spectrum;
mod stained_glass;
mod summary;
#[cfg(test)]
mod tests;
mod triangulate;
mod udim;
#[cfg(feature = "usd")]
mod usd;
mod vdb;

pub use deserializer::Spanned;
#[cfg(feature = "cli")]
pub use document::{normalized as normalized_toml, parse as parse_toml};
pub use options::{ImportOptions, REVISION};
pub use summary::Summary;
#[cfg(test)]
pub use {document::schema as toml_schema, scene_file::schema};

use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::images::check_size;
use crate::scene::{CompiledMaterial, Description, Object, Playback, Scene, Shot};
use crate::{files, limits};
use context::ImportContext;
use defaults::DEFAULT_SIZE;
use glam::DVec3;
use inspect::{faces_light, mesh_warnings, sees_light, shows_objects, visibility_warning};
use model::read_model;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// What the scene or model at `path` holds, before auto-framing.
pub fn read(path: &Path) -> Result<Description> {
    read_with(path, ImportOptions::default(), None)
}

/// With a `playback`, what it plays can be posed.
pub fn read_with(path: &Path, options: ImportOptions, playback: Option<Playback>) -> Result<Description> {
    let description = read_file(path, ImportContext::new(options, playback.clone()))?;
    let clips = || description.animations.iter().filter(|clip| !clip.is_path).map(|clip| clip.name.as_str());
    if let Some(name) =
        playback.as_ref().and_then(|it| it.clip.as_ref()).filter(|name| !clips().any(|own| own == *name))
    {
        let error = Error::unknown("clip", name, clips()).in_file(path);
        return Err(if clips().next().is_none() {
            error.with_fix("it has no animations: leave out --clip")
        } else {
            error
        });
    }
    let mut description = Description { playback, ..description };
    match (description.playback.is_some(), description.animations.is_empty()) {
        (true, true) => description.warnings.push("nothing in it is animated, so it is the same at every time".into()),
        (false, false) => {
            description.notes.push("it is animated, and is at rest unless --at or --frames poses it".into())
        }
        _ => {}
    }
    Ok(description)
}

fn read_file(path: &Path, mut context: ImportContext) -> Result<Description> {
    if files::extension(path) == "toml" {
        let text = files::read_text(path, limits::SCENE_FILE)?;
        let mut scene = scene_file::read(&text, path.parent().unwrap_or(Path::new("")), context)
            .map_err(|error| error.in_file(path))?;
        scene.sources.insert(0, path.to_owned());
        return Ok(scene);
    }
    let mut model = read_model(path, &mut context)?;
    model.objects = parts::MeshMerger::default().join_solids(std::mem::take(&mut model.objects), &model.materials);
    model.warnings.extend(stained_glass::model_warning(&model, path));
    model.warnings.extend(model.materials.iter().filter_map(model::blending_warning));
    Ok(model)
}

/// The scene whose TOML is `text`, with its paths relative to `folder`.
pub fn read_toml(text: &str, folder: &Path) -> Result<Description> {
    scene_file::read(text, folder, ImportContext::default())
}

/// The scene of a file's `tables`, in which a `mesh` may also name one of `meshes`.
pub fn read_tables(tables: &toml::Table, meshes: HashMap<String, Arc<Mesh>>, folder: &Path) -> Result<Description> {
    let text = format!("format = 1\n{tables}");
    scene_file::read(&text, folder, ImportContext { meshes, ..ImportContext::default() })
        .map_err(Error::without_line_number)
}

/// The importers' warnings, and those about the built scene and its view.
pub fn warnings(scene: &Scene) -> Vec<String> {
    scene_warnings(scene).into_iter().chain(visibility_warning(scene).map(str::to_owned)).collect()
}

/// Those that hold in any view.
pub fn scene_warnings(scene: &Scene) -> Vec<String> {
    [scene.description().warnings.clone(), mesh_warnings(scene.description())].concat()
}

/// Reads, auto-frames and builds the scene or model at `path`. `size` replaces the camera's.
pub fn load(path: &Path, size: Option<[usize; 2]>) -> Result<Scene> {
    load_playing(path, size, None)
}

/// The same, ready to be posed if there is a `playback`.
pub fn load_playing(path: &Path, size: Option<[usize; 2]>, playback: Option<Playback>) -> Result<Scene> {
    build(read_with(path, ImportOptions::default(), playback)?, size).map_err(|error| error.in_file(path))
}

/// What `info` prints: the contents of `description` before auto-framing, and the warnings of the scene built from it.
pub fn summarize(at_rest: &Description, time: Option<f64>) -> Result<Summary> {
    let posed = time.map(|time| at_rest.at(time)).transpose()?;
    let description = posed.as_ref().unwrap_or(at_rest);
    let extent = bounds::WorldBounds::exact(&description.objects);
    if extent.is_none() {
        let materials: Vec<_> = description.materials.iter().map(CompiledMaterial::new).collect();
        let mut summary = Summary::new(description, &materials, extent);
        summary.warnings.push("it holds no surface to render".to_owned());
        return Ok(summary);
    }
    let scene = build(at_rest.clone(), None)?.in_shot(&Shot { time, ..Shot::default() })?;
    let mut summary = Summary::new(description, &scene.geometry().materials, extent);
    (summary.notes, summary.warnings) = (scene.description().notes.clone(), warnings(&scene));
    Ok(summary)
}

/// The files of `scene` as an earlier `revision` of the importers reads them. `None` if it cannot.
pub fn reload(scene: &Scene, revision: usize) -> Option<Scene> {
    let (options, Description { sources, playback, .. }) = (ImportOptions::of_revision(revision)?, scene.description());
    let description = read_with(sources.first()?, options, playback.clone()).ok()?;
    let description = Description { importer_revision: Some(revision), ..description };
    build_with(description, Some(scene.camera().size), options).and_then(|loaded| loaded.in_shot(&scene.shot())).ok()
}

/// Auto-frames a bare model, or a scene without a camera, and builds it. `size` replaces every camera's.
pub fn build(description: Description, size: Option<[usize; 2]>) -> Result<Scene> {
    build_with(description, size, ImportOptions::default())
}

fn build_with(mut description: Description, size: Option<[usize; 2]>, options: ImportOptions) -> Result<Scene> {
    size.map(check_size).transpose()?;
    check_coordinates(&description.objects)?;
    if let Some(size) = size {
        description.resize_cameras(size);
    }
    if !(description.bare && description.camera.is_some() && options.checks_first_camera) {
        return frame_and_compile(description, size);
    }
    let scene = frame_and_compile(description.clone(), size)?;
    // The floor that auto-framing adds is no reason to keep a camera.
    let shows_model = |scene: &Scene| shows_objects(scene, description.objects.len());
    let is_useful = |scene: &Scene| sees_light(scene) && shows_model(scene);
    if is_useful(&scene) {
        return Ok(scene);
    }
    let others = description.views.iter().take(limits::VIEWS);
    let other = others.skip(1).find(|view| is_useful(&scene.with_camera(view.camera))).cloned();
    // A file with its own lights may well be aimed at a shadow.
    if other.is_none() && !description.lights.is_empty() && faces_light(&scene) && shows_model(&scene) {
        return Ok(scene);
    }
    let instead =
        other.as_ref().map_or("auto-framing added another".to_owned(), |view| format!("`{}` is used", view.name));
    description.notes.push(format!("its first camera sees nothing of it that is lit, so {instead}"));
    (description.camera, description.camera_motion) =
        other.map_or((None, None), |view| (Some(view.camera), view.motion));
    Ok(Some(frame_and_compile(description, size)?).filter(sees_light).unwrap_or(scene))
}

fn frame_and_compile(mut description: Description, size: Option<[usize; 2]>) -> Result<Scene> {
    if description.bare || description.camera.is_none() {
        // The framing is the same at every time, and covers the whole animation.
        let (own, swept) = (description.objects.len(), swept_objects(&description));
        let added = own..own + swept.len();
        description.objects.extend(swept);
        auto_frame::auto_frame(&mut description, size.unwrap_or(DEFAULT_SIZE))?;
        description.objects.drain(added);
    }
    Scene::new(description)
}

/// The objects that move, at several times.
fn swept_objects(description: &Description) -> Vec<Object> {
    const POSES: u8 = 8;
    let seconds = description.animations.iter().map(|clip| clip.seconds).fold(0.0, f64::max);
    let poses = (0..=POSES).filter(|_| description.has_moving_parts());
    let poses = poses.filter_map(|pose| description.at(seconds * f64::from(pose) / f64::from(POSES)).ok());
    poses.flat_map(|posed| posed.objects).filter(|object| object.motion.is_some()).collect()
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
