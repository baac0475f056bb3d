//! A colour as a scene states it.

use super::observer::OBSERVER;
use super::sampled::SampledSpectrum;
use super::sigmoid::SigmoidPolynomial;
use crate::math::luminance;
use glam::{DVec3, Vec3};
use std::sync::Arc;

/// A reflectance, transmittance, coefficient or emission.
#[derive(Debug, Clone, PartialEq)]
pub enum Color {
    /// Linear sRGB, not negative. Equal channels are a flat spectrum.
    Rgb(Vec3),
    /// (nanometres, value), ascending and not empty: piecewise linear, holding its end values.
    Spectrum(Arc<[(f32, f32)]>),
    /// A black body at this many kelvin. For emission only.
    BlackBody(f32),
}

impl Color {
    pub const WHITE: Self = Self::flat(1.0);
    pub const BLACK: Self = Self::flat(0.0);

    pub const fn flat(value: f32) -> Self {
        Self::Rgb(Vec3::splat(value))
    }

    /// Its value at one wavelength, in nanometres. For RGB this makes a fit, so it is slow.
    pub fn at(&self, nm: f32) -> f32 {
        match self {
            Self::Rgb(rgb) if rgb.min_element() == rgb.max_element() => rgb.x,
            Self::Rgb(rgb) => SigmoidPolynomial::fit(*rgb).at(SampledSpectrum::splat(nm)).lane(0),
            Self::Spectrum(points) => interpolate(points, nm),
            Self::BlackBody(kelvin) => planck(nm, *kelvin),
        }
    }

    /// How it looks as a filter or a paint under D65. A spectrum may fall outside 0 to 1.
    pub fn rgb(&self) -> Vec3 {
        match self {
            Self::Rgb(rgb) => *rgb,
            _ => seen(&self.band_means()),
        }
    }

    /// How it looks as a light: RGB as given, a spectrum or black body at unit luminance.
    pub fn emission_rgb(&self) -> Vec3 {
        match self {
            Self::Rgb(rgb) => *rgb,
            _ => seen(&self.emission_bands()),
        }
    }

    pub(super) fn band_means(&self) -> Vec<f32> {
        OBSERVER.iter().map(|band| band.mean(|nm, _| self.at(nm))).collect()
    }

    /// Each band relative to D65, at unit luminance.
    pub(super) fn emission_bands(&self) -> Vec<f32> {
        let bands: Vec<f32> = OBSERVER.iter().map(|band| band.mean(|nm, d65| self.at(nm) / d65)).collect();
        let brightness = luminance(seen(&bands));
        bands.into_iter().map(|band| if brightness > 0.0 { band / brightness } else { 0.0 }).collect()
    }
}

fn seen(bands: &[f32]) -> Vec3 {
    OBSERVER.iter().zip(bands).map(|(band, &value)| band.rgb * f64::from(value)).sum::<DVec3>().as_vec3()
}

fn interpolate(points: &[(f32, f32)], nm: f32) -> f32 {
    let after = points.partition_point(|point| point.0 <= nm);
    let (low, high) = (points[after.saturating_sub(1)], points[after.min(points.len() - 1)]);
    if low.0 < high.0 { low.1 + (high.1 - low.1) * (nm - low.0) / (high.0 - low.0) } else { low.1 }
}

/// Planck's law, relative to its value at 830 nm so that a cool black body does not underflow.
fn planck(nm: f32, kelvin: f32) -> f32 {
    /// hc/k, in nanometre-kelvin.
    const SECOND_CONSTANT: f64 = 1.438_776_877e7;
    let (here, there) = (SECOND_CONSTANT / f64::from(nm * kelvin), SECOND_CONSTANT / f64::from(830.0 * kelvin));
    ((here / there).powi(5) * (there - here).exp() * (-there).exp_m1() / (-here).exp_m1()) as f32
}
