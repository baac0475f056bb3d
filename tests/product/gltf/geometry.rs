//! Containers, accessors, nodes, skins and morphs.

use super::model::{Model, SHEET, SQUARE, assert_geometry, float_bytes};
use crate::sandbox::Sandbox;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::f32::consts::FRAC_1_SQRT_2;

const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
const TRIANGLE_BOUNDS: [[f32; 3]; 2] = [[0.0; 3], [1.0, 2.0, 0.0]];
const QUARTER_TURN_ABOUT_Z: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

fn triangle() -> Model {
    Model::mesh(&TRIANGLE, &[0, 1, 2])
}

#[test]
fn a_buffer_is_found_however_its_uri_is_spelled() {
    let (model, sandbox) = (triangle(), Sandbox::new());
    for name in ["data/a b ❤.bin", "100%25.bin"] {
        sandbox.write(name, &model.binary);
    }
    let data = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&model.binary));
    let uris = ["data/a b ❤.bin", "data/a%20b%20%E2%9D%A4.bin", ".\\data\\a b ❤.bin", "100%25.bin", "100%2525.bin"];
    for uri in uris.into_iter().chain([data.as_str(), data.trim_end_matches('=')]) {
        sandbox.write("model.gltf", model.clone().with("buffers/0/uri", json!(uri)).json.to_string());
        assert_geometry(&sandbox, "model.gltf", 1, TRIANGLE_BOUNDS);
    }
}

#[test]
fn a_bom_crlf_whole_decimals_and_odd_extras_change_nothing() {
    let model = triangle().with("buffers/0/uri", json!("a.bin")).with("accessors/0/count", json!(3.0));
    let model = model.with("nodes/0/extras", json!([1, "a"])).with("extras", json!("text"));
    let sandbox = Sandbox::new();
    sandbox.write("a.bin", &model.binary);
    sandbox.write("Model.GLTF", format!("\u{feff}{:#}", model.json).replace('\n', "\r\n"));
    assert_geometry(&sandbox, "Model.GLTF", 1, TRIANGLE_BOUNDS);
}

#[test]
fn a_child_is_scaled_then_turned_then_moved_within_its_parent() {
    let parent = json!({"children": [1], "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]});
    let child = json!({"mesh": 0, "scale": [3, 1, 1], "rotation": QUARTER_TURN_ABOUT_Z, "translation": [1, 0, 5]});
    triangle().with("nodes", json!([parent, child])).assert_geometry(1, [[9.0, 0.0, 5.0], [11.0, 3.0, 5.0]]);
}

#[test]
fn only_the_default_scene_and_visible_nodes_are_drawn() {
    let hidden = json!({"children": [3], "extensions": {"KHR_node_visibility": {"visible": false}}});
    let far = json!({"mesh": 0, "translation": [9, 9, 9]});
    let model = triangle().with("nodes", json!([far, {"mesh": 0}, hidden, far]));
    let model = model.with("scenes", json!([{"nodes": [0]}, {"nodes": [1, 2]}])).with("scene", json!(1));
    model.assert_geometry(1, TRIANGLE_BOUNDS);
    triangle().with("scenes", json!([])).assert_geometry(1, TRIANGLE_BOUNDS);
}

#[test]
fn strips_and_fans_cover_their_square_once_and_lines_are_left_out() {
    let veil = json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0.5]}});
    for (mode, indices) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut model = Model::mesh(&SHEET, &indices).with_material(veil.clone());
        model.primitive()["mode"] = mode.into();
        let lines = json!({"attributes": {"POSITION": model.floats(&TRIANGLE)}, "mode": 3});
        model.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(lines);
        model.assert_geometry(2, [SHEET[0], SHEET[2]]);
        assert!(model.shadow().channels["G"].iter().all(|passed| (passed - 0.5).abs() < 0.01), "mode {mode}");
    }
}

#[test]
fn interleaved_normalised_integers_are_read() {
    let rows: [[i16; 6]; 3] = [[7, 7, -32768, 0, 0, 7], [7, 7, 32767, 0, 0, 7], [7, 7, 0, 16384, -8192, 7]];
    let mut model = triangle();
    let bytes: Vec<_> = rows.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
    model.primitive()["attributes"]["POSITION"] = model.accessor(&bytes, 5122, 3, "VEC3").into();
    let model = model.with("bufferViews/2/byteStride", json!(12)).with("accessors/2/byteOffset", json!(4));
    model.assert_geometry(1, [[-32768.0, 0.0, -8192.0], [32767.0, 16384.0, 0.0]]);
    model.with("accessors/2/normalized", json!(true)).assert_geometry(1, [[-1.0, 0.0, -0.25], [1.0, 0.5, 0.0]]);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut model = triangle();
    let (indices, values) = (model.view(&[1]), model.view(&float_bytes(&[[5.0, 1.0, 1.0]])));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let model = model.with("accessors/0/sparse", sparse);
    model.assert_geometry(1, [[0.0; 3], [5.0, 2.0, 1.0]]);
    model.with("accessors/0/bufferView", Value::Null).assert_geometry(1, [[0.0; 3], [5.0, 1.0, 1.0]]);
}

#[test]
fn instances_are_placed_within_their_node() {
    let mut model = triangle();
    let attributes = json!({
        "TRANSLATION": model.floats(&[[0.0; 3], [0.0, 0.0, 3.0]]),
        "ROTATION": model.floats(&[[0.0, 0.0, 0.0, 1.0], QUARTER_TURN_ABOUT_Z]),
        "SCALE": model.floats(&[[1.0; 3], [4.0, 1.0, 1.0]]),
    });
    let model = model.with("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes", attributes);
    model.with("nodes/0/scale", json!([2, 2, 2])).assert_geometry(2, [[-4.0, 0.0, 0.0], [2.0, 8.0, 6.0]]);
}

#[test]
fn morph_targets_take_the_weights_of_the_node_or_else_the_mesh() {
    let mut model = triangle();
    let targets = [[0.0, 0.0, 4.0], [8.0, 0.0, 0.0]].map(|offset| json!({"POSITION": model.floats(&[offset; 3])}));
    model.primitive()["targets"] = json!(targets);
    model.assert_geometry(1, TRIANGLE_BOUNDS);
    let model = model.with("meshes/0/weights", json!([0.5, 0]));
    model.assert_geometry(1, [[0.0, 0.0, 2.0], [1.0, 2.0, 2.0]]);
    model.with("nodes/0/weights", json!([0.25, 0.5])).assert_geometry(1, [[4.0, 0.0, 1.0], [5.0, 2.0, 1.0]]);
}

pub fn skinned() -> Model {
    let mut model = triangle();
    model.primitive()["attributes"]["JOINTS_0"] = model.accessor(&[0, 1, 0, 0].repeat(3), 5121, 3, "VEC4").into();
    model.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]]);
    let unbind = |y: f32| glam::Mat4::from_translation(glam::Vec3::Y * y).to_cols_array();
    let skin = json!({"joints": [1, 2], "inverseBindMatrices": model.floats(&[unbind(0.0), unbind(-1.0)])});
    let skinned = json!({"mesh": 0, "skin": 0, "translation": [100, 0, 0]});
    let nodes = json!([skinned, {"children": [2], "translation": [0, 0, 1]}, {"translation": [4, 1, 0]}]);
    model.with("skins", json!([skin])).with("nodes", nodes).with("scenes/0/nodes", json!([0, 1]))
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    skinned().assert_geometry(1, [[0.0, 0.0, 1.0], [4.0, 2.0, 1.0]]);
}

/// Copied whole, the vertices would take 1.2 GB, which is far past what a file of this size may expand to.
#[test]
fn primitives_that_share_one_array_take_only_their_own_vertices() {
    let positions: Vec<_> = (0..50_000).map(|i| SHEET[i % 4]).collect();
    let mut model = Model::mesh(&positions, &SQUARE);
    model.json["meshes"][0]["primitives"] = vec![model.primitive().clone(); 2000].into();
    model.assert_geometry(4000, [SHEET[0], SHEET[2]]);
}
