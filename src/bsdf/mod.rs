//! BSDFs and the phase function. A [`Bsdf`] is a mixture of lobes, each sampled and MIS-weighted on its own.

mod albedo;
mod bxdf;
mod dielectric;
mod diffuse;
pub mod fresnel;
mod ggx;
mod lobe;
mod mixture;
pub mod phase;
pub mod slab;
#[cfg(test)]
mod tests;

pub use albedo::EnergyLoss;
pub use bxdf::{BsdfSample, Bxdf, Fresnel, TransportMode};
pub use dielectric::RoughDielectric;
pub use diffuse::DiffuseProfile;
pub use ggx::Ggx;
pub use lobe::{Lobe, LobeFlags};
pub use mixture::{Bsdf, LobeValue};
