//! Sample points for estimating a material's mean properties.

use crate::geometry::{Attributes, Mesh};
use crate::material::Material;
use crate::scene::Description;
use glam::{DVec2, Vec2, Vec4};
use std::collections::HashSet;
use std::sync::Arc;

const SAMPLES: usize = 4096;

/// The distinct meshes that each material is on.
pub fn meshes_by_material(scene: &Description) -> Vec<Vec<&Mesh>> {
    let (mut meshes, mut seen) = (vec![Vec::new(); scene.materials.len()], HashSet::new());
    for object in &scene.objects {
        let mesh = object.mesh().filter(|mesh| seen.insert((object.material, Arc::as_ptr(mesh))));
        meshes[object.material].extend(mesh.map(|mesh| &**mesh));
    }
    meshes
}

pub fn has_vertex_alpha(meshes: &[&Mesh]) -> bool {
    meshes.iter().any(|mesh| mesh.has_vertex_alpha())
}

/// Points distributed by area over `meshes`, or over the texture if there are none. A uniform material needs one.
pub fn sample_points(material: &Material, meshes: &[&Mesh]) -> Vec<Attributes> {
    let factors = [&material.alpha, &material.transmission, &material.metallic];
    let textured = material.color.map.is_some() || factors.iter().any(|factor| factor.map.is_some());
    if !textured && meshes.iter().all(|mesh| mesh.colors.is_empty()) {
        return vec![Attributes::default()];
    }
    let triangles = || meshes.iter().flat_map(|&mesh| (0..mesh.triangles.len()).map(move |triangle| (mesh, triangle)));
    let total: f64 = triangles().map(|(mesh, triangle)| area(mesh, triangle)).sum();
    if total == 0.0 {
        return (0..SAMPLES).map(|index| Attributes { uvs: [r2_point(index); 2], color: Vec4::ONE }).collect();
    }
    let (mut points, mut passed) = (Vec::with_capacity(SAMPLES), 0.0);
    for (mesh, triangle) in triangles() {
        passed += area(mesh, triangle);
        while (points.len() as f64 + 0.5) / (SAMPLES as f64) < passed / total {
            let square = r2_point(points.len());
            points.push(mesh.attributes(triangle, if square.element_sum() > 1.0 { 1.0 - square } else { square }));
        }
    }
    points
}

fn area(mesh: &Mesh, triangle: usize) -> f64 {
    let [a, b, c] = mesh.corners(triangle).map(|corner| corner.as_dvec3());
    (b - a).cross(c - a).length() / 2.0
}

/// The R2 low-discrepancy sequence (Roberts 2018), which does not alias with a texel grid.
fn r2_point(index: usize) -> Vec2 {
    (DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053) * index as f64 + 0.5).fract().as_vec2()
}
