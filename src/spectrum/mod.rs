//! Colours as users give them, and as the wavelengths of one path carry them.
//!
//! Light is measured relative to D65, so a white light is 1 at every wavelength.

mod color;
mod compiled;
mod observer;
mod sampled;
mod sigmoid;
#[cfg(test)]
mod tests;

pub use color::Color;
pub use compiled::Spectrum;
pub use observer::SampledWavelengths;
pub use sampled::{LANES, SampledSpectrum};
