use super::*;
use crate::geometry::Ray;
use crate::sampling::{Rng, warp};
use crate::spectrum::Color;
use glam::{DVec3, Vec3};

fn point(rng: &mut Rng) -> Vec3 {
    (rng.four().truncate() - 0.5) * 10.0
}

fn emitters(count: usize, rng: &mut Rng) -> Vec<Emitter> {
    let emitter = |index: usize| {
        let (position, direction) = (point(rng).as_dvec3(), warp::sphere(rng.two()).as_dvec3());
        let radius = f64::from(rng.one()) * (index % 2) as f64;
        let kind = match index % 7 {
            0 => LightKind::Sun { direction, angle: 20.0 * radius },
            1 | 2 => LightKind::Point { position, radius },
            3..=5 => LightKind::Spot { position, radius, direction, inner_angle: 5.0, outer_angle: 25.0 },
            _ => LightKind::Rect { position, direction, up: direction.any_orthogonal_vector(), size: [1.0, 0.3] },
        };
        let range = (index % 7 < 6 && index % 3 == 1).then(|| 8.0 * f64::from(rng.one()));
        Emitter::new(&Light { range, ..Light::new(kind, Color::WHITE, 0.1 + rng.one()) }, DVec3::ZERO)
    };
    (0..count).map(emitter).collect()
}

#[test]
fn the_sampler_can_choose_every_light_that_shines_and_knows_its_pmf() {
    let mut rng = Rng::new(1);
    for count in [1, 3, 5, 30, 200].repeat(8) {
        let emitters = emitters(count, &mut rng);
        let sampler = LightSampler::new(&emitters);
        let at = ShadingPoint { position: point(&mut rng), normal: warp::sphere(rng.two()), uses_emission_cones: true };
        let mut drawn = vec![0.0; count];
        for light in (0..4096).flat_map(|step| sampler.sample(&at, (step as f32 + 0.5) / 4096.0, 2)) {
            assert!((sampler.pmf(&at, light.emitter, 2) / light.pmf - 1.0).abs() < 1e-4);
            drawn[light.emitter] += 1.0 / 4096.0;
        }
        for (index, emitter) in emitters.iter().enumerate() {
            let mut samples = (0..64).filter_map(|_| emitter.sample_li(at.position, rng.two()));
            let pmf = sampler.pmf(&at, index, 2);
            assert!(pmf > 0.0 || !samples.any(|sample| sample.to_light.dot(at.normal) > 0.0), "{emitter:?}");
            assert!((drawn[index] - pmf).abs() < 1e-3);
        }
    }
}

#[test]
fn the_sampler_finds_every_light_that_a_ray_hits() {
    let mut rng = Rng::new(2);
    let emitters = emitters(200, &mut rng);
    let (sampler, mut hits) = (LightSampler::new(&emitters), 0);
    for _ in 0..500 {
        let (ray, mut found) = (Ray { origin: point(&mut rng), direction: warp::sphere(rng.two()) }, Vec::new());
        sampler.intersect(&ray, |emitter| found.push(emitter));
        for hit in (0..emitters.len()).filter(|&index| emitters[index].intersect(&ray).is_some()) {
            assert!(found.contains(&hit));
            hits += 1;
        }
    }
    assert!(hits > 50);
}
