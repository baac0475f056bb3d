//! Colours as users give them, and as the wavelengths of one path carry them.

mod color;

pub use color::Color;
