//! Opacity textures, for formats that do not say all that glTF does.

use super::bitmaps::{ALPHA, BitmapCache};
use crate::error::Result;
use crate::images::{Bitmap, Texture};
use crate::parallel;

/// Whether a `channel` is mostly fully on or fully off, as a leaf's outline is.
pub fn is_cut_out(bitmap: &Bitmap, channel: usize) -> bool {
    let count = |holds: fn(u8) -> bool| bitmap.texels.iter().filter(|texel| holds(texel[channel])).count();
    let (off, on) = (count(|code| code < 16), count(|code| code >= 240));
    off > 0 && on > 0 && 4 * (off + on) > 3 * bitmap.texels.len()
}

/// A texture whose alpha is one linear `channel` of `texture`, times `scale` plus `bias`.
pub fn remapped(
    texture: Texture,
    channel: usize,
    [scale, bias]: [f32; 2],
    bitmaps: &mut BitmapCache,
) -> Result<(Texture, usize)> {
    let change = |source: &Bitmap| {
        let code =
            |index: usize| (255.0 * (texture.decode(source.texels[index])[channel] * scale + bias)).round() as u8;
        Bitmap::new(source.width, source.height, parallel::tabulate(source.texels.len(), |index| [code(index); 4]))
    };
    let bitmap = bitmaps.derived(&texture.bitmap, &[channel as f32, scale, bias, texture.srgb.into()], change)?;
    Ok((Texture { bitmap, srgb: false, ..texture }, ALPHA))
}
