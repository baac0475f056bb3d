//! Scattering at a point, as a few lobes. Each lobe is sampled and weighed on its own.

mod coat;
pub mod fresnel;
mod ggx;
mod lobe;
pub mod phase;
#[cfg(test)]
mod tests;

pub use coat::Coat;
pub use ggx::Ggx;
pub use lobe::{BsdfSample, Bxdf, Lobe, Reflectance, SHARP_GLOSS, TransportMode};
