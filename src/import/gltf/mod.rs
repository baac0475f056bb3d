//! glTF 2.0 and GLB. `docs/gltf.md` says what is read, assumed, ignored and refused.

mod accessor;
mod buffers;
mod camera_and_lights;
mod container;
mod diagnostics;
mod file;
mod materials;
mod mesh;
mod meshopt;
mod nodes;
mod objects;
mod plan;
mod primitive;
mod schema;
mod skin;
mod textures;
mod uri;
mod values;

use super::budget::DecodeBudgets;
use crate::error::Result;
use crate::scene::Description;
use crate::{files, limits};
use buffers::BufferStore;
use diagnostics::Diagnostics;
use file::GltfFile;
use nodes::SceneGraph;
use std::path::Path;

/// The default scene of the glTF or GLB file at `path`, at rest.
pub fn read(path: &Path, budgets: &DecodeBudgets) -> Result<Description> {
    let bytes = files::read(path, limits::GLTF_BYTES)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut description = parse(&bytes, folder, budgets).map_err(|error| error.in_file(path))?;
    description.sources.insert(0, path.to_owned());
    Ok(description)
}

fn parse(bytes: &[u8], folder: &Path, budgets: &DecodeBudgets) -> Result<Description> {
    let mut diagnostics = Diagnostics::default();
    let (root, chunk) = container::open(bytes, &mut diagnostics)?;
    let sky = camera_and_lights::sky(&root)?;
    let graph = SceneGraph::walk(&root, &mut diagnostics)?;
    let camera = camera_and_lights::camera(&root, &graph, &mut diagnostics)?;
    let lights = camera_and_lights::lights(&root, &graph, &mut diagnostics)?;
    if !root.animations.is_empty() {
        diagnostics.note("animations are ignored: every node is at rest");
    }
    let buffers = BufferStore::load(&root, chunk, folder)?;
    let stored = buffers.stored_bytes().max(bytes.len() as u64);
    budgets.geometry.credit(stored);
    budgets.textures.credit(stored);
    let file = GltfFile { root: &root, folder, buffers };
    let built = objects::build(&file, &graph, budgets, &mut diagnostics)?;
    Ok(Description {
        camera,
        sky,
        // A file from `export` has been auto-framed already.
        bare: root.extras.0.is_none(),
        lights,
        warnings: diagnostics.warnings.into_iter().collect(),
        notes: diagnostics.notes.into_iter().collect(),
        sources: [file.buffers.files, built.sources].concat(),
        ..built
    })
}
