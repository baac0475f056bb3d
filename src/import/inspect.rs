//! Checks a built scene for mistakes that would make its reference wrong or empty.

use crate::error::listed;
use crate::geometry::{Closure, Mesh, Ray};
use crate::light::{Emitter, LightSample};
use crate::scene::{Description, Receiver, Scene};
use glam::Vec2;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

/// Camera rays along each side of the grid that looks for a lit receiver.
const PROBES: u16 = 48;
/// With more lights than this, the search for a lit receiver is skipped.
const MOST_LIGHTS: usize = 64;
/// The number of faces whose vertex normals are sampled.
const FACES: usize = 256;

const OPEN: &str = "a solid is not closed, so light may enter it and never leave; close its holes, or make it thin";
const MIXED: &str = "some faces of a solid have flipped normals; recalculate them to point outwards";
const INSIDE_OUT: &str = "a solid has flipped normals, which all point inwards; it is taken as what its faces enclose";
const FADED: &str = "a solid has vertex alpha below 1, so it is taken as thin: it bends and absorbs nothing";
const OPPOSED: &str = "vertex normals are flipped against the winding of their faces; recalculate them";

/// Whether a light reaches any receiver in view.
pub fn sees_light(scene: &Scene) -> bool {
    visibility_warning(scene).is_none()
}

/// Whether one would, if nothing cast a shadow.
pub fn faces_light(scene: &Scene) -> bool {
    probe_view(scene, false).is_none()
}

/// Whether any of the first `count` objects is in view, or casts a shadow into it.
pub fn shows_objects(scene: &Scene, count: usize) -> bool {
    let meets = |ray: &Ray, distance: f32| {
        let mut found = false;
        scene.for_each_hit(ray, distance, &mut |object, _, _| {
            found |= object < count;
            !found
        });
        found
    };
    let is_shaded = |Receiver { position: origin, .. }| {
        let mut samples =
            scene.emitters().iter().take(MOST_LIGHTS).filter_map(|it| it.sample_li(origin, Vec2::splat(0.5)));
        samples.any(|sample| meets(&Ray { origin, direction: sample.to_light }, sample.distance))
    };
    probes(scene).any(|ray| meets(&ray, f32::INFINITY) || scene.receiver(&ray).is_some_and(is_shaded))
}

fn probes(scene: &Scene) -> impl Iterator<Item = Ray> {
    let sensor = scene.sensor();
    let cell = Vec2::new(sensor.width as f32, sensor.height as f32) / f32::from(PROBES);
    let place = |index: u16| Vec2::new(f32::from(index % PROBES), f32::from(index / PROBES)) + 0.5;
    (0..PROBES * PROBES).map(move |index| sensor.ray(place(index) * cell))
}

pub fn mesh_warnings(scene: &Description) -> Vec<String> {
    let (mut warnings, mut seen) = (BTreeMap::<_, BTreeSet<_>>::new(), HashSet::new());
    for object in &scene.objects {
        let material = &scene.materials[object.material];
        let Some(mesh) = object.mesh().filter(|mesh| seen.insert((Arc::as_ptr(mesh), material.is_solid()))) else {
            continue;
        };
        let of_solid = material.is_solid().then(|| solid_warning(mesh)).flatten();
        if let Some(warning) = of_solid.or_else(|| normals_oppose_faces(mesh).then_some(OPPOSED)) {
            warnings.entry(warning).or_default().insert(format!("{}` in `{}", object.name, material.name));
        }
    }
    warnings.into_iter().map(|(warning, objects)| format!("{warning}: {}", listed(objects))).collect()
}

fn solid_warning(mesh: &Mesh) -> Option<&'static str> {
    if mesh.has_vertex_alpha() {
        return Some(FADED);
    }
    match mesh.closure() {
        Closure::Open => Some(OPEN),
        Closure::MixedWinding => Some(MIXED),
        Closure::Closed => (mesh.signed_volume() < -mesh.least_volume()).then_some(INSIDE_OUT),
    }
}

fn normals_oppose_faces(mesh: &Mesh) -> bool {
    let agreement = |triangle: usize| {
        let [a, b, c] = mesh.corners(triangle);
        Some(mesh.interpolate(&mesh.normals, triangle, Vec2::splat(1.0 / 3.0))?.dot((b - a).cross(c - a)))
    };
    let faces = (0..mesh.triangles.len()).step_by(mesh.triangles.len() / FACES + 1);
    // Foliage has its normals bent on purpose, so only a large majority counts.
    let count = faces.len();
    4 * faces.filter_map(agreement).filter(|&agreement| agreement < 0.0).count() > 3 * count
}

pub fn visibility_warning(scene: &Scene) -> Option<&'static str> {
    probe_view(scene, true)
}

fn probe_view(scene: &Scene, is_shadowed: bool) -> Option<&'static str> {
    if scene.emitters().iter().all(|emitter| emitter.rgb.max_element() <= 0.0) {
        return Some(match scene.lights() {
            [] => "the scene has no light that shines, so its shadow pass is 1 everywhere; add a `[[light]]`",
            _ => "the scene has no light that shines, so its shadow pass is 1 everywhere; raise an `intensity`",
        });
    }
    let mut warning = "no receiver is in view, so the shadow pass is empty; aim the camera at something opaque";
    for receiver in probes(scene).filter_map(|ray| scene.receiver(&ray)) {
        let mut shining = scene.emitters().iter().filter(|emitter| emitter.rgb.max_element() > 0.0);
        let reaches = |emitter: &Emitter| {
            let sample = emitter.sample_li(receiver.position, Vec2::splat(0.5));
            let facing = sample.filter(|sample| sample.to_light.dot(receiver.shading_normal) > 0.0);
            facing.is_some_and(|sample| !(is_shadowed && emitter.casts_shadows) || is_lit(scene, &receiver, &sample))
        };
        if scene.emitters().len() > MOST_LIGHTS || shining.any(reaches) {
            return None;
        }
        warning = "no light reaches anything in view; check where the lights are, and which way they shine";
    }
    Some(warning)
}

/// Whether no fully opaque surface occludes the light.
fn is_lit(scene: &Scene, receiver: &Receiver, sample: &LightSample) -> bool {
    let (Description { objects, materials, .. }, mut clear) = (scene.description(), true);
    let ray = Ray { origin: receiver.position, direction: sample.to_light };
    scene.for_each_hit(&ray, sample.distance, &mut |index, point, _| {
        let material = &materials[objects[index].material];
        let passes =
            material.has_glass() || material.diffuse_transmission.value > 0.0 || material.coverage(point) < 1.0;
        clear = passes || !objects[index].cast_shadows;
        clear
    });
    clear
}
