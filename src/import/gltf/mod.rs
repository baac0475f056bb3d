//! glTF 2.0 and GLB. `docs/gltf.md` says what is read, assumed, ignored and refused.

mod accessor;
mod buffers;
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
mod rig;
mod schema;
mod skin;
mod textures;
mod uri;
mod values;

use super::budget::Budgets;
use crate::error::Result;
use crate::scene::Description;
use crate::{files, limits};
use buffers::Buffers;
use diagnostics::Remarks;
use file::File;
use nodes::Graph;
use std::path::Path;

/// The default scene of the glTF or GLB file at `path`, at rest.
pub fn read(path: &Path, budgets: &Budgets) -> Result<Description> {
    let bytes = files::read(path, limits::GLTF_BYTES)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut description = parse(&bytes, folder, budgets).map_err(|error| error.in_file(path))?;
    description.sources.insert(0, path.to_owned());
    Ok(description)
}

fn parse(bytes: &[u8], folder: &Path, budgets: &Budgets) -> Result<Description> {
    let mut remarks = Remarks::default();
    let (root, chunk) = container::open(bytes, &mut remarks)?;
    let sky = rig::sky(&root)?;
    let graph = Graph::walk(&root, &mut remarks)?;
    let camera = rig::camera(&root, &graph, &mut remarks)?;
    let lights = rig::lights(&root, &graph, &mut remarks)?;
    if !root.animations.is_empty() {
        remarks.note("animations are ignored: every node is at rest");
    }
    let buffers = Buffers::load(&root, chunk, folder)?;
    let stored = buffers.stored_bytes().max(bytes.len() as u64);
    budgets.geometry.earn(stored);
    budgets.textures.earn(stored);
    let file = File { root: &root, folder, buffers };
    let built = objects::build(&file, &graph, budgets, &mut remarks)?;
    Ok(Description {
        camera,
        sky,
        // What `export` wrote has been staged already.
        bare: root.extras.0.is_none(),
        lights,
        warnings: remarks.warnings.into_iter().collect(),
        notes: remarks.notes.into_iter().collect(),
        sources: [file.buffers.files, built.sources].concat(),
        ..built
    })
}
