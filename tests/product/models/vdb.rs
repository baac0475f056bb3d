//! `tests/fixtures/models/make_vdb.py` says what the volumes hold.

use super::{assert_bounds, info, shadow};
use crate::sandbox::{FLOOR, NOON, Sandbox, assert_near, shipped};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_shipped("tests/fixtures/models");
    sandbox
}

const SLAB: &str = "tests/fixtures/models/slab.vdb";
/// It absorbs once a metre at a density of 1.
const INK: &str = "scattering = 0, attenuation_color = 0.36787944";

#[test]
fn a_grid_lies_where_its_transform_says_and_dims_by_its_optical_depth() {
    let (sandbox, turned) = (sandbox(), "tests/fixtures/models/turned_half.vdb");
    assert_bounds(&info(&sandbox, SLAB, &[]), [[1.875; 3], [5.875, 4.875, 5.875]]);
    assert_bounds(&info(&sandbox, turned, &[]), [[-2.125, 3.75, -1.875], [1.875, 9.75, 2.125]]);
    // 2 m of 0.25 and 1 m of 0.5, or twice those.
    for (name, place, depth) in [(SLAB, "[-4, 0, -4]", 1.0f32), (turned, "[0, 0, 0]", 2.0)] {
        let keys = format!("position = {place}\noverride.density = {{ {INK} }}");
        for method in ["reference --spp 256", "ray-traced", "colored"] {
            assert_near(shadow(&sandbox, name, &keys, &format!("-m {method}")).middle(), [(-depth).exp(); 3], 0.012);
        }
    }
}

#[test]
fn a_scene_s_material_keeps_the_grid_and_a_box_of_billions_of_voxels_stays_sparse() {
    let keys = format!(
        "position = [-4, 0, -4]\nmaterial = 'ink'\n[material.ink]\ntransmission = 1\nior = 1\nthin = false\n{}",
        INK.replace(", ", "\n")
    );
    let (sandbox, apart) = (sandbox(), "tests/fixtures/models/apart.vdb");
    assert_bounds(&info(&sandbox, apart, &[]), [[1.875; 3], [1000.125; 3]]);
    let scene = format!("{FLOOR}{NOON}[[object]]\nmesh = '{apart}'\n{keys}");
    // The top voxels now fade into the empty ones above, which changes nothing in all.
    assert_near(sandbox.render(&scene, "--pass shadow --spp 256").middle(), [(-1f32).exp(); 3], 0.012);
}

#[test]
fn smoke_is_sliced_by_its_shape_and_not_by_its_box() {
    // A wedge, which is 1 m thick over the middle of the floor, under a cube. Their box is 5 m high.
    let wedge = "v -2 1 -2\nv 2 1 -2\nv 2 3 -2\nv -2 1 2\nv 2 1 2\nv 2 3 2\nf 1 3 2\nf 4 5 6\nf 1 2 5 4\nf 2 3 6 5\nf 1 4 6 3\n";
    let corners: String = (0..8)
        .map(|bits| format!("v {} {} {}\n", (bits & 1) * 4 - 2, 5 + (bits >> 1 & 1), (bits >> 2) * 4 - 2))
        .collect();
    let cube = "f 7 9 10 8\nf 11 12 14 13\nf 7 8 12 11\nf 9 13 14 10\nf 7 11 13 9\nf 8 10 14 12\n";
    let sandbox = sandbox();
    sandbox.write("a.obj", format!("{wedge}{corners}{cube}"));
    let header = b"\x93NUMPY\x01\x00\x3c\x00{'descr': '<f4', 'fortran_order': False, 'shape': (1,1,1)} \n";
    sandbox.write("even.npy", [&header[..], &0.5f32.to_le_bytes()].concat());
    let keys = format!(
        "override.default = {{ color = 1, transmission = 1, ior = 1, thin = false, density.file = 'even.npy', {INK} }}"
    );
    for method in ["ray-traced", "colored", "deep:resolution=256"] {
        assert_near(shadow(&sandbox, "a.obj", &keys, &format!("-m {method}")).middle(), [(-1f32).exp(); 3], 0.015);
    }
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused() {
    let (sandbox, whole) = (Sandbox::new(), std::fs::read(shipped(SLAB)).unwrap());
    for length in (0..whole.len()).step_by(whole.len() / 12) {
        sandbox.write("cut.vdb", &whole[..length]);
        sandbox.refuses(&["info", "cut.vdb"], &["cut.vdb"]);
    }
}

#[test]
fn smoke_is_preferred_to_a_grid_of_heat() {
    let (sandbox, mut bytes) = (Sandbox::new(), std::fs::read(shipped(SLAB)).unwrap());
    while let Some(at) = bytes.windows(7).position(|word| word == b"density") {
        bytes[at..at + 7].copy_from_slice(b"smoke_1");
    }
    sandbox.write("a.vdb", bytes);
    assert_eq!(info(&sandbox, "a.vdb", &[])["material_details"][0]["name"], "smoke_1");
}
