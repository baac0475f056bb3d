//! `moments`: transmittance bounded by four power moments of absorbance (Münstermann et al. 2018).

use super::channels::{CHANNELS, channels_knob, per_channel};
use super::entry::{Constructor, MethodEntry};
use super::tune_space::TuneSpace;
use crate::raster::caster::absorbance;
use crate::raster::hamburger;
use crate::raster::options::{OptionKey, OptionValues, RealRange};
use crate::raster::rasterizer::Fragment;
use crate::raster::technique::{Lookup, MapMethod, ShadowMethod};

pub const METHOD: MethodEntry = MethodEntry {
    options: &[&MOMENT_BIAS, &OVERESTIMATION, &CHANNELS],
    tune_space: || TuneSpace::new(vec![channels_knob()]),
    ..MethodEntry::new(
        "moments",
        "adds to four power moments of absorbance over depth",
        Constructor::Map(|input| MapMethod::with_map(Moments::new(input.options))),
    )
};

const MOMENT_BIAS: OptionKey<RealRange> =
    OptionKey::new("moment_bias", RealRange(0.0, 1.0), 5e-7, "bias against rounding error; more blurs in depth");
const OVERESTIMATION: OptionKey<RealRange> =
    OptionKey::new("overestimation", RealRange(0.0, 1.0), 0.25, "0 takes the lower bound on absorbance, 1 the upper");

/// The sums of absorbance × zᵏ for k from 0 to 4, with z from −1 to 1.
type MomentSums = [f32; 5];

struct Moments {
    channels: usize,
    bias: f64,
    overestimation: f64,
}

/// A total absorbance below this counts as none.
const NEGLIGIBLE: f32 = 1e-5;

impl Moments {
    fn new(options: &OptionValues) -> Self {
        let [bias, overestimation] = [MOMENT_BIAS, OVERESTIMATION].map(|key| options.get(&key).into());
        Self { channels: options.get(&CHANNELS), bias, overestimation }
    }

    #[inline]
    fn transmittance(&self, sums: &MomentSums, depth: f32) -> f32 {
        if sums[0] < NEGLIGIBLE {
            return 1.0;
        }
        let (moments, z) = ([1, 2, 3, 4].map(|k| sums[k] / sums[0]), 2.0 * f64::from(depth) - 1.0);
        (-sums[0] * hamburger::fraction_before(moments, z, self.bias, self.overestimation)).exp()
    }
}

impl ShadowMethod for Moments {
    type Value = MomentSums;

    fn clear(&self) -> Vec<MomentSums> {
        vec![[0.0; 5]; self.channels]
    }

    #[inline]
    fn blend(&self, texel: &mut [MomentSums], fragment: &Fragment) {
        let z = 2.0 * fragment.depth() - 1.0;
        let powers = [1.0, z, z * z, z * z * z, z * z * z * z];
        for (sums, amount) in texel.iter_mut().zip(absorbance(fragment.transmittance_in(self.channels)).to_array()) {
            sums.iter_mut().zip(powers).for_each(|(sum, power)| *sum += amount * power);
        }
    }

    /// The mean depth of the absorbance.
    fn blocker_depth(&self, texel: &[MomentSums]) -> Option<f32> {
        let [total, first] = [0, 1].map(|k| texel.iter().map(|sums| sums[k]).sum::<f32>());
        (total >= NEGLIGIBLE).then(|| (first / total + 1.0) / 2.0)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<MomentSums>) -> [f32; 3] {
        let mut filtered = [[0.0; 5]; 3];
        lookup.each(|texel, weight, _| {
            let pairs = filtered.as_flattened_mut().iter_mut().zip(texel.as_flattened());
            pairs.for_each(|(mean, sum)| *mean += weight * sum);
        });
        per_channel(self.channels, |channel| lookup.opaque() * self.transmittance(&filtered[channel], lookup.depth()))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_near, texel};
    use super::*;

    /// The visibility at `z` behind 50% layers, with depths from −1 to 1.
    fn visibility(options: &str, layers: &[f32], z: f32) -> [f32; 3] {
        let method = Moments::new(&OptionValues::split(options, "").unwrap());
        let texel = texel(&method, &layers.iter().map(|z| ((z + 1.0) / 2.0, 0.5)).collect::<Vec<_>>());
        per_channel(3, |channel| method.transmittance(&texel[channel], (z + 1.0) / 2.0))
    }

    #[test]
    fn two_layers_are_exact() {
        for (z, expected) in [(-0.9, 1.0), (0.0, 0.5), (0.1, 0.5), (0.9, 0.25)] {
            assert_near(visibility("", &[-0.5, 0.5], z), expected, 0.001);
        }
    }

    #[test]
    fn three_layers_leak() {
        assert_near(visibility("", &[-0.5, 0.0, 0.5], -0.25), 0.618, 0.001);
    }

    #[test]
    fn a_singular_matrix_gives_the_layer_and_not_nan() {
        assert_near(visibility("moment_bias=0", &[0.5], 1.0), 0.5, 0.001);
        assert_near(visibility("moment_bias=0", &[0.5], 0.0), 1.0, 0.001);
    }
}
