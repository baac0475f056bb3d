//! `alpha-test:coverage=N`, alpha-to-coverage: a fragment writes the first round(opacity × N) of N depths.

use super::alpha_test::AlphaTest;
use super::nearest;
use crate::raster::lookup::Lookup;
use crate::raster::method::{Casting, Fragment, ShadowMethod, Translucency};
use crate::raster::settings::DepthFormat;

pub struct Coverage {
    pub alpha_test: AlphaTest,
    pub samples: usize,
    pub format: DepthFormat,
}

impl ShadowMethod for Coverage {
    type Value = u16;

    fn casting(&self, _: Translucency) -> Casting {
        Casting::Multisampled
    }

    fn clear(&self) -> Vec<u16> {
        vec![nearest::CLEAR; self.samples]
    }

    /// On a GPU the opaque depth is one of the samples.
    fn bytes_per_texel(&self) -> usize {
        (self.samples - 1) * self.format.bytes
    }

    #[inline]
    fn blend(&self, texel: &mut [u16], fragment: &Fragment) {
        let covered = (self.alpha_test.tested(fragment) * self.samples as f32 + 0.5) as usize;
        texel.iter_mut().take(covered).for_each(|sample| nearest::write(sample, fragment.depth()));
    }

    fn blocker_depth(&self, texel: &[u16]) -> Option<f32> {
        nearest::depth(texel[0])
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<u16>) -> [f32; 3] {
        lookup.attenuate(|texel, depth| {
            let open = texel.iter().filter(|&&sample| !nearest::is_before(sample, depth)).count();
            [open as f32 / self.samples as f32; 3]
        })
    }
}
