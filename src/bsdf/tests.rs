use super::*;
use crate::sampling::chi_square::assert_follows;
use crate::sampling::{Rng, Sobol, warp};
use crate::spectrum::SampledSpectrum;
use glam::{Vec2, Vec3, Vec4Swizzles};

const COAT: Coat = Coat { reflectance: Vec2::new(0.04, 1.0), roughness: 0.5 };

fn kinds() -> Vec<Bxdf> {
    let mut kinds = vec![Bxdf::Phase(0.0), Bxdf::Phase(0.6), Bxdf::Phase(-0.3)];
    kinds.extend(
        [(None, false), (Some(COAT), false), (Some(COAT), true)].map(|(coat, through)| Bxdf::Diffuse { coat, through }),
    );
    for ggx in [0.55, 1.0].map(Ggx::new) {
        let reflectances = [Reflectance::Schlick { grazing: 1.0 }, Reflectance::Face(1.5), Reflectance::PanePass(1.5)];
        kinds.extend(reflectances.map(|reflectance| Bxdf::RoughMirror { ggx, reflectance }));
        kinds.extend([1.5, 1.0 / 1.5].map(|eta| Bxdf::RoughRefract { ggx, eta }));
    }
    kinds
}

fn white(kind: Bxdf) -> Lobe {
    Lobe { kind, weight: SampledSpectrum::ONE }
}

fn at_cosine(cosine: f32) -> Vec3 {
    Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine)
}

fn albedo(lobe: &Lobe, wo: Vec3) -> f32 {
    let samples =
        (0..4096).filter_map(|index| lobe.sample(wo, Sobol::new(3, index).four(0).xy(), TransportMode::Importance));
    samples.map(|scatter| scatter.weight.lane(0)).sum::<f32>() / 4096.0
}

#[test]
fn each_lobe_draws_directions_as_its_pdf_says() {
    for (lobe, wo) in kinds().into_iter().map(white).flat_map(|lobe| [0.9, 0.4].map(|cosine| (lobe, at_cosine(cosine))))
    {
        assert_follows(
            &format!("{:?} from {wo}", lobe.kind),
            |random| lobe.sample(wo, random, TransportMode::Importance).map(|scatter| scatter.wi),
            |wi| lobe.evaluate(wo, wi, TransportMode::Importance).map_or(0.0, |scatter| scatter.pdf),
        );
    }
}

#[test]
fn each_lobe_is_the_same_from_the_camera_as_from_the_light() {
    let mut random = Rng::new(5);
    for kind in kinds() {
        let value = |kind, wo, wi: Vec3, transport| {
            let cosine = if matches!(kind, Bxdf::Phase(_)) { 1.0 } else { wi.z.abs() };
            white(kind).evaluate(wo, wi, transport).map_or(0.0, |scatter| scatter.weight.lane(0) * scatter.pdf / cosine)
        };
        let reverse =
            if let Bxdf::RoughRefract { ggx, eta } = kind { Bxdf::RoughRefract { ggx, eta: 1.0 / eta } } else { kind };
        for _ in 0..200 {
            let (wo, wi) = (warp::cosine_hemisphere(random.two()), warp::sphere(random.two()));
            let side = wi.z.signum();
            let there = value(kind, wo, wi, TransportMode::Radiance);
            let home = value(reverse, wi * side, wo * side, TransportMode::Importance);
            assert!((there - home).abs() <= 1e-4 + 2e-3 * there, "{kind:?}: {there} and {home}");
        }
    }
}

#[test]
fn no_lobe_makes_energy_and_a_white_coated_surface_loses_none() {
    for wo in [1.0, 0.6, 0.2].map(at_cosine) {
        assert!(kinds().into_iter().all(|kind| albedo(&white(kind), wo) < 1.002));
        for roughness in [0.0, 0.3, 0.8] {
            let ggx = Ggx::new(roughness);
            let gloss = Lobe::mirror(SampledSpectrum::splat(0.04), Reflectance::Schlick { grazing: 1.0 }, ggx, wo);
            let base = white(Bxdf::Diffuse { coat: Some(Coat { roughness, ..COAT }), through: false });
            assert!((albedo(&gloss, wo) + albedo(&base, wo) - 1.0).abs() < 0.003);
        }
        let ggx = Ggx::new(0.1);
        let glass =
            [Bxdf::RoughMirror { ggx, reflectance: Reflectance::Face(1.5) }, Bxdf::RoughRefract { ggx, eta: 1.5 }];
        assert!((glass.map(|kind| albedo(&white(kind), wo)).iter().sum::<f32>() - 1.0).abs() < 0.003);
    }
}

#[test]
fn fresnel_has_its_textbook_values() {
    let brewster = 1.5f32.atan().cos();
    // At Brewster's angle only one polarisation is mirrored: ((n² − 1)/(n² + 1))² of it.
    for (cosine, eta, expected) in
        [(1.0, 1.5, 0.04), (brewster, 1.5, (1.25f32 / 3.25).powi(2) / 2.0), (0.7, 1.0 / 1.5, 1.0)]
    {
        assert!((fresnel::dielectric(cosine, eta) - expected).abs() < 1e-6);
        assert!((fresnel::dispersive(cosine, SampledSpectrum::splat(eta)).lane(3) - expected).abs() < 1e-6);
    }
}
