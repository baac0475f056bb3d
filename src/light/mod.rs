//! Lights and the sky: as a scene states them, and ready to be sampled.

mod bvh;
mod description;
mod emitter;
mod environment;
mod ies;
mod profile;
mod sampler;
#[cfg(test)]
mod tests;

pub use bvh::ShadingPoint;
pub use description::{Beam, Light, LightKind, Sky};
pub use emitter::{Emitter, EmitterShape, LightSample};
pub use environment::EnvironmentLight;
pub use ies::{IesProfile, Photometry};
pub use sampler::{LightSampler, SampledLight};
