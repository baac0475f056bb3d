//! Wicked Engine's `colored`: half floats, depth-tested, and multiplied with the opaque shadow.
//!
//! It is not in the registry. The engine's profile substitutes it for the registered method.

use super::entry::{Constructor, MethodEntry};
use super::{colored, depth16};
use crate::raster::rasterizer::Fragment;
use crate::raster::technique::{Lookup, MapMethod, ShadowMethod};
use half::f16;

pub const METHOD: MethodEntry = MethodEntry {
    constructor: Constructor::Map(|input| {
        MapMethod::with_map(Wicked { tests_depth: input.options.get(&colored::DEPTH) })
    }),
    ..colored::METHOD
};

struct Wicked {
    tests_depth: bool,
}

/// The colour is rounded to half precision, but stored as `f32` for faster filtering.
#[derive(Clone, Copy)]
struct WickedTexel {
    color: [f32; 3],
    depth: u16,
}

impl ShadowMethod for Wicked {
    type Value = WickedTexel;

    fn clear(&self) -> Vec<WickedTexel> {
        vec![WickedTexel { color: [1.0; 3], depth: depth16::CLEAR }]
    }

    /// RGBA16F, with the depth in alpha.
    fn bytes_per_texel(&self) -> usize {
        8
    }

    /// The colour multiplies all the light, including the fraction that alpha lets by.
    #[inline]
    fn blend(&self, texel: &mut [WickedTexel], fragment: &Fragment) {
        let (texel, material) = (&mut texel[0], fragment.material);
        if !fragment.is_hidden() && material.coverage > 0.0 {
            let transmittance = material.tint * (1.0 - material.coverage * (1.0 - material.transmission));
            texel.color =
                [0, 1, 2].map(|channel| f16::from_f32(texel.color[channel] * transmittance[channel]).to_f32());
            depth16::write(&mut texel.depth, fragment.depth());
        }
    }

    fn blocker_depth(&self, texel: &[WickedTexel]) -> Option<f32> {
        depth16::depth(texel[0].depth).filter(|_| self.tests_depth)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<WickedTexel>) -> [f32; 3] {
        lookup.attenuate(|texel, depth| {
            if !self.tests_depth || depth16::is_before(texel[0].depth, depth) { texel[0].color } else { [1.0; 3] }
        })
    }
}
