//! What the importers share while one scene is read.

use super::bitmaps::BitmapCache;
use super::budget::DecodeBudgets;
use crate::geometry::Mesh;
use crate::scene::Playback;
use std::collections::HashMap;
use std::sync::Arc;

/// The choices that differ between revisions of the importers.
///
/// A stored file records the revision that read its scene. Reading the scene again with that revision's options shows
/// whether its files were edited or are only read differently now. So a change to what an importer makes of a file that
/// it already accepted needs a field here, which keeps the old behaviour, and a new row in [`REVISIONS`].
#[derive(Debug, Clone, Copy)]
pub struct ImportOptions {
    /// An OBJ's vertices are welded within blocks of this many faces. Version 1 of the scene hash depends on it.
    pub obj_block_faces: usize,
    pub reads_light_range: bool,
    /// Whether a bare model's camera is replaced if it sees nothing that is lit.
    pub checks_first_camera: bool,
}

/// From revision 1 on. A released row never changes.
const REVISIONS: &[ImportOptions] = &[
    ImportOptions { obj_block_faces: 8192, reads_light_range: false, checks_first_camera: false },
    ImportOptions { obj_block_faces: 8192, reads_light_range: true, checks_first_camera: true },
];

/// The present revision.
pub const REVISION: usize = REVISIONS.len();

impl ImportOptions {
    pub fn of_revision(revision: usize) -> Option<Self> {
        REVISIONS.get(revision.checked_sub(1)?).copied()
    }
}

impl Default for ImportOptions {
    fn default() -> Self {
        REVISIONS[REVISION - 1]
    }
}

#[derive(Default)]
pub struct ImportContext {
    pub options: ImportOptions,
    /// `None` leaves every model at rest.
    pub playback: Option<Playback>,
    pub bitmaps: BitmapCache,
    pub budgets: DecodeBudgets,
    /// Meshes that were made in code, by the names that stand for their files.
    pub meshes: HashMap<String, Arc<Mesh>>,
}

impl ImportContext {
    pub fn new(options: ImportOptions, playback: Option<Playback>) -> Self {
        Self { options, playback, ..Self::default() }
    }
}
