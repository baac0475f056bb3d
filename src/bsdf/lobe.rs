//! The ways in which light scatters. Directions are local and point away from the vertex:
//! `wo` is the way the path came, and on a surface it lies above the XY plane.

use super::coat::Coat;
use super::ggx::Ggx;
use super::{fresnel, phase};
use crate::sampling::warp;
use crate::spectrum::SampledSpectrum;
use glam::{Vec2, Vec3};
use std::f32::consts::FRAC_1_PI;

/// Glass and gloss narrower than these alphas count as bending light rather than scattering it.
/// Refraction blurs less than reflection does, so glass may be rougher.
pub const SHARP_GLASS: f32 = 0.16;
pub const SHARP_GLOSS: f32 = 0.04;

/// Which end a path started from. Only radiance is squeezed by refraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TransportMode {
    Radiance,
    Importance,
}

/// A facet's share of a lobe.
#[derive(Debug, Clone, Copy)]
pub enum Reflectance {
    /// Metal and gloss: the lobe's weight is the face-on value.
    Schlick {
        grazing: f32,
    },
    /// One face of a solid, by the far index over the near one.
    Face(f32),
    PaneMirror(f32),
    /// What a frosted pane passes: a reflection, turned to the far side.
    PanePass(f32),
}

#[derive(Debug, Clone, Copy)]
pub enum Bxdf {
    /// Lambertian, on the near side or `through` to the far one.
    Diffuse {
        coat: Option<Coat>,
        through: bool,
    },
    /// A perfect mirror, whose weight holds its Fresnel factor.
    Mirror {
        glass: bool,
    },
    /// Smooth refraction, whose weight holds its Fresnel factor.
    Refract {
        eta: f32,
    },
    RoughMirror {
        ggx: Ggx,
        reflectance: Reflectance,
    },
    RoughRefract {
        ggx: Ggx,
        eta: f32,
    },
    /// Henyey and Greenstein's phase function, by its mean cosine.
    Phase(f32),
}

#[derive(Debug, Clone, Copy)]
pub struct Lobe {
    pub kind: Bxdf,
    pub weight: SampledSpectrum,
}

/// A direction drawn from a lobe.
#[derive(Debug, Clone, Copy)]
pub struct BsdfSample {
    pub wi: Vec3,
    /// The lobe's value times the cosine, over the pdf.
    pub weight: SampledSpectrum,
    /// Per steradian; infinite for a smooth lobe.
    pub pdf: f32,
}

impl Bxdf {
    /// Whether it bends light: photons, not the camera's paths, find small lights through it.
    #[inline]
    pub fn is_near_specular(&self) -> bool {
        match *self {
            Self::Diffuse { .. } | Self::Phase(_) => false,
            Self::Mirror { .. } | Self::Refract { .. } => true,
            Self::RoughMirror { ggx, reflectance: Reflectance::Schlick { .. } } => ggx.alpha < SHARP_GLOSS,
            Self::RoughMirror { ggx, .. } | Self::RoughRefract { ggx, .. } => ggx.alpha < SHARP_GLASS,
        }
    }

    #[inline]
    pub fn is_delta(&self) -> bool {
        matches!(self, Self::Mirror { .. } | Self::Refract { .. })
    }

    /// Whether it is reflection from something opaque, which the shadow pass takes as black.
    #[inline]
    pub fn is_opaque_reflection(&self) -> bool {
        matches!(
            self,
            Self::Diffuse { through: false, .. }
                | Self::Mirror { glass: false }
                | Self::RoughMirror { reflectance: Reflectance::Schlick { .. }, .. }
        )
    }

    /// The far index over the near one, if it refracts.
    #[inline]
    pub fn eta(&self) -> Option<f32> {
        match *self {
            Self::Refract { eta } | Self::RoughRefract { eta, .. } => Some(eta),
            _ => None,
        }
    }
}

impl Lobe {
    /// About how much of the light it scatters; above 0 if it can scatter any.
    #[inline(always)]
    pub fn albedo(&self, wo: Vec3) -> f32 {
        // Facets can pass and mirror light where the mean surface would not.
        const LEAST: f32 = 0.05;
        match self.kind {
            Bxdf::RoughMirror { reflectance, .. } => {
                self.reflected(reflectance, wo.z).mean() + LEAST * self.weight.mean()
            }
            Bxdf::RoughRefract { eta, .. } => self.weight.mean() * (1.0 + LEAST - fresnel::dielectric(wo.z, eta)),
            _ => self.weight.mean(),
        }
    }

    /// What [`Self::sample`] would have returned had it drawn `wi`; `None` if it cannot.
    #[inline(always)]
    pub fn evaluate(&self, wo: Vec3, wi: Vec3, transport: TransportMode) -> Option<BsdfSample> {
        let (weight, pdf) = match self.kind {
            Bxdf::Mirror { .. } | Bxdf::Refract { .. } => return None,
            Bxdf::Diffuse { coat, through } => {
                let cosine = if through { -wi.z } else { wi.z };
                let base = coat.map_or(1.0, |coat| coat.passes(wo.z) * coat.passes(cosine) / coat.passes_on_average());
                (self.weight * base, cosine * FRAC_1_PI)
            }
            Bxdf::Phase(g) => (self.weight, phase::henyey_greenstein(g, -wo.dot(wi))),
            Bxdf::RoughMirror { ggx, reflectance } => {
                let mirrored = Some(reflectance.turn(wi)).filter(|mirrored| mirrored.z > 0.0)?;
                let facet = (wo + mirrored).try_normalize()?;
                let weight = self.reflected(reflectance, wo.dot(facet)) * ggx.g2_over_g1(wo, mirrored);
                (weight, ggx.vndf_pdf(wo, facet) / 4.0)
            }
            Bxdf::RoughRefract { ggx, eta } => {
                let sum = wo + wi * eta;
                let facet = sum.try_normalize()? * sum.z.signum();
                let (near, far) = (wo.dot(facet), -wi.dot(facet));
                if wi.z >= 0.0 || near <= 0.0 || far <= 0.0 {
                    return None;
                }
                let passed =
                    (1.0 - fresnel::dielectric(near, eta)) * ggx.g2_over_g1(wo, wi) * transport.radiance_scale(eta);
                (self.weight * passed, ggx.vndf_pdf(wo, facet) * near * far * eta * eta / sum.length_squared())
            }
        };
        (pdf > 0.0).then_some(BsdfSample { wi, weight, pdf })
    }

    #[inline]
    pub fn sample(&self, wo: Vec3, random: Vec2, transport: TransportMode) -> Option<BsdfSample> {
        let smooth = |wi, weight| Some(BsdfSample { wi, weight, pdf: f32::INFINITY });
        let wi = match self.kind {
            Bxdf::Mirror { .. } => return smooth(Vec3::new(-wo.x, -wo.y, wo.z), self.weight),
            Bxdf::Refract { eta } => {
                return smooth(refract(wo, Vec3::Z, eta)?, self.weight * transport.radiance_scale(eta));
            }
            Bxdf::Diffuse { through, .. } => warp::cosine_hemisphere(random) * if through { -1.0 } else { 1.0 },
            Bxdf::Phase(g) => phase::sample(g, -wo, random),
            Bxdf::RoughMirror { ggx, reflectance } => reflectance.turn((-wo).reflect(ggx.sample_visible(wo, random))),
            Bxdf::RoughRefract { ggx, eta } => refract(wo, ggx.sample_visible(wo, random), eta)?,
        };
        self.evaluate(wo, wi, transport)
    }

    #[inline]
    fn reflected(&self, reflectance: Reflectance, cosine: f32) -> SampledSpectrum {
        match reflectance {
            Reflectance::Schlick { grazing } => self.weight + (-self.weight + grazing) * fresnel::schlick(cosine),
            Reflectance::Face(eta) => self.weight * fresnel::dielectric(cosine, eta),
            Reflectance::PaneMirror(eta) => self.weight * fresnel::thin_dielectric(cosine, eta),
            Reflectance::PanePass(eta) => self.weight * (1.0 - fresnel::thin_dielectric(cosine, eta)),
        }
    }

    /// A mirror of `weight` and `reflectance`, smooth or rough as `ggx` is.
    #[inline]
    pub fn mirror(weight: SampledSpectrum, reflectance: Reflectance, ggx: Ggx, wo: Vec3) -> Self {
        let rough = Self { kind: Bxdf::RoughMirror { ggx, reflectance }, weight };
        if !ggx.is_delta() {
            return rough;
        }
        let glass = !matches!(reflectance, Reflectance::Schlick { .. });
        Self { kind: Bxdf::Mirror { glass }, weight: rough.reflected(reflectance, wo.z) }
    }
}

impl Reflectance {
    #[inline]
    fn turn(self, direction: Vec3) -> Vec3 {
        if matches!(self, Self::PanePass(_)) { direction.with_z(-direction.z) } else { direction }
    }
}

impl TransportMode {
    #[inline]
    pub fn radiance_scale(self, eta: f32) -> f32 {
        match self {
            Self::Radiance => 1.0 / (eta * eta),
            Self::Importance => 1.0,
        }
    }
}

#[inline]
fn refract(wo: Vec3, normal: Vec3, eta: f32) -> Option<Vec3> {
    (-wo).refract(normal, 1.0 / eta).try_normalize()
}
