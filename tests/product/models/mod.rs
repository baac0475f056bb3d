//! Artists' formats. Each model is written out by hand, so that its shadow has a closed form.

mod fbx;
mod ply;
mod textures;
mod usd;
#[cfg(feature = "usd")]
mod usd_assets;
mod usd_inheritance;
mod vdb;

use crate::sandbox::{Exr, FLOOR, NOON, Sandbox};
use serde_json::Value;

/// The shadow at noon of the model `name`, with more `keys` on its object. Pixels are 0.25 m wide, with +Z down.
#[track_caller]
fn shadow(sandbox: &Sandbox, name: &str, keys: &str, flags: &str) -> Exr {
    sandbox.render(&format!("{FLOOR}{NOON}[[object]]\nmesh = '{name}'\n{keys}"), &format!("--pass shadow {flags}"))
}

#[track_caller]
fn info(sandbox: &Sandbox, name: &str, flags: &[&str]) -> Value {
    sandbox.ok(&[&["info", name, "--json"], flags].concat()).json()
}

#[track_caller]
fn assert_bounds(info: &Value, expected: [[f64; 3]; 2]) {
    let near = |at: usize| (info["bounds"][at / 3][at % 3].as_f64().unwrap() - expected[at / 3][at % 3]).abs() < 1e-5;
    assert!((0..6).all(near), "{} for {expected:?}", info["bounds"]);
}

/// A PNG of one row.
fn png(sandbox: &Sandbox, name: &str, texels: &[[u8; 4]]) {
    sandbox.write(name, "");
    image::save_buffer(sandbox.path(name), texels.as_flattened(), texels.len() as u32, 1, image::ColorType::Rgba8)
        .unwrap();
}

#[test]
fn a_program_s_own_file_is_told_how_to_export() {
    let sandbox = Sandbox::new();
    for (name, word) in [("a.blend", "glTF 2.0"), ("a.MAX", "Embed Media"), ("a.unitypackage", "glTFast")] {
        sandbox.write(name, "data");
        sandbox.refuses(&["info", name], &[name, word]);
    }
}
