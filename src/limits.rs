//! The sizes past which input is refused. `docs/files.md` lists them for users.

use crate::error::{Error, Result};
use std::fmt::Display;

/// Refuses a `count` of `what` ("lights") above `limit`.
pub fn check<T: PartialOrd + Display>(count: T, limit: T, what: &str) -> Result<()> {
    if count > limit { Err(Error::limit(format!("it makes {count} {what}, and the limit is {limit}"))) } else { Ok(()) }
}

/// Pixels along one side of an image.
pub const IMAGE_SIDE: usize = 16_384;
/// Pixels in an image.
pub const IMAGE_PIXELS: usize = 1 << 26;
/// Bytes in an image file, and in the channels that an EXR unpacks to.
pub const IMAGE_BYTES: u64 = 1 << 31;
/// Samples per pixel in one render.
pub const SPP: u32 = 1 << 24;
/// Shards of one render.
pub const SHARDS: u32 = 1 << 16;
/// Bytes in a suite file.
pub const SUITE_BYTES: u64 = 1 << 24;
/// Cases in a suite, once its lists are expanded.
pub const SUITE_CASES: usize = 1 << 19;
/// Methods and images in one comparison.
pub const METHODS: usize = 256;
/// Methods and images in one figure, each value of a sweep counted.
pub const FIGURE_METHODS: usize = 30;
/// Cameras times suns in one comparison or search.
pub const VIEWS: usize = 64;
/// Frames in one `render`. In a comparison, cameras times suns times frames.
pub const FRAMES: usize = 1000;
/// Pixels in all the frames of a GIF or an animated PNG.
pub const LOOP_PIXELS: usize = 1 << 28;
/// Named views in a scene.
pub const NAMED_VIEWS: usize = 10_000;
/// Worker threads.
pub const THREADS: u16 = 1024;
/// Texels along one side of a texture.
pub const TEXTURE_SIDE: usize = 16_384;
/// Texels in all the textures that a scene file or an OBJ names.
pub const SCENE_TEXELS: usize = 1 << 29;
/// Triangles stored in a scene; the copies of an instanced mesh count once.
pub const TRIANGLES: usize = 100_000_000;
/// Triangles in a model with every instance counted.
pub const DRAWN_TRIANGLES: u64 = 2_000_000_000;
/// Bytes of a glTF or GLB file, and of each buffer or image that it names.
pub const GLTF_BYTES: u64 = 1 << 32;
/// Levels of a glTF file's nodes.
pub const GLTF_NESTING: usize = 4096;
/// Materials in a glTF file; likewise textures, images and samplers.
pub const GLTF_MATERIALS: usize = 100_000;
/// Bytes that any glTF file's geometry may decode to.
pub const GLTF_GEOMETRY_BYTES: u64 = 256 << 20;
/// Bytes that any glTF file's textures may decode to.
pub const GLTF_TEXTURE_BYTES: u64 = 1 << 30;
/// Further bytes that each of the two may decode to, for each byte that is stored.
pub const GLTF_EXPANSION: u64 = 64;
/// Objects in a scene, instances included.
pub const OBJECTS: usize = 2_000_000;
/// Lights in a scene.
pub const LIGHTS: usize = 100_000;
/// Metres from the origin, on any axis.
pub const COORDINATE: f64 = 1e9;
/// Texels along one side of a shadow map.
pub const MAP_SIDE: usize = 16_384;
/// Bytes in one shadow map: a cascade, a spot's map or a cube face.
pub const MAP_BYTES: usize = 2 << 30;
/// Translucent fragments that are read back from one shadow map.
pub const MAP_FRAGMENTS: usize = 1 << 26;
/// Sine and cosine pairs in a Fourier opacity map.
pub const HARMONICS: usize = 31;
/// Nodes in a texel of a deep shadow map.
pub const DEEP_NODES: usize = 64;
/// Voxels along one side of the `voxel` method's grid.
pub const VOXEL_SIDE: usize = 512;
/// Bytes of a scene file.
pub const SCENE_FILE: u64 = 32 << 20;
/// Bytes of a spectrum file, or of an IES file.
pub const SPECTRUM_FILE: u64 = 8 << 20;
/// Bytes of an OBJ file.
pub const OBJ_FILE: u64 = 1 << 30;
/// Bytes of an MTL file.
pub const MTL_FILE: u64 = 32 << 20;
/// Bytes in the name of a material that an OBJ file uses.
pub const MATERIAL_NAME: usize = 4096;
/// Corners of one face of an OBJ file.
pub const FACE_CORNERS: usize = 20_000;
/// Cells in all the density grids of a scene.
pub const DENSITY_CELLS: usize = 1 << 27;
/// Bytes in an FBX, PLY or OpenVDB file, or in one layer or archive of USD.
pub const MODEL_FILE: u64 = 1 << 31;
/// What a compressed FBX or USD file may expand to: these bytes, and this many times its own.
pub const MODEL_EXPANSION: (usize, usize) = (256 << 20, 64);
/// The depth of an FBX or USD hierarchy.
pub const MODEL_NESTING: usize = 256;
/// Voxels that an OpenVDB file stores or tiles.
pub const VDB_VOXELS: usize = 1 << 29;
/// Voxels in the box round them, as 16384³ has.
pub const VDB_BOX: u64 = 1 << 42;
/// Bytes in a shader's source file.
pub const SHADER_BYTES: u64 = 32 << 20;
/// Tokens handled in reading a shader, with its passes, includes and macros expanded.
pub const SHADER_TOKENS: usize = 8_000_000;
/// Levels of structs, arrays, `#if` blocks, macros, parentheses or includes in a shader.
pub const SHADER_NESTING: usize = 64;
/// Slots in a struct of varyings.
pub const VARYING_SLOTS: usize = 4096;
/// Bytes in a shader variant collection, or in a file of requests.
pub const COLLECTION_BYTES: u64 = 64 << 20;
/// Mean free paths across a heterogeneous medium, at its densest.
pub const SMOKE_DEPTH: f32 = 1e5;
