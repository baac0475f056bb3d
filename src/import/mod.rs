//! Scenes and models in: TOML, OBJ and glTF.

mod document;
pub mod gltf;

pub use document::parse as parse_toml;

use crate::error::Result;
use crate::scene::{Description, Scene};
use std::path::Path;

/// What the scene or model at `path` holds, before any staging.
pub fn read(_path: &Path) -> Result<Description> {
    todo!()
}

/// The scene whose TOML is `text`, with its paths relative to `folder`.
pub fn read_toml(_text: &str, _folder: &Path) -> Result<Description> {
    todo!()
}

/// Reads, stages and builds the scene or model at `path`. `size` replaces the camera's.
pub fn load(path: &Path, size: Option<[usize; 2]>) -> Result<Scene> {
    build(read(path)?, size).map_err(|error| error.in_file(path))
}

/// Stages what was read, and builds it. `size` replaces the camera's.
pub fn build(_description: Description, _size: Option<[usize; 2]>) -> Result<Scene> {
    todo!()
}

/// Warnings of what would spoil a reference, beyond those of the scene's description.
pub fn inspect(_scene: &Scene) -> Vec<String> {
    Vec::new()
}
