//! An open glTF file.

use super::buffers::Buffers;
use super::schema;
use std::path::Path;

pub struct File<'a> {
    pub root: &'a schema::Root,
    pub buffers: Buffers<'a>,
    pub folder: &'a Path,
}
