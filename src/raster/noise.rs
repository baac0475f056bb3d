//! The low-discrepancy points and noise functions that shaders use.

use crate::math::{BELOW_ONE, unit_float};
use glam::Vec2;

/// Point `index` of `count` in the unit square: a golden-ratio lattice with the offset `shift`.
#[inline]
pub fn lattice(index: usize, count: usize, shift: Vec2) -> Vec2 {
    let phase = (index as u32).wrapping_mul(0x9e37_79b9).wrapping_add((shift.y * u32::MAX as f32) as u32);
    Vec2::new(((index as f32 + shift.x) / count as f32).min(BELOW_ONE), unit_float(phase))
}

#[inline]
pub fn random_pair(bits: u64) -> Vec2 {
    Vec2::new(unit_float(bits as u32), unit_float((bits >> 32) as u32))
}

/// Interleaved gradient noise (Jimenez 2014), in [0, 1).
#[inline]
pub fn gradient_noise([x, y]: [usize; 2]) -> f32 {
    gradient_noise_at(Vec2::new(x as f32, y as f32))
}

#[inline]
pub fn gradient_noise_at(Vec2 { x, y }: Vec2) -> f32 {
    let fraction = |positive: f32| positive - positive as i32 as f32;
    fraction(52.982_918 * fraction(0.067_110_56 * x + 0.005_837_15 * y))
}
