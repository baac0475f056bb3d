//! The coloured map as Wicked Engine has it: half floats, depth-tested, and multiplied with the opaque shadow.

use super::nearest;
use crate::raster::lookup::Lookup;
use crate::raster::method::{Fragment, ShadowMethod};
use crate::raster::options::{self as keys, Options};
use half::f16;

pub struct Wicked {
    tests_depth: bool,
}

/// The colour is rounded as a half float would be, but kept ready to filter.
#[derive(Clone, Copy)]
pub struct Texel {
    color: [f32; 3],
    depth: u16,
}

impl Wicked {
    pub fn new(options: &Options) -> Self {
        Self { tests_depth: options.is_on(&keys::DEPTH) }
    }
}

impl ShadowMethod for Wicked {
    type Value = Texel;

    fn clear(&self) -> Vec<Texel> {
        vec![Texel { color: [1.0; 3], depth: nearest::CLEAR }]
    }

    /// RGBA16F, with the depth in alpha.
    fn bytes_per_texel(&self) -> usize {
        8
    }

    /// The colour multiplies all the light, even what misses the surface.
    #[inline]
    fn blend(&self, texel: &mut [Texel], fragment: &Fragment) {
        let (texel, sheet) = (&mut texel[0], fragment.sheet);
        if !fragment.is_hidden() && sheet.coverage > 0.0 {
            let passed = sheet.tint * (1.0 - sheet.coverage * (1.0 - sheet.glass));
            texel.color = [0, 1, 2].map(|channel| f16::from_f32(texel.color[channel] * passed[channel]).to_f32());
            nearest::write(&mut texel.depth, fragment.depth());
        }
    }

    fn blocker_depth(&self, texel: &[Texel]) -> Option<f32> {
        nearest::depth(texel[0].depth).filter(|_| self.tests_depth)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<Texel>) -> [f32; 3] {
        lookup.attenuate(|texel, depth| {
            if !self.tests_depth || nearest::is_before(texel[0].depth, depth) { texel[0].color } else { [1.0; 3] }
        })
    }
}
