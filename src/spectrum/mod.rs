//! Colours as users give them, and as the wavelengths of one path carry them.
//!
//! Light is measured relative to D65, so a white light is 1 at every wavelength.

mod color;
mod curve;
mod lanes;
mod observer;
mod sigmoid;
#[cfg(test)]
mod tests;

pub use color::Color;
pub use curve::Curve;
pub use lanes::{LANES, Spectrum};
pub use observer::Wavelengths;
