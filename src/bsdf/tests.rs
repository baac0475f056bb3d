use super::*;
use crate::math::hash;
use crate::sampling::chi_square::assert_follows;
use crate::sampling::{Rng, Sobol, warp};
use crate::spectrum::SampledSpectrum;
use TransportMode::{Importance, Radiance};
use glam::{Vec2, Vec3, Vec4Swizzles};

const WHITE: SampledSpectrum = SampledSpectrum::ONE;
const COAT: EnergyLoss = EnergyLoss::Reflection { roughness: 0.5, reflectance: Vec2::new(0.04, 1.0) };

/// Makes a lobe for a direction `wo`, and for a relative index that is inverted if `flipped`.
type MakeLobe = Box<dyn Fn(Vec3, bool) -> Lobe>;

fn dielectric(roughness: f32, eta: f32) -> Lobe {
    let bxdf = Bxdf::RoughDielectric { interface: RoughDielectric::new(roughness, eta), reflected: 1.0 };
    Lobe { weight: WHITE, bxdf, class: LobeFlags::ALL }
}

fn lobes() -> Vec<MakeLobe> {
    let mut lobes: Vec<MakeLobe> = Vec::new();
    for g in [0.0, 0.6, -0.3] {
        lobes.push(Box::new(move |_, _| Lobe::phase(g)));
    }
    for transmits in [false, true] {
        lobes.push(Box::new(move |_, _| Lobe::lambertian(WHITE, transmits)));
        lobes.push(Box::new(move |wo, _| Lobe::compensation(WHITE, COAT, transmits, LobeFlags::ALL, wo)));
    }
    for roughness in [0.55, 1.0] {
        for fresnel in [Fresnel::Schlick { f90: 1.0 }, Fresnel::ThinTransmission(1.5)] {
            lobes.push(Box::new(move |wo, _| Lobe::reflection(WHITE, fresnel, Ggx::new(roughness), wo)));
        }
        for eta in [1.5, 1.0 / 1.5] {
            lobes.push(Box::new(move |_, flipped| dielectric(roughness, if flipped { 1.0 / eta } else { eta })));
        }
    }
    lobes
}

fn at_cosine(cosine: f32) -> Vec3 {
    Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine)
}

fn albedo(lobes: &[Lobe], wo: Vec3) -> f32 {
    let sample = |lobe: &Lobe, index| {
        lobe.bxdf.sample(lobe.weight, wo, (Sobol::new(3, index).four(0).xy(), &mut Rng::new(index.into())), Importance)
    };
    let samples = lobes.iter().flat_map(|lobe| (0..4096).filter_map(move |index| sample(lobe, index)));
    samples.map(|sample| sample.weight.lane(0)).sum::<f32>() / 4096.0
}

#[test]
fn each_lobe_samples_directions_by_its_pdf() {
    for (make, wo) in lobes().iter().flat_map(|make| [0.9, 0.4].map(|cosine| (make, at_cosine(cosine)))) {
        let Lobe { bxdf, weight, .. } = make(wo, false);
        assert_follows(
            &format!("{bxdf:?} from {wo}"),
            |u| {
                bxdf.sample(weight, wo, (u, &mut Rng::new(hash(u.to_array().map(|x| x.to_bits().into())))), Importance)
                    .map(|sample| sample.wi)
            },
            |wi| bxdf.evaluate(weight, wo, wi, Importance).map_or(0.0, |sample| sample.pdf),
        );
    }
}

#[test]
fn each_lobe_is_reciprocal_and_knows_its_reverse_pdf() {
    let mut rng = Rng::new(5);
    for make in lobes() {
        for _ in 0..200 {
            let (wo, wi) = (warp::cosine_hemisphere(rng.two()), warp::sphere(rng.two()));
            let evaluate = |lobe: Lobe, wo, wi: Vec3, mode| {
                let cosine = if matches!(lobe.bxdf, Bxdf::HenyeyGreenstein { .. }) { 1.0 } else { wi.z.abs() };
                let sample = lobe.bxdf.evaluate(lobe.weight, wo, wi, mode);
                sample.map_or((0.0, 0.0), |sample| (sample.weight.lane(0) * sample.pdf / cosine, sample.pdf))
            };
            let (lobe, side) = (make(wo, false), wi.z.signum());
            let (forward, _) = evaluate(lobe, wo, wi, Radiance);
            let (adjoint, reverse_pdf) = evaluate(make(wi * side, side < 0.0), wi * side, wo * side, Importance);
            assert!((forward - adjoint).abs() <= 1e-4 + 2e-3 * forward, "{lobe:?}: {forward} and {adjoint}");
            assert!(forward == 0.0 || (lobe.bxdf.reverse_pdf(wo, wi) / reverse_pdf - 1.0).abs() < 2e-3, "{lobe:?}");
        }
    }
}

#[test]
fn white_coats_metals_and_dielectrics_conserve_energy() {
    for (wo, roughness) in [1.0, 0.6, 0.2].into_iter().flat_map(|z| [0.1, 0.3, 0.8, 1.0].map(|r| (at_cosine(z), r))) {
        let ggx = Ggx::new(roughness);
        for f0 in [0.04, 1.0] {
            let loss = EnergyLoss::Reflection { roughness, reflectance: Vec2::new(f0, 1.0) };
            let gloss = Lobe::reflection(WHITE * f0, Fresnel::Schlick { f90: 1.0 }, ggx, wo);
            let total = albedo(&[gloss, Lobe::compensation(WHITE, loss, false, LobeFlags::ALL, wo)], wo);
            assert!((total - 1.0).abs() < 0.003, "F0 {f0}, roughness {roughness}, {wo}: {total}");
        }
        for eta in [1.33, 1.5, 2.4].into_iter().flat_map(|eta| [eta, 1.0 / eta]) {
            // By quadrature of its values, since its samples conserve energy by construction.
            let (interface, steps) = (RoughDielectric::new(roughness.max(0.5), eta), 400);
            let grid = (0..steps * steps)
                .map(|index| (Vec2::new((index % steps) as f32, (index / steps) as f32) + 0.5) / steps as f32);
            let values = grid.map(warp::octahedral).map(|(wi, pdf)| f64::from(interface.evaluate(wo, wi).0 / pdf));
            let total = values.sum::<f64>() / f64::from(steps * steps);
            assert!((total - 1.0).abs() < 0.005, "η {eta}, roughness {roughness}, {wo}: {total}");
        }
    }
}

#[test]
fn fresnel_has_its_textbook_values() {
    let brewster = 1.5f32.atan().cos();
    // At Brewster's angle only one polarisation is reflected: ((n² − 1)/(n² + 1))² of it.
    for (cosine, eta, expected) in
        [(1.0, 1.5, 0.04), (brewster, 1.5, (1.25f32 / 3.25).powi(2) / 2.0), (0.7, 1.0 / 1.5, 1.0)]
    {
        assert!((fresnel::dielectric(cosine, eta) - expected).abs() < 1e-6);
        assert!((fresnel::dispersive(cosine, SampledSpectrum::splat(eta)).lane(3) - expected).abs() < 1e-6);
    }
}
