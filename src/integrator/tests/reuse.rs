//! Path reuse against plain path tracing, pixel by pixel. One tile sees the whole scene, so its pixels differ as
//! much as they can.

use super::independent;
use crate::images::{Exr, Image};
use crate::import;
use crate::integrator::adaptive::SampleAllocation;
use crate::integrator::context::Options;
use crate::integrator::reference::ReferenceIntegrator;
use crate::progress::Silent;
use crate::scene::{Pass, Scene};
use glam::Vec3;

const SPP: u32 = 16;
const BATCHES: u64 = 512;
const SUN: &str = "light = [{ type = 'sun', direction = [-0.5, -1, -0.3], angle = 20, intensity = 3 }]";
const SMOKE: &str = "transmission = 1, thin = false, ior = 1, attenuation_color = [0.9, 0.7, 0.4], anisotropy = 0.6";

/// A corner with a ball in it, all in the material `walls`, and a box of the material `m` with this `placing`.
fn corner(lights: &str, walls: &str, (material, placing): (&str, &str)) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    let texels = (0..32).map(|texel| if texel % 11 == 3 { Vec3::new(9.0, 6.0, 3.0) } else { Vec3::splat(0.2) });
    Exr::new(&Image::opaque(8, 4, texels.collect())).write(&folder.path().join("sky.exr")).unwrap();
    let text = format!(
        "format = 1
        camera = {{ position = [1.5, 1.2, 1.8], look_at = [-0.5, 0.4, -0.5], fov = 50, size = [8, 8] }}
        {lights}
        material = {{ walls = {{ {walls} }}, m = {{ {material} }} }}
        object = [
            {{ shape = 'quad', material = 'walls', scale = 5 }},
            {{ shape = 'quad', material = 'walls', scale = 4, rotate = [90, 0, 0], position = [0, 0, -1] }},
            {{ shape = 'quad', material = 'walls', scale = 4, rotate = [0, 0, 90], position = [-1, 0, 0] }},
            {{ shape = 'sphere', material = 'walls', scale = 0.7, position = [-0.3, 0.4, 0.3] }},
            {{ shape = 'box', material = 'm', {placing} }},
        ]"
    );
    import::build(import::read_toml(&text, folder.path()).unwrap(), None).unwrap()
}

/// The mean and the variance of that, for each pixel and last for their mean.
fn estimates(scene: &Scene, reuses_paths: bool, photons: f32) -> Vec<(Vec3, Vec3)> {
    let options = Options {
        pass: Pass::Beauty,
        seed: reuses_paths.into(),
        refraction: true,
        spectral: true,
        ambient_only: false,
    };
    let mut integrator = ReferenceIntegrator::without_pilot(scene, options);
    let allocation = SampleAllocation::uniform(SPP, true, [photons, 0.0]);
    integrator.learned.allocation = if reuses_paths { allocation.with_reuse() } else { allocation };
    integrator.learned.guides[0].take_if(|_| photons == 0.0);
    integrator.learned.guides[1] = None;
    let batches = crate::parallel::map(0..BATCHES, |number| {
        let mut light = integrator.batch(independent(number), SPP, &Silent).unwrap().light;
        light.push(light.iter().sum::<Vec3>() / 64.0);
        light
    });
    let moments = |pixel: usize| {
        let (count, values) = (BATCHES as f32, || batches.iter().map(|batch| batch[pixel]));
        let mean = values().sum::<Vec3>() / count;
        (mean, values().map(|value| (value - mean).powf(2.0)).sum::<Vec3>() / (count * (count - 1.0)))
    };
    (0..=64).map(moments).collect()
}

#[track_caller]
fn assert_unbiased(scene: &Scene, photons: f32) {
    let [plain, reused] = [false, true].map(|reuses_paths| estimates(scene, reuses_paths, photons));
    let error = |pixel: usize| (plain[pixel].1 + reused[pixel].1).map(f32::sqrt);
    assert!(error(64).cmplt(plain[64].0 * 0.004).all(), "too noisy to judge: {} ± {}", plain[64].0, error(64));
    for pixel in 0..=64 {
        let (expected, found, tolerance) = (plain[pixel].0, reused[pixel].0, error(pixel) * 4.5);
        assert!(
            (expected - found).abs().cmple(tolerance).all(),
            "pixel {pixel}: {found}, not {expected} ± {tolerance}"
        );
    }
}

const SHELF: &str = "scale = [1.6, 0.1, 1.4], position = [0, 1, -0.2]";
const BLOCK: &str = "scale = [1.2, 1.4, 1.2], position = [0.1, 0.6, -0.2]";

#[test]
fn between_glossy_walls_and_through_tinted_panes() {
    let walls = "color = [0.8, 0.5, 0.3], specular = 1, ior = 3, roughness = 0.45, metallic = 0.2";
    assert_unbiased(
        &corner(SUN, walls, ("transmission = 0.8, ior = 1, color = [0.9, 0.3, 0.1], alpha = 0.9", SHELF)),
        0.0,
    );
}

#[test]
fn under_a_sky_map_and_among_leaves() {
    let leaves = ("color = [0.3, 0.8, 0.2], alpha = 0.5, diffuse_transmission = 0.4", SHELF);
    assert_unbiased(&corner("sky = { map = 'sky.exr' }", "color = 0.7", leaves), 0.0);
}

#[test]
fn in_and_through_smoke_that_scatters_by_colour() {
    let (lights, smoke) =
        (format!("{SUN}\nsky = {{ intensity = 0.3 }}"), format!("{SMOKE}, scattering = [0.7, 1.5, 3]"));
    [0.0, 1.0]
        .into_iter()
        .for_each(|photons| assert_unbiased(&corner(&lights, "color = 0.7", (&smoke, BLOCK)), photons));
}

#[test]
fn beside_heterogeneous_smoke_and_a_lamp_in_fog() {
    let uneven = format!("{SMOKE}, scattering = 6, density = {{ noise = 3 }}");
    assert_unbiased(&corner(SUN, "color = 0.7", (&uneven, BLOCK)), 0.0);
    let lamp = "light = [{ type = 'point', position = [0.2, 1.1, -0.4], radius = 0.15 }]";
    assert_unbiased(&corner(lamp, "color = 0.7", (&format!("{SMOKE}, scattering = 1"), BLOCK)), 0.0);
}

#[test]
fn with_a_caustic_that_photons_share() {
    let sun = SUN.replace("angle = 20", "angle = 40");
    assert_unbiased(&corner(&sun, "color = 0.7", ("transmission = 1, thin = false", SHELF)), 1.0);
}
