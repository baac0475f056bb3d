//! `dither`: a fragment writes depth where its opacity is above a threshold that varies over the map.

use crate::raster::method::{Casting, Fragment, ShadowMethod, Translucency};
use crate::raster::noise::gradient_noise;
use crate::raster::options::{self as keys, Options};

#[derive(Clone, Copy)]
pub enum Dither {
    /// Differs from surface to surface (Wyman and McGuire 2017), so that layers multiply.
    Hashed,
    /// A matrix whose side is 2 to this power.
    Bayer(u32),
    Noise,
}

impl Dither {
    pub fn new(options: &Options) -> Self {
        match options.word(&keys::PATTERN) {
            "bayer4" => Self::Bayer(2),
            "bayer8" => Self::Bayer(3),
            "noise" => Self::Noise,
            _ => Self::Hashed,
        }
    }
}

impl ShadowMethod for Dither {
    type Value = ();

    fn casting(&self, _: Translucency) -> Casting {
        Casting::Clipped
    }

    #[inline]
    fn keeps(&self, fragment: &Fragment) -> bool {
        let threshold = match *self {
            Self::Hashed => fragment.random(),
            Self::Bayer(bits) => (bayer_rank(fragment.texel(), bits) as f32 + 0.5) / (1 << (2 * bits)) as f32,
            Self::Noise => gradient_noise(fragment.texel()),
        };
        fragment.opacity() > threshold
    }
}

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
