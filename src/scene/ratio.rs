//! The shadow pass's division of E by E₀, which every renderer of it shares.

use crate::math::luminance;
use glam::{BVec3, Vec3};

/// The channels of E₀ that are too faint to divide by: under 1% of the strongest.
pub fn weak_channels(unshadowed: Vec3) -> BVec3 {
    unshadowed.cmplt(Vec3::splat(0.01 * unshadowed.max_element()))
}

/// E / E₀ in each channel; the ratio of the luminances in a weak one; 1 where no light would arrive.
pub fn shadow_ratio(light: Vec3, unshadowed: Vec3) -> Vec3 {
    if luminance(unshadowed) <= 0.0 {
        return Vec3::ONE;
    }
    Vec3::select(weak_channels(unshadowed), Vec3::splat(luminance(light) / luminance(unshadowed)), light / unshadowed)
}
