//! Chooses a model's importer by its extension.

use super::context::ImportContext;
use super::{gltf, obj, ply, vdb};
use crate::error::{Error, Result};
use crate::files;
use crate::material::Material;
use crate::scene::Description;
use std::path::Path;

/// Words in the name of a material that is not meant to be seen through.
const SOLID_WORDS: [&str; 12] =
    ["bark", "trunk", "wall", "walls", "brick", "bricks", "stone", "rock", "concrete", "wood", "floor", "roof"];

pub fn read_model(path: &Path, context: &mut ImportContext) -> Result<Description> {
    let bare = |model: Result<Description>| {
        let mut model = model.map_err(|error| error.in_file(path))?;
        model.sources.retain(|source| source != path);
        model.sources.insert(0, path.to_owned());
        Ok::<_, Error>(Description { bare: true, ..model })
    };
    let mut model = match &*files::extension(path) {
        "obj" => Description { bare: true, ..obj::read(path, context)? },
        "gltf" | "glb" => gltf::read(path, context)?,
        "ply" => bare(ply::read(path, context))?,
        "vdb" => bare(vdb::read(path))?,
        #[cfg(feature = "fbx")]
        "fbx" => bare(super::fbx::read(path, context))?,
        #[cfg(feature = "usd")]
        "usd" | "usda" | "usdc" | "usdz" => bare(super::usd::read(path, context))?,
        extension => return Err(refusal(extension).in_file(path)),
    };
    // Overrides refer to materials by name.
    for (index, material) in model.materials.iter_mut().enumerate().filter(|(_, material)| material.name.is_empty()) {
        material.name = format!("material {index}");
    }
    Ok(model)
}

fn refusal(extension: &str) -> Error {
    let (program, how) = match extension {
        #[cfg(not(feature = "fbx"))]
        "fbx" => return Error::without_feature("fbx"),
        #[cfg(not(feature = "usd"))]
        "usd" | "usda" | "usdc" | "usdz" => return Error::without_feature("usd"),
        "blend" => ("Blender", "choose File > Export > glTF 2.0, and tick Cameras and Punctual Lights under Include"),
        "max" => ("3ds Max", "choose File > Export > Export, and save FBX with Embed Media ticked"),
        "ma" | "mb" => ("Maya", "choose File > Export All, and save FBX with Embed Media ticked"),
        "unitypackage" | "unity" | "prefab" => {
            ("Unity", "open it in a project, and export the scene with the glTFast or the FBX Exporter package")
        }
        "uasset" | "umap" => ("Unreal", "choose File > Export All, and save glTF or FBX"),
        "c4d" | "hip" | "hiplc" | "hipnc" | "skp" => {
            ("the program that saved it", "export glTF, USD or FBX from there")
        }
        _ => {
            let fix = "a model is glTF, GLB, FBX, USD, OBJ, PLY or OpenVDB, and a scene is a .toml file";
            return Error::new("it is not a model that can be read").with_fix(fix);
        }
    };
    Error::new(format!("only {program} can read a .{extension} file")).with_fix(how)
}

/// A warning about a blended material that looks as if it should be opaque.
pub fn blending_warning(material: &Material) -> Option<String> {
    let is_blended = material.has_alpha() && material.alpha_cutoff.is_none() && !material.has_glass();
    let name = material.name.to_lowercase();
    let words = || name.split(|letter: char| !letter.is_alphabetic());
    let is_named_solid = words().any(|word| SOLID_WORDS.contains(&word)) && !words().any(|word| word == "glass");
    (is_blended && (is_named_solid || material.alpha.least() > 0.85)).then(|| {
        format!(
            "material `{}` looks solid, but it is blended, so light passes it; if that is wrong, override it with `alpha_cutoff = 0`",
            material.name
        )
    })
}
