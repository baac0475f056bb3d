//! The ways in which light scatters. Directions are local and point away from the vertex:
//! `back` is the way the path came, and on a surface it lies above the XY plane.

use super::coat::Coat;
use super::ggx::Ggx;
use super::{fresnel, phase};
use crate::sampling::warp;
use crate::spectrum::Spectrum;
use glam::{Vec2, Vec3};
use std::f32::consts::FRAC_1_PI;

/// Glass and gloss narrower than these alphas count as bending light rather than scattering it.
/// Refraction blurs less than reflection does, so glass may be rougher.
pub const SHARP_GLASS: f32 = 0.16;
pub const SHARP_GLOSS: f32 = 0.04;

/// Which end a path started from. Only radiance is squeezed by refraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    FromCamera,
    FromLight,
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
pub enum Kind {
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
    pub kind: Kind,
    pub weight: Spectrum,
}

/// A direction drawn from a lobe.
#[derive(Debug, Clone, Copy)]
pub struct Scatter {
    pub onward: Vec3,
    /// The lobe's value times the cosine, over the pdf.
    pub weight: Spectrum,
    /// Per steradian; infinite for a smooth lobe.
    pub pdf: f32,
}

impl Kind {
    /// Whether it bends light: photons, not the camera's paths, find small lights through it.
    #[inline]
    pub fn is_sharp(&self) -> bool {
        match *self {
            Self::Diffuse { .. } | Self::Phase(_) => false,
            Self::Mirror { .. } | Self::Refract { .. } => true,
            Self::RoughMirror { ggx, reflectance: Reflectance::Schlick { .. } } => ggx.alpha < SHARP_GLOSS,
            Self::RoughMirror { ggx, .. } | Self::RoughRefract { ggx, .. } => ggx.alpha < SHARP_GLASS,
        }
    }

    #[inline]
    pub fn is_smooth(&self) -> bool {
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
    pub fn albedo(&self, back: Vec3) -> f32 {
        // Facets can pass and mirror light where the mean surface would not.
        const LEAST: f32 = 0.05;
        match self.kind {
            Kind::RoughMirror { reflectance, .. } => {
                self.reflected(reflectance, back.z).mean() + LEAST * self.weight.mean()
            }
            Kind::RoughRefract { eta, .. } => self.weight.mean() * (1.0 + LEAST - fresnel::dielectric(back.z, eta)),
            _ => self.weight.mean(),
        }
    }

    /// What [`Self::sample`] would have returned had it drawn `onward`; `None` if it cannot.
    #[inline(always)]
    pub fn evaluate(&self, back: Vec3, onward: Vec3, transport: Transport) -> Option<Scatter> {
        let (weight, pdf) = match self.kind {
            Kind::Mirror { .. } | Kind::Refract { .. } => return None,
            Kind::Diffuse { coat, through } => {
                let cosine = if through { -onward.z } else { onward.z };
                let base =
                    coat.map_or(1.0, |coat| coat.passes(back.z) * coat.passes(cosine) / coat.passes_on_average());
                (self.weight * base, cosine * FRAC_1_PI)
            }
            Kind::Phase(g) => (self.weight, phase::density(g, -back.dot(onward))),
            Kind::RoughMirror { ggx, reflectance } => {
                let mirrored = Some(reflectance.turn(onward)).filter(|mirrored| mirrored.z > 0.0)?;
                let facet = (back + mirrored).try_normalize()?;
                let weight = self.reflected(reflectance, back.dot(facet)) * ggx.unshadowed(back, mirrored);
                (weight, ggx.visible_density(back, facet) / 4.0)
            }
            Kind::RoughRefract { ggx, eta } => {
                let sum = back + onward * eta;
                let facet = sum.try_normalize()? * sum.z.signum();
                let (near, far) = (back.dot(facet), -onward.dot(facet));
                if onward.z >= 0.0 || near <= 0.0 || far <= 0.0 {
                    return None;
                }
                let passed =
                    (1.0 - fresnel::dielectric(near, eta)) * ggx.unshadowed(back, onward) * transport.squeeze(eta);
                (self.weight * passed, ggx.visible_density(back, facet) * near * far * eta * eta / sum.length_squared())
            }
        };
        (pdf > 0.0).then_some(Scatter { onward, weight, pdf })
    }

    #[inline]
    pub fn sample(&self, back: Vec3, random: Vec2, transport: Transport) -> Option<Scatter> {
        let smooth = |onward, weight| Some(Scatter { onward, weight, pdf: f32::INFINITY });
        let onward = match self.kind {
            Kind::Mirror { .. } => return smooth(Vec3::new(-back.x, -back.y, back.z), self.weight),
            Kind::Refract { eta } => return smooth(refract(back, Vec3::Z, eta)?, self.weight * transport.squeeze(eta)),
            Kind::Diffuse { through, .. } => warp::cosine_hemisphere(random) * if through { -1.0 } else { 1.0 },
            Kind::Phase(g) => phase::sample(g, -back, random),
            Kind::RoughMirror { ggx, reflectance } => {
                reflectance.turn((-back).reflect(ggx.sample_visible(back, random)))
            }
            Kind::RoughRefract { ggx, eta } => refract(back, ggx.sample_visible(back, random), eta)?,
        };
        self.evaluate(back, onward, transport)
    }

    #[inline]
    fn reflected(&self, reflectance: Reflectance, cosine: f32) -> Spectrum {
        match reflectance {
            Reflectance::Schlick { grazing } => self.weight + (-self.weight + grazing) * fresnel::schlick(cosine),
            Reflectance::Face(eta) => self.weight * fresnel::dielectric(cosine, eta),
            Reflectance::PaneMirror(eta) => self.weight * fresnel::pane(cosine, eta),
            Reflectance::PanePass(eta) => self.weight * (1.0 - fresnel::pane(cosine, eta)),
        }
    }

    /// A mirror of `weight` and `reflectance`, smooth or rough as `ggx` is.
    #[inline]
    pub fn mirror(weight: Spectrum, reflectance: Reflectance, ggx: Ggx, back: Vec3) -> Self {
        let rough = Self { kind: Kind::RoughMirror { ggx, reflectance }, weight };
        if !ggx.is_smooth() {
            return rough;
        }
        let glass = !matches!(reflectance, Reflectance::Schlick { .. });
        Self { kind: Kind::Mirror { glass }, weight: rough.reflected(reflectance, back.z) }
    }
}

impl Reflectance {
    #[inline]
    fn turn(self, direction: Vec3) -> Vec3 {
        if matches!(self, Self::PanePass(_)) { direction.with_z(-direction.z) } else { direction }
    }
}

impl Transport {
    #[inline]
    pub fn squeeze(self, eta: f32) -> f32 {
        match self {
            Self::FromCamera => 1.0 / (eta * eta),
            Self::FromLight => 1.0,
        }
    }
}

#[inline]
fn refract(back: Vec3, normal: Vec3, eta: f32) -> Option<Vec3> {
    (-back).refract(normal, 1.0 / eta).try_normalize()
}
