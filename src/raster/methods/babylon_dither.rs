//! Babylon.js's `dither`: its own 8×8 Bayer matrix, against alpha alone.
//!
//! It is not in the registry. The engine's profile substitutes it for the registered method.

use super::dither::{self, DitherPattern, PATTERN};
use super::entry::{Constructor, MethodEntry};
use crate::raster::rasterizer::{DepthShader, Fragment};
use crate::raster::technique::MapMethod;

pub const METHOD: MethodEntry = MethodEntry {
    constructor: Constructor::Map(|input| match input.options.get(&PATTERN) {
        DitherPattern::Bayer8 => MapMethod::depth_only(SoftTransparentShadow),
        other => MapMethod::depth_only(other),
    }),
    ..dither::METHOD
};

struct SoftTransparentShadow;

impl DepthShader for SoftTransparentShadow {
    #[inline]
    fn writes_depth(&self, fragment: &Fragment) -> bool {
        // Its maps are ours turned by 180°.
        let [x, y] = fragment.texel().map(|index| !index);
        let rank = (0..3).fold(0, |rank, bit| 4 * rank + (2 * (y >> bit & 1) + (x >> bit & 1) + 1) % 4);
        (rank as f32 / 64.0 + fragment.jitter).fract() < fragment.alpha()
    }
}
