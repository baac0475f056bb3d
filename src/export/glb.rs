//! A GLB file being built: its JSON, its binary chunk, and what had to be left out.

use crate::error::{Error, Result, listed};
use indexmap::IndexMap;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

/// The version of the `shadowref` object in `extras`.
const EXTRAS_FORMAT: u32 = 1;

#[derive(Default)]
pub struct GlbBuilder {
    /// glTF's top-level arrays, none of which may be empty.
    lists: IndexMap<&'static str, Vec<Value>>,
    pub lights: Vec<Value>,
    pub sky: Option<Value>,
    extensions: BTreeSet<String>,
    binary: Vec<u8>,
    /// What glTF cannot hold, with the names of the things that it concerns.
    losses: BTreeMap<&'static str, BTreeSet<String>>,
}

impl GlbBuilder {
    /// Appends to the top-level array `list`, and returns the index. Keys that are null are left out.
    pub fn push(&mut self, list: &'static str, entry: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(entry);
        list.len() - 1
    }

    /// Gives `owner` the extension `name`.
    pub fn extend(&mut self, owner: &mut Value, name: &'static str, content: Value) {
        self.extensions.insert(name.to_owned());
        owner["extensions"][name] = content;
    }

    /// Stores `bytes` as a buffer view. `target` is OpenGL's name for the kind of buffer.
    pub fn view(&mut self, bytes: impl IntoIterator<Item = u8>, target: Option<u32>) -> usize {
        let start = self.binary.len().next_multiple_of(4);
        self.binary.resize(start, 0);
        self.binary.extend(bytes);
        let length = self.binary.len() - start;
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": start, "byteLength": length, "target": target}))
    }

    /// Records that glTF cannot hold `what`, of the thing called `name`.
    pub fn unsupported(&mut self, what: &'static str, name: &str) {
        self.losses.entry(what).or_default().extend((!name.is_empty()).then(|| name.to_owned()));
    }

    pub fn losses(&self) -> Vec<String> {
        let sentence = |(what, names): (&&str, &BTreeSet<String>)| match names.is_empty() {
            true => format!("glTF cannot hold {what}"),
            false => format!("glTF cannot hold {what} ({})", listed(names)),
        };
        self.losses.iter().map(sentence).collect()
    }

    pub fn write(mut self, file: &mut impl Write) -> Result<()> {
        let mut root = json!({
            "asset": {"version": "2.0", "generator": concat!("shadowref ", env!("CARGO_PKG_VERSION"))},
            "scene": 0,
            "scenes": [{"nodes": (0..self.lists.get("nodes").map_or(0, Vec::len)).collect::<Vec<_>>()}],
            "buffers": (!self.binary.is_empty()).then(|| json!([{"byteLength": self.binary.len()}])),
            "extensions": (!self.lights.is_empty()).then(|| json!({"KHR_lights_punctual": {"lights": self.lights}})),
            "extensionsUsed": (!self.extensions.is_empty()).then_some(&self.extensions),
            "extras": {"shadowref": {"format": EXTRAS_FORMAT, "sky": self.sky.take()}},
        });
        self.lists.into_iter().for_each(|(name, list)| root[name] = list.into());
        remove_nulls(&mut root);
        write_glb(file, root.to_string().into_bytes(), self.binary)
    }
}

/// A header, then each chunk's length, type and data, which is padded to a multiple of four bytes.
fn write_glb(mut file: impl Write, mut json: Vec<u8>, mut binary: Vec<u8>) -> Result<()> {
    json.resize(json.len().next_multiple_of(4), b' ');
    binary.resize(binary.len().next_multiple_of(4), 0);
    let chunks = [(b"JSON", json), (b"BIN\0", binary)];
    let chunks = || chunks.iter().filter(|(_, data)| !data.is_empty());
    let length = u32::try_from(12 + chunks().map(|(_, data)| 8 + data.len()).sum::<usize>())
        .map_err(|_| Error::new("the scene is larger than the 4 GiB that a GLB can hold"))?;
    let mut put = |bytes: &[u8]| file.write_all(bytes).map_err(|cause| Error::new(format!("cannot write it: {cause}")));
    put([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
    for (kind, data) in chunks() {
        put([(data.len() as u32).to_le_bytes(), **kind].as_flattened())?;
        put(data)?;
    }
    Ok(())
}

fn remove_nulls(value: &mut Value) {
    match value {
        Value::Array(entries) => entries.iter_mut().for_each(remove_nulls),
        Value::Object(entries) => entries.retain(|_, entry| {
            remove_nulls(entry);
            !entry.is_null()
        }),
        _ => {}
    }
}
