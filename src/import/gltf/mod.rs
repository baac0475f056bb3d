//! glTF 2.0 and GLB. `docs/gltf.md` says what is read, assumed, ignored and refused.

mod accessor;
mod animation;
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

use super::context::ImportContext;
use crate::error::Result;
use crate::scene::Description;
use crate::{files, limits};
use animation::Animator;
use buffers::BufferStore;
use diagnostics::Diagnostics;
use file::GltfFile;
use nodes::SceneGraph;
use std::path::Path;

/// The default scene of the glTF or GLB file at `path`, at rest.
pub fn read(path: &Path, context: &ImportContext) -> Result<Description> {
    let bytes = files::read(path, limits::GLTF_BYTES)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut description = parse(&bytes, folder, context).map_err(|error| error.in_file(path))?;
    description.sources.insert(0, path.to_owned());
    Ok(description)
}

fn parse(bytes: &[u8], folder: &Path, context: &ImportContext) -> Result<Description> {
    let budgets = &context.budgets;
    let mut diagnostics = Diagnostics::default();
    let (root, chunk) = container::open(bytes, &mut diagnostics)?;
    let sky = camera_and_lights::sky(&root)?;
    let graph = SceneGraph::walk(&root, &mut diagnostics)?;
    let buffers = BufferStore::load(&root, chunk, folder)?;
    let stored = buffers.stored_bytes().max(bytes.len() as u64);
    budgets.geometry.credit(stored);
    budgets.textures.credit(stored);
    let file = GltfFile { root: &root, folder, buffers, options: context.options };
    let animator = match &context.playback {
        Some(playback) => Animator::new(&file, &graph, (playback, &budgets.geometry), &mut diagnostics)?,
        None => None,
    };
    let motion = |visit: &_| animator.as_ref().and_then(|animator| animator.motion(visit));
    let views = camera_and_lights::views(&root, &graph, &motion, &mut diagnostics)?;
    let lights = camera_and_lights::lights(&root, &graph, (context, &motion), &mut diagnostics)?;
    let built = objects::build(&file, &graph, (budgets, animator.as_ref()), &mut diagnostics)?;
    Ok(Description {
        camera: views.first().map(|view| view.camera),
        camera_motion: views.first().and_then(|view| view.motion.clone()),
        views,
        animations: animation::clips(&file),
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
