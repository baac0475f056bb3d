//! Hashes and small numeric helpers.

use glam::Vec3;

/// The largest `f32` below 1.
pub const BELOW_ONE: f32 = 1.0 - f32::EPSILON / 2.0;

/// The luminance of each linear sRGB primary.
pub const LUMINANCE: Vec3 = Vec3::new(0.212_639, 0.715_169, 0.072_192);

/// The luminance of a linear sRGB colour.
#[inline]
pub fn luminance(rgb: Vec3) -> f32 {
    rgb.dot(LUMINANCE)
}

/// Linear light to the sRGB encoding (IEC 61966-2-1). Not clamped.
pub fn srgb_encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// The sRGB encoding to linear light.
pub fn srgb_decode(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// The arithmetic mean; 0 if there are no values.
pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0usize), |(sum, count), value| (sum + value, count + 1));
    sum / count.max(1) as f64
}

/// The value that sorting would put at `index`. Afterwards the values behind it are no smaller.
pub fn select_nth(values: &mut [f32], index: usize) -> f32 {
    *values.select_nth_unstable_by(index, f32::total_cmp).1
}

/// Scrambles all 64 bits (the SplitMix64 finaliser: Steele, Lea and Flood 2014).
#[inline]
pub fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// 2⁶⁴ over the golden ratio: steps of it visit every `u64`, far apart.
pub const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// A hash of `words`, in order.
#[inline]
pub fn hash<const N: usize>(words: [u64; N]) -> u64 {
    words.into_iter().fold(0, |state, word| mix(state.wrapping_add(GOLDEN_STEP) ^ word))
}

/// The top bits of `bits` as a number in [0, 1).
#[inline]
pub fn unit_float(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / (1 << 24) as f32
}
