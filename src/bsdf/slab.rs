//! The share of light at normal incidence that a pane or a slab of glass transmits, in any direction.

use super::albedo::EnergyLoss;
use super::bxdf::{Bxdf, Fresnel, TransportMode};
use super::dielectric::RoughDielectric;
use super::fresnel;
use super::ggx::Ggx;
use crate::sampling::{Rng, Sobol};
use crate::spectrum::SampledSpectrum;
use glam::{Vec2, Vec3, Vec4Swizzles};

const SAMPLES: u32 = 1 << 14;

/// Of a clear thin pane.
pub fn pane_transmittance(roughness: f32, ior: f32) -> f32 {
    let ggx = Ggx::new(roughness);
    if ggx.is_delta() || ior == 1.0 {
        return 1.0 - fresnel::thin_dielectric(1.0, ior);
    }
    let (bxdf, mut rng) = (Bxdf::MicrofacetReflection { ggx, fresnel: Fresnel::ThinTransmission(ior) }, Rng::new(0));
    let mut sample = |u| bxdf.sample(SampledSpectrum::ONE, Vec3::Z, (u, &mut rng), TransportMode::Importance);
    let single: f32 = (0..SAMPLES / 16).filter_map(|index| sample(point(index))).map(|it| it.weight.mean()).sum();
    single / (SAMPLES / 16) as f32
        + EnergyLoss::conductor(roughness).at(1.0) * (1.0 - fresnel::mean_thin_dielectric(ior))
}

/// The paths through a slab: the length of each inside it, in thicknesses, and its share of the light.
pub fn slab_paths(roughness: f32, ior: f32) -> Vec<(f32, f32)> {
    if Ggx::new(roughness).is_delta() || ior == 1.0 {
        let reflectance = fresnel::f0(ior);
        let path = |trips: i32| ((2 * trips + 1) as f32, (1.0 - reflectance).powi(2) * reflectance.powi(2 * trips));
        return (0..1000).map(path).take_while(|&(_, share)| share > 1e-6).collect();
    }
    let (outside, mut rng) = (RoughDielectric::new(roughness, ior), Rng::new(0));
    // The sums of weighted lengths and of weights, in bins of an eighth of an octave.
    let mut bins = [Vec2::ZERO; 64];
    for (length, weight) in (0..SAMPLES).filter_map(|index| random_walk(outside, point(index), &mut rng)) {
        bins[((8.0 * length.log2()) as usize).min(63)] += Vec2::new(length, 1.0) * weight;
    }
    bins.iter().filter(|bin| bin.y > 0.0).map(|bin| (bin.x / bin.y, bin.y / SAMPLES as f32)).collect()
}

/// The length and weight of one path, unless it comes back out of the near face.
fn random_walk(outside: RoughDielectric, u: Vec2, rng: &mut Rng) -> Option<(f32, f32)> {
    let mut weight = 1.0;
    let mut scatter = |interface: RoughDielectric, wo: Vec3, u: Vec2, rng: &mut Rng| {
        let wi = interface.sample(wo, u, rng);
        let (value, pdf) = interface.evaluate(wo, wi);
        weight *= value / pdf;
        wi
    };
    let mut heading = Some(scatter(outside, Vec3::Z, u, rng)).filter(|wi| wi.z < 0.0)?;
    let (inside, mut length) = (outside.flipped(), 0.0);
    for crossing in 0..1000 {
        length += heading.z.abs().recip();
        heading = scatter(inside, (-heading).with_z(heading.z.abs()), rng.two(), rng);
        if heading.z <= 0.0 {
            return (crossing % 2 == 0 && (length * weight).is_finite()).then_some((length, weight));
        }
    }
    None
}

fn point(index: u32) -> Vec2 {
    Sobol::new(0, index).four(0).xy()
}
