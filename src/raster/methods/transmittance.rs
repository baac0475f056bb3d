//! `transmittance`: each fragment multiplies an 8-bit grey map.

use super::colored::{self, ColorTexel, Colored};
use super::entry::{Constructor, MethodEntry, MethodInput};
use crate::raster::rasterizer::Fragment;
use crate::raster::technique::{Lookup, MapMethod, ShadowMethod};

pub const METHOD: MethodEntry = MethodEntry {
    name: "transmittance",
    summary: "multiplies an 8-bit grey map",
    constructor: Constructor::Map(build),
    ..colored::METHOD
};

fn build(input: MethodInput) -> MapMethod {
    MapMethod::with_map(GreyMap(Colored { keeps_depth: input.options.get(&colored::DEPTH) }))
}

/// It is stored and read as a coloured map whose channels are equal.
struct GreyMap(Colored);

impl ShadowMethod for GreyMap {
    type Value = ColorTexel;

    fn clear(&self) -> Vec<ColorTexel> {
        self.0.clear()
    }

    /// R8, and 16 bits of depth.
    fn bytes_per_texel(&self) -> usize {
        1 + 2 * usize::from(self.0.keeps_depth)
    }

    #[inline]
    fn blend(&self, texel: &mut [ColorTexel], fragment: &Fragment) {
        texel[0].multiply([1.0 - fragment.opacity(); 3], fragment.depth());
    }

    fn blocker_depth(&self, texel: &[ColorTexel]) -> Option<f32> {
        self.0.blocker_depth(texel)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<ColorTexel>) -> [f32; 3] {
        self.0.visibility(lookup)
    }
}
