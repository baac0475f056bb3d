//! Diffuse reflection, which is a product of one factor for each of its two directions.

use super::albedo::EnergyLoss;
use super::bxdf::Bxdf;
use super::lobe::{Lobe, LobeFlags};

/// The factor for one direction: 1 if it is Lambertian, and under a gloss what that lets through.
#[derive(Debug, Clone, Copy)]
pub struct DiffuseProfile(Option<(EnergyLoss, f32)>);

impl DiffuseProfile {
    /// `None` unless `lobe` is the diffuse reflection of an opaque surface.
    #[inline(always)]
    pub fn of(lobe: &Lobe) -> Option<Self> {
        match lobe.bxdf {
            _ if lobe.class != LobeFlags::OPAQUE.and(LobeFlags::NON_SPECULAR) => None,
            Bxdf::Lambertian { .. } => Some(Self(None)),
            Bxdf::Compensation { loss, inverse_mean, .. } => Some(Self(Some((loss, inverse_mean)))),
            _ => None,
        }
    }

    /// For a direction with this cosine to the shading normal. Its cosine-weighted mean is 1.
    #[inline(always)]
    pub fn at(&self, cosine: f32) -> f32 {
        self.0.as_ref().map_or(1.0, |(loss, inverse_mean)| loss.at(cosine) * inverse_mean)
    }
}
