//! Khronos Texture 2 files: Basis Universal, or a Vulkan format that may be supercompressed.

use super::header::word;
use super::surface;
use crate::error::{Error, Result};
use crate::images::Bitmap;
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image_dds::ImageFormat::{self, *};
use std::io::Read;

/// Words of the header. The first level's offset, length and uncompressed length take two each.
const FORMAT: usize = 3;
const WIDTH: usize = 5;
const HEIGHT: usize = 6;
const LAYERS: usize = 8;
const SUPERCOMPRESSION: usize = 11;
const FIRST_LEVEL: usize = 20;

const ZSTANDARD: u32 = 2;
const ZLIB: u32 = 3;

pub fn decode(bytes: &[u8]) -> Result<Bitmap> {
    let size @ [width, height] = [WIDTH, HEIGHT].map(|index| word(bytes, index) as usize);
    let [offset, length, uncompressed] = [0, 2, 4].map(|field| {
        u64::from(word(bytes, FIRST_LEVEL + field)) | u64::from(word(bytes, FIRST_LEVEL + field + 1)) << 32
    });
    let code = word(bytes, FORMAT);
    if code == 0 {
        return transcode(bytes, size, uncompressed);
    }
    let (format, block_side, block_bytes) = vulkan_format(code).ok_or_else(|| {
        Error::new(format!("it is a KTX2 in the Vulkan format {code}, which is not supported"))
            .with_fix("encode it as ETC1S, UASTC or BC1 to BC7, or save it as PNG")
    })?;
    let level = bytes.get(offset as usize..).and_then(|rest| rest.get(..length as usize));
    let level = level.ok_or_else(|| surface::too_short(size))?;
    let reader: Box<dyn Read> = match word(bytes, SUPERCOMPRESSION) {
        0 => Box::new(level),
        ZSTANDARD => Box::new(ruzstd::StreamingDecoder::new(level).map_err(Error::damaged)?),
        ZLIB => Box::new(flate2::read::ZlibDecoder::new(level)),
        scheme => return Err(Error::damaged(format_args!("it has the unknown supercompression scheme {scheme}"))),
    };
    let (wanted, mut data) = (width.div_ceil(block_side) * height.div_ceil(block_side) * block_bytes, Vec::new());
    if reader.take(wanted as u64).read_to_end(&mut data).map_err(Error::damaged)? < wanted {
        return Err(surface::too_short(size));
    }
    let mut bitmap = surface::decode(&data, size, format)?;
    match code {
        R8G8B8_UNORM | R8G8B8_SRGB => bitmap.texels.iter_mut().for_each(|texel| texel.swap(0, 2)),
        BC1_RGB_UNORM | BC1_RGB_SRGB => bitmap.texels.iter_mut().for_each(|texel| texel[3] = u8::MAX),
        _ => {}
    }
    Ok(bitmap)
}

/// The `VkFormat`s that differ from their nearest [`ImageFormat`]: in the order of channels, and in having no alpha.
const R8G8B8_UNORM: u32 = 23;
const R8G8B8_SRGB: u32 = 29;
const BC1_RGB_UNORM: u32 = 131;
const BC1_RGB_SRGB: u32 = 132;

/// How a `VkFormat` is decoded, and the side and the bytes of its blocks. Its use decides whether a texture is sRGB.
fn vulkan_format(code: u32) -> Option<(ImageFormat, usize, usize)> {
    Some(match code {
        9 | 15 => (R8Unorm, 1, 1),
        R8G8B8_UNORM | R8G8B8_SRGB | 30 | 36 => (Bgr8Unorm, 1, 3),
        37 | 43 => (Rgba8Unorm, 1, 4),
        44 | 50 => (Bgra8Unorm, 1, 4),
        70 => (R16Unorm, 1, 2),
        76 => (R16Float, 1, 2),
        91 => (Rgba16Unorm, 1, 8),
        97 => (Rgba16Float, 1, 8),
        100 => (R32Float, 1, 4),
        106 => (Rgb32Float, 1, 12),
        109 => (Rgba32Float, 1, 16),
        BC1_RGB_UNORM | BC1_RGB_SRGB | 133 | 134 => (BC1RgbaUnorm, 4, 8),
        135 | 136 => (BC2RgbaUnorm, 4, 16),
        137 | 138 => (BC3RgbaUnorm, 4, 16),
        139 => (BC4RUnorm, 4, 8),
        140 => (BC4RSnorm, 4, 8),
        141 => (BC5RgUnorm, 4, 16),
        142 => (BC5RgSnorm, 4, 16),
        143 => (BC6hRgbUfloat, 4, 16),
        144 => (BC6hRgbSfloat, 4, 16),
        145 | 146 => (BC7RgbaUnorm, 4, 16),
        _ => return None,
    })
}

/// ETC1S or UASTC, whose first level states that it has `uncompressed` bytes.
fn transcode(bytes: &[u8], [width, height]: [usize; 2], uncompressed: u64) -> Result<Bitmap> {
    // UASTC has one byte a texel, and a layer has up to six faces.
    let most = 6 * u64::from(word(bytes, LAYERS).max(1)) * ((width + 3) * (height + 3)) as u64;
    if uncompressed > most.min(u32::MAX.into()) {
        return Err(Error::damaged("its first level is larger than its size allows"));
    }
    let texels = Transcoder::new(bytes).and_then(|file| file.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
    let texels =
        texels.map_err(|_| Error::damaged("its Basis Universal data cannot be transcoded"))?.as_chunks().0.to_vec();
    (texels.len() == width * height)
        .then(|| Bitmap::new(width, height, texels))
        .ok_or_else(|| Error::damaged("its size"))
}
