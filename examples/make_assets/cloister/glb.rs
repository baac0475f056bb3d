//! A model as binary glTF, with instancing and quantised normals to keep it small.

use super::material::{EXTENSIONS, Material};
use super::mesh::Mesh;
use super::model::{Instances, Model};
use glam::{Quat, Vec3, vec3};
use serde_json::{Value, json};
use std::f32::consts::TAU;

const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;
const CLAMP_TO_EDGE: u32 = 33071;

/// The wind ends as it begins, after this many seconds.
const WIND_SECONDS: f32 = 8.0;
const WIND_KEYS: usize = 64;
/// Groups share this many motions, so that neighbours are out of step.
const GUSTS: usize = 5;

struct Writer {
    document: Value,
    data: Vec<u8>,
}

pub fn encode(model: &Model) -> Vec<u8> {
    let required = ["EXT_mesh_gpu_instancing", "KHR_mesh_quantization"];
    let document = json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": required,
        "extensionsUsed": ([&required[..], &EXTENSIONS[..]].concat()),
        "samplers": [{}, { "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }],
        "scene": 0,
    });
    let mut writer = Writer { document, data: Vec::new() };
    for (name, material, mesh) in &model.parts {
        writer.mesh(name, material, mesh);
    }
    let mut roots = writer.nodes(model, &model.still);
    let mut channels = Vec::new();
    for (index, (pivot, instances)) in model.swaying.iter().enumerate() {
        let children = writer.nodes(model, instances);
        let node = writer.push("nodes", json!({ "translation": pivot.to_array(), "children": children }));
        channels.push(json!({ "sampler": index % GUSTS, "target": { "node": node, "path": "rotation" } }));
        roots.push(node);
    }
    if !channels.is_empty() {
        let samplers = writer.gusts();
        writer.push("animations", json!({ "name": "wind", "channels": channels, "samplers": samplers }));
    }
    writer.push("scenes", json!({ "nodes": roots }));
    writer.push("buffers", json!({ "byteLength": writer.data.len() }));
    crate::mesh::pack(&writer.document, writer.data)
}

impl Writer {
    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.document[list].as_array_mut().map(std::mem::take).unwrap_or_default();
        items.push(item);
        let index = items.len() - 1;
        self.document[list] = items.into();
        index
    }

    fn find_or_push(&mut self, list: &str, item: Value) -> usize {
        let found = self.document[list].as_array().and_then(|items| items.iter().position(|other| *other == item));
        found.unwrap_or_else(|| self.push(list, item))
    }

    fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: Vec<u8>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len() });
        let mut accessor = json!({ "type": kind, "componentType": component, "count": count });
        if matches!(component, BYTE | UNSIGNED_BYTE) {
            view["byteStride"] = json!(4);
        }
        if matches!(component, BYTE | UNSIGNED_BYTE | SHORT) {
            accessor["normalized"] = json!(true);
        }
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        accessor["bufferView"] = self.push("bufferViews", view).into();
        self.push("accessors", accessor)
    }

    fn floats<const N: usize>(&mut self, values: impl ExactSizeIterator<Item = [f32; N]>) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3"][N - 1];
        self.accessor(kind, FLOAT, values.len(), values.flatten().flat_map(f32::to_le_bytes).collect())
    }

    fn rotations(&mut self, values: impl ExactSizeIterator<Item = Quat>) -> usize {
        let (count, numbers) = (values.len(), values.flat_map(|rotation| rotation.normalize().to_array()));
        self.accessor(
            "VEC4",
            SHORT,
            count,
            numbers.flat_map(|x| ((x * 32767.0).round() as i16).to_le_bytes()).collect(),
        )
    }

    fn mesh(&mut self, name: &str, material: &Material, Mesh { vertices, triangles }: &Mesh) {
        let positions = vertices.iter().map(|vertex| vertex.position);
        let position = self.floats(positions.clone().map(Vec3::into));
        self.document["accessors"][position]["min"] = json!(positions.clone().fold(Vec3::MAX, Vec3::min).to_array());
        self.document["accessors"][position]["max"] = json!(positions.fold(Vec3::MIN, Vec3::max).to_array());
        let normals = vertices.iter().flat_map(|vertex| (vertex.normal * 127.0).round().extend(0.0).to_array());
        let normal = self.accessor("VEC3", BYTE, vertices.len(), normals.map(|x| x as i8 as u8).collect());
        let mut attributes = json!({ "POSITION": position, "NORMAL": normal });
        if material.is_textured() {
            // glTF's V runs down.
            let uvs = vertices.iter().map(|vertex| vertex.uv / material.tile).map(|uv| [uv.x, 1.0 - uv.y]);
            attributes["TEXCOORD_0"] = self.floats(uvs).into();
        }
        if vertices.iter().any(|vertex| vertex.color != Vec3::ONE) {
            let colors = vertices.iter().flat_map(|vertex| (vertex.color * 255.0).round().extend(0.0).to_array());
            attributes["COLOR_0"] =
                self.accessor("VEC3", UNSIGNED_BYTE, vertices.len(), colors.map(|x| x as u8).collect()).into();
        }
        let short = |&corner: &usize| u16::try_from(corner).expect("a part has at most 65,536 vertices").to_le_bytes();
        let corners = triangles.as_flattened();
        let indices = self.accessor("SCALAR", UNSIGNED_SHORT, corners.len(), corners.iter().flat_map(short).collect());
        let material = material.json(|file| {
            let source = self.find_or_push("images", json!({ "uri": file }));
            self.find_or_push("textures", json!({ "source": source, "sampler": usize::from(material.is_clamped()) }))
        });
        let material = self.find_or_push("materials", material);
        let primitive = json!({ "attributes": attributes, "indices": indices, "material": material });
        self.push("meshes", json!({ "name": name, "primitives": [primitive] }));
    }

    fn nodes(&mut self, model: &Model, instances: &Instances) -> Vec<usize> {
        let mut nodes = Vec::new();
        for (part, transforms) in instances {
            let mut node = json!({ "name": model.parts[part.0].0, "mesh": part.0 });
            if transforms[..] != [glam::Affine3A::IDENTITY] {
                let split = transforms.iter().map(|transform| transform.to_scale_rotation_translation());
                let mut attributes = json!({
                    "ROTATION": self.rotations(split.clone().map(|(_, rotation, _)| rotation)),
                    "TRANSLATION": self.floats(split.clone().map(|(.., translation)| translation.into())),
                });
                if split.clone().any(|(scale, ..)| !scale.abs_diff_eq(Vec3::ONE, 1e-4)) {
                    attributes["SCALE"] = self.floats(split.map(|(scale, ..)| scale.into())).into();
                }
                node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = attributes;
            }
            nodes.push(self.push("nodes", node));
        }
        nodes
    }

    /// The wind's samplers. Each starts from the rest pose.
    fn gusts(&mut self) -> Vec<Value> {
        let shares = (0..WIND_KEYS + 1).map(|key| key as f32 / WIND_KEYS as f32);
        let input = self.floats(shares.clone().map(|share| [share * WIND_SECONDS]));
        self.document["accessors"][input]["min"] = json!([0]);
        self.document["accessors"][input]["max"] = json!([WIND_SECONDS]);
        let gust = |index: usize| {
            let phase = 2.4 * index as f32;
            let lean = |share: f32| {
                let wave = |cycles: f32| (TAU * cycles * share + phase * cycles).sin();
                vec3(0.02 * wave(3.0) + 0.008 * wave(7.0), 0.012 * wave(4.0), 0.02 * wave(2.0) + 0.01 * wave(5.0))
            };
            let output = self.rotations(shares.clone().map(|share| Quat::from_scaled_axis(lean(share) - lean(0.0))));
            json!({ "input": input, "output": output })
        };
        (0..GUSTS).map(gust).collect()
    }
}
