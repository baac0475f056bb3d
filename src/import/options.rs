//! The revisions of the importers.

use crate::images::Bitmap;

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
    /// Whether a texture keeps more than 8 bits, may be in any format or a bump map, and loses an alpha that is all 0.
    pub reads_all_textures: bool,
}

/// From revision 1 on. A released row never changes.
const REVISIONS: &[ImportOptions] = &[
    ImportOptions {
        obj_block_faces: 8192,
        reads_light_range: false,
        checks_first_camera: false,
        reads_all_textures: false,
    },
    ImportOptions {
        obj_block_faces: 8192,
        reads_light_range: true,
        checks_first_camera: true,
        reads_all_textures: true,
    },
];

/// The present revision.
pub const REVISION: usize = REVISIONS.len();

impl ImportOptions {
    pub fn of_revision(revision: usize) -> Option<Self> {
        REVISIONS.get(revision.checked_sub(1)?).copied()
    }

    /// As much of `bitmap` as this revision keeps.
    pub fn kept(self, bitmap: Bitmap) -> Bitmap {
        if self.reads_all_textures { bitmap } else { Bitmap { precise: None, ..bitmap } }
    }
}

impl Default for ImportOptions {
    fn default() -> Self {
        REVISIONS[REVISION - 1]
    }
}
