//! `transmittance`: each fragment multiplies an 8-bit grey map.

use super::colored::{Colored, Texel};
use crate::raster::lookup::Lookup;
use crate::raster::method::{Fragment, ShadowMethod};
use crate::raster::options::Options;

/// It is kept and read as a coloured map whose channels are all the same.
pub struct Transmittance(Colored);

impl Transmittance {
    pub fn new(options: &Options) -> Self {
        Self(Colored::new(options))
    }
}

impl ShadowMethod for Transmittance {
    type Value = Texel;

    fn clear(&self) -> Vec<Texel> {
        self.0.clear()
    }

    /// R8, and 16 bits of depth.
    fn bytes_per_texel(&self) -> usize {
        1 + 2 * usize::from(self.0.keeps_depth)
    }

    #[inline]
    fn blend(&self, texel: &mut [Texel], fragment: &Fragment) {
        texel[0].multiply([1.0 - fragment.opacity(); 3], fragment.depth());
    }

    fn blocker_depth(&self, texel: &[Texel]) -> Option<f32> {
        self.0.blocker_depth(texel)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<Texel>) -> [f32; 3] {
        self.0.visibility(lookup)
    }
}
