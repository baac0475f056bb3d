//! Looks over a built scene for what would spoil a reference.

use super::parts::mesh_of;
use super::survey;
use crate::error::listed;
use crate::geometry::{Closure, Mesh, Ray};
use crate::light::LightSample;
use crate::scene::{Description, Receiver, Scene};
use glam::Vec2;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

/// Camera rays along each side of the grid that looks for a lit receiver.
const PROBES: u16 = 48;
/// With more lights than this, some are sure to reach something.
const MOST_LIGHTS: usize = 64;
/// Faces of a mesh whose vertex normals are looked at.
const FACES: usize = 256;

const OPEN: &str = "a solid is not closed, so light may enter it and never leave; close its holes, or make it thin";
const MIXED: &str = "some faces of a solid have flipped normals; recalculate them to point outwards";
const INSIDE_OUT: &str = "a solid has flipped normals, which all point inwards; it is taken as what its faces enclose";
const FADED: &str = "a solid has vertex alpha below 1, so it is taken as thin: it bends and absorbs nothing";
const OPPOSED: &str = "vertex normals are flipped against the winding of their faces; recalculate them";

/// Warnings of what would spoil a reference, beyond those of the scene's description.
pub fn inspect(scene: &Scene) -> Vec<String> {
    let mut warnings = mesh_faults(scene.description());
    warnings.extend(view_fault(scene).map(str::to_owned));
    warnings
}

fn mesh_faults(scene: &Description) -> Vec<String> {
    let (mut faults, mut seen) = (BTreeMap::<_, BTreeSet<_>>::new(), HashSet::new());
    for object in &scene.objects {
        let material = &scene.materials[object.material];
        let Some(mesh) = mesh_of(object).filter(|mesh| seen.insert((Arc::as_ptr(mesh), material.is_solid()))) else {
            continue;
        };
        let of_solid = material.is_solid().then(|| solid_fault(mesh)).flatten();
        if let Some(fault) = of_solid.or_else(|| normals_oppose_faces(mesh).then_some(OPPOSED)) {
            faults.entry(fault).or_default().insert(format!("{}` in `{}", object.name, material.name));
        }
    }
    faults.into_iter().map(|(fault, objects)| format!("{fault}: {}", listed(objects))).collect()
}

fn solid_fault(mesh: &Mesh) -> Option<&'static str> {
    if survey::has_vertex_alpha(&[mesh]) {
        return Some(FADED);
    }
    match mesh.closure() {
        Closure::Open => Some(OPEN),
        Closure::MixedWinding => Some(MIXED),
        Closure::Closed => (signed_volume(mesh) < 0.0).then_some(INSIDE_OUT),
    }
}

fn signed_volume(mesh: &Mesh) -> f64 {
    let apex = mesh.bounds().centre().as_dvec3();
    let cone = |triangle: usize| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| corner.as_dvec3() - apex);
        a.dot(b.cross(c)) / 6.0
    };
    (0..mesh.triangles.len()).map(cone).sum()
}

fn normals_oppose_faces(mesh: &Mesh) -> bool {
    let agreement = |triangle: usize| {
        let [a, b, c] = mesh.corners(triangle);
        Some(mesh.blend(&mesh.normals, triangle, Vec2::splat(1.0 / 3.0))?.dot((b - a).cross(c - a)))
    };
    let faces = (0..mesh.triangles.len()).step_by(mesh.triangles.len() / FACES + 1);
    // Foliage has its normals bent on purpose, so only a large majority counts.
    let count = faces.len();
    4 * faces.filter_map(agreement).filter(|&agreement| agreement < 0.0).count() > 3 * count
}

fn view_fault(scene: &Scene) -> Option<&'static str> {
    if scene.emitters().iter().all(|source| source.rgb.max_element() <= 0.0) {
        return Some("the scene has no light that shines, so its shadow pass is 1 everywhere; add a `[[light]]`");
    }
    let view = scene.sensor();
    let cell = Vec2::new(view.width as f32, view.height as f32) / f32::from(PROBES);
    let probes = (0..PROBES * PROBES).map(|index| Vec2::new(f32::from(index % PROBES), f32::from(index / PROBES)));
    let mut fault = "no receiver is in view, so the shadow pass is empty; aim the camera at something opaque";
    for receiver in probes.filter_map(|probe| scene.receiver(&view.ray((probe + 0.5) * cell))) {
        let mut shining = scene.emitters().iter().filter(|source| source.rgb.max_element() > 0.0);
        let reaches = |incident: LightSample| incident.weight > 0.0 && is_lit(scene, &receiver, &incident);
        if scene.emitters().len() > MOST_LIGHTS
            || shining.any(|source| source.sample_li(receiver.position, Vec2::splat(0.5)).is_some_and(reaches))
        {
            return None;
        }
        fault = "no light reaches anything in view; check where the lights are, and which way they shine";
    }
    Some(fault)
}

/// Whether the light is on the receiver's visible side, with nothing wholly opaque in the way.
fn is_lit(scene: &Scene, receiver: &Receiver, incident: &LightSample) -> bool {
    let Description { objects, materials, .. } = scene.description();
    let mut clear = incident.to_light.dot(receiver.shading_normal) > 0.0;
    if clear {
        let ray = Ray { origin: receiver.position, direction: incident.to_light };
        scene.for_each_hit(&ray, incident.distance, &mut |index, point, _| {
            let material = &materials[objects[index].material];
            let passes =
                material.has_glass() || material.diffuse_transmission.value > 0.0 || material.coverage(point) < 1.0;
            clear = passes || !objects[index].cast_shadows;
            clear
        });
    }
    clear
}
