//! Bad and oversized files.

use super::model::{Model, SHEET, SQUARE, image};
use super::{compression, geometry};
use crate::sandbox::Sandbox;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn card() -> Model {
    let material =
        json!({"name": "leaf", "alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    Model::sheet(material).textured(1, &[[9; 4]])
}

#[test]
fn each_fault_is_named_with_its_place() {
    let faults: [(&str, Value, &[&str]); 20] = [
        ("asset/version", json!("1.0"), &["version 1.0"]),
        ("extensionsRequired", json!(["EXT_mesh_manifold"]), &["requires", "EXT_mesh_manifold"]),
        ("scene", json!(4), &["no scene 4"]),
        ("nodes/0/children", json!([0]), &["node 0", "cycle"]),
        ("nodes/0/children", json!([7]), &["no node 7"]),
        ("nodes/0/mesh", json!(-1), &["not a whole number"]),
        ("nodes/0/translation", json!([1e30, 0, 0]), &["node 0", "limit"]),
        ("nodes/0/matrix", json!([1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]), &["column by column"]),
        ("meshes/0/primitives/0/material", json!(3), &["no material 3"]),
        ("accessors/0/count", json!(3), &["mesh 0", "index 3 is out of bounds"]),
        ("accessors/0/count", json!(5), &["POSITION", "accessor 0", "past the end"]),
        ("accessors/0/type", json!("VEC2"), &["POSITION", "`type`"]),
        ("accessors/2/count", json!(2), &["TEXCOORD_0 has 2 elements for 4"]),
        ("bufferViews/0/byteLength", json!(9999), &["buffer view 0", "past the end"]),
        ("bufferViews/0/byteStride", json!(4), &["overlap"]),
        ("bufferViews/3/byteLength", json!(40), &["image 0", "cannot decode"]),
        ("buffers/0/byteLength", json!(9999), &["buffer 0 is cut off"]),
        ("materials/0/pbrMetallicRoughness/metallicFactor", json!(7), &["`leaf`", "metallicFactor is 7"]),
        ("materials/0/extensions/KHR_materials_ior/ior", json!(0.5), &["`leaf`", "ior is 0.5"]),
        ("materials/0/emissiveFactor", json!([1e300, 0, 0]), &["emissiveFactor"]),
    ];
    for (path, value, words) in faults {
        card().with(path, value).assert_refused(words);
    }
}

#[test]
fn a_required_extension_that_cannot_change_a_shadow_is_a_warning() {
    for name in ["KHR_materials_iridescence", "KHR_materials_sheen", "KHR_materials_clearcoat"] {
        let said = card().with("extensionsRequired", json!([name])).said();
        assert!(said.contains("ignored") && said.contains(name), "{said}");
    }
}

#[test]
fn a_factor_just_out_of_range_is_clamped_with_a_warning() {
    let said = card().with("materials/0/pbrMetallicRoughness/metallicFactor", json!(1.1)).said();
    assert!(said.contains("metallicFactor is outside 0 to 1, and is clamped"), "{said}");
}

#[test]
fn a_position_that_is_not_finite_is_refused() {
    for bad in [f32::NAN, f32::INFINITY] {
        Model::mesh(&[SHEET[0], SHEET[1], SHEET[2], [0.0, bad, 0.0]], &SQUARE).assert_refused(&["position", "NaN"]);
    }
}

#[test]
fn bad_json_gets_its_line_and_an_excerpt() {
    let sandbox = Sandbox::new();
    let nodes = "{}, ".repeat(100);
    sandbox
        .write("a.gltf", format!("{{\"asset\": {{\"version\": \"2.0\"}},\n\"nodes\": [{nodes}{{\"scale\": [NaN]}}]}}"));
    sandbox.refuses(&["info", "a.gltf"], &["a.gltf:2", "[NaN]"]);
}

#[test]
fn a_damaged_chunk_header_is_refused_and_an_unknown_chunk_is_ignored() {
    let (sandbox, whole) = (Sandbox::new(), card().glb());
    let with = |bytes: &[u8], at: usize, word: [u8; 4]| [&bytes[..at], &word, &bytes[at + 4..]].concat();
    for (at, word) in [(12, u32::MAX.to_le_bytes()), (16, *b"BIN\0")] {
        sandbox.write("model.glb", with(&whole, at, word));
        sandbox.refuses(&["info", "model.glb"], &["model.glb", "chunks are damaged"]);
    }
    let longer = [&whole[..], b"\x04\0\0\0XTRAdata"].concat();
    sandbox.write("model.glb", with(&longer, 8, (longer.len() as u32).to_le_bytes()));
    sandbox.ok(&["info", "model.glb"]);
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused() {
    let (sandbox, whole) = (Sandbox::new(), card().glb());
    for length in [0, 3, 4, 11, 12, 19, 100, whole.len() - 1] {
        sandbox.write("model.glb", &whole[..length]);
        sandbox.refuses(&["info", "model.glb"], &["model.glb", if length == 3 { "not valid" } else { "cut off" }]);
    }
}

#[test]
fn a_uri_that_is_not_local_is_refused_and_never_fetched() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let host = listener.local_addr().unwrap();
    for start in ["http://", "HTTPS://", "file://", "//", "\\\\", "%2F%2F"] {
        let uri = json!(format!("{start}{host}/a"));
        card().with("buffers/0/uri", uri.clone()).assert_refused(&["buffer 0", "not a local file"]);
        card().with("images/0", json!({"uri": uri})).assert_refused(&["image 0", "not a local file"]);
    }
    assert!(listener.accept().is_err());
}

#[test]
fn nodes_may_neither_nest_without_end_nor_multiply() {
    let chain = |length: usize, copies: usize| {
        let links = (1..length).map(|next| json!({"children": vec![next; copies]}));
        card().with("nodes", links.chain([json!({"mesh": 0})]).collect())
    };
    chain(4096, 1).assert_geometry(2, [SHEET[0], SHEET[2]]);
    chain(4097, 1).assert_refused(&["nest deeper", "4096"]);
    chain(64, 2).assert_refused(&["two parents"]);
}

/// An accessor of `count` zeros, which takes no bytes in the file.
fn zeros(model: &mut Model, count: u64) -> usize {
    model.push("accessors", json!({"componentType": 5126, "count": count, "type": "VEC3"}))
}

#[test]
fn a_small_file_may_not_claim_huge_geometry() {
    for (vertices, words) in [(4_000_000_000, "triangles, and the limit"), (90_000_000, "would expand")] {
        let mut model = card();
        *model.primitive() = json!({"attributes": {"POSITION": zeros(&mut model, vertices)}});
        model.assert_refused(&[words]);
    }
    let mut model = Model::mesh(&SHEET, &SQUARE.repeat(5000));
    model.json["meshes"][0]["primitives"] = vec![model.primitive().clone(); 5000].into();
    model.assert_refused(&["would expand"]);
}

/// Alone, each model claims 154 MiB of the 256 that are allowed.
#[test]
fn the_models_of_a_scene_share_what_they_may_expand_to() {
    let mut model = card();
    // The indices use little of the array, but each of its entries is charged a quarter of a byte.
    *model.primitive() = json!({"attributes": {"POSITION": zeros(&mut model, 646_000_000)}, "indices": 1});
    let sandbox = model.saved();
    sandbox.write("other.glb", model.glb());
    sandbox.write("scene.toml", "format = 1\nobject = [{ mesh = 'model.glb' }, { mesh = 'other.glb' }]");
    sandbox.refuses(&["info", "scene.toml"], &["other.glb", "would expand to 308 MiB"]);
}

#[test]
fn a_small_file_may_not_claim_endless_instances() {
    for (copies, squares, words) in [(4_000_000_000, 1, "objects and instances"), (1_000_000, 5000, "every instance")] {
        let mut model = Model::mesh(&SHEET, &SQUARE.repeat(squares));
        let attributes = json!({"TRANSLATION": zeros(&mut model, copies)});
        model.with("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes", attributes).assert_refused(&[words]);
    }
}

#[test]
fn a_small_file_may_not_claim_huge_textures() {
    // A BMP's header has no checksum.
    let claiming = |side: u32, model: Model| {
        let (mut model, mut bytes) = (model, image(1, &[[0; 4]], image::ImageFormat::Bmp));
        bytes[18..26].copy_from_slice([side.to_le_bytes(); 2].as_flattened());
        let image = json!({"bufferView": model.view(&bytes)});
        let texture = json!({"source": model.push("images", image)});
        model.push("textures", texture);
        model
    };
    let uses = |first: usize| json!({"normalTexture": {"index": first}, "emissiveTexture": {"index": 1}});
    claiming(20_000, card()).with("materials/0", uses(0)).assert_refused(&["20000x20000"]);
    claiming(16_000, claiming(16_000, card())).with("materials/0", uses(2)).assert_refused(&["textures would expand"]);
}

/// The JSON pointer of every value in `value`.
fn pointers(value: &Value, at: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(list) => list.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        Value::Object(map) => map.iter().map(|(key, child)| (key.clone(), child)).collect(),
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(key, child)| pointers(child, format!("{at}/{key}")));
    below.chain((!at.is_empty()).then(|| at.clone())).collect()
}

fn odd_value() -> impl Strategy<Value = Value> {
    let odd = json!([-1, 0.5, 255, 5121, 5126, 65536, 4294967295u32, 1e30, 1e300, null, [], {}, "", "VEC4", true]);
    prop_oneof![(0..6).prop_map(Value::from), proptest::sample::select(odd.as_array().unwrap().clone())]
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_mutated_file_is_read_or_refused(
        kind in 0..4usize,
        edits in prop::collection::vec((any::<Index>(), odd_value()), 0..3),
        flips in prop::collection::vec((any::<Index>(), any::<u8>()), 0..3),
    ) {
        let meshopt = || compression::meshopt("EXT_meshopt_compression");
        let mut model = [card, geometry::skinned, meshopt, || compression::draco(1)][kind]();
        for (place, value) in edits {
            let pointer = place.get(&pointers(&model.json, String::new())).clone();
            *model.json.pointer_mut(&pointer).unwrap() = value;
        }
        for (place, byte) in flips {
            *place.get_mut(&mut model.binary) = byte;
        }
        let run = model.saved().run(&["info", "model.glb"]);
        prop_assert!(run.status == 0 || (run.status == 2 && run.stderr.contains("model.glb")), "{run:?}");
    }
}
