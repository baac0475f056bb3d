//! A colour as a scene states it.

use glam::Vec3;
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

    /// Its value at one wavelength, in nanometres.
    pub fn at(&self, _nm: f32) -> f32 {
        todo!()
    }

    /// How it looks as a filter or a paint under D65. A spectrum may fall outside 0 to 1.
    pub fn rgb(&self) -> Vec3 {
        match self {
            Self::Rgb(rgb) => *rgb,
            _ => todo!(),
        }
    }

    /// How it looks as a light: RGB as given, a spectrum or black body at unit luminance.
    pub fn emission_rgb(&self) -> Vec3 {
        match self {
            Self::Rgb(rgb) => *rgb,
            _ => todo!(),
        }
    }
}
