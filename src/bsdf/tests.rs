use super::*;
use crate::sampling::chi_square::assert_follows;
use crate::sampling::{Random, Sobol, warp};
use crate::spectrum::Spectrum;
use glam::{Vec2, Vec3, Vec4Swizzles};

const COAT: Coat = Coat { reflectance: Vec2::new(0.04, 1.0), roughness: 0.5 };

fn kinds() -> Vec<Kind> {
    let mut kinds = vec![Kind::Phase(0.0), Kind::Phase(0.6), Kind::Phase(-0.3)];
    kinds.extend(
        [(None, false), (Some(COAT), false), (Some(COAT), true)].map(|(coat, through)| Kind::Diffuse { coat, through }),
    );
    for ggx in [0.55, 1.0].map(Ggx::new) {
        let reflectances = [Reflectance::Schlick { grazing: 1.0 }, Reflectance::Face(1.5), Reflectance::PanePass(1.5)];
        kinds.extend(reflectances.map(|reflectance| Kind::RoughMirror { ggx, reflectance }));
        kinds.extend([1.5, 1.0 / 1.5].map(|eta| Kind::RoughRefract { ggx, eta }));
    }
    kinds
}

fn white(kind: Kind) -> Lobe {
    Lobe { kind, weight: Spectrum::ONE }
}

fn at_cosine(cosine: f32) -> Vec3 {
    Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine)
}

fn albedo(lobe: &Lobe, back: Vec3) -> f32 {
    let samples =
        (0..4096).filter_map(|index| lobe.sample(back, Sobol::new(3, index).four(0).xy(), Transport::FromLight));
    samples.map(|scatter| scatter.weight.lane(0)).sum::<f32>() / 4096.0
}

#[test]
fn each_lobe_draws_directions_as_its_pdf_says() {
    for (lobe, back) in
        kinds().into_iter().map(white).flat_map(|lobe| [0.9, 0.4].map(|cosine| (lobe, at_cosine(cosine))))
    {
        assert_follows(
            &format!("{:?} from {back}", lobe.kind),
            |random| lobe.sample(back, random, Transport::FromLight).map(|scatter| scatter.onward),
            |onward| lobe.evaluate(back, onward, Transport::FromLight).map_or(0.0, |scatter| scatter.pdf),
        );
    }
}

#[test]
fn each_lobe_is_the_same_from_the_camera_as_from_the_light() {
    let mut random = Random::new(5);
    for kind in kinds() {
        let value = |kind, back, onward: Vec3, transport| {
            let cosine = if matches!(kind, Kind::Phase(_)) { 1.0 } else { onward.z.abs() };
            white(kind)
                .evaluate(back, onward, transport)
                .map_or(0.0, |scatter| scatter.weight.lane(0) * scatter.pdf / cosine)
        };
        let reverse =
            if let Kind::RoughRefract { ggx, eta } = kind { Kind::RoughRefract { ggx, eta: 1.0 / eta } } else { kind };
        for _ in 0..200 {
            let (back, onward) = (warp::cosine_hemisphere(random.two()), warp::sphere(random.two()));
            let side = onward.z.signum();
            let there = value(kind, back, onward, Transport::FromCamera);
            let home = value(reverse, onward * side, back * side, Transport::FromLight);
            assert!((there - home).abs() <= 1e-4 + 2e-3 * there, "{kind:?}: {there} and {home}");
        }
    }
}

#[test]
fn no_lobe_makes_energy_and_a_white_coated_surface_loses_none() {
    for back in [1.0, 0.6, 0.2].map(at_cosine) {
        assert!(kinds().into_iter().all(|kind| albedo(&white(kind), back) < 1.002));
        for roughness in [0.0, 0.3, 0.8] {
            let ggx = Ggx::new(roughness);
            let gloss = Lobe::mirror(Spectrum::flat(0.04), Reflectance::Schlick { grazing: 1.0 }, ggx, back);
            let base = white(Kind::Diffuse { coat: Some(Coat { roughness, ..COAT }), through: false });
            assert!((albedo(&gloss, back) + albedo(&base, back) - 1.0).abs() < 0.003);
        }
        let ggx = Ggx::new(0.1);
        let glass =
            [Kind::RoughMirror { ggx, reflectance: Reflectance::Face(1.5) }, Kind::RoughRefract { ggx, eta: 1.5 }];
        assert!((glass.map(|kind| albedo(&white(kind), back)).iter().sum::<f32>() - 1.0).abs() < 0.003);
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
        assert!((fresnel::dispersive(cosine, Spectrum::flat(eta)).lane(3) - expected).abs() < 1e-6);
    }
}
