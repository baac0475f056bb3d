//! The sizes past which input is refused. `docs/files.md` lists them for users.

/// Pixels along one side of a picture.
pub const PICTURE_SIDE: usize = 16_384;
/// Pixels in a picture.
pub const PICTURE_PIXELS: usize = 1 << 26;
/// Bytes in a picture file, and in the channels that an EXR unpacks to.
pub const PICTURE_BYTES: u64 = 1 << 31;
/// Samples a pixel in one render.
pub const SPP: u32 = 1 << 24;
/// Shards of one render.
pub const SHARDS: u32 = 1 << 16;
/// Worker threads.
pub const THREADS: u16 = 1024;
/// Texels along one side of a texture.
pub const TEXTURE_SIDE: usize = 16_384;
/// Triangles stored in a scene; the copies of an instanced mesh count once.
pub const TRIANGLES: usize = 100_000_000;
/// Objects in a scene, instances included.
pub const OBJECTS: usize = 2_000_000;
/// Metres from the origin, on any axis.
pub const COORDINATE: f64 = 1e9;
/// Texels along one side of a shadow map.
pub const MAP_SIDE: usize = 16_384;
/// Bytes in one shadow map: a cascade, a spot's map or a cube face.
pub const MAP_BYTES: usize = 2 << 30;
/// Sine and cosine pairs in a Fourier opacity map.
pub const HARMONICS: usize = 31;
/// Nodes in a texel of a deep shadow map.
pub const DEEP_NODES: usize = 64;
/// Voxels along one side of the `voxel` method's grid.
pub const VOXEL_SIDE: usize = 512;
