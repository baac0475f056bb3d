//! `stochastic`: colored stochastic shadow maps (McGuire and Enderton 2011), with a dithered depth per channel.

use super::depth16;
use super::entry::{Constructor, MethodEntry};
use crate::raster::rasterizer::Fragment;
use crate::raster::settings::{PipelineSettings, ShadowFilter};
use crate::raster::technique::{Lookup, MapMethod, ShadowMethod};

pub const METHOD: MethodEntry = MethodEntry {
    settings: PipelineSettings { filter: ShadowFilter::pcf(5), ..PipelineSettings::DEFAULT },
    ..MethodEntry::new(
        "stochastic",
        "is dithered into a depth map for each channel",
        Constructor::Map(|_| MapMethod::with_map(Stochastic)),
    )
};

struct Stochastic;

impl ShadowMethod for Stochastic {
    type Value = [u16; 3];

    fn clear(&self) -> Vec<[u16; 3]> {
        vec![[depth16::CLEAR; 3]]
    }

    #[inline]
    fn blend(&self, texel: &mut [[u16; 3]], fragment: &Fragment) {
        let threshold = fragment.random();
        for (stored, transmittance) in texel[0].iter_mut().zip(fragment.transmittance()) {
            if 1.0 - transmittance > threshold {
                depth16::write(stored, fragment.depth());
            }
        }
    }

    fn blocker_depth(&self, texel: &[[u16; 3]]) -> Option<f32> {
        texel[0].into_iter().min().and_then(depth16::depth)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<[u16; 3]>) -> [f32; 3] {
        lookup.attenuate(|texel, depth| texel[0].map(|stored| f32::from(!depth16::is_before(stored, depth))))
    }
}
