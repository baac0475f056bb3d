//! The `colored` of three.js's WebGPU renderer: the nearest caster alone gives the colour, even over an opaque one.
//!
//! It is not in the registry. The engine's profile substitutes it for the registered method.

use super::entry::{Constructor, MethodEntry};
use super::{colored, depth16};
use crate::raster::rasterizer::Fragment;
use crate::raster::technique::{Lookup, MapMethod, ShadowMethod};

pub const METHOD: MethodEntry =
    MethodEntry { constructor: Constructor::Map(|_| MapMethod::with_map(NearestColor)), ..colored::METHOD };

struct NearestColor;

impl ShadowMethod for NearestColor {
    type Value = ([u8; 3], u16);

    fn clear(&self) -> Vec<Self::Value> {
        vec![([u8::MAX; 3], depth16::CLEAR)]
    }

    /// RGBA8. The depth is in the depth map.
    fn bytes_per_texel(&self) -> usize {
        4
    }

    #[inline]
    fn blend(&self, texel: &mut [Self::Value], fragment: &Fragment) {
        let (color, depth) = &mut texel[0];
        if !fragment.is_hidden() && !depth16::is_before(*depth, fragment.depth()) {
            *color = fragment.transmittance().map(|share| (share * 255.0 + 0.5) as u8);
            depth16::write(depth, fragment.depth());
        }
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<Self::Value>) -> [f32; 3] {
        lookup.filter(|texel, depth| match texel[0] {
            (color, nearest) if depth16::is_before(nearest, depth) => color.map(|code| f32::from(code) / 255.0),
            _ => [lookup.opaque(); 3],
        })
    }
}
