//! One function for each parser. Any bytes may be refused, but none may panic, hang or take memory without bound.
//!
//! The bytes go through a real file, as a user's do.

use crate::import;
use crate::render::Method;
use crate::unity::{variants, varyings};
use std::path::PathBuf;
use tempfile::TempDir;

const TETRAHEDRON: &str = "mtllib input.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nusemtl a\nf 1/1 3/1 2/1\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

thread_local! {
    static FOLDER: TempDir = tempfile::tempdir().expect("a scratch folder");
}

fn saved(name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = FOLDER.with(|folder| folder.path().join(name));
    std::fs::write(&path, bytes).expect("a writable scratch folder");
    path
}

/// What `shadowref info` does, which also stages and builds what was read.
fn inspect(name: &str, bytes: impl AsRef<[u8]>) {
    let path = saved(name, bytes);
    let Ok(description) = import::read(&path) else { return };
    drop(import::summarize(&description, None));
    if !description.animations.is_empty() {
        let animated = import::read_with(&path, Default::default(), Some(Default::default()));
        drop(animated.and_then(|description| import::summarize(&description, Some(0.3))));
    }
}

/// A scene file, which finds a model `model.obj` beside it.
pub fn scene(bytes: &[u8]) {
    saved("model.obj", TETRAHEDRON);
    inspect("input.toml", bytes);
}

/// A spectrum file, as a filter, a medium and a light.
pub fn spectrum(bytes: &[u8]) {
    saved("input.csv", bytes);
    let uses = "filter.spectrum = 'input.csv'\nscattering.spectrum = 'input.csv'\nemission.spectrum = 'input.csv'";
    inspect("scene.toml", format!("format = 1\n[material.a]\n{uses}"));
}

/// An IES profile.
pub fn ies(bytes: &[u8]) {
    saved("input.ies", bytes);
    inspect(
        "scene.toml",
        "format = 1\nlight = [{ type = 'point', position = [0, 1, 0], ies = 'input.ies' }]\nobject = [{ shape = 'quad' }]",
    );
}

/// A density grid.
pub fn density(bytes: &[u8]) {
    saved("input.npy", bytes);
    inspect("scene.toml", "format = 1\nmaterial.a = { transmission = 1, thin = false, density.file = 'input.npy' }");
}

/// An OBJ model.
pub fn obj(bytes: &[u8]) {
    inspect("input.obj", bytes);
}

/// The statements of one MTL material, which a model uses.
pub fn mtl(bytes: &[u8]) {
    saved("input.mtl", [b"newmtl a\n", bytes].concat());
    inspect("model.obj", TETRAHEDRON);
}

/// A glTF or GLB model.
pub fn gltf(bytes: &[u8]) {
    inspect(if bytes.starts_with(b"glTF") { "input.glb" } else { "input.gltf" }, bytes);
}

/// A PLY model.
pub fn ply(bytes: &[u8]) {
    inspect("input.ply", bytes);
}

/// An OpenVDB volume.
pub fn vdb(bytes: &[u8]) {
    inspect("input.vdb", bytes);
}

/// A USD text layer.
pub fn usda(bytes: &[u8]) {
    inspect("input.usda", bytes);
}

/// A TIFF texture.
pub fn tiff(bytes: &[u8]) {
    saved("input.tif", bytes);
    inspect(
        "scene.toml",
        "format = 1\nmaterial.a.texture = 'input.tif'\nobject = [{ shape = 'quad', material = 'a' }]",
    );
}

/// The value of `--method`.
pub fn method(bytes: &[u8]) {
    let _ = String::from_utf8_lossy(bytes).parse::<Method>();
}

/// A shader's source.
pub fn hlsl(bytes: &[u8]) {
    let _ = varyings::read(&saved("input.shader", bytes), &varyings::VaryingsOptions::default());
}

/// A shader variant collection.
pub fn shadervariants(bytes: &[u8]) {
    let _ = variants::VariantCollection::parse(&String::from_utf8_lossy(bytes));
}
