//! Photons against a plain path tracer. Under a large light either can find every path, and they
//! share no estimator: so each checks the other's factors. Likewise the short cuts through hollow smoke.

use super::*;
use crate::camera::{Camera, Lens};
use crate::geometry::Mesh;
use crate::light::{Light, LightKind};
use crate::material::{FloatTexture, Material};
use crate::progress::Silent;
use crate::scene::{Description, Object, Shape};
use crate::spectrum::Color;
use glam::{DAffine3, DQuat, DVec3};
use std::sync::Arc;

const BATCHES: u64 = 16;

fn object(mesh: Mesh, material: usize, scale: [f64; 3], height: f64) -> Object {
    let transform = DAffine3::from_scale_rotation_translation(scale.into(), DQuat::IDENTITY, DVec3::Y * height);
    Object::new(Shape::Mesh(Arc::new(mesh)), material, transform)
}

/// A floor under a wide lamp, seen from `eye` metres up. Material 0 is matte, and 1 is `glass`.
fn scene(glass: Material, objects: Vec<Object>, eye: f64) -> Scene {
    let mut matte = Material::default();
    matte.color.color = Color::flat(0.5);
    let (position, up) = (DVec3::new(0.4, 3.0, 0.0), DVec3::Z);
    let kind = LightKind::Rect { position, direction: DVec3::NEG_Y, up, size: [3.0, 3.0] };
    let lens = Lens::Perspective { fov: 2.0 * (0.7 / eye).atan().to_degrees() };
    let camera =
        Camera { position: DVec3::new(0.1, eye, 0.0), look_at: DVec3::ZERO, up, lens, size: [24, 24], exposure: 0.0 };
    let description = Description {
        camera: Some(camera),
        lights: vec![Light { kind, color: Color::WHITE, intensity: 5.0 }],
        materials: vec![matte, glass],
        objects: objects.into_iter().chain([object(Mesh::quad(), 0, [6.0; 3], 0.0)]).collect(),
        ..Description::default()
    };
    Scene::new(description).unwrap()
}

fn glass() -> Material {
    Material { transmission: FloatTexture::constant(1.0), thin: false, ..Material::default() }
}

/// The picture's mean colour, and the variance of that.
fn mean(scene: &Scene, by_photons: bool) -> (Vec3, Vec3) {
    let mut stage = Stage::new(scene, Options { pass: Pass::Beauty, seed: 1, refraction: true, spectral: true });
    stage.has_photons = vec![by_photons];
    let tracer = ReferenceIntegrator::on(stage, 32);
    let means: Vec<Vec3> = (0..BATCHES)
        .map(|index| tracer.batch(index, 32, &Silent).unwrap().light.iter().sum::<Vec3>() / 576.0)
        .collect();
    let mean = means.iter().sum::<Vec3>() / BATCHES as f32;
    (mean, means.iter().map(|one| (*one - mean).powf(2.0)).sum::<Vec3>() / (BATCHES * (BATCHES - 1)) as f32)
}

#[track_caller]
fn assert_both_ends_agree(scene: &Scene) {
    assert_agree(mean(scene, false), mean(scene, true));
}

#[track_caller]
fn assert_agree((first, variance): (Vec3, Vec3), (second, other): (Vec3, Vec3)) {
    let tolerance = (variance + other).map(f32::sqrt) * 4.0;
    assert!(tolerance.cmplt(first * 0.05).all(), "too noisy to judge: {first} ± {tolerance}");
    assert!((first - second).abs().cmplt(tolerance).all(), "{first} and {second} differ by over {tolerance}");
}

#[test]
fn through_a_coarse_mesh_with_smooth_normals() {
    assert_both_ends_agree(&scene(glass(), vec![object(Mesh::sphere(3), 1, [2.5, 1.2, 2.5], 1.2)], 0.5));
}

#[test]
fn onto_a_receiver_with_leaning_normals() {
    let leaning = Mesh { normals: vec![Vec3::new(0.5, 1.0, 0.0).normalize(); 4], ..Mesh::quad() };
    assert_both_ends_agree(&scene(
        glass(),
        vec![object(leaning, 0, [3.0; 3], 0.01), object(Mesh::cube(), 1, [4.0, 0.2, 4.0], 1.0)],
        0.5,
    ));
}

#[test]
fn under_water_from_within_and_from_above() {
    for eye in [0.5, 2.0] {
        assert_both_ends_agree(&scene(
            Material { ior: 1.33, ..glass() },
            vec![object(Mesh::cube(), 1, [4.0, 0.8, 4.0], 0.4)],
            eye,
        ));
    }
}

#[test]
fn through_rough_glass() {
    let frosted = Material { roughness: FloatTexture::constant(0.35), ..glass() };
    assert_both_ends_agree(&scene(frosted, vec![object(Mesh::cube(), 1, [3.0, 0.2, 3.0], 1.0)], 0.5));
}

#[test]
fn in_milk_that_scatters_by_colour() {
    let milk = Material { ior: 1.33, scattering: Color::Rgb(Vec3::new(1.0, 2.0, 3.0)), ..glass() };
    assert_both_ends_agree(&scene(milk, vec![object(Mesh::cube(), 1, [3.0, 0.6, 3.0], 0.5)], 4.0));
}

/// A box of smoke, 2 m by 1 m by 2 m, that stands on the floor; and `others`.
fn smoke_and(others: &[Object]) -> Scene {
    let smoke = Material {
        ior: 1.0,
        scattering: Color::Rgb(Vec3::new(1.0, 2.0, 3.0)),
        attenuation_color: Color::flat(0.8),
        anisotropy: 0.5,
        ..glass()
    };
    scene(smoke, [&[object(Mesh::cube(), 1, [2.0, 1.0, 2.0], 0.5)], others].concat(), 2.0)
}

/// Its length and whether it is open, from the middle of that box.
fn room_toward(scene: &Scene, direction: Vec3) -> Option<(f32, bool)> {
    let ray = Ray { origin: (DVec3::Y / 2.0 - scene.origin()).as_vec3(), direction };
    let solids = scene.world().solids_at(ray.origin);
    let room = scene.world().hollow(&solids)?.room(&ray)?;
    Some(((room.length * 1000.0).round() / 1000.0, room.is_open))
}

#[test]
fn a_hollow_is_open_only_where_nothing_lies_ahead() {
    let (up, down) = (Vec3::new(0.6, 0.8, 0.0), Vec3::new(0.96, -0.28, 0.0));
    assert_eq!([up, down].map(|way| room_toward(&smoke_and(&[]), way)), [Some((0.625, true)), Some((1.042, false))]);
    let [roof, shelf] = [1.0, 0.9].map(|height| smoke_and(&[object(Mesh::quad(), 0, [1.0; 3], height)]));
    assert_eq!([roof, shelf].map(|scene| room_toward(&scene, up)), [Some((0.625, false)), None]);
}

#[test]
fn a_wide_layer_of_smoke_dims_light_to_its_very_top() {
    let smoke = Material { ior: 1.0, scattering: Color::flat(1.0), ..glass() };
    let sun = LightKind::Sun { direction: DVec3::new(0.96, -0.28, 0.0), angle: 0.0 };
    let scene = scene(smoke, vec![object(Mesh::cube(), 1, [2000.0, 1.0, 2000.0], 0.5)], 2.0).with_lights(vec![Light {
        kind: sun,
        color: Color::WHITE,
        intensity: 1.0,
    }]);
    assert!(room_toward(&scene, Vec3::Y).is_some());
    let through = straight_transmittance(&scene, 0, (DVec3::Y / 2.0 - scene.origin()).as_vec3(), 1);
    assert!((through.y - (-0.5f32 / 0.28).exp()).abs() < 1e-5, "{through}");
}

#[test]
fn a_speck_in_smoke_changes_the_estimator_and_not_the_picture() {
    let sun = LightKind::Sun { direction: DVec3::new(0.3, -1.0, 0.2), angle: 3.0 };
    let bulb = LightKind::Point { position: DVec3::new(2.0, 1.5, 0.0), radius: 0.0 };
    let (speck, awning) = (object(Mesh::quad(), 0, [1e-4; 3], 0.7), object(Mesh::quad(), 0, [0.8; 3], 2.5));
    for (kind, others) in [(sun, vec![]), (sun, vec![awning]), (bulb, vec![])] {
        let lit = |others: &[Object]| {
            smoke_and(others).with_lights(vec![Light { kind, color: Color::WHITE, intensity: 3.0 }])
        };
        let (hollow, filled) = (lit(&others), lit(&[&others[..], std::slice::from_ref(&speck)].concat()));
        assert!(room_toward(&hollow, Vec3::Y).is_some() && room_toward(&filled, Vec3::Y).is_none());
        assert_agree(mean(&hollow, false), mean(&filled, false));
    }
}
