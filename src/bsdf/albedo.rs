//! Tables of the directional albedo of single-scattering GGX, filled on first use.
//!
//! What that model does not scatter goes to a diffuse lobe with the same directional profile both ways, which conserves
//! energy and is reciprocal (Kelemen and Szirmay-Kalos 2001; Kulla and Conty 2017).

use super::fresnel;
use super::ggx::Ggx;
use crate::sampling::Sobol;
use glam::{Vec2, Vec3, Vec4Swizzles};
use std::sync::OnceLock;

const ROUGHNESSES: usize = 17;
const COSINES: usize = 33;
/// Relative indices from 1/4 to 4, crowded toward 1.
const ETAS: usize = 33;
const SAMPLES: u32 = 512;

/// Two parts of an albedo, by the cosine of the incident direction.
struct Albedo {
    by_cosine: [Vec2; COSINES],
    /// Cosine-weighted.
    mean: Vec2,
}

/// Reflection with Schlick's Fresnel: for F0 = 1 and F90 = 0, and the reverse.
static SCHLICK: [OnceLock<Albedo>; ROUGHNESSES] = [const { OnceLock::new() }; ROUGHNESSES];
/// A dielectric interface: what it reflects, and what it transmits.
static DIELECTRIC: [OnceLock<Box<Albedo>>; ROUGHNESSES * ETAS] = [const { OnceLock::new() }; ROUGHNESSES * ETAS];

/// One minus the directional albedo of a microfacet model.
#[derive(Debug, Clone, Copy)]
pub enum EnergyLoss {
    /// Reflection with Schlick's Fresnel, between `reflectance` = (F0, F90).
    Reflection { roughness: f32, reflectance: Vec2 },
    /// Reflection and transmission together. `eta` is the far index over the near one.
    Dielectric { roughness: f32, eta: f32 },
}

impl EnergyLoss {
    /// Of a perfect reflector.
    pub fn conductor(roughness: f32) -> Self {
        Self::Reflection { roughness, reflectance: Vec2::ONE }
    }

    pub fn at(&self, cosine: f32) -> f32 {
        self.loss(self.read(|albedo| interpolate(cosine, COSINES, |index| albedo.by_cosine[index])))
    }

    /// The cosine-weighted mean of [`Self::at`].
    pub fn mean(&self) -> f32 {
        self.loss(self.read(|albedo| albedo.mean))
    }

    /// The share of a dielectric's loss on the near side that multiple scattering transmits.
    /// Reciprocity needs n² × loss × share to be the same on both sides, so the smaller flux serves for both.
    pub fn transmitted_share(roughness: f32, eta: f32) -> f32 {
        let [near, far] = [eta, eta.recip()].map(|eta| {
            let side = Self::Dielectric { roughness, eta };
            let albedo = side.read(|albedo| albedo.mean);
            (side.loss(albedo), albedo.y / albedo.element_sum())
        });
        near.1.min(far.0 * far.1 * eta * eta / near.0)
    }

    fn loss(&self, albedo: Vec2) -> f32 {
        let scattered = match self {
            Self::Reflection { reflectance, .. } => albedo.dot(*reflectance),
            Self::Dielectric { .. } => albedo.element_sum(),
        };
        (1.0 - scattered).max(1e-6)
    }

    fn read(&self, value: impl Fn(&Albedo) -> Vec2) -> Vec2 {
        let ggx = |row: usize| Ggx::new(row as f32 / (ROUGHNESSES - 1) as f32);
        match *self {
            Self::Reflection { roughness, .. } => {
                interpolate(roughness, ROUGHNESSES, |row| value(SCHLICK[row].get_or_init(|| Albedo::schlick(ggx(row)))))
            }
            Self::Dielectric { roughness, eta } => interpolate(roughness, ROUGHNESSES, |row| {
                interpolate(eta_to_axis(eta), ETAS, |column| {
                    let build = || Box::new(Albedo::dielectric(ggx(row), eta_at(column as f32 / (ETAS - 1) as f32)));
                    value(DIELECTRIC[row * ETAS + column].get_or_init(build))
                })
            }),
        }
    }
}

/// (η − 1)/(η + 1) for η = 4.
const WIDEST_CONTRAST: f32 = 0.6;

fn eta_to_axis(eta: f32) -> f32 {
    let contrast = (eta - 1.0) / (eta + 1.0) / WIDEST_CONTRAST;
    0.5 + 0.5 * contrast.abs().sqrt().copysign(contrast)
}

fn eta_at(axis: f32) -> f32 {
    let root = 2.0 * axis - 1.0;
    let contrast = root * root.abs() * WIDEST_CONTRAST;
    (1.0 + contrast) / (1.0 - contrast)
}

fn interpolate(at: f32, count: usize, read: impl Fn(usize) -> Vec2) -> Vec2 {
    let place = at.clamp(0.0, 1.0) * (count - 1) as f32;
    let low = (place as usize).min(count - 2);
    read(low).lerp(read(low + 1), place - low as f32)
}

impl Albedo {
    fn schlick(ggx: Ggx) -> Self {
        Self::integrate(ggx, &|wo, wm| {
            let (wi, grazing) = ((-wo).reflect(wm), fresnel::schlick(wo.dot(wm)));
            Vec2::new(1.0 - grazing, grazing) * f32::from(wi.z > 0.0) * ggx.g2_over_g1(wo, wi)
        })
    }

    fn dielectric(ggx: Ggx, eta: f32) -> Self {
        Self::integrate(ggx, &|wo, wm| {
            let (reflected, refracted) = ((-wo).reflect(wm), (-wo).refract(wm, eta.recip()));
            let reflectance = fresnel::dielectric(wo.dot(wm), eta);
            Vec2::new(
                reflectance * f32::from(reflected.z > 0.0) * ggx.g2_over_g1(wo, reflected),
                (1.0 - reflectance) * f32::from(refracted.z < 0.0) * ggx.g2_over_g1(wo, refracted),
            )
        })
    }

    /// The mean of `weight(wo, wm)` over the visible normals.
    #[cold]
    fn integrate(ggx: Ggx, weight: &dyn Fn(Vec3, Vec3) -> Vec2) -> Self {
        let by_cosine: [Vec2; COSINES] = std::array::from_fn(|index| {
            let cosine = (index as f32 / (COSINES - 1) as f32).max(1e-3);
            let wo = Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
            let normals = (0..SAMPLES).map(|sample| ggx.sample_vndf(wo, Sobol::new(0, sample).four(0).xy()));
            normals.map(|wm| weight(wo, wm)).sum::<Vec2>() / SAMPLES as f32
        });
        let cosines = (0..SAMPLES).map(|step| ((step as f32 + 0.5) / SAMPLES as f32).sqrt());
        let sum: Vec2 = cosines.map(|cosine| interpolate(cosine, COSINES, |index| by_cosine[index])).sum();
        Self { by_cosine, mean: sum / SAMPLES as f32 }
    }
}
