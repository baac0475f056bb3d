//! Chooses a model's importer by its extension.

use super::context::ImportContext;
use super::{gltf, obj};
use crate::error::{Error, Result};
use crate::files;
use crate::scene::Description;
use std::path::Path;

pub fn read_model(path: &Path, context: &mut ImportContext) -> Result<Description> {
    let mut model = match &*files::extension(path) {
        "obj" => Description { bare: true, ..obj::read(path, context)? },
        "gltf" | "glb" => gltf::read(path, context)?,
        _ => {
            let error = Error::new("it is not a model that can be read").in_file(path);
            return Err(error.with_fix("a model is an .obj, .gltf or .glb file, and a scene is a .toml file"));
        }
    };
    // Overrides refer to materials by name.
    for (index, material) in model.materials.iter_mut().enumerate().filter(|(_, material)| material.name.is_empty()) {
        material.name = format!("material {index}");
    }
    Ok(model)
}
