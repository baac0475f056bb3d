//! Builds small glTF files.

use crate::sandbox::{Exr, FLOOR, NOON, Sandbox};
use serde_json::{Value, json};
use std::io::Cursor;

/// A square 8 m wide at a height of 1, facing up, with u along +X and v along +Z over the 4 m in view.
pub const SHEET: [[f32; 3]; 4] = [[-4.0, 1.0, -4.0], [-4.0, 1.0, 4.0], [4.0, 1.0, 4.0], [4.0, 1.0, -4.0]];
pub const SHEET_UVS: [[f32; 2]; 4] = [[-0.5, -0.5], [-0.5, 1.5], [1.5, 1.5], [1.5, -0.5]];
pub const SQUARE: [u16; 6] = [0, 1, 2, 0, 2, 3];
/// Outward faces of the corners that [`cube_corners`] gives.
pub const CUBE: [u16; 36] =
    [0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6];

pub fn cube_corners(side: f32) -> [[f32; 3]; 8] {
    std::array::from_fn(|corner| [0, 1, 2].map(|axis| ((corner >> axis & 1) as f32 - 0.5) * side))
}

#[derive(Clone)]
pub struct Model {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Model {
    /// One node, which draws mesh 0.
    pub fn empty() -> Self {
        let json = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]});
        Self { json, binary: Vec::new() }
    }

    /// Accessor 0 is the positions, and 1 the indices.
    pub fn mesh(positions: &[[f32; 3]], indices: &[u16]) -> Self {
        let mut model = Self::empty();
        let primitive = json!({"attributes": {"POSITION": model.floats(positions)}, "indices": model.indices(indices)});
        model.push("meshes", json!({"primitives": [primitive]}));
        model
    }

    pub fn sheet(material: Value) -> Self {
        let mut model = Self::mesh(&SHEET, &SQUARE).with_material(material);
        model.attribute("TEXCOORD_0", &SHEET_UVS);
        model
    }

    pub fn with_material(mut self, material: Value) -> Self {
        self.primitive()["material"] = self.push("materials", material).into();
        self
    }

    /// Sets the value at a path such as `nodes/0/scale`.
    pub fn with(mut self, path: &str, value: Value) -> Self {
        *path.split('/').fold(&mut self.json, |at, key| match key.parse::<usize>() {
            Ok(index) => &mut at[index],
            Err(_) => &mut at[key],
        }) = value;
        self
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        let mut entries = self.json[list].as_array().cloned().unwrap_or_default();
        entries.push(entry);
        self.json[list] = json!(entries);
        entries.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, count: usize, element: &str) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({"bufferView": view, "componentType": component, "count": count, "type": element}))
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let element = if N == 16 { "MAT4".into() } else { format!("VEC{N}") };
        self.accessor(&float_bytes(values), 5126, values.len(), &element)
    }

    pub fn indices(&mut self, indices: &[u16]) -> usize {
        let bytes: Vec<_> = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        self.accessor(&bytes, 5123, indices.len(), "SCALAR")
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) {
        self.primitive()["attributes"][name] = self.floats(values).into();
    }

    /// Adds a texture of sharp texels, `width` to a row.
    pub fn textured(mut self, width: u32, texels: &[[u8; 4]]) -> Self {
        let view = self.view(&image(width, texels, image::ImageFormat::Png));
        let image = self.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
        let sampler = self.push("samplers", json!({"magFilter": 9728}));
        self.push("textures", json!({"source": image, "sampler": sampler}));
        self
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |count: usize| (count as u32).to_le_bytes();
        let header = [*b"glTF", length(2), length(28 + text.len() + self.binary.len()), length(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &length(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    /// A sandbox that holds it as `model.glb`.
    pub fn saved(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("model.glb", self.glb());
        sandbox
    }

    /// Its shadow on the floor under a hard sun straight down.
    #[track_caller]
    pub fn shadow(&self) -> Exr {
        self.saved().render(&format!("{FLOOR}{NOON}[[object]]\nmesh = \"model.glb\"\n"), "--pass shadow --spp 64")
    }

    /// `info` must count `triangles` within `bounds`.
    #[track_caller]
    pub fn assert_geometry(&self, triangles: usize, bounds: [[f32; 3]; 2]) {
        assert_geometry(&self.saved(), "model.glb", triangles, bounds);
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        self.saved().refuses(&["info", "model.glb"], &[&["model.glb"], words].concat());
    }

    /// All that `info` says of it.
    #[track_caller]
    pub fn said(&self) -> String {
        let run = self.saved().ok(&["info", "model.glb"]);
        run.stdout + &run.stderr
    }
}

#[track_caller]
pub fn assert_geometry(sandbox: &Sandbox, file: &str, triangles: usize, bounds: [[f32; 3]; 2]) {
    let info = sandbox.ok(&["info", file, "--json"]).json();
    assert_eq!(info["triangles"], triangles);
    let found: [[f32; 3]; 2] = serde_json::from_value(info["bounds"].clone()).unwrap();
    crate::sandbox::assert_near(found[0], bounds[0], 1e-4);
    crate::sandbox::assert_near(found[1], bounds[1], 1e-4);
}

pub fn float_bytes<const N: usize>(values: &[[f32; N]]) -> Vec<u8> {
    values.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn image(width: u32, texels: &[[u8; 4]], format: image::ImageFormat) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(width, texels.len() as u32 / width, texels.concat()).unwrap();
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}
