//! What exporters keep in a bump slot: a tangent-space normal map, or a grey height map.

use super::bitmaps::BitmapCache;
use crate::error::Result;
use crate::images::{Bitmap, PreciseTexels, Texture};
use crate::parallel;
use glam::Vec3;

/// No format says how high white is. It is taken as this share of the texture's width.
const HEIGHT: f32 = 0.005;
pub const HEIGHT_NOTE: &str =
    "has a height map, whose white is taken to be 0.5% of the texture's width above its black";

/// The normal map that `texture` is or stands for, and whether it was a height map.
pub fn normal_map(texture: Texture, bitmaps: &mut BitmapCache) -> Result<(Texture, bool)> {
    // A normal map is mostly blue.
    let blueness: i64 =
        texture.bitmap.texels.iter().map(|it| 2 * i64::from(it[2]) - i64::from(it[0]) - i64::from(it[1])).sum();
    if blueness > 64 * texture.bitmap.texels.len() as i64 {
        return Ok((texture, false));
    }
    Ok((Texture { bitmap: bitmaps.derived(&texture.bitmap, &[HEIGHT], from_heights)?, ..texture }, true))
}

/// By central differences, wrapping round.
fn from_heights(heights: &Bitmap) -> Bitmap {
    let (width, rows) = (heights.width, heights.height);
    let at = |x: usize, y: usize| heights.stored(y % rows * width + x % width).y * HEIGHT * width as f32 / 2.0;
    let texel = |index: usize| {
        let (x, y) = (index % width + width, index / width + rows);
        let normal = Vec3::new(at(x - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y - 1), 1.0).normalize();
        (normal * 0.5 + 0.5).extend(1.0).to_array().map(|value| (65535.0 * value).round() as u16)
    };
    let precise = parallel::tabulate(width * rows, texel);
    let texels = precise.iter().map(|texel| texel.map(|code| (code >> 8) as u8)).collect();
    Bitmap { width, height: rows, texels, precise: Some(PreciseTexels::Unorm16(precise)) }
}
