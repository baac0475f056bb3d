//! `fourier`: Fourier opacity mapping (Jansen and Bavoil 2010), which stores absorbance over depth as a short series.

use super::channels::{CHANNELS, channels_knob, per_channel};
use super::entry::{Constructor, MethodEntry};
use super::tune_space::{Knob, TuneSpace};
use crate::limits;
use crate::raster::caster::absorbance;
use crate::raster::options::{IntRange, OptionKey, OptionValues};
use crate::raster::rasterizer::Fragment;
use crate::raster::technique::{Lookup, MapMethod, ShadowMethod};
use glam::{Vec2, Vec3};
use half::f16;
use half::slice::HalfFloatSliceExt;
use std::f32::consts::TAU;

pub const METHOD: MethodEntry = MethodEntry {
    options: &[&HARMONICS, &CHANNELS],
    tune_space: || TuneSpace::new(vec![channels_knob(), Knob::of(HARMONICS.each(&[1, 3]))]),
    ..MethodEntry::new(
        "fourier",
        "adds to a Fourier series of absorbance over depth",
        Constructor::Map(|input| MapMethod::with_map(Fourier::new(input.options))),
    )
};

const HARMONICS: OptionKey<IntRange> =
    OptionKey::new("harmonics", IntRange(1, limits::HARMONICS), 7, "pairs of sine and cosine coefficients");

/// A channel holds a cosine and a sine coefficient for each k from 0, so its second value is always 0.
struct Fourier {
    harmonics: usize,
    channels: usize,
}

const MAX_COEFFICIENTS: usize = 2 * (limits::HARMONICS + 1);

impl Fourier {
    fn new(options: &OptionValues) -> Self {
        Self { harmonics: options.get(&HARMONICS), channels: options.get(&CHANNELS) }
    }

    #[inline]
    fn stride(&self) -> usize {
        2 * (self.harmonics + 1)
    }

    /// The cosine and sine of 2πk × `depth` for each k.
    #[inline]
    fn basis(&self, depth: f32) -> [f32; MAX_COEFFICIENTS] {
        let (mut basis, mut phasor, step) = ([0.0; MAX_COEFFICIENTS], Vec2::X, Vec2::from_angle(TAU * depth));
        for pair in basis[..self.stride()].chunks_exact_mut(2) {
            phasor.write_to_slice(pair);
            phasor = step.rotate(phasor);
        }
        basis
    }

    /// The integral of the series from 0 to `depth`, for each channel.
    #[inline]
    fn absorbance_before(&self, texel: &[f16], depth: f32) -> [f32; 3] {
        let total = |channel: usize| texel[channel * self.stride()];
        if (0..self.channels).all(|channel| total(channel).to_bits() == 0) {
            return [0.0; 3];
        }
        // Most receivers lie beyond all layers, where every harmonic integrates to zero.
        if depth == 1.0 {
            return per_channel(self.channels, |channel| total(channel).to_f32() / 2.0);
        }
        let mut integrals = self.basis(depth);
        integrals[0] = depth / 2.0;
        for (k, pair) in integrals[..self.stride()].chunks_exact_mut(2).enumerate().skip(1) {
            (Vec2::new(pair[1], 1.0 - pair[0]) / (TAU * k as f32)).write_to_slice(pair);
        }
        per_channel(self.channels, |channel| {
            let values = &mut [0.0; MAX_COEFFICIENTS][..self.stride()];
            texel[channel * self.stride()..][..self.stride()].convert_to_f32_slice(values);
            values.iter().zip(&integrals).map(|(value, integral)| value * integral).sum()
        })
    }
}

/// Beer-Lambert transmittance. Ringing can make the absorbance negative, which must not add light, and coefficients
/// that overflowed give NaN, which counts as opaque.
#[inline]
fn transmittance(absorbance: f32) -> f32 {
    if absorbance <= 0.0 { 1.0 } else { (-absorbance).exp().max(0.0) }
}

impl ShadowMethod for Fourier {
    type Value = f16;

    fn clear(&self) -> Vec<f16> {
        vec![f16::ZERO; self.channels * self.stride()]
    }

    fn bytes_per_texel(&self) -> usize {
        self.channels * (2 * self.harmonics + 1) * size_of::<f16>()
    }

    #[inline]
    fn blend(&self, texel: &mut [f16], fragment: &Fragment) {
        if fragment.transmittance() == [1.0; 3] {
            return;
        }
        let (basis, values) = (self.basis(fragment.depth()), &mut [0.0; MAX_COEFFICIENTS][..self.stride()]);
        let amounts = 2.0 * absorbance(fragment.transmittance_in(self.channels));
        for (stored, amount) in texel.chunks_exact_mut(self.stride()).zip(amounts.to_array()) {
            stored.convert_to_f32_slice(values);
            values.iter_mut().zip(&basis).for_each(|(value, basis)| *value += amount * basis);
            stored.convert_from_f32_slice(values);
        }
    }

    /// Absorbance is linear in the coefficients, so filtering it is filtering them.
    #[inline]
    fn visibility(&self, lookup: &Lookup<f16>) -> [f32; 3] {
        let mut sum = Vec3::ZERO;
        lookup.each(|texel, weight, depth| sum += Vec3::from(self.absorbance_before(texel, depth)) * weight);
        (sum.map(transmittance) * lookup.opaque()).into()
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_near, texel};
    use super::*;

    #[test]
    fn one_sheet_rings_and_shades_ahead_of_itself() {
        let method = Fourier::new(&OptionValues::default());
        let texel = texel(&method, &[(0.5, 0.5)]);
        for (depth, expected) in [(0.48, 0.862), (0.5, 0.707), (0.567, 0.470), (1.0, 0.5)] {
            assert_near(method.absorbance_before(&texel, depth).map(transmittance), expected, 0.001);
        }
    }
}
