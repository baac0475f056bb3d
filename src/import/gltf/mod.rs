//! glTF 2.0 and GLB.

use crate::error::Result;
use crate::scene::Description;
use std::path::Path;

/// The default scene of the glTF or GLB file at `path`, at rest.
pub fn read(_path: &Path) -> Result<Description> {
    todo!()
}
