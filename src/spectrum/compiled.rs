//! A colour made ready to be read at a path's wavelengths.

use super::color::Color;
use super::observer::{SETS, SampledWavelengths, channels};
use super::sampled::SampledSpectrum;
use super::sigmoid::SigmoidPolynomial;
use crate::simd::dispatch;
use glam::Vec3;
use std::cell::Cell;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub enum Spectrum {
    Flat(f32),
    /// With the RGB that it stands for.
    Smooth(SigmoidPolynomial, Vec3),
    /// Its values at each set of wavelengths, the RGB one included.
    Table(Arc<[SampledSpectrum]>),
}

thread_local! {
    /// Coherent rays often meet texels of one colour.
    static LAST_TEXEL: Cell<Option<(Vec3, SigmoidPolynomial)>> = const { Cell::new(None) };
}

impl Spectrum {
    /// An albedo or a transmittance.
    pub fn reflectance(color: &Color) -> Self {
        match color {
            Color::Rgb(rgb) => Self::from_rgb(*rgb, 1.0),
            _ => Self::tabulate(&color.band_means(), color.rgb().clamp(Vec3::ZERO, Vec3::ONE)),
        }
    }

    /// A quantity without an upper bound, such as scattering per metre.
    pub fn coefficient(color: &Color) -> Self {
        match color {
            Color::Rgb(rgb) => Self::from_rgb(*rgb, headroom(*rgb)),
            _ => Self::tabulate(&color.band_means(), color.rgb().max(Vec3::ZERO)),
        }
    }

    /// Light of this colour, times `intensity`.
    pub fn emission(color: &Color, intensity: f32) -> Self {
        if let Color::Rgb(rgb) = color {
            return Self::coefficient(&Color::Rgb(*rgb * intensity));
        }
        let bands: Vec<f32> = color.emission_bands().into_iter().map(|band| band * intensity).collect();
        Self::tabulate(&bands, color.emission_rgb().max(Vec3::ZERO) * intensity)
    }

    /// The spectrum of `change` applied at each wavelength.
    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        if let Self::Flat(value) = self {
            return Self::Flat(change(*value));
        }
        Self::Table(
            SampledWavelengths::all()
                .iter()
                .map(|at| SampledSpectrum::from_fn(|lane| change(self.at(at).lane(lane))))
                .collect(),
        )
    }

    /// Its greatest value.
    pub fn peak(&self) -> f32 {
        match self {
            Self::Flat(value) => *value,
            _ => SampledWavelengths::all().iter().map(|at| self.at(at).peak()).fold(0.0, f32::max),
        }
    }

    /// Its mean over all wavelengths.
    pub fn mean(&self) -> f32 {
        SampledWavelengths::all().iter().map(|at| self.at(at).mean()).sum::<f32>()
            / SampledWavelengths::all().len() as f32
    }

    pub fn is_zero(&self) -> bool {
        self.peak() == 0.0
    }

    #[inline(always)]
    pub fn at(&self, wavelengths: &SampledWavelengths) -> SampledSpectrum {
        match self {
            Self::Flat(value) => SampledSpectrum::splat(*value),
            Self::Smooth(_, rgb) if wavelengths.set == SETS => channels(*rgb),
            Self::Smooth(sigmoid, _) => sigmoid.at(wavelengths.nanometres),
            Self::Table(sets) => sets[wavelengths.set],
        }
    }

    /// This reflectance times a texel. Two RGB colours multiply as RGB, as in glTF.
    #[inline(always)]
    pub fn tinted(&self, texel: Vec3, wavelengths: &SampledWavelengths) -> SampledSpectrum {
        if is_grey(texel) { self.at(wavelengths) * texel.x } else { self.times(texel, false, wavelengths) }
    }

    /// This emission or coefficient times a texel.
    pub fn lit(&self, texel: Vec3, wavelengths: &SampledWavelengths) -> SampledSpectrum {
        if is_grey(texel) { self.at(wavelengths) * texel.x } else { self.times(texel, true, wavelengths) }
    }

    #[inline(never)]
    fn times(&self, texel: Vec3, is_unbounded: bool, wavelengths: &SampledWavelengths) -> SampledSpectrum {
        let (rgb, factor) = match self {
            Self::Flat(value) => (texel * *value, SampledSpectrum::ONE),
            Self::Smooth(_, rgb) => (texel * *rgb, SampledSpectrum::ONE),
            Self::Table(sets) => (texel, sets[wavelengths.set]),
        };
        if is_grey(rgb) || wavelengths.set == SETS {
            return channels(rgb) * factor;
        }
        let (rgb, factor) = if is_unbounded { (rgb / headroom(rgb), factor * headroom(rgb)) } else { (rgb, factor) };
        dispatch!(_ => {
            let sigmoid = LAST_TEXEL.get().filter(|last| last.0 == rgb).map(|last| last.1);
            let sigmoid = match sigmoid {
                Some(sigmoid) => sigmoid,
                None => SigmoidPolynomial::look_up(rgb),
            };
            LAST_TEXEL.set(Some((rgb, sigmoid)));
            sigmoid.at(wavelengths.nanometres) * factor
        })
    }

    fn from_rgb(rgb: Vec3, headroom: f32) -> Self {
        if is_grey(rgb) {
            return Self::Flat(rgb.x);
        }
        let mut sigmoid = SigmoidPolynomial::fit(rgb / headroom);
        sigmoid.scale *= headroom;
        Self::Smooth(sigmoid, rgb)
    }

    fn tabulate(bands: &[f32], rgb: Vec3) -> Self {
        let sets = (0..SETS).map(|set| SampledSpectrum::from_fn(|lane| bands[lane * SETS + set]));
        Self::Table(sets.chain([channels(rgb)]).collect())
    }
}

#[inline]
fn is_grey(rgb: Vec3) -> bool {
    rgb.x == rgb.y && rgb.y == rgb.z
}

/// An unbounded colour is fitted at half strength, where the sigmoid is smoothest.
fn headroom(rgb: Vec3) -> f32 {
    2.0 * rgb.max_element()
}
