//! The techniques against each other. Under a large light, path tracing alone finds every path. With the MIS weights
//! skewed toward light tracing or merging the image must stay the same, which it does only if each technique is
//! unbiased and each path's weights sum to 1.

use super::independent;
use crate::import;
use crate::integrator::adaptive::SampleAllocation;
use crate::integrator::context::Options;
use crate::integrator::emission::EmissionGuide;
use crate::integrator::reference::ReferenceIntegrator;
use crate::progress::Silent;
use crate::scene::{Pass, Scene};
use glam::Vec3;

/// Batches are added until the relative standard error is under this.
const PRECISION: f32 = 0.01;
const SPP: u32 = 16;
const RECT: &str =
    "{ type = 'rect', position = [0.4, 3, 0], direction = [0, -1, 0], up = [0, 0, 1], size = [2, 2], intensity = 5 }";
const GLASS: &str = "transmission = 1, thin = false";

/// A floor under `lights`, seen from `eye` metres up, with `objects` in the material `m`.
fn scene(material: &str, objects: &str, lights: &str, eye: f32) -> Scene {
    let fov = 2.0 * (0.7 / eye).atan().to_degrees();
    let text = format!(
        "format = 1
        camera = {{ position = [0.1, {eye}, 0], look_at = [0, 0, 0], up = [0, 0, 1], fov = {fov}, size = [16, 16] }}
        light = [{lights}]
        material = {{ floor = {{ color = 0.5 }}, m = {{ {material} }}, glow = {{ color = 0, emission = 5 }} }}
        object = [{{ shape = 'quad', material = 'floor', scale = 6 }}, {objects}]"
    );
    import::build(import::read_toml(&text, ".".as_ref()).unwrap(), None).unwrap()
}

fn slab(bottom: f32, top: f32) -> String {
    format!(
        "{{ shape = 'box', material = 'm', scale = [3, {}, 3], position = [0, {}, 0] }}",
        top - bottom,
        bottom.midpoint(top)
    )
}

/// The image's mean colour and the variance of that, with this many photons of each technique for each camera sample.
/// In the MIS weights, camera paths count for `preference` times their number.
fn mean(scene: &Scene, pass: Pass, photons: [f32; 2], preference: f32) -> (Vec3, Vec3) {
    let options = Options { pass, seed: 1, refraction: true, spectral: true, ambient_only: false };
    let mut integrator = ReferenceIntegrator::new(scene, options, SPP, &Silent).unwrap();
    for (guide, count) in integrator.learned.guides.iter_mut().zip(photons) {
        let prior = || EmissionGuide::new(integrator.domains.as_ref()?.prior(|_| true));
        *guide = guide.take().or_else(prior).filter(|_| count > 0.0);
    }
    integrator.learned.allocation = SampleAllocation::uniform(SPP, true, photons);
    integrator.context.camera_preference = preference;
    let batch_mean =
        |index| integrator.batch(independent(index), SPP, &Silent).unwrap().light.iter().sum::<Vec3>() / 256.0;
    // Path tracing alone is skewed, so a few batches understate its spread.
    let (mut means, at_once) = (Vec::new(), if photons == [0.0; 2] { 128 } else { 16 });
    loop {
        means.extend((means.len() as u64..).take(at_once).map(batch_mean));
        let (count, mean) = (means.len() as f32, means.iter().sum::<Vec3>() / means.len() as f32);
        let variance = means.iter().map(|one| (*one - mean).powf(2.0)).sum::<Vec3>() / (count * (count - 1.0));
        if variance.map(f32::sqrt).cmplt(mean * PRECISION).all() || means.len() >= 512 {
            return (mean, variance);
        }
    }
}

/// Compares path tracing alone with each mix of light tracing, merging and preference.
#[track_caller]
fn assert_agree(scene: &Scene, pass: Pass, mixes: &[([f32; 2], f32)]) {
    let (expected, variance) = mean(scene, pass, [0.0; 2], 1.0);
    for &(photons, preference) in mixes {
        let (found, other) = mean(scene, pass, photons, preference);
        let tolerance = (variance + other).map(f32::sqrt) * 4.0;
        assert!(tolerance.cmplt(expected * 0.06).all(), "{photons:?}: too noisy to judge: {expected} ± {tolerance}");
        assert!((expected - found).abs().cmplt(tolerance).all(), "{photons:?}: {found}, not {expected} ± {tolerance}");
    }
}

const LIGHT_TRACING: [([f32; 2], f32); 2] = [([2.0, 0.0], 1.0), ([4.0, 0.0], 0.01)];
const ALL: [([f32; 2], f32); 4] = [([2.0, 0.0], 1.0), ([0.0, 2.0], 40.0), ([2.0, 2.0], 1.0), ([1.0, 2.0], 0.01)];

#[test]
fn through_a_coarse_mesh_with_smooth_normals() {
    let mut scene = scene(
        GLASS,
        "{ shape = 'sphere', material = 'm', scale = [2.5, 1.2, 2.5], position = [0, 1.2, 0] }",
        RECT,
        0.5,
    )
    .description()
    .clone();
    scene.objects[1].shape = crate::scene::Shape::Mesh(crate::geometry::Mesh::sphere(3).into());
    assert_agree(&Scene::new(scene).unwrap(), Pass::Beauty, &LIGHT_TRACING);
}

#[test]
fn onto_a_receiver_with_leaning_normals() {
    let mut scene = scene(GLASS, &slab(0.9, 1.1), RECT, 0.5).description().clone();
    let leaning = crate::geometry::Mesh {
        normals: vec![Vec3::new(0.5, 1.0, 0.0).normalize(); 4],
        ..crate::geometry::Mesh::quad()
    };
    scene.objects[0].shape = crate::scene::Shape::Mesh(leaning.into());
    let scene = Scene::new(scene).unwrap();
    [Pass::Beauty, Pass::Shadow].into_iter().for_each(|pass| assert_agree(&scene, pass, &LIGHT_TRACING));
}

#[test]
fn under_water_from_within_and_from_above() {
    for eye in [0.3, 2.0] {
        assert_agree(&scene(&format!("{GLASS}, ior = 1.33"), &slab(0.0, 0.4), RECT, eye), Pass::Beauty, &ALL);
    }
}

#[test]
fn through_rough_glass_under_each_kind_of_light() {
    let sun = "{ type = 'sun', direction = [0.2, -1, 0.1], angle = 30, intensity = 3 }";
    let lamps = [-1, 0, 1]
        .map(|x| format!("{{ type = 'point', position = [{x}, 3, 0], radius = 0.5, intensity = 9 }}"))
        .join(", ");
    let glow = "{ shape = 'sphere', material = 'glow', scale = 1.5, position = [0, 3, 0] }";
    for (roughness, lights, more) in [(0.35, RECT, ""), (0.6, sun, ""), (0.2, &lamps, ""), (0.0, "", glow)] {
        let scene =
            scene(&format!("{GLASS}, roughness = {roughness}"), &format!("{}, {more}", slab(0.9, 1.1)), lights, 0.5);
        assert_agree(&scene, Pass::Beauty, &LIGHT_TRACING);
    }
}

#[test]
fn on_a_floor_seen_through_slightly_rough_water() {
    assert_agree(
        &scene(&format!("{GLASS}, ior = 1.33, roughness = 0.39"), &slab(0.0, 0.4), RECT, 2.0),
        Pass::Beauty,
        &ALL,
    );
}

#[test]
fn in_milk_that_scatters_by_colour() {
    let milk = format!("{GLASS}, ior = 1.33, scattering = [0.4, 0.8, 1.2]");
    assert_agree(&scene(&milk, &slab(0.2, 0.8), RECT, 4.0), Pass::Beauty, &ALL);
    assert_agree(&scene(&milk, &slab(0.2, 0.8), RECT, 0.15), Pass::Shadow, &ALL);
}

#[test]
fn in_fog_round_a_lamp() {
    let (fog, lamp) = (
        format!("{GLASS}, ior = 1, scattering = 0.8, anisotropy = 0.3"),
        "{ type = 'point', position = [0.9, 1, 0], radius = 0.2 }",
    );
    let scene = scene(&fog, &slab(-0.1, 2.5), lamp, 2.0);
    [Pass::Beauty, Pass::Shadow].into_iter().for_each(|pass| assert_agree(&scene, pass, &LIGHT_TRACING));
}
