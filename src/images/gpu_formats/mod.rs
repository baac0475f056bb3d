//! DDS and KTX2. Only the first image's largest mip is decoded.

#[cfg(feature = "gpu-textures")]
mod dds;
mod header;
#[cfg(feature = "gpu-textures")]
mod ktx2;
#[cfg(feature = "gpu-textures")]
mod surface;

use super::texture::Bitmap;
use crate::error::Result;

pub use header::{HEADER_BYTES, measure};

#[cfg(not(feature = "gpu-textures"))]
pub fn decode(_: &[u8]) -> Result<Bitmap> {
    Err(crate::error::Error::without_feature("gpu-textures"))
}

#[cfg(feature = "gpu-textures")]
pub fn decode(bytes: &[u8]) -> Result<Bitmap> {
    crate::guard::catch(|| if bytes.starts_with(header::DDS) { dds::decode(bytes) } else { ktx2::decode(bytes) })
}
