//! Draco and meshopt.

use super::model::{CUBE, Model, cube_corners, float_bytes};
use crate::sandbox::shipped;
use optimesh::{indexcodec, vertexcodec};
use serde_json::{Value, json};

const BOUNDS: [[f32; 3]; 2] = [[-1.0; 3], [1.0; 3]];

/// `copies` (1 or 100) of a cube's faces, as the `draco-core` crate encoded them, with accessors that claim one.
pub fn draco(copies: usize) -> Model {
    let stream = std::fs::read(shipped(&format!("tests/fixtures/cube-{copies}.drc"))).unwrap();
    let mut model = Model::empty();
    let draco = json!({"bufferView": model.view(&stream), "attributes": {"POSITION": 0}});
    let primitive =
        json!({"attributes": {"POSITION": 0}, "indices": 1, "extensions": {"KHR_draco_mesh_compression": draco}});
    let accessors = json!([{"componentType": 5126, "count": 8, "type": "VEC3"}, {"componentType": 5123, "count": 36, "type": "SCALAR"}]);
    model
        .with("meshes", json!([{"primitives": [primitive]}]))
        .with("accessors", accessors)
        .with("extensionsRequired", json!(["KHR_draco_mesh_compression"]))
}

/// A cube whose positions go through the exponential filter. Its fallback buffer does not exist.
pub fn meshopt(extension: &str) -> Model {
    // An exponent of −1 in the top byte, and a mantissa of ±2.
    let filtered =
        cube_corners(4.0).map(|corner| corner.map(|value| f32::from_bits(0xff00_0000 | value as i32 as u32)));
    let [mut positions, mut indices] = [vec![0; 4096], vec![0; 4096]];
    let length = vertexcodec::encode_vertex_buffer(&mut positions, &float_bytes(&filtered), 8, 12);
    positions.truncate(length);
    let length = indexcodec::encode_index_buffer(&mut indices, &CUBE.map(u32::from));
    indices.truncate(length);

    let mut model = Model::mesh(&cube_corners(0.0), &[0; 36]);
    let streams = [(positions, 8, 12, "ATTRIBUTES", "EXPONENTIAL"), (indices, 36, 2, "TRIANGLES", "NONE")];
    for (view, (bytes, count, stride, mode, filter)) in streams.into_iter().enumerate() {
        let stored = model.view(&bytes);
        let mut layout: Value = model.json["bufferViews"][stored].clone();
        (layout["count"], layout["byteStride"]) = (count.into(), stride.into());
        (layout["mode"], layout["filter"]) = (mode.into(), filter.into());
        model.json["bufferViews"][view]["buffer"] = 1.into();
        model.json["bufferViews"][view]["extensions"][extension] = layout;
    }
    model.push("buffers", json!({"byteLength": 168, "extensions": {extension: {"fallback": true}}}));
    model.with("extensionsRequired", json!([extension]))
}

#[test]
fn draco_is_decoded() {
    draco(1).assert_geometry(12, BOUNDS);
}

#[test]
fn a_draco_stream_may_not_be_larger_than_its_accessors_say() {
    draco(100).assert_refused(&["mesh 0", "Draco", "larger than it says"]);
}

#[test]
fn meshopt_is_decoded_under_both_of_its_names() {
    meshopt("EXT_meshopt_compression").assert_geometry(12, BOUNDS);
    meshopt("KHR_meshopt_compression").assert_geometry(12, BOUNDS);
}

#[test]
fn a_meshopt_view_may_not_claim_gigabytes() {
    let model = meshopt("EXT_meshopt_compression");
    let count = "bufferViews/0/extensions/EXT_meshopt_compression/count";
    model.clone().with(count, json!(300_000_000)).assert_refused(&["would expand"]);
    let stride = count.replace("count", "byteStride");
    model.clone().with(&stride, json!(6)).assert_refused(&["buffer view 0", "byteStride"]);
    model.with(count, json!(3000)).assert_refused(&["buffer view 0", "meshopt"]);
}
