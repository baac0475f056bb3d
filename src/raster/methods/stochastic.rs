//! `stochastic`: colored stochastic shadow maps (McGuire and Enderton 2011), a dithered depth per channel.

use super::nearest;
use crate::raster::lookup::Lookup;
use crate::raster::method::{Fragment, ShadowMethod};

pub struct Stochastic;

impl ShadowMethod for Stochastic {
    type Value = [u16; 3];

    fn clear(&self) -> Vec<[u16; 3]> {
        vec![[nearest::CLEAR; 3]]
    }

    #[inline]
    fn blend(&self, texel: &mut [[u16; 3]], fragment: &Fragment) {
        let threshold = fragment.random();
        for (stored, passed) in texel[0].iter_mut().zip(fragment.transmittance()) {
            if 1.0 - passed > threshold {
                nearest::write(stored, fragment.depth());
            }
        }
    }

    fn blocker_depth(&self, texel: &[[u16; 3]]) -> Option<f32> {
        texel[0].into_iter().min().and_then(nearest::depth)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<[u16; 3]>) -> [f32; 3] {
        lookup.attenuate(|texel, depth| texel[0].map(|stored| f32::from(!nearest::is_before(stored, depth))))
    }
}
