//! The `bvh` crate's own tree and traversal.

use bvh::aabb::{Aabb, Bounded};
use bvh::bounding_hierarchy::{BHShape, BoundingHierarchy};
use bvh::bvh::Bvh;
use glam::Vec3;
use shadowref::internals::kernels::{Mesh, Ray};

struct Triangle([Vec3; 3], usize);

impl Bounded<f32, 3> for Triangle {
    fn aabb(&self) -> Aabb<f32, 3> {
        let [a, b, c] = self.0;
        Aabb::with_bounds(a.min(b).min(c).to_array().into(), a.max(b).max(c).to_array().into())
    }
}

impl BHShape<f32, 3> for Triangle {
    fn set_bh_node_index(&mut self, index: usize) {
        self.1 = index;
    }

    fn bh_node_index(&self) -> usize {
        self.1
    }
}

impl Triangle {
    /// Möller and Trumbore's test, from both sides; the crate's own culls back faces.
    fn distance(&self, ray: &Ray) -> Option<f32> {
        let [a, b, c] = self.0;
        let (p, q) = (ray.direction.cross(c - a), (ray.origin - a).cross(b - a));
        let [u, v, t] =
            (Vec3::new((ray.origin - a).dot(p), ray.direction.dot(q), (c - a).dot(q)) / (b - a).dot(p)).to_array();
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > 0.0).then_some(t)
    }
}

pub struct Binary(Bvh<f32, 3>, Vec<Triangle>);

impl Binary {
    pub fn new(mesh: &Mesh) -> Self {
        let mut triangles: Vec<_> = (0..mesh.triangles.len()).map(|index| Triangle(mesh.corners(index), 0)).collect();
        Self(Bvh::build_par(&mut triangles), triangles)
    }

    /// Takes triangles in the order of their boxes, until a box lies past the nearest hit.
    pub fn closest(&self, ray: &Ray) -> Option<f32> {
        let theirs = bvh::ray::Ray::new(ray.origin.to_array().into(), ray.direction.to_array().into());
        let mut nearest = f32::INFINITY;
        for triangle in self.0.nearest_traverse_iterator(&theirs, &self.1) {
            if theirs.intersection_slice_for_aabb(&triangle.aabb()).is_some_and(|(entry, _)| entry > nearest) {
                break;
            }
            nearest = triangle.distance(ray).map_or(nearest, |distance| distance.min(nearest));
        }
        nearest.is_finite().then_some(nearest)
    }
}
