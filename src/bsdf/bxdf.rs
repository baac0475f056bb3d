//! The scattering models. Directions are in the shading frame and point away from the vertex.
//! `wo` points back along the path, whichever end it started from, and on a surface lies above the XY plane.

use super::albedo::EnergyLoss;
use super::dielectric::RoughDielectric;
use super::ggx::Ggx;
use super::{fresnel, phase};
use crate::sampling::{Rng, warp};
use crate::spectrum::SampledSpectrum;
use glam::{Vec2, Vec3};
use std::f32::consts::FRAC_1_PI;

/// What a path carries: radiance if it starts at the camera, importance if at a light.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TransportMode {
    Radiance,
    Importance,
}

impl TransportMode {
    /// The 1/η² by which refraction scales radiance, but not importance (Veach 1997, §5.2).
    #[inline]
    pub fn radiance_scale(self, eta: f32) -> f32 {
        match self {
            Self::Radiance => 1.0 / (eta * eta),
            Self::Importance => 1.0,
        }
    }
}

/// The Fresnel term of a microfacet reflection.
#[derive(Debug, Clone, Copy)]
pub enum Fresnel {
    /// Metal and gloss. The lobe's weight is F0.
    Schlick { f90: f32 },
    /// What a thin dielectric reflects.
    ThinReflection(f32),
    /// What a thin dielectric transmits: a reflection, mirrored to the far side.
    ThinTransmission(f32),
}

impl Fresnel {
    #[inline]
    pub fn apply(self, weight: SampledSpectrum, cosine: f32) -> SampledSpectrum {
        match self {
            Self::Schlick { f90 } => weight + (-weight + f90) * fresnel::schlick(cosine),
            Self::ThinReflection(eta) => weight * fresnel::thin_dielectric(cosine, eta),
            Self::ThinTransmission(eta) => weight * (1.0 - fresnel::thin_dielectric(cosine, eta)),
        }
    }

    #[inline]
    fn mirror(self, direction: Vec3) -> Vec3 {
        if matches!(self, Self::ThinTransmission(_)) { direction.with_z(-direction.z) } else { direction }
    }
}

/// In each, `eta` is the far side's index over the near side's.
#[derive(Debug, Clone, Copy)]
pub enum Bxdf {
    Lambertian {
        transmits: bool,
    },
    /// Diffuse, with the directional profile of what a microfacet lobe loses toward each direction.
    /// The lobe's weight holds the loss along `wo`, and `inverse_mean` normalises the profile.
    Compensation {
        loss: EnergyLoss,
        inverse_mean: f32,
        transmits: bool,
    },
    /// The lobe's weight holds the Fresnel term, as it does for the next.
    SpecularReflection,
    SpecularTransmission {
        eta: f32,
    },
    /// Torrance-Sparrow with GGX.
    MicrofacetReflection {
        ggx: Ggx,
        fresnel: Fresnel,
    },
    /// The lobe's weight tints what it transmits, and `reflected` scales what it reflects.
    RoughDielectric {
        interface: RoughDielectric,
        reflected: f32,
    },
    HenyeyGreenstein {
        g: f32,
    },
}

/// A direction, and what sampling it gives.
#[derive(Debug, Clone, Copy)]
pub struct BsdfSample {
    pub wi: Vec3,
    /// f × cos θ / pdf.
    pub weight: SampledSpectrum,
    /// Per steradian; infinite for a delta lobe.
    pub pdf: f32,
    /// The index that it leaves into, over the one that it came from.
    pub eta: f32,
}

impl Bxdf {
    /// What [`Self::sample`] would have returned had it drawn `wi`; `None` if it cannot.
    #[inline(always)]
    pub fn evaluate(&self, weight: SampledSpectrum, wo: Vec3, wi: Vec3, mode: TransportMode) -> Option<BsdfSample> {
        let (weight, pdf) = match *self {
            Self::Lambertian { transmits } => (weight, cosine_pdf(wi, transmits)),
            Self::HenyeyGreenstein { g } => (weight, phase::henyey_greenstein(g, -wo.dot(wi))),
            Self::Compensation { loss, inverse_mean, transmits } => {
                let pdf = Some(cosine_pdf(wi, transmits)).filter(|&pdf| pdf > 0.0)?;
                (weight * (loss.at(wi.z.abs()) * inverse_mean), pdf)
            }
            Self::MicrofacetReflection { ggx, fresnel } => {
                let (cosine, masking, pdf) = reflection(ggx, wo, fresnel.mirror(wi))?;
                (fresnel.apply(weight, cosine) * masking, pdf)
            }
            Self::RoughDielectric { interface, reflected } => {
                let (value, pdf) = interface.evaluate(wo, wi);
                let (weight, eta) =
                    if wi.z > 0.0 { (SampledSpectrum::splat(reflected), 1.0) } else { (weight, interface.eta) };
                let weight = weight * (value / pdf * mode.radiance_scale(eta));
                return (pdf > 0.0).then_some(BsdfSample { wi, weight, pdf, eta });
            }
            Self::SpecularReflection | Self::SpecularTransmission { .. } => return None,
        };
        (pdf > 0.0).then_some(BsdfSample { wi, weight, pdf, eta: 1.0 })
    }

    #[inline(always)]
    pub fn sample(
        &self,
        weight: SampledSpectrum,
        wo: Vec3,
        (u, rng): (Vec2, &mut Rng),
        mode: TransportMode,
    ) -> Option<BsdfSample> {
        let delta = |wi, weight, eta| Some(BsdfSample { wi, weight, pdf: f32::INFINITY, eta });
        let wi = match *self {
            Self::SpecularReflection => return delta(Vec3::new(-wo.x, -wo.y, wo.z), weight, 1.0),
            Self::SpecularTransmission { eta } => {
                return delta(
                    (-wo).refract(Vec3::Z, 1.0 / eta).try_normalize()?,
                    weight * mode.radiance_scale(eta),
                    eta,
                );
            }
            Self::Lambertian { transmits } | Self::Compensation { transmits, .. } => {
                warp::cosine_hemisphere(u) * if transmits { -1.0 } else { 1.0 }
            }
            Self::HenyeyGreenstein { g } => phase::sample(g, -wo, u),
            Self::MicrofacetReflection { ggx, fresnel } => fresnel.mirror((-wo).reflect(ggx.sample_vndf(wo, u))),
            Self::RoughDielectric { interface, .. } => interface.sample(wo, u, rng),
        };
        self.evaluate(weight, wo, wi, mode)
    }

    /// The pdf with which a path from the other end, arriving from `wi`, would sample `wo`.
    pub fn reverse_pdf(&self, wo: Vec3, wi: Vec3) -> f32 {
        match *self {
            Self::SpecularReflection | Self::SpecularTransmission { .. } => f32::INFINITY,
            Self::Lambertian { .. } | Self::Compensation { .. } => wo.z * FRAC_1_PI,
            Self::HenyeyGreenstein { g } => phase::henyey_greenstein(g, -wo.dot(wi)),
            Self::MicrofacetReflection { ggx, fresnel } => reflection(ggx, fresnel.mirror(wi), wo).map_or(0.0, |r| r.2),
            Self::RoughDielectric { interface, .. } if wi.z > 0.0 => interface.evaluate(wi, wo).1,
            Self::RoughDielectric { interface, .. } => interface.flipped().evaluate(-wi, -wo).1,
        }
    }
}

#[inline(always)]
fn cosine_pdf(wi: Vec3, transmits: bool) -> f32 {
    FRAC_1_PI * if transmits { -wi.z } else { wi.z }
}

/// The cosine to the half vector, G2/G1, and the pdf.
fn reflection(ggx: Ggx, wo: Vec3, wi: Vec3) -> Option<(f32, f32, f32)> {
    let wm = (wo + wi).try_normalize().filter(|_| wi.z > 0.0)?;
    Some((wo.dot(wm), ggx.g2_over_g1(wo, wi), ggx.vndf_pdf(wo, wm) / 4.0))
}
