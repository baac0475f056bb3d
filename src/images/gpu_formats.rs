//! DDS, and KTX2 with Basis Universal. Only the first image's largest mip is decoded.

use super::texture::Bitmap;
use crate::error::{Error, Result};

const DDS: &[u8] = b"DDS ";
const KTX2: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
/// As many as [`measure`] reads.
pub const HEADER_BYTES: u64 = 28;

/// The width and height that the header states. `None` if it is neither format's.
pub fn measure(header: &[u8]) -> Option<[usize; 2]> {
    let words = [(DDS, [4, 3]), (KTX2, [5, 6])].into_iter().find(|(magic, _)| header.starts_with(magic))?.1;
    Some(words.map(|word| header.as_chunks().0.get(word).map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)))
}

#[cfg(not(feature = "gpu-textures"))]
pub fn decode(_: &[u8]) -> Result<Bitmap> {
    Err(Error::without_feature("gpu-textures"))
}

#[cfg(feature = "gpu-textures")]
pub fn decode(bytes: &[u8]) -> Result<Bitmap> {
    crate::guard::catch(|| if bytes.starts_with(DDS) { dds(bytes) } else { ktx2(bytes) })
}

#[cfg(feature = "gpu-textures")]
fn dds(bytes: &[u8]) -> Result<Bitmap> {
    use image_dds::{ImageFormat::*, Surface, ddsfile::Dds};
    let mut file = Dds::read(bytes).map_err(Error::damaged)?;
    file.header10.iter_mut().for_each(|header| header.dxgi_format = typed(header.dxgi_format));
    let unknown = |_| {
        let name =
            file.get_dxgi_format().map(|it| format!(" {it:?}")).or(file.get_d3d_format().map(|it| format!(" {it:?}")));
        Error::new(format!("its DDS format{} is not supported", name.unwrap_or_default()))
            .with_fix("save it as BC1 to BC7")
    };
    let whole = Surface::from_dds(&file).map_err(unknown)?;
    let (width, height, format) = (whole.width as usize, whole.height as usize, whole.image_format);
    // Writers round the smallest mips differently, so only their texels are counted, and not their padding.
    let texels: usize = (0..whole.mipmaps.min(15)).map(|level| (width >> level) * (height >> level)).sum();
    let padded = width.next_multiple_of(4) * height.next_multiple_of(4);
    if whole.get(0, 0, 0).is_none_or(|largest| whole.data.len() < largest.len() * texels / padded) {
        return Err(Error::damaged(format_args!("it is too short for {width}x{height} texels")));
    }
    let surface = Surface { depth: 1, layers: 1, mipmaps: 1, ..whole };
    if matches!(format, BC6hRgbUfloat | BC6hRgbSfloat | R16Float | Rgba16Float | R32Float | Rgb32Float | Rgba32Float) {
        let values = surface.decode_rgbaf32().map_err(Error::damaged)?.data;
        return Ok(Bitmap::of_floats(width, height, values.as_chunks().0.to_vec()));
    }
    let mut texels = surface.decode_rgba8().map_err(Error::damaged)?.data.as_chunks().0.to_vec();
    // Two channels hold a normal's x and y.
    for texel in texels.iter_mut().filter(|_| matches!(format, BC5RgUnorm | BC5RgSnorm)) {
        let [x, y] = [texel[0], texel[1]].map(|code| f32::from(code) / 127.5 - 1.0);
        texel[2] = (128.0 + 127.5 * (1.0 - x * x - y * y).max(0.0).sqrt()) as u8;
    }
    Ok(Bitmap::new(width, height, texels))
}

/// A typeless format leaves the type to the engine's view of it, which for a texture is unsigned.
#[cfg(feature = "gpu-textures")]
fn typed(format: image_dds::ddsfile::DxgiFormat) -> image_dds::ddsfile::DxgiFormat {
    use image_dds::ddsfile::DxgiFormat::*;
    match format {
        BC1_Typeless => BC1_UNorm,
        BC2_Typeless => BC2_UNorm,
        BC3_Typeless => BC3_UNorm,
        BC4_Typeless => BC4_UNorm,
        BC5_Typeless => BC5_UNorm,
        BC7_Typeless => BC7_UNorm,
        R8_Typeless => R8_UNorm,
        R8G8_Typeless => R8G8_UNorm,
        R8G8B8A8_Typeless => R8G8B8A8_UNorm,
        B8G8R8A8_Typeless => B8G8R8A8_UNorm,
        BC6H_Typeless => BC6H_UF16,
        typed => typed,
    }
}

#[cfg(feature = "gpu-textures")]
fn ktx2(bytes: &[u8]) -> Result<Bitmap> {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};
    let word = |index: usize| bytes.as_chunks().0.get(index).map_or(0, |word| u32::from_le_bytes(*word) as usize);
    let (format, width, height) = (word(3), word(5), word(6));
    if format != 0 {
        return Err(Error::new(format!("it is a KTX2 in the Vulkan format {format}, and not Basis Universal"))
            .with_fix("encode it as ETC1S or UASTC, or save it as PNG or DDS"));
    }
    // The first level's length once it is decompressed, in two words. UASTC has one byte a texel.
    if word(25) != 0 || word(24) > 6 * word(8).max(1) * (width + 3) * (height + 3) {
        return Err(Error::damaged("its first level is larger than its size allows"));
    }
    let texels = Transcoder::new(bytes).and_then(|file| file.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
    let texels =
        texels.map_err(|_| Error::damaged("its Basis Universal data cannot be transcoded"))?.as_chunks().0.to_vec();
    (texels.len() == width * height)
        .then(|| Bitmap::new(width, height, texels))
        .ok_or_else(|| Error::damaged("its size"))
}
