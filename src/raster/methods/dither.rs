//! `dither`: a fragment writes depth where its opacity is above a threshold that varies over the map.

use super::entry::{Constructor, MethodEntry};
use super::tune_space::{Knob, TuneSpace};
use crate::raster::noise::gradient_noise;
use crate::raster::options::{OneOf, OptionKey};
use crate::raster::rasterizer::{DepthShader, Fragment};
use crate::raster::technique::MapMethod;
use DitherPattern::{Bayer4, Bayer8, GradientNoise, Hashed};

pub const METHOD: MethodEntry = MethodEntry {
    options: &[&PATTERN],
    tune_space: || TuneSpace {
        needs_filtering: true,
        ..TuneSpace::new(vec![Knob::of(PATTERN.each(&[Bayer4, GradientNoise, Hashed]))])
    },
    ..MethodEntry::new(
        "dither",
        "casts a full shadow in a fraction of the texels",
        Constructor::Map(|input| MapMethod::depth_only(input.options.get(&PATTERN))),
    )
};

pub const PATTERN: OptionKey<OneOf<DitherPattern>> = OptionKey::new(
    "pattern",
    OneOf(&[("hashed", Hashed), ("bayer4", Bayer4), ("bayer8", Bayer8), ("noise", GradientNoise)]),
    Hashed,
    "dither pattern",
);

#[derive(Clone, Copy, PartialEq)]
pub enum DitherPattern {
    /// Hashed alpha testing (Wyman and McGuire 2017). It differs between surfaces, so that layers multiply.
    Hashed,
    Bayer4,
    Bayer8,
    GradientNoise,
}

impl DepthShader for DitherPattern {
    #[inline]
    fn writes_depth(&self, fragment: &Fragment) -> bool {
        let bayer = |bits: u32| (bayer_rank(fragment.texel(), bits) as f32 + 0.5) / (1 << (2 * bits)) as f32;
        let threshold = match self {
            Hashed => fragment.random(),
            Bayer4 => bayer(2),
            Bayer8 => bayer(3),
            GradientNoise => gradient_noise(fragment.texel()),
        };
        let shifted = threshold + fragment.jitter;
        fragment.opacity() > shifted - f32::from(shifted >= 1.0)
    }
}

/// An entry of the ordered-dither matrix (Bayer 1973) whose side is 2 to the power `bits`.
#[inline]
fn bayer_rank([x, y]: [usize; 2], bits: u32) -> usize {
    (0..bits).fold(0, |rank, bit| 4 * rank + 2 * ((x ^ y) >> bit & 1) + (y >> bit & 1))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_matrix_is_bayers() {
        let matrix = [0, 1, 2, 3].map(|y| [4, 5, 6, 7].map(|x| super::bayer_rank([x, y], 2)));
        assert_eq!(matrix, [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]);
    }
}
