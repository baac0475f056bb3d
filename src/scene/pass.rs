//! The passes, and the shadow pass's one division, E / E₀.

use crate::math::luminance;
use glam::{BVec3, Vec3};

/// Which image of a scene is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Pass {
    /// All light.
    #[default]
    Beauty,
    /// The share of the lights' irradiance that reaches the surface in view: 1 is lit, 0 is umbra.
    Shadow,
}

/// The channels of E₀ that are too weak to divide by: a saturated light leaves some at or below 0.
pub fn weak_channels(unshadowed: Vec3) -> BVec3 {
    unshadowed.cmplt(Vec3::splat(0.01 * unshadowed.max_element()))
}

/// E / E₀ by channel, by luminance in a weak channel, and 1 where no light would fall.
pub fn shadow_ratio(received: Vec3, unshadowed: Vec3) -> Vec3 {
    if luminance(unshadowed) <= 0.0 {
        return Vec3::ONE;
    }
    let grey = luminance(received) / luminance(unshadowed);
    Vec3::select(weak_channels(unshadowed), Vec3::splat(grey), received / unshadowed)
}
