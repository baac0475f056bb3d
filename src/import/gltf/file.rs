//! An open glTF file.

use super::buffers::BufferStore;
use super::schema;
use std::path::Path;

pub struct GltfFile<'a> {
    pub root: &'a schema::Root,
    pub buffers: BufferStore<'a>,
    pub options: crate::import::options::ImportOptions,
    pub folder: &'a Path,
}
