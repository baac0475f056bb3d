//! The container: GLB chunks, JSON, the version and the required extensions.

use super::diagnostics::Diagnostics;
use super::schema::Root;
use crate::error::{Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::borrow::Cow;

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_texture_dds",
];

/// These change neither a shape nor the light that passes it, so a file that requires them can do without.
const COSMETIC: &[&str] = &[
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_variants",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

const GLB_HEADER_BYTES: usize = 12;

/// Parsed first, since the version and extensions decide what the rest means.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GltfHeader {
    asset: AssetInfo,
    #[serde(default)]
    extensions_used: Vec<String>,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AssetInfo {
    version: String,
    min_version: Option<String>,
}

/// The JSON of a glTF or GLB file, and the binary chunk if it has one.
pub fn open<'a>(bytes: &'a [u8], diagnostics: &mut Diagnostics) -> Result<(Root, Option<Cow<'a, [u8]>>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes.into(), None) };
    let text = encoding_rs::UTF_8.decode(&json).0;
    // Some exporters pad the JSON chunk with zeros rather than spaces.
    let text = text.trim_end_matches('\0');
    check_header(&parse(text)?, diagnostics)?;
    Ok((parse(text)?, binary))
}

type Chunks<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

fn split_glb(bytes: &[u8]) -> Result<Chunks<'_>> {
    let cut_off = |what: String| Error::new(format!("it is cut off: {what}")).with_fix("copy or export it again");
    let [_, version, length, ..] = bytes.as_chunks().0 else { return Err(cut_off("its header is not whole".into())) };
    let [version, length] = [*version, *length].map(|word| u32::from_le_bytes(word) as usize);
    if version != 2 {
        return Err(wrong_version(&version.to_string()));
    }
    let whole = bytes.get(..length).filter(|_| length >= GLB_HEADER_BYTES);
    let whole = whole.ok_or_else(|| cut_off(format!("its header says {length} bytes, and it has {}", bytes.len())))?;
    let mut rest = &whole[GLB_HEADER_BYTES..];
    let json =
        take_chunk(&mut rest, b"JSON")?.ok_or_else(|| Error::new("its chunks are damaged: JSON is not first"))?;
    // The binary chunk is second, if there is one. The specification says to ignore any others.
    let binary = if rest.is_empty() { None } else { take_chunk(&mut rest, b"BIN\0")? };
    Ok((json.into(), binary.map(Cow::from)))
}

/// Takes a chunk (length, type, data) off the front of `bytes`, and returns its data if its type is `wanted`.
fn take_chunk<'a>(bytes: &mut &'a [u8], wanted: &[u8; 4]) -> Result<Option<&'a [u8]>> {
    let damaged = || Error::new("its chunks are damaged: one runs past the end of the file");
    let &[length, kind, ..] = bytes.as_chunks().0 else { return Err(damaged()) };
    let (data, rest) = bytes[8..].split_at_checked(u32::from_le_bytes(length) as usize).ok_or_else(damaged)?;
    *bytes = rest;
    Ok((kind == *wanted).then_some(data))
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| {
        // glTF is often one long line, so the excerpt starts near the column.
        let line = text.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default();
        let start = line.char_indices().map(|(at, _)| at).find(|at| at + 80 >= cause.column());
        let problem = if cause.is_eof() { "it is cut off" } else { "it is not valid glTF 2.0" };
        Error::new(format!("{problem}: {cause}")).at_line(cause.line(), &line[start.unwrap_or(0)..])
    })
}

fn check_header(header: &GltfHeader, diagnostics: &mut Diagnostics) -> Result<()> {
    let AssetInfo { version, min_version } = &header.asset;
    if version.split('.').next() != Some("2") {
        return Err(wrong_version(version));
    }
    if let Some(needed) = min_version.as_deref().filter(|&needed| needed != "2.0") {
        return Err(wrong_version(needed));
    }
    if let Some(names) = unsupported(&header.extensions_required, COSMETIC) {
        return Err(Error::new(format!("it requires extensions that are not supported: {names}"))
            .with_fix("export it without them"));
    }
    if let Some(names) = unsupported(&[&header.extensions_used[..], &header.extensions_required].concat(), &[]) {
        diagnostics.warn(format!("these glTF extensions are ignored: {names}"));
    }
    Ok(())
}

fn unsupported(extensions: &[String], tolerated: &[&str]) -> Option<String> {
    let names =
        extensions.iter().map(String::as_str).filter(|name| !SUPPORTED.contains(name) && !tolerated.contains(name));
    let names = Vec::from_iter(indexmap::IndexSet::<_>::from_iter(names));
    (!names.is_empty()).then(|| names.join(", "))
}

fn wrong_version(version: &str) -> Error {
    Error::new(format!("it is glTF version {version}")).with_fix("export it as glTF 2.0")
}
