//! Meshes built from smooth patches, and their binary glTF.

use glam::{IVec3, Vec2, Vec3};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::f32::consts::TAU;

#[derive(Default)]
pub struct Mesh {
    positions: Vec<Vec3>,
    /// For every vertex, or for none.
    uvs: Vec<Vec2>,
    triangles: Vec<[u16; 3]>,
}

impl Mesh {
    /// Adds triangles that are shaded smoothly among themselves, with a crease against all others.
    pub fn patch(&mut self, triangles: impl IntoIterator<Item = [Vec3; 3]>) {
        let mut welded: HashMap<IVec3, u16> = HashMap::new();
        for corners in triangles {
            // Rounded to the micrometre, so that patches meet exactly.
            let [a, b, c] = corners.map(|corner| {
                let key = (corner * 1e6).round().as_ivec3();
                *welded.entry(key).or_insert_with(|| self.vertex(key.as_vec3() / 1e6))
            });
            if a != b && b != c && c != a {
                self.triangles.push([a, b, c]);
            }
        }
    }

    /// Adds a flat convex face, whose corners run anticlockwise.
    pub fn face(&mut self, corners: &[Vec3]) {
        self.patch(corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]));
    }

    /// Adds a textured quad, from the texture's bottom left corner anticlockwise, that holds it `repeats` times a side.
    pub fn card(&mut self, corners: [Vec3; 4], repeats: f32) {
        let [a, b, c, d] = corners.map(|corner| self.vertex(corner));
        self.uvs.extend([Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO].map(|uv| uv * repeats));
        self.triangles.extend([[a, b, c], [a, c, d]]);
    }

    /// Adds the surface that a profile of (radius, height) sweeps about Y. A rising profile faces outwards.
    pub fn lathe(&mut self, profile: &[Vec2], sides: usize) {
        self.patch(grid(sides, profile.len() - 1, |side, row| {
            let (sin, cos) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
            Vec3::new(profile[row].x * sin, profile[row].y, profile[row].x * cos)
        }));
    }

    fn vertex(&mut self, position: Vec3) -> u16 {
        self.positions.push(position);
        u16::try_from(self.positions.len() - 1).expect("a mesh here has at most 65,536 vertices")
    }

    /// Each face counts by its angle at the vertex, so the way a quad is cut does not show.
    fn normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for triangle in &self.triangles {
            for turn in 0..3 {
                let [here, next, last] = [0, 1, 2].map(|step| usize::from(triangle[(turn + step) % 3]));
                let [ahead, behind] =
                    [next, last].map(|other| (self.positions[other] - self.positions[here]).normalize());
                sums[here] += ahead.cross(behind).normalize_or_zero() * ahead.angle_between(behind);
            }
        }
        sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
    }

    pub fn glb(&self) -> Vec<u8> {
        let floats = |values: Vec<f32>| values.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<u8>>();
        let vectors = |values: &[Vec3]| floats(values.iter().flat_map(Vec3::to_array).collect());
        let (vertices, corners) = (self.positions.len(), self.triangles.as_flattened());
        let (float, short) = (5126, 5123);
        let mut arrays = vec![
            (vectors(&self.positions), "VEC3", float, vertices),
            (vectors(&self.normals()), "VEC3", float, vertices),
            (corners.iter().flat_map(|index| index.to_le_bytes()).collect(), "SCALAR", short, corners.len()),
        ];
        let mut attributes = json!({ "POSITION": 0, "NORMAL": 1 });
        if !self.uvs.is_empty() {
            attributes["TEXCOORD_0"] = json!(arrays.len());
            arrays.push((floats(self.uvs.iter().flat_map(Vec2::to_array).collect()), "VEC2", float, vertices));
        }
        let (mut data, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
        for (bytes, kind, component, count) in arrays {
            accessors
                .push(json!({ "bufferView": views.len(), "type": kind, "componentType": component, "count": count }));
            views.push(json!({ "buffer": 0, "byteOffset": data.len(), "byteLength": bytes.len() }));
            data.extend(bytes);
            data.resize(data.len().next_multiple_of(4), 0);
        }
        accessors[0]["min"] = json!(self.positions.iter().copied().fold(Vec3::MAX, Vec3::min).to_array());
        accessors[0]["max"] = json!(self.positions.iter().copied().fold(Vec3::MIN, Vec3::max).to_array());
        let document = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 2, "material": 0 }] }],
            "materials": [{ "doubleSided": true, "pbrMetallicRoughness": { "metallicFactor": 0 } }],
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{ "byteLength": data.len() }],
        });
        pack(&document, data)
    }
}

/// A GLB file, from its JSON and its one buffer.
pub fn pack(document: &Value, data: Vec<u8>) -> Vec<u8> {
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = gltf::Glb { header, json: document.to_string().into_bytes().into(), bin: Some(data.into()) };
    glb.to_vec().expect("writing to memory cannot fail")
}

/// The triangles of `columns` × `rows` quads. They face the side from which columns run right and rows up.
pub fn grid(columns: usize, rows: usize, point: impl Fn(usize, usize) -> Vec3) -> Vec<[Vec3; 3]> {
    let quad = |(column, row)| {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(right, up)| point(column + right, row + up));
        [[a, b, c], [a, c, d]]
    };
    (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))).flat_map(quad).collect()
}
