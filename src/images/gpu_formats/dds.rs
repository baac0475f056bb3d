//! DirectDraw Surface files.

use super::header::word;
use super::surface;
use crate::error::{Error, Result};
use crate::images::Bitmap;
use crate::parallel;
use image_dds::Surface;
use image_dds::ddsfile::{Dds, DxgiFormat};

pub fn decode(bytes: &[u8]) -> Result<Bitmap> {
    let mut file = Dds::read(bytes).map_err(Error::damaged)?;
    file.header10.iter_mut().for_each(|header| header.dxgi_format = typed(header.dxgi_format));
    let Ok(whole) = Surface::from_dds(&file) else {
        let name =
            file.get_dxgi_format().map(|it| format!(" {it:?}")).or(file.get_d3d_format().map(|it| format!(" {it:?}")));
        let error = Error::new(format!("its DDS format{} is not supported", name.unwrap_or_default()));
        return by_bit_masks(bytes, &file).unwrap_or(Err(error.with_fix("save it as BC1 to BC7")));
    };
    let (width, height) = (whole.width as usize, whole.height as usize);
    // Writers round the smallest mips differently, so only their texels are counted, and not their padding.
    let texels: usize = (0..whole.mipmaps.min(15)).map(|level| (width >> level) * (height >> level)).sum();
    let padded = width.next_multiple_of(4) * height.next_multiple_of(4);
    if whole.get(0, 0, 0).is_none_or(|largest| whole.data.len() < largest.len() * texels / padded) {
        return Err(surface::too_short([width, height]));
    }
    surface::decode(whole.data, [width, height], whole.image_format)
}

/// An uncompressed file whose `DDS_PIXELFORMAT` gives each channel a bit mask. `None` if it is no such file.
fn by_bit_masks(bytes: &[u8], file: &Dds) -> Option<Result<Bitmap>> {
    const HAS_ALPHA: u32 = 0x1;
    const ONLY_ALPHA: u32 = 0x2;
    const RGB: u32 = 0x40;
    const LUMINANCE: u32 = 0x2_0000;
    let [flags, bits, red, green, blue, alpha] = [20, 22, 23, 24, 25, 26].map(|index| word(bytes, index));
    (flags & (ONLY_ALPHA | RGB | LUMINANCE) != 0 && matches!(bits, 8 | 16 | 24 | 32)).then_some(())?;
    // Pillow writes the masks of grey and alpha as if they were four bytes.
    let fitting = |mask: u32, usual: u32| if u64::from(mask) >> bits == 0 { mask } else { usual };
    let [red, green, blue] = if flags & LUMINANCE == 0 { [red, green, blue] } else { [fitting(red, 0xff); 3] };
    let alpha = if flags & (HAS_ALPHA | ONLY_ALPHA) == 0 { 0 } else { fitting(alpha, 0xff << (bits - 8)) };
    let (width, height, length) = (file.header.width as usize, file.header.height as usize, bits as usize / 8);
    let Some(data) = file.data.get(..width * height * length) else {
        return Some(Err(surface::too_short([width, height])));
    };
    let texel = |index: usize| {
        let code = data[index * length..][..length].iter().rev().fold(0, |code, &byte| code << 8 | u32::from(byte));
        [red, green, blue, alpha].map(|mask| if mask == 0 { 1.0 } else { (code & mask) as f32 / mask as f32 })
    };
    Some(Ok(if [red, green, blue, alpha].iter().any(|mask| mask.count_ones() > 8) {
        Bitmap::of_unorm16(width, height, parallel::tabulate(width * height, |at| texel(at).map(surface::unorm16)))
    } else {
        let unorm8 = |at: usize| texel(at).map(|value| (255.0 * value).round() as u8);
        Bitmap::new(width, height, parallel::tabulate(width * height, unorm8))
    }))
}

/// A typeless format leaves the type to the engine's view of it, which for a texture is unsigned.
fn typed(format: DxgiFormat) -> DxgiFormat {
    use DxgiFormat::*;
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
