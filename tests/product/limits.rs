//! Input past a limit is refused by what it claims. Each file is a header alone, so decoding it gives another error.

use crate::sandbox::Sandbox;

/// A Radiance image with no pixels after its header.
fn image(side: usize) -> String {
    format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {side} +X {side}\n")
}

fn grid(side: usize) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({side}, {side}, {side}), }}");
    [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat()
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, scene: &str, words: &[&str]) {
    sandbox.write("scene.toml", format!("format = 1\n{scene}"));
    sandbox.refuses(&["info", "scene.toml"], words);
}

#[test]
fn textures_are_added_up_before_any_is_decoded() {
    let sandbox = Sandbox::new();
    ["a.png", "b.png", "c.png"].iter().for_each(|name| sandbox.write(name, image(16_384)));
    sandbox.write("m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n");
    sandbox.write("m.mtl", "newmtl m\nmap_Kd a.png\nmap_d b.png\nmap_Ke c.png\n");
    let words = ["c.png", "805306368 texels", "limit"];
    sandbox.refuses(&["info", "m.obj"], &words);
    let two = "material = { a.texture = 'a.png', again.texture = './a.png', b.texture = 'b.png' }\n";
    assert_refused(&sandbox, &format!("{two}[[object]]\nmesh = 'm.obj'\noverride.m.texture = 'c.png'"), &words);
}

#[test]
fn density_grids_are_added_up_before_any_is_made() {
    let sandbox = Sandbox::new();
    sandbox.write("full.npy", grid(512));
    sandbox.write("over.npy", grid(513));
    let full = "material.a.density.file = 'full.npy'\n";
    assert_refused(&sandbox, &format!("{full}{}", full.replace(".a.", ".b.")), &["full.npy", "cut off"]);
    assert_refused(&sandbox, &format!("{full}material.b.density.noise = 3"), &["scene.toml:3", "134479872 cells"]);
    assert_refused(&sandbox, "material.a.density.file = 'over.npy'", &["over.npy", "limit"]);
}

#[test]
fn a_scene_file_may_not_have_endless_lights() {
    let lights = "[[light]]\ntype = 'sun'\n".repeat(100_001);
    assert_refused(&Sandbox::new(), &lights, &["100001 lights", "limit"]);
}
