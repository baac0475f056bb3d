//! `moments`: transmittance bounded by four power moments of absorbance (Münstermann et al. 2018).

use super::{channels, per_channel};
use crate::raster::lookup::Lookup;
use crate::raster::method::{Fragment, ShadowMethod, absorbance};
use crate::raster::options::{self as keys, Options};

/// The sums of absorbance × zᵏ for k from 0 to 4, with z from −1 to 1.
type Sums = [f32; 5];

pub struct Moments {
    channels: usize,
    bias: f64,
    overestimation: f64,
}

/// What the moments are pulled toward, to keep their Hankel matrix positive definite.
const SAFE_MOMENTS: [f64; 4] = [0.0, 0.375, 0.0, 0.375];
/// Less total absorbance than this has no shape worth finding.
const NEGLIGIBLE: f32 = 1e-5;

impl Moments {
    pub fn new(options: &Options) -> Self {
        let [bias, overestimation] = [keys::MOMENT_BIAS, keys::OVERESTIMATION].map(|key| options.number(&key).into());
        Self { channels: channels(options), bias, overestimation }
    }

    #[inline]
    fn transmittance(&self, sums: &Sums, depth: f32) -> f32 {
        if sums[0] < NEGLIGIBLE {
            return 1.0;
        }
        let moment = |k: usize| f64::from(sums[k + 1] / sums[0]) * (1.0 - self.bias) + SAFE_MOMENTS[k] * self.bias;
        let (moments, z) = ([0, 1, 2, 3].map(moment), 2.0 * f64::from(depth) - 1.0);
        // With no bias one layer makes the matrix singular, and is then at the mean.
        let share = Some(self.share_before(moments, z)).filter(|share| share.is_finite());
        (-sums[0] * share.unwrap_or(f64::from(moments[0] < z)).clamp(0.0, 1.0) as f32).exp()
    }

    /// Puts all absorbance on `z` and two other depths so that the moments hold, and sums what is before `z`.
    #[inline]
    fn share_before(&self, [m1, m2, m3, m4]: [f64; 4], z: f64) -> f64 {
        // Solves H·c = (1, z, z²) by eliminating the first row and column, then the second.
        let (variance, skew, rest) = (m2 - m1 * m1, m3 - m1 * m2, m4 - m2 * m2);
        let ratio = skew / variance;
        let c2 = (z * z - m2 - ratio * (z - m1)) / (rest - ratio * skew);
        let c1 = (z - m1) / variance - ratio * c2;
        let c0 = 1.0 - c1 * m1 - c2 * m2;
        // The roots of c₀ + c₁z + c₂z², in the form that does not cancel.
        let q = -0.5 * (c1 + (c1 * c1 - 4.0 * c0 * c2).sqrt().copysign(c1));
        let (first, second) = (c0 / q, (q / c2).clamp(-1e12, 1e12));
        // A depth's weight is the mean of the parabola that is 1 there and 0 at the other two.
        let weight = |at: f64, a: f64, b: f64| (m2 - (a + b) * m1 + a * b) / ((at - a) * (at - b));
        let if_before = |at: f64, other: f64| if at < z { weight(at, other, z) } else { 0.0 };
        self.overestimation * weight(z, first, second) + if_before(first, second) + if_before(second, first)
    }
}

impl ShadowMethod for Moments {
    type Value = Sums;

    fn clear(&self) -> Vec<Sums> {
        vec![[0.0; 5]; self.channels]
    }

    #[inline]
    fn blend(&self, texel: &mut [Sums], fragment: &Fragment) {
        let z = 2.0 * fragment.depth() - 1.0;
        let powers = [1.0, z, z * z, z * z * z, z * z * z * z];
        for (sums, amount) in texel.iter_mut().zip(absorbance(fragment.transmittance_in(self.channels)).to_array()) {
            sums.iter_mut().zip(powers).for_each(|(sum, power)| *sum += amount * power);
        }
    }

    /// The mean depth of the absorbance.
    fn blocker_depth(&self, texel: &[Sums]) -> Option<f32> {
        let [total, first] = [0, 1].map(|k| texel.iter().map(|sums| sums[k]).sum::<f32>());
        (total >= NEGLIGIBLE).then(|| (first / total + 1.0) / 2.0)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<Sums>) -> [f32; 3] {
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

    /// What passes 50% sheets at `sheets`, with depths from −1 to 1.
    fn passed(options: &str, sheets: &[f32], z: f32) -> [f32; 3] {
        let method = Moments::new(&Options::split(options).unwrap());
        let texel = texel(&method, &sheets.iter().map(|z| ((z + 1.0) / 2.0, 0.5)).collect::<Vec<_>>());
        per_channel(3, |channel| method.transmittance(&texel[channel], (z + 1.0) / 2.0))
    }

    #[test]
    fn two_layers_are_exact() {
        for (z, expected) in [(-0.9, 1.0), (0.0, 0.5), (0.1, 0.5), (0.9, 0.25)] {
            assert_near(passed("", &[-0.5, 0.5], z), expected, 0.001);
        }
    }

    #[test]
    fn three_layers_leak() {
        assert_near(passed("", &[-0.5, 0.0, 0.5], -0.25), 0.618, 0.001);
    }

    #[test]
    fn a_singular_matrix_gives_the_layer_and_not_nan() {
        assert_near(passed("moment_bias=0", &[0.5], 1.0), 0.5, 0.001);
        assert_near(passed("moment_bias=0", &[0.5], 0.0), 1.0, 0.001);
    }
}
