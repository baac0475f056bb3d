//! glTF 2.0 and GLB. `docs/gltf.md` says what is read, assumed, ignored and refused.

mod accessor;
mod buffers;
mod container;
mod materials;
mod mesh;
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

use crate::error::{Error, Result};
use crate::scene::Description;
use crate::{files, limits};
use buffers::Buffers;
use nodes::Graph;
use std::collections::BTreeSet;
use std::path::Path;

/// The default scene of the glTF or GLB file at `path`, at rest.
pub fn read(path: &Path) -> Result<Description> {
    let bytes = files::read(path, limits::GLTF_BYTES)?;
    let mut description = parse(&bytes, path.parent().unwrap_or(Path::new(""))).map_err(|error| error.in_file(path))?;
    description.sources.insert(0, path.to_owned());
    Ok(description)
}

fn parse(bytes: &[u8], folder: &Path) -> Result<Description> {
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
    let file = File { root: &root, folder, stored_bytes: buffers.stored_bytes().max(bytes.len() as u64), buffers };
    let built = objects::build(&file, &graph, &mut remarks)?;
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

/// An open file.
struct File<'a> {
    root: &'a schema::Root,
    buffers: Buffers<'a>,
    folder: &'a Path,
    /// The size of the file or of its buffers, whichever is larger.
    stored_bytes: u64,
}

/// What the user should know, each thing once.
#[derive(Default)]
struct Remarks {
    notes: BTreeSet<String>,
    warnings: BTreeSet<String>,
}

impl Remarks {
    fn note(&mut self, note: impl Into<String>) {
        self.notes.insert(note.into());
    }

    fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.insert(warning.into());
    }

    fn extend(&mut self, other: Self) {
        self.notes.extend(other.notes);
        self.warnings.extend(other.warnings);
    }
}

/// Refuses `what` if it takes `claimed` bytes in memory, and that is out of all proportion to the `stored` ones.
fn check_expansion(what: &str, claimed: u64, stored: u64, allowed_anyway: u64) -> Result<()> {
    let limit = allowed_anyway + limits::GLTF_EXPANSION * stored;
    if claimed <= limit {
        return Ok(());
    }
    let [claimed, limit] = [claimed, limit].map(|bytes| bytes >> 20);
    Err(Error::new(format!(
        "its {what} would expand to {claimed} MiB, and the limit for {stored} bytes is {limit} MiB"
    ))
    .with_fix("if the counts in the file are right, export it without compression"))
}
