//! Tests whether a model's opaque parts occlude the sun from its glass.

use crate::scene::{Description, Object};
use glam::{DMat3, DVec3};

/// The number of points on the glass that send a shadow ray.
const PROBES: usize = 16;
/// No BVH exists yet, so each probe tests every triangle. Larger models are not tested.
const MOST_TRIANGLES: usize = 200_000;

/// Whether the sun direction `usual` lights few of the probes, and `other` most of them.
pub fn shades_glass(scene: &Description, usual: DVec3, other: DVec3) -> bool {
    let material = |object: &Object| &scene.materials[object.material];
    let count: usize = scene.objects.iter().filter_map(Object::mesh).map(|mesh| mesh.triangles.len()).sum();
    if count > MOST_TRIANGLES || !scene.objects.iter().any(|object| material(object).has_glass()) {
        return false;
    }
    let glass: Vec<_> =
        scene.objects.iter().filter(|object| material(object).has_glass()).flat_map(triangles).collect();
    let blocks =
        |object: &&Object| object.cast_shadows && !material(object).has_glass() && !material(object).has_alpha();
    let occluders: Vec<_> = scene.objects.iter().filter(blocks).flat_map(triangles).collect();
    let probes =
        (0..PROBES).filter_map(|probe| glass.get(probe * glass.len() / PROBES)).map(|[a, b, c]| (a + b + c) / 3.0);
    let lights_more_than = |least: usize, sunlight: DVec3| {
        let mut lit = probes.clone().filter(|&probe| !occluders.iter().any(|&wall| shades(wall, probe, sunlight)));
        lit.nth(least).is_some()
    };
    !lights_more_than(PROBES / 4, usual) && lights_more_than(PROBES / 2, other)
}

/// In world space.
fn triangles(object: &Object) -> impl Iterator<Item = [DVec3; 3]> {
    let own = object.mesh().into_iter().flat_map(|mesh| (0..mesh.triangles.len()).map(|index| mesh.corners(index)));
    own.map(|corners| corners.map(|corner| object.transform.transform_point3(corner.as_dvec3())))
}

fn shades([a, b, c]: [DVec3; 3], point: DVec3, sunlight: DVec3) -> bool {
    // The point is a + u (b − a) + v (c − a) + t × sunlight.
    let solved = DMat3::from_cols(b - a, c - a, sunlight).try_inverse().map(|inverse| inverse * (point - a));
    solved.is_some_and(|uvt| uvt.min_element() >= 0.0 && uvt.x + uvt.y <= 1.0)
}
