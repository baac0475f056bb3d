//! Lights and the sky: as a scene states them, and ready to be sampled.

mod bvh;
mod description;
mod emitter;
mod environment;
mod sampler;
#[cfg(test)]
mod tests;

pub use bvh::ShadingPoint;
pub use description::{Light, LightKind, Sky};
pub use emitter::{Emitter, EmitterShape, LightSample};
pub use environment::EnvironmentLight;
pub use sampler::{LightSampler, SampledLight};
