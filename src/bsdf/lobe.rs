//! One term of a BSDF, and the classes by which integrators select terms.

use super::albedo::EnergyLoss;
use super::bxdf::{Bxdf, Fresnel};
use super::ggx::Ggx;
use crate::spectrum::SampledSpectrum;
use glam::Vec3;

/// Glass and gloss narrower than these GGX alphas are near-specular. Refraction blurs less, so glass may be rougher.
const NEAR_SPECULAR_GLASS: f32 = 0.16;
const NEAR_SPECULAR_GLOSS: f32 = 0.04;

/// A set of lobe classes. A class is delta, glossy or non-specular, and opaque or translucent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LobeFlags(u8);

impl LobeFlags {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(0b111_111);
    pub const DELTA: Self = Self(0b001_001);
    pub const NON_DELTA: Self = Self(0b110_110);
    /// Delta or nearly so. Photons are merged only at the other lobes.
    pub const NEAR_SPECULAR: Self = Self(0b011_011);
    pub const NON_SPECULAR: Self = Self(0b100_100);
    /// Reflection from anything but glass, which the shadow pass takes as black.
    pub const OPAQUE: Self = Self(0b000_111);
    /// Glass, diffuse transmission and media.
    pub const TRANSLUCENT: Self = Self(0b111_000);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The class of a microfacet lobe of glass, or else of metal or gloss.
    pub fn of_microfacet(ggx: Ggx, is_glass: bool) -> Self {
        let (side, threshold) =
            if is_glass { (Self::TRANSLUCENT, NEAR_SPECULAR_GLASS) } else { (Self::OPAQUE, NEAR_SPECULAR_GLOSS) };
        side.and(match ggx.alpha {
            0.0 => Self::DELTA,
            alpha if alpha < threshold => Self::NEAR_SPECULAR.and(Self::NON_DELTA),
            _ => Self::NON_SPECULAR,
        })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Lobe {
    pub weight: SampledSpectrum,
    pub bxdf: Bxdf,
    pub class: LobeFlags,
}

impl Lobe {
    #[inline(always)]
    pub fn lambertian(weight: SampledSpectrum, transmits: bool) -> Self {
        let side = if transmits { LobeFlags::TRANSLUCENT } else { LobeFlags::OPAQUE };
        Self { weight, bxdf: Bxdf::Lambertian { transmits }, class: side.and(LobeFlags::NON_SPECULAR) }
    }

    #[inline(always)]
    pub fn phase(g: f32) -> Self {
        let class = LobeFlags::TRANSLUCENT.and(LobeFlags::NON_SPECULAR);
        Self { weight: SampledSpectrum::ONE, bxdf: Bxdf::HenyeyGreenstein { g }, class }
    }

    /// A reflection, delta or rough as `ggx` is.
    #[inline]
    pub fn reflection(weight: SampledSpectrum, fresnel: Fresnel, ggx: Ggx, wo: Vec3) -> Self {
        let class = LobeFlags::of_microfacet(ggx, !matches!(fresnel, Fresnel::Schlick { .. }));
        if ggx.is_delta() {
            Self { weight: fresnel.apply(weight, wo.z), bxdf: Bxdf::SpecularReflection, class }
        } else {
            Self { weight, bxdf: Bxdf::MicrofacetReflection { ggx, fresnel }, class }
        }
    }

    /// A diffuse lobe of this `class` that scatters `weight` of what `loss` is along `wo`.
    pub fn compensation(
        weight: SampledSpectrum,
        loss: EnergyLoss,
        transmits: bool,
        class: LobeFlags,
        wo: Vec3,
    ) -> Self {
        let bxdf = Bxdf::Compensation { loss, inverse_mean: loss.mean().recip(), transmits };
        Self { weight: weight * loss.at(wo.z), bxdf, class }
    }

    /// An estimate of its albedo, by which it is selected; above 0 if it can scatter any light.
    #[inline(always)]
    pub fn albedo(&self, wo: Vec3) -> f32 {
        // Microfacets can reflect where the macrosurface would not.
        const FLOOR: f32 = 0.05;
        match self.bxdf {
            Bxdf::MicrofacetReflection { fresnel, .. } => {
                fresnel.apply(self.weight, wo.z).mean() + FLOOR * self.weight.mean()
            }
            Bxdf::RoughDielectric { reflected, .. } => reflected,
            _ => self.weight.mean(),
        }
    }

    /// Whether path guiding applies to it: wide lobes that stay on the near side.
    #[inline(always)]
    pub fn is_guided(&self) -> bool {
        match self.bxdf {
            Bxdf::Lambertian { transmits } | Bxdf::Compensation { transmits, .. } => {
                !transmits && self.class.intersects(LobeFlags::NON_SPECULAR)
            }
            Bxdf::HenyeyGreenstein { g } => g.abs() < 0.95,
            _ => false,
        }
    }
}
