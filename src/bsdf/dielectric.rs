//! A rough interface between two dielectrics (Walter et al. 2007), with multiple scattering (Kulla and Conty 2017).
//!
//! A direction that masking would discard is sampled again from the multiple-scattering term. Every sample then has
//! a weight near 1, which matters because light bounces many times inside rough glass.

use super::albedo::EnergyLoss;
use super::fresnel;
use super::ggx::Ggx;
use crate::sampling::{Rng, warp};
use glam::{Vec2, Vec3, Vec4Swizzles};
use std::f32::consts::FRAC_1_PI;

#[derive(Debug, Clone, Copy)]
pub struct RoughDielectric {
    roughness: f32,
    /// The far index over the near one.
    pub eta: f32,
    /// The share of multiply scattered light that is transmitted.
    transmitted_share: f32,
}

impl RoughDielectric {
    pub fn new(roughness: f32, eta: f32) -> Self {
        Self { roughness, eta, transmitted_share: EnergyLoss::transmitted_share(roughness, eta) }
    }

    /// The same interface from its far side.
    pub fn flipped(&self) -> Self {
        Self::new(self.roughness, self.eta.recip())
    }

    pub fn sample(&self, wo: Vec3, u: Vec2, rng: &mut Rng) -> Vec3 {
        let (ggx, more) = (Ggx::new(self.roughness), rng.four());
        let wm = ggx.sample_vndf(wo, u);
        let reflects = more.x < fresnel::dielectric(wo.dot(wm), self.eta);
        let wi = if reflects { (-wo).reflect(wm) } else { (-wo).refract(wm, self.eta.recip()) };
        if wi.z != 0.0 && (wi.z > 0.0) == reflects && more.y < ggx.g2_over_g1(wo, wi) {
            return wi.normalize();
        }
        warp::cosine_hemisphere(more.zw()) * if rng.one() < self.transmitted_share { -1.0 } else { 1.0 }
    }

    /// f × cos θ for importance, and the pdf.
    pub fn evaluate(&self, wo: Vec3, wi: Vec3) -> (f32, f32) {
        let loss = |eta: f32| EnergyLoss::Dielectric { roughness: self.roughness, eta };
        let (single, share, leaving) = match wi.z > 0.0 {
            true => (self.reflection(wo, wi), 1.0 - self.transmitted_share, loss(self.eta)),
            false => (self.transmission(wo, wi), self.transmitted_share, loss(self.eta.recip())),
        };
        let (single, multiple) = (single.unwrap_or(0.0), loss(self.eta).at(wo.z) * share * wi.z.abs() * FRAC_1_PI);
        (single + multiple * leaving.at(wi.z.abs()) / leaving.mean(), single + multiple)
    }

    fn reflection(&self, wo: Vec3, wi: Vec3) -> Option<f32> {
        let (ggx, wm) = (Ggx::new(self.roughness), (wo + wi).try_normalize()?);
        Some(fresnel::dielectric(wo.dot(wm), self.eta) * ggx.g2_over_g1(wo, wi) * ggx.vndf_pdf(wo, wm) / 4.0)
    }

    fn transmission(&self, wo: Vec3, wi: Vec3) -> Option<f32> {
        let (ggx, eta, half) = (Ggx::new(self.roughness), self.eta, wo + wi * self.eta);
        let wm = half.try_normalize()? * half.z.signum();
        let (near, far) = (wo.dot(wm), -wi.dot(wm));
        let jacobian = (near > 0.0 && far > 0.0).then(|| near * far * eta * eta / half.length_squared())?;
        Some((1.0 - fresnel::dielectric(near, eta)) * ggx.g2_over_g1(wo, wi) * ggx.vndf_pdf(wo, wm) * jacobian)
    }
}
